//! What is added to the copy of a program: `#[suspend]`, and a wrapper around each foreign task.
//!
//! No addition changes the count of newlines, so each line of the copy has the number of the user's own.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Token};
use unawait_views::source::{Form, Function, Imports, Mistake, Owner, Source, last_name};

use super::blocks::Block;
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
    pub change: Change,
    /// Why it is left out, if it is.
    pub refusal: Option<String>,
}

pub enum Change {
    Edits(Vec<Edit>),
    /// Its edits depend on those of the blocks around it and inside it.
    Block(Block),
}

impl Addition {
    pub fn block(&self) -> Option<&Block> {
        match &self.change {
            Change::Block(block) => Some(block),
            Change::Edits(_) => None,
        }
    }
}

/// What these additions do to a file, in order.
pub fn edits(additions: &[&Addition], file: usize) -> Vec<Edit> {
    let own = || additions.iter().filter(|it| it.file == file);
    let blocks = Vec::from_iter(own().filter_map(|it| it.block()));
    let mut edits = Vec::from_iter(own().flat_map(|it| match &it.change {
        Change::Edits(edits) => edits.clone(),
        Change::Block(block) => block.edits(&blocks),
    }));
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    edits
}

/// A program that has attributes of its own gets no more, unless `all` asks for them.
pub fn of(package: &Package, all: bool) -> Vec<Addition> {
    let files = 0..package.files.sources.len();
    let mut functions = files.clone().flat_map(|file| package.functions(file));
    let annotates = all || functions.all(|function| function.suspends.is_empty());
    let is_foreign = EXECUTORS.iter().any(|name| package.names(name));
    let functions = files.clone().flat_map(|file| package.functions(file));
    let mut names = HashSet::from_iter(functions.map(|it| it.item.sig.ident.to_string()));
    names.insert("watch".to_owned());
    let mut additions = Vec::new();
    for file in files {
        let (source, unawait) = (&package.files.sources[file], &package.unawait[file]);
        let mut adder = Adder {
            file,
            source,
            unawait,
            imports: Imports::default(),
            futures: names.clone(),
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
        if annotates {
            package.blocks(file).for_each(|block| adder.block(block));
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
    /// What the file's crate calls unawait. The copy knows it by its own name too.
    unawait: &'a str,
    imports: Imports,
    /// The names of the package's `async fn`s, and of the variables so far that hold a future.
    futures: HashSet<String>,
    additions: &'a mut Vec<Addition>,
}

impl Adder<'_> {
    /// False if the attribute refuses the function.
    fn attribute(&mut self, function: &Function) -> bool {
        // A plain `async fn` must still be able to override a trait's default method.
        let text = match function.context.owner {
            Owner::Trait => "#[::unawait::suspend(impl_future)] ",
            _ => "#[::unawait::suspend] ",
        };
        let edit = Edit::insertion(function.bytes().start, text);
        self.machine(function, Change::Edits(vec![edit]), None)
    }

    fn block(&mut self, function: &Function) {
        if function.form == Form::Closure {
            let why = "an `async` closure cannot be given a machine".to_owned();
            self.machine(function, Change::Edits(Vec::new()), Some(why));
        } else {
            let block = Block::new(self.source, function);
            let doubt = block.doubt();
            self.machine(function, Change::Block(block), doubt);
        }
    }

    fn machine(&mut self, function: &Function, change: Change, doubt: Option<String>) -> bool {
        let refusal = doubt.or_else(|| {
            let error = self.source.compile(function).err()?;
            let mistake = error.downcast_ref::<Mistake>();
            Some(mistake.map_or_else(|| error.to_string(), |it| it.message.clone()))
        });
        let is_accepted = refusal.is_none();
        self.additions.push(Addition {
            file: self.file,
            function: Some(function.name.clone()),
            lines: function.extent().line()..=*function.lines().end(),
            change,
            refusal,
        });
        is_accepted
    }

    /// The body of a plain `#[tokio::main]`.
    fn main_task(&mut self, function: &Function) {
        let body = &function.item.block;
        let wrapper = "{ ::unawait::traced_task(\"main\", async move ".to_owned();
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
            _ => name_of(future).unwrap_or("future".to_owned()),
        };
        let span = future.span();
        let wrapper = format!("::unawait::traced_task({name:?}, ");
        let lines = span.start().line..=span.end().line;
        self.wrap(span.byte_range(), lines, wrapper, ")");
    }

    fn wrap(&mut self, at: Range<usize>, lines: RangeInclusive<usize>, start: String, end: &str) {
        self.additions.push(Addition {
            file: self.file,
            function: None,
            lines,
            change: Change::Edits(vec![
                Edit::insertion(at.start, start),
                Edit::insertion(at.end, end),
            ]),
            refusal: None,
        });
    }

    /// Tells the argument of `tasks.spawn(work())` from that of `threads.spawn(|| …)`.
    fn is_future(&self, value: &Expr) -> bool {
        match value {
            Expr::Async(_) => true,
            Expr::MethodCall(call) if self.is_future(&call.receiver) => true,
            _ => name_of(value).is_some_and(|name| self.futures.contains(&name)),
        }
    }
}

impl Visit<'_> for Adder<'_> {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.imports.add([&item.clone().into()]);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        visit::visit_local(self, local);
        if let (syn::Pat::Ident(name), Some(init)) = (&local.pat, &local.init)
            && self.is_future(&init.expr)
        {
            self.futures.insert(name.ident.to_string());
        }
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

/// The name of a variable, or of what is called.
fn name_of(value: &Expr) -> Option<String> {
    match value {
        Expr::Path(variable) => Some(last_name(&variable.path)),
        Expr::MethodCall(call) => Some(call.method.to_string()),
        Expr::Call(call) => name_of(&call.func),
        _ => None,
    }
}
