//! How threads share a rectangle of any size and alignment.
//!
//! Each row is cut into aligned *groups*, moved with vector accesses, and the *singles* left over at its
//! ends. A thread takes one *strip*: the same group or single of every `rows_at_once`-th row. Whatever
//! depends on the column is thus computed once, and no access leaves the rectangle.

use super::Plane;

/// How elements (samples, or whole pixels) are packed into a group.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    pub element_bytes: u32,
    /// What an element's address is sure to be a multiple of.
    pub element_alignment: u32,
    pub len: u32,
}

impl Packing {
    #[inline(always)]
    pub const fn samples(bytes: u32, len: u32) -> Self {
        Self { element_bytes: bytes, element_alignment: bytes, len }
    }

    /// A multiple of 4, and at most 32.
    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        self.element_bytes * self.len
    }

    /// The width of the accesses that move an aligned group.
    #[inline(always)]
    pub const fn alignment(self) -> u32 {
        1 << (self.bytes() | 16).trailing_zeros()
    }

    /// How many elements lie between `address` and the next aligned group.
    #[inline(always)]
    fn elements_to_group(self, address: u32) -> u32 {
        match self.element_bytes {
            3 => address % 4,
            bytes => address.wrapping_neg() % self.alignment() / bytes,
        }
    }

    /// Whether element `x` of every row of `plane` starts a word.
    #[inline(always)]
    pub fn starts_word(self, plane: &Plane, x: u32) -> bool {
        let first = plane.address + u64::from(x * self.element_bytes);
        (first | plane.pitch | plane.frame_stride).is_multiple_of(4)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Sweep {
    /// Elements kept out of the groups at each end of a row.
    margin: u32,
    groups: u32,
    singles: u32,
    pub rows_at_once: u32,
}

/// One thread's share; see the module's introduction.
#[derive(Clone, Copy, Debug)]
pub struct Strip {
    pub first_row: u32,
    pub is_group: bool,
    column: u32,
}

impl Sweep {
    /// Cuts rows of `length` elements so that the groups of `anchor` are aligned, with the fewest rows at
    /// once that keep a strip's alignment constant.
    ///
    /// `others_start_word(x)` says whether the other operands' groups would start on words if the first
    /// began at element `x`. If not, they are read as the words that cover them, which needs a margin.
    #[inline(always)]
    pub fn new(
        anchor: &Plane,
        length: u32,
        packing: Packing,
        others_start_word: impl Fn(u32) -> bool,
    ) -> Self {
        let (address, alignment) = (anchor.address as u32, packing.alignment());
        let strides = (anchor.pitch | anchor.frame_stride) as u32;
        let regular = strides.is_multiple_of(alignment);
        let margin = if regular && others_start_word(packing.elements_to_group(address)) { 0 } else { 3 };
        let first_group = address.wrapping_add(margin * packing.element_bytes);
        let latest_start =
            margin + if regular { packing.elements_to_group(first_group) } else { packing.len - 1 };
        let can_align =
            packing.element_bytes == 3 || (address | strides).is_multiple_of(packing.element_bytes);
        let groups = if can_align { length.saturating_sub(latest_start + margin) / packing.len } else { 0 };
        let period = alignment >> (anchor.pitch as u32 | alignment).trailing_zeros();
        let rows_at_once = if groups == 0 { 1 } else { period };
        Self { margin, groups, singles: length - groups * packing.len, rows_at_once }
    }

    /// Shares `height` rows among `threads` that may each take several strips.
    #[inline(always)]
    pub fn shared_by(self, threads: u32, height: u32) -> SharedSweep {
        // With short strips, groups and singles go side by side. With long ones, the singles would hold up
        // threads that the groups need, so each kind gets all of them in turn.
        let is_short = height.min(1 << 16) * self.columns().min(1 << 15) <= 4 * threads;
        let rows_at_once =
            |own: u32| self.rows_for(threads, if is_short { self.columns() } else { own.max(1) }, height);
        SharedSweep {
            sweep: Self { rows_at_once: rows_at_once(self.groups), ..self },
            single_rows_at_once: rows_at_once(self.singles),
        }
    }

    /// The most of `height` rows whose `columns` give each of `threads` at most one strip.
    #[inline(always)]
    fn rows_for(&self, threads: u32, columns: u32, height: u32) -> u32 {
        let period = self.rows_at_once;
        ((threads / columns) & !(period - 1)).max(period).min(height)
    }

    /// Takes on enough of `height` rows at once that a strip has at most `rows`, within 2^31 strips.
    pub fn with_strips_of(self, rows: u32, height: u32) -> Self {
        let wanted = height.div_ceil(rows).next_multiple_of(self.rows_at_once);
        let strips = wanted.saturating_mul(self.columns()).min(1 << 31);
        Self { rows_at_once: self.rows_for(strips, self.columns(), height), ..self }
    }

    /// Strips per row.
    #[inline(always)]
    pub fn columns(&self) -> u32 {
        self.groups + self.singles
    }

    #[inline(always)]
    pub fn strips(&self) -> u32 {
        self.rows_at_once * self.columns()
    }

    /// Groups come first, so that few warps hold both kinds.
    #[inline(always)]
    pub fn strip(&self, index: u32) -> Strip {
        let group_strips = self.rows_at_once * self.groups;
        let is_group = index < group_strips;
        let (index, columns) =
            if is_group { (index, self.groups) } else { (index - group_strips, self.singles) };
        Strip::among(columns, is_group, index)
    }

    /// The strip's first element in each row, given the address of the anchor's row `strip.first_row`.
    #[inline(always)]
    pub fn x(&self, strip: Strip, anchor_row: u64, packing: Packing) -> u32 {
        let after_margin = (anchor_row as u32).wrapping_add(self.margin * packing.element_bytes);
        let start = self.margin + packing.elements_to_group(after_margin);
        if strip.is_group {
            start + strip.column * packing.len
        } else if strip.column < start {
            strip.column
        } else {
            strip.column + self.groups * packing.len
        }
    }
}

/// A [`Sweep`] whose groups and singles are separate lists of strips, each with its own rows at once.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SharedSweep {
    sweep: Sweep,
    single_rows_at_once: u32,
}

impl SharedSweep {
    #[inline(always)]
    pub fn rows_at_once(&self, of_groups: bool) -> u32 {
        if of_groups { self.sweep.rows_at_once } else { self.single_rows_at_once }
    }

    #[inline(always)]
    fn columns(&self, of_groups: bool) -> u32 {
        if of_groups { self.sweep.groups } else { self.sweep.singles }
    }

    #[inline(always)]
    pub fn strips(&self, of_groups: bool) -> u32 {
        self.rows_at_once(of_groups) * self.columns(of_groups)
    }

    #[inline(always)]
    pub fn strip(&self, is_group: bool, index: u32) -> Strip {
        Strip::among(self.columns(is_group), is_group, index)
    }

    /// As [`Sweep::x`].
    #[inline(always)]
    pub fn x(&self, strip: Strip, anchor_row: u64, packing: Packing) -> u32 {
        self.sweep.x(strip, anchor_row, packing)
    }
}

impl Strip {
    #[inline(always)]
    fn among(columns: u32, is_group: bool, index: u32) -> Self {
        let first_row = index / columns.max(1);
        Self { first_row, is_group, column: index - first_row * columns }
    }
}
