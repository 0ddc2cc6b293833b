//! What a method's name says about it.
//!
//! On a receiver of evident shape these are facts about std. On any other they are guesses, and
//! each says what keeps a wrong one from running.

use syn::{Expr, ExprMethodCall, Ident};

use crate::ir::{Program, Shape, Use, place};
use crate::syntax::{bare, lists, owner_and_name};

const GIVES_SCALAR: &str = "len is_empty capacity contains contains_key starts_with ends_with \
    is_some is_none count all any push push_str push_back push_front clear truncate reserve sort \
    sort_unstable reverse dedup swap fill extend_from_slice copy_from_slice shrink_to_fit resize";
const GIVES_STRING: &str = "to_string to_uppercase to_lowercase";
const GIVES_SLICE: &str = "as_str as_bytes as_slice trim trim_start trim_end";
const ARITHMETIC: &str = "abs abs_diff pow powi powf sqrt min max clamp saturating_add saturating_sub \
    saturating_mul wrapping_add wrapping_sub wrapping_mul div_ceil rem_euclid floor ceil round";
const ITERATES: &str = "iter iter_mut into_iter chars bytes lines split split_whitespace keys values \
    chunks windows char_indices drain";
const NAMES_ITERATOR: &str = "iter iter_mut into_iter chars";
const KEEPS_ITEMS: &str =
    "rev skip take step_by filter take_while skip_while peekable fuse inspect";
const ADAPTS: &str = "map filter_map flat_map flatten enumerate zip chain copied cloned";
const FINISHES: &str = "sum product collect count fold for_each max min last max_by_key min_by_key";
const ADAPTS_STREAMS: &str =
    "then and_then or_else map_ok map_err map_while scan try_filter try_filter_map";
const ADAPTS_FUTURES: &str = "map map_err then and_then or_else inspect inspect_err boxed boxed_local \
    fuse catch_unwind in_current_span";
const FINISHES_STREAMS: &str = "collect fold for_each try_fold try_for_each";
const ONLY_ON_STREAMS: &str = "buffered buffer_unordered for_each_concurrent instrument map_ok \
    try_buffered try_buffer_unordered try_collect try_filter try_filter_map try_flatten \
    try_for_each_concurrent";
const OTHER_BORROWS: &str = "clone to_owned to_vec get get_mut first last pop pop_front pop_back \
    insert remove extend retain join concat parse find position next replace repeat";

/// Whether the method is in one of the lists.
fn is_among(all: &[&str], method: &Ident) -> bool {
    all.iter().any(|list| lists(list, method))
}

/// The `read` of `read_line`.
fn first_word(method: &Ident) -> String {
    let name = method.to_string();
    name.split('_').next().unwrap_or_default().to_owned()
}

/// Whether the method is std's own, which keeps no pointer that its result does not show.
pub fn is_standard(receiver: &Shape, method: &Ident) -> bool {
    const OF_ITERATORS: &[&str] = &[KEEPS_ITEMS, ADAPTS, FINISHES, "next find position"];
    const OF_OTHERS: &[&str] = &[
        GIVES_STRING,
        GIVES_SLICE,
        ARITHMETIC,
        ITERATES,
        OTHER_BORROWS,
    ];
    match receiver.target() {
        Shape::Unknown => false,
        _ if lists(GIVES_SCALAR, method) => true,
        Shape::Iterator(_) | Shape::Range => is_among(OF_ITERATORS, method),
        _ => is_among(OF_OTHERS, method),
    }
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

/// Whether only rustc can tell how a call passes a variable, if that `is_whole`, or else a field of it.
pub fn is_undecided(variable: &Shape, is_whole: bool, method: Option<&Ident>) -> bool {
    method.is_none_or(|it| match is_whole {
        true => !seems_to_borrow(variable, it),
        false => !seems_to_borrow(&Shape::Unknown, it) && !seems_to_borrow_field(it),
    })
}

/// Whether the arguments suggest that a call borrows its receiver. If it does not, rustc refuses it.
///
/// `text.split(|it| ..)` does, where `stream.split()` may not. So does a `log(&format!(..))`.
pub fn arguments_say_borrowed(method: Option<&Ident>, arguments: &[&Expr]) -> bool {
    arguments.iter().any(|it| match (method, bare(it)) {
        (Some(name), Expr::Closure(_)) => lists("split splitn rsplit chunk", &first_word(name)),
        (None, Expr::Reference(it)) => matches!(*it.expr, Expr::Call(_) | Expr::MethodCall(_)),
        _ => false,
    })
}

/// Few methods consume a field, so more names count as borrowing there.
fn seems_to_borrow_field(method: &Ident) -> bool {
    const FIRST_WORDS: &str = "as is has get set to push pop insert remove extend clear flush read \
        write next poll take load store notify";
    lists(FIRST_WORDS, &first_word(method))
        || lists("fetch_add fetch_sub fetch_max fetch_min fetch_or", method)
        || ends_with("_mut", method)
}

/// Whether the method evidently takes its receiver by value.
fn consumes(receiver: &Shape, method: &Ident) -> bool {
    match receiver {
        Shape::Iterator(_) | Shape::Range => is_among(&[KEEPS_ITEMS, ADAPTS, FINISHES], method),
        Shape::Owned(_) => lists("into_iter into_bytes into_keys into_values", method),
        Shape::Scalar => lists(ARITHMETIC, method),
        _ => false,
    }
}

/// Whether it is one of the methods that use up an `Option` or a `Result`. rustc checks the type.
pub fn unwraps(method: &Ident) -> bool {
    const UNWRAPS: &str = "unwrap expect unwrap_or unwrap_or_default ok_or ok_or_else";
    lists(UNWRAPS, method)
}

/// Whether it is as good as certain to borrow. If it consumes after all, rustc refuses the move.
pub fn seems_to_borrow(receiver: &Shape, method: &Ident) -> bool {
    const BORROWS: &str = "len is_empty iter iter_mut clone to_string to_vec contains contains_key \
        starts_with ends_with trim chars as_str as_bytes as_slice as_ref as_mut as_ptr is_some \
        is_none is_ok is_err push_str push_back pop_front lock borrow borrow_mut elapsed recv \
        wait_for write_all read_exact read_line extend_from_slice try_next to_path_buf split_once \
        strip_prefix strip_suffix";
    !consumes(receiver, method)
        && (receiver.is_reference() || is_standard(receiver, method) || lists(BORROWS, method))
}

/// Whether it is likely to consume. Either rustc decides the matter, or it checks this guess.
pub fn seems_to_consume(method: &Ident) -> bool {
    const CONSUMES: &str = "expect map map_err map_or map_or_else and_then or_else is_some_and \
        is_none_or is_ok_and ok ok_or ok_or_else try_into build finish";
    lists("into unwrap", &first_word(method)) || lists(CONSUMES, method)
}

/// Whether its result is likely to hold the closure that it is given, as a `Map` does.
pub fn seems_to_adapt(method: &Ident) -> bool {
    is_among(&[KEEPS_ITEMS, ADAPTS, ADAPTS_STREAMS], method) || method == "sink_map_err"
}

/// Whether a stream or a future has a method of this name that consumes it.
pub fn consumes_stream(method: &Ident) -> bool {
    seems_to_adapt(method)
        || is_among(
            &[ONLY_ON_STREAMS, FINISHES_STREAMS, ADAPTS_FUTURES, "count"],
            method,
        )
}

/// Whether an awaited value seems to be another future in a wrapper, as `load().map(decode)` is.
pub fn adapts_future(value: &Expr) -> bool {
    matches!(bare(value), Expr::MethodCall(it) if lists(ADAPTS_FUTURES, &it.method))
}

/// Whether the value seems to be a chain of such calls on a stream or a future. rustc is asked of each
/// call whether it consumes.
pub fn is_stream_chain(value: &Expr, is_awaited: bool) -> bool {
    match bare(value) {
        Expr::MethodCall(call) if consumes_stream(&call.method) => {
            let is_adapted =
                matches!(&*call.receiver, Expr::MethodCall(it) if seems_to_adapt(&it.method));
            lists(ONLY_ON_STREAMS, &call.method)
                || is_awaited && is_adapted && lists(FINISHES_STREAMS, &call.method)
                || is_stream_chain(&call.receiver, false)
        }
        Expr::Call(call) => {
            owner_and_name(&call.func).is_some_and(|it| lists("stream tokio_stream", it.0))
        }
        _ => false,
    }
}

/// The functions of std that never return.
pub const EXITS: &str = "exit abort resume_unwind panic_any";

/// Whether it may store its arguments in its receiver. If another does, rustc refuses the borrow.
pub fn seems_to_store(method: &Ident) -> bool {
    const STORES: &str = "push push_back push_front insert extend append replace set";
    lists(STORES, method)
}

/// Whether its result is likely to borrow nothing. If it does, rustc refuses the borrow.
pub fn seems_detached(method: &Ident) -> bool {
    is_among(&[GIVES_SCALAR, GIVES_STRING, "sum product elapsed"], method) || copies(method)
}

/// Whether the value is likely to borrow its receiver, as `line.trim()` does.
pub fn seems_borrowed(value: &Expr) -> bool {
    const VIEWS: &str = "get first last as_ref as_deref split_once strip_prefix strip_suffix";
    matches!(value, Expr::MethodCall(it) if is_among(&[GIVES_SLICE, VIEWS], &it.method))
}

/// Whether its result has the receiver's elements, and so borrows what those do and nothing else.
pub fn copies(method: &Ident) -> bool {
    lists("to_owned to_vec", method)
}

/// Whether it is likely to leave its receiver unchanged. If not, rustc refuses the change.
pub fn seems_to_read(method: &Ident) -> bool {
    const FIRST_WORDS: &str = "as clone contains get is iter keys len lock to values";
    lists(FIRST_WORDS, &first_word(method)) && !ends_with("_mut", method)
}

/// Whether a macro such as `query!` or `lock!` only reads its arguments. If not, rustc refuses it.
pub fn macro_seems_to_borrow(name: &Ident) -> bool {
    (name.to_string().split('_')).any(|word| lists("query sql lock borrow defer", word))
}

/// Whether a macro such as `spawn!` puts its arguments in an `async move` block. It then gets to own them.
pub fn macro_seems_to_spawn(name: &Ident) -> bool {
    (name.to_string().split('_')).any(|word| lists("spawn task async future stream boxed", word))
}

/// Whether a closure that it is given is likely to be called many times, and so consumes nothing.
/// If the closure does, rustc refuses the move.
pub fn seems_to_repeat(function: &Ident) -> bool {
    const REPEATS: &str = "all any filter filter_map find find_map flat_map fold from_fn partition \
        poll_fn position repeat_with retain scan try_fold";
    ends_with("_by _by_key _while for_each", function)
        || lists("retry sort", &first_word(function))
        || lists(REPEATS, function)
}

fn ends_with(endings: &str, name: &Ident) -> bool {
    (endings.split(' ')).any(|ending| name.to_string().ends_with(ending))
}

/// Whether the value seems to be an iterator, as in `rows.iter().skip(1)`.
pub fn seems_to_iterate(value: &Expr) -> bool {
    match bare(value) {
        Expr::MethodCall(call) => lists(ITERATES, &call.method) || seems_to_iterate(&call.receiver),
        value => matches!(value, Expr::Range(_)),
    }
}

/// Whether only a method's name says that the value is an `Iterator`, as in `store.iter()`.
pub fn names_iterator(program: &Program, value: &Expr) -> bool {
    matches!(bare(value), Expr::MethodCall(call) if lists(NAMES_ITERATOR, &call.method)
        && !is_standard(&Shape::of(program, &call.receiver), &call.method))
}

/// The same for a chain that starts so, as `store.iter().skip(1)` does.
pub fn starts_with_named_iterator(program: &Program, value: &Expr) -> bool {
    names_iterator(program, value)
        || matches!(bare(value), Expr::MethodCall(it) if starts_with_named_iterator(program, &it.receiver))
}

/// Whether it is likely to be called once. If not, rustc refuses a closure that can only be.
pub fn seems_to_call_once(function: &Ident) -> bool {
    const ONCE: &str = "and_then catch_unwind is_some_and map_err map_or then with_context";
    first_word(function) == "spawn" || ends_with("_else _with", function) || lists(ONCE, function)
}

/// Whether it is likely to be done with its closure when it returns.
pub fn seems_to_run_closure(method: &Ident) -> bool {
    seems_to_consume(method) || seems_to_call_once(method) || seems_to_repeat(method)
}

/// The shape of a method call's result.
pub fn result(receiver: &Shape, call: &ExprMethodCall) -> Shape {
    use Shape::{Iterator, Owned, Range, Scalar, Shared, Unknown};
    let is = |list| lists(list, &call.method);
    let iterator = |item| Iterator(Box::new(item));
    match receiver.target() {
        _ if !is_standard(receiver, &call.method) => match is(NAMES_ITERATOR) {
            true => iterator(Unknown),
            false if is("by_ref") => Shape::reference(Unknown, true),
            false => Unknown,
        },
        // It may be no `Iterator` at all, if only its maker's name said so.
        Iterator(item) if **item == Unknown && !is(KEEPS_ITEMS) && !is(ADAPTS) => Unknown,
        _ if is(GIVES_SCALAR) => Scalar,
        Iterator(_) | Range => match receiver.item() {
            item if is(KEEPS_ITEMS) => iterator(item),
            Shared(target) if is("copied cloned") => iterator(*target),
            _ if is(ADAPTS) => iterator(Unknown),
            _ => Unknown,
        },
        Scalar if is(ARITHMETIC) => Scalar,
        _ if is("to_string") => Shape::string(),
        Owned(_) if is(GIVES_STRING) => Shape::string(),
        target @ Owned(_) if is(GIVES_SLICE) => Shared(Box::new(target.clone())),
        target @ Owned(_) if is("clone to_owned to_vec") => target.clone(),
        _ if is("chars bytes") => iterator(Scalar),
        target if is("iter") => iterator(Shared(Box::new(target.clone())).item()),
        _ if is("into_iter") => iterator(receiver.item()),
        _ if is(ITERATES) => iterator(Unknown),
        _ => Unknown,
    }
}
