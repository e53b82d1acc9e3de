//! Keeps the library loadable on a Linux that is older than the one it was built on, down to glibc 2.17 (RHEL 7).
//!
//! The linker binds each C function to the builder's newest version of it. The few that have had one since are defined
//! here instead, hidden from everything but this library.

macro_rules! define {
    ($name:literal: $($line:expr),*) => {
        std::arch::global_asm!(concat!(".weak ", $name), concat!(".hidden ", $name), concat!($name, ":"), $($line),*);
    };
}

/// Sends each function to its first version, which every glibc keeps. The newer ones compute the same.
macro_rules! first_versions {
    ($($name:literal),*) => {$(
        define!($name: concat!(".symver first_", $name, ", ", $name, "@GLIBC_2.2.5"), concat!("jmp first_", $name, "@PLT"));
    )*};
}

/// Makes each function, of at most five arguments, by its number among the system calls.
macro_rules! system_calls {
    ($($name:literal = $number:literal),*) => {$(
        define!($name:
            "mov r9, r8", "mov r8, rcx", "mov rcx, rdx", "mov rdx, rsi", "mov rsi, rdi",
            concat!("mov edi, ", $number),
            "jmp syscall@PLT"
        );
    )*};
}

first_versions!("exp", "log", "pow");
system_calls!("stat64" = 4, "fstat64" = 5, "gettid" = 186, "statx" = 332);

// The standard library calls these only to have a thread's own data freed when the thread ends. This library has none,
// but for the few bytes that a panic leaves, so they report success and do nothing.
define!("pthread_key_create": "mov dword ptr [rdi], 1", "xor eax, eax", "ret");
define!("pthread_key_delete": "xor eax, eax", "ret");
define!("pthread_setspecific": "xor eax, eax", "ret");
define!("__cxa_thread_atexit_impl": "xor eax, eax", "ret");
