//! Small questions about syntax trees and tokens, and ways to build them. Nothing here has meaning.

mod build;
pub mod call;
pub mod text;
pub mod tokens;

use proc_macro2::Span;
use quote::ToTokens;
use syn::{Expr, Ident, Pat, Stmt, spanned::Spanned};

pub use build::*;

/// The operands of a chain of `&&`.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
            [conjuncts(&both.left), vec![&*both.right]].concat()
        }
        other => vec![other],
    }
}

/// Those of them that are a `let`.
pub fn lets(condition: &Expr) -> impl Iterator<Item = &syn::ExprLet> {
    conjuncts(condition)
        .into_iter()
        .filter_map(|link| match link {
            Expr::Let(test) => Some(test),
            _ => None,
        })
}

/// Takes the expression out of the tree, to build another around it.
pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// The expression inside any parentheses.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(it) => bare(&it.expr),
        Expr::Group(it) => bare(&it.expr),
        expr => expr,
    }
}

pub fn bare_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(it) => bare_mut(&mut it.expr),
        Expr::Group(it) => bare_mut(&mut it.expr),
        expr => expr,
    }
}

pub fn ident_of(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub fn last_name(path: &syn::Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// Whether the expression is a path that ends as a struct's or a variant's name does.
pub fn is_constructor(expr: &Expr) -> bool {
    name_of(expr).is_some_and(is_capitalised)
}

/// Whether it is written as a struct or a variant is, and not as a constant.
pub fn is_camel_case(ident: &Ident) -> bool {
    let name = ident.to_string();
    is_capitalised(ident) && (name.len() == 1 || name.contains(char::is_lowercase))
}

/// Whether it is written as `N`, `CONFIG` or `settings::CONFIG` is, and not as `Matrix::IDENTITY`.
pub fn seems_static(expr: &Expr) -> bool {
    let has_lower_case = |name: &Ident| name.to_string().contains(char::is_lowercase);
    name_of(expr).is_some_and(|name| is_capitalised(name) && !has_lower_case(name))
        && owner_and_name(expr).is_none_or(|(owner, _)| !is_capitalised(owner))
}

pub fn is_capitalised(ident: &Ident) -> bool {
    ident.to_string().starts_with(char::is_uppercase)
}

/// The arguments of a call or of a marker.
pub fn arguments(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Call(call) => call.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// The last expression of a block, if it has no semicolon.
pub fn tail(block: &syn::Block) -> Option<&Expr> {
    match block.stmts.last()? {
        Stmt::Expr(expr, None) => Some(expr),
        _ => None,
    }
}

pub fn tail_mut(block: &mut syn::Block) -> Option<&mut Expr> {
    match block.stmts.last_mut()? {
        Stmt::Expr(expr, None) => Some(expr),
        _ => None,
    }
}

/// Whether it is a block, a branch or a loop.
pub fn is_construct(expr: &Expr) -> bool {
    use Expr::{Block, ForLoop, If, Loop, Match, Unsafe, While};
    matches!(
        expr,
        Block(_) | Unsafe(_) | If(_) | Match(_) | Loop(_) | While(_) | ForLoop(_)
    )
}

/// The statements of `{ .. }` or of `unsafe { .. }`.
pub fn block_of(expr: &Expr) -> Option<&syn::Block> {
    match expr {
        Expr::Block(inner) => Some(&inner.block),
        Expr::Unsafe(inner) => Some(&inner.block),
        _ => None,
    }
}

/// What follows the `else` of an `if`.
pub fn otherwise(branch: &syn::ExprIf) -> Option<&Expr> {
    branch.else_branch.as_ref().map(|(_, expr)| &**expr)
}

/// What follows the `if` of an arm.
pub fn guard(arm: &syn::Arm) -> Option<&Expr> {
    arm.guard.as_ref().map(|(_, guard)| &**guard)
}

/// The expressions that a block, an `if` or a `match` takes its value from.
pub fn branches_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Block(inner) => Vec::from_iter(tail_mut(&mut inner.block)),
        Expr::Unsafe(inner) => Vec::from_iter(tail_mut(&mut inner.block)),
        Expr::If(branch) => {
            let otherwise = branch.else_branch.iter_mut().map(|(_, expr)| &mut **expr);
            let then = tail_mut(&mut branch.then_branch);
            then.into_iter().chain(otherwise).collect()
        }
        Expr::Match(choice) => choice.arms.iter_mut().map(|arm| &mut *arm.body).collect(),
        _ => Vec::new(),
    }
}

/// Whether it leaves the code around it, or may.
pub fn is_jump(expr: &Expr) -> bool {
    use Expr::{Break, Continue, Return, Try};
    matches!(expr, Try(_) | Return(_) | Break(_) | Continue(_))
}

/// The last name of a path such as `mem::drop`, if the expression is one.
pub fn name_of(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) => Some(last_name(&path.path)),
        _ => None,
    }
}

/// The `Vec` and the `new` of `Vec::new`.
pub fn owner_and_name(function: &Expr) -> Option<(&Ident, &Ident)> {
    let Expr::Path(syn::ExprPath { path, .. }) = function else {
        return None;
    };
    Some((&path.segments.iter().nth_back(1)?.ident, last_name(path)))
}

pub fn is_comparison(operator: &syn::BinOp) -> bool {
    use syn::BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub fn is_lazy(operator: &syn::BinOp) -> bool {
    matches!(operator, syn::BinOp::And(_) | syn::BinOp::Or(_))
}

pub fn is_compound_assignment(operator: &syn::BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !is_comparison(operator)
}

/// Every identifier in the code, keywords too.
pub fn idents(code: impl ToTokens) -> Vec<Ident> {
    let cursors = tokens::cursors(code.into_token_stream());
    Vec::from_iter(cursors.iter().filter_map(|it| it.word(0).cloned()))
}

/// Whether the code has this identifier or keyword.
pub fn has_word(code: &impl ToTokens, word: &str) -> bool {
    idents(code).iter().any(|it| it == word)
}

/// The span of a token that is this expression's own, found without printing the expression.
pub fn own_span(expr: &Expr) -> Span {
    match bare(expr) {
        Expr::Array(array) => array.bracket_token.span.join(),
        Expr::Await(wait) => wait.await_token.span,
        Expr::Call(call) => call.paren_token.span.join(),
        Expr::MethodCall(call) => call.method.span(),
        Expr::Repeat(array) => array.bracket_token.span.join(),
        Expr::Struct(literal) => literal.brace_token.span.join(),
        Expr::Tuple(tuple) => tuple.paren_token.span.join(),
        Expr::Binary(binary) => binary.op.span(),
        Expr::Block(inner) => inner.block.brace_token.span.open(),
        Expr::If(branch) => branch.if_token.span,
        Expr::Loop(repeat) => repeat.loop_token.span,
        Expr::Match(choice) => choice.match_token.span,
        Expr::Try(question) => question.question_token.span,
        other => other.span(),
    }
}

/// Whether it is a closure that leaves the type of a parameter to the call that takes it.
pub fn infers_parameters(expr: &Expr) -> bool {
    let has_type = |input: &Pat| matches!(input, Pat::Type(_));
    matches!(bare(expr), Expr::Closure(closure) if !closure.inputs.iter().all(has_type))
}

pub fn line(span: Span) -> usize {
    span.start().line
}

/// Whether `name` is one of the words in `list`.
pub fn lists(list: &str, name: &(impl ToString + ?Sized)) -> bool {
    let name = name.to_string();
    // cargo builds a macro without optimisation, where `split` is slow, and most names are in no list.
    list.contains(&name) && list.split(' ').any(|word| word == name)
}

/// The function that makes a future, or the variable or field that holds it.
pub fn maker_of(future: &Expr) -> Option<&Ident> {
    match bare(future) {
        Expr::MethodCall(call) if lists("as_mut unwrap expect fuse", &call.method) => {
            maker_of(&call.receiver)
        }
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => {
            let pins = name_of(&call.func).is_some_and(|name| name == "pin");
            maker_of(call.args.first().filter(|_| pins).unwrap_or(&call.func))
        }
        Expr::Field(field) => match &field.member {
            syn::Member::Named(name) => Some(name),
            syn::Member::Unnamed(_) => None,
        },
        Expr::Reference(borrow) => maker_of(&borrow.expr),
        Expr::Try(question) => maker_of(&question.expr),
        other => name_of(other),
    }
}

/// Whether it is a `move` closure or an `async move` block.
pub fn is_move(expr: &Expr) -> bool {
    matches!(expr, Expr::Closure(closure) if closure.capture.is_some())
        || matches!(expr, Expr::Async(block) if block.capture.is_some())
}

/// `Stem`, or else `Stem2` and so on.
pub fn unused_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> Ident {
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    let name = ([stem.to_owned()].into_iter().chain(numbered)).find(|name| !is_taken(name));
    quote::format_ident!("{}", name.expect("there is no end of numbers"))
}

/// Whether the type has a lifetime such as `'a` or `'static`. `#[async_trait]` names those that were left out.
pub fn names_lifetime(ty: &syn::Type) -> bool {
    let text = ty.to_token_stream().to_string();
    let mut names = text.split('\'').skip(1);
    names.any(|name| name.split(' ').next() != Some("_") && !name.starts_with("life"))
}

/// Whether it is `|| ..`, in parentheses or not.
pub fn is_closure(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Closure(_))
}

/// Whether it has a `*`, as `use std::{fmt, io::*};` does.
pub fn has_glob(import: &syn::ItemUse) -> bool {
    import.to_token_stream().to_string().contains('*')
}

/// Whether the type may leave something to infer, as `Vec<_>` and a macro do.
pub fn has_holes(ty: &syn::Type) -> bool {
    ty.to_token_stream().to_string().contains(['_', '!'])
}

/// Those of an expression, if it can have any.
pub fn attributes(expr: &mut Expr) -> Option<&mut Vec<syn::Attribute>> {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                // syn hangs a statement's attributes on its leftmost operand.
                Expr::Assign(syn::ExprAssign { left, .. })
                | Expr::Binary(syn::ExprBinary { left, .. })
                | Expr::Cast(syn::ExprCast { expr: left, .. }) => attributes(left),
                $(Expr::$kind(inner) => Some(&mut inner.attrs),)*
                _ => None,
            }
        };
    }
    of!(Array Async Await Block Break Call Closure Const Continue Field ForLoop Group If Index Infer
        Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try
        Tuple Unary Unsafe While)
}
