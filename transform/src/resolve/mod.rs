//! Name resolution: every mention of a variable becomes a placeholder that says which it is.
//!
//! Macros become markers here too, since only this pass knows the scopes that their tokens see.

mod assign;
mod format;
mod items;
mod json;
mod logging;
mod macros;
mod scopes;
mod select;
mod unknown;

use std::collections::{HashMap, VecDeque};
use std::{mem::take, rc::Rc};

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Stmt, ext::IdentExt, spanned::Spanned};

use crate::ir::marker::{Definition, Exit};
use crate::ir::{Guess, Program, Role, Shape, Var, names, pattern, place::Place, query};
use crate::{guess::methods, parse::Function, syntax};
use scopes::Scopes;

/// A function whose variables are all placeholders.
pub struct Resolved {
    pub parameters: Vec<Parameter>,
    pub body: syn::Block,
    /// The items that move to the top of the function, since no one arm can have them.
    pub items: Vec<syn::Item>,
}

pub struct Parameter {
    pub var: Var,
    /// `let pattern = argument;`, if the parameter is more than a name.
    pub unpack: Option<Stmt>,
}

pub fn resolve(program: &mut Program, function: &Function) -> Resolved {
    let mut resolver = Resolver {
        program,
        source: function.body.to_token_stream(),
        scopes: Scopes::default(),
        depth: 0,
        blocks: 0,
        loops: Vec::new(),
        labels: HashMap::new(),
        definitions: Vec::new(),
        local_macros: Vec::new(),
        items: Vec::new(),
        inner_items: Vec::new(),
        unknown_macros: 0,
        is_statement: false,
    };
    let parameters = Vec::from_iter(function.parameters.iter().map(|it| resolver.parameter(it)));
    let mut body = function.body.clone();
    resolver.visit_block_mut(&mut body);
    resolver.check_inner_items();
    Resolved {
        parameters,
        body,
        items: resolver.items,
    }
}

/// What is known of the value that a pattern matches.
#[derive(Default)]
struct Matched {
    shape: Shape,
    origin: Option<Rc<Expr>>,
    has_known_type: bool,
}

struct Resolver<'a> {
    program: &'a mut Program,
    /// The body as it was written.
    source: TokenStream,
    scopes: Scopes,
    /// How many closures and `async` blocks are open.
    depth: usize,
    /// How many blocks are open.
    blocks: usize,
    loops: Vec<Exit>,
    /// The first label of each spelling.
    labels: HashMap<String, syn::Ident>,
    definitions: Vec<Definition>,
    /// The names of the function's own macros, which mean what the user says.
    local_macros: Vec<syn::Ident>,
    items: Vec<syn::Item>,
    /// The names of the items that come from inner blocks, each with how many unknown macros that
    /// block has.
    inner_items: Vec<(syn::Ident, usize)>,
    unknown_macros: usize,
    /// The macro that is being read is a statement, outside all closures.
    is_statement: bool,
}

impl Resolver<'_> {
    fn parameter(&mut self, parameter: &crate::parse::Parameter) -> Parameter {
        let (name, mut pat) = (&parameter.name, parameter.pat.clone());
        let shape = Shape::of_type(&parameter.ty);
        let is_named = matches!(&pat, Pat::Ident(it) if it.ident == *name);
        let argument = (!is_named)
            .then(|| (self.program).declare(name.clone(), Role::Argument, shape.clone()));
        let value = Matched {
            shape,
            origin: None,
            has_known_type: true,
        };
        self.bind(&mut pat, &value, false);
        let var = argument.or(pattern::simple(&pat)).unwrap_or_else(|| {
            let message = "`#[suspend]` takes this name for a constant: start it in lower case";
            self.program.refuse(name.span(), message);
            self.declare(name.clone())
        });
        self.program[var].written_type = Some(parameter.ty.clone());
        // `(ref mut a, _): Pair` borrows the argument mutably.
        self.program[var].mutable |= argument.is_some() && pattern::borrows(&pat);
        let unpack = argument.map(|var| syntax::local(pat, self.program.mention(var)));
        Parameter { var, unpack }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let (variables, definitions) = (self.scopes.mark(), self.definitions.len());
        inside(self);
        self.scopes.leave(variables);
        self.definitions.truncate(definitions);
    }

    /// Resolves the body of the closure or the `async` block that starts at `span`.
    fn enclosed(&mut self, span: Span, inside: impl FnOnce(&mut Self)) {
        self.doubt_edition(span);
        let loops = take(&mut self.loops);
        self.depth += 1;
        self.scoped(inside);
        self.depth -= 1;
        self.loops = loops;
    }

    fn loop_body(&mut self, label: &Option<syn::Label>, valued: bool, body: &mut syn::Block) {
        let label = label.as_ref().map(|label| label.name.clone());
        label.iter().for_each(|label| self.label(label));
        self.loops.push(Exit { label, valued });
        self.visit_block_mut(body);
        self.loops.pop();
    }

    /// Refuses `'r#next`, and a `'next` of a macro's beside one of its caller's.
    fn label(&mut self, label: &syn::Lifetime) {
        let name = &label.ident;
        let first = self.labels.entry(name.to_string()).or_insert(name.clone());
        let bare = name.unraw().to_string();
        if !scopes::is_exact(first, name) || *name != bare && !names::is_keyword(&bare) {
            let message = "`#[suspend]` cannot tell this label from another: rename it";
            self.program.refuse(name.span(), message);
        }
    }

    /// Declares the bindings of a pattern. One that `may_fail` can have a constant in place of any.
    fn bind(&mut self, pat: &mut Pat, value: &Matched, may_fail: bool) {
        let first = Var(self.program.variables.len());
        pattern::rewrite(pat, |part| {
            match part {
                Pat::Ident(name) => self.name_in_pattern(name, first, may_fail),
                Pat::Macro(call) => self.pattern_macro(&call.mac),
                Pat::Verbatim(tokens) => self.unsupported(tokens.span()),
                _ => {}
            }
            true
        });
        let copied_out = pattern::behind_references(pat);
        let has_known_type = match &*pat {
            Pat::Type(typed) => !syntax::has_holes(&typed.ty),
            _ => value.has_known_type,
        };
        for var in pattern::bindings(pat) {
            self.program[var].has_known_type = has_known_type;
            self.program[var].origin = value.origin.clone();
            self.program[var].refutable = may_fail;
            self.program[var].is_copied_out = copied_out.contains(&var);
        }
        self.give_shapes(pat, &value.shape);
    }

    fn name_in_pattern(&mut self, name: &mut syn::PatIdent, first: Var, may_fail: bool) {
        if !self.is_binding(name, may_fail) {
            return;
        }
        // The two sides of `Ok(n) | Err(n)` share their variable, which is no older than the `first`.
        let shared = (self.scopes.find_exactly(&name.ident)).filter(|var| *var >= first);
        let var = shared.unwrap_or_else(|| self.declare(name.ident.clone()));
        match name.by_ref {
            Some(_) => {
                self.program[var].shape =
                    Shape::reference(Shape::Unknown, name.mutability.is_some())
            }
            None => self.program[var].mutable = name.mutability.is_some(),
        }
        name.ident = self.program.mention_at(var, name.ident.span());
    }

    /// Passes on to the bindings what the value's shape, or the pattern's type, says about them.
    fn give_shapes(&mut self, pat: &Pat, shape: &Shape) {
        let written_type = match pat {
            Pat::Type(typed) => Some((*typed.ty).clone()),
            _ => None,
        };
        let shape = written_type.as_ref().map_or(shape.clone(), Shape::of_type);
        if let Some(var) = pattern::simple(pat) {
            (self.program[var].shape, self.program[var].written_type) = (shape, written_type);
            return;
        }
        let (vars, shape) = match (pattern::bare(pat), shape) {
            (_, Shape::Scalar) => (pattern::moved_by(pat), Shape::Scalar),
            // `for &n in &numbers`
            (Pat::Reference(it), Shape::Shared(target)) => {
                (Vec::from_iter(pattern::simple(&it.pat)), *target)
            }
            // Behind a `&mut` there may be a `&`, but a `Unique` is never taken to be `Copy`.
            (_, shape) if shape.is_reference() => {
                let reference = Shape::reference(Shape::Unknown, !shape.is_copy());
                (pattern::bound_by_default(pat), reference)
            }
            _ => return,
        };
        for var in vars {
            self.program[var].shape = shape.clone();
        }
    }

    /// Resolves a value that a pattern will bind.
    fn matched(&mut self, value: &mut Expr) -> Matched {
        let origin = (syntax::branches_mut(value).is_empty()).then(|| Rc::new(value.clone()));
        self.visit_expr_mut(value);
        // After `let rows = store.iter();`, it is left to rustc whether `rows.count()` consumes.
        let shape = match methods::starts_with_named_iterator(self.program, value) {
            true => Shape::Unknown,
            false => Shape::of(self.program, value),
        };
        let place = match &*value {
            Expr::Reference(it) => Place::of(self.program, &it.expr),
            value => Place::of(self.program, value),
        };
        let has_known_type =
            place.is_some_and(|it| !it.indexed && self.program[it.root.var].has_known_type);
        Matched {
            shape,
            origin,
            has_known_type,
        }
    }

    fn declare(&mut self, ident: syn::Ident) -> Var {
        let var = (self.program).declare(ident.clone(), Role::Named, Shape::Unknown);
        self.program[var].depth = self.depth;
        self.scopes.declare(&ident, var);
        var
    }

    /// A capitalised name is taken for a constant or a variant, unless it is used again and either
    /// stands in a pattern that cannot fail or a lint allows such variables.
    fn is_binding(&self, name: &syn::PatIdent, may_fail: bool) -> bool {
        let text = name.ident.to_string();
        let is_allowed = self.program.names.is_written("non_snake_case")
            && text != "None"
            && text != text.to_uppercase();
        name.mutability.is_some()
            || name.by_ref.is_some()
            || name.subpat.is_some()
            || !syntax::is_capitalised(&name.ident)
            || (is_allowed || !may_fail) && self.is_used_as_variable(&name.ident)
    }

    /// A unit struct in a pattern has usually been named before, as the value that it matches.
    fn is_used_as_variable(&self, name: &syn::Ident) -> bool {
        let is_parameter = self.blocks == 0;
        !self.program.names.is_free(&name.to_string())
            && (is_parameter || syntax::tokens::find(self.source.clone(), name).count() > 1)
    }

    /// Resolves a name that stands alone as an expression.
    fn name(&mut self, ident: &mut syn::Ident) {
        let Some(var) = self.scopes.find(ident) else {
            return self.program.names.note_free(ident);
        };
        let mention = ident.span();
        if !scopes::is_exact(&self.program[var].ident, ident) {
            (self.program.guesses).push(Guess::SameVariable { var, mention });
        }
        *ident = self.program.mention_at(var, mention);
    }

    /// A closure captures as the edition of whoever wrote its first token says, which has this `span`.
    fn doubt_edition(&mut self, span: Span) {
        if !self.program.edition.captures_whole()
            && (self.program.edition_is_given || scopes::is_from_macro(span))
        {
            self.program.guesses.push(Guess::PreciseClosure(span));
        }
    }

    fn unsupported(&mut self, span: Span) {
        let message = "`#[suspend]` does not know this syntax: move it into a function of its own";
        self.program.refuse(span, message);
    }
}

impl VisitMut for Resolver<'_> {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let source = items::has_items(block).then(|| block.to_token_stream());
        let macros_before = self.unknown_macros;
        self.blocks += 1;
        self.scoped(|this| {
            let mut rest = VecDeque::from(take(&mut block.stmts));
            while let Some(stmt) = rest.pop_front() {
                match this.statement_macro(stmt, &mut rest) {
                    Some(Stmt::Item(item)) => block.stmts.extend(this.item(item)),
                    Some(mut stmt) => {
                        this.visit_stmt_mut(&mut stmt);
                        this.export(&stmt);
                        block.stmts.push(stmt);
                    }
                    None => {}
                }
            }
        });
        self.blocks -= 1;
        if let Some(source) = source {
            self.doubt_hiding(block, &source);
            self.hoist_items(block, &source, self.unknown_macros - macros_before);
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        pattern::rewrite(&mut local.pat, |part| {
            if let (Pat::Macro(call), 0) = (part, self.depth) {
                let message =
                    "`#[suspend]` cannot see what this macro binds: write the pattern itself";
                self.program.refuse(call.mac.bang_token.span, message);
            }
            true
        });
        let Some(init) = &mut local.init else {
            self.bind(&mut local.pat, &Matched::default(), false);
            for var in pattern::bindings(&local.pat) {
                self.program[var].deferred = true;
            }
            return;
        };
        let value = self.matched(&mut init.expr);
        if let Pat::Type(typed) = &local.pat {
            self.expect(&mut init.expr, &typed.ty);
        }
        if let Some((_, otherwise)) = &mut init.diverge {
            self.visit_expr_mut(otherwise);
        }
        self.bind(&mut local.pat, &value, init.diverge.is_some());
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.name(&mut path.path.segments[0].ident);
            }
            Expr::Macro(call) => {
                *expr = self.expression_macro(&call.mac);
                self.visit_expr_mut(expr);
            }
            Expr::Assign(assignment) if assign::destructures(&assignment.left) => {
                *expr = self.destructuring_assignment(assignment);
                self.visit_expr_mut(expr);
            }
            Expr::Closure(closure) => self.enclosed(closure.or1_token.span, |this| {
                for input in &mut closure.inputs {
                    this.bind(input, &Matched::default(), false);
                }
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::Async(it) => self.enclosed(it.async_token.span, |this| {
                this.visit_block_mut(&mut it.block)
            }),
            Expr::Let(test) => {
                let value = self.matched(&mut test.expr);
                self.bind(&mut test.pat, &value, true);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                if let Some((_, otherwise)) = &mut branch.else_branch {
                    self.visit_expr_mut(otherwise);
                }
            }
            Expr::Match(choice) => {
                let value = self.matched(&mut choice.expr);
                self.program
                    .variants
                    .extend(pattern::bare_variants(&choice.arms));
                for arm in &mut choice.arms {
                    self.scoped(|this| {
                        this.bind(&mut arm.pat, &value, true);
                        this.visit_arm_mut(arm);
                    });
                }
            }
            Expr::Loop(repeat) => {
                let gives =
                    |inner: &Expr| matches!(inner, Expr::Break(jump) if jump.expr.is_some());
                let valued = query::contains(&repeat.body, gives);
                self.loop_body(&repeat.label, valued, &mut repeat.body);
            }
            Expr::While(repeat) => self.scoped(|this| {
                this.visit_expr_mut(&mut repeat.cond);
                this.loop_body(&repeat.label, false, &mut repeat.body);
            }),
            Expr::ForLoop(repeat) => {
                let mut item = self.matched(&mut repeat.expr);
                item.shape = item.shape.item();
                self.program.tag(&mut repeat.attrs, String::new());
                self.scoped(|this| {
                    this.bind(&mut repeat.pat, &item, false);
                    this.loop_body(&repeat.label, false, &mut repeat.body);
                });
            }
            Expr::Await(wait) if self.depth == 0 => {
                // The label's doc comment quotes the await as it was written.
                let text = syntax::text::short(wait.to_token_stream());
                self.program.tag(&mut wait.attrs, text);
                self.visit_expr_mut(&mut wait.base);
            }
            Expr::Call(call) => {
                let name = syntax::ident_of(&call.func).filter(|it| self.scopes.find(it).is_none());
                (self.program.guesses).extend(name.cloned().map(Guess::NotDeclared));
                visit_mut::visit_expr_call_mut(self, call);
            }
            Expr::Const(_) => {}
            // A `;` on its own.
            Expr::Verbatim(tokens) if tokens.is_empty() => *expr = syn::parse_quote!(()),
            Expr::Yield(_) | Expr::TryBlock(_) | Expr::Verbatim(_) => {
                self.unsupported(syntax::own_span(expr))
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    // The passes tell labels apart by their spelling, where rustc also goes by who wrote them.
    fn visit_lifetime_mut(&mut self, label: &mut syn::Lifetime) {
        self.label(label);
    }

    // No variable can be used in these.
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
