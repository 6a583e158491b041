//! What an array's axes mean.

use cutone_kernels::formula::MAX_CHANNELS;

use super::PerAxis;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Channel,
    Column,
    Row,
    Slice,
    Picture,
}

/// A role for each axis. One is that of columns, and only that of pictures repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roles(pub PerAxis<Role>);

impl Role {
    fn of(letter: char) -> Self {
        match letter {
            'C' => Self::Channel,
            'W' | 'X' => Self::Column,
            'H' | 'Y' => Self::Row,
            'D' | 'Z' => Self::Slice,
            _ => Self::Picture,
        }
    }

    pub fn letter(self) -> char {
        ['C', 'W', 'H', 'D', 'N'][self as usize]
    }
}

impl Roles {
    /// Reads the `layout` of an array of this `shape`.
    pub fn parse(layout: &str, shape: &[usize]) -> Result<Self> {
        let refuse = |flaw: &str| Err(Error::InvalidAxes { reason: format!("the layout {layout:?} {flaw}") });
        let (letters, rank) = (layout.strip_prefix("...").unwrap_or(layout), shape.len());
        if !letters.bytes().all(|letter| letter.is_ascii_uppercase()) {
            return refuse(
                "must be capitals: H or Y for rows, W or X for columns, C for channels, D or Z for slices and any \
                 other for pictures, for which a leading ... can stand",
            );
        }
        if letters.len() > rank || (letters.len() < rank && letters == layout) {
            return refuse(&format!("does not fit the shape {shape:?}: {}", examples(shape)));
        }
        let unnamed = std::iter::repeat_n(Role::Picture, rank - letters.len());
        let roles = Self(unnamed.chain(letters.chars().map(Role::of)).collect());
        let parts = [
            (Role::Channel, "channels"),
            (Role::Column, "columns"),
            (Role::Row, "rows"),
            (Role::Slice, "slices"),
        ];
        if let Some((_, name)) = parts.into_iter().find(|&(role, _)| roles.axes(role).count() > 1) {
            return refuse(&format!("has two axes of {name}"));
        }
        if !roles.has(Role::Column) {
            return refuse("has no axis of columns, which is W or X");
        }
        Ok(roles)
    }

    /// Those of an array with no layout. Many channels are more likely a picture's columns, so they are not assumed.
    pub fn by_default(shape: &[usize]) -> Result<Self> {
        let flaw = match *shape {
            [] => {
                return Err(Error::InvalidAxes {
                    reason: "an image needs an axis, but has the shape []".into(),
                });
            }
            [_, _, .., channels] if shape.len() <= 4 && channels > MAX_CHANNELS => {
                format!("{channels} channels")
            }
            _ => match ["W", "HW", "HWC", "NHWC"].get(shape.len() - 1) {
                Some(layout) => return Ok(Self(layout.chars().map(Role::of).collect())),
                None => "more than 4 axes".to_owned(),
            },
        };
        let reason = format!(
            "an array of the shape {shape:?} would have {flaw}, so name its layout: {}",
            examples(shape)
        );
        Err(Error::InvalidAxes { reason })
    }

    pub fn axes(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&axis| self.0[axis] == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.0.contains(&role)
    }

    /// The product of the sizes in this `role`.
    pub fn size(&self, role: Role, shape: &[usize]) -> usize {
        self.axes(role).map(|axis| shape[axis]).product()
    }

    pub fn letters(&self) -> String {
        self.0.iter().map(|role| role.letter()).collect()
    }
}

fn examples(shape: &[usize]) -> &'static str {
    match shape.len() {
        0 => "an image needs an axis",
        1 => "W would fit",
        2 => "HW would fit",
        3 => "CHW, HWC, NHW or DHW would fit",
        4 => "NCHW, NHWC, CDHW or NDHW would fit",
        5 => "TCZYX, NTCHW, NTHWC or NDHWC would fit",
        _ => "...CHW, ...HWC or ...HW would fit",
    }
}
