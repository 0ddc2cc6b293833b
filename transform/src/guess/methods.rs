//! What a method's name says about it.
//!
//! On a receiver of evident shape these are facts about std. On any other they are guesses, and
//! each says what keeps a wrong one from running.

use syn::{Expr, ExprMethodCall, Ident};

use crate::ir::Shape;
use crate::ir::place;
use crate::ir::{Program, Use};
use crate::syntax::{bare, lists};

const GIVES_SCALAR: &str = "len is_empty capacity contains contains_key starts_with ends_with \
    is_some is_none count all any push push_str push_back push_front clear truncate reserve sort \
    sort_unstable reverse dedup swap fill extend_from_slice copy_from_slice shrink_to_fit resize";
const GIVES_STRING: &str = "to_string to_uppercase to_lowercase";
const GIVES_SLICE: &str = "as_str as_bytes as_slice trim trim_start trim_end";
const ARITHMETIC: &str = "abs abs_diff pow powi powf sqrt min max clamp saturating_add saturating_sub \
    saturating_mul wrapping_add wrapping_sub wrapping_mul div_ceil rem_euclid floor ceil round";
const ITERATES: &str = "iter iter_mut into_iter chars bytes lines split split_whitespace keys values \
    chunks windows char_indices drain";
const KEEPS_ITEMS: &str =
    "rev skip take step_by filter take_while skip_while peekable fuse inspect";
const ADAPTS: &str = "map filter_map flat_map flatten enumerate zip chain copied cloned";
const FINISHES: &str = "sum product collect count fold for_each max min last max_by_key min_by_key";
const OTHER_BORROWS: &str = "clone to_owned to_vec get get_mut first last pop pop_front pop_back \
    insert remove extend retain join concat parse find position next replace repeat";

/// Whether the method is std's own, which keeps no pointer that its result does not show.
pub fn is_standard(receiver: &Shape, method: &Ident) -> bool {
    let name = method.to_string();
    let known: &[&str] = match receiver.target() {
        Shape::Unknown => &[],
        Shape::Iterator(_) | Shape::Range => &[
            GIVES_SCALAR,
            KEEPS_ITEMS,
            ADAPTS,
            FINISHES,
            "next find position",
        ],
        _ => &[
            GIVES_SCALAR,
            GIVES_STRING,
            GIVES_SLICE,
            ARITHMETIC,
            ITERATES,
            OTHER_BORROWS,
        ],
    };
    known.iter().any(|list| lists(list, &name))
}

/// What a call does with its receiver, or with the closure that it calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Consumes,
    Borrows,
    /// Only rustc can tell.
    Undecided,
}

/// How a call passes its receiver. Where rustc is not asked, that is taken to be by a borrow.
pub fn passing(program: &Program, receiver: &Expr, method: Option<&Ident>) -> Passing {
    let shape = Shape::of(program, receiver);
    let is_box = |whole: Use| program[whole.var].is_one_of("Box");
    match method {
        // Before 2024, `into_iter` on a `Box<[T]>` borrows it.
        Some(method) if method == "into_iter" && Use::of(receiver).is_some_and(is_box) => {
            Passing::Undecided
        }
        Some(method) if consumes(&shape, method) => Passing::Consumes,
        Some(method) if seems_to_borrow(&shape, method) => Passing::Borrows,
        _ if shape.is_copy() || shape.is_reference() => Passing::Borrows,
        Some(method) if seems_to_consume(method) => Passing::Undecided,
        Some(method) if place::base(receiver).is_some() && seems_to_borrow_field(method) => {
            Passing::Borrows
        }
        _ => Passing::Undecided,
    }
}

/// Few methods consume a field, so more names count as borrowing there.
pub fn seems_to_borrow_field(method: &Ident) -> bool {
    let name = method.to_string();
    let first = name.split('_').next().unwrap_or_default();
    lists(
        "as is has get set to push pop insert remove extend clear flush read write next poll take load store fetch notify",
        first,
    ) || name.ends_with("_mut")
}

/// Whether the method evidently takes its receiver by value.
fn consumes(receiver: &Shape, method: &Ident) -> bool {
    let name = method.to_string();
    match receiver {
        Shape::Iterator(_) | Shape::Range => [KEEPS_ITEMS, ADAPTS, FINISHES]
            .iter()
            .any(|list| lists(list, &name)),
        Shape::Owned(_) => lists("into_iter into_bytes into_keys into_values", &name),
        Shape::Scalar => lists(ARITHMETIC, &name),
        _ => false,
    }
}

/// Whether it is one of the methods that use up an `Option` or a `Result`. rustc checks the type.
pub fn unwraps(method: &Ident) -> bool {
    lists(
        "unwrap expect unwrap_or unwrap_or_default ok_or ok_or_else",
        &method.to_string(),
    )
}

/// Whether it is as good as certain to borrow. If it consumes after all, rustc refuses the move.
pub fn seems_to_borrow(receiver: &Shape, method: &Ident) -> bool {
    const BORROWS: &str = "len is_empty iter iter_mut clone to_string to_vec contains contains_key \
        starts_with ends_with trim chars as_str as_bytes as_slice as_ref as_mut as_ptr is_some \
        is_none is_ok is_err push_str push_back pop_front lock borrow borrow_mut elapsed recv \
        wait_for write_all read_exact read_line extend_from_slice";
    !consumes(receiver, method)
        && (receiver.is_reference()
            || is_standard(receiver, method)
            || lists(BORROWS, &method.to_string()))
}

/// Whether it is likely to consume. Either rustc decides the matter, or it checks this guess.
pub fn seems_to_consume(method: &Ident) -> bool {
    let name = method.to_string();
    name.starts_with("into")
        || name.starts_with("unwrap")
        || lists(
            "expect map map_err map_or map_or_else and_then or_else is_some_and is_none_or is_ok_and ok \
             ok_or ok_or_else try_into build finish",
            &name,
        )
}

/// Whether its result is likely to hold the closure that it is given, as a `Map` does.
pub fn seems_to_adapt(method: &Ident) -> bool {
    const ON_STREAMS: &str =
        "then and_then or_else map_ok map_err map_while scan try_filter try_filter_map";
    [KEEPS_ITEMS, ADAPTS, ON_STREAMS]
        .iter()
        .any(|list| lists(list, &method.to_string()))
}

/// The functions of std that never return.
pub const EXITS: &str = "exit abort resume_unwind panic_any";

/// Whether it may store its arguments in its receiver. If another does, rustc refuses the borrow.
pub fn seems_to_store(method: &Ident) -> bool {
    lists(
        "push push_back push_front insert extend append replace set",
        &method.to_string(),
    )
}

/// Whether its result is likely to borrow nothing. If it does, rustc refuses the borrow.
pub fn seems_detached(method: &Ident) -> bool {
    let name = method.to_string();
    [
        GIVES_SCALAR,
        GIVES_STRING,
        "to_owned to_vec sum product elapsed",
    ]
    .iter()
    .any(|list| lists(list, &name))
}

/// Whether it is likely to leave its receiver unchanged. If not, rustc refuses the change.
pub fn seems_to_read(method: &Ident) -> bool {
    let name = method.to_string();
    let first = name.split('_').next().unwrap_or_default();
    !name.ends_with("_mut")
        && lists(
            "as clone contains get is iter keys len lock to values",
            first,
        )
}

/// Whether a macro such as `query!` or `lock!` only reads its arguments. If not, rustc refuses it.
pub fn macro_seems_to_borrow(name: &Ident) -> bool {
    name.to_string()
        .split('_')
        .any(|word| lists("query sql lock borrow", word))
}

/// Whether a closure that it is given is likely to be called many times, and so consumes nothing.
/// If the closure does, rustc refuses the move.
pub fn seems_to_repeat(function: &Ident) -> bool {
    let name = function.to_string();
    name.starts_with("sort")
        || name.ends_with("_by")
        || name.ends_with("_by_key")
        || name.ends_with("_while")
        || name.ends_with("for_each")
        || lists(
            "all any filter filter_map find find_map flat_map fold from_fn partition poll_fn position repeat_with retain scan try_fold",
            &name,
        )
}

/// Whether the value seems to be an iterator, as in `rows.iter().skip(1)`.
pub fn seems_to_iterate(value: &Expr) -> bool {
    match bare(value) {
        Expr::MethodCall(call) => {
            lists(ITERATES, &call.method.to_string()) || seems_to_iterate(&call.receiver)
        }
        value => matches!(value, Expr::Range(_)),
    }
}

/// Whether it is likely to be called once. If not, rustc refuses a closure that can only be.
pub fn seems_to_call_once(function: &Ident) -> bool {
    let name = function.to_string();
    name.starts_with("spawn")
        || name.ends_with("_else")
        || name.ends_with("_with")
        || lists(
            "and_then catch_unwind is_some_and map_err map_or then with_context",
            &name,
        )
}

/// The shape of a method call's result.
pub fn result(receiver: &Shape, call: &ExprMethodCall) -> Shape {
    let name = call.method.to_string();
    let is = |list| lists(list, &name);
    let iterator = |item| Shape::Iterator(Box::new(item));
    let written = call
        .turbofish
        .as_ref()
        .and_then(|generic| generic.args.first());
    if !is_standard(receiver, &call.method) {
        let iterates = is("iter iter_mut into_iter chars");
        return if iterates {
            iterator(Shape::Unknown)
        } else {
            Shape::Unknown
        };
    }
    match receiver.target() {
        // It may be no `Iterator` at all, if only its maker's name said so.
        Shape::Iterator(item) if **item == Shape::Unknown && !is(KEEPS_ITEMS) && !is(ADAPTS) => {
            Shape::Unknown
        }
        _ if is(GIVES_SCALAR) => Shape::Scalar,
        Shape::Iterator(_) | Shape::Range if is(KEEPS_ITEMS) => iterator(receiver.item()),
        Shape::Iterator(_) | Shape::Range if is("copied cloned") => {
            iterator(receiver.element_of_items())
        }
        Shape::Iterator(_) | Shape::Range if is(ADAPTS) => iterator(Shape::Unknown),
        Shape::Iterator(_) | Shape::Range if is("sum product collect") => {
            written.map_or(Shape::Unknown, Shape::of_argument)
        }
        Shape::Iterator(_) | Shape::Range => Shape::Unknown,
        Shape::Scalar if is(ARITHMETIC) => Shape::Scalar,
        _ if is("to_string") => Shape::string(),
        Shape::Owned(_) if is(GIVES_STRING) => Shape::string(),
        target @ Shape::Owned(_) if is(GIVES_SLICE) => Shape::Shared(Box::new(target.clone())),
        target @ Shape::Owned(_) if is("clone to_owned to_vec") => target.clone(),
        _ if is("chars bytes") => iterator(Shape::Scalar),
        target if is("iter") => iterator(Shape::Shared(Box::new(target.clone())).item()),
        _ if is("into_iter") => iterator(receiver.item()),
        _ if is(ITERATES) => iterator(Shape::Unknown),
        _ => Shape::Unknown,
    }
}

impl Shape {
    fn element_of_items(&self) -> Shape {
        match self.item() {
            Shape::Shared(target) => *target,
            _ => Shape::Unknown,
        }
    }
}
