//! Sessions that are put together from others, so that rules can be judged against them.

use std::path::Path;

use super::{Run, Session, Touched};
use crate::place::Place;

impl Session {
    /// What a session of the project at `root` did in another project, whose places `place` gives.
    pub fn within(&self, root: &Path, place: &dyn Fn(&Path) -> Place) -> Self {
        let mut view =
            Self { written: Touched::default(), read: Touched::default(), ..self.clone() };
        let written = self.written.iter().map(|(own, step)| (own.absolute(), *step));
        for (file, step) in written.chain(self.written_elsewhere.clone()) {
            let place = place(&file);
            if place.in_project {
                view.written.add(place, step);
            }
        }
        for (own, step) in self.read.iter() {
            view.read.add(place(&own.absolute()), *step);
        }
        view.runs.retain_mut(|run| {
            let folder = place(&root.join(&run.folder));
            run.folder = folder.name();
            folder.in_project
        });
        view
    }

    /// Only the commands that a session ran.
    pub fn of_runs(session: &Self) -> Self {
        Self { step: session.step, runs: session.runs.clone(), ..Self::default() }
    }

    /// This session as if it had begun with the changes and the runs of an earlier one.
    pub fn after(&self, earlier: &Self) -> Self {
        let offset = earlier.step;
        let mut both = Self {
            step: offset + self.step,
            edits: earlier.edits + self.edits,
            written: earlier.written.clone(),
            runs: earlier.runs.clone(),
            uncommittable: [&earlier.uncommittable[..], &self.uncommittable].concat(),
            ..self.clone()
        };
        for (place, step) in self.written.iter() {
            both.written.add(place.clone(), offset + step);
        }
        let later = |run: &Run| Run { step: offset + run.step, ..run.clone() };
        both.runs.extend(self.runs.iter().map(later));
        both
    }
}
