//! Any operation on an array that is seen in pieces.
//!
//! A [`Plan`] says what the operation must know of the whole. In each *pass*, every piece is [cut](cut) into planes, which
//! ordinary operations [measure](planes) into a [`Tally`]. The host concludes from the sum of those: first a
//! [search](search) for ranges or percentiles, and then a [row](rows) for each plane, such as a table or a result.

mod cut;
mod moments;
mod passes;
mod plan;
mod planes;
mod rows;
mod search;
mod tables;
mod tally;

pub use cut::Piece;
pub use passes::Findings;
pub use plan::Plan;
pub use tally::Tally;
