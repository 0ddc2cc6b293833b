//! The name of each variable in the machine. It is the user's, unless that would be ambiguous.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use quote::format_ident;
use syn::Ident;
use syn::ext::IdentExt;

use super::Mode;
use crate::ir::usage::{How, Usages};
use crate::ir::{Program, Role, Var};

pub struct Naming {
    names: Vec<Ident>,
    guards: HashMap<Var, Ident>,
    /// For each of ours in the frame, its kind with a number: `temporary_2` for `lock_temporary`.
    kinds: HashMap<Var, String>,
    /// What an arm calls the output of its await, unless the source names that.
    pub output: Ident,
}

impl Naming {
    pub fn of(program: &mut Program, modes: &[Mode], usages: &Usages) -> Naming {
        let mut chosen = Vec::from_iter(program.variables.iter().map(|it| it.ident.clone()));
        let is_running = |var: &Var| matches!(program[*var].role, Role::Future | Role::Macro);
        let (running, others): (Vec<Var>, Vec<Var>) = program.vars().partition(is_running);
        // An arm may have to save a variable that another hides, so promoted ones have unique
        // names.
        let preferred = preferred(program, modes, usages);
        let is_unique = |var: &Var| {
            modes[var.0] != Mode::Local || program[*var].seen_by_macro || preferred.contains(var)
        };
        let (unique, local): (Vec<Var>, Vec<Var>) = others.into_iter().partition(is_unique);
        let mut in_turn = unique.clone();
        in_turn.sort_by_key(|var| !preferred.contains(var));
        let mut shared = HashMap::new();
        let mut per_kind: HashMap<(&str, bool), usize> = HashMap::new();
        for var in program.vars() {
            if let Some(kind) = kind(program, var) {
                *per_kind.entry((kind, is_unique(&var))).or_default() += 1;
            }
        }
        for (position, &var) in in_turn.iter().chain(&local).enumerate() {
            let (role, depth, span) = (program[var].role, program[var].depth, chosen[var.0].span());
            let (name, is_unique) = (chosen[var.0].unraw().to_string(), position < unique.len());
            chosen[var.0] = match role {
                Role::Named if name == "self" => program.names.word("this"),
                Role::Named if is_unique => program.names.variable(&name),
                Role::Named if depth > 0 || !program.names.is_taken(&name) => continue,
                Role::Argument => continue,
                _ => match kind(program, var) {
                    // An arm has only one of these.
                    Some(kind) if !is_unique && ["output", "ended"].contains(&kind) => {
                        let name = shared.entry(kind);
                        name.or_insert_with_key(|kind| program.names.fresh(kind))
                            .clone()
                    }
                    // The `lock` of `lock_temporary` is only there to tell it from the others.
                    Some(kind) if per_kind[&(kind, is_unique)] == 1 => program.names.fresh(kind),
                    _ => program.names.fresh(&name),
                },
            };
            chosen[var.0].set_span(span);
        }
        // A future or a macro is only ever a field, so only another field can be in its way.
        let mut fields: HashSet<Ident> = unique.iter().map(|var| chosen[var.0].clone()).collect();
        let mut counts = HashMap::new();
        for var in &running {
            let stem = chosen[var.0].clone();
            while !fields.insert(chosen[var.0].clone()) {
                let count = counts.entry(stem.clone()).or_insert(1_u32);
                *count += 1;
                chosen[var.0] = format_ident!("{}_{}", stem, count);
            }
            chosen[var.0].set_span(Span::call_site());
        }
        let kinds = kinds(program, &unique);
        let output = shared.remove("output");
        let output = output.unwrap_or_else(|| program.names.fresh("output"));
        let mut guard = |var: Var| {
            program
                .names
                .fresh(&format!("{}_scope", chosen[var.0].unraw()))
        };
        let guarded = unique.into_iter().chain(running);
        Naming {
            guards: guarded.map(|var| (var, guard(var))).collect(),
            names: chosen,
            kinds,
            output,
        }
    }

    /// The name as the variable's declaration has it.
    pub fn local(&self, var: Var) -> &Ident {
        &self.names[var.0]
    }

    /// The name as a mention at `span` has it, so that rustc resolves it as it does the source.
    pub fn at(&self, var: Var, span: Span) -> Ident {
        let mut name = self.names[var.0].clone();
        name.set_span(span);
        name
    }

    pub fn field(&self, var: Var) -> Ident {
        self.at(var, Span::call_site())
    }

    /// What inspection and `explain` call the variable. Users store what those print.
    pub fn shown(&self, program: &Program, var: Var) -> String {
        (self.kinds.get(&var).cloned()).unwrap_or_else(|| self.in_comment(program, var))
    }

    /// What a comment beside the code calls it.
    pub fn in_comment(&self, program: &Program, var: Var) -> String {
        let written = program[var].is_named().then_some(&program[var].ident);
        written.unwrap_or(self.local(var)).unraw().to_string()
    }

    /// The name of the value that drops a variable of the frame when its scope ends.
    pub fn guard(&self, var: Var) -> &Ident {
        &self.guards[&var]
    }
}

/// After `let job = Some(job);` the new `job` keeps its name, if a macro in a closure names it.
fn preferred(program: &Program, modes: &[Mode], usages: &Usages) -> HashSet<Var> {
    let in_macros = usages
        .all()
        .filter(|it| matches!(it.how, How::Tokens) && it.around.closures > 0);
    let shares_name = |var: Var| {
        program.vars().any(|it| {
            it != var && modes[it.0] != Mode::Local && program[it].ident == program[var].ident
        })
    };
    let vars = in_macros.map(|it| it.place.root.var);
    vars.filter(|&it| program[it].depth == 0 && shares_name(it))
        .collect()
}

/// The `temporary` of `lock_temporary`, if the variable is one of ours.
fn kind(program: &Program, var: Var) -> Option<&'static str> {
    let is_ours = matches!(program[var].role, Role::Operand | Role::Temporary);
    Some(program[var].words.as_ref().filter(|_| is_ours)?.1)
}

fn kinds(program: &Program, promoted: &[Var]) -> HashMap<Var, String> {
    let (mut kinds, mut counts) = (HashMap::new(), HashMap::new());
    for &var in promoted {
        if let Some(kind) = kind(program, var) {
            let first = 1 + u32::from(program.names.is_written(kind));
            let count = counts.entry(kind).and_modify(|count| *count += 1);
            let name = match count.or_insert(first) {
                1 => kind.to_owned(),
                count => format!("{kind}_{count}"),
            };
            kinds.insert(var, name);
        }
    }
    kinds
}
