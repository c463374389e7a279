//! The `tb2048` command.

fn main() -> std::process::ExitCode {
    tb2048::cli::main()
}
