//! Audits as a log in SARIF 2.1.0, which code hosts and editors show beside the lines at fault.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use trawline_model::{is_web_address, stable_hash};

use crate::baseline::relative;
use crate::{Audit, Fault, FaultKind};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One run, with a result for each page that holds a faulty link, and for each other fault.
pub fn sarif<'a>(audits: impl IntoIterator<Item = &'a Audit>, kinds: &[FaultKind]) -> Value {
    let rule = |kind: &FaultKind| {
        json!({
            "id": kind.name(),
            "shortDescription": {"text": kind.title()},
            "fullDescription": {"text": kind.meaning()},
            "help": {"text": kind.remedy()},
            "defaultConfiguration": {"level": level(*kind)},
        })
    };
    let faults = audits.into_iter().flat_map(|audit| &audit.faults);
    let results = faults.filter(|fault| kinds.contains(&fault.kind)).flat_map(results);
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Trawline",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": kinds.iter().map(rule).collect::<Vec<_>>(),
            }},
            "results": results.collect::<Vec<_>>(),
        }],
    })
}

fn level(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::Refused => "note",
        _ if kind.is_error() => "error",
        _ => "warning",
    }
}

fn results(fault: &Fault) -> Vec<Value> {
    let result = |message: &str, page: &str, file: Option<&str>, line: Option<u32>| {
        let identity = [&fault.url, page].map(|url| relative(url, &fault.root));
        json!({
            "ruleId": fault.kind.name(),
            "level": level(fault.kind),
            // Brackets would make a link of a page's text.
            "message": {"text": message.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(file.unwrap_or(page))},
                "region": {"startLine": line.unwrap_or(1)},
            }}],
            "partialFingerprints": {"trawline/v1": format!("{:016x}", stable_hash(&identity))},
        })
    };
    if !fault.kind.is_about_links() {
        return vec![result(&fault.detail, &fault.url, fault.file.as_deref(), None)];
    }
    let message = format!("{}: {}", fault.url, fault.cause);
    fault
        .occurrences
        .iter()
        .map(|it| result(&message, &it.page, it.file.as_deref(), it.line))
        .collect()
}

/// A web address as it is, and a path as a URI reference.
fn uri(place: &str) -> String {
    if is_web_address(place) {
        return place.to_owned();
    }
    let path = place.replace(std::path::MAIN_SEPARATOR, "/");
    if Path::new(place).is_absolute() {
        const ABSOLUTE: &AsciiSet = &PATH.remove(b':');
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ABSOLUTE))
    } else {
        utf8_percent_encode(&path, PATH).to_string()
    }
}
