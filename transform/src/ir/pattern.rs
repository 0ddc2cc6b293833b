//! What a resolved pattern binds, tests and leaves behind.

use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, parse_quote};

use super::place::{Path, Step};
use crate::ir::{Program, Use, Var};

/// The variables that a pattern binds, in the order of their declaration.
pub fn bindings(pat: &Pat) -> Vec<Var> {
    let mut vars = Vec::new();
    each_binding(pat, &mut |var, _| {
        if !vars.contains(&var) {
            vars.push(var);
        }
    });
    vars
}

pub fn each_binding(pat: &Pat, found: &mut dyn FnMut(Var, &syn::PatIdent)) {
    struct Finder<'a>(&'a mut dyn FnMut(Var, &syn::PatIdent));
    impl Visit<'_> for Finder<'_> {
        fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
            // In `whole @ (part, _)`, rustc declares the parts first.
            syn::visit::visit_pat_ident(self, pat);
            if let Some(mention) = Use::of_ident(&pat.ident) {
                (self.0)(mention.var, pat);
            }
        }
    }
    Finder(found).visit_pat(pat);
}

/// Whether some binding has `ref`, so that it points into the matched value.
pub fn borrows(pat: &Pat) -> bool {
    let mut found = false;
    each_binding(pat, &mut |_, binding| found |= binding.by_ref.is_some());
    found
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
    match bare(pat) {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
            Some(Use::of_ident(&name.ident)?.var)
        }
        _ => None,
    }
}

pub fn written_type(pat: &Pat) -> Option<&syn::Type> {
    match pat {
        Pat::Type(typed) => Some(&typed.ty),
        _ => None,
    }
}

pub fn alternatives(pat: &Pat) -> Vec<&Pat> {
    match bare(pat) {
        Pat::Or(or) => or.cases.iter().flat_map(alternatives).collect(),
        pat => vec![pat],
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
    alternatives(pat)
        .into_iter()
        .all(|case| takes_all(program, case, true))
}

fn takes_all(program: &Program, pat: &Pat, with_enums: bool) -> bool {
    let is_complete = |part: &Pat| takes_all(program, part, with_enums);
    let has_no_drop = |path: &syn::Path| {
        path.get_ident().is_some_and(is_standard)
            || (program.choices.iter()).any(|choice| choice.name == path.segments[0].ident)
            || with_enums && is_variant(path)
    };
    match bare(pat) {
        Pat::Ident(name) if name.ident == "None" => true,
        Pat::Ident(name) => name.by_ref.is_none() && Use::of_ident(&name.ident).is_some(),
        Pat::Lit(_) | Pat::Range(_) => true,
        Pat::Path(variant) => has_no_drop(&variant.path),
        Pat::Reference(_) => !borrows(pat),
        // The question about an enum is put for each side of the outermost `|` only.
        Pat::Or(or) => or.cases.iter().all(|case| takes_all(program, case, false)),
        Pat::Tuple(tuple) => tuple.elems.iter().all(is_complete),
        Pat::TupleStruct(variant) => {
            has_no_drop(&variant.path) && variant.elems.iter().all(is_complete)
        }
        Pat::Struct(variant) => {
            has_no_drop(&variant.path)
                && variant.rest.is_none()
                && variant.fields.iter().all(|field| is_complete(&field.pat))
        }
        _ => false,
    }
}

/// Whether it is written as `Job::Save` is.
pub fn is_variant(path: &syn::Path) -> bool {
    path.segments.len() > 1
        && path
            .segments
            .iter()
            .rev()
            .take(2)
            .all(|name| crate::syntax::is_camel_case(&name.ident))
}

fn is_standard(name: &syn::Ident) -> bool {
    ["Some", "None", "Ok", "Err"]
        .iter()
        .any(|known| name == known)
}

/// The names in a complete pattern that are taken for the standard library's variants.
pub fn standard_variants(pat: &Pat) -> Vec<syn::Ident> {
    let mut names = Vec::new();
    crate::syntax::each_ident(quote::quote!(#pat), &mut |name| {
        names.extend(is_standard(name).then(|| name.clone()));
    });
    names
}

/// Whether every value that does not match is `None`.
pub fn misses_only_none(pat: &Pat) -> bool {
    fn always_matches(pat: &Pat) -> bool {
        match bare(pat) {
            Pat::Tuple(tuple) => tuple.elems.iter().all(always_matches),
            pat => simple(pat).is_some() || matches!(pat, Pat::Wild(_)),
        }
    }
    matches!(bare(pat), Pat::TupleStruct(some)
        if some.path.is_ident("Some") && some.elems.iter().all(always_matches))
}

/// The fields of a tuple or struct pattern, as far as their positions are known.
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
            Some(
                fields
                    .map(|field| (Step::of(&field.member), &*field.pat))
                    .collect(),
            )
        }
        _ => None,
    }
}

/// Whether it is evidently an enum's variant, as `Some(..)` and `Job::Save { .. }` are.
pub fn names_variant(pat: &Pat) -> bool {
    let path = match bare(pat) {
        Pat::Or(or) => return or.cases.iter().any(names_variant),
        Pat::Ident(name) => return name.ident == "None",
        Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. })
        | Pat::Path(syn::PatPath { path, .. }) => path,
        _ => return false,
    };
    let owner = path.segments.iter().nth_back(1);
    path.get_ident().is_some_and(is_standard)
        || owner.is_some_and(|owner| crate::syntax::is_capitalised(&owner.ident))
}

/// Whether the pattern may name an enum's variant, which reads the value as a whole.
fn may_be_variant(pat: &Pat) -> bool {
    match bare(pat) {
        Pat::Tuple(_) => false,
        Pat::Struct(named) => named.path.segments.len() > 1,
        _ => true,
    }
}

/// The parts that matching reads, or with `moves` the parts that it binds by value.
pub fn parts(pat: &Pat, moves: bool) -> Vec<Path> {
    let read_whole = !moves && may_be_variant(pat);
    match fields(pat).filter(|_| !read_whole) {
        Some(fields) => (fields.into_iter())
            .flat_map(|(step, pat)| {
                parts(pat, moves)
                    .into_iter()
                    .map(move |path| (step.clone(), path))
            })
            .map(|(step, path)| [vec![step], path].concat())
            .collect(),
        None if moves && moved_by(pat).is_empty() => Vec::new(),
        None if matches!(bare(pat), Pat::Wild(_) | Pat::Rest(_)) => Vec::new(),
        None => vec![Vec::new()],
    }
}

/// The bindings that may move something out of the matched value.
pub fn moved_by(pat: &Pat) -> Vec<Var> {
    let mut kept = pat.clone();
    keep_only(&mut kept, &|_, binding| binding.by_ref.is_none());
    bindings(&kept)
}

/// Splits the moves of a pattern into groups that can be made one after another, each with its
/// path. All that lies inside one variant is one group.
pub fn groups(pat: &Pat) -> Vec<(Path, Vec<Var>)> {
    match fields(pat).filter(|_| !may_be_variant(pat)) {
        Some(fields) => (fields.into_iter())
            .flat_map(|(step, pat)| {
                groups(pat)
                    .into_iter()
                    .map(move |group| (step.clone(), group))
            })
            .map(|(step, (path, vars))| ([vec![step], path].concat(), vars))
            .collect(),
        None if moved_by(pat).is_empty() => Vec::new(),
        None => vec![(Vec::new(), moved_by(pat))],
    }
}

/// The pattern that stands at `path` inside this one.
pub fn descend<'pat>(pat: &'pat Pat, path: &[Step]) -> Option<&'pat Pat> {
    path.iter().try_fold(pat, |pat, step| {
        Some(fields(pat)?.into_iter().find(|(field, _)| field == step)?.1)
    })
}

/// Turns into `_` every binding that `keep` rejects.
pub fn keep_only(pat: &mut Pat, keep: &dyn Fn(Var, &syn::PatIdent) -> bool) {
    struct Blanker<'a>(&'a dyn Fn(Var, &syn::PatIdent) -> bool);
    impl VisitMut for Blanker<'_> {
        fn visit_pat_mut(&mut self, pat: &mut Pat) {
            visit_mut::visit_pat_mut(self, pat);
            if let Pat::Ident(name) = pat
                && Use::of_ident(&name.ident).is_some_and(|mention| !(self.0)(mention.var, name))
            {
                *pat = name
                    .subpat
                    .take()
                    .map_or_else(|| parse_quote!(_), |(_, inner)| *inner);
            }
        }
    }
    Blanker(keep).visit_pat_mut(pat);
}

/// Turns into `_` every part that only tests, since what it tested may have changed.
pub fn drop_tests(pat: &mut Pat) {
    struct Blanker;
    impl VisitMut for Blanker {
        fn visit_pat_mut(&mut self, pat: &mut Pat) {
            match pat {
                Pat::Rest(_) => {}
                _ if bindings(pat).is_empty() => *pat = parse_quote!(_),
                Pat::Or(_) => {}
                _ => visit_mut::visit_pat_mut(self, pat),
            }
        }
    }
    Blanker.visit_pat_mut(pat);
}

/// Whether a `|` inside the pattern has bindings.
pub fn chooses_bindings(pat: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat_or(&mut self, or: &syn::PatOr) {
            self.0 |= or.cases.iter().any(|case| !bindings(case).is_empty());
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pat);
    finder.0
}

/// Whether it tests something that it does not move, as `(1, name)` does.
pub fn tests_a_part(pat: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat(&mut self, pat: &Pat) {
            self.0 |= !matches!(pat, Pat::Wild(_) | Pat::Rest(_))
                && moved_by(pat).is_empty()
                && !matches!(pat, Pat::Ident(name) if name.by_ref.is_some() && name.subpat.is_none());
            syn::visit::visit_pat(self, pat);
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pat);
    finder.0
}

/// The bindings that are references themselves if the matched value is one.
pub fn bound_by_default(pat: &Pat) -> Vec<Var> {
    struct Finder(Vec<Var>);
    impl Visit<'_> for Finder {
        fn visit_pat_reference(&mut self, _: &syn::PatReference) {}
        fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
            let is_default = pat.mutability.is_none() && pat.by_ref.is_none();
            self.0.extend(
                Use::of_ident(&pat.ident)
                    .filter(|_| is_default)
                    .map(|mention| mention.var),
            );
            syn::visit::visit_pat_ident(self, pat);
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat(pat);
    finder.0
}
