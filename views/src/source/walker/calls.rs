//! Calls of methods and functions.

use syn::Expr;
use syn::ext::IdentExt;

use super::Walker;
use crate::source::exits::Exit;
use crate::source::extent::Extent;
use crate::source::imports::lists;
use crate::source::outline::{Call, Root, Usage, Value};

/// Methods that keep their argument in their receiver.
const STORING: [&str; 6] = ["push", "extend", "insert", "append", "put", "copy_from"];
/// Methods that give what a `Result` or an `Option` holds, in one form or another.
const UNWRAPPING: &str =
    "context expect inspect_err map_err ok or unwrap unwrap_or_else with_context";

impl Walker {
    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall, extent: Extent) -> Value {
        let name = call.method.unraw().to_string();
        let receiver = self.value(&call.receiver, Usage::Receiver(name.clone()));
        let mut item = receiver.clone();
        item.path.push("..".to_owned());
        let outer = self.around.item.replace(item);
        let mut operands = self.arguments(&call.args);
        self.around.item = outer;
        if STORING.iter().any(|start| name.starts_with(start)) {
            (operands.iter()).for_each(|it| self.store(&receiver, false, it.clone()));
        }
        operands.insert(0, receiver.clone());
        let result = self.call(&name, operands, call.method.span().into(), extent);
        match name.as_str() {
            "unwrap" | "expect" => self.test(&receiver, Exit::Fails),
            _ if lists(UNWRAPPING, &name) => {}
            "and_then" | "map" | "map_or" | "map_or_else" => return result,
            "is_err" | "is_ok" | "unwrap_or" | "unwrap_or_default" => {
                self.unwrap(&receiver);
                return result;
            }
            _ => {
                self.borrow(&receiver);
                return result;
            }
        }
        // A future has a `map_err` too.
        if !name.ends_with("_err") {
            self.unwrap(&receiver);
        }
        receiver
    }

    pub(super) fn arguments<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Vec<Value> {
        let argument = |expression| {
            let value = self.value(expression, Usage::Value);
            if let (Expr::Path(_), Root::Item(path)) = (expression, &value.root) {
                let outer = self.around.within.replace(value.extent);
                self.function_call(path.clone(), Vec::new(), value.extent, value.extent);
                self.around.within = outer;
            }
            value
        };
        all.into_iter().map(argument).collect()
    }

    pub(super) fn function_call(
        &mut self,
        path: String,
        operands: Vec<Value>,
        at: Extent,
        extent: Extent,
    ) -> Value {
        let (index, path) = (self.outline.calls.len(), path.replace("r#", ""));
        let name = path.rsplit("::").next().unwrap_or(&path);
        let result = self.call(name, operands, at, extent);
        self.outline.calls[index].path = Some(path);
        result
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        operands: Vec<Value>,
        at: Extent,
        extent: Extent,
    ) -> Value {
        self.outline.calls.push(Call {
            name: name.to_owned(),
            path: None,
            operands,
            at,
            extent,
            within: self.around.within,
            conditions: self.around.conditions.clone(),
            is_awaited: false,
            is_unwrapped: false,
            wait: None,
            held: None,
        });
        Value::new(Root::Call(self.outline.calls.len() - 1), extent)
    }
}
