//! A trace holds its rolls back here, since the next `say` may show them in its own words.

use super::rolls::Throw;
use crate::engine::Context;
use crate::language::mistake::Evaluated;
use crate::language::values::{Heap, Kind, Restorer, Saver, Saving, Word};

/// A line shows no more dice than this, and no more lines wait.
const MOST: usize = 1000;

#[derive(Default)]
pub(super) struct PendingRolls {
    /// Each face is saved by itself, since it may outlast its word.
    faces: Vec<Vec<Word>>,
    /// The trace gets these lines, unless the next `say` shows the faces itself.
    lines: Vec<String>,
}

impl PendingRolls {
    /// With no label, the roll gets no line of its own.
    pub(super) fn throw(
        &mut self,
        throw: &Throw,
        label: Option<&str>,
        heap: &mut Heap,
        dice: &mut impl Context,
    ) -> Evaluated<Word> {
        let mut faces = Vec::new();
        let result =
            throw.throw(heap, dice, |face| faces.extend((faces.len() < MOST).then_some(face)))?;
        let listed = heap.collect(Kind::List, faces)?;
        let line = label.map(|label| {
            format!("{label}: {}", throw.describe(heap, &heap.abridged(listed, 10 * MOST), result))
        });
        self.add(heap.items(listed), line, heap, dice).map(|()| result)
    }

    pub(super) fn add(
        &mut self,
        faces: &[Word],
        line: Option<String>,
        heap: &Heap,
        dice: &mut impl Context,
    ) -> Evaluated<()> {
        if self.faces.len().max(self.lines.len()) >= MOST {
            self.tell(dice);
        }
        self.lines.extend(line);
        let saving = Saving { shared_layers: heap.shared_layers(), merges: false };
        faces.iter().try_for_each(|&face| {
            Saver::new(heap, saving, self.faces.push_mut(Vec::new())).save(face)
        })
    }

    /// Returns the faces for a `say` to show, and drops their own lines.
    pub(super) fn thrown(&mut self, heap: &mut Heap) -> Evaluated<Word> {
        self.lines.clear();
        let faces = self
            .faces
            .iter()
            .map(|face| Restorer::new(heap, face).restore())
            .collect::<Evaluated<_>>()?;
        heap.collect(Kind::List, faces)
    }

    pub(super) fn tell(&mut self, dice: &mut impl Context) {
        self.faces.clear();
        self.lines.drain(..).for_each(|line| dice.tell(|| line));
    }
}
