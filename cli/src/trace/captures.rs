//! What an `async` block uses of the variables around it.
//!
//! From edition 2021 on a block captures places, and not variables: `async { send(&self.queue) }`
//! takes `self.queue`, and leaves the other fields to others.

use std::collections::HashSet;
use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Type};
use unawait_views::source::{
    Binding, Extent, Function, INFERRED, Imports, MacroArguments, Outline, Source, last_name, lists,
};

/// These evaluate their arguments. Any other macro may print their text too, as `dbg!` does.
const UNQUOTING: &str = "format format_args print println eprint eprintln write writeln panic vec \
    assert_eq assert_ne anyhow bail join try_join select trace debug info warn error";

/// A variable, or a field of one.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub variable: Variable,
    /// `["queue", "0"]` for `self.queue.0`.
    pub fields: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    /// The byte at which it is declared.
    declared: usize,
    /// It is declared as `mut x`.
    pub is_mutable: bool,
    /// Its declaration shows that it is a `&T`, or a `&mut T`.
    pub is_shared_reference: bool,
    pub is_reference: bool,
}

/// One mention of a place that lies outside the block.
pub struct Use {
    pub place: Place,
    pub bytes: Range<usize>,
    /// How many line ends it has, as `self\n.queue` has one.
    pub breaks: usize,
    pub form: Form,
    /// The block may take less than the place for it, as it does for `let (a, _) = pair`.
    pub may_be_part: bool,
    /// It is in a `move` closure or block inside this one.
    pub is_moved: bool,
    /// It is in a macro that may print it as it is written.
    pub is_quoted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Expression,
    /// `Point { x }`
    Shorthand,
    /// `"{x}"`, or a token of a macro that we cannot read. Only the variable's own name can stand there.
    Name,
}

impl Place {
    /// Whether `other` is this place or a part of it.
    pub fn holds(&self, other: &Place) -> bool {
        self.variable.declared == other.variable.declared && other.fields.starts_with(&self.fields)
    }

    /// Its variable's name and its fields, with `separator` between them.
    pub fn joined(&self, separator: &str) -> String {
        let parts = [&self.variable.name].into_iter().chain(&self.fields);
        Vec::from_iter(parts.cloned()).join(separator)
    }
}

/// The uses in the order of the source.
pub fn uses(source: &Source, block: &Function) -> Vec<Use> {
    // The function that stands for a block has a parameter for each variable that it captures.
    let outline = Outline::of(&block.item.sig, &block.item.block);
    let mut finder = Finder {
        source,
        outline: &outline,
        uses: Vec::new(),
        seen: HashSet::new(),
        is_moved: false,
        is_quoted: false,
    };
    finder.visit_block(&block.item.block);
    finder.uses.sort_by_key(|it| it.bytes.start);
    finder.uses
}

struct Finder<'a> {
    source: &'a Source,
    outline: &'a Outline,
    uses: Vec<Use>,
    /// The mentions that have become uses, and the bindings that they mean.
    seen: HashSet<(Extent, usize)>,
    is_moved: bool,
    is_quoted: bool,
}

impl Finder<'_> {
    /// False if the expression is no place outside the block.
    fn place(&mut self, expression: &Expr, form: Form) -> bool {
        let (mut base, mut fields) = (expression, Vec::new());
        while let Expr::Field(field) = base {
            fields.insert(
                0,
                match &field.member {
                    syn::Member::Named(name) => name.to_string(),
                    syn::Member::Unnamed(number) => number.index.to_string(),
                },
            );
            base = &field.base;
        }
        let Expr::Path(name) = base else { return false };
        let binding = self.outline.binding_at(name.path.span());
        let Some(binding) = binding.filter(|&it| self.is_captured(it)) else {
            return false;
        };
        self.add(binding, Extent::of(base), fields, expression.span(), form);
        true
    }

    fn is_captured(&self, binding: usize) -> bool {
        self.outline.bindings[binding].parameter.is_some()
    }

    fn add(&mut self, binding: usize, name: Extent, fields: Vec<String>, at: Span, form: Form) {
        if self.seen.insert((name, binding)) {
            let (start, end) = (name.end, (name.end.0, name.end.1 + 1));
            let next = Extent { start, end };
            let variable = self.variable(&self.outline.bindings[binding]);
            self.uses.push(Use {
                place: Place { variable, fields },
                bytes: at.byte_range(),
                breaks: at.end().line - at.start().line,
                form,
                may_be_part: form == Form::Name && self.source.excerpt(next).starts_with('.'),
                is_moved: self.is_moved,
                is_quoted: self.is_quoted,
            });
        }
    }

    fn variable(&self, binding: &Binding) -> Variable {
        let declared = binding.name.span().byte_range().start;
        let reference = match &binding.written_type {
            Some(Type::Reference(it)) => Some(it),
            _ => None,
        };
        let reference = reference
            .filter(|it| !matches!(&*it.elem, Type::Path(inner) if inner.path.is_ident(INFERRED)));
        // `&mut self` and `ref mut x` declare a reference, which itself cannot be changed.
        let before = self.source.text[..declared].trim_end().strip_suffix("mut");
        let is_mutable = before.is_some_and(|before| {
            !before.trim_end().ends_with("ref") && (binding.name != "self" || reference.is_none())
        });
        Variable {
            name: binding.name.to_string(),
            declared,
            is_mutable,
            is_shared_reference: reference.is_some_and(|it| it.mutability.is_none()),
            is_reference: reference.is_some(),
        }
    }

    /// Comes before the visit of `value`, which then finds it seen.
    fn matched<'p>(&mut self, value: &Expr, mut patterns: impl Iterator<Item = &'p Pat>) {
        if patterns.all(may_take_a_part) {
            let first = self.uses.len();
            self.place(value, Form::Expression);
            (self.uses[first..].iter_mut()).for_each(|it| it.may_be_part = true);
        }
    }

    fn nested(&mut self, is_move: bool, expression: &Expr) {
        let outer = self.is_moved;
        self.is_moved |= is_move;
        visit::visit_expr(self, expression);
        self.is_moved = outer;
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Closure(closure) => return self.nested(closure.capture.is_some(), expression),
            Expr::Async(block) => return self.nested(block.capture.is_some(), expression),
            Expr::Let(test) => self.matched(&test.expr, [&*test.pat].into_iter()),
            Expr::Match(choice) => self.matched(&choice.expr, choice.arms.iter().map(|it| &it.pat)),
            _ if self.place(expression, Form::Expression) => return,
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(init) = &local.init {
            self.matched(&init.expr, [&local.pat].into_iter());
        }
        visit::visit_local(self, local);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if field.colon_token.is_none() {
            self.place(&field.expr, Form::Shorthand);
        }
        self.visit_expr(&field.expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let (outer, arguments) = (
            self.is_quoted,
            MacroArguments::of(call, &Imports::default()),
        );
        self.is_quoted |= !lists(UNQUOTING, &last_name(&call.path))
            || matches!(arguments, MacroArguments::Unknown(_));
        // A reference prints as its target does, but for its address.
        self.is_quoted |= call.tokens.to_string().contains(":p}");
        arguments.visit(self);
        for mention in self.outline.mentions_in(Extent::of(call)) {
            if self.is_captured(mention.binding) {
                let (binding, name) = (mention.binding, mention.extent);
                self.add(binding, name, Vec::new(), call.span(), Form::Name);
            }
        }
        self.is_quoted = outer;
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// An enum is captured whole, so `Some(x)` takes all of it.
fn may_take_a_part(pattern: &Pat) -> bool {
    let is_variant = |path: &syn::Path| lists("Some Ok Err", &last_name(path));
    match pattern {
        Pat::Type(typed) => may_take_a_part(&typed.pat),
        Pat::TupleStruct(it) => !is_variant(&it.path),
        Pat::Ident(_) | Pat::Lit(_) | Pat::Range(_) => false,
        _ => true,
    }
}
