//! From colours of any depth to their lightness, and back with another.

use super::group::{from_quads, load_single, store_single, to_quads};
use super::ranges::range_of;
use super::{frame, stepping};
use crate::abi::Packing;
use crate::abi::relight::{
    BLOCK_PIXELS, COMMON, Colors, PIXELS_PER_THREAD as PIXELS, Parameters, ROUND_PIXELS, SCALE_BYTES, THREADS,
};
use crate::backend::gpu;
use crate::formula::arithmetic::Real;
use crate::formula::continuous::Scale;
use crate::formula::depth::Depths;
use crate::formula::functor::Value;
use crate::formula::range::{cast, whole_range};

/// A sample of each of the thread's pixels.
type Samples<T> = [T; PIXELS];

struct OwnPixels {
    /// The column and the row. Those beyond the picture stand for its last pixel.
    places: Samples<(u32, u32)>,
    /// How many are not.
    len: u32,
}

impl OwnPixels {
    #[inline(always)]
    fn new(Parameters { width, height, .. }: &Parameters, first: u32) -> Self {
        let (left, mut places) = (width * height - first, [(0, 0); PIXELS]);
        for pixel in 0..PIXELS {
            let index = first + (pixel as u32 * THREADS + gpu::thread()).min(left - 1);
            places[pixel] =
                if *height == 1 { (index, 0) } else { (index % (*width).max(1), index / (*width).max(1)) };
        }
        Self { places, len: left.saturating_sub(gpu::thread()).div_ceil(THREADS) }
    }

    #[inline(always)]
    fn addresses(&self, Colors { plane, pixel_stride, .. }: &Colors) -> Samples<u64> {
        let mut addresses = [0; PIXELS];
        for pixel in 0..PIXELS {
            let (x, y) = self.places[pixel];
            addresses[pixel] = plane.row(frame(), y) + u64::from(x) * u64::from(*pixel_stride);
        }
        addresses
    }

    /// The bits of `N` channels from the `first` on. In place, the owner of the last pixel may be writing it, so the
    /// others leave it alone.
    #[inline(always)]
    unsafe fn load<const N: usize>(&self, image: &Colors, depths: Depths, first: u64) -> [Samples<u64>; N] {
        let (addresses, mut patterns) = (self.addresses(image), [[0; PIXELS]; N]);
        depths.select_size(
            image.depth,
            #[inline(always)]
            |bytes| {
                for pixel in 0..PIXELS {
                    for channel in 0..if (pixel as u32) < self.len { N } else { 0 } {
                        let at = addresses[pixel] + (first + channel as u64) * image.channel_stride;
                        patterns[channel][pixel] = load_single(at, Packing::samples(bytes, 1));
                    }
                }
            },
        );
        patterns
    }

    /// Stores `N` channels of tones.
    #[inline(always)]
    unsafe fn store<const N: usize>(
        &self,
        image: &Colors,
        depths: Depths,
        first: u64,
        tones: &[Samples<f32>; N],
    ) {
        let (addresses, mut patterns) = (self.addresses(image), [[0; PIXELS]; N]);
        depths.select(
            image.depth,
            #[inline(always)]
            |depth| {
                for index in 0..N * PIXELS {
                    let (channel, pixel) = (index / PIXELS, index % PIXELS);
                    patterns[channel][pixel] =
                        (tones[channel][pixel] * whole_range::<f32>(depth)[1]).encode(depth);
                }
            },
        );
        depths.select_size(
            image.depth,
            #[inline(always)]
            |bytes| {
                for pixel in 0..PIXELS {
                    for channel in 0..if (pixel as u32) < self.len { N } else { 0 } {
                        let at = addresses[pixel] + (first + channel as u64) * image.channel_stride;
                        store_single(at, Packing::samples(bytes, 1), patterns[channel][pixel]);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn scale_at(channel: u32) -> u32 {
    gpu::shared_memory() + channel * SCALE_BYTES
}

/// The block works out each channel's scale.
#[inline(always)]
unsafe fn stage_scales(parameters: &Parameters) {
    let channel = gpu::thread();
    if channel < 3 + u32::from(parameters.has_alpha) {
        let range = range_of(&parameters.ranges, frame(), channel);
        let store = |offset, words| gpu::store_shared(scale_at(channel) + offset, 16, words);
        match parameters.is_wide {
            true => to_quads(&Scale::of_channel(range, 1.0, channel == 3), store),
            false => to_quads(&Scale::<f32>::of_channel(cast(range), 1.0, channel == 3), store),
        }
    }
    gpu::barrier();
}

/// How far into their ranges the samples of `N` channels from the `first` on lie.
#[inline(always)]
unsafe fn shares<const N: usize>(
    parameters: &Parameters,
    sources: Depths,
    first: u32,
    patterns: &[Samples<u64>; N],
) -> [Samples<f32>; N] {
    #[inline(always)]
    unsafe fn of<W: Real, const N: usize>(
        src: &Colors,
        depths: Depths,
        first: u32,
        patterns: &[Samples<u64>; N],
    ) -> [Samples<f32>; N] {
        let (mut values, mut shares) = ([[W::zero(); PIXELS]; N], [[0.0; PIXELS]; N]);
        depths.select(
            src.depth,
            #[inline(always)]
            |depth| {
                for index in 0..N * PIXELS {
                    values[index / PIXELS][index % PIXELS] =
                        W::decode(patterns[index / PIXELS][index % PIXELS], depth);
                }
            },
        );
        for channel in 0..N {
            let scale: Scale<W> =
                from_quads(|offset| gpu::load_shared(scale_at(first + channel as u32) + offset, 16));
            (0..PIXELS)
                .for_each(|pixel| shares[channel][pixel] = scale.share(values[channel][pixel], first == 3));
        }
        shares
    }
    match sources == Depths::ALL && parameters.is_wide {
        true => of::<f64, N>(&parameters.src, sources, first, patterns),
        false => of::<f32, N>(&parameters.src, sources.without(Depths::WIDE), first, patterns),
    }
}

const LIGHTNESS: Depths = Depths::of(&[crate::formula::depth::Depth::F32]);

#[inline(always)]
pub unsafe fn run<const IS_BACK: bool, const IS_COMMON: bool>(parameters: &Parameters) {
    if frame() >= parameters.pictures {
        return;
    }
    gpu::wait_for_earlier_kernels();
    stage_scales(parameters);
    let first = gpu::block_x() * BLOCK_PIXELS;
    for offset in stepping(0, (parameters.width * parameters.height - first).min(BLOCK_PIXELS), ROUND_PIXELS)
    {
        let depths = if IS_COMMON { [COMMON; 2] } else { [Depths::ALL, Depths::TONES] };
        convert::<IS_BACK>(parameters, &OwnPixels::new(parameters, first + offset), depths);
    }
}

#[inline(always)]
unsafe fn convert<const IS_BACK: bool>(
    parameters: &Parameters,
    own: &OwnPixels,
    [sources, results]: [Depths; 2],
) {
    let Parameters { src, dst, is_blue_first, .. } = parameters;
    let plane = Colors { plane: parameters.lightness, pixel_stride: 4, ..*src };
    let patterns = own.load::<3>(src, sources, 0);
    let [enhanced] = if IS_BACK { own.load(&plane, LIGHTNESS, 0) } else { [[0; PIXELS]] };
    let mut colors = shares(parameters, sources, 0, &patterns);
    let ordered = |[first, green, last]: [f32; 3]| {
        let (red, blue) = if *is_blue_first { (last, first) } else { (first, last) };
        [red, green, blue]
    };
    parameters.space.specialize(
        #[inline(always)]
        |space| {
            for pixel in 0..PIXELS {
                let color = ordered([colors[0][pixel], colors[1][pixel], colors[2][pixel]]);
                [colors[0][pixel], colors[1][pixel], colors[2][pixel]] = match IS_BACK {
                    true => ordered(space.relit(color, f32::from_bits(enhanced[pixel] as u32))),
                    false => [space.lightness(color); 3],
                };
            }
        },
    );
    if !IS_BACK {
        return own.store(&plane, LIGHTNESS, 0, &[colors[0]]);
    }
    own.store(dst, results, 0, &colors);
    if parameters.has_alpha {
        own.store(dst, results, 3, &shares(parameters, sources, 3, &own.load::<1>(src, sources, 3)));
    }
}
