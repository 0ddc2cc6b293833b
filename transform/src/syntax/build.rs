//! Builds syntax around code of the user's.
//!
//! `parse_quote!(&#value)` would print the value and parse it again, which takes time, and turns
//! `a + b` into `&a + b`. So only the syntax around it is parsed, with a `_` where the value goes.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Lifetime, Pat, Stmt, parse_quote};

/// The expression with the `parts` in place of its `_`s, from left to right.
pub fn fill(mut template: Expr, parts: impl IntoIterator<Item = Expr>) -> Expr {
    struct Fill<Parts>(Parts);
    impl<Parts: Iterator<Item = Expr>> VisitMut for Fill<Parts> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::Infer(_) => *expr = self.0.next().expect("there is a part for each `_`"),
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }
    }
    Fill(parts.into_iter()).visit_expr_mut(&mut template);
    template
}

pub fn path(ident: Ident) -> Expr {
    Expr::Path(syn::ExprPath {
        attrs: Vec::new(),
        qself: None,
        path: ident.into(),
    })
}

pub fn call(function: Expr, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Call(syn::ExprCall {
        attrs: Vec::new(),
        func: Box::new(function),
        paren_token: Default::default(),
        args: arguments.into_iter().collect(),
    })
}

pub fn borrow(place: Expr, mutable: bool) -> Expr {
    let mutability = mutable.then(<syn::Token![mut]>::default);
    fill(parse_quote!(&#mutability _), [place])
}

pub fn dereference(pointer: Expr) -> Expr {
    fill(parse_quote!(*_), [pointer])
}

pub fn braces(stmts: Vec<Stmt>) -> syn::Block {
    let brace_token = syn::token::Brace::default();
    syn::Block { brace_token, stmts }
}

pub fn block(block: syn::Block) -> Expr {
    labelled(None, block)
}

/// `'label: { .. }`
pub fn labelled(label: Option<Lifetime>, block: syn::Block) -> Expr {
    Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: label.map(|name| parse_quote!(#name:)),
        block,
    })
}

/// `{ expr }`, which is a value even if `expr` is a place.
pub fn braced(expr: Expr) -> Expr {
    block(braces(vec![Stmt::Expr(expr, None)]))
}

/// `if condition { then } else { otherwise }`, whose keyword a label can point to at `span`.
pub fn conditional(span: Span, condition: Expr, then: Vec<Stmt>, otherwise: Option<Expr>) -> Expr {
    Expr::If(syn::ExprIf {
        attrs: Vec::new(),
        if_token: syn::Token![if](span),
        cond: Box::new(condition),
        then_branch: braces(then),
        else_branch: otherwise.map(|otherwise| (Default::default(), Box::new(braced(otherwise)))),
    })
}

/// `pat if guard => body,`
pub fn arm(pat: Pat, guard: Option<Expr>, body: Expr) -> syn::Arm {
    let mut arm: syn::Arm = parse_quote!(_ => _,);
    (arm.pat, *arm.body) = (pat, body);
    arm.guard = guard.map(|guard| (Default::default(), Box::new(guard)));
    arm
}

/// `match scrutinee { arms }`
pub fn choice(scrutinee: Expr, arms: Vec<syn::Arm>) -> Expr {
    let mut choice: syn::ExprMatch = parse_quote!(match _ {});
    (*choice.expr, choice.arms) = (scrutinee, arms);
    choice.into()
}

pub fn assignment(place: Expr, value: Expr) -> Stmt {
    statement(fill(parse_quote!(_ = _), [place, value]))
}

pub fn leave(label: &Lifetime, value: Option<Expr>) -> Expr {
    let hole = value.as_ref().map(|_| <syn::Token![_]>::default());
    fill(parse_quote!(break #label #hole), value)
}

pub fn statement(expr: Expr) -> Stmt {
    Stmt::Expr(expr, Some(Default::default()))
}

/// `let pat = value;`
pub fn local(pat: Pat, value: Expr) -> Stmt {
    Stmt::Local(syn::Local {
        attrs: Vec::new(),
        let_token: Default::default(),
        pat,
        init: Some(syn::LocalInit {
            eq_token: Default::default(),
            expr: Box::new(value),
            diverge: None,
        }),
        semi_token: Default::default(),
    })
}

/// Tokens that stand among statements.
pub fn verbatim(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}

/// A doc comment.
pub fn doc(text: &str) -> TokenStream {
    let text = format!(" {text}");
    quote::quote!(#[doc = #text])
}

/// Puts statements at the start of a closure or an `async` block.
pub fn prepend(closure: &mut Expr, statements: TokenStream) {
    match closure {
        _ if statements.is_empty() => {}
        Expr::Async(inner) => inner.block.stmts.insert(0, verbatim(statements)),
        Expr::Closure(closure) => {
            let body = Stmt::Expr(super::take(&mut closure.body), None);
            *closure.body = block(braces(vec![verbatim(statements), body]));
        }
        _ => {}
    }
}

/// The same brackets around other tokens.
pub fn regroup(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into()
}

/// The same tokens, which an error or a panic then finds at `span`.
pub fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let moved = tokens.into_iter().map(|mut token| {
        if let TokenTree::Group(group) = &token {
            token = regroup(group, located(group.stream(), span));
        }
        token.set_span(token.span().located_at(span));
        token
    });
    moved.collect()
}

/// `Point { x: x }` as `Point { x }`.
pub fn shorten(field: &mut syn::FieldPat) {
    if let (syn::Member::Named(name), Pat::Ident(pat)) = (&field.member, &*field.pat)
        && pat.ident == *name
        && pat.subpat.is_none()
    {
        field.colon_token = None;
    }
}
