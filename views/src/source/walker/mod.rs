//! The one walk over a body, which gives its [`Outline`].

mod calls;
mod macro_calls;
mod values;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;

use syn::visit::Visit;
use syn::{Block, Expr, FnArg, Ident, Meta, Pat, ReturnType, Signature, Stmt, Type};

use super::attributes;
use super::exits::Exit;
use super::extent::{Extent, Position};
use super::imports::{Imports, last_name, lists};
use super::outline::{Outline, Root, Usage, Value, Wait};

const NEVER: Position = (usize::MAX, 0);

impl Outline {
    /// That of a function, with paths as they are written.
    pub fn of(signature: &Signature, body: &Block) -> Outline {
        Outline::under(&Imports::default(), signature, body)
    }

    /// That of a function that stands under these `use` declarations.
    pub fn under(imports: &Imports, signature: &Signature, body: &Block) -> Outline {
        let mut walker = Walker::default();
        (walker.around.imports, walker.around.reach) = (imports.clone(), NEVER);
        for (position, input) in signature.inputs.iter().enumerate() {
            let first = walker.outline.bindings.len();
            match input {
                FnArg::Receiver(receiver) => {
                    walker.declare(Ident::new("self", receiver.self_token.span), None);
                    walker.outline.bindings[first].written_type = Some((*receiver.ty).clone());
                }
                FnArg::Typed(typed) => walker.bind(&Pat::Type(typed.clone()), None),
            }
            for binding in &mut walker.outline.bindings[first..] {
                binding.parameter = Some(position);
            }
        }
        let result = walker.block(body);
        if let (Some(result), ReturnType::Type(_, ty)) = (result, &signature.output)
            && matches!(&**ty, Type::Path(it) if last_name(&it.path) == "Result")
        {
            walker.unwrap(&result);
        }

        let mut outline = walker.outline;
        outline.mentions.sort_by_key(|it| it.extent);
        for (index, mention) in outline.mentions.iter().enumerate() {
            (outline.named.entry(mention.extent)).or_insert(mention.binding);
            outline.bindings[mention.binding].mentions.push(index);
        }
        let mut polled = Vec::new();
        for (index, wait) in outline.waits.iter().enumerate() {
            outline.waiting.insert(wait.at, index);
            // In `let g = m.lock(); dbg!(g)` and `dbg!(m.lock(), x.await)`, `lock` gives no future.
            let polls = !wait.handlers.is_empty()
                || (wait.macro_name.as_ref()).is_none_or(|it| it.contains("join"));
            let futures = wait.futures.iter();
            let futures = futures.filter(|it| polls || it.call().is_some() && !wait.has_await);
            polled.extend(futures.filter_map(|it| Some((outline.makers(it).last()?, index))));
        }
        for (call, wait) in polled {
            outline.calls[call].wait.get_or_insert(wait);
        }
        for wait in outline.waits.iter_mut().filter(|it| it.exits.is_empty()) {
            wait.exits.extend(walker.failures.get(&wait.at));
        }
        for (at, branch) in walker.giving_none {
            if let (Some(&wait), Some(&exit)) = (outline.waiting.get(&at), walker.failures.get(&at))
            {
                outline.waits[wait].exits[branch] = exit;
            }
        }
        outline
    }
}

#[derive(Default)]
struct Walker {
    outline: Outline,
    /// The names in scope, oldest first, and the variables that each has meant.
    in_scope: Vec<String>,
    meanings: HashMap<String, Vec<usize>>,
    /// How the code goes on if the `await` or the `select!` at this place gives an `Err` or `None`.
    failures: HashMap<Extent, Exit>,
    /// The place of a `select!`, and the position of a branch that gives `None`.
    giving_none: Vec<(Extent, usize)>,
    around: Around,
}

/// What holds at one place, because of the code around it.
#[derive(Clone, Default)]
struct Around {
    imports: Imports,
    conditions: Vec<Meta>,
    loops: Vec<Extent>,
    /// The condition of the innermost loop, if that is a `while`.
    repeats_while: Option<Rc<Expr>>,
    /// What a closure here is called with, as an item of `paths` in `paths.iter().map(|it| ..)`.
    item: Option<Value>,
    /// The innermost closure or `async` block.
    within: Option<Extent>,
    /// Where a variable that is declared here is dropped.
    variables_end: Position,
    /// Where a temporary that is made here is dropped.
    temporaries_end: Position,
    /// See [`Mention::reach`].
    reach: Position,
}

impl Walker {
    /// Visits code whose variables end with `extent`. What that changes of `around` is then undone.
    fn scoped<T>(&mut self, extent: Extent, visit: impl FnOnce(&mut Self) -> T) -> T {
        let (names, around) = (self.in_scope.len(), self.around.clone());
        self.around.variables_end = extent.end;
        let result = visit(self);
        for name in self.in_scope.drain(names..) {
            self.meanings.entry(name).or_default().pop();
        }
        self.around = around;
        result
    }

    /// Visits an expression whose temporaries are dropped at its end.
    fn whole(&mut self, expression: &Expr) -> Value {
        let end = Extent::of_expression(expression).end;
        let outer = std::mem::replace(&mut self.around.temporaries_end, end);
        let value = self.value(expression, Usage::Value);
        self.around.temporaries_end = outer;
        value
    }

    fn block(&mut self, block: &Block) -> Option<Value> {
        let extent = Extent::from(block.brace_token.span.join());
        self.scoped(extent, |walker| {
            walker.around.imports.add_block(block);
            if let Some(Stmt::Expr(Expr::Return(_), _)) = block.stmts.last() {
                walker.around.reach = extent.end;
            }
            (block.stmts.iter()).fold(None, |_, it| walker.statement(it))
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Value> {
        let outer = self.around.conditions.len();
        let attributes = attributes::of_statement(statement);
        (self.around.conditions).extend(attributes::conditions(&attributes));
        let mut result = None;
        match statement {
            Stmt::Local(local) => {
                let init = local.init.as_ref();
                let value = init.map(|it| self.whole(&it.expr));
                if let Some((_, other)) = init.and_then(|it| it.diverge.as_ref()) {
                    value.iter().for_each(|it| self.test(it, Exit::of(other)));
                    self.whole(other);
                }
                // `let state = &mut *mutex.lock();` keeps the temporary as long as `state`.
                if let Some(Value {
                    root: Root::Call(call),
                    ..
                }) = value
                    && init.is_some_and(|it| matches!(*it.expr, Expr::Reference(_)))
                {
                    self.outline.calls[call].held = Some((self.around.variables_end, None));
                }
                self.bind(&local.pat, value);
                if let Some(only) = self.only_variable(&local.pat) {
                    only.written_value = init.map(|it| (*it.expr).clone());
                }
            }
            Stmt::Expr(it, None) => result = Some(self.whole(it)),
            Stmt::Expr(it, Some(_)) => {
                let unused = self.whole(it);
                self.unwrap(&unused);
            }
            Stmt::Macro(it) => {
                let unused = self.macro_call(&it.mac);
                unused.iter().for_each(|it| self.unwrap(it));
            }
            Stmt::Item(_) => {}
        }
        self.around.conditions.truncate(outer);
        result
    }

    /// Notes that a value is borrowed, so that it lasts as long as a temporary does.
    fn borrow(&mut self, value: &Value) {
        if let Some(call) = value.call() {
            self.outline.calls[call].held = Some((self.around.temporaries_end, None));
        }
    }

    fn unwrap(&mut self, value: &Value) {
        if let Some(call) = value.call() {
            self.outline.calls[call].is_unwrapped |= value.awaited.is_none();
        }
    }

    /// Notes where an `Err` in `result` leads, unless earlier code has looked at that.
    fn test(&mut self, result: &Value, exit: Exit) {
        let result = self.outline.resolved(result);
        let result = match self.outline.call(result) {
            Some(call) if lists("is_err is_none is_ok", &call.name) => call.operands.first(),
            _ => Some(result),
        };
        if let Some(at) = result.and_then(|it| self.outline.resolved(it).awaited) {
            self.failures.entry(at).or_insert(exit);
        }
    }

    fn wait(&mut self, at: Extent, extent: Extent, futures: Vec<Value>) -> Option<&mut Wait> {
        if self.around.within.is_some() {
            return None;
        }
        self.outline.waits.push(Wait {
            at,
            extent,
            futures,
            handlers: Vec::new(),
            exits: Vec::new(),
            macro_name: None,
            has_await: true,
            loops: self.around.loops.clone(),
        });
        self.outline.waits.last_mut()
    }
}

impl Visit<'_> for Walker {
    fn visit_expr(&mut self, expression: &Expr) {
        self.value(expression, Usage::Value);
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.statement(statement);
    }
}
