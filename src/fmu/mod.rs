//! FMUs: the variable table, the description, the archive, and the loading of any FMU.
