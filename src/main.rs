/// A cold run spends a fifth of its time in the system allocator, which is slow across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pdd_hook::cli::main()
}
