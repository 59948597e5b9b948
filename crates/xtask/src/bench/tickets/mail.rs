//! Whether a question gets the same answer when it comes as mail.

use anyhow::Result;
use serde_json::Value;
use ureq::http::{Method, StatusCode};

use super::{Ticket, pages, read, write};
use crate::bench::{Bench, Part};
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(in crate::bench) const PART: Part = Part {
    name: "mail",
    about: "The right first hits that questions keep when they are wrapped as mail; needs --data",
    by_default: false,
    sites: &[],
    prepare: |_| Ok(()),
    run,
};

const SITES: [&str; 3] = ["ray", "travail-fr", "techqa"];
const WRAPPINGS: [(&str, &str); 2] = [
    ("Developed on", include_str!("wrappings.txt")),
    ("Held out", include_str!("wrappings-held-out.txt")),
];

/// The width of a folded line.
const FOLD: usize = 60;

fn run(bench: &Bench) -> Result<()> {
    // For each wrapping: its set, name and text, and the hits that are kept alone and in a sheet.
    let mut wrappings = Vec::new();
    for (set, file) in WRAPPINGS {
        let named = file.split("\n== ").skip(1).filter_map(|it| it.split_once('\n'));
        wrappings.extend(named.map(|(name, text)| (set, name, text, [0, 0])));
    }
    let mut asked = 0;
    for site in SITES {
        let data = bench.cache.scratch()?;
        bench.trawline.crawl(data.path(), pages(bench, site)?, &[])?;
        let are_right = |tickets: &[Ticket]| {
            let mut command = bench.trawline.command(data.path(), "recommend");
            command.arg(write(data.path(), tickets)?).args(["-n", "1", "--json"]);
            let answers: Vec<Value> = json_lines(&mut command)?;
            Ok::<Vec<_>, anyhow::Error>(tickets.iter().zip(&answers).map(is_right).collect())
        };
        let mut questions = read(bench, &format!("questions/{site}/queries.jsonl"))?;
        let mut bare = are_right(&questions)?.into_iter();
        questions.retain(|_| bare.next() == Some(true));
        asked += questions.len();

        let wrap_all = |text| questions.iter().zip(0..).map(move |(it, at)| wrap(it, text, at));
        let sheet: Vec<_> = wrappings.iter().flat_map(|it| wrap_all(it.2)).collect();
        // Each question's wrappings stand together, so that any part of the sheet has them all.
        let order: Vec<_> = (0..questions.len())
            .flat_map(|at| (at..sheet.len()).step_by(questions.len()))
            .collect();
        let in_sheet = are_right(&order.iter().map(|&at| sheet[at].clone()).collect::<Vec<_>>())?;
        let server = bench.trawline.serve(data.path())?;
        for (at, is_right_in_sheet) in order.into_iter().zip(in_sheet) {
            let body = serde_json::to_vec(&sheet[at])?;
            let alone = server.send(Method::POST, "/api/recommend?n=1", &body, StatusCode::OK)?;
            let kept = &mut wrappings[at / questions.len()].3;
            kept[0] += usize::from(is_right((&sheet[at], &alone)));
            kept[1] += usize::from(is_right_in_sheet);
        }
    }

    let title = format!("Of {asked} right first hits, those that are kept (%)");
    let mut table = Table::new(title, ["Set", "Wrapping", "In a mixed sheet", "Alone"]);
    for (set, _) in WRAPPINGS {
        let own: Vec<_> = wrappings.iter().filter(|it| it.0 == set).collect();
        let mut row = |name: &str, rows: &[&(_, _, _, [usize; 2])], target| {
            let [alone, in_sheet] = [0, 1].map(|way| {
                100.0 * rows.iter().map(|it| it.3[way]).sum::<usize>() as f64
                    / (asked * rows.len()) as f64
            });
            let cells = cells!["{set}", "{name}", "{in_sheet:.1}", "{alone:.1}"];
            table.row(cells, alone.min(in_sheet), target);
        };
        for it in &own {
            row(it.1, &[it], None);
        }
        row("All", &own, Some(Target::AtLeast(97.0)));
    }
    println!("{table}");
    Ok(())
}

fn is_right((ticket, answer): (&Ticket, &Value)) -> bool {
    let first = answer["hits"][0]["id"].as_str();
    first.is_some() && ticket.relevant.iter().any(|url| url.split('#').next() == first)
}

/// The question as the mail of a sender who is made up from a number.
fn wrap(question: &Ticket, wrapping: &str, sender: usize) -> Ticket {
    let pick = |all: &'static str| all.split('|').cycle().nth(sender).unwrap_or_default();
    let first = pick("Alex|Kim|Noor|Sasha|Yuki|Chidi|Robin");
    let last = pick("Example|Mustermann|Placeholder|Sample|Untel");
    let text = if wrapping.starts_with('<') {
        question.text.replace('&', "&amp;").replace('<', "&lt;")
    } else {
        question.text.clone()
    };
    let fields = [
        ("{first}", first),
        ("{last}", last),
        ("{role}", pick("Data Engineer|Payroll Manager|System Administrator|Head of Security")),
        ("{company}", pick("Example Cloud|Acme Logistics|Sample Software")),
        ("{phone}", &format!("+1 555 010 {sender:04}")),
        ("{mail}", &format!("{first}.{last}@example.com")),
        ("{n}", &format!("{}", 10 + sender % 50)),
        ("{folded}", &folded(&text)),
        ("{question}", &text),
    ];
    let mail = fields.iter().fold(wrapping.to_owned(), |it, (name, value)| it.replace(name, value));
    let parts = mail.strip_prefix("Subject: ").and_then(|rest| rest.split_once('\n'));
    let (title, text) = parts.unwrap_or(("", &mail));
    Ticket { title: title.to_owned(), text: text.to_owned(), ..question.clone() }
}

fn folded(text: &str) -> String {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < FOLD => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
