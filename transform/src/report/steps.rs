//! The lowered tree as plain syntax, in which each step of the machine is the call of a made-up name.

use std::collections::HashMap;

use proc_macro2::Span;
use quote::format_ident;
use syn::visit_mut::VisitMut;
use syn::{Expr, Ident, Stmt, parse_quote};

use crate::devices::macros::plan::Handing;
use crate::emit::spelling::Spelling;
use crate::ir::tree::{Block, Statement, Suspend};
use crate::ir::{Var, marker::Marker};
use crate::plan::Plan;
use crate::syntax;

/// A variable, or else a function whose call is a step of the machine.
#[derive(Clone)]
pub enum Word {
    /// One mention of a variable, with what that takes out of it.
    Variable(usize, Option<Taken>),
    /// `(future)`: waits at this label, for what the source spells so.
    Await(usize, String),
    /// `()`: a label at which the machine never waits.
    Label(usize),
    /// `()`: goes back to a loop's head.
    Goto(usize),
    /// `()`: drops these temporaries, the last one first.
    End(Vec<usize>),
    /// `(temporary, value)`: stores the value, and is that place.
    Store,
    /// `(iterator)`: the next item of a `for` loop.
    Next,
    /// `(arguments..)`: the macro of this name, which control passes.
    Macro(Ident),
    /// `(arguments..)`: a macro such as `panic!`.
    Panic(Ident),
    /// `(arguments..)`: a macro such as `bail!`.
    Return(Ident),
    /// `(arguments.., jumps..)`: a macro that may return, or make one of so many jumps.
    Outcome(Ident, usize),
    /// `()`: control never gets here.
    Never,
}

/// What a use by value takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taken {
    /// All or nothing, as in `job.run()`, where only the type tells.
    Perhaps,
    /// A field, or what a pattern binds.
    Part,
    /// The whole value.
    Whole,
}

/// The block, and what each name that this has made up stands for.
pub fn steps(plan: &Plan, block: &Block) -> (syn::Block, HashMap<Ident, Word>) {
    let words = HashMap::new();
    let mut writer = Writer { plan, words };
    (writer.braced(block), writer.words)
}

struct Writer<'a> {
    plan: &'a Plan,
    words: HashMap<Ident, Word>,
}

impl Writer<'_> {
    fn word(&mut self, word: Word, span: Span) -> Ident {
        let name = format_ident!("__unawait_w{}", self.words.len(), span = span);
        self.words.insert(name.clone(), word);
        name
    }

    fn variable(&mut self, var: Var) -> Ident {
        self.word(Word::Variable(var.0, None), self.plan[var].ident.span())
    }

    fn suspend(&mut self, suspend: &Suspend, out: &mut Vec<Stmt>) {
        let (label, awaited) = (&self.plan.labels[suspend.label], &suspend.awaited);
        // After `let port;`, a macro may be what gives it its value.
        let filled = self.plan.handovers.get(&suspend.slot).into_iter();
        for var in filled.flat_map(|it| it.those(Handing::Fill)) {
            let var = self.variable(var);
            out.push(parse_quote!(#var = ();));
        }
        let wait = self.word(Word::Await(suspend.label, label.text.clone()), label.span);
        let wait = syntax::call(syntax::path(wait), [awaited.clone()]);
        match (suspend.result, self.plan.program.marker(awaited).as_deref()) {
            (Some(var), _) => self.define(var, wait, out),
            // `check!(x);` may return. A macro that has a result is followed by a marker for that.
            (None, Some(Marker::Unknown(unknown))) => {
                let outcome = self.word(Word::Outcome(unknown.name().clone(), 0), label.span);
                out.extend([syntax::statement(wait), parse_quote!(#outcome();)]);
            }
            (None, _) => out.push(syntax::statement(wait)),
        }
        let made = suspend.declares.iter().map(|&var| self.variable(var));
        out.extend(made.map(|var| parse_quote!(#var = ();)));
    }
}

/// The user's code stays as it is.
impl VisitMut for Writer<'_> {}

impl Spelling for Writer<'_> {
    fn statement(&mut self, statement: &Statement, out: &mut Vec<Stmt>) {
        let step = match statement {
            Statement::Plain(stmt) => return out.push(stmt.clone()),
            Statement::Parameter(var) | Statement::Declare(var) => {
                let var = self.variable(*var);
                return out.push(parse_quote!(let #var;));
            }
            Statement::Suspend(suspend) => return self.suspend(suspend, out),
            Statement::Again(_) => {
                let mut rounds: syn::ExprLoop = parse_quote!(loop {});
                rounds.body.stmts = std::mem::take(out);
                return out.push(syntax::statement(rounds.into()));
            }
            Statement::End(vars) => Word::End(vars.iter().map(|var| var.0).collect()),
            Statement::Label(label) => Word::Label(*label),
            Statement::Goto(label) => Word::Goto(*label),
            _ => return,
        };
        let step = self.word(step, Span::call_site());
        out.push(parse_quote!(#step();));
    }

    fn define(&mut self, var: Var, value: Expr, out: &mut Vec<Stmt>) {
        let var = self.variable(var);
        out.push(syntax::local(parse_quote!(#var), value));
    }
}
