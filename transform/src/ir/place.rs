//! Places: a variable, and the way from it to one of its parts.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, Member, UnOp};

use crate::ir::marker::Marker;
use crate::ir::{Program, Use};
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
        let extended = |base: &Expr, step: Option<Step>| {
            let mut place = Place::of(program, base)?;
            place.indexed |= step.is_none();
            place.path.extend(step.filter(|_| !place.indexed));
            Some(place)
        };
        let root = match bare(expr) {
            Expr::Field(field) => return extended(&field.base, Some(Step::of(&field.member))),
            Expr::Index(index) => return extended(&index.expr, None),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                return extended(&unary.expr, Some(Step::Deref));
            }
            held if is_hold(program, held) => Use::of(arguments(held)[0])?,
            variable => Use::of(variable)?,
        };
        let (path, indexed) = (Vec::new(), false);
        Some(Place {
            root,
            path,
            indexed,
        })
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

pub fn root_mut(expr: &mut Expr) -> &mut Expr {
    if base(expr).is_none() {
        return bare_mut(expr);
    }
    match bare_mut(expr) {
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => root_mut(expr),
        other => other,
    }
}

/// Whether the expression names memory, as against making a value.
pub fn is_place(program: &Program, expr: &Expr) -> bool {
    base(expr).is_some() || matches!(bare(expr), Expr::Path(_)) || is_hold(program, bare(expr))
}
