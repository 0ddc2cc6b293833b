//! Each pass's result as text.

use std::fmt::Write;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident};

use crate::flow::graph::{Event, Loan};
use crate::ir::marker::Marker;
use crate::ir::place::{Step, follow};
use crate::ir::tree::{Block, Construct, Statement, Target};
use crate::ir::{Program, Use, Var};
use crate::plan::Plan;
use crate::syntax::{self, text};

fn name(program: &Program, var: Var) -> String {
    format!("{}_{}", program[var].ident, var.0)
}

/// The tokens with a name for each placeholder.
pub fn named(program: &Program, tokens: TokenStream) -> TokenStream {
    let name_of = |ident: &syn::Ident| {
        let call = syntax::call(syntax::path(ident.clone()), []);
        match (Use::of_ident(ident), program.marker(&call).as_deref()) {
            (Some(mention), _) => name(program, mention.var),
            (_, Some(Marker::Known(known))) => {
                format!("macro_{}", syntax::last_name(&known.call.path))
            }
            (_, Some(Marker::Unknown(unknown))) => format!("unknown_{}", unknown.name()),
            (_, Some(Marker::Hold)) => "HOLD".to_owned(),
            (_, Some(Marker::Iterate)) => "ITERATE".to_owned(),
            (_, Some(Marker::Next)) => "NEXT".to_owned(),
            (_, Some(_)) => "MARKER".to_owned(),
            _ => ident.to_string(),
        }
    };
    let renamed = tokens.into_iter().map(|token| match token {
        TokenTree::Ident(ident) => format_ident!("{}", name_of(&ident)).into(),
        TokenTree::Group(group) => syntax::regroup(&group, named(program, group.stream())),
        other => other,
    });
    renamed.collect()
}

fn code(program: &Program, code: &impl ToTokens) -> String {
    text::spaced(named(program, code.to_token_stream()), usize::MAX)
}

pub fn arms(plan: &Plan) -> String {
    let mut out = String::new();
    for (label, arm) in plan.labels.iter().zip(&plan.arms) {
        let result = arm.from.as_ref().and_then(|from| from.result);
        let result = result.map_or(String::new(), |var| {
            format!(" -> {}", name(&plan.program, var))
        });
        writeln!(out, "{}{result}:", label.name).unwrap();
        block(plan, &arm.block, 1, &mut out);
    }
    out
}

fn block(plan: &Plan, block: &Block, depth: usize, out: &mut String) {
    let (program, indent) = (&plan.program, "  ".repeat(depth));
    for statement in &block.statements {
        let line = match statement {
            Statement::Plain(stmt) | Statement::Proof(stmt) => code(program, stmt),
            Statement::Op(_) => unreachable!("only a script has these"),
            Statement::Parameter(var) => format!("parameter {}", name(program, *var)),
            Statement::Declare(var) => format!("declare {}", name(program, *var)),
            Statement::End(vars) => format!(
                "end {}",
                Vec::from_iter(vars.iter().map(|var| name(program, *var))).join(", ")
            ),
            Statement::Suspend(suspend) | Statement::Again(suspend) => format!(
                "await {} at {}",
                code(program, &suspend.awaited),
                plan.labels[suspend.label].name
            ),
            Statement::Label(label) | Statement::Goto(label) => {
                format!("goto {}", plan.labels[*label].name)
            }
            Statement::Nested(nested) => {
                let (head, branches) = match &nested.construct {
                    Construct::Block(label, _) => {
                        (format!("block {}", code(program, label)), vec![])
                    }
                    Construct::If { condition, .. } => (
                        format!("if {}", code(program, condition)),
                        vec!["then".to_owned(), "else".to_owned()],
                    ),
                    Construct::Match(value, arms) => (
                        format!("match {}", code(program, value)),
                        arms.iter().map(|arm| code(program, &arm.pat)).collect(),
                    ),
                    Construct::LetElse(pat, value, _) => (
                        format!("let {} = {} else", code(program, pat), code(program, value)),
                        vec![],
                    ),
                };
                let target = match nested.target {
                    Target::Let(var) => format!("let {} = ", name(program, var)),
                    Target::Discard | Target::Tail => String::new(),
                };
                writeln!(out, "{indent}{target}{}", head.trim_end()).unwrap();
                for (index, inner) in nested.construct.blocks().into_iter().enumerate() {
                    if let Some(branch) = branches.get(index) {
                        writeln!(out, "{indent}{branch}:").unwrap();
                    }
                    self::block(plan, inner, depth + 1, out);
                }
                continue;
            }
        };
        writeln!(out, "{indent}{line}").unwrap();
    }
}

pub fn graph(plan: &Plan) -> String {
    let program = &plan.program;
    let place = |var: Var, path: &[Step]| {
        text::spaced(
            follow(name(program, var).parse().unwrap(), path),
            usize::MAX,
        )
    };
    let mut out = String::new();
    for (index, node) in plan.graph.nodes.iter().enumerate() {
        let event = match &node.event {
            Event::Pass => "pass".to_owned(),
            Event::Reset(var) => format!("reset {}", name(program, *var)),
            Event::Write(mention, path) => format!("write {}", place(mention.var, path)),
            Event::Define(var) => format!("define {}", name(program, *var)),
            Event::Read(mention, path) => format!("read {}", place(mention.var, path)),
            Event::Site(site) => format!(
                "use {}",
                place(
                    plan.graph.sites[*site].mention.var,
                    &plan.graph.sites[*site].path
                )
            ),
            Event::Lend(Loan::Of(var)) => format!("lend {}", name(program, *var)),
            Event::Lend(Loan::From(var)) => format!("lend what {} holds", name(program, *var)),
            Event::Label(label) => format!("label {}", plan.labels[*label].name),
        };
        let next = if node.next == [index + 1] {
            String::new()
        } else {
            format!(" -> {:?}", node.next)
        };
        writeln!(out, "{index}: {event}{next}").unwrap();
    }
    out
}

pub fn promotion(plan: &Plan) -> String {
    let mut out = String::new();
    for (label, crossings) in plan.labels.iter().zip(&plan.crossings) {
        let kept = crossings.kept.iter().map(|kept| {
            format!(
                " {} ({}, {:?})",
                plan.program[kept.var].ident, kept.reason, plan.modes[kept.var.0]
            )
        });
        writeln!(out, "{}:{}", label.name, Vec::from_iter(kept).join(",")).unwrap();
    }
    out
}
