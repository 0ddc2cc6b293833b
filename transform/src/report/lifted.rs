//! The function as the machine runs it, in plain syntax, for a view that steps through it.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, Ident, parse_quote};

use super::model::{State, Variable};
use crate::flow::graph::{Graph, Move};
use crate::flow::liveness::Liveness;
use crate::ir::marker::{Family, Marker};
use crate::ir::tree::{Block, Construct, Nested, Statement, Suspend, Target};
use crate::ir::{Role, Use, Var};
use crate::plan::Plan;
use crate::syntax;

/// A function with each await as a statement of its own, and with every label in place.
pub struct Lifted {
    /// The body. Each variable, and each step that Rust has no syntax for, is one of the `words`.
    pub body: syn::Block,
    /// What each made-up name in the body stands for.
    pub words: HashMap<Ident, Word>,
    /// Every variable. A `usize` that stands for one is its position here.
    pub variables: Vec<Variable>,
    /// As in a [`Machine`](crate::Machine).
    pub states: Vec<State>,
    /// For each [`State::kept`], its variable, and whether the awaited future may point into it.
    pub kept: Vec<Vec<(usize, bool)>>,
    /// What `release_dead` drops on the way to a label, in order.
    pub released: HashMap<usize, Vec<usize>>,
}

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

pub fn lifted(plan: &Plan) -> Lifted {
    let mut writer = Writer {
        plan,
        words: HashMap::new(),
    };
    let body = writer.block(&plan.labelled);
    let (mut words, taken) = (writer.words, moves(plan));
    for name in &syntax::idents(&body) {
        let variable = |it: Use| Word::Variable(it.var.0, taken.get(&it).copied());
        let marker = || (plan.program).marker(&syntax::call(syntax::path(name.clone()), []));
        let word = (Use::of_ident(name).map(variable)).or_else(|| word_of(&*marker()?));
        words.extend(word.map(|word| (name.clone(), word)));
    }
    let variable = |var: Var| Variable {
        plain: plan.program[var].shape.has_no_drop() || plan.program[var].role == Role::View,
        ..super::variable(plan, var)
    };
    let kept = plan.crossings.iter().map(|label| &label.kept);
    Lifted {
        body: parse_quote!(#body),
        words,
        variables: plan.program.vars().map(variable).collect(),
        states: super::states(plan),
        kept: (kept.map(|kept| kept.iter().map(|it| (it.var.0, it.is_awaited)).collect()))
            .collect(),
        released: (plan.released.iter())
            .map(|(&label, dead)| (label, dead.iter().map(|it| it.var.0).collect()))
            .collect(),
    }
}

/// The uses by value after which nothing reads the value.
fn moves(plan: &Plan) -> HashMap<Use, Taken> {
    let graph = Graph::of_every_variable(&plan.program, &plan.labelled);
    let last = Liveness::of(&graph, plan.program.variables.len()).last_sites(&graph);
    let mut moves = HashMap::new();
    for (site, _) in graph.sites.iter().zip(last).filter(|(_, last)| *last) {
        let taken = match site.kind {
            Move::InnerCapture => continue,
            Move::Emptied if !graph.emptied.contains(&site.mention) => Taken::Part,
            _ if site.is_partial() => Taken::Part,
            Move::Receiver => Taken::Perhaps,
            _ => Taken::Whole,
        };
        let most = moves.entry(site.mention).or_insert(taken);
        *most = taken.max(*most);
    }
    moves
}

fn word_of(marker: &Marker) -> Option<Word> {
    Some(match marker {
        Marker::Known(known) => {
            let name = syntax::last_name(&known.call.path).clone();
            match known.family {
                Family::Panic => Word::Panic(name),
                Family::Bail => Word::Return(name),
                Family::Ensure => Word::Outcome(name, 0),
                _ => Word::Macro(name),
            }
        }
        Marker::Outcome(unknown) => Word::Outcome(unknown.name().clone(), 2 * unknown.loops.len()),
        Marker::Hold | Marker::Iterate => Word::Store,
        Marker::Next => Word::Next,
        Marker::Never => Word::Never,
        _ => return None,
    })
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
        let span = self.plan.program[var].ident.span();
        self.word(Word::Variable(var.0, None), span)
    }

    fn block(&mut self, block: &Block) -> TokenStream {
        let statements = Vec::from_iter(block.statements.iter().map(|it| self.statement(it)));
        match block.statements.last() {
            Some(Statement::Again(_)) => quote!({ loop { #(#statements)* } }),
            _ => quote!({ #(#statements)* }),
        }
    }

    fn statement(&mut self, statement: &Statement) -> TokenStream {
        let step = match statement {
            // Other statements may follow a tail, to end its temporaries.
            Statement::Plain(stmt) => return quote!(#stmt;),
            Statement::Parameter(var) | Statement::Declare(var) => {
                let var = self.variable(*var);
                return quote!(let #var;);
            }
            Statement::Suspend(suspend) => return self.suspend(suspend),
            Statement::Nested(nested) => return self.nested(nested),
            Statement::End(vars) => Word::End(vars.iter().map(|var| var.0).collect()),
            Statement::Label(label) => Word::Label(*label),
            Statement::Goto(label) => Word::Goto(*label),
            _ => return quote!(),
        };
        let step = self.word(step, Span::call_site());
        quote!(#step();)
    }

    fn suspend(&mut self, suspend: &Suspend) -> TokenStream {
        let (label, awaited) = (&self.plan.labels[suspend.label], &suspend.awaited);
        let wait = self.word(Word::Await(suspend.label, label.text.clone()), label.span);
        let mut after = Vec::new();
        if let Some(Marker::Unknown(unknown)) = self.plan.program.marker(awaited).as_deref() {
            // `check!(x);` may return. A macro that has a result is followed by a marker for that.
            let outcome = self.word(Word::Outcome(unknown.name().clone(), 0), label.span);
            after.extend(suspend.result.is_none().then(|| quote!(#outcome();)));
            let made = unknown.declares.iter().map(|&var| self.variable(var));
            after.push(quote!(#(#made = ();)*));
        }
        let result = suspend.result.map(|var| self.variable(var)).into_iter();
        quote!(#(let #result =)* #wait(#awaited); #(#after)*)
    }

    fn nested(&mut self, nested: &Nested) -> TokenStream {
        let blocks = Vec::from_iter(nested.construct.blocks().iter().map(|it| self.block(it)));
        let keyword = |word: &str| Ident::new(word, nested.span);
        // In parentheses, a struct's `{` does not begin the construct's block.
        let head = |head: &Expr| quote!((#head));
        let code = match &nested.construct {
            Construct::Block(label, _) => {
                let label = label.iter();
                quote!(#(#label:)* #(#blocks)*)
            }
            Construct::If { condition, .. } => {
                let (keyword, condition) = (keyword("if"), head(condition));
                quote!(#keyword #condition #(#blocks)else*)
            }
            Construct::Match(scrutinee, arms) => {
                let (keyword, scrutinee) = (keyword("match"), head(scrutinee));
                let heads = arms.iter().map(|arm| {
                    let (pat, guard) = (&arm.pat, arm.guard.iter());
                    quote!(#pat #(if #guard)*)
                });
                quote!(#keyword #scrutinee { #(#heads => #blocks)* })
            }
            Construct::LetElse(pat, value, _) => {
                let (keyword, value) = (keyword("else"), head(value));
                return quote!(let #pat = #value #keyword #(#blocks)*;);
            }
        };
        match nested.target {
            Target::Let(var) => {
                let var = self.variable(var);
                quote!(let #var = #code;)
            }
            _ => quote!(#code;),
        }
    }
}
