//! A cloud as SVG.

use std::fmt::{self, Display, Formatter, Write};

use zeno::{Command, Point, Transform};

use crate::text::Outline;
use crate::{Cloud, PlacedWord, Size};

impl Cloud {
    /// An SVG document, also fit to stand inside HTML.
    ///
    /// Words are outlines, so they look the same without the fonts; each keeps its text as a title
    /// and a label. There are no scripts, styles or ids.
    #[must_use]
    pub fn to_svg(&self) -> String {
        fmt::from_fn(|f| self.write_svg(f)).to_string()
    }

    fn write_svg(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Size { width, height } = self.size;
        let size = format!(r#"width="{width}" height="{height}""#);
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" role="group" aria-label="Word cloud">"#
        )?;
        let (fill, opacity) = (self.background.opaque(), self.background.opacity());
        if opacity > 0.0 {
            writeln!(f, r#"<rect {size} fill="{fill}" fill-opacity="{opacity}"/>"#)?;
        }
        for word in self.words() {
            write_word(f, word)?;
        }
        writeln!(f, "</svg>")
    }
}

fn write_word(f: &mut Formatter<'_>, placed: &PlacedWord) -> fmt::Result {
    let (text, fill) = (escaped(&placed.word.text), placed.colour);
    let Transform { xx, xy, yx, yy, x, y } = placed.transform();
    let element = if let Some(link) = &placed.word.link {
        write!(f, r#"<a href="{}""#, escaped(link))?;
        "a"
    } else {
        write!(f, r#"<g role="img""#)?;
        "g"
    };
    write!(
        f,
        r#" aria-label="{text}" fill="{fill}" transform="matrix({xx} {xy} {yx} {yy} {x:.2} {y:.2})">"#
    )?;
    // The box lets a pointer between two letters still count as on the word.
    let Point { x: width, y: height } = placed.shaped.extent;
    write!(
        f,
        r#"<title>{text}</title><rect width="{width:.0}" height="{height:.0}" fill="none" pointer-events="all"/>"#
    )?;
    writeln!(f, r#"<path d="{}"/></{element}>"#, path_data(&placed.shaped.outline))
}

/// The outline in whole units, each point relative to the last, which keeps the numbers short.
fn path_data(outline: &Outline) -> impl Display {
    fmt::from_fn(|f| {
        let (mut start, mut pen) = ([0, 0], [0, 0]);
        for &command in &outline.0 {
            let (letter, points): (char, &[Point]) = match command {
                Command::MoveTo(to) => ('m', &[to]),
                Command::LineTo(to) => ('l', &[to]),
                Command::QuadTo(control, to) => ('q', &[control, to]),
                Command::CurveTo(first, second, to) => ('c', &[first, second, to]),
                Command::Close => ('z', &[]),
            };
            f.write_char(letter)?;
            let mut end = start;
            for (index, point) in points.iter().enumerate() {
                end = [point.x.round() as i32, point.y.round() as i32];
                write!(
                    f,
                    "{}{} {}",
                    if index == 0 { "" } else { " " },
                    end[0] - pen[0],
                    end[1] - pen[1]
                )?;
            }
            pen = end;
            if letter == 'm' {
                start = end;
            }
        }
        Ok(())
    })
}

/// `text` as XML content or a quoted attribute, without the characters that XML forbids.
fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    })
}
