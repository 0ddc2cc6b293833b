//! Finds well-known blocking calls by their names.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprMethodCall};

use crate::source::{Function, Imports, MacroArguments};

/// A call that blocks its thread.
pub struct Call {
    /// The function's full path, or the method's name.
    pub name: String,
    /// That name in the source.
    pub span: Span,
}

/// The blocking calls that run on the function's own thread.
pub fn calls(function: &Function) -> Vec<Call> {
    let mut finder = Finder {
        imports: function.context.imports.clone(),
        found: Vec::new(),
    };
    if !function.context.dispatched {
        finder.visit_block(&function.item.block);
    }
    finder.found
}

fn is_blocking_function(path: &str) -> bool {
    matches!(
        path.split("::").collect::<Vec<_>>()[..],
        [.., "thread", "sleep" | "park" | "park_timeout" | "scope"]
            | [.., "block_on" | "block_for"]
            | ["std", "fs", _]
            | ["std", "fs", "File", "open" | "create" | "create_new"]
            | ["std", "net", "TcpStream", "connect" | "connect_timeout"]
            | ["reqwest", "blocking", "get"]
    )
}

/// `start` is the function whose call begins the chain of methods, if one does.
fn is_blocking_method(method: &str, start: &str) -> bool {
    matches!(
        (start, method),
        (
            _,
            "block_on" | "recv_timeout" | "blocking_recv" | "blocking_send"
        ) | (_, "blocking_lock" | "blocking_read" | "blocking_write")
            | ("std::io::stdin", "read_line" | "read_to_string" | "lines")
            | ("std::process::Command::new", "output" | "status" | "wait")
            | ("std::thread::spawn", "join")
    )
}

struct Finder {
    imports: Imports,
    found: Vec<Call>,
}

impl Finder {
    fn callee(&self, call: &ExprCall) -> String {
        match &*call.func {
            Expr::Path(function) => self.imports.resolve(&function.path),
            _ => String::new(),
        }
    }

    fn chain_start(&self, expression: &Expr) -> String {
        match expression {
            Expr::MethodCall(call) => self.chain_start(&call.receiver),
            Expr::Try(outer) => self.chain_start(&outer.expr),
            Expr::Call(call) => self.callee(call),
            _ => String::new(),
        }
    }

    fn method(&mut self, call: &ExprMethodCall) {
        let (name, span) = (format!(".{}()", call.method), call.method.span());
        if self
            .found
            .last()
            .is_none_or(|last| last.span.start() != span.start())
        {
            self.found.push(Call { name, span });
        }
    }

    /// A future cannot be unwrapped, so such a `recv()` or `join()` is a channel's or a thread's.
    fn unwrapped(&mut self, expression: &Expr) {
        if let Expr::MethodCall(call) = expression
            && call.args.is_empty()
            && (call.method == "recv" || call.method == "join")
        {
            self.method(call);
        }
    }

    fn operands(&mut self, call: &ExprCall) {
        // What is handed to `with_context` runs on another dispatcher, where blocking may be right.
        if !self.callee(call).ends_with("with_context") {
            visit::visit_expr_call(self, call);
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_expr_call(&mut self, call: &ExprCall) {
        let (name, span) = (self.callee(call), call.func.span());
        if is_blocking_function(&name) {
            self.found.push(Call { name, span });
        }
        self.operands(call);
    }

    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        visit::visit_expr_method_call(self, call);
        let method = call.method.to_string();
        if is_blocking_method(&method, &self.chain_start(&call.receiver)) {
            self.method(call);
        } else if method == "unwrap" || method == "expect" {
            self.unwrapped(&call.receiver);
        }
    }

    fn visit_expr_try(&mut self, outer: &syn::ExprTry) {
        self.visit_expr(&outer.expr);
        self.unwrapped(&outer.expr);
    }

    // A call that is awaited gives a future, whatever its name.
    fn visit_expr_await(&mut self, outer: &syn::ExprAwait) {
        match &*outer.base {
            Expr::Call(call) => self.operands(call),
            Expr::MethodCall(call) => visit::visit_expr_method_call(self, call),
            other => self.visit_expr(other),
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = self.imports.clone();
        self.imports.add_block(block);
        visit::visit_block(self, block);
        self.imports = outer;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        MacroArguments::of(call).visit(self);
    }

    // A closure is how work is sent to another thread, and an item does not run here at all.
    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}

    fn visit_item(&mut self, _: &syn::Item) {}
}
