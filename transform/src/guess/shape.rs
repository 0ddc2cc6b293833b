//! What the source makes evident about a type. A macro sees no types, so mostly that is nothing.

use syn::{Expr, GenericArgument, Lit, PathArguments, Type, UnOp};

use super::methods;
use crate::ir::{Program, Shape, Use, marker::Marker};
use crate::syntax::{self, arguments, bare, lists};
use Shape::{Owned, Range, Scalar, Shared, Unique, Unknown};

pub const PRIMITIVES: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// The containers that count as [`Shape::Owned`], with the number of their type arguments.
pub const CONTAINERS: [(&str, usize); 9] = [
    ("String", 0),
    ("Vec", 1),
    ("VecDeque", 1),
    ("Option", 1),
    ("Box", 1),
    ("HashSet", 1),
    ("BTreeSet", 1),
    ("HashMap", 2),
    ("BTreeMap", 2),
];

impl Shape {
    /// The shape of a tuple or an array with these parts.
    fn of_tuple(parts: impl IntoIterator<Item = Shape>) -> Shape {
        let is_plain = parts.into_iter().all(|part| part == Scalar);
        if is_plain { Scalar } else { Unknown }
    }

    pub fn of_type(ty: &Type) -> Shape {
        match ty {
            Type::Paren(inner) => Shape::of_type(&inner.elem),
            Type::Group(inner) => Shape::of_type(&inner.elem),
            Type::Reference(it) => {
                Shape::reference(Shape::of_type(&it.elem), it.mutability.is_some())
            }
            Type::Slice(slice) => Shape::of_type(&slice.elem).container(),
            Type::Array(array) => Shape::of_tuple([Shape::of_type(&array.elem)]),
            Type::Tuple(tuple) => Shape::of_tuple(tuple.elems.iter().map(Shape::of_type)),
            Type::Path(path) if path.qself.is_none() => Shape::of_path(&path.path),
            _ => Unknown,
        }
    }

    fn of_path(path: &syn::Path) -> Shape {
        let last = path.segments.last().expect("a path has a segment");
        let name = last.ident.to_string();
        let is_standard = path.segments.len() == 1 || path.segments[0].ident == "std";
        let parameters: Vec<Shape> = match &last.arguments {
            PathArguments::AngleBracketed(generic) => {
                generic.args.iter().map(Shape::of_argument).collect()
            }
            _ => Vec::new(),
        };
        match parameters.as_slice() {
            _ if !is_standard => Unknown,
            [] if lists(PRIMITIVES, &name) => Scalar,
            [] if name == "str" || name == "String" => Shape::string(),
            _ if !CONTAINERS.contains(&(&name, parameters.len())) => Unknown,
            [Scalar] if name == "Option" => Scalar,
            [Shared(_)] if name == "Option" => Unknown,
            [element] => element.clone().container(),
            // A map's items are pairs, which have no shape. They still have a quiet drop.
            entries if entries.iter().all(Shape::is_quiet) => Owned(Box::new(Unknown)),
            _ => Unknown,
        }
    }

    fn of_argument(argument: &GenericArgument) -> Shape {
        match argument {
            GenericArgument::Type(ty) => Shape::of_type(ty),
            _ => Unknown,
        }
    }

    /// The shape of a resolved expression.
    pub fn of(program: &Program, expr: &Expr) -> Shape {
        let of = |expr: &Expr| Shape::of(program, expr);
        match bare(expr) {
            Expr::Lit(literal) => match literal.lit {
                Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_) => Shared(Box::new(Shape::string())),
                _ => Scalar,
            },
            Expr::Path(_) => Use::of(expr).map_or(Unknown, |it| program[it.var].shape.clone()),
            Expr::Reference(it) => Shape::reference(of(&it.expr), it.mutability.is_some()),
            Expr::Cast(cast) => Shape::of_type(&cast.ty),
            Expr::Unary(unary) => match (unary.op, of(&unary.expr)) {
                (UnOp::Deref(_), Shared(target) | Unique(target)) => *target,
                (UnOp::Neg(_) | UnOp::Not(_), Scalar) => Scalar,
                _ => Unknown,
            },
            Expr::Binary(it) if syntax::is_comparison(&it.op) || syntax::is_lazy(&it.op) => Scalar,
            Expr::Binary(binary) => match of(&binary.right).target() {
                Scalar if *of(&binary.left).target() == Scalar => Scalar,
                _ => Unknown,
            },
            // Both ends of `0..len` have one type.
            Expr::Range(it) if (it.start.iter().chain(&it.end)).any(|end| of(end) == Scalar) => {
                Range
            }
            Expr::Array(array) if array.elems.is_empty() => Unknown,
            Expr::Array(array) => Shape::of_tuple(array.elems.iter().map(of)),
            Expr::Tuple(tuple) => Shape::of_tuple(tuple.elems.iter().map(of)),
            Expr::Repeat(array) => Shape::of_tuple([of(&array.expr)]),
            Expr::Field(field) if *of(&field.base).target() == Scalar => Scalar,
            Expr::Index(index) => match of(&index.index) {
                Scalar => of(&index.expr).element(),
                Range => of(&index.expr).element().container(),
                _ => Unknown,
            },
            Expr::MethodCall(call) => methods::result(&of(&call.receiver), call),
            Expr::Call(call) => Shape::of_call(program, bare(expr), call),
            _ => Unknown,
        }
    }

    fn of_call(program: &Program, expr: &Expr, call: &syn::ExprCall) -> Shape {
        match (program.marker(expr).as_deref(), bare(&call.func)) {
            (Some(Marker::Known(known)), _) => known.result.clone(),
            (Some(Marker::Hold | Marker::Assumed(_)), _) => Shape::of(program, arguments(expr)[0]),
            (Some(Marker::Next), _) => Shape::of(program, arguments(expr)[0]).item().container(),
            // `String::new()`, or `Vec::<u8>::with_capacity(n)`
            (None, Expr::Path(function)) => match Vec::from_iter(&function.path.segments)[..] {
                [owner, name] if lists("new from with_capacity", &name.ident) => {
                    Shape::of_path(&owner.clone().into())
                }
                _ => Unknown,
            },
            _ => Unknown,
        }
    }
}

/// Whether the type can be written as it is in an item of its own: it is std's, and borrows nothing.
pub fn is_printable(ty: &Type) -> bool {
    let is_container = |name: &syn::Ident| CONTAINERS.iter().any(|(known, _)| name == known);
    // In `[u8; N]`, the length may be a generic parameter.
    Shape::of_type(ty).is_closed()
        && (syntax::idents(ty).iter()).all(|name| lists(PRIMITIVES, name) || is_container(name))
}

/// Whether the type is a plain name, so that a variable without `mut` cannot change through it.
pub fn has_no_lifetime(ty: &Type) -> bool {
    matches!(ty, Type::Path(_)) && !quote::quote!(#ty).to_string().contains(['&', '\''])
}
