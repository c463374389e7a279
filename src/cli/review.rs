#[derive(clap::Args)]
pub struct Arguments {}
pub fn run(_: Arguments, _: &mut super::output::Output) -> super::Outcome {
    todo!()
}
