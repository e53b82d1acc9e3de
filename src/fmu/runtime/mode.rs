//! The state machines of FMI 2.0 (sections 3.2.3 and 4.2.4), as one table of which call is legal when.

use std::fmt;

use Mode::*;

/// The interface that an instance was made for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    /// The importer's solver owns time.
    ModelExchange,
    /// The instance steps itself.
    CoSimulation,
}

/// Where an instance stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// New or reset.
    Instantiated,
    /// Between entering and leaving initialisation.
    Initialising,
    /// Model exchange, at an event.
    Event,
    /// Model exchange, between events.
    Continuous,
    /// Co-simulation, between steps.
    Stepping,
    /// After `fmi2Terminate`.
    Terminated,
    /// After an error.
    Failed,
}

impl Mode {
    /// In the order of their numbers.
    pub(super) const ALL: [Self; 7] = [Instantiated, Initialising, Event, Continuous, Stepping, Terminated, Failed];
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Instantiated => "before initialisation",
            Initialising => "during initialisation",
            Event => "in the event mode of model exchange",
            Continuous => "in the continuous-time mode of model exchange",
            Stepping => "between the steps of a co-simulation",
            Terminated => "after fmi2Terminate",
            Failed => "after an error: reset the instance, or restore a saved state",
        })
    }
}

/// The calls that are legal only at times. Logging, resetting, freeing and the calls on states always are, and so
/// is reading an input or a parameter.
#[derive(Debug, Clone, Copy)]
pub(super) enum Call {
    SetupExperiment,
    EnterInitialisation,
    ExitInitialisation,
    Terminate,
    Set,
    GetOutput,
    SetTime,
    EnterEvent,
    NewDiscreteStates,
    EnterContinuous,
    CompletedStep,
    ContinuousStates,
    GetNominals,
    SetInputDerivatives,
    DoStep,
    GetStatus,
}

impl Call {
    #[inline(always)]
    pub fn is_legal(self, interface: Interface, mode: Mode) -> bool {
        let exchange = interface == Interface::ModelExchange;
        match self {
            Self::SetupExperiment | Self::EnterInitialisation => mode == Instantiated,
            Self::ExitInitialisation => mode == Initialising,
            Self::Terminate => matches!(mode, Event | Continuous | Stepping),
            Self::Set => !matches!(mode, Terminated | Failed),
            Self::GetOutput => mode != Instantiated,
            // Wider than the standard: PyFMI sets the time before initialising, and OpenModelica's importer does
            // not keep the event and continuous-time modes apart.
            Self::SetTime => exchange && !matches!(mode, Terminated | Failed),
            Self::EnterEvent | Self::NewDiscreteStates | Self::EnterContinuous | Self::CompletedStep => {
                matches!(mode, Event | Continuous)
            }
            Self::ContinuousStates => exchange && mode != Instantiated,
            Self::GetNominals => exchange,
            Self::SetInputDerivatives => !exchange && !matches!(mode, Terminated | Failed),
            Self::DoStep => mode == Stepping,
            Self::GetStatus => !exchange && matches!(mode, Stepping | Terminated | Failed),
        }
    }
}
