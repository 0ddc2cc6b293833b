//! The ways out of an arm, each with the branches that lead to it.

use quote::ToTokens;
use syn::Expr;
use syn::visit_mut::VisitMut;

use super::model::Exit;
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Statement};
use crate::ir::{Role, Use, query};
use crate::plan::{Plan, Returning};
use crate::syntax::text;

pub fn exits(plan: &Plan, label: usize) -> Vec<Exit> {
    let (arm, mut finder) = (
        &plan.arms[label],
        Finder {
            plan,
            exits: Vec::new(),
        },
    );
    if arm
        .from
        .as_ref()
        .is_some_and(|from| plan.program[from.slot].role == Role::Macro)
    {
        finder.add(None, &["the macro returns".to_owned()]);
    }
    finder.block(&arm.block, &mut Vec::new());
    finder.exits
}

struct Finder<'a> {
    plan: &'a Plan,
    exits: Vec<Exit>,
}

impl Finder<'_> {
    fn add(&mut self, to: Option<usize>, branches: &[String]) {
        let exit = Exit {
            to,
            branches: branches.to_vec(),
        };
        if !self.exits.contains(&exit) {
            self.exits.push(exit);
        }
    }

    /// Leaves in `branches` those that every way to the block's end has taken.
    fn block(&mut self, block: &Block, branches: &mut Vec<String>) {
        for statement in &block.statements {
            self.returns(statement, branches);
            match statement {
                Statement::Nested(nested) => self.construct(&nested.construct, branches),
                _ => statement
                    .goes_to()
                    .into_iter()
                    .for_each(|label| self.add(Some(label), branches)),
            }
        }
    }

    fn returns(&mut self, statement: &Statement, branches: &[String]) {
        let plan = self.plan;
        let failure = if matches!(
            plan.returning,
            Returning::Inside {
                variant: "Some",
                ..
            }
        ) {
            "None"
        } else {
            "Err"
        };
        let mut note = |expr: &Expr| {
            let may_fail = matches!(plan.program.marker(expr).as_deref(), Some(Marker::Known(known)) if known.family.may_return());
            match expr {
                Expr::Return(_) => self.add(None, branches),
                _ if may_fail || matches!(expr, Expr::Try(_)) => {
                    self.add(None, &[failure.to_owned()])
                }
                _ => {}
            }
            false
        };
        statement
            .code()
            .iter()
            .for_each(|code| _ = query::contains(code, &mut note));
    }

    fn construct(&mut self, construct: &Construct, branches: &mut Vec<String>) {
        let names = match construct {
            Construct::Block(None, block) => return self.block(block, branches),
            // A `break` arrives at its end by another way.
            Construct::Block(Some(_), block) => return self.block(block, &mut branches.clone()),
            Construct::If {
                condition: Expr::Let(test),
                ..
            } => vec![self.text(&test.pat), missed(&test.pat)],
            Construct::If { .. } => vec!["true".to_owned(), "false".to_owned()],
            Construct::Match(_, arms) => arms.iter().map(|arm| self.text(&arm.pat)).collect(),
            Construct::LetElse(pat, ..) => vec![missed(pat), self.text(pat)],
        };
        let (blocks, mut passing) = (construct.blocks(), Vec::new());
        for (index, name) in names.into_iter().enumerate() {
            let mut inside = [branches.as_slice(), &[name]].concat();
            blocks
                .get(index)
                .into_iter()
                .for_each(|block| self.block(block, &mut inside));
            passing.extend(
                blocks
                    .get(index)
                    .is_none_or(|block| block.passes)
                    .then_some(inside),
            );
        }
        if let [only] = passing.as_slice() {
            branches.clone_from(only);
        }
    }

    fn text(&self, pat: &syn::Pat) -> String {
        struct Namer<'a>(&'a Plan);
        impl VisitMut for Namer<'_> {
            fn visit_ident_mut(&mut self, ident: &mut syn::Ident) {
                if let Some(mention) = Use::of_ident(ident) {
                    ident.clone_from(&self.0.program[mention.var].ident);
                }
            }
            fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
                self.visit_pat_mut(&mut field.pat);
                crate::syntax::shorten(field);
            }
        }
        let mut pat = pat.clone();
        Namer(self.plan).visit_pat_mut(&mut pat);
        text::short(pat.into_token_stream())
    }
}

/// What a value is that the pattern does not match.
fn missed(pat: &syn::Pat) -> String {
    if crate::ir::pattern::misses_only_none(pat) {
        "None"
    } else {
        "else"
    }
    .to_owned()
}
