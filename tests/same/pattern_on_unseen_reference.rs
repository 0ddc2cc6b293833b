//! A pattern takes apart a reference whose type is not written, and so only borrows.
mod probe;
use probe::*;
use unawait::suspend;

struct Table {
    rows: Vec<(u32, Noisy)>,
    size: u32,
}

impl Table {
    fn itself(&mut self) -> &mut Table {
        self
    }

    #[suspend]
    async fn run(&mut self) -> u32 {
        let row = self.rows.first().unwrap();
        let (_, name) = row;
        later(name).await.touch();
        let first = row.0;
        let table = self.itself();
        let Self { rows, .. } = table;
        for row in later(rows).await {
            let (_, name) = row;
            later(name).await.rename("renamed");
            row.0 += 1;
        }
        first + table.size
    }
}

fn main() {
    cancel_at_each(|| async {
        let rows = vec![(1, Noisy::new("row"))];
        Table { rows, size: 1 }.run().await
    });
}
