//! Lets a `match` that awaits keep its patterns, by naming what an arm leaves behind.
//!
//! In `match fetch().await { Err(_) => retry().await, .. }` the error lives until the statement
//! ends. So the pattern binds it, and the frame keeps it like any temporary:
//!
//! | the user's pattern | in the machine |
//! | --- | --- |
//! | binds every field, or has none | as written, since nothing is left |
//! | binds nothing: `Err(_)` | `rest @ Err(_)` |
//! | has one `_`: `Some((a, _))` | `Some((a, rest))` |
//! | has more, or a `..` | the whole value goes in the frame: see `parts` |
//!
//! That is wrong for an enum with an `impl Drop`, so the check asks whether it has one.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, parse_quote};

use super::{Context, Lowerer};
use crate::ir::marker::{Assumption, Marker};
use crate::ir::tree::{Block, Statement};
use crate::ir::{Role, Shape, Use, Var, pattern, place};
use crate::syntax;

/// What one arm leaves behind.
#[derive(Clone, Copy)]
pub struct Rest {
    binding: Var,
    /// A temporary, or the variable that is matched.
    keeper: Var,
}

impl Lowerer<'_> {
    /// Lowers the value that the `arms` match, each of which says whether it outlives the current
    /// statement. Gives what each leaves behind.
    pub(super) fn matched(
        &mut self,
        value: &mut Expr,
        arms: Vec<(&mut Pat, bool)>,
        context: Context,
    ) -> Vec<Option<Rest>> {
        let variable = Use::of(value).filter(|&mention| self.is_only_matched(mention));
        let written = Vec::from_iter(arms.iter().map(|(pat, outlives)| (&**pat, *outlives)));
        let must_keep = |outlives: bool| outlives || variable.is_some();
        let can_name = |(pat, outlives): &(&Pat, bool)| {
            !must_keep(*outlives)
                || self
                    .with_rest(pat, variable.is_some(), &parse_quote!(0))
                    .is_some()
        };
        let has_leftovers = match variable {
            Some(_) => written
                .iter()
                .any(|(pat, _)| !pattern::is_complete(self.program, pat)),
            None => !place::is_place(self.program, value) && !self.leaves_nothing(value, &written),
        };
        if !has_leftovers || !written.iter().all(can_name) {
            *value = self.scrutinee(syntax::take(value), &written, context);
            return vec![None; arms.len()];
        }
        let (span, lowered) = (
            self.span_of(value),
            self.value(syntax::take(value), context),
        );
        let (mut rests, mut enums, mut leaves_some) = (Vec::new(), Vec::new(), false);
        for (pat, outlives) in arms {
            let is_complete = pattern::is_complete_but_for_enums(self.program, pat);
            rests.push((must_keep(outlives) && !is_complete).then(|| {
                let binding = self.hidden("rest", span, Role::Operand, Shape::Unknown);
                let name = self.program.mention_at(binding, span);
                *pat = self
                    .with_rest(pat, variable.is_some(), &parse_quote!(#name))
                    .expect("it was tried");
                Rest {
                    binding,
                    keeper: self.keeper(variable, span),
                }
            }));
            if must_keep(outlives) {
                enums.extend(enums_in(pat, &self.program.names.word("it")));
            } else {
                leaves_some |= !pattern::is_complete(self.program, pat);
            }
        }
        *value = self.program.mark(
            Marker::Assumed(Assumption::TakenApart { enums, leaves_some }),
            [lowered],
        );
        rests
    }

    /// Whether nothing borrows the variable, and nothing reads it later, so that it may move.
    fn is_only_matched(&self, mention: Use) -> bool {
        let variable = &self.program[mention.var];
        self.last_uses.contains(&mention)
            && variable.shape == Shape::Unknown
            && !variable.needs_place
            && self.usages.of_variable(mention.var).all(|usage| {
                usage.place.root == mention
                    || usage.around.is_shown
                        && usage.around.closures == 0
                        && usage.place.root.id < mention.id
            })
    }

    fn keeper(&mut self, variable: Option<Use>, span: proc_macro2::Span) -> Var {
        let Some(Use { var, .. }) = variable else {
            let temporary = self.hidden("temporary", span, Role::Temporary, Shape::Unknown);
            self.temporaries.push(temporary);
            return temporary;
        };
        self.program[var].mutable = true;
        var
    }

    /// The pattern with `name` for what it leaves, if one name will do. A variable takes back only all of itself.
    fn with_rest(&self, pat: &Pat, is_variable: bool, name: &Pat) -> Option<Pat> {
        struct Namer<'a>(&'a Pat, usize);
        impl VisitMut for Namer<'_> {
            fn visit_pat_mut(&mut self, pat: &mut Pat) {
                match pat {
                    Pat::Wild(_) => (*pat, self.1) = (self.0.clone(), self.1 + 1),
                    // Each side would need the name, and nothing moves out of a reference.
                    Pat::Or(_) | Pat::Reference(_) | Pat::Ident(_) => {}
                    _ => visit_mut::visit_pat_mut(self, pat),
                }
            }
        }
        if pattern::bindings(pat).is_empty() {
            return Some(match (name, pat) {
                (Pat::Ident(name), Pat::Or(_)) => parse_quote!(#name @ (#pat)),
                (Pat::Ident(name), pat) if !matches!(pat, Pat::Wild(_)) => {
                    parse_quote!(#name @ #pat)
                }
                _ => name.clone(),
            });
        }
        let (mut named, mut namer) = (pat.clone(), Namer(name, 0));
        namer.visit_pat_mut(&mut named);
        let is_complete =
            pattern::is_complete_but_for_enums(self.program, &named) && !pattern::borrows(pat);
        (is_complete && namer.1 <= usize::from(!is_variable)).then_some(named)
    }

    /// Starts an arm by handing on what its pattern has left.
    pub(super) fn keep_rest(&mut self, rest: Option<Rest>, body: &mut Block) {
        if let Some(Rest { binding, keeper }) = rest {
            let [keeper, rest] = [keeper, binding].map(|var| self.program.mention(var));
            body.statements
                .insert(0, Statement::Plain(syntax::assignment(keeper, rest)));
        }
    }
}

/// For each enum that the pattern takes apart, the same pattern with only that one bound to `name`.
fn enums_in(pat: &Pat, name: &syn::Ident) -> Vec<Pat> {
    /// Binds the variant that comes after so many others.
    struct Binder<'a>(&'a syn::Ident, Option<usize>);
    impl VisitMut for Binder<'_> {
        fn visit_pat_mut(&mut self, pat: &mut Pat) {
            let path = match pat {
                Pat::TupleStruct(syn::PatTupleStruct { path, .. })
                | Pat::Struct(syn::PatStruct { path, .. })
                | Pat::Path(syn::PatPath { path, .. }) => Some(path.clone()),
                // What is bound whole, or lies behind a reference, is not taken apart.
                Pat::Ident(_) | Pat::Reference(_) => return *pat = parse_quote!(_),
                _ => None,
            };
            match (path.filter(pattern::is_variant), self.0, self.1) {
                (Some(path), name, Some(0)) => {
                    (*pat, self.1) = (parse_quote!(#name @ #path { .. }), None)
                }
                (variant, ..) => {
                    self.1 = self.1.map(|others| others - usize::from(variant.is_some()));
                    visit_mut::visit_pat_mut(self, pat);
                }
            }
        }
    }
    let bound = |pat: &Pat, others: usize| {
        let (mut pat, mut binder) = (pat.clone(), Binder(name, Some(others)));
        binder.visit_pat_mut(&mut pat);
        binder.1.is_none().then_some(pat)
    };
    let alternatives = pattern::alternatives(pat).into_iter();
    alternatives
        .flat_map(|pat| (0..).map_while(move |others| bound(pat, others)))
        .collect()
}
