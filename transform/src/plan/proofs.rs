//! What rustc must be asked, beyond whether the source compiles.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, Ident};

use super::Plan;
use super::actions::Action;

use super::crossing::Absence;
use super::handover::Handing;
use super::modes::Mode;
use crate::flow::graph::Move;
use crate::guess::shape::CONTAINERS;
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Statement, Suspend};
use crate::ir::usage::How;
use crate::ir::{Guess, Role, Shape, Use, Var, pattern, query};
use crate::parse::Function;
use crate::syntax;

#[derive(Default)]
pub struct Proofs {
    /// The coroutine is `Send` if the lifted function is. Only that has the drops of `release_dead`.
    pub lifted_decides: bool,
    /// Each copy of the body may return a type of its own.
    pub has_own_results: bool,
    /// The uses at which the machine moves something although Rust's grammar does not say so.
    pub moves: HashSet<Use>,
    /// The variables that the arms never clear, because they seem to be numbers or references.
    pub without_drop: HashSet<Var>,
    /// Much rests on `todo!` and the like not going on, so the machine asks that of each.
    pub doubts_divergence: bool,
    /// The variables that the lifted function writes to, though the source does not.
    pub made_mutable: HashSet<Var>,
    /// Some capitalised name in a pattern is taken for a constant.
    pub has_constants: bool,
    /// The result is `()`, and the body has no value for rustc to convert to that type.
    pub returns_nothing: bool,
    pub probes: Vec<Probe>,
}

/// A statement that compiles only if a guess is right.
pub enum Probe {
    /// These are the variants of `Option` and `Result`.
    Variants(Vec<Ident>),
    /// This is std's container with so many type arguments.
    Container(Ident, usize),
    /// This macro, `format!` or `vec!`, gives one of those.
    Makes(syn::Path),
    /// This name in a pattern binds a variable.
    Binds(Ident),
    /// A mention with this span finds the variable.
    Finds(Ident, Span),
    Pins {
        name: Ident,
        is_statement: bool,
    },
    /// No item of this name is in scope outside the function.
    Hides(Ident),
    Edition,
    /// A `let` extends the temporaries in a constructor.
    Extends,
    /// A closure with this span captures as in 2021. Ours do not, once printed into a 2018 crate.
    PreciseClosures(Span),
}

impl Proofs {
    pub fn of(plan: &Plan) -> Proofs {
        let mut proofs = Proofs {
            returns_nothing: returns_nothing(&plan.function),
            ..Proofs::default()
        };
        proofs.note_moves(plan);
        proofs.note_guesses(plan);
        proofs.has_own_results = super::returning::has_own_results(&plan.function);
        // The lifted function drops a macro's temporaries at once, and not after a later await.
        let outlasts_await = |from: &Suspend| {
            let is_expression = matches!(plan.program.marker(&from.awaited).as_deref(), Some(Marker::Unknown(unknown)) if !unknown.statement);
            is_expression && plan.program[from.slot].in_scope_at(from.label + 1)
        };
        proofs.lifted_decides = plan.released.values().any(|dropped| !dropped.is_empty())
            && !plan
                .arms
                .iter()
                .filter_map(|arm| arm.from.as_ref())
                .any(outlasts_await);

        let is_never_cleared = |&var: &Var| {
            let variable = &plan.program[var];
            matches!(plan.mode(var), Mode::Stack | Mode::InPlace)
                && variable.shape.has_no_drop()
                && variable.role != Role::View
                && variable.has_guessed_shape()
        };
        proofs.without_drop = plan.program.vars().filter(is_never_cleared).collect();

        // Elsewhere a macro that goes on leaves an arm without a label to give, which does not compile.
        proofs.doubts_divergence =
            !plan.actions.flags.is_empty() || steps(&plan.labelled) < steps(&plan.lifted.root);
        let variants = variants(plan);
        proofs
            .probes
            .extend((!variants.is_empty()).then_some(Probe::Variants(variants)));
        proofs.probes.extend(containers(plan));
        proofs.probes.extend(bindings(plan));
        let has_closures = plan
            .captures
            .all()
            .any(|closure| !closure.fields.is_empty());
        proofs.probes.extend(
            (has_closures && plan.program.edition.captures_whole())
                .then_some(Probe::PreciseClosures(Span::call_site())),
        );
        proofs
    }

    fn note_moves(&mut self, plan: &Plan) {
        for (&mention, action) in &plan.actions.of_use {
            let how = plan.usages.get(mention).map(|usage| &usage.how);
            let is_guessed = match action {
                Action::Take => !matches!(how, Some(How::Value | How::Matched { .. })),
                Action::Part(site) => {
                    matches!(plan.graph.sites[*site].kind, Move::Value { .. })
                        && !matches!(how, Some(How::Value))
                }
                _ => false,
            };
            self.moves.extend(is_guessed.then_some(mention));
        }
        self.made_mutable.extend(plan.captures.leftovers());
        self.made_mutable
            .extend(plan.released.values().flatten().map(|release| release.var));
        let steps = plan.handovers.values().flat_map(|handover| &handover.steps);
        self.made_mutable
            .extend(steps.filter_map(|step| match step {
                Handing::Take(var) => Some(var),
                _ => None,
            }));
        self.made_mutable.retain(|&var| !plan.program[var].mutable);
    }

    fn note_guesses(&mut self, plan: &Plan) {
        let mut asked = HashSet::new();
        for guess in &plan.program.guesses {
            match guess {
                Guess::ConstructorExtends => self.probes.push(Probe::Extends),
                Guess::Constant => self.has_constants = true,
                Guess::Edition => self.probes.push(Probe::Edition),
                Guess::HidesNothing(name) => self.probes.push(Probe::Hides(name.clone())),
                Guess::SameVariable { var, mention } if plan.program[*var].ident != "self" => {
                    self.probes
                        .push(Probe::Finds(plan.program[*var].ident.clone(), *mention));
                }
                Guess::Pins { name, is_statement }
                    if !is_imported_inside(plan, name) && asked.insert((name, is_statement)) =>
                {
                    self.probes.push(Probe::Pins {
                        name: name.clone(),
                        is_statement: *is_statement,
                    });
                }
                Guess::PreciseClosure(span) if !plan.captures.flagged().is_empty() => {
                    self.probes.push(Probe::PreciseClosures(*span))
                }
                // The handover has the first, and nothing rests on the others.
                Guess::Value(_)
                | Guess::SameVariable { .. }
                | Guess::Pins { .. }
                | Guess::PreciseClosure(_) => {}
            }
        }
    }
}

/// How many statements run code. The labelled function lacks those that control cannot reach.
fn steps(root: &Block) -> usize {
    let mut count = 0;
    root.each(&mut |statement| count += usize::from(!statement.code().is_empty()));
    count
}

fn returns_nothing(function: &Function) -> bool {
    let gives = |expr: &Expr| {
        matches!(
            expr,
            Expr::Try(_) | Expr::Return(syn::ExprReturn { expr: Some(_), .. })
        )
    };
    let is_loop = |tail: &Expr| matches!(tail, Expr::While(_) | Expr::ForLoop(_) | Expr::Loop(_));
    function.is_unit()
        && syntax::tail(&function.body).is_none_or(is_loop)
        && !query::contains(&function.body, gives)
}

/// Whether a `use` in the body has the name, which a probe at the top might then not find.
fn is_imported_inside(plan: &Plan, name: &Ident) -> bool {
    struct Finder<'a>(&'a Ident, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_use_tree(&mut self, tree: &syn::UseTree) {
            self.1 |= matches!(tree, syn::UseTree::Glob(_));
            visit::visit_use_tree(self, tree);
        }
        fn visit_use_name(&mut self, used: &syn::UseName) {
            self.1 |= used.ident == *self.0;
        }
    }
    let mut finder = Finder(name, false);
    finder.visit_block(&plan.function.body);
    finder.1
}

/// After `Some(x)` has matched, nothing is taken to be left of the value.
fn variants(plan: &Plan) -> Vec<Ident> {
    let mut names = BTreeMap::new();
    let mut note = |pat: &syn::Pat| {
        if pattern::is_complete_but_for_enums(&plan.program, pat) {
            names.extend(
                pattern::standard_variants(pat)
                    .into_iter()
                    .map(|name| (name.to_string(), name)),
            );
        }
    };
    plan.labelled.each(&mut |statement| {
        for usage in statement
            .uses()
            .into_iter()
            .filter_map(|mention| plan.usages.get(mention))
        {
            let root = usage.place.root;
            if let (How::Matched { patterns, .. }, true) = (
                &usage.how,
                plan.graph.emptied.contains(&root) || plan.program[root.var].role == Role::Operand,
            ) {
                patterns.iter().for_each(&mut note);
            }
        }
        match statement {
            Statement::Nested(nested) => match &nested.construct {
                Construct::Match(_, arms) => arms.iter().for_each(|arm| note(&arm.pat)),
                // Our own `Some` of a `for` loop matches what `next` gives, or does not compile.
                Construct::If {
                    condition: Expr::Let(test),
                    ..
                } if plan.program.marker(&test.expr).is_none() => note(&test.pat),
                _ => {}
            },
            Statement::Suspend(suspend) => query::each(&suspend.awaited, &mut |expr| {
                if let Expr::Match(choice) = expr {
                    choice.arms.iter().for_each(|arm| note(&arm.pat));
                }
            }),
            _ => {}
        }
    });
    names.into_values().collect()
}

/// A dead `Vec` is dropped early, which would show if it were the user's own type of that name.
fn containers(plan: &Plan) -> impl Iterator<Item = Probe> {
    struct Finder(BTreeMap<String, Probe>);
    impl Visit<'_> for Finder {
        fn visit_path(&mut self, path: &syn::Path) {
            let first = &path.segments[0].ident;
            if let Some(&(name, arity)) = CONTAINERS.iter().find(|(name, _)| first == name) {
                self.0
                    .insert(name.to_owned(), Probe::Container(first.clone(), arity));
            }
            visit::visit_path(self, path);
        }
    }
    let left = plan.crossings.iter().flat_map(|crossings| &crossings.left);
    let dead: HashSet<Var> = left
        .filter(|(_, absence)| *absence == Absence::Dead)
        .map(|(var, _)| *var)
        .collect();
    let mut finder = Finder(BTreeMap::new());
    for variable in plan
        .program
        .vars()
        .filter(|var| dead.contains(var))
        .map(|var| &plan.program[var])
    {
        match (
            &variable.shape,
            &variable.written_type,
            variable.origin.clone().map(syn::parse2),
        ) {
            (Shape::Owned(_), Some(written), _) => finder.visit_type(written),
            (Shape::Owned(_), None, Some(Ok(Expr::Call(call)))) => finder.visit_expr(&call.func),
            (Shape::Owned(_), None, Some(Ok(Expr::Macro(call))))
                if call
                    .mac
                    .path
                    .get_ident()
                    .is_some_and(|name| !is_imported_inside(plan, name)) =>
            {
                finder.0.insert(
                    syntax::last_name(&call.mac.path).to_string(),
                    Probe::Makes(call.mac.path),
                );
            }
            _ => {}
        }
    }
    finder.0.into_values()
}

/// A constant that was taken for a binding would turn into one under a new name, or in the frame.
fn bindings(plan: &Plan) -> impl Iterator<Item = Probe> {
    let is_in_doubt = |&var: &Var| {
        let variable = &plan.program[var];
        let is_renamed = plan.naming.local(var).unraw() != variable.ident.unraw();
        variable.refutable && is_renamed
            || syntax::is_capitalised(&variable.ident) && plan.mode(var) != Mode::Local
    };
    let in_doubt = plan
        .program
        .vars()
        .filter(is_in_doubt)
        .map(|var| &plan.program[var].ident);
    BTreeMap::from_iter(in_doubt.map(|name| (name.to_string(), Probe::Binds(name.clone()))))
        .into_values()
}
