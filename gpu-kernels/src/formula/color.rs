//! OpenCV's 8-bit colour conversions, in the integer arithmetic that gives its bytes.

use core::hint::select_unpredictable;

use super::number::Number;
use crate::backend::math;

/// Red, green and blue, apart or still in their pixel.
pub trait Rgb: Copy {
    fn channels(self) -> [i32; 3];

    /// Twice each, which is its offset in a table of `u16`.
    #[inline(always)]
    fn doubled(self) -> [i32; 3] {
        let [red, green, blue] = self.channels();
        [2 * red, 2 * green, 2 * blue]
    }
}

impl Rgb for [i32; 3] {
    #[inline(always)]
    fn channels(self) -> Self {
        self
    }
}

/// Every channel, in and out, is in `0..=255`.
pub trait ColorConversion: Copy {
    /// The first channel of [`encode`](Self::encode) alone.
    fn lightness(&self, rgb: impl Rgb) -> i32;
    fn encode(&self, rgb: impl Rgb) -> [i32; 3];
    fn decode(&self, color: [i32; 3]) -> [i32; 3];
}

/// Divides by `2^bits`, ties upwards.
#[inline(always)]
fn descale(value: i32, bits: u32) -> i32 {
    (value + (1 << (bits - 1))) >> bits
}

#[inline(always)]
fn byte(value: i32) -> i32 {
    math::from_zero_to(255, value)
}

#[inline(always)]
fn dot(weights: [i32; 3], values: [i32; 3]) -> i32 {
    weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2]
}

#[derive(Clone, Copy, Debug)]
pub struct YCrCb;

impl ColorConversion for YCrCb {
    #[inline(always)]
    fn lightness(&self, rgb: impl Rgb) -> i32 {
        descale(dot([4899, 9617, 1868], rgb.channels()), 14)
    }

    #[inline(always)]
    fn encode(&self, rgb: impl Rgb) -> [i32; 3] {
        let (y, [red, _, blue]) = (self.lightness(rgb), rgb.channels());
        [y, byte(128 + descale(11682 * (red - y), 14)), byte(128 + descale(9241 * (blue - y), 14))]
    }

    #[inline(always)]
    fn decode(&self, [y, cr, cb]: [i32; 3]) -> [i32; 3] {
        let (cr, cb) = (cr - 128, cb - 128);
        let channel = |chroma: i32| byte(y + descale(chroma, 14));
        [channel(22987 * cr), channel(-11698 * cr - 5636 * cb), channel(29049 * cb)]
    }
}

/// Hue runs from 0 to 179.
#[inline(always)]
fn to_hsv([red, green, blue]: [i32; 3]) -> [i32; 3] {
    // These quotients are the entries of OpenCV's tables. What a zero divisor gives is multiplied by zero.
    // Adding 2^23 rounds them into the low bits.
    let per = |whole: f32, parts: i32| {
        (whole * 4096.0 / parts.max(1).to_f32() + 8_388_608.0).to_bits() as i32 & 0x7f_ffff
    };
    let value = red.max(green).max(blue);
    let spread = value - red.min(green).min(blue);
    let not_red = if value == green { blue - red + 2 * spread } else { red - green + 4 * spread };
    let hue = descale(if value == red { green - blue } else { not_red } * per(30.0, spread), 12);
    [if hue < 0 { hue + 180 } else { hue }, descale(spread * per(255.0, value), 12), value]
}

/// The exact value, rounded half up. Hue wraps at 180.
#[inline(always)]
fn from_hsv([hue, saturation, value]: [i32; 3]) -> [i32; 3] {
    let channel = |start: u32| {
        let turn = ((hue as u32 + start) % 180) as i32;
        let fall = turn.min(120 - turn).clamp(0, 30);
        ((value * (7650 - saturation * fall) + 3825) as u32 / 7650) as i32
    };
    [channel(150), channel(90), channel(30)]
}

/// From RGB or to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Conversion {
    ToGray,
    ToHsv,
    ToLab,
    ToYCrCb,
    FromHsv,
    FromLab,
    FromYCrCb,
}

impl Conversion {
    #[inline(always)]
    pub fn reads_tables(self) -> bool {
        matches!(self, Self::ToLab | Self::FromLab)
    }

    /// Calls `work` with the conversion, from a separate branch for each.
    #[inline(always)]
    pub fn specialize<R>(self, mut work: impl FnMut(Self) -> R) -> R {
        match self {
            Self::ToGray => work(Self::ToGray),
            Self::ToHsv => work(Self::ToHsv),
            Self::ToLab => work(Self::ToLab),
            Self::ToYCrCb => work(Self::ToYCrCb),
            Self::FromHsv => work(Self::FromHsv),
            Self::FromLab => work(Self::FromLab),
            Self::FromYCrCb => work(Self::FromYCrCb),
        }
    }

    /// Gray is the first channel of its result.
    #[inline(always)]
    pub fn apply(self, pixel: [i32; 3], is_blue_first: bool, tables: impl LabMemory) -> [i32; 3] {
        let ordered = |[first, green, last]: [i32; 3]| {
            let (red, blue) = if is_blue_first { (last, first) } else { (first, last) };
            [red, green, blue]
        };
        match self {
            Self::ToGray => [descale(dot([9798, 19235, 3735], ordered(pixel)), 15), 0, 0],
            Self::ToHsv => to_hsv(ordered(pixel)),
            Self::ToLab => Lab(tables).encode(ordered(pixel)),
            Self::ToYCrCb => YCrCb.encode(ordered(pixel)),
            Self::FromHsv => ordered(from_hsv(pixel)),
            Self::FromLab => ordered(Lab(tables).decode(pixel)),
            Self::FromYCrCb => ordered(YCrCb.decode(pixel)),
        }
    }
}

/// Reads the bytes of [`lab_tables`], wherever they are kept.
pub trait LabMemory: Copy {
    /// The entry at `offset` in the table that starts at `table`. An entry has 1, 2 or 4 little-endian `bytes`.
    fn read(&self, table: u32, offset: u32, bytes: u32) -> u32;
}

/// Where each table starts: sRGB to linear (u16), the CIE function (u16), lightness to Y and f(Y) (two u16),
/// and linear to sRGB (u8).
const LINEAR_AT: u32 = 0;
const ROOT_AT: u32 = LINEAR_AT + 256 * 2;
const LUMINANCE_AT: u32 = ROOT_AT + 2048 * 2;
const GAMMA_AT: u32 = LUMINANCE_AT + 256 * 4;
pub const LAB_TABLE_BYTES: u32 = GAMMA_AT + 4096;
/// The leading part that [`ColorConversion::encode`] reads.
pub const LAB_ENCODING_BYTES: u32 = LUMINANCE_AT;

/// The sRGB matrices for the D65 white point, in units of 2^-12. Every row adds up to 2^12, so an amount added
/// to all three inputs is added to each product. That is how the products are rounded without an addition:
/// linear values are kept as `2 * value + 1`, and X, Y and Z with [`XYZ_ROUNDING`] added.
const RGB_TO_XYZ: [[i32; 3]; 3] = [[1777, 1541, 778], [871, 2929, 296], [73, 448, 3575]];
const XYZ_TO_RGB: [[i32; 3]; 3] = [[12615, -6296, -2223], [-3773, 7684, 185], [217, -836, 4715]];
/// Half of the unit that is left when a product with [`XYZ_TO_RGB`] is divided by 2^14.
const XYZ_ROUNDING: i32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Lab<Memory>(pub Memory);

impl<Memory: LabMemory> Lab<Memory> {
    #[inline(always)]
    fn linear(&self, rgb: impl Rgb) -> [i32; 3] {
        let (entry, [red, green, blue]) =
            (|offset: i32| self.0.read(LINEAR_AT, offset as u32, 2) as i32, rgb.doubled());
        [entry(red), entry(green), entry(blue)]
    }

    #[inline(always)]
    fn root(&self, axis: usize, linear: [i32; 3]) -> i32 {
        self.0.read(ROOT_AT, 2 * (dot(RGB_TO_XYZ[axis], linear) >> 13) as u32, 2) as i32
    }
}

#[inline(always)]
fn lightness_of(root_y: i32) -> i32 {
    descale(296 * root_y - 1_336_934, 15)
}

/// The inverse of the CIE function, which is a line near black, plus [`XYZ_ROUNDING`].
#[inline(always)]
fn cube(root: i32) -> i32 {
    // This is `root * 108 / 841` for every root from -8,145 to 3,390, without a 64-bit product. A negative
    // root, whose top byte is 255, rounds towards zero, and the bias keeps the sum positive.
    const BIAS: u32 = 1046;
    let rounding = math::add_top_byte_times((BIAS << 21) + 1024, root as u32, 8211);
    let line = ((root as u32).wrapping_mul(269_313).wrapping_add(rounding) >> 21) as i32 - BIAS as i32 - 290;
    let curve = ((root * root) >> 14) * root + (XYZ_ROUNDING << 14);
    select_unpredictable(root <= 3390, line + XYZ_ROUNDING, curve >> 14)
}

impl<Memory: LabMemory> ColorConversion for Lab<Memory> {
    #[inline(always)]
    fn lightness(&self, rgb: impl Rgb) -> i32 {
        lightness_of(self.root(1, self.linear(rgb)))
    }

    #[inline(always)]
    fn encode(&self, rgb: impl Rgb) -> [i32; 3] {
        let linear = self.linear(rgb);
        let (x, y, z) = (self.root(0, linear), self.root(1, linear), self.root(2, linear));
        // No sRGB colour reaches the ends of the a and b axes, so they need no clamp.
        [lightness_of(y), 128 + descale(500 * (x - y), 15), 128 + descale(200 * (y - z), 15)]
    }

    #[inline(always)]
    fn decode(&self, [lightness, a, b]: [i32; 3]) -> [i32; 3] {
        let luminance = self.0.read(LUMINANCE_AT, 4 * lightness as u32, 4) as i32;
        let (y, root_y) = (luminance & 0xffff, luminance >> 16);
        // OpenCV's offsets are moved inside its shifts, and `-(n >> 9)` is written as `(511 - n) >> 9`.
        let x = cube(root_y + ((a * 268_435 + 128 - (4194 << 13)) >> 13));
        let z = cube(root_y + (((10_484 << 9) + 511 - (b * 41_943 + 16)) >> 9));
        let channel = |weights: [i32; 3]| {
            self.0.read(GAMMA_AT, math::from_zero_to(4095, dot(weights, [x, y, z]) >> 14) as u32, 1) as i32
        };
        [channel(XYZ_TO_RGB[0]), channel(XYZ_TO_RGB[1]), channel(XYZ_TO_RGB[2])]
    }
}

/// The tables on the host, padded so that any masked offset has a word behind it. Reads then need no bounds check,
/// and can become a vector's gather.
pub type LabTables = [u8; LAB_TABLE_BYTES.next_power_of_two() as usize + 3];

impl LabMemory for &LabTables {
    #[inline(always)]
    fn read(&self, table: u32, offset: u32, bytes: u32) -> u32 {
        let offset = (table + offset) % LAB_TABLE_BYTES.next_power_of_two();
        bytemuck::pod_read_unaligned::<u32>(&self[offset as usize..][..4]) & u32::MAX >> (32 - 8 * bytes)
    }
}

/// The tables that [`Lab`] reads.
#[cfg(not(target_arch = "nvptx64"))]
pub fn lab_tables() -> &'static LabTables {
    static TABLES: std::sync::LazyLock<LabTables> = std::sync::LazyLock::new(|| {
        let mut tables = [0; _];
        let mut put = |offset: u32, bytes: usize, value: f64| {
            tables[offset as usize..][..bytes]
                .copy_from_slice(&u16::to_le_bytes(value.round() as u16)[..bytes]);
        };
        for i in 0..256 {
            let srgb = f64::from(i) / 255.0;
            let linear = if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) };
            put(LINEAR_AT + 2 * i, 2, 2.0 * (2040.0 * linear).round() + 1.0);
            let lightness = f64::from(i) * 100.0 / 255.0;
            let root = (lightness + 16.0) / 116.0;
            let luminance = if lightness <= 8.0 { lightness * 27.0 / 24389.0 } else { root.powi(3) };
            put(LUMINANCE_AT + 4 * i, 2, 16384.0 * luminance + f64::from(XYZ_ROUNDING));
            put(LUMINANCE_AT + 4 * i + 2, 2, 16384.0 * root);
        }
        for i in 0..=2040 {
            let t = f64::from(i) / 2040.0;
            let root = if t < 216.0 / 24389.0 { t * 841.0 / 108.0 + 16.0 / 116.0 } else { t.cbrt() };
            put(ROOT_AT + 2 * i, 2, 32768.0 * root);
        }
        // Two near-ties that OpenCV's f32 arithmetic settles the other way.
        put(ROOT_AT + 2 * 49, 2, 9454.0);
        put(ROOT_AT + 2 * 628, 2, 22126.0);
        for i in 0..4096 {
            let t = f64::from(i) / 4096.0;
            let srgb = if t <= 0.003_130_8 { 12.92 * t } else { 1.055 * t.powf(1.0 / 2.4) - 0.055 };
            put(GAMMA_AT + i, 1, 255.0 * srgb);
        }
        tables
    });
    &TABLES
}
