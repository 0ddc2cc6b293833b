//! The name of each variable in the machine. It is the user's, unless that would be ambiguous.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::Ident;
use syn::ext::IdentExt;

use crate::ir::{Program, Role, Var};
use crate::plan::Mode;
use crate::plan::Plan;

pub struct Naming {
    names: Vec<Ident>,
    guards: RefCell<HashMap<Var, Ident>>,
}

impl Naming {
    pub fn of(plan: &Plan) -> Naming {
        let (program, names) = (&plan.program, &plan.program.names);
        let mut chosen: Vec<Ident> = program
            .variables
            .iter()
            .map(|variable| variable.ident.clone())
            .collect();
        // An arm may have to save a variable that another hides, so promoted ones have unique names.
        let is_unique =
            |var: &Var| plan.analysis.modes[var.0] != Mode::Local || program[*var].seen_by_macro;
        let (unique, local): (Vec<Var>, Vec<Var>) = program.vars().partition(is_unique);
        let is_field_only = |var: &Var| matches!(program[*var].role, Role::Future | Role::Macro);
        for &var in unique
            .iter()
            .chain(&local)
            .filter(|var| !is_field_only(var))
        {
            let name = program[var].ident.unraw().to_string();
            let new = match program[var].role {
                Role::Named if name == "self" => names.shared("this"),
                Role::Named if is_unique(&var) => names.variable(&name),
                Role::Named if program[var].depth > 0 || !names.is_taken(&name) => continue,
                Role::Argument => continue,
                // An arm has only one of these.
                Role::Operand if name == "output" && !is_unique(&var) => names.shared("output"),
                _ => names.fresh(&name),
            };
            chosen[var.0] = Ident::new(&new.to_string(), program[var].ident.span());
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
        Naming {
            names: chosen,
            guards: RefCell::default(),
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
    pub fn guard(&self, program: &Program, var: Var) -> Ident {
        let fresh = || {
            program
                .names
                .fresh(&format!("{}_scope", self.local(var).unraw()))
        };
        self.guards
            .borrow_mut()
            .entry(var)
            .or_insert_with(fresh)
            .clone()
    }
}
