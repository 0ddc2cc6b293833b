//! Who is declared, used and awaited where in one body, as far as the syntax tells.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, FnArg, Ident, Pat, Signature, Type, UnOp};

use super::exits::{self, Exit};
use super::extent::Extent;
use super::macros::{self, Arguments, Branch};

/// The variables of a body, each use of them, and each place where the body waits.
#[derive(Default)]
pub struct Outline {
    /// The parameters, and then the variables in the order of their declarations.
    pub bindings: Vec<Binding>,
    /// Each use of one of those, also in closures and `async` blocks, in the order of the source.
    pub mentions: Vec<Mention>,
    /// Its own awaits and macro calls, without those of closures and `async` blocks.
    pub waits: Vec<Wait>,
    /// Each value that is stored in a variable: the variable, and the expression.
    pub stores: Vec<(usize, Extent)>,
    /// Its own `break`s.
    pub breaks: Vec<Extent>,
    /// Each `loop`, which unlike a `for` or a `while` does not end by itself.
    pub endless: Vec<Extent>,
    /// What each `for` loop iterates over.
    pub iterated: Vec<Extent>,
    /// The variable that is declared or named at each place.
    named: HashMap<Extent, usize>,
    /// The positions in `mentions` of each variable's.
    by_binding: Vec<Vec<usize>>,
}

/// A variable or a parameter.
pub struct Binding {
    /// Its name, where it is declared.
    pub name: Ident,
    /// Its type, if the declaration is `name: Type`.
    pub written_type: Option<Type>,
    /// Its first value, if the declaration is `let name = value`.
    pub value: Option<Expr>,
    /// What it is an element of, if the declaration is `for name in source`.
    pub source: Option<Expr>,
    /// Whether it is a parameter.
    pub parameter: bool,
}

/// One use of a variable.
pub struct Mention {
    /// The variable, by its position in [`Outline::bindings`].
    pub binding: usize,
    /// The name, or the format string that holds it.
    pub extent: Extent,
    /// What is done with it.
    pub usage: Usage,
}

/// What is done with a variable, or with a field of it.
#[derive(Clone, PartialEq)]
pub enum Usage {
    /// It is moved or copied whole.
    Value,
    /// A field or an element is read or written.
    Part,
    /// `&x`, or an argument of a macro that formats.
    Borrow,
    /// `&mut x`.
    BorrowMut,
    /// `*x`.
    Deref,
    /// The method of this name is called on it.
    Receiver(String),
    /// `x()`, by the body itself.
    Called,
    /// `pin!(x)`, which hides it behind a pointer of the same name.
    Pinned,
}

/// An `.await`, or a macro that may hold one.
pub struct Wait {
    /// The keyword, or the macro's name.
    pub at: Extent,
    /// The whole expression.
    pub extent: Extent,
    /// The awaited expression, or the futures or arguments of the macro.
    pub futures: Vec<Expr>,
    /// For a `select!`, the handler of each of `futures`. For all else, nothing.
    pub handlers: Vec<Extent>,
    /// How each of `handlers` ends. For an `.await`, how the code goes on if that gives an `Err`.
    pub exits: Vec<Exit>,
    /// The macro's name.
    pub macro_name: Option<String>,
    /// Whether it is an `.await`, or has one among its tokens.
    pub has_await: bool,
    /// The loops around it, outermost first.
    pub loops: Vec<Extent>,
}

impl Outline {
    /// That of a function.
    pub fn of(signature: &Signature, body: &Block) -> Outline {
        let mut walker = Walker::default();
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(receiver) => {
                    let name = Ident::new("self", receiver.self_token.span);
                    walker.declare(name, Some(&receiver.ty), None);
                }
                FnArg::Typed(typed) => walker.bind(&Pat::Type(typed.clone()), None),
            }
        }
        for binding in &mut walker.outline.bindings {
            binding.parameter = true;
        }
        walker.visit_block(body);
        let mut outline = walker.outline;
        outline.mentions.sort_by_key(|it| it.extent);
        outline.by_binding = vec![Vec::new(); outline.bindings.len()];
        for (index, mention) in outline.mentions.iter().enumerate() {
            outline
                .named
                .entry(mention.extent)
                .or_insert(mention.binding);
            outline.by_binding[mention.binding].push(index);
        }
        // `let result = timeout(..).await;` may be tested by a later statement.
        let of_variable = |(at, exit): (Extent, Exit)| {
            let value = outline.bindings[*outline.named.get(&at)?].value.as_ref()?;
            Some((exits::tested(value)?, exit))
        };
        let mut later = Vec::from_iter(walker.failures.into_iter().filter_map(of_variable));
        later.sort();
        let later: HashMap<_, _> = later.into_iter().collect();
        for wait in outline.waits.iter_mut().filter(|it| it.exits.is_empty()) {
            wait.exits.extend(later.get(&wait.at));
        }
        outline
    }

    /// The variable that is declared or named at `span`.
    pub fn binding_at(&self, span: Span) -> Option<usize> {
        self.named.get(&span.into()).copied()
    }

    /// The variable that an expression consists of.
    pub fn variable(&self, expression: &Expr) -> Option<usize> {
        match expression {
            Expr::Path(path) => self.binding_at(path.path.get_ident()?.span()),
            _ => None,
        }
    }

    /// The uses of one variable.
    pub fn mentions_of(&self, binding: usize) -> impl Iterator<Item = &Mention> {
        (self.by_binding[binding].iter()).map(|&index| &self.mentions[index])
    }

    /// The uses of any variable within `extent`.
    pub fn mentions_in(&self, extent: Extent) -> impl Iterator<Item = &Mention> {
        let first = (self.mentions).partition_point(|each| each.extent.start < extent.start);
        (self.mentions[first..].iter()).take_while(move |each| extent.contains(each.extent))
    }

    /// The await or the macro whose keyword or name is at `span`.
    pub fn wait_at(&self, span: Span) -> Option<&Wait> {
        let at = Extent::from(span);
        self.waits.iter().find(|wait| wait.at == at)
    }

    /// Whether a variable may be used once `wait` is over: further down, or in a later turn of a loop.
    pub fn is_used_after(&self, binding: usize, wait: &Wait) -> bool {
        let declared = Extent::of(&self.bindings[binding].name);
        let repeated = wait.loops.iter().find(|each| !each.contains(declared));
        self.mentions_of(binding).any(|mention| {
            mention.extent.start >= wait.at.end
                || repeated.is_some_and(|each| each.contains(mention.extent))
        })
    }
}

impl Binding {
    /// Whether its declaration shows that it is a reference.
    pub fn is_reference(&self) -> bool {
        matches!(self.written_type, Some(Type::Reference(_)))
            || matches!(self.value, Some(Expr::Reference(_)))
    }
}

impl Wait {
    /// Whether `extent` is part of what is awaited.
    pub fn awaits(&self, extent: Extent) -> bool {
        (self.futures.iter()).any(|future| Extent::of(future).contains(extent))
    }
}

/// Methods that keep their argument in their receiver.
const STORING: [&str; 6] = ["push", "extend", "insert", "append", "put", "copy_from"];

#[derive(Default)]
struct Walker {
    outline: Outline,
    /// The names in scope, oldest first, and the variables that each has meant.
    in_scope: Vec<String>,
    meanings: HashMap<String, Vec<usize>>,
    /// How the code goes on if the `await` at this place gives an `Err`.
    failures: HashMap<Extent, Exit>,
    loops: Vec<Extent>,
    /// How many closures and `async` blocks are around this place.
    depth: usize,
}

impl Walker {
    fn declare(&mut self, name: Ident, written_type: Option<&Type>, value: Option<&Expr>) {
        let (index, text) = (self.outline.bindings.len(), name.unraw().to_string());
        self.meanings.entry(text.clone()).or_default().push(index);
        self.in_scope.push(text);
        self.outline.named.insert(name.span().into(), index);
        self.outline.bindings.push(Binding {
            name,
            written_type: written_type.cloned(),
            value: value.cloned(),
            source: None,
            parameter: false,
        });
    }

    /// Declares the variables of a pattern, which takes `value` apart.
    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>) {
        struct Names(Vec<Ident>);
        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                // `None` is a variant, and `A(x) | B(x)` declares one variable.
                let is_variant = pattern.ident.to_string().starts_with(char::is_uppercase);
                if !is_variant && !self.0.contains(&pattern.ident) {
                    self.0.push(pattern.ident.clone());
                }
                visit::visit_pat_ident(self, pattern);
            }
        }
        let (pattern, written_type) = match pattern {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            _ => (pattern, None),
        };
        let whole = matches!(pattern, Pat::Ident(name) if name.by_ref.is_none());
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        for name in names.0 {
            let store = value.map(|value| (self.outline.bindings.len(), Extent::of(value)));
            self.outline.stores.extend(store);
            self.declare(
                name,
                written_type.filter(|_| whole),
                value.filter(|_| whole),
            );
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.in_scope.len();
        visit(self);
        for name in self.in_scope.drain(outer..) {
            self.meanings.entry(name).or_default().pop();
        }
    }

    fn repeated(&mut self, extent: Extent, visit: impl FnOnce(&mut Self)) {
        self.loops.push(extent);
        self.scoped(visit);
        self.loops.pop();
    }

    fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        self.depth += 1;
        self.scoped(visit);
        self.depth -= 1;
    }

    fn mention(&mut self, name: &str, span: Span, usage: Usage) -> Option<usize> {
        let binding = *self.meanings.get(name)?.last()?;
        self.outline.mentions.push(Mention {
            binding,
            extent: span.into(),
            usage,
        });
        Some(binding)
    }

    /// Visits an expression that may be a variable or a part of one, and returns that variable.
    fn place(&mut self, expression: &Expr, usage: Usage) -> Option<usize> {
        let of_part = |usage| match usage {
            Usage::Value => Usage::Part,
            other => other,
        };
        match expression {
            Expr::Path(path) => {
                let name = path.path.get_ident()?;
                self.mention(&name.unraw().to_string(), name.span(), usage)
            }
            Expr::Paren(outer) => self.place(&outer.expr, usage),
            Expr::Field(field) => self.place(&field.base, of_part(usage)),
            Expr::Index(index) => {
                self.visit_expr(&index.index);
                self.place(&index.expr, of_part(usage))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.place(&unary.expr, Usage::Deref)
            }
            _ => {
                self.visit_expr(expression);
                None
            }
        }
    }

    fn assignment(&mut self, target: &Expr, value: &Expr) {
        self.visit_expr(value);
        let store = self.place(target, Usage::Part);
        (self.outline.stores).extend(store.map(|target| (target, Extent::of(value))));
    }

    fn wait(&mut self, at: Span, whole: Span, futures: Vec<Expr>) -> Option<&mut Wait> {
        if self.depth > 0 {
            return None;
        }
        self.outline.waits.push(Wait {
            at: at.into(),
            extent: whole.into(),
            futures,
            handlers: Vec::new(),
            exits: Vec::from_iter(self.failures.remove(&at.into())),
            macro_name: None,
            has_await: true,
            loops: self.loops.clone(),
        });
        self.outline.waits.last_mut()
    }

    fn branch(&mut self, branch: &Branch) {
        self.scoped(|walker| {
            branch.condition.iter().for_each(|it| walker.visit_expr(it));
            if let Some((pattern, future)) = &branch.head {
                walker.visit_expr(future);
                walker.bind_part(pattern, future);
            }
            walker.visit_expr(&branch.handler);
        });
    }

    /// Declares variables that get something out of `source`, and not its own value.
    fn bind_part(&mut self, pattern: &Pat, source: &Expr) {
        let first = self.outline.bindings.len();
        self.bind(pattern, Some(source));
        for binding in &mut self.outline.bindings[first..] {
            binding.value = None;
        }
    }

    /// Takes each name among the tokens of an unknown macro for a use.
    fn tokens(&mut self, tokens: TokenStream) {
        let mut after_dot = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.tokens(group.stream()),
                TokenTree::Ident(name) if !after_dot => {
                    self.mention(&name.unraw().to_string(), name.span(), Usage::Part);
                }
                TokenTree::Literal(literal) => self.format_string(literal),
                _ => {}
            }
            after_dot = matches!(&token, TokenTree::Punct(dot) if dot.as_char() == '.');
        }
    }

    /// `"{name}"` and `"{name:?}"` borrow `name`.
    fn format_string(&mut self, literal: &proc_macro2::Literal) {
        let text = literal.to_string().replace("{{", "");
        for hole in text.split('{').skip(1) {
            let name = hole.split(['}', ':']).next().unwrap_or_default();
            self.mention(name, literal.span(), Usage::Borrow);
        }
    }
}

impl Visit<'_> for Walker {
    fn visit_block(&mut self, block: &Block) {
        self.scoped(|walker| visit::visit_block(walker, block));
    }

    fn visit_local(&mut self, local: &syn::Local) {
        self.failures.extend(exits::of_local(local));
        local.init.iter().for_each(|it| self.visit_local_init(it));
        self.bind(&local.pat, local.init.as_ref().map(|init| &*init.expr));
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.failures.extend(exits::on_failure(expression));
        match expression {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => {
                self.place(expression, Usage::Value);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.place(expression, Usage::Value);
            }
            Expr::Reference(reference) => {
                let usage = (reference.mutability).map_or(Usage::Borrow, |_| Usage::BorrowMut);
                self.place(&reference.expr, usage);
            }
            Expr::Assign(assign) => self.assignment(&assign.left, &assign.right),
            Expr::Binary(sum) if matches!(sum.op, BinOp::AddAssign(_)) => {
                self.assignment(&sum.left, &sum.right);
            }
            Expr::MethodCall(call) => {
                let method = call.method.to_string();
                let stores = STORING.iter().any(|start| method.starts_with(start));
                let receiver = self.place(&call.receiver, Usage::Receiver(method));
                for argument in &call.args {
                    self.visit_expr(argument);
                    let store = receiver.filter(|_| stores);
                    (self.outline.stores).extend(store.map(|it| (it, Extent::of(argument))));
                }
            }
            Expr::Call(call) if self.depth == 0 => {
                self.place(&call.func, Usage::Called);
                call.args.iter().for_each(|it| self.visit_expr(it));
            }
            Expr::Await(outer) => {
                self.visit_expr(&outer.base);
                let futures = vec![(*outer.base).clone()];
                self.wait(outer.await_token.span, outer.span(), futures);
            }
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.bind(&test.pat, Some(&test.expr));
            }
            Expr::If(choice) => {
                self.scoped(|walker| {
                    walker.visit_expr(&choice.cond);
                    walker.visit_block(&choice.then_branch);
                });
                (choice.else_branch.iter()).for_each(|(_, other)| self.visit_expr(other));
            }
            Expr::Match(choice) => {
                self.visit_expr(&choice.expr);
                for arm in &choice.arms {
                    self.scoped(|walker| {
                        walker.bind(&arm.pat, Some(&choice.expr));
                        arm.guard.iter().for_each(|(_, it)| walker.visit_expr(it));
                        walker.visit_expr(&arm.body);
                    });
                }
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.outline.iterated.push(Extent::of(&repeat.expr));
                let (start, end) = (Extent::of(&repeat.pat).start, Extent::of(&repeat.body).end);
                // What is iterated over is computed once, so an await in it is not repeated.
                self.repeated(Extent { start, end }, |walker| {
                    walker.bind_part(&repeat.pat, &repeat.expr);
                    let only = walker.outline.bindings.last_mut();
                    if let Some(only) =
                        only.filter(|it| Extent::of(&it.name).end == Extent::of(&repeat.pat).end)
                    {
                        only.source = Some((*repeat.expr).clone());
                    }
                    walker.visit_block(&repeat.body);
                });
            }
            Expr::While(_) | Expr::Loop(_) => {
                let extent = Extent::of(expression);
                (self.outline.endless)
                    .extend(matches!(expression, Expr::Loop(_)).then_some(extent));
                self.repeated(extent, |walker| visit::visit_expr(walker, expression));
            }
            Expr::Break(_) if self.depth == 0 => {
                self.outline.breaks.push(Extent::of(expression));
                visit::visit_expr(self, expression);
            }
            Expr::Closure(closure) => self.nested(|walker| {
                closure.inputs.iter().for_each(|it| walker.bind(it, None));
                walker.visit_expr(&closure.body);
            }),
            Expr::Async(block) => self.nested(|walker| walker.visit_block(&block.block)),
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = macros::name(call);
        let (mut futures, mut handlers, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        match Arguments::of(call) {
            Arguments::Select(branches) => {
                for branch in branches {
                    self.branch(&branch);
                    if let Some((_, future)) = branch.head {
                        futures.push(future);
                        handlers.push(Extent::of(&branch.handler));
                        exits.push(Exit::of(&branch.handler));
                    }
                }
            }
            Arguments::List(list) => {
                let mut usage = match name.as_str() {
                    "pin" | "pin_mut" => Usage::Pinned,
                    "write" | "writeln" | "assert_eq" | "assert_ne" => Usage::Borrow,
                    _ => Usage::Value,
                };
                for argument in &list {
                    // What follows a format string is borrowed.
                    if let Expr::Lit(literal) = argument
                        && let syn::Lit::Str(text) = &literal.lit
                        && name != "vec"
                    {
                        self.format_string(&text.token());
                        usage = Usage::Borrow;
                    }
                    self.place(argument, usage.clone());
                }
                futures = list;
            }
            Arguments::Unknown => self.tokens(call.tokens.clone()),
        }
        let at = (call.path.segments.last()).map_or(call.span(), |last| last.ident.span());
        if let Some(wait) = self.wait(at, call.span(), futures) {
            (wait.handlers, wait.exits) = (handlers, exits);
            wait.macro_name = Some(name);
            wait.has_await = (macros::words(call.tokens.clone()).iter()).any(|it| it == "await");
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
