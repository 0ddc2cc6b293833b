//! The steps of calls, among them those that stand for awaits, labels and macros.

use proc_macro2::Ident;
use syn::Expr;
use syn::visit::Visit;
use unawait_transform::{Taken, Word};

use super::{Await, Callee, Step, Writer, bare};
use crate::source::type_name;

impl Writer<'_> {
    /// In `f(a, g()?)`, the `?` drops `a` before any variable, since `a` is an operand by then.
    pub(super) fn operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) {
        self.scope(|this| {
            let mut moved = Vec::new();
            for operand in operands {
                match this.word(operand) {
                    Some(&Word::Variable(var, Some(Taken::Whole))) => {
                        this.steps.push(Step::Declare(var));
                        moved.push(Step::Take(var, Taken::Whole));
                    }
                    _ => this.visit_expr(operand),
                }
            }
            this.steps.append(&mut moved);
        });
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall) {
        let arguments = Vec::from_iter(&call.args);
        match (self.word(&call.func).cloned(), &arguments[..]) {
            (Some(Word::Await(label, text)), [future]) => {
                self.steps.push(Step::Future);
                self.visit_expr(future);
                self.at(self.lifted.states[label].span);
                let text = text.trim_end_matches(".await").to_owned();
                self.steps.push(Step::Await(Await {
                    label,
                    text,
                    callee: self.callee(future),
                    borrows: self.borrows(future),
                }));
            }
            (Some(Word::Label(label)), _) => {
                let head = self.target();
                self.heads.insert(label, head);
                self.mark(head);
                self.at(self.lifted.states[label].span);
                self.steps.push(Step::Label(label));
            }
            (Some(Word::Goto(label)), _) => self.jump(self.heads[&label]),
            (Some(Word::End(vars)), _) => self.steps.extend(vars.into_iter().rev().map(Step::Drop)),
            (Some(Word::Store), [temporary, value]) => {
                self.visit_expr(value);
                self.steps.extend(self.variable(temporary).map(Step::Give));
                self.visit_expr(temporary);
            }
            (Some(Word::Never), _) => self.steps.push(Step::Never),
            (Some(Word::Panic(_)), _) => {
                self.operands(arguments);
                self.steps.push(Step::Panic);
            }
            (Some(Word::Return(_)), _) => {
                self.operands(arguments);
                self.steps.push(Step::Return);
            }
            (Some(Word::Outcome(name, jumps)), _) => {
                let (values, jumps) = arguments.split_at(arguments.len().saturating_sub(jumps));
                self.operands(values.iter().copied());
                self.outcome(&name, jumps);
            }
            (None, &[dropped]) if is_drop(&call.func) => match self.word(dropped) {
                Some(&Word::Variable(var, Some(Taken::Whole))) => self.steps.push(Step::Drop(var)),
                _ => self.visit_expr(dropped),
            },
            _ => self.operands([&*call.func].into_iter().chain(arguments)),
        }
    }

    /// A macro's `jumps` are a `break` and a `continue` for each loop around it, outermost first.
    fn outcome(&mut self, name: &Ident, jumps: &[&Expr]) {
        let mut ways = vec![
            "the macro ends as usual".to_owned(),
            "the macro returns".to_owned(),
        ];
        ways.extend((0..jumps.len()).map(|at| {
            let verb = ["breaks", "continues"][at % 2];
            match jumps.len() {
                2 => format!("the macro {verb} the loop"),
                _ => format!("the macro {verb} loop {} from the outside", at / 2 + 1),
            }
        }));
        self.at(name.span());
        let question = format!("runs `{name}!`, which may jump");
        self.branch(&question, &ways, |this, way| match way {
            0 => {}
            1 => this.steps.push(Step::Return),
            _ => this.visit_expr(jumps[way - 2]),
        });
    }

    fn borrows(&self, future: &Expr) -> Vec<usize> {
        let (Expr::Call(syn::ExprCall { args, .. })
        | Expr::MethodCall(syn::ExprMethodCall { args, .. })) = bare(future)
        else {
            return Vec::new();
        };
        let borrowed = |argument| match bare(argument) {
            Expr::Reference(reference) => self.variable(&reference.expr),
            _ => None,
        };
        args.iter().filter_map(borrowed).collect()
    }

    fn callee(&self, future: &Expr) -> Option<Callee> {
        let declared = |expr: &Expr| Some(&self.lifted.variables[self.variable(expr)?]);
        match bare(future) {
            Expr::Call(call) => {
                let Expr::Path(path) = &*call.func else {
                    return None;
                };
                let mut names = path.path.segments.iter().map(|it| it.ident.clone());
                let (name, owner) = (names.next_back()?, names.next_back());
                let owner = owner.filter(|it| it != "self" && it != "crate" && it != "super");
                let owner = owner.map(|it| it.to_string());
                match owner.as_deref() {
                    Some("Box") if name == "pin" => self.callee(call.args.first()?),
                    _ => Some(Callee { owner, name }),
                }
            }
            Expr::MethodCall(call) => {
                let receiver = declared(&call.receiver)?;
                let owner = match receiver.name.as_str() {
                    "self" => "Self".to_owned(),
                    _ => type_name(receiver.written_type.as_ref()?),
                };
                let (owner, name) = (Some(owner), call.method.clone());
                Some(Callee { owner, name })
            }
            _ => None,
        }
    }

    pub(super) fn captures(&mut self, tokens: proc_macro2::TokenStream) {
        for token in tokens {
            match token {
                proc_macro2::TokenTree::Group(group) => self.captures(group.stream()),
                proc_macro2::TokenTree::Ident(name) => self.visit_ident(&name),
                _ => {}
            }
        }
    }
}

fn is_drop(function: &Expr) -> bool {
    matches!(function, Expr::Path(it) if it.path.segments.last().is_some_and(|it| it.ident == "drop"))
}
