//! Falling, in the way that is fastest on this processor.

use fearless_simd::Level;

use super::board::{BELOW_CEILING, Board, FLOOR};

/// Clears runs and lets the rest fall, until no run is left. Both ways give the same board.
#[inline]
pub(super) fn cascade(board: Board, simd: Level) -> Board {
    match simd {
        // The token stands for x86-64-v3, which has `pext` and `pdep`.
        #[cfg(target_arch = "x86_64")]
        _ if let Some(token) = simd.as_avx2() => cascade_by_deposit(token, board),
        _ => cascade_by(board, fall),
    }
}

#[inline(always)]
fn cascade_by(mut board: Board, fall: impl Fn(Board, u64) -> Board) -> Board {
    loop {
        match board.runs() {
            0 => return board,
            runs => board = fall(board, board.blocks() & !runs),
        }
    }
}

/// Keeps the blocks of `kept`, and closes the lowest hole of every column until none is left.
#[inline]
pub(super) fn fall(board: Board, kept: u64) -> Board {
    let mut board = Board(board.0.map(|plane| plane & kept));
    loop {
        let blocks = board.blocks();
        // Adding one to a column carries through the blocks that are at rest.
        let carried = ((blocks & BELOW_CEILING) + FLOOR) ^ (blocks & !BELOW_CEILING);
        let falling = blocks & carried;
        if falling == 0 {
            return board;
        }
        board = Board(board.0.map(|plane| plane & !falling | (plane & falling) >> 1));
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    fn cascade_by_deposit(_token: Avx2, board: Board) -> Board {
        use std::arch::x86_64::{_pdep_u64, _pext_u64};
        cascade_by(board, |Board([a, b, c, d]), kept| {
            let heights = super::board::column_counts(kept);
            let at_rest = (0..8).map(|x| ((1 << (heights >> (8 * x) & 15)) - 1) << (8 * x)).sum();
            let fall = |plane| _pdep_u64(_pext_u64(plane, kept), at_rest);
            Board([fall(a), fall(b), fall(c), fall(d)])
        })
    }
);

#[cfg(test)]
mod tests {
    use statewalk::level::Dice;

    use super::*;

    #[test]
    fn the_fastest_way_agrees_with_the_portable_one() {
        let mut dice = Dice::new(1);
        let mut cascades = 0;
        for _ in 0..20_000 {
            let lowest = dice.roll(1..=8);
            let mut column = || (0..dice.roll(0..=8)).map(|_| dice.roll(lowest..=lowest + 2) as u8).collect();
            let columns: [Vec<u8>; 8] = std::array::from_fn(|_| column());
            let board = Board::from_columns(columns.iter().map(Vec::as_slice));
            let settled = cascade_by(board, fall);
            assert_eq!(cascade(board, Level::new()), settled, "{columns:?}");
            cascades += usize::from(settled != fall(board, board.blocks() & !board.runs()));
        }
        assert!(cascades > 1000, "only {cascades} boards cleared more than once");
    }
}
