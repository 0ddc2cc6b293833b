//! The types of generated values. Those that are not std's are defined in `probe/`.

/// A type that owns its contents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ty {
    Number,
    Bool,
    Text,
    Numbers,
    Noisy,
    Pair,
    Tuple,
    Array,
    Boxed,
    Many,
    Maybe,
    Outcome,
    Shape,
    Job,
    Nest,
    Packed,
    Locked,
    /// The type of `self`, which only a case with a method defines.
    Host,
    /// An array of the type parameter, which only a generic case has.
    Amounts,
}

impl Ty {
    /// Every type that any case may use, with how often it is chosen.
    pub const WEIGHTED: &[(u32, Ty)] = &[
        (5, Ty::Number),
        (1, Ty::Bool),
        (3, Ty::Text),
        (2, Ty::Numbers),
        (12, Ty::Noisy),
        (4, Ty::Pair),
        (3, Ty::Tuple),
        (1, Ty::Array),
        (2, Ty::Boxed),
        (1, Ty::Many),
        (2, Ty::Maybe),
        (1, Ty::Outcome),
        (2, Ty::Shape),
        (4, Ty::Job),
        (3, Ty::Nest),
        (2, Ty::Packed),
        (1, Ty::Locked),
    ];

    /// The type as Rust spells it.
    pub fn name(self) -> &'static str {
        match self {
            Ty::Number => "i32",
            Ty::Bool => "bool",
            Ty::Text => "String",
            Ty::Numbers => "Vec<i32>",
            Ty::Noisy => "Noisy",
            Ty::Pair => "Pair",
            Ty::Tuple => "(Noisy, Noisy)",
            Ty::Array => "[Noisy; 2]",
            Ty::Boxed => "Box<Noisy>",
            Ty::Many => "Vec<Noisy>",
            Ty::Maybe => "Option<Noisy>",
            Ty::Outcome => "Result<Noisy, Noisy>",
            Ty::Shape => "Shape",
            Ty::Job => "Job",
            Ty::Nest => "Nest",
            Ty::Packed => "Packed",
            Ty::Locked => "Mutex<Noisy>",
            Ty::Host => "Host",
            Ty::Amounts => "[T; 2]",
        }
    }

    /// The simplest expression of the type. `n` tells it from others in a trace.
    pub fn literal(self, n: usize) -> String {
        // The second value of two is numbered as in `probe::pair`.
        let m = n + 1000;
        match self {
            Ty::Number => n.to_string(),
            Ty::Bool => "flip()".to_owned(),
            Ty::Text => format!("String::from(\"t{n}\")"),
            Ty::Numbers => format!("vec![{n}, {m}]"),
            Ty::Noisy => format!("noisy({n})"),
            Ty::Pair => format!("pair({n})"),
            Ty::Tuple => format!("(noisy({n}), noisy({m}))"),
            Ty::Array => format!("[noisy({n}), noisy({m})]"),
            Ty::Boxed => format!("Box::new(noisy({n}))"),
            Ty::Many => format!("vec![noisy({n}), noisy({m})]"),
            Ty::Maybe => format!("maybe(noisy({n}))"),
            Ty::Outcome => format!("attempt(noisy({n}))"),
            Ty::Shape => format!("shape({n})"),
            Ty::Job => format!("job({n})"),
            Ty::Nest => format!("nest({n})"),
            Ty::Packed => format!("packed({n})"),
            Ty::Locked => format!("Mutex::new(noisy({n}))"),
            Ty::Host => format!("(Host {{ a: noisy({n}), b: noisy({m}), n: {n} }})"),
            Ty::Amounts => format!("amounts::<T>({n})"),
        }
    }

    /// Whether using a value leaves it in place.
    pub fn is_copy(self) -> bool {
        matches!(self, Ty::Number | Ty::Bool)
    }

    /// The type of an element. Every generated collection has two at least.
    pub fn element(self) -> Option<Ty> {
        match self {
            Ty::Numbers => Some(Ty::Number),
            Ty::Array | Ty::Many => Some(Ty::Noisy),
            _ => None,
        }
    }
}
