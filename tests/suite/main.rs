//! The integration tests, in one binary so that they link once. Those marked `ignore` take minutes.

mod answers;
#[cfg(unix)]
mod bounds;
mod catalogs;
mod damage;
mod determinism;
mod explanations;
mod find;
mod fixtures;
mod focus;
mod format;
mod format_compact;
mod format_lanes;
mod formations;
mod fuzz;
mod ids;
mod inputs;
#[cfg(unix)]
mod interruption;
#[cfg(unix)]
mod kills;
mod known;
mod lanes;
#[cfg(unix)]
mod manual;
mod networks;
mod notations;
mod packs;
mod players;
mod properties;
mod prover;
#[cfg(feature = "mpi")]
mod ranks;
mod reachability;
#[cfg(unix)]
mod recovery;
mod reference;
mod refusals;
#[cfg(unix)]
mod repairs;
mod replays;
mod research;
mod schemas;
mod server;
mod structure;
mod styles;
mod support;
mod thin;
mod thin_large;
mod whole_game;
