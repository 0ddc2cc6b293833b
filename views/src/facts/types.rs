//! Questions about a type as rustc prints it.

/// A type's text, taken apart at its brackets.
///
/// `a::B<C, D>::e()` has the `text` `a::B<>::e()`, and the `parts` `C` and `D`. No lifetime is a part.
pub struct Shape<'a> {
    /// What stands outside all brackets, with the brackets.
    pub text: String,
    /// What stands inside them, split at commas and semicolons.
    pub parts: Vec<&'a str>,
}

impl<'a> Shape<'a> {
    /// Takes one level of a type apart.
    pub fn of(ty: &'a str) -> Shape<'a> {
        let (mut text, mut parts, mut depth, mut start) = (String::new(), Vec::new(), 0, 0);
        for (at, character) in ty.char_indices() {
            let opens = matches!(character, '<' | '(' | '[' | '{');
            let closes = matches!(character, '>' | ')' | ']' | '}') && !ty[..at].ends_with('-');
            if depth == 1 && (closes || matches!(character, ',' | ';')) {
                parts.push(ty[start..at].trim());
                start = at + 1;
            }
            depth -= i32::from(closes);
            if depth == 0 {
                text.push(character);
                start = at + 1;
            }
            depth += i32::from(opens);
        }
        parts.retain(|part| !part.is_empty() && !part.starts_with('\''));
        Shape { text, parts }
    }

    /// `a::B` for `a::B<C>`.
    pub fn path(&self) -> &str {
        self.text.split('<').next().unwrap_or_default()
    }
}

/// Whether `instance` is `generic` with some type in place of each of the `parameters`.
pub fn is_instance(instance: &str, generic: &str, parameters: &[String]) -> bool {
    if instance == generic || is_parameter(generic, parameters) {
        return true;
    }
    let borrowed = |ty| {
        ["&mut ", "&"]
            .iter()
            .find_map(|it| str::strip_prefix(ty, it))
    };
    // `<T as Trait>::method` has the part `T as Trait`, and `<impl Trait for T>` is much the same.
    let halves = |ty| {
        [" as ", " for "]
            .iter()
            .find_map(|it| split_outside(ty, it))
    };
    let fit = |instance, generic| is_instance(instance, generic, parameters);
    if let Some((instance, generic)) = borrowed(instance).zip(borrowed(generic)) {
        return fit(instance, generic);
    }
    if let Some((instance, generic)) = halves(instance).zip(halves(generic)) {
        return fit(instance.0, generic.0) && fit(instance.1, generic.1);
    }
    let (instance, generic) = (Shape::of(instance), Shape::of(generic));
    // rustc leaves out a last argument that equals its default.
    instance.text == generic.text
        && (instance.parts.iter().zip(&generic.parts))
            .all(|(instance, generic)| fit(instance, generic))
}

fn split_outside<'a>(ty: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let is_outside = |before: &str| before.matches('<').count() == before.matches('>').count();
    let (at, _) = ty
        .match_indices(word)
        .find(|&(at, _)| is_outside(&ty[..at]))?;
    Some((&ty[..at], &ty[at + word.len()..]))
}

/// Whether a type is one of the generic `parameters`, or is chosen by one, as `T::Item` is.
pub fn is_parameter(ty: &str, parameters: &[String]) -> bool {
    let first = ty.trim_start_matches('<').split([' ', ':']).next();
    let is_projection = ty.starts_with('<') && !ty.ends_with(')');
    let is_whole = ty.starts_with("impl ") || is_projection || !ty.contains(' ');
    is_whole && parameters.iter().any(|name| Some(name.as_str()) == first)
}

/// Whether a type is a number, a `bool`, a `char` or a pointer that owns nothing.
pub fn is_plain(ty: &str) -> bool {
    const PRIMITIVE: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    ty.starts_with(['&', '*']) || PRIMITIVE.split(' ').any(|it| it == ty)
}

/// The type as people write it: `Option<Rc<u8>>` for `std::option::Option<std::rc::Rc<u8>>`.
pub fn short(ty: &str) -> String {
    let (mut text, mut rest) = (String::new(), ty);
    while let Some(character) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '#');
        let (word, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
        if character == '@' {
            // `{closure@/long/path/file.rs:12:5: 12:9}`
            let (place, after) = rest.split_at(rest.find('}').unwrap_or(rest.len()));
            let mut pieces = place[1..]
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .split(':');
            let (file, line) = (pieces.next(), pieces.next());
            text += &format!(
                " at {}:{}",
                file.unwrap_or_default(),
                line.unwrap_or_default()
            );
            rest = after;
        } else if word.is_empty() {
            text.push(character);
            rest = &rest[character.len_utf8()..];
        } else if let Some(after) = after.strip_prefix("::")
            && !character.is_uppercase()
        {
            rest = after;
        } else {
            text += word;
            rest = after;
        }
    }
    text
}

/// The outermost coroutines that a type's name holds, such as the `f` of `Timeout<{async fn body of f()}>`.
pub fn coroutines(ty: &str) -> Vec<&str> {
    if ty.starts_with("{async ") {
        return vec![ty];
    }
    let parts = Shape::of(ty).parts.into_iter();
    parts.flat_map(coroutines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_has_a_type_for_each_parameter() {
        let fits = |instance, generic| is_instance(instance, generic, &["T".into(), "impl".into()]);
        assert!(fits("S<(u8, fn() -> u8)>::m()", "S<T>::m()"));
        assert!(fits(
            "<a::S<u8> as Get<u8>>::m()",
            "<a::S<T> as Get<T>>::m()"
        ));
        assert!(fits("<u8 as Get>::m()", "<T as Get>::m()"));
        assert!(fits("f<'_, &str>()", "f<'_, impl AsRef<str>>()"));
        assert!(!fits("<u8 as Put>::m()", "<T as Get>::m()"));
        assert!(!fits("S<u16>::m()", "S<u8>::m()"));
        assert!(!fits("b::f<u8>()", "a::f<T>()"));
    }

    #[test]
    fn a_short_type_has_no_modules() {
        assert_eq!(short("&mut std::vec::Vec<a::B>"), "&mut Vec<B>");
        assert_eq!(
            short("{async fn body of a::B<u8>::c()}"),
            "{async fn body of B<u8>::c()}"
        );
        assert_eq!(
            short("F<{closure@/a b/c.rs:3:5: 3:9}>"),
            "F<{closure at c.rs:3}>"
        );
    }
}
