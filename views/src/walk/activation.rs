//! One call of a routine: where it is, and which of its variables have a value.

use std::rc::Rc;

use unawait_transform::Taken;

use super::moment::{Awaited, Call, Change, Frame, Value};
use super::routine::Routine;
use super::steps::Await;

const DEAD: &str = "dead: no later line reads it";

#[derive(Clone)]
pub struct Activation<'a> {
    pub routine: Rc<Routine<'a>>,
    /// Tells it from the walk's other calls.
    number: usize,
    /// The position of its next step.
    pub at: usize,
    pub line: usize,
    pub label: usize,
    /// It stands at its label, and not inside that label's arm.
    pub is_waiting: bool,
    pub awaited: Option<Awaited>,
    /// The variables that have been moved into the future that is being made.
    pub given: Option<Vec<String>>,
    /// The variables of each open scope, oldest first.
    pub scopes: Vec<Vec<usize>>,
    /// By variable.
    pub values: Vec<Option<Held>>,
    /// By variable, what has become of its last value.
    fates: Vec<&'static str>,
}

/// The value of a variable.
#[derive(Clone, Copy)]
pub struct Held {
    /// The line that gave it.
    pub line: usize,
    /// A part of it has left, or perhaps all.
    pub taken: Option<Taken>,
}

impl<'a> Activation<'a> {
    pub fn new(routine: Rc<Routine<'a>>, number: usize) -> Activation<'a> {
        let (lifted, line) = (&routine.lifted, *routine.function.lines().start());
        let mut values = vec![None; lifted.variables.len()];
        for &(var, _) in &lifted.kept[0] {
            let line = lifted.variables[var].span.start().line;
            values[var] = Some(Held { line, taken: None });
        }
        Activation {
            routine,
            number,
            at: 0,
            line,
            label: 0,
            is_waiting: true,
            awaited: None,
            given: None,
            scopes: Vec::new(),
            fates: vec![DEAD; values.len()],
            values,
        }
    }

    pub fn label_name(&self) -> &str {
        &self.routine.lifted.states[self.label].label
    }

    fn name(&self, var: usize) -> &str {
        &self.routine.lifted.variables[var].name
    }

    pub fn jump(&mut self, mark: usize) {
        self.at = self.routine.marks[mark];
    }

    pub fn declare(&mut self, var: usize) {
        self.scopes
            .last_mut()
            .into_iter()
            .for_each(|scope| scope.push(var));
    }

    pub fn give(&mut self, var: usize) {
        let (line, taken) = (self.line, None);
        (self.values[var], self.fates[var]) = (Some(Held { line, taken }), DEAD);
    }

    /// Says whether the value has gone anywhere but into the future that is being made.
    pub fn take(&mut self, var: usize, taken: Taken) -> bool {
        let Some(held) = &mut self.values[var] else {
            return false;
        };
        held.taken = held.taken.max(Some(taken));
        if taken == Taken::Whole {
            self.values[var] = None;
            let variable = &self.routine.lifted.variables[var];
            // A number is copied, and only its last use counts as taking it.
            if !variable.plain {
                self.fates[var] = "moved";
                if let Some(given) = &mut self.given {
                    given.extend((!variable.temporary).then(|| variable.name.clone()));
                }
            }
        }
        self.given.is_none()
    }

    /// What to call the value that is dropped, if there is one with a drop.
    pub fn drop_variable(&mut self, var: usize) -> Option<String> {
        let (held, variable) = (
            self.values[var].take()?,
            &self.routine.lifted.variables[var],
        );
        self.fates[var] = if variable.plain { DEAD } else { "dropped" };
        let name = match variable.temporary {
            true => format!("`{}` of line {}", variable.name, held.line),
            false => format!("`{}`", variable.name),
        };
        (!variable.plain).then(|| match held.taken {
            Some(Taken::Part) => format!("what is left of {name}"),
            Some(_) => format!("{name} (unless its last call took it)"),
            None => name,
        })
    }

    /// Ends scopes until `depth` are open, and gives their drops.
    pub fn close(&mut self, depth: usize) -> Vec<String> {
        let vars = self.scopes.split_off(depth.min(self.scopes.len())).concat();
        vars.into_iter()
            .rev()
            .filter_map(|var| self.drop_variable(var))
            .collect()
    }

    /// Drops all that it holds.
    pub fn abandon(&mut self) -> Vec<String> {
        if self.at > 0 {
            return self.close(0);
        }
        // A future that was never polled drops its arguments as a struct does, first to last.
        let arguments = self.routine.lifted.kept[0].clone();
        arguments
            .into_iter()
            .filter_map(|(var, _)| self.drop_variable(var))
            .collect()
    }

    /// Lets go of what does not cross the label. Nobody can see those drops.
    pub fn leave_arm(&mut self) {
        for var in 0..self.values.len() {
            if self.routine.kept(self.label, var).is_none() {
                self.values[var] = None;
            }
        }
    }

    /// Gives the drops of `release_dead`.
    pub fn begin_await(&mut self, wait: &Await) -> Vec<String> {
        let label = wait.label;
        (self.label, self.is_waiting) = (label, true);
        let routine = Rc::clone(&self.routine);
        let lent = routine.lifted.kept[label].iter();
        let lent = lent.filter(|&&(var, is_lent)| is_lent && self.values[var].is_some());
        let (certain, possible): (Vec<_>, Vec<_>) =
            (lent.map(|it| it.0)).partition(|var| wait.borrows.contains(var));
        let mut given = self.given.take().unwrap_or_default();
        // In `job.await`, the future is `job` itself.
        given.retain(|name| *name != wait.text);
        let names = |vars: Vec<usize>| vars.iter().map(|&it| self.name(it).to_owned()).collect();
        self.awaited = Some(Awaited {
            text: wait.text.clone(),
            borrows: names(certain),
            may_borrow: names(possible),
            given,
        });
        let released = routine.lifted.released.get(&label).into_iter().flatten();
        let released = released
            .filter_map(|&var| self.drop_variable(var))
            .collect();
        // The stack stays in sight until the reader has answered.
        for var in (0..self.values.len()).filter(|&var| routine.is_promoted[var]) {
            self.values[var].take_if(|_| routine.kept(label, var).is_none());
        }
        released
    }

    /// Gives the text of what was awaited.
    pub fn finish_await(&mut self) -> String {
        self.leave_arm();
        self.is_waiting = false;
        self.awaited.take().map(|it| it.text).unwrap_or_default()
    }

    /// What a line has done that has given this variable its value.
    pub fn about_given(&self, var: usize) -> Option<String> {
        let name = self.name(var);
        match (
            self.routine.is_promoted[var],
            self.routine.lifted.variables[var].temporary,
        ) {
            (true, true) => Some(format!("puts a nameless value in the frame as `{name}`")),
            (true, false) => Some(format!("puts `{name}` in the frame")),
            (false, false) => Some(format!("puts `{name}` on the stack")),
            (false, true) => None,
        }
    }

    fn values(&self, are_promoted: bool, why: impl Fn(usize) -> String) -> Vec<Value> {
        let value = |(var, held): (usize, &Option<Held>)| {
            let line = held
                .filter(|_| self.routine.is_promoted[var] == are_promoted)?
                .line;
            Some(Value {
                number: var,
                name: self.name(var).to_owned(),
                line,
                why: why(var),
                change: Change::Same,
            })
        };
        self.values.iter().enumerate().filter_map(value).collect()
    }

    pub fn call(&self) -> Call {
        let why = match self.is_waiting {
            true => DEAD,
            false => "no await has to keep it",
        };
        // Such as an await's result, which is gone again before its statement ends.
        let is_unnamed = |it: &Value| self.routine.lifted.variables[it.number].temporary;
        let mut locals = self.values(false, |_| why.to_owned());
        locals.retain(|it| !is_unnamed(it));
        Call {
            number: self.number,
            function: self.routine.function.name.clone(),
            locals,
            fates: self.fates.clone(),
            change: Change::Same,
        }
    }

    pub fn frame(&self) -> Frame {
        Frame {
            number: self.number,
            function: self.routine.function.name.clone(),
            label: self.label_name().to_owned(),
            fields: self.values(true, |var| {
                self.routine.why(var, self.label, self.is_waiting)
            }),
            fates: self.fates.clone(),
            awaited: self.awaited.clone(),
            change: Change::Same,
        }
    }
}
