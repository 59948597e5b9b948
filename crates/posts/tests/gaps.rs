//! Posts grouped by subject.

use trawline_posts::{Embed, GapFinder, Gaps, Judged, PostRow};
use trawline_search::Post;

/// A post that starts with `+` is answered, and one with `~` has only its subject covered.
/// The sites treat invoices.
fn gaps(posts: &[&str], embed: Option<Embed<'_>>) -> Gaps {
    let mut finder = GapFinder::default();
    for (at, text) in posts.iter().enumerate() {
        let post = Post { text: text.trim_start_matches(['+', '~']).to_owned(), ..Post::default() };
        let mut row = PostRow { id: at.to_string(), ..PostRow::alone(post) };
        let question = row.clean().question;
        let mut judged = Judged::new(row, &question, None, "");
        (judged.confident, judged.covered) = (text.starts_with('+'), text.starts_with(['+', '~']));
        finder.add(judged);
    }
    finder.finish(&|phrase| Ok::<_, ()>(phrase.contains("invoice")), embed).unwrap()
}

#[test]
fn a_missing_subject_is_told_from_a_missing_answer_and_answered_subjects_are_counted() {
    let gaps = gaps(
        &[
            "+Where is my invoice?",
            "Hi team,\nMy name is Firstname Lastname. Do you take Bitcoin?\nThanks,\nFirstname Lastname",
            "~Can an invoice be in euros?",
            "+How do I print an invoice?",
            "Hello,\nI have a problem with Bitcoin.\nRegards,\nFirstname Lastname",
            "",
            "Help, 12345!",
        ],
        None,
    );
    let groups: Vec<_> =
        gaps.groups.iter().map(|it| (&*it.phrase, it.missing(), &*it.places)).collect();
    assert_eq!(groups[0], ("Bitcoin", "subject", &[1, 4][..]));
    assert_eq!((groups[1].1, groups[1].2), ("answer", &[2][..]));
    assert_eq!((groups[2].0, groups[2].2), ("", &[6][..]));
    let first = &gaps.subjects[0];
    assert_eq!((gaps.posts, &*first.phrase, first.count, first.answered), (6, "invoice", 3, 2));
}

#[test]
fn with_a_model_posts_that_ask_the_same_in_other_words_are_one_group() {
    let posts = [
        "Do you take Bitcoin?",
        "Is there a dark mode?",
        "Is Bitcoin accepted?",
        "Can I pay in Ethereum?",
    ];
    let embed = |texts: &[&str]| {
        let vector = |(at, text): (usize, &&str)| {
            let is_coin = text.contains("Bitcoin") || text.contains("Ethereum");
            (0..=texts.len())
                .map(|axis| f32::from(axis == if is_coin { texts.len() } else { at }))
                .collect()
        };
        texts.iter().enumerate().map(vector).collect()
    };
    assert_eq!(gaps(&posts, None).groups.len(), 3);
    let groups = gaps(&posts, Some(&embed)).groups;
    assert_eq!(
        (groups.len(), &*groups[0].phrase, &*groups[0].places),
        (2, "Bitcoin", &[0, 2, 3][..])
    );
}

#[test]
fn a_group_is_named_by_the_longest_phrase_that_most_of_its_posts_have() {
    let posts =
        ["How long is the trial period?", "Can the trial period be renewed?", "Is a trial free?"];
    let groups = gaps(&posts, None).groups;
    assert_eq!((groups.len(), &*groups[0].phrase), (1, "trial period"));
}

#[test]
fn a_person_names_no_gap() {
    let posts = [
        "Hi Noor,\nDo you take Bitcoin?",
        "I asked Noor about a podcast.",
        "My colleague Sasha Placeholder wants a newsletter.",
        "Sasha Placeholder said that the map is gone.",
    ];
    let mut names: Vec<_> = gaps(&posts, None).groups.into_iter().map(|it| it.phrase).collect();
    names.sort();
    assert_eq!(names, ["Bitcoin", "map", "newsletter", "podcast"]);
}
