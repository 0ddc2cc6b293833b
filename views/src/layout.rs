//! rustc's own layout of a future, written as an `enum`.

use std::collections::HashSet;

use crate::facts::{self, Facts, Field, Role, in_bytes, types};
use crate::source::{Body, Form, Outline, abridged, printable};

/// The `enum` of one body, with a variant for each state.
pub fn enumeration(body: Body, facts: &Facts) -> String {
    let function = body.function;
    let path = printable(&body.source.path.display().to_string());
    let title = format!("`{}` at {path}:{}", function.name, function.lines().start());
    let Some(states) = facts.states() else {
        return format!("// {title} is not compiled in this build.\n");
    };
    let size = facts
        .bytes()
        .map_or_else(String::new, |it| format!(": {}", in_bytes(it)));
    let mut text = format!("/// The future of {title}, as rustc lays it out{size}.\n");
    if !function.context.generics.is_empty() {
        text += &format!("/// {}\n", facts::describe_instance(&facts.instances));
    }
    let instance = facts.instances.first();
    if let Some(instance) = instance.filter(|it| it.bytes != it.layout.bytes) {
        let size = in_bytes(instance.layout.bytes);
        text += &format!(
            "/// An attribute wraps its body. These are the body's states, which take {size}.\n"
        );
    }
    let name = match function.form {
        Form::Function => camel_case(&function.item.sig.ident.to_string()),
        Form::Block => format!("Block{}", function.lines().start()),
        Form::Closure => format!("Closure{}", function.lines().start()),
    };
    text += &format!("enum {name}Future {{\n");
    text += &variant("Unresumed", "Not polled yet.", facts.start(), body);
    let outline = Outline::of(&function.item.sig, &function.item.block);
    for state in states {
        let wait = facts::wait_of(state, &outline).map(|wait| {
            let source = abridged(body.source.excerpt(wait.extent));
            format!("Waits at line {}: `{source}`", wait.at.line())
        });
        let comment = wait.unwrap_or_else(|| "Waits in a macro.".to_owned());
        text += &variant(&state.name, &comment, &state.fields, body);
    }
    text + "    Returned,\n    Panicked,\n}\n"
}

fn variant(name: &str, comment: &str, fields: &[Field], body: Body) -> String {
    if fields.is_empty() {
        return format!("    /// {comment}\n    {name},\n");
    }
    let mut text = format!("    /// {comment}\n    {name} {{\n");
    let mut taken = HashSet::new();
    for field in fields {
        let stem = match (field.role, field.name.as_deref()) {
            (Role::Argument, Some(name)) => format!("argument_{}", name.trim_start_matches("r#")),
            (_, Some(name)) if syn::parse_str::<syn::Ident>(name).is_ok() => name.to_owned(),
            (_, Some(keyword)) => format!("{keyword}_"),
            (Role::Awaited, None) => "awaited".to_owned(),
            (Role::DropFlag, None) => "drop_flag".to_owned(),
            (_, None) => "temporary".to_owned(),
        };
        let mut names = (1..).map(|it| {
            if it == 1 {
                stem.clone()
            } else {
                format!("{stem}_{it}")
            }
        });
        let name = names
            .find(|name| taken.insert(name.clone()))
            .expect("there is no last number");
        let source = field
            .place
            .filter(|it| field.role == Role::Temporary && it.file == body.file);
        let source = source.map(|it| format!("`{}`", abridged(body.source.excerpt(it.extent))));
        let (ty, real) = as_rust(&types::short(&field.ty));
        let remarks: Vec<_> = [field.bytes.map(in_bytes), real, source]
            .into_iter()
            .flatten()
            .collect();
        let remarks = if remarks.is_empty() {
            String::new()
        } else {
            format!(" // {}", remarks.join(", "))
        };
        text += &format!("        {name}: {ty},{remarks}\n");
    }
    text + "    },\n"
}

/// A type that parses as Rust, and rustc's own name for it if that does not, as `{closure}` does not.
fn as_rust(ty: &str) -> (String, Option<String>) {
    let (mut written, mut depth) = (String::new(), 0);
    for (at, character) in ty.char_indices() {
        match character {
            '{' if depth == 0 && ty[at..].starts_with("{async") => written += "impl Future",
            '{' if depth == 0 => written.push('_'),
            _ if depth == 0 => written.push(character),
            _ => {}
        }
        depth += i32::from(character == '{') - i32::from(character == '}');
    }
    match syn::parse_str::<syn::Type>(&written) {
        Ok(_) if written == ty => (written, None),
        Ok(_) => (written, Some(ty.to_owned())),
        Err(_) => ("_".to_owned(), Some(ty.to_owned())),
    }
}

fn camel_case(name: &str) -> String {
    let words = name.trim_start_matches("r#").split('_').map(|word| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    });
    words.collect()
}
