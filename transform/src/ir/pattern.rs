//! What a resolved pattern binds, tests and leaves behind.

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, PatIdent, parse_quote};

use super::place::{Path, Step};
use super::{Program, Use, Var};
use crate::syntax::{is_camel_case, is_capitalised};

/// The pattern and all that are inside it. As in rustc, `whole @ (part, _)` has `part` before `whole`.
pub fn subpatterns(pat: &Pat) -> Vec<&Pat> {
    struct Collect<'a>(Vec<&'a Pat>);
    impl<'a> Visit<'a> for Collect<'a> {
        fn visit_pat(&mut self, pat: &'a Pat) {
            visit::visit_pat(self, pat);
            self.0.push(pat);
        }
    }
    let mut all = Collect(Vec::new());
    all.visit_pat(pat);
    all.0
}

/// Lets `change` rewrite each pattern, from the outside in. It says whether to go on inside that one.
pub fn rewrite(pat: &mut Pat, change: impl FnMut(&mut Pat) -> bool) {
    struct Rewrite<F>(F);
    impl<F: FnMut(&mut Pat) -> bool> VisitMut for Rewrite<F> {
        fn visit_pat_mut(&mut self, pat: &mut Pat) {
            if (self.0)(pat) {
                visit_mut::visit_pat_mut(self, pat);
            }
        }

        // `Job { id }` can become `Job { id: _ }` only with the colon.
        fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
            field.colon_token.get_or_insert_default();
            self.visit_pat_mut(&mut field.pat);
            crate::syntax::shorten(field);
        }
    }
    Rewrite(change).visit_pat_mut(pat);
}

/// The variable that this very pattern binds, with its `ref` and its `mut`.
pub fn binding(pat: &Pat) -> Option<(Var, &PatIdent)> {
    let Pat::Ident(name) = pat else { return None };
    Some((Use::of_ident(&name.ident)?.var, name))
}

/// The variables that a pattern binds in a way that `counts`, in the order of their declaration.
pub fn bindings_where(pat: &Pat, counts: impl Fn(&PatIdent) -> bool) -> Vec<Var> {
    let mut vars = Vec::new();
    for (var, name) in subpatterns(pat).into_iter().filter_map(binding) {
        // The two sides of `Ok(n) | Err(n)` bind one variable.
        if counts(name) && !vars.contains(&var) {
            vars.push(var);
        }
    }
    vars
}

pub fn bindings(pat: &Pat) -> Vec<Var> {
    bindings_where(pat, |_| true)
}

/// Those of an arm: `job` and `id` in `job if let Some(id) = job.id() => ..`.
pub fn of_arm(pat: &Pat, guard: Option<&syn::Expr>) -> Vec<Var> {
    let tests = guard.into_iter().flat_map(crate::syntax::lets);
    Vec::from_iter(
        [pat]
            .into_iter()
            .chain(tests.map(|it| &*it.pat))
            .flat_map(bindings),
    )
}

/// The bindings that may move something out of the matched value.
pub fn moved_by(pat: &Pat) -> Vec<Var> {
    bindings_where(pat, |name| name.by_ref.is_none())
}

/// Whether some binding has `ref`, so that it points into the matched value.
pub fn borrows(pat: &Pat) -> bool {
    !bindings_where(pat, |name| name.by_ref.is_some()).is_empty()
}

/// The bindings that are references if the matched value is one: `a` in `(a, &b, mut c)`.
pub fn bound_by_default(pat: &Pat) -> Vec<Var> {
    let mut vars = bindings_where(pat, |it| it.mutability.is_none() && it.by_ref.is_none());
    vars.retain(|var| !behind_references(pat).contains(var));
    vars
}

/// The `b` of `(a, &b)`.
pub fn behind_references(pat: &Pat) -> Vec<Var> {
    let references = subpatterns(pat)
        .into_iter()
        .filter(|it| matches!(it, Pat::Reference(_)));
    references.flat_map(bindings).collect()
}

/// The pattern without its type and its parentheses.
pub fn bare(pat: &Pat) -> &Pat {
    match pat {
        Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => bare(pat),
        pat => pat,
    }
}

/// The variable, if the pattern is only that.
pub fn simple(pat: &Pat) -> Option<Var> {
    let (var, name) = binding(bare(pat))?;
    (name.by_ref.is_none() && name.subpat.is_none()).then_some(var)
}

pub fn alternatives(pat: &Pat) -> Vec<&Pat> {
    match bare(pat) {
        Pat::Or(or) => or.cases.iter().flat_map(alternatives).collect(),
        pat => vec![pat],
    }
}

/// The `Job::Save` of `Job::Save(..)`, of `Job::Save { .. }` or on its own.
pub fn path_of(pat: &Pat) -> Option<&syn::Path> {
    match pat {
        Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. })
        | Pat::Path(syn::PatPath { path, .. }) => Some(path),
        _ => None,
    }
}

/// Whether a value that matches has nothing left to drop, once the bindings are moved out.
///
/// Only the standard library's variants qualify: any other type may have a destructor.
pub fn is_complete(program: &Program, pat: &Pat) -> bool {
    takes_all(program, pat, false)
}

/// The same, if no enum in the pattern has an `impl Drop`.
pub fn is_complete_but_for_enums(program: &Program, pat: &Pat) -> bool {
    (alternatives(pat).iter()).all(|case| takes_all(program, case, true))
}

fn takes_all(program: &Program, pat: &Pat, with_enums: bool) -> bool {
    let is_complete = |part: &Pat| takes_all(program, part, with_enums);
    let has_no_drop = |path: &syn::Path| {
        path.get_ident().is_some_and(is_standard)
            || (program.choices.iter()).any(|choice| choice.name == path.segments[0].ident)
            || with_enums && is_variant(program, path)
    };
    match bare(pat) {
        pat if !path_of(pat).is_none_or(has_no_drop) => false,
        Pat::Ident(name) if name.ident == "None" => true,
        Pat::Ident(name) => name.by_ref.is_none() && Use::of_ident(&name.ident).is_some(),
        Pat::Lit(_) | Pat::Range(_) | Pat::Path(_) => true,
        Pat::Reference(_) => !borrows(pat),
        // The question about an enum is put for each side of the outermost `|` only.
        Pat::Or(or) => or.cases.iter().all(|case| takes_all(program, case, false)),
        Pat::Struct(named) if named.rest.is_some() => false,
        pat => fields(pat).is_some_and(|fields| fields.iter().all(|(_, pat)| is_complete(pat))),
    }
}

/// Whether it is written as `Job::Save` is, or is one of the [`bare_variants`].
pub fn is_variant(program: &Program, path: &syn::Path) -> bool {
    let mut last_two = path.segments.iter().rev().take(2);
    match path.get_ident() {
        Some(name) => program.variants.contains(name),
        None => last_two.all(|name| is_camel_case(&name.ident)),
    }
}

/// `Get` and `Set` in `match command { Get(..) => .., Set(..) => .. }`. A struct has only one name.
pub fn bare_variants(arms: &[syn::Arm]) -> Vec<syn::Ident> {
    let names = arms.iter().filter_map(|arm| match &arm.pat {
        Pat::Ident(it) => Some(&it.ident).filter(|it| is_camel_case(it)),
        pat => path_of(pat)?.get_ident(),
    });
    let names = Vec::from_iter(names.filter(|name| !is_standard(name)).cloned());
    if names.iter().all(|name| *name == names[0]) {
        Vec::new()
    } else {
        names
    }
}

/// Whether it is taken for one of the standard library's variants.
pub fn is_standard(name: &syn::Ident) -> bool {
    crate::syntax::lists("Some None Ok Err", &name.to_string())
}

/// Whether it is `_`, a variable, or a tuple of such.
pub fn always_matches(pat: &Pat) -> bool {
    match bare(pat) {
        Pat::Tuple(tuple) => tuple.elems.iter().all(always_matches),
        pat => simple(pat).is_some() || matches!(pat, Pat::Wild(_)),
    }
}

/// Whether every value that does not match is `None`.
pub fn misses_only_none(pat: &Pat) -> bool {
    matches!(bare(pat), Pat::TupleStruct(some)
        if some.path.is_ident("Some") && some.elems.iter().all(always_matches))
}

/// The fields of a tuple or struct pattern. In `(.., last)` their positions are not known.
fn fields(pat: &Pat) -> Option<Vec<(Step, &Pat)>> {
    match bare(pat) {
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
            let mut before_last = elems.iter().rev().skip(1);
            let known = !before_last.any(|part| matches!(part, Pat::Rest(_)));
            known.then(|| (0..).map(Step::position).zip(elems).collect())
        }
        Pat::Struct(named) => {
            let fields = named.fields.iter();
            Some(Vec::from_iter(
                fields.map(|it| (Step::of(&it.member), &*it.pat)),
            ))
        }
        _ => None,
    }
}

/// Whether it is evidently an enum's variant, as `Some(..)` and `Job::Save { .. }` are.
pub fn names_variant(pat: &Pat) -> bool {
    let is_variant = |path: &syn::Path| match path.segments.iter().nth_back(1) {
        Some(owner) => is_capitalised(&owner.ident),
        None => path.get_ident().is_some_and(is_standard),
    };
    alternatives(pat).into_iter().any(|case| match case {
        Pat::Ident(name) => name.ident == "None",
        case => path_of(case).is_some_and(is_variant),
    })
}

/// Whether it is a tuple or a struct, and so tests no variant. `Job(id)` may be either.
fn is_product(pat: &Pat) -> bool {
    matches!(bare(pat), Pat::Tuple(_))
        || matches!(bare(pat), Pat::Struct(named) if named.path.segments.len() == 1)
}

/// The patterns that are reached through the fields of those that it `opens`, each with its path.
fn leaves<'a>(pat: &'a Pat, opens: &dyn Fn(&Pat) -> bool) -> Vec<(Path, &'a Pat)> {
    let Some(fields) = fields(pat).filter(|_| opens(pat)) else {
        return vec![(Vec::new(), pat)];
    };
    let mut all = Vec::new();
    for (step, field) in fields {
        for (path, leaf) in leaves(field, opens) {
            all.push(([vec![step.clone()], path].concat(), leaf));
        }
    }
    all
}

/// The parts that matching reads, or with `moves` the parts that it binds by value.
pub fn parts(pat: &Pat, moves: bool) -> Vec<Path> {
    let mut parts = leaves(pat, &|it| moves || is_product(it));
    parts.retain(|(_, pat)| !matches!(bare(pat), Pat::Wild(_) | Pat::Rest(_)));
    parts.retain(|(_, pat)| !moves || !moved_by(pat).is_empty());
    parts.into_iter().map(|(path, _)| path).collect()
}

/// Splits the moves of a pattern into groups that can be made one after another, each with its
/// path. All that lies inside one variant is one group, so `(name, Some((a, b)))` has two.
///
/// `Put { key }` may be an imported variant. Only a variable that `is_mutable` needs the path to each
/// field, to assign it. Even then it is taken for a variant if it `may_fail` and nothing in it can.
pub fn groups<'a>(
    program: &Program,
    pat: &'a Pat,
    is_mutable: bool,
    may_fail: bool,
) -> Vec<(Path, &'a Pat)> {
    let may_be_variant = |pat: &Pat| match bare(pat) {
        Pat::Struct(it) if !it.path.is_ident("Self") => {
            !is_mutable
                || is_variant(program, &it.path)
                || may_fail && it.fields.iter().all(|it| always_matches(&it.pat))
        }
        _ => false,
    };
    let mut groups = leaves(pat, &|it| is_product(it) && !may_be_variant(it));
    groups.retain(|(_, pat)| !moved_by(pat).is_empty());
    groups
}

/// Takes out each name that is `unwanted`: `name` becomes `_`, and `name @ 1..5` becomes `1..5`.
pub fn remove_names(pat: &mut Pat, unwanted: impl Fn(&PatIdent) -> bool) {
    rewrite(pat, |pat| {
        while let Pat::Ident(name) = pat
            && unwanted(name)
        {
            *pat = (name.subpat.take()).map_or_else(|| parse_quote!(_), |(_, inner)| *inner);
        }
        true
    });
}

/// Turns into `_` every part that only tests, since what it tested may have changed.
pub fn drop_tests(pat: &mut Pat) {
    rewrite(pat, |pat| {
        if bindings(pat).is_empty() && !matches!(pat, Pat::Rest(_)) {
            *pat = parse_quote!(_);
        }
        !matches!(pat, Pat::Or(_))
    });
}

/// Whether a `|` inside the pattern has bindings.
pub fn chooses_bindings(pat: &Pat) -> bool {
    (subpatterns(pat).iter()).any(|part| matches!(part, Pat::Or(_)) && !bindings(part).is_empty())
}

/// The bindings that may move, in sets that stand side by side: `a, b` and `c` in `Some((a, b, Ok(c)))`.
pub fn siblings(pat: &Pat) -> Vec<Vec<Var>> {
    let (mut sets, mut left) = (Vec::new(), moved_by(pat));
    for part in subpatterns(pat)
        .into_iter()
        .filter(|it| simple(it).is_none())
    {
        let inside = moved_by(part);
        sets.push(Vec::from_iter(
            left.extract_if(.., |it| inside.contains(it)),
        ));
    }
    sets.push(left);
    sets.retain(|set| !set.is_empty());
    sets
}

/// Whether a `|` inside it chooses bindings by a part that need not move, as the number in
/// `(1, x, _) | (_, _, x)`.
pub fn chooses_by_test(pat: &Pat) -> bool {
    let is_test = |part: &Pat| match part {
        Pat::Wild(_) | Pat::Rest(_) => false,
        // Through a `ref mut`, the other side could come to match.
        Pat::Ident(name) if name.by_ref.is_some() && name.subpat.is_none() => {
            name.mutability.is_some()
        }
        part => moved_by(part).is_empty() || siblings(part).len() > 1,
    };
    // In `Ok(id @ 0) | Err(id)` the test is on the very part that moves.
    let is_named = |part: &&Pat| binding(part).is_some_and(|(_, name)| name.by_ref.is_none());
    let mut choices = subpatterns(pat)
        .into_iter()
        .filter(|it| matches!(it, Pat::Or(_)));
    choices.any(|choice| {
        let (parts, count) = (subpatterns(choice), moved_by(choice).len());
        let moving = parts.iter().copied().filter(is_named).flat_map(subpatterns);
        let exempt = moving.filter(|it| count == 1 && is_test(it)).count();
        count > 0 && parts.iter().filter(|it| is_test(it)).count() > exempt
    })
}
