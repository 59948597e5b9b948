//! Prints the title and the HTML of a document, as `extract` gets them.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a PDF, Word or OpenDocument file")?;
    let converted = trawline_documents::convert(&std::fs::read(path)?)?;
    println!("{}\n{}", converted.title, converted.html);
    Ok(())
}
