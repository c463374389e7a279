//! The HTTP API. tests/browser covers the page.

use crate::support::Sandbox;
use serde_json::Value;
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Child,
};

pub struct Server(Child, pub String);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Server {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let (mut child, mut line) =
            (sandbox.command(&format!("serve --port 0 {arguments}")).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self(child, line.split('/').nth(2).unwrap().into())
    }

    pub fn send(&self, request: &str, host: &str, body: &[u8]) -> (u16, Value) {
        let (mut stream, mut response) = (TcpStream::connect(&self.1).unwrap(), String::new());
        write!(
            stream,
            "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
            body.len()
        )
        .unwrap();
        // The server may answer a body that is too long before it has read it all.
        let _ = stream.write_all(body);
        let _ = stream.read_to_string(&mut response);
        (response[9..12].parse().unwrap(), serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    pub fn get(&self, route: &str) -> (u16, Value) {
        self.send(&format!("GET /api/{route}"), &self.1, b"")
    }
}

#[test]
fn the_api_has_the_command_lines_fields() {
    let sandbox = Sandbox::new();
    sandbox.json("enumerate 2x3");
    let (files, server) = (sandbox.files(""), Server::start(&sandbox, "2x3.tb"));
    assert!(server.1.starts_with("127.0.0.1:"));
    let pairs = [
        ("query?board=120001", "query 2x3.tb 120001"),
        ("query?board=770100", "query 2x3.tb 770100"),
        ("query?board=120000&after=true", "query 2x3.tb --after 120000"),
        ("rank?board=2:119:AA", "rank 2:119:AA"),
        ("unrank?rank=184884258895036238", "unrank 184884258895036238"),
        ("eval?board=120000001&depth=4", "eval 120000001 --depth 4"),
        ("reach?board=3200000000010000&witness=true", "reach 3200000000010000 --witness"),
        ("info", "info 2x3.tb"),
    ];
    pairs.into_iter().for_each(|(route, command)| assert_eq!(server.get(route), (200, sandbox.json(command))));
    assert_eq!(server.get("step?board=2:1:13&to=reachable").1["id"], "2:1:21");
    assert_eq!(server.get("slides?board=1120").1["slides"][0]["paths"], serde_json::json!([[0, 0], [1, 0], [2, 2]]));
    assert_eq!(server.get("map").1[0]["patches"][0]["reachable"], 120);
    assert_eq!(sandbox.files(""), files);
    sandbox.refuses(&format!("serve --port {}", server.1.split(':').nth(1).unwrap()), 1, "the port is in use");
}

#[test]
fn a_bad_request_gets_a_4xx_with_a_message() {
    let sandbox = Sandbox::new();
    ["solve 2x2 -o served", "solve 2x2 -o private"].iter().for_each(|command| _ = sandbox.json(command));
    let server = Server::start(&sandbox, "served --allow-host tables.example");
    let responses = [
        (server.get("query?board=zzzz"), 400),
        (server.get("query"), 400),
        (server.get("query?board=1100&afer=true"), 400),
        (server.get("eval?board=1100&depth=many"), 400),
        (server.get("protoboards?t=99"), 400),
        (server.get("query?board=1100&database=../private"), 404),
        (server.get("../served/manifest.json"), 404),
        (server.send("DELETE /api/query", "localhost", b""), 405),
        (server.send("POST /api/screenshot", "localhost", b"no picture"), 400),
        (server.send("POST /api/review", "localhost", &vec![b'1'; (8 << 20) + 1]), 413),
        (server.send("GET /api/databases", "other.example", b""), 403),
    ];
    for ((status, body), expected) in responses {
        assert!(status == expected && body["error"].is_string(), "{status}: {body}");
    }
    assert_eq!(server.send("GET /api/databases", "tables.example:80", b"").0, 200);
}
