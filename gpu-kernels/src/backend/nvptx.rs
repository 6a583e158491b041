//! A thread's view of the GPU, for rustc's `nvptx64` back end. `twin/thread.rs` has the same functions.
//!
//! # Safety
//! Each memory function needs an address that is aligned to the access and valid for it.
#![allow(unsafe_op_in_unsafe_fn, reason = "each function is one instruction under the contract above")]

use core::arch::{asm, nvptx};

use super::math::instruction;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: stopping the kernel is always allowed.
    unsafe { nvptx::trap() }
}

macro_rules! special_registers {
    ($($name:ident = $intrinsic:ident;)*) => {$(
        #[inline(always)]
        pub fn $name() -> u32 {
            // SAFETY: reading a special register has no effect.
            unsafe { nvptx::$intrinsic() as u32 }
        }
    )*};
}

special_registers! {
    thread = _thread_idx_x;
    threads = _block_dim_x;
    block_x = _block_idx_x;
    block_y = _block_idx_y;
    block_z = _block_idx_z;
    blocks_x = _grid_dim_x;
    blocks_y = _grid_dim_y;
    blocks_z = _grid_dim_z;
}

/// Waits for every thread of the block, all of which must call it.
///
/// The compiler may copy a call into both arms of a branch. `bar.sync` then hangs a warp whose lanes take
/// different arms, while this form lets them meet from different instructions.
#[inline(always)]
pub unsafe fn barrier() {
    asm!("barrier.sync 0;", options(nostack));
}

/// The `value` of lane `lane % 32`. The whole warp must call it.
#[inline(always)]
pub unsafe fn shuffle(value: u32, lane: u32) -> u32 {
    let result;
    asm!("shfl.sync.idx.b32 {}, {}, {}, 31, -1;", out(reg32) result, in(reg32) value, in(reg32) lane, options(nostack));
    result
}

/// Must precede a thread's first access to global memory, because a launch may overlap the one before it.
///
/// Only then may the next launch start, so that no kernel, ours or not, overlaps more than its neighbour.
/// The instructions need compute capability 9.0, so they are comments that the loader enables there.
#[inline(always)]
pub fn wait_for_earlier_kernels() {
    // SAFETY: the instructions only delay this kernel and admit the next one.
    unsafe { asm!("// @overlap griddepcontrol.wait; griddepcontrol.launch_dependents;", options(nostack)) }
}

/// Lets the kernel have all the registers that one block per multiprocessor leaves it. Otherwise the driver
/// may spill some to make room for a second.
#[inline(always)]
pub fn prefer_registers_to_blocks() {
    // SAFETY: the comment is for the compile step, which turns it into a directive.
    unsafe { asm!("// @one-block", options(nostack)) }
}

/// The value, hidden from the optimiser so that what follows from it is not kept in registers across a loop.
#[inline(always)]
pub fn recomputed(mut value: u32) -> u32 {
    // SAFETY: the instruction changes nothing.
    unsafe { asm!("mov.b32 {0}, {0};", inout(reg32) value, options(nomem, nostack)) };
    value
}

/// Two `f16` in a word. From compute capability 8.0 on this is one instruction, and none of the slow unit's.
#[inline(always)]
pub fn to_f16_pair(low: f32, high: f32) -> u32 {
    let pair;
    // SAFETY: the instructions touch only their registers.
    unsafe {
        asm!(
            "cvt.rn.f16.f32 {0}, {3}; cvt.rn.f16.f32 {1}, {4}; mov.b32 {2}, {{{0}, {1}}};",
            out(reg16) _, out(reg16) _, out(reg32) pair, in(reg32) low, in(reg32) high, options(pure, nomem, nostack),
        )
    };
    pair
}

/// `at + step`, hidden from the optimiser, which would give each address that follows from it a register of its own.
#[inline(always)]
pub fn advanced(at: u64, step: u64) -> u64 {
    instruction!("add.u64", reg64, reg64 at, reg64 step)
}

/// Four bytes picked from `low` (0 to 3) and `high` (4 to 7) by the nibbles of `picks`.
#[inline(always)]
pub fn permute(low: u32, high: u32, picks: u32) -> u32 {
    instruction!("prmt.b32", reg32, reg32 low, reg32 high, reg32 picks)
}

/// The 32 bits of `high:low` that start at bit `shift`, which is below 32.
#[inline(always)]
pub fn funnel(low: u32, high: u32, shift: u32) -> u32 {
    instruction!("shf.r.wrap.b32", reg32, reg32 low, reg32 high, reg32 shift)
}

macro_rules! loads {
    ($name:ident, $op:literal, $address:ty, $class:ident) => {
        /// Reads 1, 2, 4, 8 or 16 bytes, extended with zeros.
        #[inline(always)]
        pub unsafe fn $name(at: $address, bytes: u32) -> [u32; 4] {
            let [a, mut b, mut c, mut d]: [u32; 4];
            (b, c, d) = (0, 0, 0);
            match bytes {
                1 => asm!(concat!($op, ".u8 {}, [{}];"), out(reg32) a, in($class) at, options(nostack)),
                2 => asm!(concat!($op, ".u16 {}, [{}];"), out(reg32) a, in($class) at, options(nostack)),
                4 => asm!(concat!($op, ".u32 {}, [{}];"), out(reg32) a, in($class) at, options(nostack)),
                8 => asm!(concat!($op, ".v2.u32 {{{}, {}}}, [{}];"),
                    out(reg32) a, out(reg32) b, in($class) at, options(nostack)),
                _ => asm!(concat!($op, ".v4.u32 {{{}, {}, {}, {}}}, [{}];"),
                    out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d, in($class) at, options(nostack)),
            }
            // Tells the compiler about the zeros, so that it does not mask them again.
            core::hint::assert_unchecked(bytes >= 4 || a < 1 << (8 * bytes));
            [a, b, c, d]
        }
    };
}

macro_rules! stores {
    ($name:ident, $op:literal, $address:ty, $class:ident) => {
        /// Writes the first 1, 2, 4, 8 or 16 bytes of the words.
        #[inline(always)]
        pub unsafe fn $name(at: $address, bytes: u32, [a, b, c, d]: [u32; 4]) {
            // The masks matter: ptxas 13.0 turns a narrow store of a float's bits into a conversion of its value.
            match bytes {
                1 => asm!(concat!($op, ".u8 [{}], {};"), in($class) at, in(reg32) a & 0xff, options(nostack)),
                2 => asm!(concat!($op, ".u16 [{}], {};"), in($class) at, in(reg32) a & 0xffff, options(nostack)),
                4 => asm!(concat!($op, ".u32 [{}], {};"), in($class) at, in(reg32) a, options(nostack)),
                8 => asm!(concat!($op, ".v2.u32 [{}], {{{}, {}}};"),
                    in($class) at, in(reg32) a, in(reg32) b, options(nostack)),
                _ => asm!(concat!($op, ".v4.u32 [{}], {{{}, {}, {}, {}}};"),
                    in($class) at, in(reg32) a, in(reg32) b, in(reg32) c, in(reg32) d, options(nostack)),
            }
        }
    };
}

loads!(load, "ld.global", u64, reg64);
loads!(load_shared, "ld.shared", u32, reg32);
// Takes a global address or one from `widen_shared`.
loads!(load_either, "ld", u64, reg64);
stores!(store, "st.global", u64, reg64);
stores!(store_shared, "st.shared", u32, reg32);

/// Adds to a word atomically.
#[inline(always)]
pub unsafe fn add(at: u64, amount: u32) {
    asm!("red.global.add.u32 [{}], {};", in(reg64) at, in(reg32) amount, options(nostack));
}

/// Adds to a double word atomically, and returns what it held.
#[inline(always)]
pub unsafe fn fetch_add_u64(at: u64, amount: u64) -> u64 {
    let earlier;
    asm!("atom.global.add.u64 {}, [{}], {};", out(reg64) earlier, in(reg64) at, in(reg64) amount, options(nostack));
    earlier
}

/// Raises a double word to at least `value`, atomically.
#[inline(always)]
pub unsafe fn raise_u64(at: u64, value: u64) {
    asm!("red.global.max.u64 [{}], {};", in(reg64) at, in(reg64) value, options(nostack));
}

/// Adds one to a shared word atomically.
#[inline(always)]
pub unsafe fn increment_shared(at: u32) {
    asm!("red.shared.add.u32 [{}], 1;", in(reg32) at, options(nostack));
}

/// Adds to a shared word atomically.
#[inline(always)]
pub unsafe fn add_shared(at: u32, amount: u32) {
    asm!("red.shared.add.u32 [{}], {};", in(reg32) at, in(reg32) amount, options(nostack));
}

/// Sets bits of a shared word atomically.
#[inline(always)]
pub unsafe fn or_shared(at: u32, bits: u32) {
    asm!("red.shared.or.b32 [{}], {};", in(reg32) at, in(reg32) bits, options(nostack));
}

/// The address of the block's shared memory, whose size the launch sets.
#[inline(always)]
pub fn shared_memory() -> u32 {
    let address;
    // SAFETY: the compile step declares the symbol in every module.
    unsafe { asm!("mov.u32 {}, shared_memory;", out(reg32) address, options(pure, nomem, nostack)) };
    address
}

/// A shared address in the form that [`load_either`] takes.
#[inline(always)]
pub fn widen_shared(address: u32) -> u64 {
    instruction!("cvta.shared.u64", reg64, reg64 u64::from(address))
}

/// Asks for a line to be brought into the L2 cache. Allowed before [`wait_for_earlier_kernels`].
#[inline(always)]
pub unsafe fn prefetch(at: u64) {
    asm!("prefetch.global.L2 [{}];", in(reg64) at, options(nostack));
}

/// Reads one texel of a linear integer texture.
#[inline(always)]
pub unsafe fn fetch_texel(texture: u64, index: u32) -> u32 {
    let texel;
    asm!("tex.1d.v4.u32.s32 {{{}, {}, {}, {}}}, [{}, {{{}}}];", out(reg32) texel, out(reg32) _, out(reg32) _,
        out(reg32) _, in(reg64) texture, in(reg32) index, options(nostack));
    texel
}

/// Counts an arrival and says whether it was the last of `arrivals`, which leaves the counter at zero.
/// The last arrival sees what the others wrote before theirs.
#[inline(always)]
pub unsafe fn arrive(counter: u64, arrivals: u32) -> bool {
    let earlier: u32;
    asm!("fence.acq_rel.gpu; atom.global.inc.u32 {}, [{}], {}; fence.acq_rel.gpu;",
        out(reg32) earlier, in(reg64) counter, in(reg32) arrivals - 1, options(nostack));
    earlier == arrivals - 1
}

/// Lets the lanes of a warp see what each has written, or has seen written. The whole warp must call it.
#[inline(always)]
pub unsafe fn warp_barrier() {
    asm!("bar.warp.sync -1;", options(nostack));
}
