//! What an engine's driver stands on. It knows no engine.
//!
//! Only the team that holds the folder's lock writes in `solution/`, and what a stop or a crash leaves in `solution/scratch/`
//! passes its checksums before use. A file of layers is whole once it has its name, so only `verify` reads those again.
//!
//! | Job | Files |
//! | --- | --- |
//! | Hold the folder, and save work within its bound | `session`, `disk` |
//! | Go down through the files | `purpose`, `backward`, `checkpoint`, `committer`, `start_value` |
//! | The same for a table that need not fit the disk | `stretch` |

pub mod backward;
mod checkpoint;
mod committer;
pub mod disk;
pub mod purpose;
pub mod session;
pub mod start_value;
pub mod stretch;
