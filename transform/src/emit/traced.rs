//! What a build for `cargo unawait trace` adds to the arms. No other build has any of it.
//!
//! | the arms have | a traced build has |
//! | --- | --- |
//! | `loop { *label = match … }` | after the `match`: `if pauses(continuation) { return suspended() }` |
//! | `wait.load.resume(continuation)` | then: `if let Ready(output) = &step { shown_1.gave(0, output) }` |
//! | `load()?` at line 7 | `leaving(0, leaving(7, load())?)` |
//! | `bail!("late")` at line 8 | `leaving(0, (leaving(8, ()), bail!("late")).1)` |
//! | `return Done(total)` at line 9 | `return leaving(9, Done(total))` |
//!
//! It works on the printed arms, so the passes know nothing of it. `unawait::machine::traced` has
//! the functions that it calls.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, Token, parse_quote, punctuated::Punctuated};

use crate::ir::{Choice, marker::INERT_MACROS, tree::Kind};
use crate::plan::Plan;
use crate::syntax::{self, last_name, line, lists};

/// Takes the printed arms, and gives what stands in place of the `statement` around their loop.
pub fn arms(
    plan: &Plan,
    arms: &[TokenStream],
    statement: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    let krate = &plan.options.krate;
    let mut tracer = Tracer {
        plan,
        traced: quote!(#krate::machine::traced),
        label: 0,
        macro_line: None,
        shown: Vec::new(),
    };
    let traced = |(label, arm)| tracer.arm(label, parse_quote!(#arm));
    let arms = Vec::from_iter(arms.iter().enumerate().map(traced));
    let (result, Tracer { traced, shown, .. }) = (tracer.new_shown(), tracer);
    let [label, continuation] = plan.words(["label", "continuation"]);
    let ty = Ident::new("arms", Span::mixed_site());
    // An inner closure catches every way out, also that of a `?` with its converted error.
    let statement = statement(quote!({
        let #ty = #traced::Arms::UNKNOWN;
        if false { return #ty.any(); }
        #ty.run(#result, || unsafe { loop {
            *#label = match *#label { #(#arms)* };
            if #traced::pauses(#continuation) { return #traced::suspended(); }
        } })
    }));
    // Whether a type has `Debug` is asked last. In `let n = parse().await; use_it(n)`, rustc learns
    // the type of the output only from the second statement.
    quote! {
        #(let #shown = #traced::Shown::<fn() -> _, _>(::core::marker::PhantomData);)*
        #statement
        #(#shown.choice().settle(#shown);)*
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
    fn new_shown(&mut self) -> Ident {
        let shown = format_ident!("shown_{}", self.shown.len(), span = Span::mixed_site());
        self.shown.push(shown.clone());
        shown
    }

    fn is_word(&self, expr: &Expr, word: &str) -> bool {
        syntax::ident_of(expr) == Some(&self.plan.program.names.word(word))
    }

    fn arm(&mut self, label: usize, mut arm: syn::Arm) -> syn::Arm {
        self.label = label;
        let label = &self.plan.labels[label];
        self.macro_line = matches!(label.kind, Kind::Opaque(_)).then(|| line(label.span));
        match &mut *arm.body {
            Expr::Block(body) => {
                for statement in &mut body.block.stmts {
                    self.visit_stmt_mut(statement);
                    self.macro_line = None;
                }
            }
            body => self.visit_expr_mut(body),
        }
        arm
    }

    /// Shows the output of an await. Of a `select!` it shows that of the winning branch, with its line.
    fn show_output(&mut self, resume: &Expr) -> TokenStream {
        let [step, output] = ["step", "output"].map(|it| Ident::new(it, Span::mixed_site()));
        let mut cases = vec![(quote!(#output), quote!(0, #output))];
        let is_here = |it: &&Choice| it.span.start() == self.plan.labels[self.label].span.start();
        if let Some(choice) = self.plan.program.choices.iter().find(is_here) {
            let (name, branches) = (&choice.name, choice.variants.iter().zip(&choice.lines));
            cases = Vec::from_iter(branches.map(|((won, has_output), line)| match has_output {
                true => (quote!(#name::#won(#output)), quote!(#line, #output)),
                false => (quote!(#name::#won), quote!(#line, &())),
            }));
        }
        let cases = cases.into_iter().map(|(pattern, arguments)| {
            let shown = self.new_shown();
            quote!(if let ::core::task::Poll::Ready(#pattern) = &#step { #shown.gave(#arguments) })
        });
        quote!(({ let #step = #resume; #(#cases)* #step }))
    }

    /// In `return Done(if late { 0 } else { total })` each branch is an exit with its own line.
    fn mark_exit(&self, value: &mut Expr, line: usize) {
        let is_ours = |callee: &Expr| self.first_line(callee.to_token_stream()).is_none();
        let branches = match value {
            Expr::Call(call) if self.is_word(&call.func, "Done") => Vec::from_iter(&mut call.args),
            Expr::MethodCall(call) if call.method == "done" && is_ours(&call.receiver) => {
                Vec::from_iter(&mut call.args)
            }
            Expr::Match(_) | Expr::If(_) | Expr::Block(_) => syntax::branches_mut(value),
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

    /// In `println!("{}", load()?)` the `?` is marked. `bail!` hides its exit, and `assert!` prints
    /// its argument, so for those this gives the line with which to mark the whole call.
    fn mark_arguments(&mut self, call: &mut syn::Macro) -> Option<usize> {
        let (name, text) = (last_name(&call.path).to_string(), call.tokens.to_string());
        let is_whole = lists("bail ensure assert debug_assert", &name);
        let may_leave = is_whole || text.contains('?') || text.contains("return");
        (may_leave && !lists(INERT_MACROS, &name)).then_some(())?;
        let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let (Ok(mut list), false) = (list, is_whole) else {
            return Some(line(call.bang_token.span));
        };
        list.iter_mut().for_each(|it| self.visit_expr_mut(it));
        call.tokens = list.into_token_stream();
        None
    }

    /// The line of the first of these tokens that the user wrote in the function's body.
    fn first_line(&self, tokens: TokenStream) -> Option<usize> {
        let body = self.plan.function.body.brace_token.span.join();
        let is_in_body = |span: Span| body.start() < span.start() && span.end() < body.end();
        tokens.into_iter().find_map(|token| match token {
            _ if is_in_body(token.span()) => Some(line(token.span())),
            TokenTree::Group(group) => self.first_line(group.stream()),
            _ => None,
        })
    }
}

impl VisitMut for Tracer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let traced = self.traced.clone();
        match expr {
            // A `return` or a `?` in there does not leave the function.
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            Expr::Try(question) => {
                self.visit_expr_mut(&mut question.expr);
                let (line, operand) = (line(question.question_token.span), &question.expr);
                *question.expr = parse_quote!(#traced::leaving(#line, #operand));
                *expr = Expr::Verbatim(quote!(#traced::leaving(0, #expr)));
            }
            Expr::Macro(call) => {
                if let Some(line) = self.mark_arguments(&mut call.mac) {
                    *expr =
                        parse_quote!(#traced::leaving(0, (#traced::leaving(#line, ()), #call).1));
                }
            }
            Expr::Return(jump) => {
                let line = self.macro_line.or(self.first_line(jump.to_token_stream()));
                visit_mut::visit_expr_return_mut(self, jump);
                if let (Some(line), Some(value)) = (line, &mut jump.expr) {
                    self.mark_exit(value, line);
                }
            }
            // An unknown macro is resumed as `frame.retry`, and gives only the way that it ended.
            Expr::MethodCall(call)
                if call.method == "resume"
                    && !matches!(&*call.receiver, Expr::Field(it) if self.is_word(&it.base, "frame"))
                    && call.args.iter().any(|it| self.is_word(it, "continuation")) =>
            {
                *expr = Expr::Verbatim(self.show_output(expr));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement {
            let (attrs, mac) = (call.attrs.clone(), call.mac.clone());
            *statement = Stmt::Expr(syn::ExprMacro { attrs, mac }.into(), call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
