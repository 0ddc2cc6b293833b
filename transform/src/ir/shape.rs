//! The little that a macro can know of a type.

use Shape::{Iterator, Owned, Range, Scalar, Shared, Unique, Unknown};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    /// A number and the like, or an array or a tuple of them: `Copy`, and borrows nothing.
    Scalar,
    /// One of std's containers, whose drop only frees memory, with the shape of its elements.
    Owned(Box<Shape>),
    Shared(Box<Shape>),
    Unique(Box<Shape>),
    /// An iterator, with the shape of its items.
    Iterator(Box<Shape>),
    /// A range of numbers.
    Range,
    #[default]
    Unknown,
}

impl Shape {
    pub fn string() -> Shape {
        Owned(Box::new(Scalar))
    }

    /// A container of such elements.
    pub fn container(self) -> Shape {
        match self.is_quiet() {
            true => Owned(Box::new(self)),
            false => Unknown,
        }
    }

    /// Nobody can see it being dropped.
    pub fn is_quiet(&self) -> bool {
        !matches!(self, Iterator(_) | Unknown)
    }

    /// Dropping it does nothing at all.
    pub fn has_no_drop(&self) -> bool {
        matches!(self, Scalar | Shared(_) | Unique(_) | Range)
    }

    pub fn is_copy(&self) -> bool {
        matches!(self, Scalar | Shared(_))
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Shared(_) | Unique(_))
    }

    /// It cannot point into a variable.
    pub fn is_closed(&self) -> bool {
        match self {
            Scalar | Range => true,
            Owned(element) => element.is_closed(),
            _ => false,
        }
    }

    /// What is behind any references.
    pub fn target(&self) -> &Shape {
        match self {
            Shared(target) | Unique(target) => target.target(),
            shape => shape,
        }
    }

    /// What an index gives.
    pub fn element(&self) -> Shape {
        match self.target() {
            Scalar => Scalar,
            Owned(element) => (**element).clone(),
            _ => Unknown,
        }
    }

    /// What a `for` loop over it binds.
    pub fn item(&self) -> Shape {
        match (self, self.element()) {
            (Range, _) => Scalar,
            (Iterator(item), _) => (**item).clone(),
            (_, Unknown) => Unknown,
            (Shared(_), element) => Shared(Box::new(element)),
            (Unique(_), element) => Unique(Box::new(element)),
            (_, element) => element,
        }
    }

    pub fn reference(target: Shape, mutable: bool) -> Shape {
        let reference = if mutable { Unique } else { Shared };
        reference(Box::new(target))
    }
}
