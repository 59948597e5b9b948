use serde_json::json;
use trawline_embed::{Embedder, Role};

use crate::{agree, edit, model, vector};

fn same(embedder: &Embedder, a: &str, b: &str) -> bool {
    agree(&vector(embedder, a), &vector(embedder, b))
}

#[test]
fn a_text_has_the_same_vector_alone_and_among_others() {
    let embedder = Embedder::load(model().path()).unwrap();
    let texts: Vec<_> = (0..60).map(|n| "key ".repeat(n % 23) + &"money ".repeat(n % 7)).collect();
    let vectors = embedder.embed(Role::Passage, &texts);
    assert_eq!(vectors.len(), texts.len());
    for (text, among_others) in texts.iter().zip(&vectors) {
        assert!(agree(among_others, &vector(&embedder, text)), "{text}");
    }
    assert!(!agree(&vectors[1], &vectors[2]));
}

#[test]
fn case_accents_and_invisible_characters_change_nothing() {
    let embedder = Embedder::load(model().path()).unwrap();
    assert!(same(&embedder, "\u{feff}CAFÉ\tke\u{200b}ys!図書", "cafe keys ! 図 書"));
    assert!(!same(&embedder, "keys", "key"));
    assert!(same(&embedder, "keyboard", "unheard"));
}

#[test]
fn a_text_is_read_as_far_as_the_model_says() {
    let folder = model();
    let long = |last: &str| format!("{}{last}", "key ".repeat(6));
    assert!(!same(&Embedder::load(folder.path()).unwrap(), &long("money"), &long("cafe")));
    edit(folder.path(), "sentence_bert_config.json", |it| *it = json!({"max_seq_length": 8}));
    assert!(same(&Embedder::load(folder.path()).unwrap(), &long("money"), &long("cafe")));
}

#[test]
fn a_length_that_only_the_tokenizer_states_holds() {
    let folder = model();
    let long = |last: &str| format!("{}{last}", "key ".repeat(6));
    for (length, is_cut) in [(json!(8), true), (json!(1e30), false)] {
        edit(folder.path(), "tokenizer_config.json", |it| it["model_max_length"] = length);
        let embedder = Embedder::load(folder.path()).unwrap();
        assert_eq!(same(&embedder, &long("money"), &long("cafe")), is_cut);
    }
}

#[test]
fn a_prompt_is_left_out_of_the_pooling_if_the_model_says_so() {
    let folder = tempfile::tempdir().unwrap();
    crate::tiny::write(folder.path(), &["cafe", "key"], 0.0);
    edit(folder.path(), "config_sentence_transformers.json", |it| {
        it["prompts"] = json!({"query": "cafe "});
    });
    for is_included in [true, false] {
        edit(folder.path(), "1_Pooling/config.json", |it| {
            it["include_prompt"] = json!(is_included);
        });
        let embedder = Embedder::load(folder.path()).unwrap();
        let query = embedder.embed(Role::Query, &["key"]).remove(0);
        assert_eq!(agree(&query, &vector(&embedder, "key")), !is_included);
    }
}

#[test]
fn pooling_and_normalisation_follow_the_models_settings() {
    let folder = model();
    let embed = || vector(&Embedder::load(folder.path()).unwrap(), "key money");
    let length = |vector: Vec<f32>| vector.iter().map(|it| it * it).sum::<f32>().sqrt();
    let mean = embed();
    edit(folder.path(), "1_Pooling/config.json", |it| it["pooling_mode_cls_token"] = json!(true));
    assert!(!agree(&mean, &embed()));
    assert!((length(embed()) - 1.0).abs() < 1e-5);
    edit(folder.path(), "config_sentence_transformers.json", |it| {
        it["similarity_fn_name"] = json!("dot");
    });
    assert!(length(embed()) > 2.0);
}

#[test]
fn queries_get_the_models_prompt() {
    let folder = model();
    edit(folder.path(), "config_sentence_transformers.json", |it| {
        it["prompts"] = json!({"query": "cafe "});
    });
    let embedder = Embedder::load(folder.path()).unwrap();
    assert!(agree(&embedder.embed(Role::Query, &["key"])[0], &vector(&embedder, "cafe key")));
}

#[test]
fn a_unigram_tokenizer_takes_the_likeliest_cut() {
    let folder = model();
    // The pieces at 3 and 4 have one meaning, so they show where a word was cut.
    edit(folder.path(), "tokenizer.json", |it| {
        it["normalizer"] = json!({"type": "Sequence", "normalizers": [
            {"type": "NFKC"},
            {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "},
        ]});
        it["pre_tokenizer"] =
            json!({"type": "Metaspace", "replacement": "▁", "add_prefix_space": true});
        it["model"] = json!({"type": "Unigram", "unk_id": 0, "vocab": [
            ["<unk>", 0], ["<s>", 0], ["</s>", 0],
            ["▁a", -1], ["▁x", -1], ["bc", -1], ["▁ab", -1], ["c", -9],
        ]});
    });
    let embedder = Embedder::load(folder.path()).unwrap();
    assert!(same(&embedder, "abc", "xbc"));
    assert!(!same(&embedder, "ab", "xb"));
    assert!(same(&embedder, "ａ??", "a!"));
}
