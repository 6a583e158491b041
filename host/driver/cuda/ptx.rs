//! The embedded kernels, as text for the driver to compile.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::header::{BASELINE, InstructionSet, OVERLAP_ONLY};

/// Each kernel's name and its deflated PTX without the header, sorted by name.
static KERNELS: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

const WITH_OVERLAP: InstructionSet = InstructionSet { architecture: "sm_90", version: "7.8" };

pub fn count() -> usize {
    KERNELS.len()
}

/// A number below [`count`].
pub fn index_of(name: &str) -> Option<usize> {
    // Every launch asks, and names are constants. So a name's address remembers where the search last ended.
    static GUESSES: [AtomicUsize; 509] = [const { AtomicUsize::new(0) }; _];
    let guess = &GUESSES[name.as_ptr().addr() % GUESSES.len()];
    match guess.load(Relaxed) {
        index if KERNELS[index].0 == name => Some(index),
        _ => KERNELS
            .binary_search_by_key(&name, |(name, _)| name)
            .ok()
            .inspect(|&index| guess.store(index, Relaxed)),
    }
}

/// A whole module. One that `overlaps` needs compute capability 9.0.
pub fn module(index: usize, overlaps: bool) -> String {
    let bytes =
        miniz_oxide::inflate::decompress_to_vec(KERNELS[index].1).expect("the build script deflated it");
    let kernel = String::from_utf8_lossy(&bytes);
    if overlaps {
        WITH_OVERLAP.header() + &kernel.replace(OVERLAP_ONLY, "")
    } else {
        BASELINE.header() + &kernel
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_found_whatever_lay_at_its_address_before() {
        let mut text = String::with_capacity(1024);
        for (index, (name, _)) in super::KERNELS.iter().enumerate() {
            text.replace_range(.., name);
            assert_eq!([super::index_of(&text), super::index_of(&text)], [Some(index); 2]);
            text.push('?');
            assert_eq!(super::index_of(&text), None);
        }
    }

    #[test]
    fn only_modules_for_sm_90_overlap() {
        for (index, (name, _)) in super::KERNELS.iter().enumerate() {
            let [plain, overlapping] = [false, true].map(|overlaps| super::module(index, overlaps));
            let waits = "\ngriddepcontrol.wait; griddepcontrol.launch_dependents;";
            assert!(plain.starts_with(".version 6.0\n.target sm_70\n") && !plain.contains(waits), "{name}");
            assert!(overlapping.starts_with(".version 7.8\n.target sm_90\n"), "{name}");
            assert!(
                overlapping.contains(waits) && overlapping.contains(&format!(".entry {name}(")),
                "{name}"
            );
        }
    }
}
