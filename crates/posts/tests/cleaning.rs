//! What is left of a ticket to be matched.

use trawline_posts::{Boilerplate, Kind, clean};
use trawline_search::Post;

const QUESTION: &str = "How do I connect my domain?";
const DISCLAIMER: &str = "This e-mail and any attachments are confidential and intended solely for \
    the addressee.\nIf you have received it in error, notify the sender.";

fn post(text: &str) -> Post {
    Post { text: text.to_owned(), ..Post::default() }
}

fn asked(text: &str) -> String {
    clean(&post(text), &Boilerplate::default()).question.text
}

#[test]
fn a_question_is_the_same_however_it_is_wrapped() {
    for wrapping in [
        "Hi team,\n\n@Q\n\nKind regards,\nFirstname Lastname\nOwner | Example Bakery\n\n@D",
        "Hello, @Q Thanks in advance!",
        "Hi Support Team, @Q Best regards, Firstname Lastname Owner of a bakery +1 555 010 0199",
        "Dear Sir or Madam,\nI hope you are well. @Q\nThanks,\nfirstname",
        "@Q\n\n-- \nFirstname Lastname\nExample Bakery",
        "@Q\n\nSent from my iPhone",
        "@Q\n\nFirstname Lastname\nHead of Baking\nTel: 020 7946 0000",
        "Hi,\n\n@Q\n\nFirstname",
        "Dear Support,\n\n@Q\n\nI would appreciate a quick reply.\n\nFirstname Lastname\nSenior Baker",
        "Bonjour,\n@Q\nMerci d'avance pour votre aide.\nCordialement,\nPrénom",
        "@Q\n\nCONFIDENTIALITY NOTICE: @D",
        "CAUTION: This email originated from outside of the organization. Do not click links or open attachments unless you know the sender.\n\nHi,\n@Q",
        "@Q\n\nOn Mon, 3 Mar 2025 at 09:12, Support <help@example.com> wrote:\n> We got your request.\n> An agent will reply.",
        "@Q\n\nOn Mon, 3 Mar 2025 at 09:12, Support <\nhelp@example.com> wrote:\nWe got your request.",
        "@Q On Mon, 3 Mar 2025 at 09:12, Support wrote: > We got your request.",
        "On 3/3/25, Support wrote:\n> What is wrong?\n\n@Q",
        "Hi,\n@Q\n\n> We got your request.\n> An agent will reply.",
        "@Q\n\n-----Original Message-----\nFrom: Support\nSent: Monday\nSubject: Received\n\nWe got your request.",
        "@Q\n________________________________\nVon: Support <help@example.com>\nGesendet: 3. März 2025\nAn: Ich\n\nDanke für Ihre Anfrage.",
        "@Q\n\n##- Please type your reply above this line -##\n\nYour request (7) has been received.",
        "---------- Forwarded message ---------\nFrom: A <a@example.com>\nDate: 3 Mar 2025\nTo: Desk\n\nHello,\n\n@Q\n\nCheers\nFirstname",
        "Sehr geehrte Damen und Herren,\n\n@Q\n\nMit freundlichen Grüßen\nVorname Nachname",
        "Tere päevast,\n\n@Q\n\nParimate soovidega,\nEesnimi Perenimi\nNäide OÜ",
        "<!-- No passwords,\nplease. -->\n### Describe the bug\n@Q\n\n### Steps\n_No response_\n![image](https://example.com/a)\n- [x] I agree",
        "Hey folks!\nSorry to bother you, but I have a quick question.\n@Q\nLet me know if you need more details.",
        "Name: Firstname Lastname\nEmail: a@example.com\nMessage: @Q\n\n---\nSent through https://example.com/contact",
        "@Q\n\nAny views or opinions are solely those of the author. We accept no liability.",
        "@Q\n\n> Thank you for contacting us. An agent will reply.",
        "Hyvä tuki,\n\n@Q\n\nYstävällisin terveisin\nEtunimi Sukunimi\npuh. +358 40 000 0000",
        "ご担当者様\n\nお世話になっております。\n@Q\nよろしくお願いいたします。",
        "h2. Problem\n@Q [~accountid:01] !image-1.png|width=300!",
        "[quote=\"someone, post:1\"]\nOld words\n[/quote]\n@Q",
    ] {
        let text = wrapping.replace("@Q", QUESTION).replace("@D", DISCLAIMER);
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(asked(&text.replace('\n', line_end)), QUESTION, "{text}");
        }
    }
}

#[test]
fn what_only_resembles_a_frame_stays() {
    for text in [
        "Hello world does not compile, and I see no reason.",
        "It fails with:\n> connection refused",
        "This message appears when I send: the recipient was not found.",
        "Thanks to the update, my printer jams.",
        "The upload stops.\n\nInternal Server Error",
        "In 2024 I wrote:\nx = 1",
        "Set these:\nName: web\nPort: 8080\nDate: 2024-01-01",
        "```\n<!-- a -->\nThanks,\nAnn\n```",
        "Best way to export invoices?",
        "Can you help?",
        "Firefox hangs.\nHow do I reply to a question?",
        "It fails.\n\n-----\nValueError at https://example.com/a",
        "It bounces.\nName: web\nPort: 25",
    ] {
        assert_eq!(asked(text), text);
    }
    assert_eq!(
        asked("It jams.\n\nThanks!\n\nThe log says that tray 2 is open."),
        "It jams.\nThe log says that tray 2 is open."
    );
    assert_eq!(asked("Hi! printer jams Many thanks, Ann Lee"), "printer jams");
    assert_eq!(asked("It jams.\nRegards,\nAnn\n\nPS: only on A3."), "It jams.\nPS: only on A3.");
}

#[test]
fn jiras_code_is_fenced_and_its_links_keep_their_text() {
    let text = "It fails\n{code:java}\nFoo.bar\n{code}\n{color:#f00}now{color} see [this|https://example.com/a]";
    assert_eq!(asked(text), "It fails\n```\nFoo.bar\n```\nnow see [this");
}

#[test]
fn tags_of_a_subject_go_unless_they_tell_of_it() {
    for (title, expected) in [
        ("Re: [Ticket #35436] Fwd: connect domain", "connect domain"),
        ("AW: WG: [EXTERNAL] Domain (#123)", "Domain"),
        ("[BUG] Domain", "Domain"),
        ("[Errno 111] in re: split", "[Errno 111] in re: split"),
    ] {
        let post = Post { title: title.into(), ..Post::default() };
        assert_eq!(clean(&post, &Boilerplate::default()).question.title, expected);
    }
}

#[test]
fn a_title_that_any_ticket_could_have_goes_if_there_is_a_text() {
    let title = |title: &str, text: &str| {
        clean(&Post { title: title.into(), ..post(text) }, &Boilerplate::default()).question.title
    };
    for empty in ["Quick question", "Re: Your request #12 has been received", "Help needed!"] {
        assert_eq!(title(empty, QUESTION), "");
    }
    assert_eq!([title("Contact form", QUESTION), title("Help", "")], ["Contact form", "Help"]);
}

#[test]
fn a_sentence_that_a_mail_program_has_folded_is_one_line() {
    let first = "How do I connect the domain that I have bought elsewhere to my";
    assert_eq!(asked(&format!("{first}\nshop?\nIt is new.")), format!("{first} shop?\nIt is new."));
}

#[test]
fn a_missing_apostrophe_makes_no_new_word() {
    assert_eq!(
        asked("Im stuck, it doesnt load and im waiting"),
        "I'm stuck, it doesn't load and i'm waiting"
    );
    assert_eq!(asked("Fehler im Drucker"), "Fehler im Drucker");
}

#[test]
fn positions_count_the_characters_of_the_whole_post() {
    let text = "Olá,\r\n¿Qué pasa?\r\nSaludos,\r\nÑandú";
    let cleaned = clean(&post(text), &Boilerplate::default());
    let places: Vec<_> = cleaned.set_aside.iter().map(|it| (it.start, it.end, it.kind)).collect();
    assert_eq!(places, [(0, 4, Kind::Greeting), (18, 33, Kind::Signature)]);
    assert_eq!(cleaned.masked.text.chars().skip(6).take(10).collect::<String>(), "¿Qué pasa?");
}

#[test]
fn what_a_sheet_repeats_goes_in_any_language_but_a_common_question_stays() {
    let things = ["arve", "parool", "domeen", "pood", "konto", "pilt", "makse", "tellimus"];
    let mail = |thing: &&str| {
        post(&format!(
            "Vormilt saadetud teade.\nMiks {thing} ei tööta?\nTervitades\nEesnimi N{thing}\nSee kiri on salajane."
        ))
    };
    let boilerplate = Boilerplate::learn(things.iter().map(mail));
    assert_eq!(clean(&mail(&"printer"), &boilerplate).question.text, "Miks printer ei tööta?");

    let tagged = |thing: &&str| Post { title: format!("[Näide] {thing}"), ..post(thing) };
    let boilerplate = Boilerplate::learn(things.iter().map(tagged));
    assert_eq!(clean(&tagged(&"printer"), &boilerplate).question.title, "printer");

    let common = |thing: &&str| post(&format!("I cannot log in. My {thing} is gone."));
    let others = things.iter().flat_map(|a| things.map(|b| post(&format!("Where is {a} {b}?"))));
    let boilerplate = Boilerplate::learn(things.iter().map(common).chain(others));
    assert_eq!(clean(&common(&"key"), &boilerplate).question, common(&"key"));
    let copies = Boilerplate::learn(std::iter::repeat_n(common(&"key"), 50));
    assert_eq!(clean(&common(&"key"), &copies).question, common(&"key"));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_is_parted_into_stretches_in_order(
        text in "(Hi,|Thanks|Änn|é|。|\\. |\\?|\n|\r|\u{a0}| |> |--|```|\\{code\\}|<!--|-->|## a|From: a@b.c|On 2025 x wrote:|Re:){0,30}"
    ) {
        let post = Post { title: text.clone(), ..post(&text) };
        let cleaned = clean(&post, &Boilerplate::default());
        let length = text.chars().count();
        assert_eq!(cleaned.masked.text.chars().count(), length);
        assert!(cleaned.set_aside.iter().all(|it| it.start < it.end && it.end <= length));
        assert!(cleaned.set_aside.is_sorted_by(|a, b| a.field != b.field || a.end <= b.start));
    }
}

#[test]
fn a_request_stays_wherever_it_stands() {
    for wrapping in [
        "Hi,\nIt is about the shop.\nThanks,\nFirstname\n\n@Q",
        "It is down.\n\nExample Bakery\nwww.example.com\n\n@Q",
        "It is down.\n\nThanks for getting in touch with the bank. @Q",
        "Hi.\n\nWe need a privacy policy, a disclaimer and our VAT number there.\n\n@Q",
        "Any update on this?\n\nOn 3 March 2025, a@example.com wrote:\n> @Q",
        "### Which area?\nShop\n### @Q\n### Version\n1.2",
    ] {
        assert!(asked(&wrapping.replace("@Q", QUESTION)).contains(QUESTION), "{wrapping}");
    }
    let shared =
        |thing: &str| post(&format!("It is a {thing}. My domain does not connect to the site."));
    let things = ["bakery", "school", "shop", "bank", "farm", "club"];
    let posts =
        things.into_iter().flat_map(|it| [shared(it), post(&format!("Where is the {it}?"))]);
    assert_eq!(clean(&shared("farm"), &Boilerplate::learn(posts)).question, shared("farm"));
}

#[test]
fn a_headline_is_taken_from_the_question() {
    let mut row = trawline_posts::PostRow::alone(post("Hi,\nIt jams.\nRegards,\nAnn"));
    row.clean();
    assert_eq!(row.headline(), "It jams.");
}
