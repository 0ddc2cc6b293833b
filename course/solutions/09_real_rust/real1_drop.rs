// `sector.checksum()` borrows `sector`, and rustc keeps room for a local that was ever borrowed
// until its scope ends. `drop(sector)` moves the value out, but ends no scope. A block does.
//
// `Box::new(Sector::read(number))` would also work: the room that stays is then one pointer.

use course::heavy::Sector;
use course::wait;

async fn verify(number: u8) -> u32 {
    let checksum = {
        let sector = Sector::read(number);
        sector.checksum()
    };
    wait("report", 5).await;
    checksum
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real1_drop.rs"]
mod checks;

fn main() {
    checks::run();
}
