//! The HTTP server: a thin skin over the library, and the page that is built into the binary.
//!
//! A request passes through `connections`, `guard` and `routes`, which reads its parameters (`parameters`) and its body
//! (`upload`). Its handler is in `browse`, `values`, `find`, `turns` or `insight`. The async threads only move bytes and
//! do arithmetic on one board: whatever reads a file or searches takes a turn in one of the `queues`.

mod advice;
mod analyses;
mod app;
mod browse;
mod connections;
mod drills;
mod find;
mod guard;
mod insight;
mod page;
mod parameters;
mod problem;
mod queues;
mod reading;
pub mod routes;
mod turns;
mod upload;
mod values;

use crate::database::Shelf;
use crate::error::Result;
use crate::players::learned::Learned;
use app::App;
use connections::Limits;
use guard::Hosts;
use std::{io, net::SocketAddr, sync::Arc};
use tokio::{net::TcpListener, runtime::Runtime};

/// The async threads do so little that a few serve any machine.
const MAX_ASYNC_THREADS: usize = 4;

/// A server that has its address, and does not answer yet.
pub struct Server {
    listener: TcpListener,
    runtime: Runtime,
    address: SocketAddr,
}

impl Server {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let threads = queues::cores().min(MAX_ASYNC_THREADS);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
        let listener = runtime.block_on(async { connections::listen(address) })?;
        let address = listener.local_addr()?;
        Ok(Self { listener, runtime, address })
    }

    /// The address that was bound, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process ends.
    pub fn run(self, shelf: Shelf, estimator: Option<Learned>, allowed_hosts: Vec<String>) -> Result<()> {
        let app = Arc::new(App::new(shelf, estimator)?);
        let hosts = Hosts { is_public: !self.address.ip().is_loopback(), names: allowed_hosts };
        let router = routes::router(app, hosts);
        let limits = Limits::for_open_files(connections::raise_open_file_limit());
        self.runtime.block_on(connections::serve(self.listener, router, limits));
        Ok(())
    }
}
