//! Messages to the importer's logger.

use std::ffi::{CStr, CString};
use std::fmt::{self, Display, Write};

use crate::fmu::abi::{Callbacks, Logger, Opaque, Status};
use crate::fmu::runtime::{Category, Fault};

pub struct Log {
    logger: Option<Logger>,
    environment: Opaque,
    instance: CString,
    /// By [`Category`].
    enabled: [bool; Category::ALL.len()],
}

impl Log {
    pub fn new(callbacks: Option<&Callbacks>, instance: &CStr, on: bool) -> Self {
        Self {
            logger: callbacks.and_then(|callbacks| callbacks.logger),
            environment: callbacks.map_or(std::ptr::null_mut(), |callbacks| callbacks.environment),
            instance: instance.into(),
            enabled: Category::ALL.map(|category| on || category.is_on_by_default()),
        }
    }

    /// `fmi2SetDebugLogging`. With no names, it switches the debugging categories.
    pub fn switch(&mut self, on: bool, names: &[&CStr]) -> Result<(), Fault> {
        if names.is_empty() {
            self.enabled = Category::ALL.map(|category| on || category.is_on_by_default());
        }
        for name in names {
            match Category::ALL.into_iter().find(|category| category.name() == *name) {
                Some(Category::All) => self.switch(on, &[])?,
                Some(category) => self.enabled[category as usize] = on || category == Category::Errors,
                None => return Err(Fault::Category(name.to_string_lossy().into_owned())),
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn write(&self, category: Category, message: impl Display) {
        if self.enabled[category as usize] {
            self.send(category, &message);
        }
    }

    #[cold]
    fn send(&self, category: Category, message: &dyn Display) {
        let Some(logger) = self.logger else { return };
        let status = match category {
            Category::Errors => Status::ERROR,
            Category::Warnings => Status::WARNING,
            Category::Events | Category::All => Status::OK,
        };
        let mut format = Format { bytes: [0; _], length: 0 };
        // A message that does not fit is cut short.
        let _ = write!(format, "{message}");
        let format = format.bytes.as_ptr().cast();
        // SAFETY: the strings outlive the call, and the format takes no arguments.
        unsafe { logger(self.environment, self.instance.as_ptr(), status, category.name().as_ptr(), format) }
    }
}

/// A message as a `printf` format that ends in a zero. It lies on the stack, so that a step may log and not allocate.
struct Format {
    bytes: [u8; 2048],
    length: usize,
}

impl Write for Format {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            // FMI gives `#` a meaning too, and the same escape.
            let copies = if matches!(character, '%' | '#') { 2 } else { 1 };
            if self.length + copies * character.len_utf8() >= self.bytes.len() {
                return Err(fmt::Error);
            }
            for _ in 0..copies {
                self.length += character.encode_utf8(&mut self.bytes[self.length..]).len();
            }
        }
        Ok(())
    }
}
