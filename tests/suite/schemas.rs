use crate::support::{Sandbox, files_in};

#[test]
fn the_schemas_are_current() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("schemas fresh").code, 0);
    let mut committed = files_in(&crate::support::in_checkout("schema"));
    committed.remove("format.md");
    assert_eq!(committed, sandbox.files("fresh"), "run `cargo run -- schemas schema`");
}

#[test]
fn completions_name_the_commands() {
    assert!(Sandbox::new().run("completions bash").out.contains("enumerate"));
}
