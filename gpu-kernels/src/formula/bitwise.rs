//! And, or and xor in one branch-free form.

/// Which result bits are set: those where both operands are, those where just one is, or either.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Logic {
    both: u64,
    one: u64,
}

impl Logic {
    pub const AND: Self = Self { both: !0, one: 0 };
    pub const OR: Self = Self { both: !0, one: !0 };
    pub const XOR: Self = Self { both: 0, one: !0 };

    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        (a & b & self.both) | ((a ^ b) & self.one)
    }
}
