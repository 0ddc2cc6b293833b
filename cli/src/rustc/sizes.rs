//! Reads what `-Zprint-type-sizes` prints. Here is a part of one type:
//!
//! ```text
//! print-type-size type: `{async fn body of f()}`: 24 bytes, alignment: 8 bytes
//! print-type-size     variant `Suspend0`: 17 bytes
//! print-type-size         upvar `.a`: 8 bytes, offset: 0 bytes, alignment: 8 bytes
//! print-type-size         local `.__awaitee`: 1 bytes, type: {async fn body of g()}
//! ```

use std::collections::HashMap;

use anyhow::{Context, Result};
use unawait_views::facts::types::Shape;

/// The size of every type that a crate uses, and the inside of each coroutine.
#[derive(Default)]
pub struct Sizes {
    /// One for each instance.
    pub coroutines: Vec<Sized>,
    /// `None` where two types of different sizes are printed alike.
    by_name: HashMap<String, Option<u64>>,
}

/// One instance of a coroutine.
pub struct Sized {
    /// Its type.
    pub name: String,
    /// What `size_of_val` gives.
    pub bytes: u64,
    /// The fields of each variant, by the variant's name.
    pub variants: HashMap<String, Vec<Field>>,
}

/// One field of a variant.
pub struct Field {
    /// A variable's name, `__awaitee`, or `.coroutine_field3` for the fourth saved local.
    pub name: String,
    /// Its size.
    pub bytes: u64,
    /// Its type, which is printed only if the user gave it no name.
    pub ty: Option<String>,
    /// Whether it is an argument or a capture, as against a local.
    pub upvar: bool,
}

impl Sizes {
    /// Reads rustc's standard output. The error quotes a line that is not understood.
    pub fn parse(output: &str) -> Result<Sizes> {
        let (mut sizes, mut inside, mut variant) = (Sizes::default(), false, String::new());
        // A procedural macro may print there too.
        let lines = output
            .lines()
            .filter_map(|it| it.strip_prefix("print-type-size "));
        for line in lines.map(str::trim) {
            let not_understood = || format!("the line `{line}`");
            let (kind, rest) = line.split_once(' ').with_context(not_understood)?;
            if kind == "type:" {
                let (name, bytes, _) = entry(rest).with_context(not_understood)?;
                let known = sizes.by_name.entry(name.to_owned()).or_insert(Some(bytes));
                *known = known.filter(|&known| known == bytes);
                inside = name.starts_with("{async ") && Shape::of(name).text == "{}";
                sizes.coroutines.extend(inside.then(|| Sized {
                    name: name.to_owned(),
                    bytes,
                    variants: HashMap::new(),
                }));
                continue;
            }
            let Some(coroutine) = sizes.coroutines.last_mut().filter(|_| inside) else {
                continue;
            };
            if matches!(kind, "discriminant:" | "padding:" | "end") {
                continue;
            }
            let (name, bytes, rest) = entry(rest).with_context(not_understood)?;
            if kind == "variant" {
                variant = name.to_owned();
                coroutine.variants.insert(variant.clone(), Vec::new());
                continue;
            }
            let fields = coroutine.variants.get_mut(&variant);
            let fields = fields.filter(|_| matches!(kind, "upvar" | "local"));
            fields.with_context(not_understood)?.push(Field {
                name: name.strip_prefix('.').unwrap_or(name).to_owned(),
                bytes,
                ty: rest.split_once(", type: ").map(|(_, ty)| ty.to_owned()),
                upvar: kind == "upvar",
            });
        }
        Ok(sizes)
    }

    /// The size of a type, if its name alone tells that.
    pub fn of(&self, ty: &str) -> Option<u64> {
        let shape = Shape::of(ty);
        match (shape.text.as_str(), &shape.parts[..]) {
            ("[]", [element, length]) => self.of(element)?.checked_mul(length.parse().ok()?),
            ("bool", _) => Some(1),
            ("char", _) => Some(4),
            _ => match ty.strip_prefix(['u', 'i', 'f']).map(str::parse::<u64>) {
                Some(Ok(bits @ (8 | 16 | 32 | 64 | 128))) => Some(bits / 8),
                _ => *self.by_name.get(ty)?,
            },
        }
    }
}

/// The name, the bytes and the rest of `` `name`: 8 bytes, rest``.
fn entry(text: &str) -> Option<(&str, u64, &str)> {
    let (name, rest) = text.strip_prefix('`')?.split_once("`: ")?;
    let (bytes, rest) = rest.split_once(" bytes")?;
    Some((name, bytes.parse().ok()?, rest))
}
