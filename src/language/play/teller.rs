//! The rolls of a trace that no line has told yet.

use super::rolls::Throw;
use crate::dice::Dice;
use crate::language::values::{Kind, Value};

/// A line shows no more dice than this, and no more lines wait.
const MOST: usize = 1000;

#[derive(Default)]
pub(super) struct Teller {
    faces: Vec<Value>,
    /// What is told of them, unless the next `say` shows them.
    lines: Vec<String>,
}

impl Teller {
    /// With no label, the roll gets no line of its own.
    pub(super) fn throw(
        &mut self,
        throw: &Throw,
        label: Option<&str>,
        dice: &mut impl Dice,
    ) -> Value {
        if self.faces.len().max(self.lines.len()) >= MOST {
            self.tell_the_rest(dice);
        }
        let mut faces = Vec::new();
        let result =
            throw.throw(dice, |face| faces.extend((faces.len() < MOST).then(|| face.clone())));
        self.lines.extend(label.map(|label| {
            format!("{label}: {}", throw.told(&listed(faces.clone()).to_string(), &result))
        }));
        self.faces.extend(faces);
        result
    }

    /// For a line that shows them.
    pub(super) fn thrown(&mut self) -> Value {
        self.lines.clear();
        listed(self.faces.clone())
    }

    pub(super) fn tell_the_rest(&mut self, dice: &mut impl Dice) {
        self.faces.clear();
        self.lines.drain(..).for_each(|line| dice.tell(|_| line));
    }
}

fn listed(faces: Vec<Value>) -> Value {
    Value::items(Kind::List, faces).unwrap_or("[…]".into())
}
