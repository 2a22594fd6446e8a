//! Answers many levels on many threads, and streams the answers in order.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use super::arguments::Layout;
use super::erased::AnyLevel;
use super::input::{Chunk, Feed, Source};
use super::output::{InOrder, Reply};
use super::record::Record;
use super::session::Session;
use super::{Error, Status};
use crate::search::{Limit, Stats, Unsupported, lock};

/// Quick levels are taken in chunks that last about this long, so that threads seldom meet at a lock.
const CHUNK_TIME: Duration = Duration::from_micros(300);
const LARGEST_CHUNK: usize = 512;
const MOST_WORKERS: usize = 256;

/// One level's turn to speak.
pub(super) struct Turn<'a> {
    pub source: Source<'a>,
    pub layout: Layout,
    pub reply: Reply,
    /// The limit that stopped its search.
    pub stopped: Option<Limit>,
    session: &'a Session,
    output: &'a InOrder,
    number: u64,
    /// The replies to levels `unsent_from..number`, which this thread has not handed over yet.
    unsent: Reply,
    unsent_from: u64,
}

impl Turn<'_> {
    /// Says some lines of an answer. In a batch they are joined into one.
    pub fn answer(&mut self, lines: &str) {
        if self.layout.batch {
            self.reply.out.extend(lines.trim_end().chars().map(|c| if c == '\n' { '/' } else { c }));
            self.reply.out.push('\n');
        } else {
            self.reply.out += lines;
        }
    }

    pub fn json(&mut self, record: Record) {
        self.reply.say(record.from(self.source));
    }

    pub fn warn(&mut self, status: Status, message: impl Display) {
        self.reply.warn(status, format_args!("{}: {message}", self.source));
    }

    /// Reports a search that a limit ended, and what it had proved.
    pub fn stop(&mut self, limit: Limit, proved: impl Display) {
        self.stopped = Some(limit);
        match limit {
            Limit::Cancelled => self.warn(Status::Interrupted, format_args!("interrupted; {proved}")),
            _ => self.warn(Status::Stopped, format_args!("stopped by the limit on {limit}; {proved}")),
        }
    }

    /// Keeps a batch's answers in step with its levels.
    pub fn no_answer(&mut self, word: &str) {
        if self.layout.batch {
            self.reply.say(word);
        }
    }

    pub fn stats(&mut self, engine: &str, stats: &Stats) {
        let (nodes, memory) = (stats.generated, bytesize::ByteSize(stats.memory as u64));
        self.warn(
            Status::Answered,
            format_args!("{engine}: {nodes} nodes generated, {:.2?}, {memory}", stats.elapsed),
        );
    }

    /// Prints what has been said so far if that is much, so that a long answer takes little memory.
    /// There must be a single worker, so that all earlier levels are done.
    pub fn drain(&mut self) {
        if self.reply.out.len() > 1 << 16 {
            self.unsent.append(&mut self.reply);
            self.output.submit(self.unsent_from..self.number, std::mem::take(&mut self.unsent), self.session);
            self.unsent_from = self.number;
        }
    }

    fn refuse(&mut self, error: impl Display) {
        self.reply.warn(Status::Invalid, format_args!("error: {}: {error}", self.source.file()));
        if self.layout.json {
            self.json(Record { error: Some(error.to_string()), ..Record::new("invalid") });
        } else {
            self.no_answer("invalid");
        }
    }
}

pub(super) type Handler<'a> = &'a (dyn Fn(&dyn AnyLevel, &mut Turn) -> Result<(), Unsupported> + Sync);

struct Batch<'a> {
    session: &'a Session,
    layout: Layout,
    handler: Handler<'a>,
    workers: usize,
    feed: Mutex<Feed<'a>>,
    output: InOrder,
    /// Held for writing by a level that needs the whole memory budget.
    memory: RwLock<()>,
}

/// Gives each level of `files` to `handler`, on up to `workers` threads.
pub(super) fn for_each_level(
    session: &Session,
    (files, layout): (&[PathBuf], Layout),
    page: Option<&Path>,
    workers: impl FnOnce() -> usize,
    handler: Handler,
) -> Result<Status, Error> {
    page.map_or(Ok(()), super::page::require_replaceable)?;
    let standard_input = [PathBuf::from("-")];
    let files = if files.is_empty() { &standard_input } else { files };
    let most_levels = if layout.batch { MOST_WORKERS } else { files.len().min(MOST_WORKERS) };
    let workers = if most_levels == 1 { 1 } else { workers().min(most_levels) };
    if most_levels == 1 {
        session.expect_one_level();
    }
    let feed = Mutex::new(Feed::new(files, layout.batch, session.plugin.about.has_comments));
    let batch = Batch {
        session,
        layout,
        handler,
        workers,
        feed,
        output: InOrder::default(),
        memory: RwLock::new(()),
    };
    std::thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        (1..workers)
            .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, || batch.work()).ok())
            .for_each(drop);
        batch.work();
    });
    let printed = batch.output.finish();
    printed.error.map_or(Ok(()), Err)?;
    if printed.levels == 0 && !session.is_cancelled() {
        let source = Source { path: &files[0], line: 1 };
        return Err(Error::Invalid(format!("{}: line 1: there is no level here", source.file())));
    }
    if let Some(path) = page {
        printed.page.write(path, session.plugin.name())?;
    }
    Ok(if session.is_cancelled() { Status::Interrupted } else { printed.status })
}

impl Batch<'_> {
    fn work(&self) {
        let _unwinding = OnPanic(self);
        let (mut chunk, mut chunk_len) = (Chunk::default(), 1);
        while !self.session.is_cancelled() {
            lock(&self.feed).take(chunk_len, &mut chunk);
            if chunk.len() == 0 {
                return;
            }
            let (_busy, started) = (self.session.busy(), Instant::now());
            self.answer(&chunk);
            let fitting = CHUNK_TIME.as_nanos() * chunk.len() as u128 / started.elapsed().as_nanos().max(1);
            chunk_len = (fitting as usize).clamp(1, LARGEST_CHUNK.min(2 * chunk_len));
        }
    }

    fn answer(&self, chunk: &Chunk) {
        let mut turn = Turn {
            source: Source { path: Path::new("-"), line: 0 },
            layout: self.layout,
            reply: Reply::default(),
            stopped: None,
            session: self.session,
            output: &self.output,
            number: chunk.first,
            unsent: Reply::default(),
            unsent_from: chunk.first,
        };
        let share = || self.memory.read().unwrap_or_else(PoisonError::into_inner);
        let mut shared = share();
        for (source, text) in chunk.levels().take_while(|_| !self.session.is_cancelled()) {
            turn.source = source;
            let attempt = |turn: &mut Turn| match text.map(|text| self.session.plugin.read(&text)) {
                Ok(Ok(level)) => (self.handler)(&*level, turn).unwrap_or_else(|error| turn.refuse(error)),
                Ok(Err(error)) => turn.refuse(error),
                Err(error) => turn.refuse(format_args!("line {}: cannot read it: {error}", source.line)),
            };
            attempt(&mut turn);
            // An answer must not depend on what the other threads happened to hold.
            if turn.stopped.take() == Some(Limit::Memory) && self.workers > 1 {
                drop(shared);
                turn.reply.clear();
                let alone = self.memory.write();
                attempt(&mut turn);
                turn.stopped = None;
                drop(alone);
                shared = share();
            }
            turn.unsent.append(&mut turn.reply);
            turn.number += 1;
        }
        drop(shared);
        self.output.submit(turn.unsent_from..chunk.first + chunk.len() as u64, turn.unsent, self.session);
    }
}

/// Winds the other threads down, so that a plugin's panic ends the program.
struct OnPanic<'a, 'b>(&'a Batch<'b>);

impl Drop for OnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.session.cancel();
            self.0.output.close();
        }
    }
}
