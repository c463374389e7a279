pub fn run(_: &mut super::output::Output) -> super::Outcome {
    todo!()
}
