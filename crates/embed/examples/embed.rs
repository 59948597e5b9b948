//! Embeds texts and times it: `embed MODEL < texts.json > vectors.json`.
//!
//! The input is a JSON array of strings. The output has the `seconds` that embedding took, and
//! the `vectors`.

use std::error::Error;
use std::io::{read_to_string, stdin};
use std::ops::ControlFlow;
use std::time::Instant;

use trawline_embed::{Embedder, Hub, ModelName, Role};

fn main() -> Result<(), Box<dyn Error>> {
    let model = std::env::args().nth(1).map_or(Ok(ModelName::default()), |name| name.parse())?;
    let folder = Hub::from_environment().fetch(&model, &|_| ControlFlow::Continue(()))?;
    let texts: Vec<String> = serde_json::from_str(&read_to_string(stdin())?)?;

    let start = Instant::now();
    let embedder = Embedder::load(&folder)?;
    eprintln!("loaded in {:?}", start.elapsed());
    let start = Instant::now();
    let vectors = embedder.embed(Role::Passage, &texts);
    let seconds = start.elapsed().as_secs_f64();
    println!("{}", serde_json::json!({ "seconds": seconds, "vectors": vectors }));
    Ok(())
}
