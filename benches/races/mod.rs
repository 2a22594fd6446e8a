//! The work that statewalk and its peers are timed on.

mod informed;
mod plain;
mod rules;
mod scaling;

/// One piece of work, and those who do it.
pub struct Race {
    pub name: String,
    /// Makes the input, which is one word so that another process can be given it. It is not timed.
    pub input: Box<dyn Fn() -> u64>,
    /// The first is the one that the others are compared with.
    pub runners: Vec<Runner>,
    /// Whether it takes too long to be sampled many times.
    pub is_long: bool,
}

/// Searches, and returns the length or the cost of a best solution, if it promises one.
pub type Run = Box<dyn Fn() -> Option<u64>>;

pub struct Runner {
    pub name: String,
    /// Builds the puzzle from the race's input, and nothing of the search.
    pub ready: Box<dyn Fn(u64) -> Run>,
    /// So many processes do the work side by side. The time is what each search then costs the machine.
    pub copies: u32,
}

impl Runner {
    fn new<T: 'static>(
        name: &str,
        puzzle: fn(u64) -> T,
        run: impl Fn(&T) -> Option<u64> + Copy + 'static,
    ) -> Self {
        let ready = move |input| {
            let puzzle = puzzle(input);
            Box::new(move || run(std::hint::black_box(&puzzle))) as Run
        };
        Self { name: name.into(), ready: Box::new(ready), copies: 1 }
    }

    fn on_threads<T: 'static>(
        threads: usize,
        puzzle: fn(u64) -> T,
        run: impl Fn(&T, usize) -> Option<u64> + Copy + 'static,
    ) -> Self {
        let name = format!("{threads} thread{}", if threads == 1 { "" } else { "s" });
        Self::new(&name, puzzle, move |puzzle| run(puzzle, threads))
    }
}

/// The races against peers, or else those of a search against itself on more threads.
pub fn all(is_scaling: bool) -> Vec<Race> {
    if is_scaling { scaling::races() } else { plain::races().into_iter().chain(informed::races()).collect() }
}
