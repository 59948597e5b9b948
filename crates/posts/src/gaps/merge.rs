//! Merging groups of posts that ask the same in other words.

/// Some posts that ask the same.
pub(super) struct Group {
    pub name: String,
    pub posts: Vec<usize>,
    /// Whether the sites treat their subject, if its name tells.
    pub is_treated: Option<bool>,
}

/// Gives a vector for each text.
pub type Embed<'a> = &'a dyn Fn(&[&str]) -> Vec<Vec<f32>>;

/// The largest groups that are compared, each with each.
const MAX_GROUPS: usize = 2000;
/// The posts whose mean vector stands for a group.
const SAMPLE: usize = 8;
/// How alike two groups must be, where unrelated texts are at 0 and equal ones at 1.
const ALIKE: f32 = 0.55;
/// Models differ in how alike they find texts that share nothing, which these measure.
const UNRELATED: [&str; 4] = [
    "How long should I boil an egg?",
    "The invoice for March is wrong",
    "My bicycle has a flat tyre",
    "Where do penguins live?",
];

/// Each group joins the larger one that is most like it, if any is alike. They come largest first.
pub(super) fn merge<'a>(
    mut groups: Vec<Group>,
    text: &dyn Fn(usize) -> &'a str,
    embed: Embed<'_>,
) -> Vec<Group> {
    let rest = groups.split_off(groups.len().min(MAX_GROUPS));
    let samples = groups.iter().flat_map(|group| group.posts.iter().take(SAMPLE));
    let texts: Vec<&str> = UNRELATED.into_iter().chain(samples.map(|&post| text(post))).collect();
    let mut vectors = embed(&texts).into_iter();
    let mut mean =
        |count| unit(vectors.by_ref().take(count).map(unit).reduce(sum).unwrap_or_default());
    let unrelated = UNRELATED.map(|_| mean(1));
    let floor = unrelated.windows(2).map(|pair| dot(&pair[0], &pair[1])).sum::<f32>() / 3.0;
    let least = floor + ALIKE * (1.0 - floor);

    let mut merged: Vec<(Group, Vec<f32>)> = Vec::new();
    for group in groups {
        let vector = mean(group.posts.len().min(SAMPLE));
        // A subject that the sites lack is not lost among the questions on one that they treat.
        let is_missing = |group: &Group| group.is_treated == Some(false);
        let others =
            merged.iter_mut().filter(|(other, _)| is_missing(other) || !is_missing(&group));
        let likeness = others.map(|(other, theirs)| (dot(&vector, theirs), other));
        match likeness.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, other)) if likeness >= least => other.posts.extend(group.posts),
            _ => merged.push((group, vector)),
        }
    }
    merged.into_iter().map(|(group, _)| group).chain(rest).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sum(a: Vec<f32>, b: Vec<f32>) -> Vec<f32> {
    a.into_iter().zip(b).map(|(a, b)| a + b).collect()
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.into_iter().map(|value| value / length).collect()
}
