//! From colours of any depth to their lightness, and back with another.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::arithmetic::Real;
use cutone_kernels::formula::continuous::Scale;
use cutone_kernels::formula::range::{cast, whole_range};

use super::bands::{for_each_band, for_each_band_of_planes};
use super::map::{load, store};
use super::vectors::vectorised;
use crate::job::{Lighting, Target};
use crate::layout::PixelType;
use crate::runtime::{Region, RegionMut};

/// The pixels that are converted at once.
const RUN: usize = 256;
/// About the number of plain samples that take as long as a pixel.
const WORK_PER_PIXEL: usize = 32;

/// A run of each channel, from 0 to 1.
type Shares = [[f32; RUN]; MAX_CHANNELS];

/// Some pixels of a row. The source's frames and rows may be counted from another corner than the picture's.
#[derive(Clone, Copy)]
struct Run {
    picture: usize,
    own_picture: usize,
    y: usize,
    x: usize,
    len: usize,
}

fn read(lighting: &Lighting<'_>, src: Region<'_>, run: Run, shares: &mut Shares) {
    fn read_in<W: Real>(lighting: &Lighting<'_>, src: Region<'_>, run: Run, shares: &mut Shares) {
        let (pixels @ PixelType { depth, channels }, mut loaded) =
            (src.pixel_type, [W::zero(); RUN * MAX_CHANNELS]);
        for plane in 0..lighting.planes {
            let row = src.row(run.own_picture * lighting.planes + plane, run.y);
            let values = load(
                &row[run.x * pixels.pixel_bytes()..][..run.len * pixels.pixel_bytes()],
                depth,
                &mut loaded,
            );
            for channel in 0..channels {
                let is_alpha = plane + channel == 3;
                let scale = Scale::<W>::of_channel(
                    cast(lighting.ranges.of(run.picture, plane + channel)),
                    1.0,
                    is_alpha,
                );
                let own = shares[plane + channel][..run.len].iter_mut().zip(values.chunks_exact(channels));
                vectorised(
                    #[inline(always)]
                    || own.for_each(|(share, pixel)| *share = scale.share(pixel[channel], is_alpha)),
                );
            }
        }
    }
    if lighting.is_wide {
        read_in::<f64>(lighting, src, run, shares)
    } else {
        read_in::<f32>(lighting, src, run, shares)
    }
}

/// Red, green and blue.
fn colors<'a>(lighting: &Lighting<'_>, [first, green, last, _]: &'a mut Shares) -> [&'a mut [f32; RUN]; 3] {
    if lighting.is_blue_first { [last, green, first] } else { [first, green, last] }
}

pub fn to_lightness(lighting: &Lighting<'_>, src: Region<'_>, lightness: RegionMut<'_>) {
    for_each_band(lightness, WORK_PER_PIXEL * src.shape.width, &|mut band| {
        let (picture, mut shares) = (band.frame, [[0.0; RUN]; _]);
        for y in band.rows() {
            for (lightness, x) in band.row_mut::<f32>(y).chunks_mut(RUN).zip((0..).step_by(RUN)) {
                read(
                    lighting,
                    src,
                    Run { picture, own_picture: picture, y, x, len: lightness.len() },
                    &mut shares,
                );
                let [red, green, blue] = colors(lighting, &mut shares);
                vectorised(
                    #[inline(always)]
                    || {
                        lighting.space.specialize(
                            #[inline(always)]
                            |space| {
                                for x in 0..lightness.len().min(RUN) {
                                    lightness[x] = space.lightness([red[x], green[x], blue[x]]);
                                }
                            },
                        )
                    },
                );
            }
        }
    });
}

pub fn with_lightness(lighting: &Lighting<'_>, Target { src, dst, .. }: Target<'_>, lightness: Region<'_>) {
    let (result @ PixelType { depth, channels }, work) = (dst.pixel_type, WORK_PER_PIXEL * dst.shape.width);
    let top = whole_range::<f32>(depth)[1];
    for_each_band_of_planes(dst, lighting.planes, work, &|mut band| {
        let (picture, rows) = (band.frame, band.rows());
        let (mut shares, mut tones) = ([[0.0; RUN]; _], [0.0; RUN * MAX_CHANNELS]);
        for y in rows.clone() {
            for (lightness, x) in lightness.row::<f32>(picture, y).chunks(RUN).zip((0..).step_by(RUN)) {
                let run = Run { picture, own_picture: picture, y, x, len: lightness.len() };
                match src {
                    Some(src) => read(lighting, src, run, &mut shares),
                    None => read(
                        lighting,
                        band.pixels(),
                        Run { own_picture: 0, y: y - rows.start, ..run },
                        &mut shares,
                    ),
                }
                let [red, green, blue] = colors(lighting, &mut shares);
                vectorised(
                    #[inline(always)]
                    || {
                        lighting.space.specialize(
                            #[inline(always)]
                            |space| {
                                for x in 0..lightness.len().min(RUN) {
                                    [red[x], green[x], blue[x]] =
                                        space.relit([red[x], green[x], blue[x]], lightness[x]);
                                }
                            },
                        )
                    },
                );
                for plane in 0..lighting.planes {
                    for (channel, shares) in shares[plane..][..channels].iter().enumerate() {
                        tones
                            .chunks_exact_mut(channels)
                            .zip(shares)
                            .for_each(|(pixel, share)| pixel[channel] = share * top);
                    }
                    let row = &mut band.row_of_plane(plane, y)[x * result.pixel_bytes()..];
                    store(&tones, depth, &mut row[..run.len * result.pixel_bytes()]);
                }
            }
        }
    });
}
