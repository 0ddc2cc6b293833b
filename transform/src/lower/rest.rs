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

use syn::{Expr, Ident, Pat, parse_quote};

use super::{Context, Lowerer};
use crate::ir::tree::Statement;
use crate::ir::{Program, Role, Shape, Use, marker::Assumption, pattern};
use crate::syntax::{self, bare, take};

/// What a temporary is named after, and where it stands.
type Origin = (Option<String>, proc_macro2::Span);

impl Lowerer<'_> {
    /// Lowers the value that the `arms` match, each of which says whether it outlives the current
    /// statement. Gives for each the statement that it starts with, to hand on what it leaves.
    pub(super) fn matched(
        &mut self,
        value: &mut Expr,
        mut arms: Vec<(&mut Pat, bool)>,
        context: Context,
    ) -> Vec<Option<Statement>> {
        // What an arm leaves of a variable goes back into that, whether the arm suspends or not.
        let variable = Use::of(value).filter(|&mention| self.is_only_matched(mention));
        let (is_variable, it) = (variable.is_some(), self.program.names.word("it"));
        let written = Vec::from_iter(arms.iter().map(|(pat, outlives)| (&**pat, *outlives)));
        let can_name = |&(pat, outlives): &(&Pat, bool)| {
            !outlives && !is_variable || self.with_rest(pat, is_variable, None).is_some()
        };
        let has_leftovers = match variable {
            Some(_) => !self.are_complete(&written),
            None => !self.is_place(value) && !self.leaves_nothing(value, &written),
        };
        if !has_leftovers || !written.iter().all(can_name) {
            *value = self.scrutinee(take(value), &written, context);
            return vec![None; arms.len()];
        }
        let (stem, span) = (self.stem(value), self.span_of(value));
        let lowered = self.value(take(value), context);
        let (mut rests, mut enums, mut leaves_some) = (Vec::new(), Vec::new(), false);
        for (pat, outlives) in &mut arms {
            let must_keep = *outlives || is_variable;
            let has_rest = must_keep && !pattern::is_complete_but_for_enums(self.program, pat);
            rests.push(has_rest.then(|| self.name_rest(pat, variable, (stem.clone(), span))));
            match must_keep {
                true => enums.extend(enums_in(self.program, pat, &it)),
                false => leaves_some |= !pattern::is_complete(self.program, pat),
            }
        }
        *value = self.assumed(Assumption::TakenApart { enums, leaves_some }, lowered);
        rests
    }

    /// The general way to lower a matched value: if an arm that outlives the statement leaves
    /// something of it, all of it becomes a temporary.
    pub(super) fn scrutinee(
        &mut self,
        expr: Expr,
        arms: &[(&Pat, bool)],
        context: Context,
    ) -> Expr {
        match (self.is_place(&expr), self.leaves_nothing(&expr, arms)) {
            (true, _) => self.place(expr, context),
            // Only a borrow could tell a constant from a temporary.
            (_, false) if arms.iter().any(|it| pattern::borrows(it.0)) => self.place(expr, context),
            (_, false) => self.temporary(expr, false, context),
            (_, true) if self.are_complete(arms) => self.value(expr, context),
            (_, true) => self.consumed(expr, context),
        }
    }

    fn are_complete(&self, arms: &[(&Pat, bool)]) -> bool {
        (arms.iter()).all(|(pat, _)| pattern::is_complete(self.program, pat))
    }

    /// Whether the arms that outlive the statement need nothing of the value but their bindings.
    pub(super) fn leaves_nothing(&self, value: &Expr, arms: &[(&Pat, bool)]) -> bool {
        let mut outliving = arms.iter().filter(|(_, outlives)| *outlives);
        outliving.all(|(pat, _)| match (bare(value), pattern::bare(pat)) {
            _ if pattern::borrows(pat) => false,
            _ if self.shape(value).is_quiet() => true,
            // In `match (count, next().await) { (0, Some(job)) => .. }` each part has its own pattern.
            (Expr::Tuple(tuple), Pat::Tuple(parts))
                if !parts.elems.iter().any(|part| matches!(part, Pat::Rest(_))) =>
            {
                (tuple.elems.iter().zip(&parts.elems))
                    .all(|(value, pat)| self.leaves_nothing(value, &[(pat, true)]))
            }
            _ => pattern::is_complete(self.program, pat),
        })
    }

    /// Whether nothing borrows the variable, and nothing reads it later, so that it may move.
    fn is_only_matched(&self, mention: Use) -> bool {
        let variable = &self.program[mention.var];
        self.last_uses.contains(&mention)
            && variable.shape == Shape::Unknown
            && !variable.needs_place
            && !variable.is_copied_out
            && self.usages.of_variable(mention.var).all(|usage| {
                // An earlier `println!("{message:?}")` keeps no borrow.
                let is_shown = usage.around.is_shown && usage.around.closures == 0;
                usage.place.root == mention || is_shown && usage.place.root.id < mention.id
            })
    }

    /// Makes the pattern bind `rest`, and gives `temporary = rest;` or `variable = rest;`.
    fn name_rest(
        &mut self,
        pat: &mut Pat,
        variable: Option<Use>,
        (stem, span): Origin,
    ) -> Statement {
        let rest = self.hidden(None, "rest", span, Role::Operand);
        let name = self.program.mention_at(rest, span);
        *pat = (self.with_rest(pat, variable.is_some(), Some(&name))).expect("it was tried");
        let keeper = variable.map_or_else(
            || self.hidden(stem, "temporary", span, Role::Temporary),
            |it| it.var,
        );
        match variable {
            Some(_) => self.program[keeper].mutable = true,
            None => self.temporaries.push(keeper),
        }
        let [keeper, rest] = [keeper, rest].map(|var| self.program.mention(var));
        Statement::Plain(syntax::assignment(keeper, rest))
    }

    /// The pattern with `name` for what it leaves, if one name will do. A variable takes back only all of itself.
    fn with_rest(&self, pat: &Pat, is_variable: bool, name: Option<&Ident>) -> Option<Pat> {
        // To try it out, any pattern that leaves nothing will do for the name.
        let name: Pat = name.map_or_else(|| parse_quote!(0), |name| parse_quote!(#name));
        if pattern::bindings(pat).is_empty() {
            return Some(match pat {
                _ if matches!(pat, Pat::Wild(_)) || matches!(name, Pat::Lit(_)) => name,
                Pat::Or(_) => parse_quote!(#name @ (#pat)),
                _ => parse_quote!(#name @ #pat),
            });
        }
        let (mut named, mut count) = (pat.clone(), 0);
        pattern::rewrite(&mut named, |part| {
            if let Pat::Wild(_) = part {
                (*part, count) = (name.clone(), count + 1);
            }
            // Each side of a `|` would need the name, and nothing moves out of a reference.
            !matches!(part, Pat::Or(_) | Pat::Reference(_) | Pat::Ident(_))
        });
        let is_complete = pattern::is_complete_but_for_enums(self.program, &named);
        (is_complete && !pattern::borrows(pat) && count <= usize::from(!is_variable))
            .then_some(named)
    }
}

/// For each enum that the pattern takes apart, the same pattern with only that one bound to `name`.
fn enums_in(program: &Program, pat: &Pat, name: &Ident) -> Vec<Pat> {
    // Binds the variant with this number, if there are so many.
    let bound = |pat: &Pat, number: usize| {
        let (mut pat, mut count) = (pat.clone(), 0);
        pattern::rewrite(&mut pat, |part| {
            let variant = pattern::path_of(part).filter(|it| pattern::is_variant(program, it));
            count += usize::from(variant.is_some());
            *part = match (variant, &*part) {
                (Some(path), _) if count == number => parse_quote!(#name @ #path { .. }),
                // What is bound whole, or lies behind a reference, is not taken apart.
                (_, Pat::Ident(_) | Pat::Reference(_)) => parse_quote!(_),
                _ => return true,
            };
            false
        });
        (count >= number).then_some(pat)
    };
    let each = |pat| (1..).map_while(move |number| bound(pat, number));
    Vec::from_iter(pattern::alternatives(pat).into_iter().flat_map(each))
}
