//! Running totals of a histogram with far fewer pixels than bins, at a cost that follows the pixels.
//!
//! A block marks the bins that it uses in a bitmap. The number of marks up to a bin is the bin's *rank*. Counts
//! and their running totals are kept by rank, so they need no more room than there are pixels.

use super::walk::{Pixels, Tile};
use crate::abi::Packing;
use crate::abi::clahe::{Sparse, Tiling};
use crate::abi::statistics::SCAN_BYTES;
use crate::backend::gpu;
use crate::device::group::Group;
use crate::device::scan::BinScan;
use crate::device::statistics::otsu::Levels;
use crate::device::thread_group::ThreadGroup;
use crate::device::{block_share, set_bits};

/// The bins in use, in shared memory.
struct Marks {
    bits: u32,
    /// For each word of `bits`, the marks in the words before it.
    ranks: u32,
}

impl Marks {
    #[inline(always)]
    unsafe fn mark(&self, bin: u32) {
        gpu::or_shared(self.bits + 4 * (bin / 32), 1 << (bin % 32));
    }

    /// The block fills in the ranks. A barrier must follow.
    #[inline(always)]
    unsafe fn number(&self, entries: u32) {
        let marks = |word: u32| {
            let [a, b, c, d] = gpu::load_shared(self.bits + 4 * word, 16);
            [a.count_ones(), b.count_ones(), c.count_ones(), d.count_ones()]
        };
        BinScan::<_, _, 1>::new(entries / 32, gpu::shared_memory(), marks).for_each(
            |word, before, so_far| {
                let rank = |k: u32| if k == 0 { before } else { so_far[k as usize - 1] };
                let ranks = Group::from_fn(Packing::samples(2, 4), |k| rank(k).into());
                gpu::store_shared(self.ranks + 2 * word, 8, ranks.quad(0, 8));
            },
        );
    }

    /// The marks of 32 bins, and how many come before them.
    #[inline(always)]
    unsafe fn word(&self, word: u32) -> (u32, u32) {
        (gpu::load_shared(self.bits + 4 * word, 4)[0], gpu::load_shared(self.ranks + 2 * word, 2)[0])
    }

    /// How many of the bins up to and including `bin` are in use.
    #[inline(always)]
    unsafe fn rank(&self, bin: u32) -> u32 {
        let (bits, before) = self.word(bin / 32);
        before + (bits << (31 - bin % 32)).count_ones()
    }
}

/// The counts of a tile, in shared memory as [`Sparse`] lays it out.
pub struct RankedCounts<'a> {
    tiling: &'a Tiling,
    marks: Marks,
    counters: u32,
    len: u32,
}

impl<'a> RankedCounts<'a> {
    /// A barrier must follow.
    #[inline(always)]
    pub unsafe fn cleared(tiling: &'a Tiling) -> Self {
        let (shared, len) =
            (gpu::shared_memory(), Sparse::counters(tiling.across.tile_length * tiling.down.tile_length));
        let marks = Marks { bits: shared + SCAN_BYTES, ranks: shared + Sparse::ranks_at(tiling.entries) };
        let counters = shared + Sparse::counters_at(tiling.entries);
        for (start, bytes) in [(marks.bits, tiling.entries / 8), (counters, 4 * len)] {
            for piece in block_share(bytes / 16) {
                gpu::store_shared(start + 16 * piece, 16, [0; 4]);
            }
        }
        Self { tiling, marks, counters, len }
    }

    #[inline(always)]
    unsafe fn visit(&self, tile: Tile, src: (&Pixels, impl Fn(u64) -> u32), visit: impl FnMut(u32)) {
        match self.tiling.mask.is_present() {
            true => ThreadGroup::of_block().visit_selected(self.tiling, tile, src, visit),
            false => ThreadGroup::of_block().visit_tile(self.tiling, tile, src, visit),
        }
    }

    /// The block counts the `bin` of each of a tile's selected pixels. A barrier must follow.
    #[inline(always)]
    pub unsafe fn count(
        &self,
        tile: Tile,
        src: (&Pixels, impl Fn(u64) -> u32 + Copy),
        bin: impl Fn(u32) -> u32,
    ) {
        // Lanes that mark one word take turns, which a flat area would make them do for every pixel.
        let mut marked = u32::MAX;
        self.visit(tile, src, |pixel| {
            if bin(pixel) != marked {
                marked = bin(pixel);
                self.marks.mark(marked);
            }
        });
        gpu::barrier();
        self.marks.number(self.tiling.entries);
        gpu::barrier();
        let counter = |pixel| self.counters + 4 * self.marks.rank(bin(pixel));
        self.visit(tile, src, |pixel| gpu::increment_shared(counter(pixel)));
    }

    /// In place of [`count`](Self::count).
    #[inline(always)]
    pub unsafe fn count_nothing(&self) {
        self.marks.number(self.tiling.entries);
    }

    /// The block puts each count's bin beside it. A barrier must follow, after which the marks' memory is free.
    #[inline(always)]
    pub unsafe fn into_used_bins(self) -> UsedBins {
        for word in block_share(self.tiling.entries / 32) {
            let (bits, mut rank) = self.marks.word(word);
            for bit in set_bits(bits) {
                rank += 1;
                let entry = (32 * word + bit) << 16 | self.at_rank(rank);
                gpu::store_shared(self.counters + 4 * rank, 4, [entry; 4]);
            }
        }
        UsedBins { entries: self.counters, len: self.ranks() }
    }

    /// How many there are, with that of no bin.
    #[inline(always)]
    unsafe fn ranks(&self) -> u32 {
        self.marks.rank(self.tiling.entries - 1) + 1
    }

    /// The block turns the counts, each up to a `limit`, into running totals, and gives their sum. A barrier must follow.
    #[inline(always)]
    pub unsafe fn accumulate(&self, limit: u32) -> u32 {
        let counts = |rank: u32| {
            let [a, b, c, d] = gpu::load_shared(self.counters + 4 * rank, 16);
            [a.min(limit), b.min(limit), c.min(limit), d.min(limit)]
        };
        let scan = BinScan::<_, _, 1>::new(self.len, gpu::shared_memory(), counts);
        scan.for_each(|rank, _, kept| gpu::store_shared(self.counters + 4 * rank, 16, kept));
        scan.total
    }

    /// The block puts what a `function` makes of each running total in its place. A barrier must follow.
    #[inline(always)]
    pub unsafe fn replace_totals(&self, function: impl Fn(u32) -> u32) {
        for rank in block_share(self.ranks()) {
            gpu::store_shared(self.counters + 4 * rank, 4, [function(self.at_rank(rank)); 4]);
        }
    }

    /// The running total at any `bin`.
    #[inline(always)]
    pub unsafe fn up_to(&self, bin: u32) -> u32 {
        self.at_rank(self.marks.rank(bin))
    }

    #[inline(always)]
    pub unsafe fn at_rank(&self, rank: u32) -> u32 {
        gpu::load_shared(self.counters + 4 * rank, 4)[0]
    }
}

/// A word for each rank, with its bin in the high half. Its count fits the low half, as there are fewer pixels than bins.
pub struct UsedBins {
    entries: u32,
    pub len: u32,
}

impl Levels for UsedBins {
    #[inline(always)]
    unsafe fn entries(&self, first: u32, len: u32) -> ([u32; 4], [u32; 4]) {
        // Cleared counters fill up the last four.
        let [a, b, c, d] =
            if first < self.len { gpu::load_shared(self.entries + 4 * first, 4 * len) } else { [0; 4] };
        ([a >> 16, b >> 16, c >> 16, d >> 16], [a & 0xffff, b & 0xffff, c & 0xffff, d & 0xffff])
    }
}
