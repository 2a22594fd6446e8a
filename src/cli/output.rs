//! Puts the answers of several threads in order, and keeps users' text from acting on a terminal.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write as _};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::session::Session;
use super::{Error, Status};
use crate::search::lock;

/// Threads that are ahead wait once this much of their output does.
const MOST_WAITING_BYTES: usize = 4 << 20;

/// Shows text with its control characters escaped.
pub(super) struct Printable<T>(pub T);

impl<T: AsRef<str>> Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let show = |c: char| if c.is_control() { c.escape_default().fmt(f) } else { f.write_char(c) };
        self.0.as_ref().chars().try_for_each(show)
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(super) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// What some consecutive levels have to say.
#[derive(Default)]
pub(super) struct Reply {
    pub out: String,
    pub err: String,
    pub status: Status,
    /// The levels' parts of a page, as JSON.
    pub page: Vec<String>,
}

impl Reply {
    pub fn say(&mut self, line: impl Display) {
        let _ = writeln!(self.out, "{line}");
    }

    pub fn warn(&mut self, status: Status, line: impl Display) {
        self.status = self.status.max(status);
        let _ = writeln!(self.err, "{line}");
    }

    pub fn append(&mut self, other: &mut Self) {
        self.out += &other.out;
        self.err += &other.err;
        self.status = self.status.max(other.status);
        self.page.append(&mut other.page);
        other.clear();
    }

    pub fn clear(&mut self) {
        self.out.clear();
        self.err.clear();
        self.status = Status::default();
        self.page.clear();
    }

    pub fn print(&self, session: &Session) -> Result<(), Error> {
        session.progress.aside(!self.err.is_empty(), || {
            let mut stdout = io::stdout().lock();
            let written = stdout.write_all(self.out.as_bytes()).and_then(|()| stdout.flush());
            let _ = io::stderr().write_all(self.err.as_bytes());
            written.map_err(|error| Error::Output(error, self.status))
        })
    }

    fn bytes(&self) -> usize {
        self.out.len() + self.err.len() + self.page.iter().map(String::len).sum::<usize>() + size_of::<Self>()
    }
}

#[derive(Default)]
pub(super) struct Printed {
    pub levels: u64,
    pub status: Status,
    pub page: super::page::Page,
    pub error: Option<Error>,
    /// By first level: the level after the last, and their reply.
    waiting: BTreeMap<u64, (u64, Reply)>,
    waiting_bytes: usize,
    is_closed: bool,
}

impl Printed {
    fn next_due(&mut self) -> Option<(u64, Reply)> {
        self.waiting.remove(&self.levels).inspect(|(_, reply)| self.waiting_bytes -= reply.bytes())
    }
}

/// Prints replies in the order of their levels.
#[derive(Default)]
pub(super) struct InOrder {
    printed: Mutex<Printed>,
    advanced: Condvar,
}

impl InOrder {
    fn lock(&self) -> MutexGuard<'_, Printed> {
        lock(&self.printed)
    }

    /// Takes the reply to `levels`. The range may be empty, for part of the reply to its start; only
    /// the level whose turn it is may send that.
    pub fn submit(&self, levels: std::ops::Range<u64>, reply: Reply, session: &Session) {
        let mut printed = self.lock();
        printed.waiting_bytes += reply.bytes();
        printed.waiting.insert(levels.start, (levels.end, reply));
        while let Some((end, mut reply)) = printed.next_due() {
            reply.status = reply.status.max(printed.status);
            (printed.levels, printed.status) = (end, reply.status);
            if printed.error.is_none() {
                printed.error = reply.print(session).inspect_err(|_| session.cancel()).err();
            }
            printed.page.extend(reply.page);
            session.progress.levels(end);
            self.advanced.notify_all();
        }
        let is_far_ahead = |printed: &mut Printed| {
            printed.waiting_bytes > MOST_WAITING_BYTES && printed.levels < levels.start
        };
        drop(self.advanced.wait_while(printed, |printed| is_far_ahead(printed) && !printed.is_closed));
    }

    /// Frees every waiting thread, since some level's reply will never come.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.advanced.notify_all();
    }

    pub fn finish(self) -> Printed {
        self.printed.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
