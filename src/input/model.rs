//! Wire models, as `calibrate` writes them or a user types them.

use std::path::Path;

use super::Document;
use crate::law::{Law, Model, UncheckedLaw};
use crate::{InputError, Result};

/// Reads and checks a model file.
pub fn read_model(path: &Path) -> Result<Model> {
    Ok(Document::read(path)?.model()?)
}

impl Document {
    /// The law in the table at `key`.
    pub(crate) fn law(&self, key: &str) -> Result<Law, InputError> {
        Law::try_from(self.get::<UncheckedLaw>(key)?).map_err(|error| self.invalid(error.within(key)))
    }

    /// The document as a wire model: see [`read_model`].
    pub fn model(&self) -> Result<Model, InputError> {
        let Some(format) = self.format()? else {
            let error = InputError::new(self.path(), "missing key `format`");
            return Err(error.help(format!("a model file starts with `format = {}`", Model::FORMAT)));
        };
        if format > Model::FORMAT {
            let cause =
                format!("the model has the newer format {format}, and this release reads format {}", Model::FORMAT);
            return Err(self
                .error("format", cause)
                .help("install a newer sma, or calibrate the model again with this one"));
        }
        // The law is read alone first, so that a value that it refuses is placed at its own line.
        self.law("law")?;
        let model: Model = self.get("")?;
        model.check().map_err(|error| self.invalid(error))?;
        Ok(model.migrated())
    }
}
