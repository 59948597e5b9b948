use std::fs;

use trawline_classify::{CategoryId, Tree, categorise};

use crate::{assert_fails, small_tree, try_tree};

fn metadata(tree: &Tree) -> Vec<String> {
    let line = |id| {
        let probes: Vec<_> = tree[id].probes.iter().map(ToString::to_string).collect();
        format!("{}: {}", tree[id].path, probes.join("|"))
    };
    tree.ids().skip(1).map(line).collect()
}

#[test]
fn the_general_tree_has_branches_with_as_many_probes_each() {
    let tree = Tree::general();
    let branches = &tree[CategoryId::ROOT].children;
    assert_eq!(branches.len(), 11);
    // As many each, or a branch would lead by its number of probes alone.
    assert!(branches.iter().all(|&id| tree[id].probes.len() == 8));
    for name in ["Computers", "Health", "Shopping", "Sports"] {
        assert!(branches.iter().any(|&id| tree[id].name == name));
    }
    assert!(tree.warnings().is_empty());
}

#[test]
fn files_as_people_save_them_give_the_same_tree() {
    let folder = tempfile::tempdir().unwrap();
    let root = "\u{FEFF}# Mine\r\nHealth: Doctor \r\n\r\nhealth\theart, rate\r\n;;\r\nSports;league\r\nSports league";
    let utf16 =
        "\u{FEFF}Fitness workout\rDiseases \"cancer\"".encode_utf16().flat_map(u16::to_le_bytes);
    fs::write(folder.path().join("Root.TXT"), root).unwrap();
    fs::write(folder.path().join("Health.txt"), utf16.collect::<Vec<_>>()).unwrap();
    fs::write(folder.path().join("fitness.txt"), "Running marathon\n\"Lifting\" barbell\n")
        .unwrap();
    assert_eq!(metadata(&Tree::load(folder.path()).unwrap()), metadata(&small_tree()));
}

#[test]
fn spellings_that_look_alike_are_one_name_and_one_probe() {
    let folder = tempfile::tempdir().unwrap();
    let root = "Café thé\nCafe\u{301} the\u{301}\nＣＡＦÉ cup\ncafé. mug";
    fs::write(folder.path().join("root.txt"), root).unwrap();
    fs::write(folder.path().join("cafe\u{301}.txt"), "Beans arabica").unwrap();
    let tree = Tree::load(folder.path()).unwrap();
    assert_eq!(metadata(&tree), ["Root/Café: thé|cup|mug", "Root/Café/Beans: arabica"]);
}

#[test]
fn a_tree_has_at_most_32_levels() {
    let chain = |levels| {
        let below = (1..levels).map(|at| (format!("c{at}.txt"), format!("c{} word", at + 1)));
        let files = below.chain([("root.txt".into(), "c1 word".into())]).collect();
        Tree::from_files(&files, "probes".as_ref())
    };
    assert_eq!(chain(32).unwrap().ids().len(), 33);
    assert_fails(chain(33), &["c32.txt", "32 levels"]);
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("Sports", "no words"),
        ("Sports ++", "is not a word"),
        ("Sports/Golf putt", "one category"),
        ("\"Winter sports ski", "closing quote"),
        ("Sports a b c d e f g h i j k", "more than 10"),
    ] {
        let text = format!("Health doctor\n\n{line}");
        assert_fails(try_tree(&[("root.txt", &text)]), &["root.txt, line 3", cause]);
    }
    assert_fails(try_tree(&[("root.txt", "# none")]), &["no probes"]);
    assert_fails(try_tree(&[("health.txt", "A b")]), &["no root.txt"]);
}

#[test]
fn a_circle_of_files_is_refused_and_a_misnamed_file_is_reported() {
    let circle = try_tree(&[("root.txt", "A x"), ("a.txt", "B y"), ("b.txt", "C z\nA x")]);
    assert_fails(circle, &["b.txt, line 2", "root.a.txt"]);
    let misnamed = try_tree(&[("root.txt", "Health x"), ("helth.txt", "Diet y")]).unwrap();
    assert_eq!(misnamed.warnings(), ["helth.txt is not used: no category has its name"]);
}

#[test]
fn a_bad_matrix_is_named_by_its_line() {
    let head = "probe\tRoot/A\tRoot/B\n(documents)\t10\t10\n";
    for (matrix, line) in [
        ("probe,Root/A,Root/B".to_owned(), "line 1"),
        ("probe\tRoot/A\tRoot/B\nx\t1\t2".to_owned(), "line 2"),
        (format!("{head}x\t1"), "line 3"),
        (format!("{head}x\t1\t2\ny\t11\t0"), "line 4"),
        (format!("{head}x\tNaN\t2"), "line 3"),
    ] {
        let files = [("root.txt", "A x\nB y"), ("matrix.tsv", &matrix)];
        assert_fails(try_tree(&files), &["matrix.tsv", line, "learn the probes again"]);
    }
}

#[test]
fn a_page_goes_down_while_one_child_leads() {
    let tree = small_tree();
    let pages =
        ["doctor workout marathon", "doctor league", "weather", "doctor workout cancer", "league"];
    let of_pages = categorise(&tree, |probe| {
        let holds = |at: &usize| probe.words().all(|word| pages[*at].contains(word));
        Ok::<_, ()>((0..pages.len()).filter(holds).collect())
    });
    let paths: Vec<_> = of_pages.unwrap().into_iter().map(|id| &tree[id].path).collect();
    assert_eq!(
        paths,
        ["Root/Health/Fitness/Running", "Root", "Root", "Root/Health", "Root/Sports"]
    );
}

#[test]
fn a_page_that_fits_two_leaves_is_counted_where_the_other_pages_are_and_a_mixture_stays_one() {
    let tree = Tree::general();
    let counts = |pages: &[&str]| {
        let counts = trawline_classify::estimate_pages(&tree, |probe| {
            let holds =
                |at: &usize| probe.words().all(|word| pages[*at].split(' ').any(|it| it == word));
            Ok::<_, ()>((0..pages.len()).filter(holds).collect())
        });
        let count = |name| {
            counts.as_ref().unwrap()[tree.ids().position(|id| tree[id].name == name).unwrap()]
        };
        ["Root", "Hockey", "Cooking"].map(count)
    };
    let (hockey, cooking) = ("hockey puck goalie", "simmer dough oven");
    assert_eq!(counts(&[hockey, hockey, hockey, "puck skillet", "weather"]), [4, 4, 0]);
    assert_eq!(counts(&[hockey, hockey, cooking, cooking]), [4, 2, 2]);
    assert_eq!(counts(&["weather"]), [0, 0, 0]);
}
