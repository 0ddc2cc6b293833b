//! Statements for the check that compile only if a guess about a name or about the edition is
//! right.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Ident, Pat};

use super::{Absence, Mode, Plan};
use crate::guess::shape::CONTAINERS;
use crate::ir::marker::{Family, Marker};
use crate::ir::tree::{Construct, Statement};
use crate::ir::usage::How;
use crate::ir::{Guess, Role, Shape, Var, pattern, query};
use crate::syntax::{self, located, tokens};

#[derive(Default)]
pub struct Probes {
    /// Those that see the body's items.
    pub inner: TokenStream,
    pub outer: TokenStream,
    /// Those that stand beside a `use`, by its text.
    pub imports: BTreeMap<String, TokenStream>,
    /// What stands around the lifted function, and after each statement macro in it.
    pub declarations: Option<[TokenStream; 2]>,
}

/// The statements, if there are any, with a comment that says what they make sure of.
fn probe(purpose: &str, statements: TokenStream) -> TokenStream {
    let note = (!statements.is_empty()).then(|| syntax::doc(purpose));
    quote!(#note #statements)
}

pub fn probes(plan: &Plan) -> Probes {
    let (mut probes, mut asked) = (Probes::default(), HashSet::new());
    let mut imported = HashSet::new();
    let [local, edition] = ["local", "Edition"].map(|name| plan.program.names.word(name));
    for guess in &plan.program.guesses {
        probes.inner.extend(match guess {
            Guess::ConstructorExtends => probe(
                "A `let` keeps the temporaries in a constructor, as it does from Rust 1.89 on.",
                quote!({
                    let #local = ::core::option::Option::Some(&#edition(&()));
                    ::core::mem::drop(#local);
                }),
            ),
            Guess::Edition => edition_is_right(plan, &edition, &local),
            Guess::SameVariable { var, mention } if plan[*var].ident != "self" => {
                let (name, mut found) = (&plan[*var].ident, plan[*var].ident.clone());
                found.set_span(*mention);
                let test = quote!(let _ = |#name: [(); 0]| -> [(); 0] { #found };);
                probe(
                    "This name, which a macro wrote, finds that variable.",
                    quiet(test),
                )
            }
            Guess::Pins(name) if !is_imported(plan, name) && asked.insert(name) => {
                let pinned = quote!(let _: ::core::pin::Pin<&mut ()> = #local;);
                probe(
                    "This macro pins.",
                    quote!(if false { let #local = (); #name!(#local); #pinned }),
                )
            }
            Guess::NotOwnMacro(name) if imported.insert(name) => probe(
                "No macro of this crate has this name. If one has, await into a `let` before it.",
                quiet(quote!({ use ::core::stringify as #name; use #name as _; })),
            ),
            Guess::PreciseClosure(span) if !plan.captures.flagged().is_empty() => {
                precise_closures(*span)
            }
            Guess::HidesNothing(name) => {
                probes.outer.extend(hides_nothing(plan, name));
                continue;
            }
            Guess::NotImported(import, outer) => {
                let test = not_imported(plan, import, outer);
                let text = import.to_token_stream().to_string();
                if is_at_top(plan, import) {
                    probes.inner.extend(test.clone());
                }
                probes.imports.entry(text).or_default().extend(test);
                continue;
            }
            _ => continue,
        });
    }
    let standard = standard_macros(plan);
    for import in plan.program.imports() {
        let beside = probes.imports.entry(import.to_token_stream().to_string());
        beside.or_default().extend(standard.clone());
    }
    probes.inner.extend(standard);
    probes.declarations = not_declared(plan);
    let calls =
        (plan.items.iter()).filter(|it| matches!(it, syn::Item::Macro(it) if it.ident.is_none()));
    let tests = calls.map(|call| quiet(quote!(const _: () = { #call };)));
    let purpose = "This macro, which has moved to the top, runs nothing: it only declares items.";
    probes.inner.extend(probe(purpose, tests.collect()));
    probes
        .inner
        .extend([variants(plan), containers(plan), bindings(plan)]);
    // Our own closures capture single fields, which they do not once they are printed into a 2018
    // crate.
    if plan.program.edition.captures_whole() && plan.captures.all().any(|it| !it.fields.is_empty())
    {
        probes.inner.extend(precise_closures(Span::call_site()));
    }
    probes
}

/// In the check these get their arguments as they are, so another macro of the name could do anything
/// with the arm's `*name`.
fn standard_macros(plan: &Plan) -> TokenStream {
    let guessed = plan.program.guesses.iter().filter_map(|guess| match guess {
        Guess::Standard(path) => Some(path.clone()),
        _ => None,
    });
    let expressions = plan.labelled.all().flat_map(Statement::expressions);
    let written = expressions.filter_map(|expr| match &*plan.program.marker(expr)? {
        Marker::Known(known) if known.family == Family::Write => {
            let mut destination = query::mentions(syntax::arguments(expr)[0]).into_iter();
            (destination.any(|it| plan.mode(it.var) == Mode::InPlace))
                .then(|| known.call.path.clone())
        }
        _ => None,
    });
    let paths = BTreeMap::from_iter(
        guessed
            .chain(written)
            .map(|it| (quote!(#it).to_string(), it)),
    );
    let (module, krate) = (plan.program.names.word("standard"), &plan.options.krate);
    let tests = paths.into_values().map(|path| {
        let name = syntax::last_name(&path);
        let (home, arguments) = match name.to_string().as_str() {
            "matches" => (quote!(::core), quote!((), ())),
            "vec" => (quote!(#krate::machine), quote!(())),
            "pin" => (quote!(::core::pin), quote!(())),
            "addr_of" | "addr_of_mut" => {
                (quote!(::core::ptr), quote!(*::core::ptr::null_mut::<()>()))
            }
            "format_args" => (quote!(::core), quote!("")),
            _ => (quote!(::core), quote!(_formatter, "")),
        };
        // `std::pin::pin!` has nothing to do with the `pin` that the module may import from tokio.
        let called = if path.get_ident().is_some() {
            name
        } else {
            &module
        };
        let outer = path
            .get_ident()
            .is_none()
            .then(|| quote!(use #path as #called;));
        let glob = quote!(mod #module { pub use #home::#name as #called; } use #module::*;);
        let parameter = quote!(_formatter: &mut ::core::fmt::Formatter);
        quiet(
            quote!(const _: () = { #outer { #glob _ = |#parameter| _ = #called!(#arguments); } };),
        )
    });
    probe(
        "These macros are those of the standard library.",
        tests.collect(),
    )
}

fn quiet(statement: TokenStream) -> TokenStream {
    quote!(#[allow(warnings, clippy::all, clippy::pedantic)] #statement)
}

/// The braces are the user's, so their edition says when the temporary is dropped.
fn edition_is_right(plan: &Plan, edition: &Ident, local: &Ident) -> TokenStream {
    let tail = match plan.program.edition.has_long_temporaries() {
        false => quote!(let #local = (); #edition(&#local).is_2024()),
        true => quote!(_ = (); #edition(&()).is_before_2024()),
    };
    let mut block = syntax::braces(vec![syntax::verbatim(tail)]);
    block.brace_token = plan.function.body.brace_token;
    let purpose = "The body drops its temporaries as the assumed edition does.";
    probe(purpose, quote!(::core::mem::drop(#block);))
}

fn precise_closures(span: Span) -> TokenStream {
    let test = quote_spanned!(span=> {
        let mut needs_edition_2021 = (0, 0);
        (|| needs_edition_2021.0 = 1, || needs_edition_2021.1 = 1).0();
    });
    let purpose = "A closure captures single fields, as it does from edition 2021 on.";
    probe(purpose, quiet(test))
}

/// An import is ambiguous if both a glob and an outer scope have its name.
fn hides_nothing(plan: &Plan, name: &Ident) -> TokenStream {
    let inner = plan.program.names.word("moved_to_the_top");
    let module = quote!(mod #inner { pub fn #name() {} pub mod #name {} });
    let test = quote!({ #module use #inner::*; use #name as _; });
    let purpose = "An item that has moved to the top of the function hides no other.";
    probe(purpose, quiet(test))
}

fn may_import(import: &syn::ItemUse, name: &Ident) -> bool {
    syntax::has_glob(import) || (syntax::idents(import).iter()).any(|it| it.unraw() == name.unraw())
}

fn is_at_top(plan: &Plan, import: &syn::ItemUse) -> bool {
    (plan.items.iter()).any(|it| quote!(#it).to_string() == quote!(#import).to_string())
}

/// `fn probe(name: Variable) -> [Variable; 1] { use other::*; [name] }`
fn not_imported(plan: &Plan, import: &syn::ItemUse, outer: &[(Var, bool)]) -> TokenStream {
    let needed = outer
        .iter()
        .filter(|it| it.1 || plan.mode(it.0) != Mode::Local);
    let names = needed.flat_map(|it| [&plan[it.0].ident, plan.naming.local(it.0)]);
    let names = names
        .filter(|it| *it != "self" && may_import(import, it))
        .cloned();
    let names = Vec::from_iter(once_each(names));
    let [ty, function] = ["Variable", "probe"].map(|it| plan.program.names.word(it));
    let count = names.len();
    let test = quote!(#[allow(unused)] const _: () = {
        struct #ty;
        fn #function(#(#names: #ty),*) -> [#ty; #count] { #import [#(#names),*] }
    };);
    let test = (count > 0).then(|| quiet(test)).into_token_stream();
    probe(
        "This `use` hides none of these variables. If it does, rename one.",
        test,
    )
}

/// An item that a statement macro declares is seen by its whole block, but by no other arm.
///
/// These variables are a macro's own, so they hide nothing. Yet such an item hides them.
fn not_declared(plan: &Plan) -> Option<[TokenStream; 2]> {
    let is_statement = |marker: &Marker| matches!(marker, Marker::Unknown(it) if it.statement);
    (plan.suspensions()).find(|from| plan.program.marks(&from.awaited, is_statement))?;
    let variables = plan.program.variables.iter();
    let variables = variables.filter(|it| it.is_named());
    let called = plan.program.guesses.iter().filter_map(|guess| match guess {
        Guess::NotDeclared(name) if plan.program.marker_named(name).is_none() => Some(name),
        _ => None,
    });
    let mut names = Vec::from_iter(variables.map(|it| &it.ident).chain(called));
    let mut imports = Vec::from_iter(plan.program.imports().filter(|it| !is_at_top(plan, it)));
    // An inner block's `use` would hide one too, unless it is a `use Enum::*` or the like.
    imports.retain(|it| {
        quote!(#it).to_string().contains('{')
            || !syntax::idents(it)
                .last()
                .is_some_and(syntax::is_capitalised)
    });
    names.retain(|name| !imports.iter().any(|it| may_import(it, name)));
    names.retain(|name| *name != "self" && !syntax::is_capitalised(name));
    let names = Vec::from_iter(once_each(names.into_iter().cloned()));
    let [declare, test] = ["declare_names", "hides_no_name"].map(|it| plan.program.names.word(it));
    // An import is ambiguous if a macro's item and an outer one have its name. `stringify` only
    // gives it something to find.
    let items = outer_items(plan);
    let imports = quote!({ #(use ::core::stringify as #items; use #items as _;)* });
    let definition = quote!(macro_rules! #declare { () => {
        #(let #names = [(); 0];)*
        macro_rules! #test { () => { #(let _: [(); 0] = #names;)* #imports } }
    } });
    let purpose = "No macro declares an item under one of these names.";
    (names.len() + items.len() > 0).then(|| {
        [
            probe(purpose, quote!(#definition #declare!();)),
            quote!(#test!();),
        ]
    })
}

/// The types and constants that the body names. No `use` may name a generic parameter, and a
/// method cannot see those of its `impl`, so it gives none.
fn outer_items(plan: &Plan) -> Vec<Ident> {
    const PRELUDE: &str = "Box Clone Default Err From Future Into Iterator None Ok Option Result \
        Send Some String Sync TryFrom Vec";
    let (names, signature) = (&plan.program.names, syntax::idents(&plan.function.item.sig));
    let is_free = !["self", "Self", "use"]
        .iter()
        .any(|it| names.is_written(it));
    let is_item = |name: &Ident| {
        let is_short = name.to_string().len() < 3;
        syntax::is_capitalised(name)
            && !is_short
            && !syntax::lists(PRELUDE, name)
            && !signature.contains(name)
    };
    once_each(path_heads(&plan.function.body).filter(|it| is_free && is_item(it))).collect()
}

/// Each name that does not follow a `::`.
fn path_heads(code: &impl ToTokens) -> impl Iterator<Item = Ident> {
    let all = tokens::cursors(code.to_token_stream()).into_iter();
    all.filter_map(|it| {
        it.word(0)
            .filter(|_| !(it.has(-1, ':') && it.has(-2, ':')))
            .cloned()
    })
}

/// Whether a `use` in the body has the name, which a probe at the top might then not find.
fn is_imported(plan: &Plan, name: &Ident) -> bool {
    plan.program.imports().any(|it| may_import(it, name))
}

/// After `Some(x)` has matched, nothing is taken to be left of the value.
fn variants(plan: &Plan) -> TokenStream {
    let mut pats: Vec<&Pat> = Vec::new();
    for statement in plan.labelled.all() {
        for usage in plan.usages.in_statement(statement) {
            let root = usage.place.root;
            if let How::Matched { patterns, .. } = &usage.how
                && (plan.graph.emptied.contains(&root) || plan[root.var].role == Role::Operand)
            {
                pats.extend(patterns);
            }
        }
        match statement {
            Statement::Nested(nested) => match &nested.construct {
                Construct::Match(_, arms) => pats.extend(arms.iter().map(|arm| &arm.pat)),
                // Our own `Some` of a `for` loop matches what `next` gives, or does not compile.
                Construct::If {
                    condition: Expr::Let(test),
                    ..
                } if plan.program.marker(&test.expr).is_none() => pats.push(&test.pat),
                _ => {}
            },
            Statement::Suspend(_) => {
                for expr in statement.expressions() {
                    let Expr::Match(choice) = expr else { continue };
                    pats.extend(choice.arms.iter().map(|arm| &arm.pat));
                }
            }
            _ => {}
        }
    }
    pats.retain(|pat| pattern::is_complete_but_for_enums(&plan.program, pat));
    let names = pats.into_iter().flat_map(syntax::idents);
    let tests = once_each(names.filter(pattern::is_standard)).map(|name| {
        let field = (name != "None").then(|| quote!((())));
        let value = located(quote!(#name #field), name.span());
        match name == "Some" || name == "None" {
            true => quote!(let _: ::core::option::Option<()> = #value;),
            false => quote!(let _: ::core::result::Result<(), ()> = #value;),
        }
    });
    let purpose = "These names are std's variants, so their patterns leave nothing to drop.";
    probe(purpose, tests.collect())
}

/// A dead `Vec` is dropped early, which would show if it were the user's own type of that name.
fn containers(plan: &Plan) -> TokenStream {
    let left = plan.crossings.iter().flat_map(|crossings| &crossings.left);
    let dead: HashSet<Var> = left
        .filter(|it| it.1 == Absence::Dead)
        .map(|it| it.0)
        .collect();
    let (mut types, mut macros) = (Vec::new(), Vec::new());
    for var in plan.program.vars().filter(|var| dead.contains(var)) {
        match (&plan[var].written_type, plan[var].origin.as_deref()) {
            _ if !matches!(plan[var].shape, Shape::Owned(_)) => {}
            (Some(written), _) => types.extend(path_heads(written)),
            (None, Some(Expr::Call(call))) => types.extend(path_heads(&call.func)),
            (None, Some(Expr::Macro(call))) => macros.extend(call.mac.path.get_ident().cloned()),
            _ => {}
        }
    }
    let [plain, any] = ["plain", "any"].map(|name| plan.program.names.word(name));
    let types = once_each(types).filter_map(|name| {
        let (_, arity) = CONTAINERS.iter().find(|(known, _)| name == known)?;
        let elements = std::iter::repeat_n(quote!(()), *arity);
        let elements = (*arity > 0).then(|| quote!(<#(#elements),*>));
        let ty = located(quote!(#name #elements), name.span());
        Some(quote!(let _ = || #plain::<#ty>(#any());))
    });
    macros.retain(|name| !is_imported(plan, name));
    let macros = once_each(macros).map(|name| match name == "vec" {
        true => quote!(let _ = || #plain(#name![()]);),
        false => quote!(let _ = || #plain(#name!("{}", 0));),
    });
    let purpose = "These are std's containers, so nobody can see one being dropped early.";
    probe(purpose, types.chain(macros).collect())
}

/// A constant that was taken for a binding would turn into one under a new name, or in the frame.
fn bindings(plan: &Plan) -> TokenStream {
    let is_in_doubt = |&var: &Var| {
        plan[var].refutable && plan.is_renamed(var)
            || syntax::is_capitalised(&plan[var].ident) && plan.mode(var) != Mode::Local
    };
    let in_doubt = plan.program.vars().filter(is_in_doubt);
    let names = once_each(in_doubt.map(|var| plan[var].ident.clone()));
    let tests = names.map(|name| quiet(quote!(let _ = |#name: ()| #name;)));
    probe(
        "In a pattern these names bind a variable, and are no constants.",
        tests.collect(),
    )
}

fn once_each(names: impl IntoIterator<Item = Ident>) -> impl Iterator<Item = Ident> {
    BTreeMap::from_iter(names.into_iter().map(|name| (name.to_string(), name))).into_values()
}
