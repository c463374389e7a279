use super::{Outcome, output::Output};
use crate::database::Shelf;
use std::{
    io::Write,
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, or folders of them
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The port, or 0 for any free one
    #[arg(long, value_name = "P", default_value_t = 2048)]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// A name by which the server may be asked for, beside localhost; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let mut shelf = Shelf::default();
    arguments.folders.iter().try_for_each(|folder| shelf.add(folder))?;
    Ok(crate::server::serve(shelf, SocketAddr::new(arguments.host, arguments.port), arguments.allow_host, |address| {
        let url = format!("http://{address}/");
        // The server is of use even if nobody reads this.
        let _ = out.result(&serde_json::json!({ "url": url }), |_| vec![format!("serving on {url}")]);
        let _ = out.flush();
    })?)
}
