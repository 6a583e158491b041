//! Arrays with any axes, strides and number of channels.

mod large;
mod model;
mod operations;
mod pieces;
mod refusals;
mod sequences;
