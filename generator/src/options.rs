//! The command line.

use clap::Parser;
use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

/// Compares random async fns with and without #[suspend]. Fails unless all behave the same.
#[derive(Parser)]
pub struct Options {
    /// The seed of the first case. Each further case takes the next number
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// How many cases to generate
    #[arg(long, default_value = "300")]
    pub count: NonZero<u32>,
    /// Judge these seeds and no others, as in --only 17,254
    #[arg(long, value_name = "SEEDS", value_delimiter = ',', conflicts_with_all = ["seed", "count"])]
    pub only: Vec<u64>,
    /// Start no further batch after this many seconds, and report on those that ran
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<u64>,
    /// The edition of the generated code
    #[arg(long, default_value_t = 2024, value_parser = edition)]
    pub edition: u16,
    /// Optimise the generated code and unawait
    #[arg(long)]
    pub release: bool,
    /// Build with AddressSanitizer. A memory error is a crash, and a leak is a difference
    #[arg(long, conflicts_with = "valgrind")]
    pub asan: bool,
    /// The same under valgrind, which is slower, and also sees reads of uninitialised memory
    #[arg(long)]
    pub valgrind: bool,
    /// Count failures whose line in the summary has this text, but do not fail for them
    #[arg(long, value_name = "TEXT")]
    pub allow: Vec<String>,
    /// The seeds that may be refused, as in --may-refuse 17,254
    #[arg(long, value_name = "SEEDS", value_delimiter = ',')]
    pub may_refuse: Vec<u64>,
    /// Give each function a wrong answer of one analysis. Only a memory error is then a fault
    #[arg(long)]
    pub wrong_answers: bool,
    /// With that, switch rustc's check off, to see that the test can find such errors
    #[arg(long, requires = "wrong_answers")]
    pub unchecked: bool,
    /// Print failures as they were generated
    #[arg(long)]
    pub no_shrink: bool,
    /// How many kinds of failure to show by shrunk examples, worst kind first
    #[arg(long, default_value_t = 3, value_name = "COUNT")]
    pub max_shrink: usize,
    /// How many examples to show of each such kind, smallest first
    #[arg(long, default_value_t = 1, value_name = "COUNT")]
    pub examples: usize,
    /// Print how often each construct was generated
    #[arg(long)]
    pub census: bool,
    /// Keep the source of each batch, case and shrunk case in this directory
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
    /// How many cases share one call of rustc, at most
    #[arg(long, default_value = "400", value_name = "COUNT")]
    pub batch: NonZero<usize>,
    /// How many batches to judge at once [default: the number of cores]
    #[arg(long)]
    pub jobs: Option<NonZero<usize>>,
    /// The workspace whose unawait is tested
    #[arg(long, value_name = "PATH", hide_default_value = true)]
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.toml"))]
    pub manifest_path: PathBuf,
}

impl Options {
    /// How many batches are judged at once.
    pub fn jobs(&self) -> usize {
        let jobs = self.jobs.or(thread::available_parallelism().ok());
        jobs.map_or(1, NonZero::get)
    }
}

fn edition(text: &str) -> Result<u16, &'static str> {
    let known = text.parse().ok().filter(|n| [2018, 2021, 2024].contains(n));
    known.ok_or("it must be 2018, 2021 or 2024")
}
