//! Language tags, as pages, users and the detector give them.

/// ISO 639-2 and 639-3 codes, each followed by its ISO 639-1 code.
const CODES: &str = "afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs chi:zh \
    cmn:zh cym:cy cze:cs dan:da deu:de dut:nl ell:el eng:en epo:eo est:et fas:fa fin:fi fra:fr \
    fre:fr ger:de gre:el guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja \
    kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl \
    nob:nb nor:no ori:or pan:pa pes:fa pol:pl por:pt ron:ro rum:ro rus:ru sin:si slk:sk slv:sl \
    sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr ukr:uk urd:ur uzb:uz \
    vie:vi yid:yi zho:zh zul:zu";

/// A language tag that names no language.
#[derive(Debug, thiserror::Error)]
#[error("give a language as a two-letter code, such as de or pt-BR")]
pub struct BadLanguage;

/// The language of a tag such as `pt-BR`, `de_AT` or `eng`, or of the first in a list of tags, in
/// lower case and in two letters if it has such a code.
///
/// # Errors
/// If the tag does not start with two or three letters, or is `und`, for "undetermined".
pub fn language_code(tag: &str) -> Result<String, BadLanguage> {
    let primary = tag.split(['-', '_', ',']).next().unwrap_or_default().trim().to_ascii_lowercase();
    match primary.len() {
        _ if primary == "und" || !primary.bytes().all(|it| it.is_ascii_lowercase()) => {
            Err(BadLanguage)
        }
        2 => Ok(primary),
        3 => {
            let short =
                CODES.split(' ').find_map(|it| it.strip_prefix(&primary)?.strip_prefix(':'));
            Ok(short.map_or(primary, str::to_owned))
        }
        _ => Err(BadLanguage),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tag_gives_its_language_in_the_shortest_code() {
        let code = |tag| super::language_code(tag).unwrap_or_default();
        let tags = [" pt-BR", "DE_at", "fr, en", "ger", "fil", "und", "english", "x-y", ""];
        assert_eq!(tags.map(code), ["pt", "de", "fr", "de", "fil", "", "", "", ""]);
    }
}
