// Read the lesson first: exercises/09_real_rust/README.md
//
// A `Sector` is 4,096 bytes, with no box around them. This function drops its sector before it
// waits, and the timeline shows that the destructor runs then. Yet every waiting call takes more
// than 4,096 bytes.
//
// It is a plain `async fn`, so the machine is rustc's own. Keep it so.

use course::heavy::Sector;
use course::wait;

async fn verify(number: u8) -> u32 {
    // TODO: Keep the sector's bytes out of the future.
    let sector = Sector::read(number);
    let checksum = sector.checksum();
    drop(sector);
    wait("report", 5).await;
    checksum
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real1_drop.rs"]
mod checks;

fn main() {
    checks::run();
}
