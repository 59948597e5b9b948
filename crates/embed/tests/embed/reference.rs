use std::ops::ControlFlow;

use trawline_embed::{Embedder, Hub, ModelName};

use crate::vector;

/// How far weights and inputs of eight bits may move a number of a unit vector.
const ROUNDING: f32 = 0.01;

/// The numbers are every 64th of what onnxruntime gives, on tokens from the `tokenizers` library.
#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn the_default_model_agrees_with_onnxruntime() {
    let hub = Hub::from_environment();
    let folder = hub.fetch(&ModelName::default(), &|_| ControlFlow::Continue(())).unwrap();
    let embedder = Embedder::load(&folder).unwrap();
    let long = "A long section says the same thing again. ".repeat(40);
    for (text, expected) in [
        (
            "How do I rotate my API keys?",
            [-0.04147, -0.07898, 0.00009, 0.01305, -0.01007, -0.00770],
        ),
        (
            "os.path.join(a, *paths) raises TypeError: expected str, not NoneType",
            [-0.03728, -0.09404, -0.02441, -0.00429, -0.06141, 0.01268],
        ),
        (
            "Pâté über 図書館の利用案内 — Привет, мир! 😀 ½",
            [-0.05555, -0.03652, -0.02808, -0.04802, -0.01676, -0.00365],
        ),
        (&long, [-0.03624, 0.02282, -0.00921, 0.02014, 0.00881, -0.01304]),
    ] {
        let found: Vec<_> = vector(&embedder, text).into_iter().step_by(64).collect();
        let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < ROUNDING);
        assert!(is_near, "{text}: {found:?}");
    }
}
