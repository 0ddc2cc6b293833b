//! The name of each variable in the machine. It is the user's, unless that would be ambiguous.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::Ident;
use syn::ext::IdentExt;

use super::modes::Mode;
use crate::ir::{Program, Role, Var};

#[derive(Default)]
pub struct Naming {
    names: Vec<Ident>,
    guards: HashMap<Var, Ident>,
    /// What an arm calls the output of its await, unless the source names that.
    pub output: Option<Ident>,
}

impl Naming {
    pub fn of(program: &mut Program, modes: &[Mode]) -> Naming {
        let mut chosen: Vec<Ident> = program
            .variables
            .iter()
            .map(|variable| variable.ident.clone())
            .collect();
        // An arm may have to save a variable that another hides, so promoted ones have unique names.
        let (unique, local): (Vec<Var>, Vec<Var>) = program
            .vars()
            .partition(|var| modes[var.0] != Mode::Local || program[*var].seen_by_macro);
        let roles: Vec<Role> = program
            .variables
            .iter()
            .map(|variable| variable.role)
            .collect();
        let is_field_only = |var: &Var| matches!(roles[var.0], Role::Future | Role::Macro);
        let mut output = None;
        for (position, &var) in unique
            .iter()
            .chain(&local)
            .enumerate()
            .filter(|(_, var)| !is_field_only(var))
        {
            let (name, is_unique) = (
                program[var].ident.unraw().to_string(),
                position < unique.len(),
            );
            let (depth, names) = (program[var].depth, &mut program.names);
            let new = match roles[var.0] {
                Role::Named if name == "self" => names.word("this"),
                Role::Named if is_unique => names.variable(&name),
                Role::Named if depth > 0 || !names.is_taken(&name) => continue,
                Role::Argument => continue,
                // An arm has only one of these.
                Role::Operand if name == "output" && !is_unique => {
                    output.get_or_insert_with(|| names.fresh("output")).clone()
                }
                _ => names.fresh(&name),
            };
            chosen[var.0] = new;
            chosen[var.0].set_span(program[var].ident.span());
        }
        let mut fields: HashSet<String> = unique
            .iter()
            .filter(|var| !is_field_only(var))
            .map(|var| chosen[var.0].to_string())
            .collect();
        let mut counts = HashMap::new();
        for var in program.vars().filter(is_field_only) {
            let (stem, mut name) = (chosen[var.0].to_string(), chosen[var.0].to_string());
            while !fields.insert(name.clone()) {
                let count = counts
                    .entry(stem.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(2);
                name = format!("{stem}_{count}");
            }
            chosen[var.0] = Ident::new(&name, Span::call_site());
        }
        output.get_or_insert_with(|| program.names.fresh("output"));
        let mut guard = |var: Var| {
            (
                var,
                program
                    .names
                    .fresh(&format!("{}_scope", chosen[var.0].unraw())),
            )
        };
        let guards = unique.iter().map(|&var| guard(var)).collect();
        Naming {
            names: chosen,
            guards,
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

    /// What the views call the variable.
    pub fn shown(&self, program: &Program, var: Var) -> String {
        let name = if program[var].is_named() {
            &program[var].ident
        } else {
            self.local(var)
        };
        name.unraw().to_string()
    }

    /// The name of the value that drops a variable of the frame when its scope ends.
    pub fn guard(&self, var: Var) -> &Ident {
        &self.guards[&var]
    }
}
