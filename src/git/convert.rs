//! Between gix's ids and errors and ours.

use crate::error::{Error, Result};
use crate::id::Id;

impl From<gix::Error> for Error {
    fn from(error: gix::Error) -> Self {
        Self::from_chain(&error).about("cannot read the git repository")
    }
}

pub(super) fn to_gix(id: Id) -> Result<gix::ObjectId> {
    gix::oid::try_from_bytes(id.as_bytes())
        .map(ToOwned::to_owned)
        .map_err(|_| Error::new(format!("{id} is not an object id")))
}

pub(super) fn from_gix(id: &gix::oid) -> Id {
    Id::new(id.as_bytes())
}
