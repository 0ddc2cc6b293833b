//! Flattens a lifted function into steps: what happens to variables, and where control goes.

mod branches;
mod calls;

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lifetime, Stmt};
use unawait_transform::{Lifted, Taken, Word};

use crate::source::{Extent, Function, Source};
use branches::NEXT_ITEM;

/// A `usize` is a variable, a label of the machine, or the number of a [`Step::Mark`].
pub enum Step {
    /// What follows happens at this line.
    Line(usize),
    /// A scope begins.
    Open,
    /// Scopes end, until so many are open.
    Close(usize),
    /// The innermost scope is to drop this variable.
    Declare(usize),
    /// It gets a value, and drops the one that it had.
    Give(usize),
    /// Its value changes in place, as by `+=`.
    Alter(usize),
    Take(usize, Taken),
    Drop(usize),
    /// A statement has run. If it `is_simple`, it holds no other.
    Ran {
        is_simple: bool,
    },
    Mark(usize),
    Jump(usize),
    Branch(Branch),
    Label(usize),
    /// What is taken from here to the `Await` goes into its future.
    Future,
    Await(Await),
    Return,
    Panic,
    /// Control never gets here.
    Never,
}

/// A place at which only a value could tell the way.
pub struct Branch {
    /// What its line does, as in "tests `n > 3`".
    pub question: String,
    /// Each answer, with its mark.
    pub ways: Vec<(String, usize)>,
}

/// A suspension point.
pub struct Await {
    pub label: usize,
    /// The awaited future, as the source has it.
    pub text: String,
    pub callee: Option<Callee>,
    /// The variables that the call is given as `&name` or `&mut name`.
    pub borrows: Vec<usize>,
}

/// What an await calls: `name(..)`, or `owner::name(..)` in any spelling.
pub struct Callee {
    pub owner: Option<String>,
    pub name: Ident,
}

/// The steps, and how many marks there are among them.
pub fn of(source: &Source, function: &Function, lifted: &Lifted) -> (Vec<Step>, usize) {
    let output = function.item.sig.output.to_token_stream().to_string();
    let is_option = output
        .split(['<', ' '])
        .find(|word| ["Option", "Result"].contains(word));
    let mut lets = Lets(Vec::new());
    lets.visit_block(&function.item.block);
    let mut writer = Writer {
        source,
        lifted,
        outcomes: match is_option {
            Some("Option") => ["`Some`", "`None`"],
            _ => ["`Ok`", "`Err`"],
        },
        braces: function.item.block.brace_token.span.join(),
        lets: lets.0,
        steps: Vec::new(),
        marks: 0,
        depth: 0,
        exits: Vec::new(),
        heads: HashMap::new(),
    };
    writer.visit_block(&lifted.body);
    writer.steps.push(Step::Never);
    (writer.steps, writer.marks)
}

/// The pattern of each `let` of the source, with the `}` at which its variables end.
struct Lets(Vec<(Extent, Span)>);

impl Visit<'_> for Lets {
    fn visit_block(&mut self, block: &syn::Block) {
        let end = block.brace_token.span.close();
        self.0
            .extend(patterns(block).map(|pat| (Extent::of(pat), end)));
        visit::visit_block(self, block);
    }
}

/// Those of a block's own `let`s.
fn patterns(block: &syn::Block) -> impl Iterator<Item = &syn::Pat> {
    block.stmts.iter().filter_map(|stmt| match stmt {
        Stmt::Local(local) => Some(&local.pat),
        _ => None,
    })
}

/// A mark, and how many scopes are open there.
type Target = (usize, usize);

/// A loop or a labelled block that is open.
struct Exit {
    label: Option<Lifetime>,
    end: Target,
    /// Where `continue` goes, if it is a loop.
    head: Option<Target>,
}

struct Writer<'a> {
    source: &'a Source,
    lifted: &'a Lifted,
    /// What to call the two ways of a `?`.
    outcomes: [&'static str; 2],
    /// Those around the function's body.
    braces: Span,
    lets: Vec<(Extent, Span)>,
    steps: Vec<Step>,
    marks: usize,
    depth: usize,
    exits: Vec<Exit>,
    /// By the label of a loop's head.
    heads: HashMap<usize, Target>,
}

impl Writer<'_> {
    fn target(&mut self) -> Target {
        self.marks += 1;
        (self.marks - 1, self.depth)
    }

    fn mark(&mut self, (mark, _): Target) {
        self.steps.push(Step::Mark(mark));
    }

    fn jump(&mut self, (mark, depth): Target) {
        self.steps.extend([Step::Close(depth), Step::Jump(mark)]);
    }

    /// The line of a token that the source has. Only spans of the same text can be joined.
    fn line_of(&self, span: Span) -> Option<usize> {
        self.braces.join(span).map(|_| span.start().line)
    }

    fn at(&mut self, span: Span) {
        self.steps.extend(self.line_of(span).map(Step::Line));
    }

    fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        self.steps.push(Step::Open);
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.steps.push(Step::Close(self.depth));
    }

    /// A block that awaits has lost the source's braces, but its variables know them.
    fn end_of(&self, block: &syn::Block) -> Option<Span> {
        let vars = patterns(block).flat_map(|pat| self.bindings(pat));
        let mut variables = vars.map(|var| &self.lifted.variables[var]);
        let name = Extent::from(variables.find(|it| !it.temporary)?.span);
        let (_, end) = self.lets.iter().find(|(pat, _)| pat.contains(name))?;
        Some(*end)
    }

    fn word(&self, expr: &Expr) -> Option<&Word> {
        match bare(expr) {
            Expr::Path(path) => self.lifted.words.get(path.path.get_ident()?),
            Expr::Call(call) => self
                .word(&call.func)
                .filter(|it| !matches!(it, Word::Variable(..))),
            _ => None,
        }
    }

    fn variable(&self, expr: &Expr) -> Option<usize> {
        match self.word(expr)? {
            Word::Variable(var, _) => Some(*var),
            _ => None,
        }
    }

    /// An expression that is not a statement, and yet is a step of its own.
    fn tail(&mut self, expr: &Expr) {
        self.statement(expr, |this| this.visit_expr(expr));
    }

    fn statement(&mut self, code: &dyn ToTokens, inside: impl FnOnce(&mut Self)) {
        let start = self.steps.len();
        let line = self.first_line(code.to_token_stream());
        self.steps.extend(line.map(Step::Line));
        inside(self);
        let is_nested = |step: &Step| matches!(step, Step::Ran { .. } | Step::Label(_));
        let is_simple = line.is_some() && !self.steps[start..].iter().any(is_nested);
        self.steps.push(Step::Ran { is_simple });
    }

    /// The line of the first token that the source has too.
    fn first_line(&self, tokens: proc_macro2::TokenStream) -> Option<usize> {
        use proc_macro2::TokenTree;
        tokens.into_iter().find_map(|token| match &token {
            TokenTree::Group(group) => self
                .line_of(group.span_open())
                .or_else(|| self.first_line(group.stream())),
            TokenTree::Ident(name) => match self.lifted.words.get(name) {
                Some(Word::Macro(name) | Word::Panic(name) | Word::Return(name)) => {
                    self.line_of(name.span())
                }
                _ => self.line_of(name.span()),
            },
            _ => self.line_of(token.span()),
        })
    }
}

impl Visit<'_> for Writer<'_> {
    fn visit_block(&mut self, block: &syn::Block) {
        self.scope(|this| {
            block.stmts.iter().for_each(|it| this.visit_stmt(it));
            this.at(this.end_of(block).unwrap_or(block.brace_token.span.close()));
        });
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Local(syn::Local {
                pat, init: None, ..
            }) => self
                .steps
                .extend(self.bindings(pat).into_iter().map(Step::Declare)),
            Stmt::Local(local) => self.statement(stmt, |this| this.visit_local(local)),
            Stmt::Expr(Expr::Verbatim(_), _) | Stmt::Item(_) | Stmt::Macro(_) => {}
            Stmt::Expr(expr, _) => self.tail(expr),
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return };
        let matched = self.matched(&init.expr);
        if let Some((keyword, otherwise)) = &init.diverge {
            let ways = self.matches_or_not(&local.pat);
            self.at(keyword.span);
            self.branch(&self.question("matches", &init.expr), &ways, |this, way| {
                if way == 1 {
                    this.bind(None, matched);
                    this.visit_expr(otherwise);
                    this.steps.push(Step::Never);
                }
            });
        }
        self.at(local.pat.span());
        self.bind(Some(&local.pat), matched);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => {
                self.operands([&*call.receiver].into_iter().chain(&call.args))
            }
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => self.operands(elems),
            Expr::Struct(literal) => self.operands(
                (literal.fields.iter().map(|it| &it.expr)).chain(literal.rest.as_deref()),
            ),
            Expr::Assign(assignment) => {
                self.visit_expr(&assignment.right);
                match self.variable(&assignment.left) {
                    Some(var) => self.steps.push(Step::Give(var)),
                    None => self.visit_expr(&assignment.left),
                }
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_expr(&both.left);
                self.optional(&both.right);
            }
            Expr::Binary(both) => {
                self.operands([&*both.left, &*both.right]);
                let changed = self.variable(&both.left).filter(|_| assigns(both.op));
                self.steps.extend(changed.map(Step::Alter));
            }
            Expr::If(choice) => self.conditional(choice),
            Expr::Match(choice) => self.choice(choice),
            Expr::Block(inner) => {
                self.breakable(&inner.label, None, |this, _| this.visit_block(&inner.block))
            }
            Expr::Loop(repeat) => self.repeat(&repeat.label, &repeat.body, |_, _| {}),
            Expr::While(repeat) => self.repeat(&repeat.label, &repeat.body, |this, end| {
                this.condition(&repeat.cond, repeat.while_token.span, end);
            }),
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.repeat(&repeat.label, &repeat.body, |this, end| {
                    this.at(repeat.for_token.span);
                    this.branch(NEXT_ITEM, &this.item_or_not(&repeat.pat), |this, way| {
                        (way == 1).then(|| this.jump(end));
                    });
                    this.bind(Some(&repeat.pat), None);
                });
            }
            Expr::Try(question) => {
                self.visit_expr(&question.expr);
                self.at(question.question_token.span);
                self.branch(
                    "has a `?`",
                    &self.outcomes.map(str::to_owned),
                    |this, way| {
                        this.steps.extend((way == 1).then_some(Step::Return));
                    },
                );
            }
            Expr::Return(jump) => {
                match &jump.expr {
                    Some(value) => self.visit_expr(value),
                    None => (self.steps).push(Step::Line(
                        self.line_of(jump.return_token.span)
                            .unwrap_or(self.braces.end().line),
                    )),
                }
                self.steps.push(Step::Return);
            }
            Expr::Break(jump) => {
                jump.expr.iter().for_each(|value| self.visit_expr(value));
                let end = self.exit(&jump.label).map(|exit| exit.end);
                end.into_iter().for_each(|end| self.jump(end));
            }
            Expr::Continue(jump) => {
                let head = self.exit(&jump.label).and_then(|exit| exit.head);
                head.into_iter().for_each(|head| self.jump(head));
            }
            // Their code does not run here, but what they capture may move.
            Expr::Closure(_) | Expr::Async(_) => self.captures(expr.to_token_stream()),
            Expr::Const(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_ident(&mut self, name: &Ident) {
        if let Some(&Word::Variable(var, Some(taken))) = self.lifted.words.get(name) {
            self.steps.push(Step::Take(var, taken));
        }
    }
}

fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            bare(expr)
        }
        _ => expr,
    }
}

/// Whether it is `+=` or the like.
fn assigns(operator: BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}
