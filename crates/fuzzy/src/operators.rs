//! The ways in which degrees of truth combine, each beside its FCL keywords.

/// An algorithm for `AND`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum And {
    Min,
    Product,
    Bounded,
    Drastic,
    Nilpotent,
    Hamacher,
}

impl And {
    pub const NAMES: &[(&str, Self)] = &[
        ("MIN", Self::Min),
        ("PROD", Self::Product),
        ("BDIF", Self::Bounded),
        ("DMIN", Self::Drastic),
        ("NIPMIN", Self::Nilpotent),
        ("HAMACHER", Self::Hamacher),
    ];

    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Min => a.min(b),
            Self::Product => a * b,
            Self::Bounded => (a + b - 1.0).max(0.0),
            Self::Drastic if a.max(b) >= 1.0 => a.min(b),
            Self::Nilpotent if a + b > 1.0 => a.min(b),
            Self::Hamacher if a + b > 0.0 => a * b / (a + b - a * b),
            Self::Drastic | Self::Nilpotent | Self::Hamacher => 0.0,
        }
    }
}

/// An algorithm for `OR`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Or {
    Max,
    Algebraic,
    Bounded,
    Drastic,
    Nilpotent,
    Einstein,
}

impl Or {
    pub const NAMES: &[(&str, Self)] = &[
        ("MAX", Self::Max),
        ("ASUM", Self::Algebraic),
        ("PROBOR", Self::Algebraic),
        ("BSUM", Self::Bounded),
        ("DMAX", Self::Drastic),
        ("NIPMAX", Self::Nilpotent),
        ("EINSTEIN", Self::Einstein),
    ];

    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Max => a.max(b),
            Self::Algebraic => a + b - a * b,
            Self::Bounded => (a + b).min(1.0),
            Self::Drastic if a.min(b) <= 0.0 => a.max(b),
            Self::Nilpotent if a + b < 1.0 => a.max(b),
            Self::Drastic | Self::Nilpotent => 1.0,
            Self::Einstein => (a + b) / (1.0 + a * b),
        }
    }
}

/// Completes a rule block's `AND` and `OR`: naming one implies its partner.
pub(crate) fn pair(and: Option<And>, or: Option<Or>) -> (And, Or) {
    const PARTNERS: [(And, Or); 6] = [
        (And::Min, Or::Max),
        (And::Product, Or::Algebraic),
        (And::Bounded, Or::Bounded),
        (And::Drastic, Or::Drastic),
        (And::Nilpotent, Or::Nilpotent),
        (And::Hamacher, Or::Einstein),
    ];
    let named = PARTNERS.into_iter().find(|&(a, o)| Some(a) == and || Some(o) == or);
    let implied = named.unwrap_or(PARTNERS[0]);
    (and.unwrap_or(implied.0), or.unwrap_or(implied.1))
}

/// How a rule's strength shapes the term that it concludes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activation {
    Clip,
    Scale,
}

impl Activation {
    pub const NAMES: &[(&str, Self)] = &[("MIN", Self::Clip), ("PROD", Self::Scale)];

    pub fn apply(self, strength: f64, degree: f64) -> f64 {
        match self {
            Self::Clip => strength.min(degree),
            Self::Scale => strength * degree,
        }
    }
}

/// How the conclusions about one output add up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Accumulation {
    Max,
    Bounded,
    Sum,
    Algebraic,
}

impl Accumulation {
    /// `NSUM` divides the whole sum by one number, which moves no defuzzifier's result.
    pub const NAMES: &[(&str, Self)] = &[
        ("MAX", Self::Max),
        ("BSUM", Self::Bounded),
        ("NSUM", Self::Sum),
        ("SUM", Self::Sum),
        ("PROBOR", Self::Algebraic),
    ];

    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Max => Or::Max.apply(a, b),
            Self::Bounded => Or::Bounded.apply(a, b),
            Self::Sum => a + b,
            Self::Algebraic => Or::Algebraic.apply(a, b),
        }
    }
}

/// How an accumulated set becomes one number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    Centroid,
    Bisector,
    LeftMax,
    RightMax,
    MeanMax,
}

impl Method {
    pub const NAMES: &[(&str, Self)] = &[
        ("COG", Self::Centroid),
        ("COGS", Self::Centroid),
        ("COGF", Self::Centroid),
        ("COA", Self::Bisector),
        ("LM", Self::LeftMax),
        ("RM", Self::RightMax),
        ("MM", Self::MeanMax),
    ];
}
