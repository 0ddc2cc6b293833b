//! Places: a variable, and the way from it to one of its parts.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Member, UnOp, ext::IdentExt};

use super::{Program, Use, marker::Marker};
use crate::syntax::{arguments, bare, bare_mut};

/// A place that starts at a variable.
#[derive(Clone)]
pub struct Place {
    pub root: Use,
    /// The way from the variable, as far as the first index.
    pub path: Path,
    /// It goes on through an index, so nothing can be moved out of it.
    pub indexed: bool,
}

pub type Path = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(String),
    Deref,
}

impl Place {
    pub fn of(program: &Program, expr: &Expr) -> Option<Place> {
        let Some(base) = base(expr) else {
            let temporary = hold(program, bare(expr)).map(|(temporary, _)| temporary);
            return Some(Place::at(Use::of(temporary.unwrap_or(expr))?, Vec::new()));
        };
        let mut place = Place::of(program, base)?;
        match bare(expr) {
            Expr::Field(field) if !place.indexed => place.path.push(Step::of(&field.member)),
            Expr::Unary(_) if !place.indexed => place.path.push(Step::Deref),
            _ => place.indexed = true,
        }
        Some(place)
    }

    pub fn at(root: Use, path: Path) -> Place {
        Place {
            root,
            path,
            indexed: false,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.path.is_empty() && !self.indexed
    }
}

impl Step {
    pub fn of(member: &Member) -> Step {
        match member {
            Member::Named(name) => Step::Field(match name.unraw().to_string() {
                keyword if super::names::is_keyword(&keyword) => format!("r#{keyword}"),
                name => name,
            }),
            Member::Unnamed(index) => Step::position(index.index as usize),
        }
    }

    /// The `1` of `pair.1`.
    pub fn as_position(&self) -> Option<usize> {
        match self {
            Step::Field(name) => name.parse().ok(),
            Step::Deref => None,
        }
    }

    pub fn position(index: usize) -> Step {
        Step::Field(index.to_string())
    }
}

/// Writes the place that `path` leads to from `root`.
pub fn follow(root: TokenStream, path: &[Step]) -> TokenStream {
    path.iter().fold(root, |base, step| match step {
        Step::Field(name) => {
            let member: TokenStream = name.parse().expect("it was a token");
            quote!(#base.#member)
        }
        Step::Deref => quote!((*#base)),
    })
}

/// Whether one of the two may be a part of the other. `boxed.field` is `(*boxed).field` too.
pub fn overlap(a: &[Step], b: &[Step]) -> bool {
    let [a, b] = [a, b].map(|path| path.iter().filter(|step| **step != Step::Deref));
    a.zip(b).all(|(a, b)| a == b)
}

pub fn is_hold(program: &Program, expr: &Expr) -> bool {
    matches!(program.marker(expr).as_deref(), Some(Marker::Hold))
}

/// The temporary and the value that it is given, if `expr` is a [`Marker::Hold`].
pub fn hold<'e>(program: &Program, expr: &'e Expr) -> Option<(&'e Expr, &'e Expr)> {
    is_hold(program, expr).then(|| (arguments(expr)[0], arguments(expr)[1]))
}

/// What a field, an index or a dereference is applied to.
pub fn base(expr: &Expr) -> Option<&Expr> {
    match bare(expr) {
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    }
}

/// The expression at which a place starts.
pub fn root(place: &Expr) -> &Expr {
    base(place).map_or(bare(place), root)
}

pub fn root_mut(place: &mut Expr) -> &mut Expr {
    match (base(place).is_some(), bare_mut(place)) {
        (true, Expr::Field(field)) => root_mut(&mut field.base),
        (true, Expr::Index(index)) => root_mut(&mut index.expr),
        (true, Expr::Unary(unary)) => root_mut(&mut unary.expr),
        (_, root) => root,
    }
}

/// The indices on the way from the root to the place, in the order of their evaluation.
pub fn indices(place: &Expr) -> Vec<&Expr> {
    let mut found = base(place).map_or_else(Vec::new, indices);
    if let Expr::Index(last) = bare(place) {
        found.push(&last.index);
    }
    found
}

/// Whether the expression names memory, as against making a value.
pub fn is_place(program: &Program, expr: &Expr) -> bool {
    base(expr).is_some() || matches!(bare(expr), Expr::Path(_)) || is_hold(program, bare(expr))
}
