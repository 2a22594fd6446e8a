//! An index of a short list. It is kept so sparse that most probes end at their first slot.

const POSITION_BITS: u32 = 13;
const POSITION: u32 = (1 << POSITION_BITS) - 1;
const LEAST_SLOTS_EACH: usize = 3;
const FIRST_SLOTS: usize = 128;

/// A slot holds a *mark*, the top bits of a hash, above a position that counts from one. The mark picks the
/// slot, so growing hashes nothing again.
#[derive(Default)]
pub(crate) struct Roster {
    slots: Vec<u32>,
    len: u32,
}

impl Roster {
    /// The longest list.
    pub const MOST: usize = POSITION as usize;

    /// Whether `matches` accepts a position that has this hash.
    #[inline(always)]
    pub fn has(&self, hash: u64, matches: impl Fn(usize) -> bool) -> bool {
        self.len > 0 && self.free_slot(mark(hash), matches).is_none()
    }

    /// Adds the list's next position and says so, unless it [has](Self::has) a match.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, matches: impl Fn(usize) -> bool) -> bool {
        if self.len as usize * LEAST_SLOTS_EACH >= self.slots.len() {
            self.grow();
        }
        let Some(free) = self.free_slot(mark(hash), matches) else { return false };
        debug_assert!(self.len < POSITION);
        self.len += 1;
        self.slots[free] = mark(hash) | self.len;
        true
    }

    #[inline(always)]
    fn free_slot(&self, mark: u32, matches: impl Fn(usize) -> bool) -> Option<usize> {
        let last = self.slots.len() - 1;
        let mut at = (mark >> POSITION_BITS) as usize & last;
        while let held @ 1.. = self.slots[at] {
            if held & !POSITION == mark && matches((held & POSITION) as usize - 1) {
                return None;
            }
            at = (at + 1) & last;
        }
        Some(at)
    }

    #[cold]
    fn grow(&mut self) {
        let mut held = std::mem::take(&mut self.slots);
        self.slots.resize((4 * held.len()).max(FIRST_SLOTS), 0);
        // Which slots are free is too random to branch on.
        let mut len = 0;
        for at in 0..held.len() {
            held[len] = held[at];
            len += usize::from(held[len] != 0);
        }
        for &entry in &held[..len] {
            let free = self.free_slot(entry & !POSITION, |_| false).expect("nothing matches");
            self.slots[free] = entry;
        }
    }
}

#[inline(always)]
fn mark(hash: u64) -> u32 {
    (hash >> 32) as u32 & !POSITION
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::hash;

    #[test]
    fn it_adds_the_first_of_equal_items_up_to_the_longest_list() {
        // Groups share a hash, and the first group's belongs in the last slot.
        let code = |item: usize| if item < 8 { u64::MAX } else { hash(&(item / 8)) };
        let (mut random, mut roster, mut list) = (fastrand::Rng::with_seed(1), Roster::default(), Vec::new());
        let mut is_listed = vec![false; Roster::MOST];
        while list.len() < Roster::MOST {
            let item = random.usize(..Roster::MOST);
            assert_eq!(roster.has(code(item), |at| list[at] == item), is_listed[item]);
            assert_eq!(roster.add(code(item), |at| list[at] == item), !is_listed[item]);
            if !std::mem::replace(&mut is_listed[item], true) {
                list.push(item);
            }
        }
    }
}
