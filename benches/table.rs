//! Prints statewalk's time and peak memory beside its peers', or on more and more threads, as a Markdown table.
//!
//! `cargo bench --bench table [-- [--scaling] [--rounds=N] WORD...]`. Each measurement has a process of its own,
//! so that it has its own peak and starts with cold memory.

mod races;

use std::num::NonZero;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use races::Race;

/// The runners of a race take turns this often unless told otherwise, and each one's median counts.
const ROUNDS: usize = 3;
/// A process repeats a quicker search for this long.
const LEAST_TIME: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Measurement {
    time: Duration,
    peak_kib: u64,
    /// Zero if the runner promises no best solution.
    answer: u64,
}

fn main() {
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let races = races::all(has("--scaling"));
    if let [race, runner, input] = &words[..]
        && has("--measure")
    {
        let race = races.iter().find(|known| known.name == *race).expect("the race is known");
        let runner = race.runners.iter().find(|known| known.name == *runner).expect("the runner is known");
        return measure(&(runner.ready)(input.parse().expect("the input is a number")));
    }
    let widest = races.iter().max_by_key(|race| race.runners.len()).expect("there is a race");
    let columns: Vec<_> = widest.runners.iter().map(|runner| &runner.name[..]).collect();
    println!("| Work | {} |\n|---|{}", columns.join(" | "), "---|".repeat(columns.len()));
    for race in &races {
        if words.is_empty() || words.iter().any(|word| format!("{}/", race.name).contains(word)) {
            println!("| {} | {} |", race.name, cells(race, columns.len(), &flags).join(" | "));
        }
    }
}

fn cells(race: &Race, columns: usize, flags: &[String]) -> Vec<String> {
    let asked = flags.iter().find_map(|flag| flag.strip_prefix("--rounds="));
    let usual = if race.is_long { ROUNDS } else { 2 * ROUNDS - 1 };
    let rounds = asked.map_or(usual, |rounds| rounds.parse::<NonZero<_>>().expect("it is a count").get());
    let input = (race.input)().to_string();
    let mut samples = vec![Vec::new(); race.runners.len()];
    for _ in 0..rounds {
        for (runner, samples) in race.runners.iter().zip(&mut samples) {
            samples.push(in_own_processes(
                runner.copies,
                flags,
                ["--measure", &race.name, &runner.name, &input],
            ));
        }
    }
    samples.iter_mut().for_each(|samples| samples.sort_by_key(|sample| sample.time));
    let peer = samples[0][rounds / 2];
    let cell = |column: usize| {
        let Some(samples) = samples.get(column) else { return String::new() };
        let Measurement { time, peak_kib, answer } = samples[rounds / 2];
        assert!([0, peer.answer].contains(&answer), "{}: {answer} against {}", race.name, peer.answer);
        let ratio = format!(" ({:.1}x)", peer.time.div_duration_f64(time));
        format!("{time:.2?}{}, {} MiB", if column == 0 { "" } else { &ratio }, peak_kib.div_ceil(1024))
    };
    (0..columns).map(cell).collect()
}

fn in_own_processes(copies: u32, flags: &[String], arguments: [&str; 4]) -> Measurement {
    let mut command = Command::new(std::env::current_exe().expect("the benchmark has a path"));
    command.args(flags).args(arguments).stdout(Stdio::piped());
    let processes: Vec<_> = (0..copies).map(|_| command.spawn().expect("it can run itself")).collect();
    let read = |process: Child| {
        let output = process.wait_with_output().expect("its output can be read");
        let report = String::from_utf8_lossy(&output.stdout);
        let numbers: Vec<_> = report.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [nanoseconds, peak_kib, answer] = numbers[..] else { panic!("{arguments:?} failed") };
        Measurement { time: Duration::from_nanos(nanoseconds), peak_kib, answer }
    };
    let all: Vec<_> = processes.into_iter().map(read).collect();
    let mean = all.iter().map(|each| each.time).sum::<Duration>() / copies;
    Measurement { time: mean / copies, ..all[0] }
}

fn measure(run: &races::Run) {
    let started = Instant::now();
    let answer = run();
    let (mut runs, peak_kib) = (1, peak_kib());
    while started.elapsed() < LEAST_TIME {
        (0..runs).for_each(|_| assert_eq!(run(), answer));
        runs *= 2;
    }
    println!("{} {} {}", (started.elapsed() / runs).as_nanos(), peak_kib.unwrap_or(0), answer.unwrap_or(0));
}

/// The most resident memory that this process has had. Only Linux tells.
fn peak_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
