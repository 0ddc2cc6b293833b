//! Bounds the depth of a syntax tree before it is built, since every pass recurses over it.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::syntax::lists;

/// How deep code may nest. A bracket counts two, and each operator of an expression one.
const LIMIT: usize = 256;

/// Refuses tokens that nest too deeply for the parser's stack. Call it before parsing a file.
pub fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    let mut groups = vec![(tokens.clone(), 0)];
    while let Some((tokens, outside)) = groups.pop() {
        let mut run = Run::default();
        for token in tokens {
            run.add(&token);
            let depth = outside + run.operators;
            if depth > LIMIT {
                let message = format!(
                    "this code nests more than {LIMIT} levels deep, which is too deep for \
                     `#[suspend]`: give some of its parts names with `let`, or functions of their own"
                );
                return Err(syn::Error::new(token.span(), message));
            }
            if let TokenTree::Group(group) = token {
                groups.push((group.stream(), depth + 2));
            }
        }
    }
    Ok(())
}

/// The tokens of one statement, item or element so far, without those in brackets.
#[derive(Default)]
struct Run {
    operators: usize,
    /// Each `<` that a comma may not end, as in `A<B, C<D, ..`, and whether it is the second of `<<`.
    angles: Vec<bool>,
    /// Between the bars of `|a, b|`, where a comma ends nothing.
    in_parameters: bool,
    elses: usize,
    previous: Option<TokenTree>,
    /// A `|` would be an operator here, as in `a | b` and `a || b`, and begin no closure.
    after_operand: bool,
}

impl Run {
    fn add(&mut self, token: &TokenTree) {
        let previous = self.previous.as_ref();
        let after_block =
            matches!(previous, Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Brace);
        let after =
            |wanted| matches!(previous, Some(TokenTree::Punct(it)) if it.as_char() == wanted);
        let after_value = matches!(self.previous, Some(TokenTree::Literal(_)));
        let before_operand =
            "async become box break const if in match move mut return static while yield";
        let ends_operand = match token {
            TokenTree::Ident(word) => !after('\'') && !lists(before_operand, word),
            TokenTree::Punct(punct) if punct.as_char() == '|' => {
                self.after_operand && !self.in_parameters && punct.spacing() == Spacing::Joint
            }
            TokenTree::Punct(punct) => punct.as_char() == '?',
            TokenTree::Group(_) | TokenTree::Literal(_) => !after('#'),
        };
        match token {
            TokenTree::Ident(word) if word == "else" => {
                self.elses += 1;
                self.operators = self.angles.len() + self.elses;
            }
            TokenTree::Ident(word) if word == "as" => self.operators += 1,
            TokenTree::Ident(word) if after_block && word != "in" => *self = Run::default(),
            TokenTree::Ident(word) => {
                let nests = "if match while for return break yield become box impl dyn fn";
                self.operators += usize::from(lists(nests, word));
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => *self = Run::default(),
                '>' if after('=') => *self = Run::default(),
                '#' | '\'' if after_block => *self = Run::default(),
                ',' if self.in_parameters => {}
                ',' => {
                    // No type has `<<B,` in it, so that was a shift.
                    while self.angles.pop_if(|is_second| *is_second).is_some() {
                        self.angles.pop();
                    }
                    (self.operators, self.elses) = (self.angles.len(), 0);
                }
                '!' if after('#') => {}
                '>' if !after('-') => drop(self.angles.pop()),
                '=' if after('<') => drop(self.angles.pop_if(|is_second| !*is_second)),
                '<' => {
                    self.operators += 1;
                    if !after_value || punct.spacing() == Spacing::Joint {
                        self.angles.push(after('<'));
                    }
                }
                '|' => {
                    self.operators += 1;
                    self.in_parameters = !self.in_parameters && !self.after_operand;
                }
                ':' if punct.spacing() == Spacing::Joint || !after(':') => {}
                '#' | '\'' => {}
                _ => self.operators += 1,
            },
            // A call of a call, as in `f()()`, nests without any operator.
            TokenTree::Group(_) => {
                self.operators += usize::from(matches!(self.previous, Some(TokenTree::Group(_))))
            }
            TokenTree::Literal(_) => {}
        }
        (self.previous, self.after_operand) = (Some(token.clone()), ends_operand);
    }
}
