//! What any long program needs: errors, the system, threads and progress. Nothing here knows of 2048.

pub mod control;
pub mod error;
pub mod math;
pub mod platform;
pub mod team;
pub mod units;
