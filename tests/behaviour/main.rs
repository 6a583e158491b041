//! What a user of the library can rely on, beyond the reference cases.

#[path = "../common/mod.rs"]
mod common;
use common::{devices, random};

mod oracle;
#[macro_use]
mod scene;
mod operations;

mod adjust;
mod arrays;
mod bad_input;
mod both_doors;
mod colour;
mod dirty_data;
mod extreme_bins;
mod host_images;
mod huge;
mod objects;
mod percentiles;
mod precision;
mod properties;
mod routes;
mod scenes;
mod shortcuts;
mod sizes;
mod statistics;
mod user_cases;
mod video;
mod views;
