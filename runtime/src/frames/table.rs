//! What a machine says about itself: its labels, and which variables cross each.
//!
//! The table is code, not data, so it costs a frame nothing until somebody asks.

use std::fmt::Debug;

use super::value::Values;
use super::view::{FrameView, Hidden, Reason, VariableView};

/// Collects the description of one frame.
pub struct Table {
    label: usize,
    purpose: Purpose,
}

enum Purpose {
    View {
        frame: FrameView,
        values: Values,
    },
    /// The function's name, then a line for each label.
    Outline(Vec<String>),
}

/// A variable of the frame.
pub(crate) struct Row<'frame> {
    pub name: &'static str,
    pub type_name: &'static str,
    pub size: usize,
    /// Whether it has a value now.
    pub is_full: bool,
    /// Why it crosses the label of this number, if it does.
    pub reason_at: &'frame dyn Fn(usize) -> Option<Reason>,
    pub value: Result<&'frame dyn Debug, Hidden>,
    pub is_borrowed_by_awaited: bool,
}

impl Table {
    pub(crate) fn for_viewing(size: usize, values: Values) -> Table {
        let frame = FrameView {
            size,
            ..FrameView::default()
        };
        let purpose = Purpose::View { frame, values };
        Table { label: 0, purpose }
    }

    pub(crate) fn for_outline() -> Table {
        let purpose = Purpose::Outline(Vec::new());
        Table { label: 0, purpose }
    }

    /// The number of the label at which the frame stands.
    pub(crate) fn label(&self) -> usize {
        self.label
    }

    /// Names the function, and says at which of its `labels`, each with its line, it stands.
    pub(crate) fn head(
        &mut self,
        (function, file): (&'static str, &'static str),
        label: usize,
        mut labels: impl Iterator<Item = (&'static str, u32)>,
    ) {
        self.label = label;
        match &mut self.purpose {
            Purpose::View { frame, .. } => {
                (frame.function, frame.file) = (function, file);
                (frame.label, frame.line) = labels.nth(label).unwrap_or_default();
            }
            Purpose::Outline(lines) => {
                lines.push(function.to_owned());
                lines.extend(labels.map(|(name, _)| format!("  {name}:")));
            }
        }
    }

    /// Lists a variable. Older ones come first.
    pub(crate) fn row(&mut self, row: Row<'_>) {
        match &mut self.purpose {
            Purpose::Outline(lines) => {
                for (label, line) in lines.iter_mut().skip(1).enumerate() {
                    let comma = if line.ends_with(':') { "" } else { "," };
                    let entry = |reason| format!("{comma} {} ({reason})", row.name);
                    line.extend((row.reason_at)(label).map(entry));
                }
            }
            Purpose::View { frame, values } => {
                let Some(reason) = (row.reason_at)(self.label).filter(|_| row.is_full) else {
                    return;
                };
                let value = match *values {
                    Values::None => Err(Hidden::NotAsked),
                    Values::By(print) => {
                        (row.value).and_then(|it| print(row.name, it).ok_or(Hidden::NotAsked))
                    }
                    values => row.value.map(|value| values.print(value)),
                };
                frame.variables.push(VariableView {
                    name: row.name,
                    type_name: row.type_name,
                    size: row.size,
                    reason,
                    value,
                    is_borrowed_by_awaited: row.is_borrowed_by_awaited,
                });
            }
        }
    }

    /// Notes the type and the bytes of the future that the frame waits for.
    pub(crate) fn awaited(&mut self, type_name: &'static str, size: usize) {
        if let Purpose::View { frame, .. } = &mut self.purpose {
            frame.awaited = Some((type_name, size));
        }
    }

    pub(crate) fn into_view(self) -> FrameView {
        match self.purpose {
            Purpose::View { frame, .. } => frame,
            Purpose::Outline(_) => unreachable!("this table was not made for viewing"),
        }
    }

    pub(crate) fn into_outline(self) -> Vec<String> {
        match self.purpose {
            Purpose::Outline(lines) => lines,
            Purpose::View { .. } => unreachable!("this table was not made for an outline"),
        }
    }
}
