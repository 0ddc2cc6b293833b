//! Puts checks at certain tokens of the source. It works on tokens, so as to reach into macros.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;

use super::Emitter;
use crate::ir::marker::Marker;
use crate::ir::place;
use crate::ir::tree::Kind;
use crate::ir::{Guess, Var, key};
use crate::plan::Release;
use crate::syntax;

/// What to do at one identifier.
enum Check {
    /// Run these statements before this `await`, once its future has been made.
    BeforeAwait(TokenStream),
    /// Run them before the macro of this name.
    BeforeMacro(TokenStream),
    /// The same in an expression. Passing through a function, its value cannot become a constant.
    AroundMacro(TokenStream),
    /// Keep a place borrowed during those arguments of this method that name its variable.
    Unchanged(syn::Ident, TokenStream),
    /// Make this binding `mut`, which other checks need.
    Mutable,
}

/// By the text and the key of the identifier.
type Checks = HashMap<String, HashMap<String, Check>>;

impl Emitter<'_> {
    pub(super) fn splice(&self, source: TokenStream) -> TokenStream {
        let mut checks = Checks::new();
        let mut add = |text: String, key: String, check: Check| {
            _ = checks.entry(text).or_default().insert(key, check)
        };
        for (index, label) in self.plan.labels.iter().enumerate() {
            match (
                &label.kind,
                syntax::located(self.checks_at(index), label.span),
            ) {
                (Kind::Opaque(name), statements) if self.is_macro_value(index) => {
                    add(
                        name.clone(),
                        key(label.span),
                        Check::AroundMacro(statements),
                    );
                }
                (_, statements) if statements.is_empty() => {}
                (Kind::Opaque(name), statements) => add(
                    name.clone(),
                    key(label.span),
                    Check::BeforeMacro(statements),
                ),
                (_, statements) => add(
                    "await".to_owned(),
                    key(label.span),
                    Check::BeforeAwait(statements),
                ),
            }
        }
        for guess in &self.program.guesses {
            if let Guess::Unchanged(method, root, path) = guess {
                let place = place::follow(root.to_token_stream(), path);
                add(
                    method.to_string(),
                    key(method.span()),
                    Check::Unchanged(root.clone(), place),
                );
            }
        }
        for name in self
            .made_mutable()
            .into_iter()
            .map(|var| &self.program[var].ident)
            .filter(|name| *name != "self")
        {
            add(name.to_string(), key(name.span()), Check::Mutable);
        }
        if checks.is_empty() {
            source
        } else {
            self.apply(&checks, source, true)
        }
    }

    fn is_macro_value(&self, label: usize) -> bool {
        let marker = self.plan.arms[label]
            .from
            .as_ref()
            .and_then(|from| self.program.marker(&from.awaited));
        matches!(marker.as_deref(), Some(Marker::Unknown(unknown)) if !unknown.statement)
    }

    fn checks_at(&self, label: usize) -> TokenStream {
        let mut checks = TokenStream::new();
        for (var, is_borrowed) in self.taken_by_macro(label) {
            let (name, check) = (
                &self.program[var].ident,
                self.import(if is_borrowed {
                    "unborrowed"
                } else {
                    "unchanged"
                }),
            );
            checks.extend(if is_borrowed {
                quote!(#check(&mut #name);)
            } else {
                quote!(#check(&#name);)
            });
        }
        for Release { var, is_whole, .. } in self.checked_releases(label) {
            let (name, any, drop) = (
                &self.program[*var].ident,
                self.import("any"),
                self.import("drop"),
            );
            // What may have been moved cannot be dropped, but it can be assigned, which checks the same.
            checks.extend((!is_whole).then(|| quote!(#name = #any();)));
            checks.extend(quote!(#drop(#name);));
        }
        checks
    }

    /// An unknown macro moves its variables while it runs, so they must be whole and not borrowed.
    fn taken_by_macro(&self, label: usize) -> Vec<(Var, bool)> {
        let is_unknown = self.plan.arms[label]
            .from
            .as_ref()
            .is_some_and(|from| self.program[from.slot].role == crate::ir::Role::Macro);
        let given = self
            .plan
            .analysis
            .given
            .get(&label)
            .filter(|_| is_unknown)
            .into_iter()
            .flatten();
        let nameable = given.filter(|handed| !self.is_copied(handed.var) && !handed.is_shadowed);
        nameable
            .map(|handed| {
                (
                    handed.var,
                    handed.is_borrowed && !self.stays_in_place(handed),
                )
            })
            .collect()
    }

    fn checked_releases(&self, label: usize) -> impl Iterator<Item = &Release> {
        self.plan
            .analysis
            .released
            .get(&label)
            .into_iter()
            .flatten()
            .filter(|release| !release.is_shadowed)
    }

    /// The variables that a check writes to, though the source does not.
    pub(in crate::emit) fn made_mutable(&self) -> Vec<Var> {
        let written = (0..self.plan.labels.len()).flat_map(|label| {
            let borrowed = self
                .taken_by_macro(label)
                .into_iter()
                .filter(|(_, is_borrowed)| *is_borrowed)
                .map(|(var, _)| var);
            borrowed.chain(
                self.checked_releases(label)
                    .filter(|release| !release.is_whole)
                    .map(|release| release.var),
            )
        });
        written.filter(|&var| !self.program[var].mutable).collect()
    }

    fn apply(&self, checks: &Checks, tokens: TokenStream, is_block: bool) -> TokenStream {
        let mut out: Vec<TokenTree> = Vec::new();
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let check = match &token {
                TokenTree::Group(group) => {
                    let is_block = group.delimiter() == Delimiter::Brace;
                    out.push(syntax::regroup(
                        group,
                        self.apply(checks, group.stream(), is_block),
                    ));
                    continue;
                }
                TokenTree::Ident(name) => checks
                    .get(&name.to_string())
                    .and_then(|named| named.get(&key(name.span()))),
                _ => None,
            };
            match check {
                Some(Check::BeforeAwait(statements)) => {
                    out.extend(quote!(after_release({ #statements }).#token))
                }
                Some(Check::BeforeMacro(statements) | Check::AroundMacro(statements))
                    if is_punct(tokens.peek(), '!') =>
                {
                    let path = out.split_off(path_start(&out));
                    let starts_statement = is_block
                        && matches!(check, Some(Check::BeforeMacro(_)))
                        && out.last().is_none_or(ends_statement);
                    let rest = tokens.by_ref().take(2).collect();
                    let (rest, second) = (self.apply(checks, rest, false), self.import("second"));
                    let call = quote!(#(#path)* #token #rest);
                    out.extend(if starts_statement {
                        quote!(#statements #call)
                    } else {
                        quote!(#second({ #statements }, #call))
                    });
                }
                Some(Check::Unchanged(root, place)) => {
                    out.push(token);
                    out.extend(std::iter::from_fn(|| {
                        tokens.next_if(|next| !matches!(next, TokenTree::Group(_)))
                    }));
                    if let Some(TokenTree::Group(arguments)) = tokens.next() {
                        let inner = self.apply(checks, arguments.stream(), false);
                        out.push(syntax::regroup(
                            &arguments,
                            self.while_borrowed(root, place, inner),
                        ));
                    }
                }
                // An argument's name stands on both sides of its `let`.
                Some(Check::Mutable) if !is_punct(out.last(), '=') => {
                    out.extend(quote!(mut #token))
                }
                _ => out.push(token),
            }
        }
        out.into_iter().collect()
    }

    fn while_borrowed(
        &self,
        root: &syn::Ident,
        place: &TokenStream,
        arguments: TokenStream,
    ) -> TokenStream {
        let Ok(parsed) =
            Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated.parse2(arguments.clone())
        else {
            return arguments;
        };
        let (second, unchanged) = (self.import("second"), self.import("unchanged"));
        let arguments = parsed.iter().map(|argument| {
            let mut names_root = false;
            syntax::each_ident(argument.to_token_stream(), &mut |name| {
                names_root |= name == root
            });
            if names_root {
                quote!(#second(#unchanged(&#place), #argument))
            } else {
                quote!(#argument)
            }
        });
        quote!(#(#arguments),*)
    }
}

fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

fn ends_statement(token: &TokenTree) -> bool {
    is_punct(Some(token), ';')
        || matches!(token, TokenTree::Group(group) if group.delimiter() != Delimiter::Parenthesis)
}

/// Where the path starts that the next token will end.
fn path_start(mut before: &[TokenTree]) -> usize {
    while let [rest @ .., TokenTree::Punct(first), TokenTree::Punct(second)] = before
        && (first.as_char(), first.spacing(), second.as_char()) == (':', Spacing::Joint, ':')
    {
        before = match rest {
            [rest @ .., TokenTree::Ident(segment)]
                if !crate::syntax::lists(
                    "return break in if match while",
                    &segment.to_string(),
                ) =>
            {
                rest
            }
            _ => return rest.len(),
        };
    }
    before.len()
}
