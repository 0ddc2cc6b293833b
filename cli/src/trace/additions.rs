//! What is added to the copy of a program: `#[suspend]`, and a wrapper around each foreign task.
//!
//! No addition has a newline, so each line of the copy has the number of the user's own.

use std::ops::{Range, RangeInclusive};

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Token};
use unawait_views::source::{Function, Imports, Mistake, Owner, Source, last_name};

use super::blocks;
use super::package::Package;
use crate::copy::Edit;

/// The crates whose `spawn` and `block_on` make a task of which our runtime hears nothing.
const EXECUTORS: [&str; 5] = ["tokio", "futures", "smol", "async_std", "actix_web"];
const SPAWNS: [&str; 3] = ["spawn", "spawn_local", "block_on"];

/// One change, which is left out if it does not compile.
pub struct Addition {
    /// The position of its file among the package's.
    pub file: usize,
    /// The function or the block that gets a machine. For a task's wrapper there is none.
    pub function: Option<String>,
    /// The lines that it changes the meaning of.
    pub lines: RangeInclusive<usize>,
    pub edits: Vec<Edit>,
    /// Why it is left out, if it is.
    pub refusal: Option<String>,
}

/// A program that has attributes of its own gets no more, unless `all` asks for them.
pub fn of(package: &Package, all: bool) -> Vec<Addition> {
    let files = 0..package.files.sources.len();
    let mut functions = files.clone().flat_map(|file| package.functions(file));
    let annotates = all || functions.all(|function| function.suspends.is_empty());
    let is_foreign = EXECUTORS.iter().any(|name| package.names(name));
    let mut additions = Vec::new();
    for file in files {
        let (source, unawait) = (&package.files.sources[file], &package.unawait[file]);
        let mut adder = Adder {
            file,
            source,
            unawait,
            imports: Imports::default(),
            additions: &mut additions,
        };
        for function in package.functions(file).filter(|it| it.suspends.is_empty()) {
            let is_annotated = annotates && adder.attribute(function);
            if !is_annotated
                && function
                    .rewriters()
                    .any(|it| last_name(it.path()) == "main")
            {
                adder.main_task(function);
            }
        }
        if annotates && unawait == "unawait" {
            source.blocks.iter().for_each(|block| adder.block(block));
        }
        if is_foreign {
            adder.tasks();
        }
    }
    additions
}

struct Adder<'a> {
    file: usize,
    source: &'a Source,
    unawait: &'a str,
    imports: Imports,
    additions: &'a mut Vec<Addition>,
}

impl Adder<'_> {
    /// False if the attribute refuses the function.
    fn attribute(&mut self, function: &Function) -> bool {
        let unawait = self.unawait;
        // A plain `async fn` must still be able to override a trait's default method.
        let form = match function.context.owner {
            Owner::Trait => ", impl_future",
            _ => "",
        };
        let text = format!("#[::{unawait}::suspend(crate = ::{unawait}{form})] ");
        self.machine(function, vec![insertion(function.bytes().start, text)])
    }

    fn block(&mut self, block: &Function) {
        if let Some((start, end)) = blocks::around(self.source, block) {
            let body = block.item.block.span().byte_range();
            let edits = vec![
                insertion(body.start, start),
                insertion(body.end, end.into()),
            ];
            self.machine(block, edits);
        }
    }

    fn machine(&mut self, function: &Function, edits: Vec<Edit>) -> bool {
        let refusal = self.source.compile(function).err();
        let refusal = refusal.map(|error| match error.downcast_ref::<Mistake>() {
            Some(mistake) => mistake.message.clone(),
            None => error.to_string(),
        });
        let is_accepted = refusal.is_none();
        self.additions.push(Addition {
            file: self.file,
            function: Some(function.name.clone()),
            lines: function.extent().line()..=*function.lines().end(),
            edits,
            refusal,
        });
        is_accepted
    }

    /// The body of a plain `#[tokio::main]`.
    fn main_task(&mut self, function: &Function) {
        let body = &function.item.block;
        let wrapper = format!("{{ ::{}::traced_task(\"main\", async move ", self.unawait);
        self.wrap(
            body.span().byte_range(),
            function.lines(),
            wrapper,
            ").await }",
        );
    }

    fn tasks(&mut self) {
        // As a comment, a first line such as `#!/usr/bin/env …` keeps its bytes.
        let text = match self.source.text.strip_prefix("#!/") {
            Some(rest) => &format!("// {rest}"),
            None => &self.source.text,
        };
        if let Ok(file) = syn::parse_str::<syn::File>(text) {
            self.imports.add(&file.items);
            self.visit_file(&file);
        }
    }

    fn task(&mut self, future: &Expr) {
        let name = match future {
            Expr::Async(_) => "async block".to_owned(),
            _ => callee(future).unwrap_or("future".to_owned()),
        };
        let (span, unawait) = (future.span(), self.unawait);
        let wrapper = format!("::{unawait}::traced_task({name:?}, ");
        let lines = span.start().line..=span.end().line;
        self.wrap(span.byte_range(), lines, wrapper, ")");
    }

    fn wrap(&mut self, at: Range<usize>, lines: RangeInclusive<usize>, start: String, end: &str) {
        self.additions.push(Addition {
            file: self.file,
            function: None,
            lines,
            edits: vec![insertion(at.start, start), insertion(at.end, end.into())],
            refusal: None,
        });
    }

    /// Tells the argument of `tasks.spawn(work())` from that of `threads.spawn(|| …)`.
    fn is_future(&self, value: &Expr) -> bool {
        let is_async = |name: String| {
            let mut functions = self.source.functions.iter();
            name == "watch" || functions.any(|it| it.item.sig.ident == name)
        };
        match value {
            Expr::Async(_) => true,
            Expr::MethodCall(call) if self.is_future(&call.receiver) => true,
            _ => callee(value).is_some_and(is_async),
        }
    }
}

impl Visit<'_> for Adder<'_> {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.imports.add([&item.clone().into()]);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let (Expr::Path(function), [future]) = (&*call.func, &Vec::from_iter(&call.args)[..]) {
            let path = self.imports.resolve(&function.path);
            let (krate, name) = (path.split("::").next(), path.rsplit("::").next());
            let is_foreign = krate.is_some_and(|krate| EXECUTORS.contains(&krate));
            if name.is_some_and(|name| SPAWNS.contains(&name))
                && (is_foreign || krate != Some(self.unawait) && self.is_future(future))
            {
                self.task(future);
            }
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if let [future] = Vec::from_iter(&call.args)[..]
            && SPAWNS.iter().any(|name| call.method == name)
            && self.is_future(future)
        {
            self.task(future);
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Ok(list) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            return list.iter().for_each(|each| self.visit_expr(each));
        }
        // The handlers of a `select!`.
        for token in call.tokens.clone() {
            if let Ok(block) = syn::parse2(token.into()) {
                self.visit_block(&block);
            }
        }
    }
}

fn callee(call: &Expr) -> Option<String> {
    match call {
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => Some(last_name(&function.path)),
            _ => None,
        },
        _ => None,
    }
}

fn insertion(at: usize, text: String) -> Edit {
    Edit {
        bytes: at..at,
        text,
        probe: None,
    }
}
