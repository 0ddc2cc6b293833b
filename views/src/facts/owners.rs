//! Tells which of a project's bodies a place belongs to.

use serde::{Deserialize, Serialize};

use crate::source::{Body, Extent};

/// A stretch of one of the project's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The file's position among the project's sources.
    pub file: usize,
    /// Where in it.
    pub extent: Extent,
}

/// The bodies of a project, to be found by place.
pub struct Owners {
    /// The place of each body, and the position of the body around it.
    bodies: Vec<(Place, Option<usize>)>,
}

impl Owners {
    /// Takes the bodies in the order of the source.
    pub fn new(bodies: &[Body]) -> Owners {
        let mut owners = Owners { bodies: Vec::new() };
        for body in bodies {
            let place = Place {
                file: body.file,
                extent: body.function.extent(),
            };
            owners.bodies.push((place, owners.of(place)));
        }
        owners
    }

    /// The innermost body around a place.
    pub fn of(&self, place: Place) -> Option<usize> {
        let start = |place: &Place| (place.file, place.extent.start);
        let after = (self.bodies).partition_point(|(body, _)| start(body) <= start(&place));
        let mut outwards = std::iter::successors(after.checked_sub(1), |&at| self.bodies[at].1);
        outwards.find(|&at| {
            let (body, _) = self.bodies[at];
            body.file == place.file && body.extent.contains(place.extent)
        })
    }

    /// The body that this one stands in.
    pub fn around(&self, body: usize) -> Option<usize> {
        self.bodies[body].1
    }
}
