//! Ways through the lowered tree.

use syn::Expr;

use super::marker::Marker;
use super::query;
use super::tree::{Block, Statement};
use super::usage::{How, Usage, Usages};
use super::{Guess, Program, Use, Var};

impl Block {
    /// Every statement inside it, in the order of the source.
    pub fn all(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().flat_map(Statement::all)
    }
}

impl Statement {
    /// This statement, and then every one inside it.
    pub fn all(&self) -> Vec<&Statement> {
        let Statement::Nested(nested) = self else {
            return vec![self];
        };
        let inner = nested.construct.blocks().into_iter().flat_map(Block::all);
        std::iter::once(self).chain(inner).collect()
    }

    /// The variables that those name.
    pub fn all_mentions(&self) -> Vec<Var> {
        self.all().into_iter().flat_map(Self::mentions).collect()
    }

    /// Every expression in its own code, in closures too.
    pub fn expressions(&self) -> Vec<&Expr> {
        Vec::from_iter(self.code().into_iter().flat_map(query::expressions))
    }

    /// Whether `test` holds of an expression that its own code runs.
    pub fn contains(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        self.code()
            .into_iter()
            .any(|it| query::contains(it, &mut test))
    }
}

impl Usages {
    pub fn how(&self, mention: Use) -> Option<&How> {
        Some(&self.get(mention)?.how)
    }

    /// Those in the statement's own code.
    pub fn in_statement(&self, statement: &Statement) -> Vec<&Usage> {
        let uses = statement.uses().into_iter();
        uses.filter_map(|mention| self.get(mention)).collect()
    }
}

impl Program {
    /// Each `use` in the body.
    pub fn imports(&self) -> impl Iterator<Item = &syn::ItemUse> {
        self.guesses.iter().filter_map(|guess| match guess {
            Guess::NotImported(import, _) => Some(import),
            _ => None,
        })
    }

    /// Whether `expr` calls a marker of which `test` holds.
    pub fn marks(&self, expr: &Expr, test: impl FnOnce(&Marker) -> bool) -> bool {
        self.marker(expr).is_some_and(|marker| test(&marker))
    }
}
