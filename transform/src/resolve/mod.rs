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

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Stmt};

use crate::ir::Shape;
use crate::ir::marker::{Definition, Exit};
use crate::ir::{Guess, Program, Role, Var};
use crate::ir::{pattern, query};
use crate::parse::Function;
use crate::syntax;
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
        may_fail: true,
        loops: Vec::new(),
        definitions: Vec::new(),
        local_macros: Vec::new(),
        items: Vec::new(),

        inner_items: Vec::new(),
        unknown_macros: 0,
        is_before_await: false,
    };
    let parameters = function
        .parameters
        .iter()
        .map(|parameter| resolver.parameter(parameter));
    let parameters = parameters.collect();
    let mut body = function.body.clone();
    resolver.visit_block_mut(&mut body);
    resolver.check_inner_items();
    let items = resolver.items;
    Resolved {
        parameters,
        body,
        items,
    }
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
    /// The pattern that is being read may fail to match.
    may_fail: bool,
    loops: Vec<Exit>,
    definitions: Vec<Definition>,
    /// The names of the function's own macros, which mean what the user says.
    local_macros: Vec<syn::Ident>,
    items: Vec<syn::Item>,

    /// The names of the items that come from inner blocks, each with how many unknown macros that
    /// block has.
    inner_items: Vec<(syn::Ident, usize)>,
    unknown_macros: usize,
    /// The macro that is being read is a statement, which something that may await follows.
    is_before_await: bool,
}

impl Resolver<'_> {
    fn parameter(&mut self, parameter: &crate::parse::Parameter) -> Parameter {
        let (mut pat, shape) = (parameter.pat.clone(), Shape::of_type(&parameter.ty));
        let named = matches!(&pat, Pat::Ident(name) if name.ident == parameter.name);
        let argument = (!named).then(|| {
            self.program
                .declare(parameter.name.clone(), Role::Argument, shape.clone())
        });
        self.bind(&mut pat, shape, None);
        let var = argument.or(pattern::simple(&pat)).unwrap_or_else(|| {
            let message = "`#[suspend]` takes this name for a constant: start it in lower case";
            self.program.refuse(parameter.name.span(), message);
            self.program
                .declare(parameter.name.clone(), Role::Argument, Shape::Unknown)
        });
        self.program[var].written_type = Some(parameter.ty.clone());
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

    /// Resolves the body of a closure or of an `async` block.
    fn enclosed(&mut self, inside: impl FnOnce(&mut Self)) {
        let loops = std::mem::take(&mut self.loops);
        self.depth += 1;
        self.scoped(inside);
        self.depth -= 1;
        self.loops = loops;
    }

    fn loop_body(&mut self, label: &Option<syn::Label>, valued: bool, body: &mut syn::Block) {
        let label = label.as_ref().map(|label| label.name.clone());
        self.loops.push(Exit { label, valued });
        self.visit_block_mut(body);
        self.loops.pop();
    }

    /// Declares the bindings of a pattern that takes apart a value of this shape.
    fn bind(&mut self, pat: &mut Pat, shape: Shape, origin: Option<TokenStream>) {
        self.may_fail = false;
        self.declare_all(pat, shape, origin);
        self.may_fail = true;
    }

    fn declare_all(&mut self, pat: &mut Pat, shape: Shape, origin: Option<TokenStream>) {
        let written_type = pattern::written_type(pat).cloned();
        let shape = written_type.as_ref().map_or(shape, Shape::of_type);
        let first = self.program.variables.len();
        Binder {
            resolver: self,
            first,
        }
        .visit_pat_mut(pat);
        let whole = pattern::simple(pat);
        pattern::each_binding(pat, &mut |var, binding| {
            let variable = &mut self.program[var];
            variable.origin = origin.clone();
            if whole.is_some() {
                (variable.shape, variable.written_type) = (shape.clone(), written_type.clone());
            } else if binding.by_ref.is_some() {
                variable.shape = Shape::reference(Shape::Unknown, binding.mutability.is_some());
            } else if shape == Shape::Scalar {
                variable.shape = Shape::Scalar;
            }
        });
        // Behind a `&mut` there may be a `&`, but a `Unique` is never taken to be `Copy`.
        if shape.is_reference() && whole.is_none() {
            for var in pattern::bound_by_default(pat) {
                self.program[var].shape = Shape::reference(Shape::Unknown, !shape.is_copy());
            }
        }
        if let (Pat::Reference(reference), Shape::Shared(target)) = (pattern::bare(pat), shape)
            && let Some(var) = pattern::simple(&reference.pat)
        {
            self.program[var].shape = *target;
        }
    }

    /// The same for a pattern that may fail.
    fn test(&mut self, pat: &mut Pat, shape: Shape, origin: Option<TokenStream>) {
        self.declare_all(pat, shape, origin);
        for var in pattern::bindings(pat) {
            self.program[var].refutable = true;
        }
    }

    /// Resolves a value that a pattern will bind, and gives its shape and its source.
    fn matched(&mut self, value: &mut Expr) -> (Shape, Option<TokenStream>) {
        let is_construct = !syntax::branches_mut(value).is_empty();
        let origin = (!is_construct).then(|| value.to_token_stream());
        self.visit_expr_mut(value);
        (Shape::of(self.program, value), origin)
    }

    fn declare(&mut self, ident: syn::Ident) -> Var {
        let var = self
            .program
            .declare(ident.clone(), Role::Named, Shape::Unknown);
        self.program[var].depth = self.depth;
        self.scopes.declare(&ident, var);
        var
    }

    /// A capitalised name is taken for a constant or a variant, unless it is used again and either
    /// stands in a pattern that cannot fail or a lint allows such variables.
    fn is_binding(&self, name: &syn::PatIdent) -> bool {
        let text = name.ident.to_string();
        let is_allowed = self.program.names.is_written("non_snake_case")
            && text != "None"
            && text != text.to_uppercase();
        name.mutability.is_some()
            || name.by_ref.is_some()
            || name.subpat.is_some()
            || !syntax::is_capitalised(&name.ident)
            || (is_allowed || !self.may_fail) && self.is_used_as_variable(&name.ident)
    }

    /// A unit struct in a pattern has usually been named before, as the value that it matches.
    fn is_used_as_variable(&self, name: &syn::Ident) -> bool {
        let is_parameter = self.blocks == 0;
        !self.program.names.is_free(&name.to_string())
            && (is_parameter || items::count(self.source.clone(), name) > 1)
    }

    fn doubt_edition(&mut self, expr: &Expr) {
        let span = match expr {
            Expr::Closure(closure) => closure.or1_token.span,
            Expr::Async(block) => block.async_token.span,
            _ => return,
        };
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
            let mut rest = std::collections::VecDeque::from(std::mem::take(&mut block.stmts));
            while let Some(stmt) = rest.pop_front() {
                match this.statement_macro(stmt, &mut rest) {
                    Some(Stmt::Item(item)) => block.stmts.extend(this.item(item)),
                    Some(mut stmt) => {
                        this.visit_stmt_mut(&mut stmt);
                        let declared = this.declared_by_macro(&stmt);
                        block.stmts.push(stmt);
                        this.export(declared);
                    }
                    None => {}
                }
            }
        });
        self.blocks -= 1;
        if let Some(source) = source {
            self.hoist_items(block, source, self.unknown_macros - macros_before);
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let Some(init) = &mut local.init else {
            self.bind(&mut local.pat, Shape::Unknown, None);
            for var in pattern::bindings(&local.pat) {
                self.program[var].deferred = true;
            }
            return;
        };
        let (shape, origin) = self.matched(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            self.visit_expr_mut(otherwise);
        }
        match init.diverge {
            Some(_) => self.test(&mut local.pat, shape, origin),
            None => self.bind(&mut local.pat, shape, origin),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.doubt_edition(expr);
        match expr {
            Expr::Path(path) => {
                if let (None, Some(ident)) = (&path.qself, path.path.get_ident()) {
                    match self.scopes.find(ident) {
                        Some(var) => {
                            let mention = ident.span();
                            if !scopes::is_exact(&self.program[var].ident, ident) {
                                self.program
                                    .guesses
                                    .push(Guess::SameVariable { var, mention });
                            }
                            path.path = self.program.mention_at(var, mention).into();
                        }
                        None => self.program.names.note_free(ident),
                    }
                }
            }
            Expr::Macro(call) => {
                *expr = self.expression_macro(&call.mac);
                self.visit_expr_mut(expr);
            }
            Expr::Assign(assignment) if assign::destructures(&assignment.left) => {
                *expr = self.destructuring_assignment(assignment);
                self.visit_expr_mut(expr);
            }
            Expr::Closure(closure) => self.enclosed(|this| {
                closure
                    .inputs
                    .iter_mut()
                    .for_each(|input| this.bind(input, Shape::Unknown, None));
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::Async(block) => self.enclosed(|this| this.visit_block_mut(&mut block.block)),
            Expr::Let(test) => {
                let (shape, origin) = self.matched(&mut test.expr);
                self.test(&mut test.pat, shape, origin);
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
                let (shape, origin) = self.matched(&mut choice.expr);
                for arm in &mut choice.arms {
                    self.scoped(|this| {
                        this.test(&mut arm.pat, shape.clone(), origin.clone());
                        arm.guard
                            .iter_mut()
                            .for_each(|(_, guard)| this.visit_expr_mut(guard));
                        this.visit_expr_mut(&mut arm.body);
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
                let (items, origin) = self.matched(&mut repeat.expr);
                self.program.tag(&mut repeat.attrs, String::new());
                self.scoped(|this| {
                    this.bind(&mut repeat.pat, items.item(), origin);
                    this.loop_body(&repeat.label, false, &mut repeat.body);
                });
            }
            Expr::Await(wait) if self.depth == 0 => {
                // The label's doc comment quotes the await as it was written.
                let text = syntax::text::short(wait.to_token_stream());
                self.program.tag(&mut wait.attrs, text);
                self.visit_expr_mut(&mut wait.base);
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

    // No variable can be named in these.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// Declares the bindings of one pattern.
struct Binder<'a, 'b> {
    resolver: &'a mut Resolver<'b>,
    /// The pattern's first variable. The alternatives of an or-pattern share theirs.
    first: usize,
}

impl VisitMut for Binder<'_, '_> {
    fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
        let resolver = &mut *self.resolver;
        if resolver.is_binding(name) {
            let shared = resolver
                .scopes
                .find_exactly(&name.ident)
                .filter(|var| var.0 >= self.first);
            let var = shared.unwrap_or_else(|| resolver.declare(name.ident.clone()));
            resolver.program[var].mutable = name.mutability.is_some() && name.by_ref.is_none();
            name.ident = resolver.program.mention_at(var, name.ident.span());
        } else if name.ident != "None" {
            resolver.program.guesses.push(Guess::Constant);
        }
        visit_mut::visit_pat_ident_mut(self, name);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        match pat {
            Pat::Macro(call) => self.resolver.pattern_macro(&call.mac),
            Pat::Verbatim(_) => self.resolver.unsupported(syn::spanned::Spanned::span(pat)),
            _ => visit_mut::visit_pat_mut(self, pat),
        }
    }
}
