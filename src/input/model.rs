//! Wire models, as `calibrate` writes them or a user types them.

use std::path::Path;

use serde::Deserialize;

use super::Document;
use crate::law::{Law, Model, UncheckedLaw};
use crate::{InputError, Result};

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
}

/// Reads and checks a model file.
pub fn read_model(path: &Path) -> Result<Model> {
    Ok(Document::read(path)?.model()?)
}

impl Document {
    /// The law in the table at `key`.
    pub(crate) fn law(&self, key: &str) -> Result<Law, InputError> {
        let checked = Law::try_from(self.get::<UncheckedLaw>(key)?).map_err(|error| error.within(key));
        checked.map_err(|error| self.error(&error.key, error.cause))
    }

    /// The document as a wire model: see [`read_model`].
    pub fn model(&self) -> Result<Model, InputError> {
        // The format comes first, since a newer file may have keys that would pass for mistakes.
        let Some(format) = self.get::<Version>("")?.format else {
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
        self.law("law")?;
        let model: Model = self.get("")?;
        model.check().map_err(|error| self.error(&error.key, error.cause))?;
        Ok(model.migrated())
    }
}
