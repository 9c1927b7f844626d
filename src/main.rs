fn main() -> std::process::ExitCode {
    pdd_hook::cli::main()
}
