//! Finds the asynchronous bodies of a file wherever they stand, and the modules that it declares.

use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, GenericParam, ItemFn, Meta, Signature, Type, Visibility};

use super::functions::{Context, Form, Function, Owner};
use super::macros::{Arguments, last_name};
use super::outline::Outline;
use super::{attributes, blocks};

/// All that is found in one file, each list in the order in which its entries begin.
#[derive(Default)]
pub struct Found {
    /// Each `async fn` with a body.
    pub functions: Vec<Function>,
    /// Each `async` block and closure.
    pub blocks: Vec<Function>,
    /// Each `mod name;`.
    pub modules: Vec<Module>,
    /// Each named field of a struct: the struct, the field, and its type.
    pub fields: Vec<(String, String, Type)>,
}

/// A module whose items are in a file of their own.
pub struct Module {
    /// Its path from the crate's root, with its own name last.
    pub path: Vec<String>,
    /// The folders of the inline modules around it.
    pub folder: PathBuf,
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
    finder.visit_file(file);
    finder.found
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
        if sig.asyncness.is_some() {
            let mut item = ItemFn {
                attrs: attrs.to_vec(),
                vis: vis.clone(),
                sig: sig.clone(),
                block: Box::new(body.clone()),
            };
            let around = self.scope.async_trait.clone().into_iter();
            self.found.functions.push(Function {
                name: self.scope.path.join("::"),
                form: Form::Function,
                span: item.span(),
                attribute: attributes::take_attribute(&mut item.attrs),
                item,
                implied: around.chain(attributes::conditional(attrs)).collect(),
                suspends: attributes::suspends(attrs, &self.scope.context.imports),
                context: self.scope.context.clone(),
            });
        }
        self.leave_owner();
        self.scope.outline = Rc::new(Outline::of(sig, body));
        self.visit_block(body);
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
        for field in &item.fields {
            let entry =
                |name: &syn::Ident| (item.ident.to_string(), name.to_string(), field.ty.clone());
            self.found.fields.extend(field.ident.as_ref().map(entry));
        }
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
        let (name, file) = (
            item.ident.unraw().to_string(),
            attributes::path(&item.attrs),
        );
        self.item(name.clone(), &item.attrs, |finder| {
            let Some((_, items)) = &item.content else {
                return finder.found.modules.push(Module {
                    path: finder.scope.path.clone(),
                    folder: finder.scope.folder.clone(),
                    file,
                    conditions: finder.scope.context.conditions.clone(),
                    span: item.ident.span(),
                });
            };
            finder.scope.folder.push(file.unwrap_or(name));
            finder.scope.context.imports.add(items);
            visit::visit_item_mod(finder, item);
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

    // Macros such as tokio's `cfg_rt! { .. }` wrap plain items.
    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if let Ok(items) = item.mac.parse_body() {
            self.visit_file(&items);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        Arguments::of(call).visit(self);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        let outer = self.scope.context.dispatched;
        self.scope.context.dispatched |=
            matches!(&*call.func, syn::Expr::Path(it) if last_name(&it.path) == "with_context");
        visit::visit_expr_call(self, call);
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
