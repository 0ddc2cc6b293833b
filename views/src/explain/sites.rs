//! The calls that run when a body does: not those of its `async` blocks, nor of closures that it
//! only hands on.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Meta, Pat, Stmt};

use super::subject::Subject;
use crate::source::{Extent, Imports, MacroArguments, Position, conditions, last_name, lists};

/// Methods of std's iterators, `Option`, `Result` and collections, which run their closure on the
/// caller's thread.
const RUN_AT_ONCE: &str = "all and_modify and_then any catch_unwind filter filter_map find find_map flat_map fold \
    for_each from_fn get_or_init get_or_insert_with in_scope inspect inspect_err is_none_or is_ok_and \
    is_some_and call_once map map_err map_or map_or_else map_while max_by max_by_key min_by \
    min_by_key ok_or_else or_else or_insert_with partition position reduce repeat_with retain \
    scan skip_while sort_by sort_by_cached_key sort_by_key take_while then try_fold try_for_each \
    unwrap_or_else with with_borrow with_borrow_mut";

/// Methods that give what a `Result` or an `Option` holds.
pub const UNWRAPPING: &str = "context expect map_err ok unwrap unwrap_or_else with_context";

/// One call.
pub struct Site {
    /// The call, or the path alone where a function is passed, as in `.map(fs::read)`.
    pub call: Expr,
    /// The function's full path, or the method's name.
    pub name: String,
    /// That name in the source.
    pub at: Extent,
    /// The whole call.
    pub extent: Extent,
    /// The inside of each `#[cfg]` on the statements and arms around it.
    pub conditions: Vec<Meta>,
    /// Whether `.await` follows it.
    pub is_awaited: bool,
    /// Whether `?`, `.unwrap()` or a pattern such as `Ok(x)` takes it apart, so that it gives no future.
    pub is_unwrapped: bool,
    /// Where its result is dropped, if a variable or a borrowed temporary holds that.
    pub held_until: Option<Position>,
    /// That variable.
    pub holder: Option<usize>,
}

impl Site {
    /// The receiver, if it calls a method that takes nothing else.
    pub fn lone_receiver(&self) -> Option<&Expr> {
        match &self.call {
            Expr::MethodCall(call) if call.args.is_empty() => Some(&call.receiver),
            _ => None,
        }
    }
}

/// Those of one body. `runs` tells whether a call runs the closure that is its argument at an index.
pub fn of(subject: &Subject, runs: &dyn Fn(&Expr, usize) -> bool) -> Vec<Site> {
    let function = subject.body.function;
    let mut finder = Finder {
        subject,
        runs,
        imports: function.context.imports.clone(),
        conditions: Vec::new(),
        block_end: (0, 0),
        temporaries_end: (0, 0),
        closures: HashSet::new(),
        found: Vec::new(),
    };
    finder.visit_block(&function.item.block);
    finder.found.sort_by_key(|site| site.at);
    finder.found
}

struct Finder<'a> {
    subject: &'a Subject<'a>,
    runs: &'a dyn Fn(&Expr, usize) -> bool,
    imports: Imports,
    conditions: Vec<Meta>,
    block_end: Position,
    /// Where a temporary that is made here is dropped.
    temporaries_end: Position,
    /// The variables whose closures have been visited.
    closures: HashSet<usize>,
    found: Vec<Site>,
}

impl Finder<'_> {
    fn add(&mut self, call: &Expr, name: String, at: Extent) {
        self.found.push(Site {
            call: call.clone(),
            name,
            at,
            extent: Extent::of(call),
            conditions: self.conditions.clone(),
            is_awaited: false,
            is_unwrapped: false,
            held_until: None,
            holder: None,
        });
    }

    /// The site of an expression that has just been visited, if that is a call.
    fn site(&mut self, call: &Expr) -> Option<&mut Site> {
        let at = match call {
            Expr::MethodCall(call) => Extent::of(&call.method),
            Expr::Call(call) => Extent::of(&call.func),
            _ => return None,
        };
        self.found.iter_mut().rfind(|site| site.at == at)
    }

    /// Notes that the result of the call in `value` lives until `end`.
    fn hold(&mut self, value: &Expr, end: Position, holder: Option<usize>) {
        if let Some(site) = self.site(bare(value)) {
            (site.held_until, site.holder) = (Some(end), holder);
        }
    }

    fn unwrap(&mut self, call: &Expr) {
        (self.site(call).into_iter()).for_each(|it| it.is_unwrapped = true);
    }

    /// `let guard = value`, or `let Ok(guard) = value`.
    fn bind(&mut self, pattern: &Pat, value: &Expr, end: Position) {
        match pattern {
            Pat::Ident(it) => {
                self.hold(value, end, self.subject.outline.binding_at(it.ident.span()))
            }
            Pat::Type(it) => self.bind(&it.pat, value, end),
            Pat::TupleStruct(it) if it.elems.len() == 1 => {
                self.unwrap(value);
                self.bind(&it.elems[0], value, end);
            }
            _ => {}
        }
    }

    /// Visits an expression whose temporaries are dropped at the end of `last`.
    fn until(&mut self, last: &impl syn::spanned::Spanned, expression: &Expr) {
        let outer = std::mem::replace(&mut self.temporaries_end, Extent::of(last).end);
        self.visit_expr(expression);
        self.temporaries_end = outer;
    }

    /// The temporaries of `if let` last through its block, and those of a plain `if` do not.
    fn condition(&mut self, condition: &Expr, block: &syn::Block) {
        match condition {
            Expr::Let(test) => {
                self.until(block, &test.expr);
                self.bind(&test.pat, &test.expr, Extent::of(block).end);
            }
            _ => self.until(condition, condition),
        }
        self.visit_block(block);
    }

    /// Visits what is called here: a closure, a variable that holds one, or a function's path.
    fn run(&mut self, function: &Expr) {
        let outline = &self.subject.outline;
        match (function, outline.variable(function)) {
            (Expr::Closure(it), _) if it.asyncness.is_none() => self.until(&it.body, &it.body),
            (Expr::Paren(it), _) => self.run(&it.expr),
            (Expr::Reference(it), _) => self.run(&it.expr),
            (_, Some(variable)) => {
                if let Some(closure @ Expr::Closure(_)) = &outline.bindings[variable].value
                    && self.closures.insert(variable)
                {
                    self.run(closure);
                }
            }
            (Expr::Path(it), None) => {
                self.add(function, self.imports.resolve(&it.path), Extent::of(it));
            }
            _ => self.visit_expr(function),
        }
    }

    fn arguments<'e>(&mut self, call: &Expr, name: &str, all: impl Iterator<Item = &'e Expr>) {
        for (index, argument) in all.enumerate() {
            let may_run = matches!(
                argument,
                Expr::Closure(_) | Expr::Path(_) | Expr::Reference(_)
            );
            match may_run && (lists(RUN_AT_ONCE, name) || (self.runs)(call, index)) {
                true => self.run(argument),
                false => self.visit_expr(argument),
            }
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) if self.subject.outline.variable(&call.func).is_none() => {
                    self.arguments(expression, &last_name(&path.path), call.args.iter());
                    self.add(
                        expression,
                        self.imports.resolve(&path.path),
                        Extent::of(path),
                    );
                }
                function => {
                    call.args.iter().for_each(|it| self.visit_expr(it));
                    self.run(function);
                }
            },
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                self.visit_expr(&call.receiver);
                if lists(UNWRAPPING, &name) {
                    // A future has a `map_err` too.
                    let site = self.site(&call.receiver).filter(|_| name != "map_err");
                    site.into_iter().for_each(|it| it.is_unwrapped = true);
                } else if !lists("and_then is_err is_ok map map_or map_or_else", &name) {
                    self.hold(&call.receiver, self.temporaries_end, None);
                }
                self.arguments(expression, &name, call.args.iter());
                self.add(expression, name, Extent::of(&call.method));
            }
            Expr::Field(syn::ExprField { base, .. })
            | Expr::Index(syn::ExprIndex { expr: base, .. })
            | Expr::Unary(syn::ExprUnary { expr: base, .. }) => {
                visit::visit_expr(self, expression);
                self.hold(base, self.temporaries_end, None);
            }
            Expr::Await(outer) => {
                self.visit_expr(&outer.base);
                (self.site(&outer.base).into_iter()).for_each(|it| it.is_awaited = true);
            }
            Expr::Try(outer) => {
                self.visit_expr(&outer.expr);
                self.unwrap(&outer.expr);
            }
            Expr::If(it) => {
                self.condition(&it.cond, &it.then_branch);
                (it.else_branch.iter()).for_each(|(_, other)| self.until(other, other));
            }
            Expr::Match(it) => {
                visit::visit_expr(self, expression);
                if it
                    .arms
                    .iter()
                    .any(|arm| matches!(arm.pat, Pat::TupleStruct(_)))
                {
                    self.unwrap(&it.expr);
                }
            }
            Expr::While(it) => self.condition(&it.cond, &it.body),
            Expr::Binary(it) if matches!(it.op, syn::BinOp::And(_) | syn::BinOp::Or(_)) => {
                self.until(&it.left, &it.left);
                self.until(&it.right, &it.right);
            }
            // The value is computed first, so a guard in the target is not held meanwhile.
            Expr::Assign(it) => {
                self.until(&it.left, &it.left);
                self.visit_expr(&it.right);
            }
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        let outer = self.conditions.len();
        self.conditions.extend(conditions(&arm.attrs));
        arm.guard.iter().for_each(|(_, it)| self.until(it, it));
        self.until(&arm.body, &arm.body);
        self.conditions.truncate(outer);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = (self.imports.clone(), self.block_end);
        self.imports.add_block(block);
        self.block_end = Extent::from(block.brace_token.span.close()).end;
        for statement in &block.stmts {
            let outer = self.conditions.len();
            self.conditions.extend(conditions(&attributes(statement)));
            self.visit_stmt(statement);
            self.conditions.truncate(outer);
        }
        (self.imports, self.block_end) = outer;
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => {
                let Some(init) = &local.init else { return };
                self.until(&init.expr, &init.expr);
                init.diverge.iter().for_each(|(_, it)| self.until(it, it));
                self.bind(&local.pat, &init.expr, self.block_end);
            }
            Stmt::Expr(expression, _) => self.until(expression, expression),
            Stmt::Macro(call) => self.visit_macro(&call.mac),
            Stmt::Item(_) => {}
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        // Only the macro knows how long the temporaries of its arguments last.
        let outer = std::mem::take(&mut self.temporaries_end);
        MacroArguments::visit(call, self);
        self.temporaries_end = outer;
    }
}

/// Each kind of expression keeps them in a field of its own, so they are read from the tokens.
fn attributes(statement: &Stmt) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    (leading.parse2(statement.to_token_stream())).unwrap_or_default()
}

/// `a.lock()` for `a.lock().await?` and `a.lock().unwrap()`.
pub fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Await(it) => bare(&it.base),
        Expr::Try(it) => bare(&it.expr),
        Expr::Paren(it) => bare(&it.expr),
        Expr::Group(it) => bare(&it.expr),
        Expr::MethodCall(it) if lists(UNWRAPPING, &it.method.to_string()) => bare(&it.receiver),
        _ => expression,
    }
}
