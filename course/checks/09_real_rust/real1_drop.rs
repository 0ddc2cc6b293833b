use std::any::type_name_of_val;

use course::check::{self, timed};
use course::heavy::Sector;
use course::{ensure, journal};

use super::verify;

pub fn run() {
    check::all(&[("a waiting call has no room for a sector", small)]);
}

fn small() {
    let call = verify(3);
    let (bytes, name) = (size_of_val(&call), type_name_of_val(&call));
    ensure!(
        name.ends_with("verify::{{closure}}"),
        "`verify` gives a `{name}`. Keep it a plain `async fn`, so that the machine is rustc's."
    );
    let (checksum, _) = timed(call);
    ensure!(
        checksum == 3 * 4096 && journal::names() == ["read(3)", "free(3)", "report"],
        "Read the sector once, free it, wait for the report, and return the sector's checksum."
    );
    ensure!(
        bytes < size_of::<Sector>(),
        "The future has {bytes} bytes, so it still has room for the sector. rustc keeps a local \
         that was ever borrowed until its scope ends, whether or not it holds a value."
    );
}
