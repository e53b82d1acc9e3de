//! The `sma` command.

fn main() -> std::process::ExitCode {
    sma_cosim::cli::run(std::env::args_os().collect()).into()
}
