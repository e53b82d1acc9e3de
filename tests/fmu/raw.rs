//! An importer with no checks of its own, to call an FMU's library rightly and wrongly.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io::Cursor;
use std::ptr::null_mut;

use sma_cosim::fmu::{Drive, PLATFORM};
use tempfile::TempDir;

use super::support::{fmu_bytes, parameters};

pub type Pointer = *mut c_void;

pub const OK: c_int = 0;
pub const DISCARD: c_int = 2;
pub const ERROR: c_int = 3;
pub const MODEL_EXCHANGE: c_int = 0;
pub const CO_SIMULATION: c_int = 1;

/// Calls `fmi2NAME` on an instance. The arguments' own types make the signature.
macro_rules! call {
    ($instance:expr, $name:ident $(, $argument:expr)*) => {{
        let function: unsafe extern "C" fn(Pointer $(, call!(@infer $argument))*) -> i32 =
            $instance.fmu.function(concat!("fmi2", stringify!($name)));
        unsafe { function($instance.pointer $(, $argument)*) }
    }};
    (@infer $argument:expr) => { _ };
}

pub(crate) use call;

/// An unpacked FMU with its library loaded.
pub struct Fmu {
    library: libloading::Library,
    pub folder: TempDir,
    description: String,
}

type Log = RefCell<Vec<String>>;

pub struct Instance<'a> {
    pub fmu: &'a Fmu,
    pub pointer: Pointer,
    pub time: f64,
    log: Box<Log>,
    _callbacks: Box<[Pointer; 5]>,
}

unsafe extern "C" {
    fn calloc(count: usize, size: usize) -> Pointer;
    fn free(memory: Pointer);
}

unsafe extern "C" fn logger(
    log: &Log,
    _name: *const c_char,
    status: c_int,
    category: *const c_char,
    text: *const c_char,
) {
    let [category, text] = [category, text].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    log.borrow_mut().push(format!("{status} {category} {text}"));
}

/// The value of the first `attribute` in `xml`.
fn attribute<'a>(xml: &'a str, attribute: &str) -> &'a str {
    xml.split(&format!("{attribute}=\"")).nth(1).unwrap().split('"').next().unwrap()
}

impl Fmu {
    pub fn of(law: &str) -> Self {
        Self::load(&fmu_bytes(law, Drive::Elongation))
    }

    pub fn load(bytes: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        zip::ZipArchive::new(Cursor::new(bytes)).unwrap().extract(folder.path()).unwrap();
        let description = std::fs::read_to_string(folder.path().join("modelDescription.xml")).unwrap();
        let file = format!("{}.{}", attribute(&description, "modelIdentifier"), std::env::consts::DLL_EXTENSION);
        let library = unsafe { libloading::Library::new(folder.path().join("binaries").join(PLATFORM).join(file)) };
        Self { library: library.unwrap(), folder, description }
    }

    pub fn function<F: Copy>(&self, name: &str) -> F {
        *unsafe { self.library.get(name) }.unwrap()
    }

    pub fn guid(&self) -> &str {
        attribute(&self.description, "guid")
    }

    pub fn uri(&self) -> String {
        format!("file:///{}/resources", self.folder.path().display().to_string().trim_start_matches('/'))
    }

    pub fn reference(&self, name: &str) -> u32 {
        let variable = self.description.split_once(&format!(" name=\"{name}\"")).expect(name).1;
        attribute(variable, "valueReference").parse().unwrap()
    }

    /// `fmi2Instantiate`, where `None` is a null pointer. A refusal leaves `pointer` null.
    pub fn instantiate(&self, kind: c_int, guid: Option<&str>, uri: Option<&str>) -> Instance<'_> {
        let log = Box::<Log>::default();
        let callbacks =
            Box::new([logger as Pointer, calloc as Pointer, free as Pointer, null_mut(), &raw const *log as _]);
        let [guid, uri] = [guid, uri].map(|text| text.map(|text| CString::new(text).unwrap()));
        let [guid, uri] = [&guid, &uri].map(|text| text.as_deref().map_or(std::ptr::null(), CStr::as_ptr));
        let instantiate: unsafe extern "C" fn(_, _, _, _, _, _, _) -> Pointer = self.function("fmi2Instantiate");
        let pointer = unsafe { instantiate(c"test".as_ptr(), kind, guid, uri, callbacks.as_ptr(), 0, 0) };
        Instance { fmu: self, pointer, time: 0.0, log, _callbacks: callbacks }
    }

    pub fn instance(&self, kind: c_int) -> Instance<'_> {
        let instance = self.instantiate(kind, Some(self.guid()), Some(&self.uri()));
        assert!(!instance.pointer.is_null(), "{}", instance.log());
        instance
    }

    /// An initialised instance of the tests' wire.
    pub fn wire(&self, kind: c_int) -> Instance<'_> {
        let wire = self.instance(kind);
        parameters().into_iter().for_each(|(name, value)| assert_eq!(wire.set(name, value), OK));
        wire.initialise();
        wire
    }
}

impl Instance<'_> {
    /// What was logged since the last look.
    pub fn log(&self) -> String {
        self.log.take().join("\n")
    }

    pub fn initialise(&self) {
        assert_eq!(call!(self, SetupExperiment, 0, 0.0, 0.0, 0, 0.0), OK);
        assert_eq!([call!(self, EnterInitializationMode), call!(self, ExitInitializationMode)], [OK; 2]);
    }

    pub fn set(&self, name: &str, value: f64) -> c_int {
        call!(self, SetReal, &self.fmu.reference(name), 1_usize, &value)
    }

    pub fn get(&self, name: &str) -> f64 {
        let mut value = f64::NAN;
        assert_eq!(call!(self, GetReal, &self.fmu.reference(name), 1_usize, &mut value), OK, "{}", self.log());
        value
    }

    pub fn step(&mut self, dt: f64) -> c_int {
        self.time += dt;
        call!(self, DoStep, self.time - dt, dt, 1)
    }

    /// Steps to `elongation` in `dt` seconds, and returns the force.
    pub fn pull(&mut self, elongation: f64, dt: f64) -> f64 {
        assert_eq!([self.set("elongation", elongation), self.step(dt)], [OK; 2], "{}", self.log());
        self.get("force")
    }

    pub fn save(&self) -> Pointer {
        let mut state: Pointer = null_mut();
        assert_eq!(call!(self, GetFMUstate, &mut state), OK);
        state
    }

    pub fn serialised(&self) -> Vec<u8> {
        let (state, mut size) = (self.save(), 0_usize);
        assert_eq!(call!(self, SerializedFMUstateSize, state, &mut size), OK);
        let mut bytes = vec![0_u8; size];
        assert_eq!(call!(self, SerializeFMUstate, state, bytes.as_mut_ptr(), size), OK);
        bytes
    }

    /// Deserialises `bytes` and restores them.
    pub fn resume(&self, bytes: &[u8]) -> c_int {
        let mut state: Pointer = null_mut();
        match call!(self, DeSerializeFMUstate, bytes.as_ptr(), bytes.len(), &mut state) {
            OK => call!(self, SetFMUstate, state),
            status => status,
        }
    }

    /// A closure that sets the input, steps and gets the output, with nothing looked up on the way.
    pub fn stepper(&self, input: &str, output: &str) -> impl Fn(f64, f64, f64) -> f64 + use<> {
        type Transfer = unsafe extern "C" fn(Pointer, &u32, usize, *mut f64) -> c_int;
        let [set, get]: [Transfer; 2] = ["fmi2SetReal", "fmi2GetReal"].map(|name| self.fmu.function(name));
        let step: unsafe extern "C" fn(Pointer, f64, f64, c_int) -> c_int = self.fmu.function("fmi2DoStep");
        let (wire, input, output) = (self.pointer, self.fmu.reference(input), self.fmu.reference(output));
        move |time, dt, mut value| unsafe {
            assert_eq!(
                set(wire, &input, 1, &mut value) | step(wire, time, dt, 1) | get(wire, &output, 1, &mut value),
                OK
            );
            value
        }
    }
}

impl Drop for Instance<'_> {
    fn drop(&mut self) {
        unsafe { self.fmu.function::<unsafe extern "C" fn(Pointer)>("fmi2FreeInstance")(self.pointer) }
    }
}
