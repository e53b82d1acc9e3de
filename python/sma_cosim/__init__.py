"""Shape-memory-alloy wire dampers: from tensile tests to a law, an FMU and a braced structure.

    import sma_cosim as sma

    model = sma.calibrate(["test.xlsx"])
    run = sma.Study.open("study.toml").replace({"wires.model": model, "wires.count": 3}).run()
    print(run.peak_drift_ratio)

Arrays and results are in SI, and their names end in their units. Settings are written as in a study: "1.2 m".
"""

from sma_cosim._native import VERSION as __version__

__all__ = [
    "AnalysisError",
    "Curve",
    "Design",
    "Error",
    "Fields",
    "FmuError",
    "InputError",
    "LimitWarning",
    "Matrix",
    "Model",
    "Note",
    "OutputError",
    "Placement",
    "Record",
    "Result",
    "ResultWarning",
    "Run",
    "Sizing",
    "Study",
    "TensileTest",
    "__version__",
    "calibrate",
]

# The `sma` command starts through this file too. Importing NumPy, or even `typing`, takes longer than a small run.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from sma_cosim.arrays import Matrix, Record, TensileTest
    from sma_cosim.errors import (
        AnalysisError,
        Error,
        FmuError,
        InputError,
        LimitWarning,
        Note,
        OutputError,
        ResultWarning,
    )
    from sma_cosim.model import Model, calibrate
    from sma_cosim.results import Curve, Design, Fields, Placement, Result, Run, Sizing
    from sma_cosim.study import Study
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        for module in ("arrays", "errors", "model", "results", "study"):
            globals().update(item for item in vars(import_module(f"sma_cosim.{module}")).items() if item[0] in __all__)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
