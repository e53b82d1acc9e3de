//! Keeps the library loadable on a Linux that is older than the one it was built on, down to glibc 2.17 (RHEL 7).
//!
//! The linker binds each C function to the builder's newest version of it. The few that have had one since are defined
//! here instead, hidden from everything but this library.

/// Sends each function to its first version, which every glibc keeps. The newer ones compute the same.
macro_rules! first_versions {
    ($($name:literal),*) => {$(
        std::arch::global_asm!(
            concat!(".symver first_", $name, ", ", $name, "@GLIBC_2.2.5"),
            concat!(".weak ", $name),
            concat!(".hidden ", $name),
            concat!($name, ": jmp first_", $name, "@PLT"),
        );
    )*};
}

/// Makes each function, of at most five arguments, by its number among the system calls.
macro_rules! system_calls {
    ($($name:literal = $number:literal),*) => {$(
        std::arch::global_asm!(
            concat!(".weak ", $name),
            concat!(".hidden ", $name),
            concat!($name, ": mov r9, r8"),
            "mov r8, rcx",
            "mov rcx, rdx",
            "mov rdx, rsi",
            "mov rsi, rdi",
            concat!("mov edi, ", $number),
            "jmp syscall@PLT",
        );
    )*};
}

first_versions!("exp", "log", "pow", "pthread_key_create", "pthread_key_delete", "pthread_setspecific");
system_calls!("stat64" = 4, "fstat64" = 5, "gettid" = 186, "statx" = 332);

// This registers a destructor for a thread's own data. The library has no such data, but for the few bytes that a panic
// leaves, so nothing is lost when none is registered.
std::arch::global_asm!(
    ".weak __cxa_thread_atexit_impl",
    ".hidden __cxa_thread_atexit_impl",
    "__cxa_thread_atexit_impl: xor eax, eax",
    "ret",
);
