//! How each node of a breadth-first search was reached, in about one byte a node.
//!
//! Nodes are numbered in the order they are found, so their parents' numbers never fall. A node
//! records how far its parent is past the previous node's, and which of the parent's moves made it.

/// A node's parent, and the position of its move among those that the parent offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub parent: u64,
    pub choice: u32,
}

/// Advances below this share a number with the choice.
const LONG_ADVANCE: u64 = 3;

/// The links of consecutive nodes, written to be read from the end.
#[derive(Default)]
pub(crate) struct Segment {
    bytes: Vec<u8>,
    len: u64,
    last_parent: u64,
}

impl Segment {
    pub fn with_capacity(nodes: usize) -> Self {
        Self { bytes: Vec::with_capacity(nodes + nodes / 4), len: 0, last_parent: 0 }
    }

    #[inline]
    pub fn extend(&mut self, links: impl ExactSizeIterator<Item = Link>) {
        // In a local, the fields can stay in registers.
        let mut segment = std::mem::take(self);
        segment.len += links.len() as u64;
        segment.bytes.reserve(links.len());
        for Link { parent, choice } in links {
            let advance = parent - std::mem::replace(&mut segment.last_parent, parent);
            if advance >= LONG_ADVANCE {
                segment.write(advance - LONG_ADVANCE);
            }
            segment.write(u64::from(choice) << 2 | advance.min(LONG_ADVANCE));
        }
        *self = segment;
    }

    /// Seven bits a byte, highest first; the high bit says that more lie before.
    #[inline(always)]
    fn write(&mut self, number: u64) {
        if number < 0x80 { self.bytes.push(number as u8) } else { self.write_long(number) }
    }

    #[cold]
    fn write_long(&mut self, number: u64) {
        self.write(number >> 7);
        self.bytes.push(number as u8 | 0x80);
    }

    fn backwards(&self) -> Backwards<'_> {
        Backwards { bytes: &self.bytes, parent: self.last_parent }
    }
}

/// Reads a segment from its end.
struct Backwards<'s> {
    bytes: &'s [u8],
    /// That of the link that comes next.
    parent: u64,
}

impl Backwards<'_> {
    #[inline]
    fn read(&mut self) -> Option<u64> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.bytes.split_off_last()?;
            number += u64::from(byte & 0x7f) << shift;
            shift += 7;
            if byte & 0x80 == 0 {
                return Some(number);
            }
        }
    }
}

impl Iterator for Backwards<'_> {
    type Item = Link;

    #[inline]
    fn next(&mut self) -> Option<Link> {
        let code = self.read()?;
        let link = Link { parent: self.parent, choice: (code >> 2) as u32 };
        self.parent -= if code & 3 == LONG_ADVANCE { LONG_ADVANCE + self.read()? } else { code & 3 };
        Some(link)
    }

    /// Passes eight links at a time where each is a single byte.
    fn nth(&mut self, mut skipped: usize) -> Option<Link> {
        const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
        while skipped > 0 {
            if let Some((rest, &eight)) = self.bytes.split_last_chunk().filter(|_| skipped >= 8)
                && let codes = u64::from_le_bytes(eight)
                && (codes >> 7 | codes & codes >> 1) & EVERY_BYTE == 0
            {
                self.parent -= (codes & (3 * EVERY_BYTE)).wrapping_mul(EVERY_BYTE) >> 56;
                (self.bytes, skipped) = (rest, skipped - 8);
            } else {
                self.next()?;
                skipped -= 1;
            }
        }
        self.next()
    }
}

/// The links of every node but the roots, which have the first numbers.
#[derive(Default)]
pub(crate) struct Trail {
    closed: Vec<Segment>,
    closed_bytes: usize,
    pub open: Segment,
}

impl Trail {
    /// Ends the open segment and goes on with `next`.
    pub fn push(&mut self, next: Segment) {
        let mut done = std::mem::replace(&mut self.open, next);
        done.bytes.shrink_to_fit();
        self.closed_bytes += done.bytes.len() + 2 * size_of::<Segment>();
        self.closed.push(done);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.closed_bytes + self.open.bytes.capacity()
    }

    /// Follows `node` back to its root, which it returns, passing each choice to `visit`.
    pub fn trace(&self, roots: u64, mut node: u64, mut visit: impl FnMut(u32)) -> u64 {
        let segments = || self.closed.iter().chain([&self.open]);
        let mut end = roots + segments().map(|segment| segment.len).sum::<u64>();
        for segment in segments().rev() {
            let (first, mut links) = (end - segment.len, segment.backwards());
            while node >= first
                && let Some(link) = links.nth((end - 1 - node) as usize)
            {
                visit(link.choice);
                (end, node) = (node, link.parent);
            }
            end = first;
        }
        node
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_of_every_size_read_back() {
        let steps = [(0, 0), (1, 31), (2, 32), (3, 1), (130, u32::MAX), (131, 4096), (1 << 40, 7)];
        let (mut segment, mut parent) = (Segment::default(), 0);
        let links = steps.map(|(advance, choice)| {
            parent += advance;
            Link { parent, choice }
        });
        segment.extend(links.into_iter());
        assert!(segment.backwards().eq(links.into_iter().rev()));
    }

    #[test]
    fn skipping_links_agrees_with_reading_each() {
        let (mut random, mut segment, mut parent) = (fastrand::Rng::with_seed(1), Segment::default(), 0);
        let mut mostly_below =
            |usual| if random.u8(..30) == 0 { random.u32(..300) } else { random.u32(..usual) };
        segment.extend((0..500).map(|_| {
            parent += u64::from(mostly_below(3));
            Link { parent, choice: mostly_below(32) }
        }));
        let links: Vec<_> = segment.backwards().collect();
        assert!((0..510).all(|at| segment.backwards().nth(at) == links.get(at).copied()));
    }

    #[test]
    fn a_trail_counts_the_bytes_of_every_segment() {
        let mut trail = Trail::default();
        for _ in 0..10 {
            trail.push(Segment::default());
            trail.open.extend((0..1000_u32).map(|parent| Link { parent: parent.into(), choice: 0 }));
        }
        assert!((10_000..11_000).contains(&trail.bytes()), "{}", trail.bytes());
    }
}
