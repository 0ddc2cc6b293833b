//! The machine's types, with the doc comments that explain them.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use crate::ir::tree::Kind;
use crate::ir::{Role, Var};
use crate::plan::{Crossing, Mode, Plan};
use crate::syntax::{doc, line};

/// `A` to `Z`, then `A1` and so on.
pub fn parameter(index: usize) -> Ident {
    let letter = ('A'..='Z').cycle().nth(index % 26).unwrap_or('A');
    match index / 26 {
        0 => format_ident!("{letter}"),
        round => format_ident!("{letter}{round}"),
    }
}

/// `<A, B>`, or nothing.
fn angled(parts: impl IntoIterator<Item = impl quote::ToTokens>) -> Option<TokenStream> {
    let parts = Vec::from_iter(parts);
    (!parts.is_empty()).then(|| quote!(<#(#parts),*>))
}

pub fn all(plan: &Plan) -> TokenStream {
    let mut all = TokenStream::from_iter([labels(plan), frame(plan), wait(plan)]);
    for choice in &plan.program.choices {
        let line = line(choice.span);
        let note = format!(
            "Which branch of the `select!` at line {line} has won, with a value that its pattern has matched."
        );
        let variants = choice.variants.iter().map(|it| (&it.0, usize::from(it.1)));
        all.extend(generic_enum(&note, &choice.name, variants));
    }
    for (&mention, bound) in &plan.bound {
        let line = line(plan.program.span_of(mention));
        let note = format!(
            "Which pattern has matched at line {line}, with what it takes out of the frame."
        );
        let variants = bound.variants.iter().map(|(name, count)| (name, *count));
        all.extend(generic_enum(&note, &bound.name, variants));
    }
    all
}

/// `Frame<_, _>, Wait<_>`
pub fn types(plan: &Plan) -> TokenStream {
    let inferred = |name: &str, count: usize| {
        let (name, blanks) = (plan.word(name), angled(vec![quote!(_); count]));
        quote!(#name #blanks)
    };
    let unnamed = plan
        .fields()
        .filter(|&it| plan.printable_type(it).is_none());
    let frame = inferred("Frame", unnamed.count() + plan.flags.of_variable.len());
    let wait = match plan.futures().count() {
        0 => quote!(()),
        1 => inferred("Awaited", 1),
        count => inferred("Wait", count),
    };
    quote!(#frame, #wait)
}

fn labels(plan: &Plan) -> TokenStream {
    let variants = plan.labels.iter().enumerate().map(|(index, label)| {
        let (name, line, text) = (plan.variant(index), line(label.span), &label.text);
        let note = doc(&match label.kind {
            Kind::Start => return quote!(#name),
            Kind::Await => format!("Line {line}: `{text}`"),
            Kind::Opaque(_) if text == "select!" => {
                format!("Line {line}: `{text}` waits for a winner. Its handlers are in this arm.")
            }
            Kind::Opaque(_) => format!("Line {line}: `{text}`, run as one opaque step"),
            Kind::Loop => format!("Line {line}: the head of the `{text}`"),
            Kind::Join => format!("Line {line}: after the `{text}`"),
        });
        quote!(#note #name)
    });
    let (label, function) = (plan.word("Label"), &plan.function.item.sig.ident);
    let note = doc(&format!("Where `{function}` goes on when it is resumed."));
    quote!(#note enum #label { #(#variants,)* })
}

fn frame(plan: &Plan) -> TokenStream {
    let [frame, slot, parts, replay] = plan.words(["Frame", "Slot", "Parts", "Replay"]);
    let (mut generics, mut fields, crossed) = (Vec::new(), Vec::new(), crossed(plan));
    let mut generic = |bound: TokenStream| {
        let name = parameter(generics.len());
        generics.push(quote!(#name #bound));
        quote!(#name)
    };
    for var in plan.fields() {
        let ty = plan
            .printable_type(var)
            .unwrap_or_else(|| generic(quote!()));
        let has_flags = plan.flags.of_variable.contains_key(&var);
        let replay = angled(has_flags.then(|| generic(quote!(: #replay<#ty>))));
        let remains =
            (has_flags || plan.leftovers.contains(&var)).then(|| quote!(, #parts #replay));
        let note = doc(&match crossed.get(&var) {
            Some(crossed) => crossed.note(plan, var),
            None if plan[var].role == Role::Macro => "The macro, while it runs.".into(),
            None if plan.crossings[0].keeps(var) => "An argument, kept until `Start`.".into(),
            None => "Crosses no label, but needs a fixed address.".into(),
        });
        let parts = has_flags.then(|| doc("`take_part(0, ..)` moves a part out and sets flag 0. Its `Replay` then drops only the rest."));
        let name = plan.naming.field(var);
        fields.push(quote!(#note #parts #name: #slot<#ty #remains>));
    }
    let (function, parameters) = (&plan.function.item.sig.ident, angled(generics));
    let inferred = parameters
        .as_ref()
        .map_or("", |_| " rustc infers each type.");
    let note = doc(&format!(
        "What `{function}` keeps while it is suspended.{inferred}"
    ));
    quote!(#note struct #frame #parameters { #(#fields,)* })
}

fn wait(plan: &Plan) -> TokenStream {
    let [wait, awaited] = plan.words(["Wait", "Awaited"]);
    let names = Vec::from_iter(plan.futures().map(|var| plan.naming.field(var)));
    if names.len() < 2 {
        return quote!();
    }
    let types = Vec::from_iter((0..names.len()).map(parameter));
    let note =
        doc("The future that it waits for. There is one at a time, so they share their bytes.");
    quote!(#note #[repr(C)] union #wait<#(#types),*> { #(#names: #awaited<#types>,)* })
}

/// An enum whose variants have so many fields, each of a type of its own.
fn generic_enum<'a>(
    note: &str,
    name: &Ident,
    variants: impl Iterator<Item = (&'a Ident, usize)>,
) -> TokenStream {
    let mut used = 0;
    let variants = Vec::from_iter(variants.map(|(variant, count)| {
        let types = (used..used + count).map(parameter);
        used += count;
        let fields = (count > 0).then(|| quote!((#(#types),*)));
        quote!(#variant #fields)
    }));
    let (note, parameters) = (doc(note), angled((0..used).map(parameter)));
    quote!(#note enum #name #parameters { #(#variants,)* })
}

/// The labels that a variable crosses, and why it crosses one of them.
#[derive(Default)]
struct Crossed {
    labels: Vec<usize>,
    /// The first suspension point among them, or else the first.
    example: usize,
    why: String,
}

fn crossed(plan: &Plan) -> HashMap<Var, Crossed> {
    let mut crossed: HashMap<Var, Crossed> = HashMap::new();
    let is_point = |label: usize| plan.labels[label].kind.is_suspension_point();
    for (label, crossings) in plan.crossings.iter().enumerate().skip(1) {
        let is_better = |old: &Crossed| is_point(label) && !is_point(old.example);
        let is_new = |kept: &&Crossing| crossed.get(&kept.var).is_none_or(is_better);
        let new: Vec<&Crossing> = crossings.kept.iter().filter(is_new).collect();
        for (kept, why) in new.iter().zip(plan.whys(label, &new)) {
            let entry = crossed.entry(kept.var).or_default();
            (entry.example, entry.why) = (label, plan.sentence(why));
        }
        for kept in &crossings.kept {
            crossed.entry(kept.var).or_default().labels.push(label);
        }
    }
    crossed
}

impl Crossed {
    fn note(&self, plan: &Plan, var: Var) -> String {
        let (example, why) = (&plan.labels[self.example].name, &self.why);
        let others = self.labels.iter().filter(|&&it| it != self.example);
        let others = Vec::from_iter(others.map(|&it| format!("`{}`", plan.labels[it].name)));
        let others = match others.len() {
            0 => String::new(),
            1..=2 => format!(" Also at {}.", others.join(" and ")),
            count => format!(" Also at {count} other labels."),
        };
        let manner = match plan.mode(var) {
            Mode::InPlace if plan[var].mutable && plan[var].is_named() => {
                " A `mut`, used in place."
            }
            Mode::InPlace => " Used in place.",
            _ => "",
        };
        format!("Kept at `{example}`: {why}.{others}{manner}")
    }
}
