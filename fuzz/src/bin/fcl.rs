//! Rule files: a fault has a place in the file, and what parses evaluates to finite values.
#![no_main]

use trawline_fuzzy::{Controller, Occurrences, Relevance, Scratch};

const VALUES: [f64; 9] = [0.0, 1.0, 0.5, 7.0, -3.0, 1e-300, 1e100, f64::MAX, f64::MIN];

libfuzzer_sys::fuzz_target!(|source: &str| {
    match Controller::parse_all(source) {
        Ok(controllers) => controllers.iter().for_each(evaluate),
        Err(error) => {
            assert!((1..=source.split(['\n', '\r']).count()).contains(&error.line));
            assert!(!error.to_string().contains(char::is_control));
        }
    }
    if let Ok(relevance) = Relevance::parse(source) {
        for (title, heading, body) in [(0, 0, 0), (1, 2, 30), (u32::MAX, 0, u32::MAX)] {
            assert!((0.0..=1.0).contains(&relevance.score(Occurrences { title, heading, body })));
        }
    }
});

fn evaluate(controller: &Controller) {
    let mut scratch = Scratch::default();
    for first in 0..VALUES.len() {
        let inputs: Vec<f64> =
            VALUES.into_iter().cycle().skip(first).take(controller.inputs().len()).collect();
        let explanation = controller.explain(&inputs, &mut scratch.clone()).unwrap();
        let outputs = controller.evaluate(&inputs, &mut scratch).unwrap();
        assert!(outputs.iter().all(|value| value.is_finite()), "{inputs:?} give {outputs:?}");
        assert!(explanation.outputs.iter().map(|output| &output.value).eq(outputs));
        let terms = explanation.inputs.iter().flat_map(|input| &input.terms).map(|term| term.1);
        for degree in terms.chain(explanation.rules.iter().map(|rule| rule.degree)) {
            assert!((0.0..=1.0).contains(&degree), "{inputs:?} give a degree of {degree}");
        }
    }
}
