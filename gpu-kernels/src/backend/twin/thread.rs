//! The twin of `nvptx.rs`, which documents these functions.
#![allow(unsafe_op_in_unsafe_fn, reason = "`check` vouches for each raw access")]

use core::ptr;

use super::block::{Pause, current};
use super::memory::{SharedAccess, SharedMemory};

const SHARED_TAG: u64 = 1 << 63;

pub fn thread() -> u32 {
    current().thread.get()
}

pub fn threads() -> u32 {
    current().grid.threads
}

pub fn block_x() -> u32 {
    current().block.get()[0]
}

pub fn block_y() -> u32 {
    current().block.get()[1]
}

pub fn block_z() -> u32 {
    current().block.get()[2]
}

pub fn blocks_x() -> u32 {
    current().grid.blocks[0]
}

pub fn blocks_y() -> u32 {
    current().grid.blocks[1]
}

pub fn blocks_z() -> u32 {
    current().grid.blocks[2]
}

pub unsafe fn barrier() {
    current().pause(Pause::Barrier);
}

pub unsafe fn shuffle(value: u32, lane: u32) -> u32 {
    current().pause(Pause::Shuffle { value, lane })
}

pub unsafe fn warp_barrier() {
    shuffle(0, 0);
}

pub fn wait_for_earlier_kernels() {
    current().has_waited.set(true);
}

pub fn prefer_registers_to_blocks() {}

pub fn to_f16_pair(low: f32, high: f32) -> u32 {
    u32::from(crate::backend::math::to_f16(low)) | u32::from(crate::backend::math::to_f16(high)) << 16
}

pub fn advanced(at: u64, step: u64) -> u64 {
    at + step
}

pub fn recomputed(value: u32) -> u32 {
    value
}

pub fn permute(low: u32, high: u32, picks: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes([0, 4, 8, 12].map(|nibble| bytes[(picks >> nibble & 7) as usize]))
}

pub fn funnel(low: u32, high: u32, shift: u32) -> u32 {
    ((u64::from(high) << 32 | u64::from(low)) >> shift) as u32
}

fn check_bounds(at: u64, bytes: u32, writes: bool) {
    let grants = &current().grants;
    let allowed = grants.iter().any(|grant| grant.holds(at, bytes) && (grant.writable || !writes));
    assert!(allowed, "{bytes} bytes at {at} (write: {writes}) are outside {grants:?}");
}

fn check(at: u64, bytes: u32, writes: bool) -> *mut u8 {
    assert!(current().has_waited.get(), "global access before waiting for earlier kernels");
    assert!(at.is_multiple_of(bytes.into()), "misaligned access of {bytes} bytes at {at}");
    check_bounds(at, bytes, writes);
    ptr::with_exposed_provenance_mut(at as usize)
}

#[inline(never)]
pub unsafe fn load(at: u64, bytes: u32) -> [u32; 4] {
    let mut words = [0u32; 4];
    ptr::copy_nonoverlapping(check(at, bytes, false), words.as_mut_ptr().cast(), bytes as usize);
    words
}

#[inline(never)]
pub unsafe fn store(at: u64, bytes: u32, words: [u32; 4]) {
    ptr::copy_nonoverlapping(words.as_ptr().cast(), check(at, bytes, true), bytes as usize);
}

pub unsafe fn add(at: u64, amount: u32) {
    store(at, 4, [load(at, 4)[0].wrapping_add(amount); 4]);
}

pub unsafe fn raise_u64(at: u64, value: u64) {
    let word = check(at, 8, true).cast::<u64>();
    word.write(word.read().max(value));
}

pub unsafe fn fetch_add_u64(at: u64, amount: u64) -> u64 {
    let word = check(at, 8, true).cast::<u64>();
    word.replace(word.read().wrapping_add(amount))
}

#[inline(never)]
unsafe fn access_shared(at: u32, bytes: u32, mut words: [u32; 4], access: SharedAccess) -> [u32; 4] {
    unsafe fn sized<const BYTES: usize>(at: u32, words: &mut [u32; 4], access: SharedAccess) {
        let mut shared = current().shared.borrow_mut();
        let (kept, data) = (shared.access::<BYTES>(at, access, thread()), &mut *words.as_mut_ptr().cast());
        if access == SharedAccess::Read { *data = *kept } else { *kept = *data }
    }
    match bytes {
        1 => sized::<1>(at, &mut words, access),
        2 => sized::<2>(at, &mut words, access),
        4 => sized::<4>(at, &mut words, access),
        8 => sized::<8>(at, &mut words, access),
        _ => sized::<16>(at, &mut words, access),
    }
    words
}

pub unsafe fn load_shared(at: u32, bytes: u32) -> [u32; 4] {
    access_shared(at, bytes, [0; 4], SharedAccess::Read)
}

pub unsafe fn store_shared(at: u32, bytes: u32, words: [u32; 4]) {
    access_shared(at, bytes, words, SharedAccess::Write);
}

pub unsafe fn increment_shared(at: u32) {
    // SAFETY: the caller vouches for the word at `at`, which is all that adding to it needs.
    unsafe { add_shared(at, 1) }
}

#[inline(never)]
pub unsafe fn add_shared(at: u32, amount: u32) {
    let mut shared = current().shared.borrow_mut();
    let word = shared.access(at, SharedAccess::Atomic, thread());
    *word = (u32::from_le_bytes(*word) + amount).to_le_bytes();
}

#[inline(never)]
pub unsafe fn or_shared(at: u32, bits: u32) {
    let mut shared = current().shared.borrow_mut();
    let word = shared.access(at, SharedAccess::Atomic, thread());
    *word = (u32::from_le_bytes(*word) | bits).to_le_bytes();
}

pub fn shared_memory() -> u32 {
    SharedMemory::BASE
}

pub fn widen_shared(address: u32) -> u64 {
    SHARED_TAG | u64::from(address)
}

pub unsafe fn load_either(at: u64, bytes: u32) -> [u32; 4] {
    if at & SHARED_TAG == 0 { load(at, bytes) } else { load_shared(at as u32, bytes) }
}

pub unsafe fn prefetch(at: u64) {
    check_bounds(at, 1, false);
}

pub unsafe fn fetch_texel(texture: u64, index: u32) -> u32 {
    let bytes = texture & 7;
    load((texture >> 3) + u64::from(index) * bytes, bytes as u32)[0]
}

pub unsafe fn arrive(counter: u64, arrivals: u32) -> bool {
    let count = (load(counter, 4)[0] + 1) % arrivals;
    store(counter, 4, [count; 4]);
    count == 0
}
