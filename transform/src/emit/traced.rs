//! What a build for `cargo unawait trace` adds to the arms. No other build has any of it.
//!
//! | the arms have | a traced build has |
//! | --- | --- |
//! | `loop { *label = match … }` | after the `match`: `if pauses(continuation) { return suspended() }` |
//! | `wait.load.resume(continuation)` | `shown_1.gave(wait.load.resume(continuation))` |
//! | `load()?` at line 7 | `stayed(leaving(7, load())?)` |
//! | `return Done(total)` at line 9 | `return leaving(9, Done(total))` |
//!
//! It works on the printed arms, so the passes know nothing of it. `unawait::machine::traced` has
//! the functions that it calls.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use crate::ir::tree::Kind;
use crate::plan::Plan;
use crate::syntax::{self, line};

/// Takes the statement `call.arms(|…| …);`, and gives what stands in its place.
pub fn arms(plan: &Plan, statement: TokenStream) -> TokenStream {
    if !plan.is_traced {
        return statement;
    }
    let krate = &plan.krate;
    let mut tracer = Tracer {
        plan,
        traced: quote!(#krate::machine::traced),
        label: 0,
        macro_line: None,
        shown: Vec::new(),
    };
    let mut statement: Stmt = parse_quote!(#statement);
    if let Stmt::Expr(Expr::MethodCall(call), _) = &mut statement
        && let Some(Expr::Closure(closure)) = call.args.last_mut()
    {
        tracer.closure(&mut closure.body);
    }
    let Tracer { traced, shown, .. } = tracer;
    // Whether a type has `Debug` is asked last. In `let n = parse().await; use_it(n)`, rustc learns
    // the type of the output only from the second statement.
    quote! {
        #(let #shown = #traced::Shown::unknown();)*
        #statement
        #(#shown.by(#shown.choice().printer());)*
    }
}

struct Tracer<'plan> {
    plan: &'plan Plan,
    /// The path of `unawait::machine::traced`.
    traced: TokenStream,
    /// That of the arm which is being visited.
    label: usize,
    /// In the statement that resumes a macro, which may return: the macro's line.
    macro_line: Option<usize>,
    /// A variable for each type of value that is shown.
    shown: Vec<Ident>,
}

impl Tracer<'_> {
    /// An inner closure catches every way out, also that of a `?` with its converted error.
    fn closure(&mut self, body: &mut Expr) {
        self.visit_expr_mut(body);
        let (shown, traced) = (self.new_shown(), &self.traced);
        let arms = Ident::new("arms", Span::mixed_site());
        *body = parse_quote!({
            let #arms = #traced::Arms::unknown();
            if false {
                return #arms.any();
            }
            #arms.run(#shown, || #body)
        });
    }

    fn new_shown(&mut self) -> Ident {
        let shown = format_ident!("shown_{}", self.shown.len(), span = Span::mixed_site());
        self.shown.push(shown.clone());
        shown
    }

    fn is_word(&self, expr: &Expr, word: &str) -> bool {
        syntax::ident_of(expr) == Some(&self.plan.program.names.word(word))
    }

    /// The arms, if this is the body of `loop { *label = match *label { … } }`.
    fn arms_in<'block>(&self, body: &'block mut syn::Block) -> Option<&'block mut Vec<syn::Arm>> {
        if let [Stmt::Expr(Expr::Assign(assignment), _)] = &mut body.stmts[..]
            && let Expr::Match(choice) = &mut *assignment.right
            && matches!(&*choice.expr, Expr::Unary(place) if self.is_word(&place.expr, "label"))
        {
            return Some(&mut choice.arms);
        }
        None
    }

    fn arm(&mut self, label: usize, body: &mut Expr) {
        self.label = label;
        let label = &self.plan.labels[label];
        let Expr::Block(body) = body else {
            return self.visit_expr_mut(body);
        };
        self.macro_line = matches!(label.kind, Kind::Opaque(_)).then(|| line(label.span));
        for statement in &mut body.block.stmts {
            self.visit_stmt_mut(statement);
            self.macro_line = None;
        }
    }

    /// In `return Done(if late { 0 } else { total })` each branch is an exit with its own line.
    fn mark_exit(&self, value: &mut Expr, line: usize) {
        let is_ours = |callee: &Expr| self.first_line(callee.to_token_stream()).is_none();
        let branches = match value {
            Expr::Call(call) if self.is_word(&call.func, "Done") => {
                Vec::from_iter(call.args.last_mut())
            }
            Expr::MethodCall(call) if call.method == "done" && is_ours(&call.receiver) => {
                Vec::from_iter(call.args.last_mut())
            }
            Expr::Match(choice) => choice.arms.iter_mut().map(|arm| &mut *arm.body).collect(),
            Expr::If(choice) => {
                let otherwise = choice.else_branch.iter_mut().map(|(_, it)| &mut **it);
                tail_of(&mut choice.then_branch)
                    .into_iter()
                    .chain(otherwise)
                    .collect()
            }
            Expr::Block(block) => Vec::from_iter(tail_of(&mut block.block)),
            _ => {
                let traced = &self.traced;
                return *value = Expr::Verbatim(quote!(#traced::leaving(#line, #value)));
            }
        };
        for branch in branches {
            let own = self.first_line(branch.to_token_stream());
            self.mark_exit(branch, own.unwrap_or(line));
        }
    }

    /// The line of the first of these tokens that the user wrote in the function's body.
    fn first_line(&self, tokens: TokenStream) -> Option<usize> {
        let braces = self.plan.function.body.brace_token.span;
        let (open, close) = (braces.open().start(), braces.close().start());
        let is_in_body = |span: Span| open < span.start() && span.start() < close;
        tokens.into_iter().find_map(|token| match token {
            _ if is_in_body(token.span()) => Some(line(token.span())),
            TokenTree::Group(group) => self.first_line(group.stream()),
            _ => None,
        })
    }
}

impl VisitMut for Tracer<'_> {
    fn visit_expr_loop_mut(&mut self, repeat: &mut syn::ExprLoop) {
        let Some(arms) = self.arms_in(&mut repeat.body) else {
            return visit_mut::visit_expr_loop_mut(self, repeat);
        };
        for (label, arm) in arms.iter_mut().enumerate() {
            self.arm(label, &mut arm.body);
        }
        let (traced, body) = (&self.traced, &repeat.body);
        let continuation = self.plan.program.names.word("continuation");
        repeat.body = parse_quote!({
            #body;
            if #traced::pauses(#continuation) {
                return #traced::suspended();
            }
        });
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let traced = self.traced.clone();
        match expr {
            // A `return` or a `?` in there does not leave the function.
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            Expr::Try(question) => {
                self.visit_expr_mut(&mut question.expr);
                let (line, operand) = (line(question.question_token.span), &question.expr);
                *question.expr = parse_quote!(#traced::leaving(#line, #operand));
                *expr = Expr::Verbatim(quote!(#traced::stayed(#expr)));
            }
            Expr::Return(jump) => {
                let line = self.macro_line.or(self.first_line(jump.to_token_stream()));
                visit_mut::visit_expr_return_mut(self, jump);
                if let (Some(line), Some(value)) = (line, &mut jump.expr) {
                    self.mark_exit(value, line);
                }
            }
            Expr::MethodCall(call)
                if self.plan.labels[self.label].kind == Kind::Await
                    && call.method == "resume"
                    && call.args.iter().any(|it| self.is_word(it, "continuation")) =>
            {
                let shown = self.new_shown();
                *expr = Expr::Verbatim(quote!(#shown.gave(#call)));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn tail_of(block: &mut syn::Block) -> Option<&mut Expr> {
    match block.stmts.last_mut()? {
        Stmt::Expr(tail, None) => Some(tail),
        _ => None,
    }
}
