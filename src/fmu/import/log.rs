//! What an FMU writes to its logger.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use crate::fmu::abi::{Logger, Opaque, Status};

type Text = *const c_char;

/// An FMU may have something to say at every step. No more warnings than this are kept.
const MAX_WARNINGS: usize = 8;

/// The messages of one instance. The logger's environment points to this.
#[derive(Default)]
pub struct Log(Mutex<Messages>);

#[derive(Default)]
struct Messages {
    warnings: Vec<String>,
    /// The last warning or error, which explains a call that fails.
    last: String,
    /// Whether that is an error, which a later warning must not hide.
    is_error: bool,
}

impl Log {
    pub fn add(&self, status: Status, message: String) {
        let (mut messages, is_warning) = (self.messages(), status == Status::WARNING);
        if is_warning && messages.warnings.len() < MAX_WARNINGS {
            messages.warnings = distinct_warnings(messages.warnings.drain(..).chain([message.clone()]));
        }
        if !(is_warning && messages.is_error) {
            (messages.last, messages.is_error) = (message, !is_warning);
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        self.messages().warnings.clone()
    }

    pub fn has_warnings(&self) -> bool {
        !self.messages().warnings.is_empty()
    }

    /// Takes the message that explains a failure.
    pub fn take_last(&self) -> String {
        let mut messages = self.messages();
        messages.is_error = false;
        std::mem::take(&mut messages.last)
    }

    fn messages(&self) -> MutexGuard<'_, Messages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first few `warnings` that differ in more than their numbers.
pub(crate) fn distinct_warnings(warnings: impl Iterator<Item = String>) -> Vec<String> {
    let words = |warning: &String| warning.replace(|c: char| c.is_ascii_digit() || "+-.e".contains(c), "");
    warnings.unique_by(words).take(MAX_WARNINGS).collect()
}

/// Puts the `name` of each variable that a message refers to as `#r12#` in its place (FMI 2.0, section 2.1.5).
pub fn with_names<'a>(message: &str, name: impl Fn(char, u32) -> Option<&'a str>) -> String {
    let (mut text, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once('#') {
        let meaning = after.split_once('#').and_then(|(inside, after)| {
            let mut characters = inside.chars();
            let Some(kind) = characters.next() else { return Some(("#", after)) };
            Some((name(kind, characters.as_str().parse().ok()?)?, after))
        });
        let (meaning, after) = meaning.unwrap_or(("#", after));
        text.extend([before, meaning]);
        rest = after;
    }
    text + rest
}

/// Whether each `%` starts a field that `printf` can fill. Some FMUs pass finished text, such as "9% strain", for which
/// it would read arguments that are not there.
fn is_format(text: &str) -> bool {
    text.replace("%%", "").split('%').skip(1).all(|field| {
        let kind = field.trim_start_matches(|c: char| c.is_ascii_digit() || "-+#.*".contains(c));
        kind.trim_start_matches(['h', 'l', 'L', 'z', 'j', 't']).starts_with(|c| "diuoxXeEfFgGaAcsp".contains(c))
    })
}

/// Keeps a warning or an error. `arguments` is the `va_list` of the `format`, where there is a way to get one.
unsafe extern "C" fn receive(environment: Opaque, _: Text, status: Status, _: Text, format: Text, arguments: Opaque) {
    if status == Status::OK || format.is_null() || environment.is_null() {
        return;
    }
    // SAFETY: the environment is the log of a live `Component`, and the format a C string.
    let (log, text) = unsafe { (&*environment.cast::<Log>(), CStr::from_ptr(format).to_string_lossy()) };
    // SAFETY: the FMU vouches for the arguments of its format.
    let filled = is_format(&text).then(|| unsafe { variadic::fill(format, arguments) }).flatten();
    log.add(status, filled.unwrap_or_else(|| text.replace("%%", "%")).trim().into());
}

/// The function that an FMU is given to log with.
pub fn logger() -> Logger {
    // SAFETY: `entry` takes the fixed arguments where a variadic function does.
    unsafe { std::mem::transmute::<unsafe extern "C" fn(_, _, _, _, _), Logger>(variadic::entry) }
}

/// Stable Rust cannot define a variadic function, so this is the prologue that a C compiler would write for one.
#[cfg(all(target_arch = "x86_64", unix))]
mod variadic {
    use super::{CStr, Opaque, Status, Text, c_char, receive};

    unsafe extern "C" {
        fn vsnprintf(text: *mut c_char, size: usize, format: Text, arguments: Opaque) -> std::ffi::c_int;
    }

    /// Passes on the five fixed arguments, with the `va_list` of the System V ABI for the rest.
    #[unsafe(naked)]
    pub unsafe extern "C" fn entry(_: Opaque, _: Text, _: Status, _: Text, _: Text) {
        std::arch::naked_asm!(
            // 176 bytes for the registers that may hold arguments, and 24 for the list. That also aligns the stack.
            "sub rsp, 200",
            "mov [rsp + 40], r9",
            "movaps [rsp + 48], xmm0",
            "movaps [rsp + 64], xmm1",
            "movaps [rsp + 80], xmm2",
            "movaps [rsp + 96], xmm3",
            "movaps [rsp + 112], xmm4",
            "movaps [rsp + 128], xmm5",
            "movaps [rsp + 144], xmm6",
            "movaps [rsp + 160], xmm7",
            // The list: the offsets of the next integer and the next real, the caller's stack, and those registers.
            "mov dword ptr [rsp + 176], 40",
            "mov dword ptr [rsp + 180], 48",
            "lea rax, [rsp + 208]",
            "mov [rsp + 184], rax",
            "mov [rsp + 192], rsp",
            "lea r9, [rsp + 176]",
            "call {receive}",
            "add rsp, 200",
            "ret",
            receive = sym receive,
        )
    }

    /// A message that does not fit is cut short.
    pub unsafe fn fill(format: Text, arguments: Opaque) -> Option<String> {
        let mut text = [0_u8; 2048];
        unsafe { vsnprintf(text.as_mut_ptr().cast(), text.len(), format, arguments) };
        Some(CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy().into_owned())
    }
}

/// On other platforms a message keeps its fields unfilled.
#[cfg(not(all(target_arch = "x86_64", unix)))]
mod variadic {
    use super::{Opaque, Status, Text, receive};

    pub unsafe extern "C" fn entry(environment: Opaque, instance: Text, status: Status, category: Text, format: Text) {
        unsafe { receive(environment, instance, status, category, format, std::ptr::null_mut()) }
    }

    pub unsafe fn fill(_: Text, _: Opaque) -> Option<String> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(all(target_arch = "x86_64", unix))]
    fn fields_are_filled_from_the_registers_and_the_stack() {
        let (log, none) = (Log::default(), std::ptr::null());
        let environment = std::ptr::from_ref(&log).cast_mut().cast();
        let format = c"%s %g %d %g %g %g %g %g %g %g %.1f %s, 5 %%".as_ptr();
        let (first, last) = (c"at".as_ptr(), c"end".as_ptr());
        unsafe {
            logger()(
                environment,
                none,
                Status::WARNING,
                none,
                format,
                first,
                1.,
                2,
                3.,
                4.,
                5.,
                6.,
                7.,
                8.,
                9.,
                10.,
                last,
            );
            logger()(environment, none, Status::WARNING, none, c"past 9% strain".as_ptr());
        }
        assert_eq!(log.warnings(), ["at 1 2 3 4 5 6 7 8 9 10.0 end, 5 %", "past 9% strain"]);
    }

    #[test]
    fn references_become_names() {
        let name = |kind, reference| (kind == 'r' && reference == 12).then_some("strain");
        assert_eq!(with_names("#r12# of wire ##2, # 3 #i12#", name), "strain of wire #2, # 3 #i12#");
    }
}
