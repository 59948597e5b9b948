use std::process::Command;

use tempfile::TempDir;
use trawline_documents::{Converted, DocumentError, convert};
use trawline_mock::documents::{Pdf, line};

/// Converts the file `output`, which a command makes of the file `input`.
fn made_by(command: &str, input: &[u8]) -> Result<Converted, DocumentError> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("input"), input).unwrap();
    let status = Command::new("sh").args(["-c", command]).current_dir(&folder).status().unwrap();
    assert!(status.success(), "{command}");
    convert(&std::fs::read(folder.path().join("output")).unwrap())
}

#[test]
#[ignore = "needs qpdf"]
fn an_encrypted_pdf_opens_only_if_its_password_is_empty() {
    let pdf = Pdf::default().title("Nets").page(line(72, 500, 10, "Herring")).bytes();
    for cipher in ["40", "128 --use-aes=n", "128 --use-aes=y", "256"] {
        let with = |password| {
            let command = format!(
                "qpdf --no-warn --warning-exit-0 --allow-weak-crypto --encrypt '{password}' owner {cipher} -- input output"
            );
            made_by(&command, &pdf)
        };
        assert_eq!(with(""), Ok(convert(&pdf).unwrap()), "{cipher}");
        assert_eq!(with("secret"), Err(DocumentError::Encrypted), "{cipher}");
    }
}

#[test]
#[ignore = "needs pandoc"]
fn what_pandoc_writes_keeps_its_structure() {
    let source = "% Nets\n\n## Mending\n\n[Twine](b.html)[^1]\n\n1. Knot\n\n```\nhaul  in\n```\n\n[^1]: Hemp.";
    for format in ["docx", "odt"] {
        let converted = made_by(
            &format!("pandoc -s -f markdown -t {format} -o output input"),
            source.as_bytes(),
        )
        .unwrap();
        assert_eq!(converted.title, "Nets");
        for part in [
            "Mending</h2>",
            "b.html\">Twine</a>",
            "<ol start=\"1\"><li><p>Knot",
            "<pre>haul  in",
            "Hemp.",
        ] {
            assert!(converted.html.contains(part), "{format}: {part} in {}", converted.html);
        }
    }
}
