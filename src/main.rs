//! The `sma` command.

fn main() -> std::process::ExitCode {
    sma_cosim::cli::main()
}
