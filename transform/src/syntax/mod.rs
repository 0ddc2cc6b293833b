//! Small questions about syntax trees, and ways to build them.

pub mod call;
pub mod text;
pub mod tokens;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Expr, Ident, Pat, Stmt};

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
        paren_token: syn::token::Paren::default(),
        args: arguments.into_iter().collect(),
    })
}

pub fn borrow(expr: Expr, mutable: bool) -> Expr {
    Expr::Reference(syn::ExprReference {
        attrs: Vec::new(),
        and_token: Default::default(),
        mutability: mutable.then(Default::default),
        expr: Box::new(expr),
    })
}

pub fn dereference(expr: Expr) -> Expr {
    Expr::Unary(syn::ExprUnary {
        attrs: Vec::new(),
        op: syn::UnOp::Deref(Default::default()),
        expr: Box::new(expr),
    })
}

pub fn braces(stmts: Vec<Stmt>) -> syn::Block {
    let brace_token = syn::token::Brace::default();
    syn::Block { brace_token, stmts }
}

pub fn block(block: syn::Block) -> Expr {
    Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: None,
        block,
    })
}

pub fn labelled(label: Option<syn::Lifetime>, block: syn::Block) -> Expr {
    let label = label.map(|name| syn::Label {
        name,
        colon_token: Default::default(),
    });
    Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label,
        block,
    })
}

pub fn conditional(condition: Expr, then: Vec<Stmt>, otherwise: Option<Expr>) -> Expr {
    Expr::If(syn::ExprIf {
        attrs: Vec::new(),
        if_token: Default::default(),
        cond: Box::new(condition),
        then_branch: braces(then),
        else_branch: otherwise.map(|otherwise| (Default::default(), Box::new(braced(otherwise)))),
    })
}

pub fn arm(pat: Pat, guard: Option<Expr>, body: Expr) -> syn::Arm {
    syn::Arm {
        attrs: Vec::new(),
        pat,
        guard: guard.map(|guard| (Default::default(), Box::new(guard))),
        fat_arrow_token: Default::default(),
        body: Box::new(body),
        comma: Some(Default::default()),
    }
}

pub fn choice(scrutinee: Expr, arms: Vec<syn::Arm>) -> Expr {
    Expr::Match(syn::ExprMatch {
        attrs: Vec::new(),
        match_token: Default::default(),
        expr: Box::new(scrutinee),
        brace_token: Default::default(),
        arms,
    })
}

pub fn assignment(place: Expr, value: Expr) -> Stmt {
    let (left, right) = (Box::new(place), Box::new(value));
    statement(Expr::Assign(syn::ExprAssign {
        attrs: Vec::new(),
        left,
        eq_token: Default::default(),
        right,
    }))
}

/// `break 'label value`
pub fn leave(label: &syn::Lifetime, value: Option<Expr>) -> Expr {
    let (label, expr) = (Some(label.clone()), value.map(Box::new));
    Expr::Break(syn::ExprBreak {
        attrs: Vec::new(),
        break_token: Default::default(),
        label,
        expr,
    })
}

/// `return value`
pub fn give_back(value: Option<Expr>) -> Expr {
    let expr = value.map(Box::new);
    Expr::Return(syn::ExprReturn {
        attrs: Vec::new(),
        return_token: Default::default(),
        expr,
    })
}

/// The operands of a chain of `&&`.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
            [conjuncts(&both.left), vec![&*both.right]].concat()
        }
        other => vec![other],
    }
}

/// `{ expr }`, which is a value even if `expr` is a place.
pub fn braced(expr: Expr) -> Expr {
    block(braces(vec![Stmt::Expr(expr, None)]))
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

/// Takes the expression out of the tree, to build another around it.
pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// The expression inside any parentheses.
pub fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

pub fn bare_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            bare_mut(expr)
        }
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
    matches!(bare(expr), Expr::Path(path) if is_capitalised(last_name(&path.path)))
}

/// Whether it is written as a struct or a variant is, and not as a constant.
pub fn is_camel_case(ident: &Ident) -> bool {
    let name = ident.to_string();
    is_capitalised(ident) && (name.len() == 1 || name.contains(char::is_lowercase))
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

/// The expressions that a block, an `if` or a `match` takes its value from.
pub fn branches_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            tail_mut(block).into_iter().collect()
        }
        Expr::If(branch) => {
            let otherwise = branch.else_branch.as_mut().map(|(_, expr)| &mut **expr);
            (tail_mut(&mut branch.then_branch)
                .into_iter()
                .chain(otherwise))
            .collect()
        }
        Expr::Match(choice) => choice.arms.iter_mut().map(|arm| &mut *arm.body).collect(),
        _ => Vec::new(),
    }
}

pub fn is_comparison(operator: &syn::BinOp) -> bool {
    use syn::BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub fn is_lazy(operator: &syn::BinOp) -> bool {
    matches!(operator, syn::BinOp::And(_) | syn::BinOp::Or(_))
}

pub fn is_compound_assignment(operator: &syn::BinOp) -> bool {
    let text = quote::ToTokens::to_token_stream(operator).to_string();
    text.ends_with('=') && !is_comparison(operator)
}

pub fn each_ident(tokens: TokenStream, found: &mut impl FnMut(&Ident)) {
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => found(&ident),
            TokenTree::Group(group) => each_ident(group.stream(), found),
            _ => {}
        }
    }
}

/// The same brackets around other tokens.
pub fn regroup(group: &proc_macro2::Group, tokens: TokenStream) -> TokenTree {
    let mut new = proc_macro2::Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into()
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
        Expr::Binary(binary) => syn::spanned::Spanned::span(&binary.op),
        Expr::Block(inner) => inner.block.brace_token.span.open(),
        Expr::If(branch) => branch.if_token.span,
        Expr::Loop(repeat) => repeat.loop_token.span,
        Expr::Match(choice) => choice.match_token.span,
        Expr::Try(question) => question.question_token.span,
        other => syn::spanned::Spanned::span(other),
    }
}

/// Whether it is a closure that leaves the type of a parameter to the call that takes it.
pub fn infers_parameters(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Closure(closure) if closure.inputs.iter().any(|input| !matches!(input, Pat::Type(_))))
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

pub fn line(span: Span) -> usize {
    span.start().line
}

/// Whether `name` is one of the words in `list`.
pub fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

/// The function that makes a future, or the variable or field that holds it.
pub fn maker_of(future: &Expr) -> Option<&Ident> {
    match bare(future) {
        Expr::MethodCall(call) if lists("as_mut unwrap expect fuse", &call.method.to_string()) => {
            maker_of(&call.receiver)
        }
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => {
            let pins = matches!(&*call.func, Expr::Path(path) if last_name(&path.path) == "pin");
            maker_of(call.args.first().filter(|_| pins).unwrap_or(&call.func))
        }
        Expr::Path(path) => Some(last_name(&path.path)),
        Expr::Field(syn::ExprField {
            member: syn::Member::Named(name),
            ..
        }) => Some(name),
        Expr::Reference(syn::ExprReference { expr, .. }) | Expr::Try(syn::ExprTry { expr, .. }) => {
            maker_of(expr)
        }
        _ => None,
    }
}

/// Whether it is a `move` closure or an `async move` block.
pub fn is_move(closure: &Expr) -> bool {
    matches!(
        closure,
        Expr::Closure(syn::ExprClosure {
            capture: Some(_),
            ..
        }) | Expr::Async(syn::ExprAsync {
            capture: Some(_),
            ..
        })
    )
}

/// Puts statements at the start of a closure or an `async` block.
pub fn prepend(closure: &mut Expr, statements: TokenStream) {
    match closure {
        _ if statements.is_empty() => {}
        Expr::Async(inner) => inner.block.stmts.insert(0, verbatim(statements)),
        Expr::Closure(closure) => {
            let body = Stmt::Expr(take(&mut closure.body), None);
            *closure.body = block(braces(vec![verbatim(statements), body]));
        }
        _ => {}
    }
}

/// The same tokens, which an error or a panic then finds at `span`.
pub fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let moved = tokens.into_iter().map(|token| {
        let mut token = match token {
            TokenTree::Group(group) => regroup(&group, located(group.stream(), span)),
            token => token,
        };
        token.set_span(token.span().located_at(span));
        token
    });
    moved.collect()
}

/// `Point { x: x }` as `Point { x }`.
pub fn shorten(field: &mut syn::FieldPat) {
    if let (syn::Member::Named(name), syn::Pat::Ident(pat)) = (&field.member, &*field.pat)
        && pat.ident == *name
        && pat.subpat.is_none()
    {
        field.colon_token = None;
    }
}

/// `Stem`, or else `Stem2` and so on.
pub fn unused_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> Ident {
    let mut candidates =
        std::iter::once(stem.to_owned()).chain((2..).map(|n| format!("{stem}{n}")));
    let name = candidates.find(|name| !is_taken(name));
    Ident::new(
        &name.expect("there is no end of candidates"),
        Span::call_site(),
    )
}

pub fn has_impl(ty: &syn::Type) -> bool {
    let mut found = false;
    each_ident(quote::quote!(#ty), &mut |word| found |= word == "impl");
    found
}

/// Whether the type has a lifetime such as `'a` or `'static`. `#[async_trait]` names those that were left out.
pub fn names_lifetime(ty: &syn::Type) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
            self.0 |= lifetime.ident != "_" && !lifetime.ident.to_string().starts_with("life");
        }
    }
    let mut finder = Finder(false);
    syn::visit::Visit::visit_type(&mut finder, ty);
    finder.0
}
