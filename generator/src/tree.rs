//! A generated program: a tree of source fragments, which can be printed and cut down.

use crate::construct::Construct;
use crate::ty::Ty;

/// A piece of source with holes for its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Source text. `$` stands for the next child, and `#` for the next child as an operand.
    /// Without children, both stand for themselves.
    pub template: String,
    pub children: Vec<Node>,
    pub role: Role,
    pub form: Form,
    /// What this node is an instance of.
    pub constructs: Vec<Construct>,
    /// The macro that this node, a `use`, imports under another name.
    pub alias: Option<Alias>,
    /// Unique in a case, and kept while the case shrinks.
    pub id: usize,
}

/// What the shrinker may put in a node's stead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Nothing.
    #[default]
    Fixed,
    /// Another expression of this type.
    Value(Ty),
    /// Other statements, or none.
    Statement,
    /// Empty text, in all nodes with this key at once: a parameter goes with its arguments.
    Optional(usize),
}

/// `use probe::real as name;`
///
/// The tree calls every macro by its real name, so that the shrinker can take the `use` away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alias {
    pub real: &'static str,
    pub name: &'static str,
}

/// How an expression behaves as an operand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Form {
    /// It needs parentheses.
    pub loose: bool,
    /// It names a place, so `&` would borrow that place and make no temporary.
    pub place: bool,
}

impl Node {
    /// A node with one child for each hole in `template`.
    pub fn new(template: impl Into<String>, children: impl Into<Vec<Node>>) -> Self {
        Node {
            template: template.into(),
            children: children.into(),
            ..Node::default()
        }
    }

    /// A node without children.
    pub fn text(text: impl Into<String>) -> Self {
        Node::new(text, [])
    }

    /// The nodes one after another.
    pub fn list(nodes: Vec<Node>) -> Self {
        Node::new("$ ".repeat(nodes.len()), nodes)
    }

    /// Marks the node as needing parentheses when it is an operand.
    pub fn loose(mut self) -> Self {
        self.form.loose = true;
        self
    }

    /// Marks the node as a place expression.
    pub fn place(mut self) -> Self {
        self.form.place = true;
        self
    }

    /// Sets the role.
    pub fn role(mut self, role: Role) -> Self {
        self.role = role;
        self
    }

    /// Marks the node as an expression that another of type `ty` may replace.
    pub fn with_value(self, ty: Ty) -> Self {
        self.role(Role::Value(ty))
    }

    /// The source, on one line, with every macro under its real name.
    pub fn source(&self) -> String {
        if self.children.is_empty() {
            return self.template.clone();
        }
        let mut source = String::new();
        let mut children = self.children.iter();
        for character in self.template.chars() {
            if !matches!(character, '$' | '#') {
                source.push(character);
                continue;
            }
            let child = children.next().expect("a child for each hole");
            if character == '#' && child.form.loose {
                source += &format!("({})", child.source());
            } else {
                source += &child.source();
            }
        }
        source
    }

    /// The source of a whole case, without the attribute.
    pub fn plain(&self) -> String {
        let Some(Alias { real, name }) = self.disguise() else {
            return self.source();
        };
        // The macro whose name is taken is still there under its path.
        let home = match name {
            "info" | "json" => "probe",
            _ => "std",
        };
        self.source()
            .replace(&format!("{name}!"), &format!("{home}::{name}!"))
            .replace(&format!("{real}!"), &format!("{name}!"))
    }

    /// The same with the attribute on every async fn.
    pub fn annotated(&self) -> String {
        self.plain().replace("async fn ", "#[suspend] async fn ")
    }

    /// The annotated source, laid out for reading.
    pub fn formatted(&self) -> String {
        let source = self.annotated();
        syn::parse_file(&source).map_or(source, |file| prettyplease::unparse(&file))
    }

    /// This node and all below it, parents first.
    pub fn nodes(&self) -> Vec<&Node> {
        let below = self.children.iter().flat_map(Node::nodes);
        std::iter::once(self).chain(below).collect()
    }

    /// Calls `visit` on this node and all below it, parents first.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        for child in &mut self.children {
            child.visit_mut(visit);
        }
    }

    /// The macro that the case imports under a known name.
    pub fn disguise(&self) -> Option<Alias> {
        self.children.iter().find_map(|item| item.alias)
    }

    /// Whether there is an instance of `construct` in the node.
    pub fn has(&self, construct: Construct) -> bool {
        self.constructs.contains(&construct) || self.children.iter().any(|n| n.has(construct))
    }

    /// Whether there is an await in the node.
    pub fn awaits(&self) -> bool {
        self.template.contains(".await") || self.children.iter().any(Node::awaits)
    }
}
