//! The JSON API, apart from how it is reached: `server/` puts it on HTTP, and `site/` into a browser's worker.
//!
//! `routes` lists the handlers, which are in `browse`, `values`, `find`, `turns`, `drills`, `reading`, `reviews`,
//! `insight` and `analyses`. A handler does only arithmetic on one board by itself. Whatever reads a file or searches takes a turn in one of the
//! `queues`.

pub mod advice;
pub mod analyses;
mod app;
#[cfg(feature = "cli")]
mod background;
mod browse;
mod drills;
mod find;
mod insight;
pub mod parameters;
pub mod problem;
#[cfg(feature = "cli")]
mod queue;
pub mod queues;
mod reading;
mod reviews;
pub mod routes;
mod turns;
mod values;

pub use app::App;
#[cfg(feature = "cli")]
pub use app::distinct_names;

/// A request's body, with whatever must be held for as long as it is.
pub struct Upload(pub Box<dyn AsRef<[u8]> + Send + Sync>);

impl Upload {
    fn bytes(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}
