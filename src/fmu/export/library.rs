//! The library inside an FMU, as built for another platform.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;

use crate::fmu::{LIBRARY_MARK, is_identifier};
use crate::{InputError, Result};

/// Many times the size of any real one.
const MAX_BYTES: u64 = 64 << 20;

/// This package's FMU library, built for some platform.
#[derive(Debug, Clone, PartialEq)]
pub struct Library {
    platform: String,
    pub(super) bytes: Vec<u8>,
}

impl Library {
    /// Reads a library, which must be of this release. It names its own platform.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        let is_whole = (read.map_err(|error| InputError::new(path, error))? as u64) < MAX_BYTES;
        let refuse = |cause: String| InputError::new(path, cause).help("build it with scripts/cross-build");
        let (version, platform) = mark(&bytes)
            .filter(|_| is_whole)
            .ok_or_else(|| refuse(format!("it is not an FMU library of {}", env!("CARGO_PKG_NAME"))))?;
        if version != env!("CARGO_PKG_VERSION") {
            return Err(refuse(format!(
                "it is the library of release {version}, and this is {}",
                env!("CARGO_PKG_VERSION")
            ))
            .into());
        }
        Ok(Self { platform: platform.into(), bytes })
    }

    /// FMI's name for its platform, such as `win64`.
    pub fn platform(&self) -> &str {
        &self.platform
    }
}

/// The release and the platform in a library's [`LIBRARY_MARK`].
fn mark(library: &[u8]) -> Option<(&str, &str)> {
    let opening = LIBRARY_MARK.rsplitn(3, ' ').last()?.as_bytes();
    let start = library.windows(opening.len()).position(|window| window == opening)? + opening.len();
    let line = library[start..].split(|&byte| byte == b'\n').next()?;
    let (version, platform) = str::from_utf8(line).ok()?.split_whitespace().collect_tuple()?;
    is_identifier(&platform.replace('-', "_")).then_some((version, platform))
}
