//! Finds the asynchronous bodies of a file wherever they stand, and the modules that it declares.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, GenericParam, ItemFn, Meta, Signature, Type, Visibility, parse_quote};

use super::extent::Extent;
use super::functions::{Context, Form, Function, Owner};
use super::imports::{Imports, last_name};
use super::macros::{self, Arguments};
use super::outline::Outline;
use super::{attributes, blocks};

const INCLUDED: &str = "the file of this `include!`";

/// All that is found in one file, each list in the order in which its entries begin.
#[derive(Default)]
pub struct Found {
    /// Each `async fn` with a body.
    pub functions: Vec<Function>,
    /// Each `async` block and closure.
    pub blocks: Vec<Function>,
    /// Each other `fn` with a body.
    pub plain: Vec<Function>,
    /// The macros whose asynchronous code is in none of those.
    pub unread: Vec<Unread>,
    /// Each `macro_rules!`, by its name, with all the words in it.
    pub macros: Vec<(String, Vec<String>)>,
    /// Each `mod name;` and `include!`.
    pub modules: Vec<Module>,
    /// Each field of a struct: the struct, the field, and its type. A static is a field of no struct.
    pub fields: Vec<(String, String, Type)>,
}

/// A macro that writes code which is not read.
pub struct Unread {
    /// Its name.
    pub span: Span,
    /// What is not read, as a noun.
    pub what: String,
    /// Whether it may write whole futures, which rustc lists, as against a part of some body.
    pub is_whole: bool,
    /// The inside of each `#[cfg]` on it and around it.
    pub conditions: Vec<Meta>,
    /// Its `async` or `await` keywords. An `include!` has none.
    keywords: Vec<Extent>,
}

/// A module whose items are in a file of their own, or the items that an `include!` brings.
#[derive(Clone)]
pub struct Module {
    /// Its path from the crate's root, with its own name last.
    pub path: Vec<String>,
    /// The folders of the inline modules around it.
    pub folder: PathBuf,
    /// Whether those lie beside this file, as a `#[path]` outside all inline modules makes them.
    pub is_beside: bool,
    /// Whether it is an `include!`.
    pub is_included: bool,
    /// The `use` declarations around it.
    pub imports: Imports,
    /// Whether it is an argument of a macro, which may leave it out.
    pub in_macro: bool,
    /// The file that its `#[path]` names.
    pub file: Option<String>,
    /// The inside of each `#[cfg]` on it and around it.
    pub conditions: Vec<Meta>,
    /// Its name in the declaration.
    pub span: Span,
}

/// Searches a file that holds the items of the module at `path`.
pub fn find(file: &syn::File, path: &[String]) -> Found {
    let mut finder = Finder::default();
    finder.scope.path = path.to_vec();
    finder.scope.context.module = path.to_vec();
    finder.visit_file(file);
    let mut found = finder.found;
    let bodies = found.functions.iter().chain(&found.blocks);
    let bodies = Vec::from_iter(bodies.map(Function::extent));
    // Of two macros, one inside the other, only the inner one is reported.
    let mut reported = HashSet::new();
    let mut is_new = |at: Extent| !bodies.iter().any(|it| it.contains(at)) && reported.insert(at);
    found.unread.retain(|it| {
        it.keywords.is_empty() || it.keywords.iter().filter(|&&at| is_new(at)).count() > 0
    });
    found
}

#[derive(Default)]
struct Finder {
    scope: Scope,
    found: Found,
}

#[derive(Clone, Default)]
struct Scope {
    path: Vec<String>,
    folder: PathBuf,
    is_beside: bool,
    in_function: bool,
    context: Context,
    async_trait: Option<Attribute>,
    /// That of the function around this place.
    outline: Rc<Outline>,
}

impl Finder {
    fn scoped(&mut self, attrs: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        (self.scope.context.conditions).extend(attributes::conditions(attrs));
        visit(self);
        self.scope = outer;
    }

    /// Visits the inside of an item, which sees no generic parameter of the items around it.
    fn item(&mut self, name: String, attrs: &[Attribute], visit: impl FnOnce(&mut Self)) {
        self.scoped(attrs, |finder| {
            finder.leave_owner();
            finder.scope.path.push(name);
            finder.scope.context.generics.clear();
            finder.scope.context.self_type = None;
            finder.scope.outline = Rc::default();
            visit(finder);
        });
    }

    fn leave_owner(&mut self) {
        self.scope.context.owner = Owner::None;
        self.scope.context.implements = None;
        self.scope.async_trait = None;
    }

    fn method(&mut self, attrs: &[Attribute], vis: &Visibility, sig: &Signature, body: &Block) {
        self.scoped(attrs, |finder| {
            finder.scope.path.push(sig.ident.unraw().to_string());
            finder.function(attrs, vis, sig, body);
        });
    }

    fn function(&mut self, attrs: &[Attribute], vis: &Visibility, sig: &Signature, body: &Block) {
        self.visit_generics(&sig.generics);
        sig.inputs.iter().for_each(|input| self.visit_fn_arg(input));
        let mut item = ItemFn {
            attrs: attrs.to_vec(),
            vis: vis.clone(),
            sig: sig.clone(),
            block: Box::new(body.clone()),
        };
        let around = self.scope.async_trait.clone().into_iter();
        let list = match sig.asyncness {
            Some(_) => &mut self.found.functions,
            None => &mut self.found.plain,
        };
        list.push(Function {
            name: self.scope.path.join("::"),
            form: Form::Function,
            span: item.span(),
            attribute: attributes::take_attribute(&mut item.attrs),
            item,
            implied: around.chain(attributes::conditional(attrs)).collect(),
            suspends: attributes::suspends(attrs, &self.scope.context.imports),
            context: self.scope.context.clone(),
        });
        self.leave_owner();
        self.scope.in_function = true;
        // Only the blocks in it need that, for their captures.
        if (body.brace_token.span.join().source_text()).is_some_and(|it| it.contains("async")) {
            self.scope.outline = Rc::new(Outline::under(&self.scope.context.imports, sig, body));
        }
        self.visit_block(body);
    }

    fn module(&self, file: Option<String>, span: Span) -> Module {
        let Scope {
            folder, context, ..
        } = &self.scope;
        Module {
            path: self.scope.path.clone(),
            folder: folder.clone(),
            is_beside: self.scope.is_beside || file.is_some() && folder.as_os_str().is_empty(),
            is_included: false,
            imports: context.imports.clone(),
            in_macro: context.in_macro,
            file,
            conditions: context.conditions.clone(),
            span,
        }
    }

    /// Visits the items that a macro wraps, as `cfg_if!` and tokio's `cfg_rt!` do.
    fn wrapped<T: Parse>(&mut self, call: &syn::Macro, visit: fn(&mut Self, &[T])) {
        fn all<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
            std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
        }
        for (conditions, items) in macros::parts(call.tokens.clone(), all) {
            self.scoped(&[], |finder| {
                finder.scope.context.in_macro = true;
                finder.scope.context.conditions.extend(conditions);
                visit(finder, &items);
            });
        }
        self.may_be_unread(call, None);
    }

    /// Notes a call with an `await`, or a definition with that or an `async`. If the keyword
    /// turns out to be in a body, all is well.
    fn may_be_unread(&mut self, call: &syn::Macro, defined: Option<&syn::Ident>) {
        let name = defined.unwrap_or(&call.path.segments[call.path.segments.len() - 1].ident);
        let words = macros::words(call.tokens.clone());
        let is_keyword = |it: &&syn::Ident| *it == "await" || *it == "async" && defined.is_some();
        let keywords = words.iter().filter(is_keyword).map(Extent::of);
        let keywords = Vec::from_iter(keywords);
        let function = words
            .windows(3)
            .find(|it| it[0] == "async" && it[1] == "fn");
        let such = function.map_or_else(String::new, |it| format!(", such as `{}`,", it[2]));
        if !keywords.is_empty() && !macros::is_quotation(call) {
            let what = format!("the async code of `{name}!`{such}");
            let is_whole = words.iter().any(|it| it == "async");
            self.unread(name.span(), what, is_whole, keywords);
        }
    }

    fn unread(&mut self, span: Span, what: String, is_whole: bool, keywords: Vec<Extent>) {
        self.found.unread.push(Unread {
            span,
            what,
            is_whole,
            conditions: self.scope.context.conditions.clone(),
            keywords,
        });
    }

    fn include(&mut self, call: &syn::Macro) {
        let span = call.path.span();
        match call.parse_body_with(Punctuated::<syn::LitStr, syn::Token![,]>::parse_terminated) {
            Ok(file) => self.found.modules.push(Module {
                folder: PathBuf::new(),
                is_beside: true,
                is_included: true,
                ..self.module(file.first().map(syn::LitStr::value), span)
            }),
            Err(_) => self.unread(span, INCLUDED.to_owned(), true, Vec::new()),
        }
    }

    fn block(&mut self, form: Form, item: ItemFn, whole: Span) {
        let last = match form {
            Form::Closure => "{async closure}",
            _ => "{async block}",
        };
        let path = self.scope.path.iter().map(String::as_str);
        self.found.blocks.push(Function {
            name: path.chain([last]).collect::<Vec<_>>().join("::"),
            form,
            span: item.sig.fn_token.span.join(whole).unwrap_or(whole),
            attribute: None,
            item,
            implied: Vec::new(),
            suspends: Vec::new(),
            context: self.scope.context.clone(),
        });
    }
}

impl Visit<'_> for Finder {
    fn visit_file(&mut self, file: &syn::File) {
        (self.scope.context.conditions).extend(attributes::conditions(&file.attrs));
        self.scope.context.imports.add(&file.items);
        visit::visit_file(self, file);
    }

    fn visit_block(&mut self, block: &Block) {
        let outer = self.scope.context.imports.clone();
        self.scope.context.imports.add_block(block);
        visit::visit_block(self, block);
        self.scope.context.imports = outer;
    }

    fn visit_generic_param(&mut self, parameter: &GenericParam) {
        self.scope.context.generics.extend(match parameter {
            GenericParam::Type(parameter) => Some(parameter.ident.to_string()),
            GenericParam::Const(parameter) => Some(parameter.ident.to_string()),
            GenericParam::Lifetime(_) => None,
        });
    }

    fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
        self.scope.context.generics.push("impl".to_owned());
    }

    // The `impl Trait` of a result is no generic parameter.
    fn visit_return_type(&mut self, _: &syn::ReturnType) {}

    fn visit_item_type(&mut self, _: &syn::ItemType) {}

    fn visit_item_enum(&mut self, _: &syn::ItemEnum) {}

    fn visit_item_union(&mut self, _: &syn::ItemUnion) {}

    fn visit_impl_item_type(&mut self, _: &syn::ImplItemType) {}

    fn visit_trait_item_type(&mut self, _: &syn::TraitItemType) {}

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        for (field, name) in item.fields.iter().zip(item.fields.members()) {
            let (owner, name) = (item.ident.to_string(), name.to_token_stream().to_string());
            self.found.fields.push((owner, name, field.ty.clone()));
        }
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        let (name, ty) = (item.ident.to_string(), (*item.ty).clone());
        self.found.fields.push((String::new(), name, ty));
        visit::visit_item_static(self, item);
    }

    fn visit_item_fn(&mut self, item: &ItemFn) {
        self.item(item.sig.ident.unraw().to_string(), &item.attrs, |finder| {
            finder.function(&item.attrs, &item.vis, &item.sig, &item.block);
        });
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.method(&item.attrs, &item.vis, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.method(&item.attrs, &Visibility::Inherited, &item.sig, body);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let (name, span) = (item.ident.unraw().to_string(), item.ident.span());
        let paths = attributes::paths(&item.attrs);
        self.item(name.clone(), &item.attrs, |finder| {
            if let Some((_, items)) = &item.content {
                let file = paths.into_iter().next().map(|(_, file)| file);
                finder.scope.is_beside = finder.module(file.clone(), span).is_beside;
                finder.scope.folder.push(file.unwrap_or(name));
                finder.scope.context.module = finder.scope.path.clone();
                finder.scope.context.imports.add(items);
                return visit::visit_item_mod(finder, item);
            }
            // The first `#[path]` that applies counts.
            for (condition, file) in paths {
                let mut module = finder.module(Some(file), span);
                module.conditions.extend(condition.clone());
                finder.found.modules.push(module);
                let Some(condition) = condition else { return };
                (finder.scope.context.conditions).push(parse_quote!(not(#condition)));
            }
            finder.found.modules.push(finder.module(None, span));
        });
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.item(item.ident.unraw().to_string(), &item.attrs, |finder| {
            finder.scope.async_trait = attributes::async_trait(&item.attrs);
            finder.scope.context.owner = Owner::Trait;
            finder.scope.context.generics.push("Self".to_owned());
            visit::visit_item_trait(finder, item);
        });
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let name = type_name(&item.self_ty);
        self.item(name.clone(), &item.attrs, |finder| {
            let mut header = item.clone();
            header.items.clear();
            finder.scope.async_trait = attributes::async_trait(&item.attrs);
            let context = &mut finder.scope.context;
            context.owner = Owner::Impl(Rc::new(header));
            context.implements = item.trait_.as_ref().map(|(_, path, _)| last_name(path));
            context.self_type = Some(name);
            visit::visit_item_impl(finder, item);
        });
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        self.scoped(&item.attrs, |finder| match &item.ident {
            Some(name) => {
                let words = macros::words(item.mac.tokens.clone());
                let words = words.iter().map(ToString::to_string).collect();
                finder.found.macros.push((name.to_string(), words));
                finder.may_be_unread(&item.mac, Some(name));
            }
            None if macros::name(&item.mac) == "include" => finder.include(&item.mac),
            None => finder.wrapped(&item.mac, |finder, items: &[syn::Item]| {
                finder.scope.context.imports.add(items);
                items.iter().for_each(|it| finder.visit_item(it));
            }),
        });
    }

    fn visit_impl_item_macro(&mut self, item: &syn::ImplItemMacro) {
        self.scoped(&item.attrs, |finder| {
            finder.wrapped(&item.mac, |finder, items| {
                items.iter().for_each(|it| finder.visit_impl_item(it));
            });
        });
    }

    fn visit_trait_item_macro(&mut self, item: &syn::TraitItemMacro) {
        self.scoped(&item.attrs, |finder| {
            finder.wrapped(&item.mac, |finder, items| {
                items.iter().for_each(|it| finder.visit_trait_item(it));
            });
        });
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if macros::name(call) == "include" && self.scope.in_function {
            self.unread(call.path.span(), INCLUDED.to_owned(), false, Vec::new());
        }
        let outer = std::mem::replace(&mut self.scope.context.in_macro, true);
        Arguments::of(call, &self.scope.context.imports).visit(self);
        self.scope.context.in_macro = outer;
        self.may_be_unread(call, None);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        let outer = self.scope.context.dispatched;
        if let syn::Expr::Path(function) = &*call.func {
            let path = self.scope.context.imports.resolve(&function.path);
            self.scope.context.dispatched = match Vec::from_iter(path.split("::"))[..] {
                [.., "with_context" | "spawn_blocking" | "unblock"] | [.., "thread", "spawn"] => {
                    true
                }
                [.., "spawn" | "spawn_local"] => false,
                _ => outer,
            };
        }
        visit::visit_expr_call(self, call);
        self.scope.context.dispatched = outer;
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let outer = self.scope.context.dispatched;
        self.scope.context.dispatched |= call.method == "spawn_blocking";
        visit::visit_expr_method_call(self, call);
        self.scope.context.dispatched = outer;
    }

    fn visit_expr_async(&mut self, block: &syn::ExprAsync) {
        let item = blocks::of_block(block, &self.scope.outline);
        self.block(Form::Block, item, block.span());
        visit::visit_expr_async(self, block);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        if closure.asyncness.is_some() {
            let item = blocks::of_closure(closure, &self.scope.outline);
            self.block(Form::Closure, item, closure.span());
        }
        visit::visit_expr_closure(self, closure);
    }
}

/// The name that people call a type by: `Pool` for `&'a crate::Pool<T>`.
pub fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(ty) => last_name(&ty.path),
        Type::Reference(ty) => type_name(&ty.elem),
        Type::Paren(ty) => type_name(&ty.elem),
        _ => ty.span().source_text().unwrap_or_default(),
    }
}
