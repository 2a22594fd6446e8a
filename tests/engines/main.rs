//! Every engine and every question, on explicit graphs, against textbook algorithms.

// A graph, the truth about it, and the puzzle that shows it to an engine.
mod graph;
mod hinted;
mod random;
mod truth;

// How an engine is run, and what is asked of its answer.
mod contestants;
mod judge;
#[path = "../reference/seeded.rs"]
mod seeded;

mod audit;
mod cases;
mod census;
mod closures;
mod counting;
mod keys;
mod large;
mod layers;
mod limits;
mod memory;
mod nesting;
mod panics;
mod solver;
mod solving;
