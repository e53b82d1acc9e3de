"""The installed package, held against the command that `SMA` names. It runs in a folder that has the examples."""

import contextlib
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import unittest
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse
import sma_cosim as sma
from numpy.testing import assert_allclose, assert_array_equal

FRAME = Path("examples/lab-frame").absolute()
STUDY = FRAME / "study.toml"
TEST = FRAME / "tests/loop_6pct_90mmmin.csv"
FLAG = {"kind": "flag", "modulus": "45 GPa", "plateau_modulus": "1.8 GPa", "activation_stress": "425 MPa", "beta": 0.6}
TIME = np.linspace(0, 10, 201)
STRAIN = 0.025 * (1 - np.cos(2 * np.pi * TIME / 10))


def command(*arguments):
    return subprocess.run([os.environ["SMA"], *map(str, arguments)], capture_output=True, text=True, check=False)


def printed(*arguments):
    return json.loads(command(*arguments, "--json").stdout)


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


def objective(study):
    return study.run()


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.study = sma.Study.open(STUDY)
        cls.model = sma.calibrate([TEST])

    def assert_annotated(self, result):
        for name in type(result).__annotations__:
            getattr(result, name)

    def test_a_run_is_the_commands(self):
        run = self.study.replace({"wires.count": np.int64(3)}).run()
        self.assertEqual(as_json(run), printed("run", STUDY, "--set", "wires.count=3"))
        self.assertEqual(str(run), command("run", STUDY, "--set", "wires.count=3").stdout.rstrip())
        self.assertIsInstance(run.records[0].peak_drift_m, np.ndarray)
        self.assertEqual(run.objective_m, run.to_dict()["objective_m"])
        self.assert_annotated(run)
        self.assertEqual(self.study.run([]).objective_m, printed("run", STUDY, "--bare")["objective_m"])
        self.assertEqual(as_json(self.study.modes(3)), printed("modes", STUDY, "--count", 3))

    def test_histories_are_the_commands(self):
        history = self.study.run(np.array([1, 8]), histories=True).records[0].history
        command("run", STUDY, "--positions", "1,8", "--histories", "run.csv")
        table = np.genfromtxt("run.csv", delimiter=",", names=True)
        assert_array_equal(history.time_s, table["time_s"])
        assert_array_equal(history.drift_m[2], table["drift_3_m"])
        assert_array_equal(history.force_n[1], table["force_8_n"])
        assert_array_equal(history.wires_j, table["wires_j"])

    def test_a_fit_and_its_drive_are_the_commands(self):
        self.assertEqual(as_json(self.model), printed("calibrate", TEST, "-o", "theirs.toml"))
        self.model.save("ours.toml")
        self.assertEqual(Path("ours.toml").read_text(), Path("theirs.toml").read_text())
        np.savetxt("history.csv", np.c_[TIME, STRAIN], delimiter=",", header="time_s,strain", comments="")
        command("drive", "ours.toml", "history.csv", "-o", "loop.csv", "--temperature", "310 K")
        expected = np.genfromtxt("loop.csv", delimiter=",", names=True)["stress_pa"]
        self.model.export("wire.fmu")
        for model in [self.model, sma.Model.open("ours.toml"), sma.Model.open("wire.fmu")]:
            # A column of a table is not contiguous.
            curve = model.drive(time_s=list(TIME), strain=np.c_[TIME, STRAIN][:, 1], temperature_k=310)
            assert_allclose(curve.stress_pa, expected, rtol=0, atol=1e3)
            self.assert_annotated(curve)
            run = self.study.replace({"wires.model": model}).run()
            assert_allclose(run.objective_m, printed("run", STUDY, "--model", "ours.toml")["objective_m"], rtol=1e-6)

    def test_searches_are_the_commands(self):
        placement = self.study.place(wires=2)
        expected = printed("place", STUDY, "--wires", 2)
        self.assertEqual(as_json(placement)["results"], expected["results"])
        assert_array_equal(placement.chosen.positions, expected["results"][0]["positions"])
        self.assert_annotated(placement)

        sizing = self.study.size(drift_limit="1.5 %")
        expected = printed("size", STUDY, "--set", "size.drift_limit=1.5 %", "-o", "theirs-sized.toml")
        self.assertEqual(as_json(sizing)["braces"], expected["braces"])
        self.assert_annotated(sizing)
        sizing.study.save("sized.toml")
        self.assertEqual(printed("run", "sized.toml"), printed("run", "theirs-sized.toml"))

    def test_the_main_job_writes_its_files(self):
        design = self.study.replace({"place.wires": 2}).design("out")
        self.assertEqual(as_json(design), json.loads(Path("out/report.json").read_text()))
        self.assertTrue(design.success and design.reduction > 0.2)
        self.assert_annotated(design)
        self.assertIn("<svg", Path("out/report.html").read_text())
        for name in ["frame.fmu", "system.ssp"]:
            self.assertEqual(self.study.export(name).size_bytes, Path(name).stat().st_size)

    def test_arrays_stand_for_files_and_are_saved(self):
        loop = sma.Study.open(STUDY, {"wires.model": FLAG}).models[0].drive(time_s=TIME, strain=STRAIN)
        test = sma.TensileTest(time_s=TIME, strain=STRAIN, stress_pa=loop.stress_pa, temperature_k=293.15)
        fitted = sma.calibrate(test, law="flag")
        self.assertLess(fitted.relative_rmse, 0.02)

        samples = np.loadtxt(FRAME / "elcentro.csv", delimiter=",", skiprows=1)[:, 1]
        record = sma.Record(acceleration_m_s2=9.80665 * samples, step_s=0.02, name="El/Centro")
        study = self.study.replace({"records.0.file": record})
        assert_allclose(study.run().peak_drift_m, self.study.run().peak_drift_m, rtol=1e-9)

        stiffness = scipy.sparse.csr_array([[2e7, -1e7], [-1e7, 1e7]])
        matrices = {"kind": "matrices", "mass": sma.Matrix(1e4 * np.eye(2)), "stiffness": sma.Matrix(stiffness)}
        floors = {"storeys": ["3 m"] * 2, "floors_x": np.array([[1], [2]]), "damping": {"ratio": 0.02}}
        braces = [{"dofs": [1], "cosines": [0.8], "length": "5 m"}]
        wires = {"model": {"tests": [test], "law": "flag"}, "diameter": "1 mm", "count": 50, "positions": [1]}
        built = sma.Study(
            {"structure": matrices | floors | {"braces": braces}, "wires": wires, "records": [{"file": record}]}
        )
        golden_ratio = (1 + 5**0.5) / 2
        assert_allclose(built.modes().modes[0].period_s, 2 * np.pi * golden_ratio / 1e3**0.5)
        built.save("saved/built.toml")
        self.assertEqual(as_json(built.run()), printed("run", "saved/built.toml"))
        self.assertEqual(pickle.loads(pickle.dumps(built)).run().objective_m, built.run().objective_m)

    def test_a_study_outlives_a_change_of_folder(self):
        study = sma.Study.open("examples/lab-frame/study.toml")
        with contextlib.chdir("examples"):
            self.assertEqual(study.replace({"wires.count": 2})["wires.count"], 2)
        self.assertNotIn("wires.count", study)

    def test_errors_have_types_and_the_commands_words(self):
        with self.assertRaises(sma.InputError) as caught:
            self.study.replace({"wires.cuont": 3})
        self.assertEqual(f"error: {caught.exception}\n", command("run", STUDY, "--set", "wires.cuont=3").stderr)
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).file, STUDY)
        mistakes = {
            "no such file": lambda: sma.Study.open("missing.toml"),
            "has no unit": lambda: self.study.replace({"wires.length": 1.2}),
            "`diameter`.*has no unit": lambda: sma.calibrate(TEST, diameter=1),
            "is not a law": lambda: sma.calibrate(TEST, law="linear"),
            "no test": lambda: sma.calibrate([]),
            "no position 99": lambda: self.study.run([99]),
            "no position -1": lambda: self.study.run([-1]),
            "one length": lambda: self.model.drive(time_s=TIME[1:], strain=STRAIN),
            "1-dimensional": lambda: self.model.drive(strain=[STRAIN]),
            "finite": lambda: self.model.drive(strain=[0, np.nan, 0.01]),
            "either": lambda: self.model.drive(time_s=TIME),
            "`stress_pa` has 2": lambda: sma.TensileTest(strain=[0], stress_pa=[0, 1]),
            "line 4": lambda: self.study.replace(
                {"records.0.file": sma.Record(acceleration_m_s2=[0, np.nan, 1], step_s=1)}
            ),
        }
        for words, mistake in mistakes.items():
            self.assertRaisesRegex(sma.InputError, words, mistake)
        self.assertRaisesRegex(sma.OutputError, "it is the input", self.study.save, STUDY)
        self.assertRaisesRegex(sma.OutputError, "it is the input", self.model.save, TEST)
        self.assertRaisesRegex(TypeError, "wires.count", self.study.replace, {"wires.count": 1j})

    def test_a_failure_is_a_result_with_a_warning_at_the_callers_line(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            run = self.study.replace({"analysis.collapse_drift_ratio": 1e-4}).run()
        self.assertEqual((run.status, run.success, run.objective_m), ("collapsed", False, np.inf))
        self.assertEqual([str(each.message) for each in caught], [*run.warnings, "the structure collapsed"])
        self.assertEqual((caught[-1].category, caught[-1].filename), (sma.LimitWarning, __file__))
        self.assertIn("collapsed", run._repr_html_())

    def test_results_show_in_a_notebook_and_write_reports(self):
        study = self.study.replace({"records.0.file": sma.Record(acceleration_m_s2=STRAIN, step_s=0.05, name="<i>")})
        curve = self.model.drive(time_s=TIME, strain=STRAIN)
        for result in [self.model, curve, study.run(), study.modes(), study.place(wires=[1, 2])]:
            page = result._repr_html_()
            self.assertTrue("<table" in page and "<svg" in page and "<i>" not in page and "<body" not in page)
            result.report("report.html")
            self.assertIn("<svg", Path("report.html").read_text())

    def test_ctrl_c_stops_a_job_and_other_threads_run_meanwhile(self):
        long = self.study.replace({"records.0.duration": "400 s", "analysis.step": "1e-5 s"})
        for job in [long.run, lambda: long.place(wires=6)]:
            # The timer's thread can send the signal only while the job has released the interpreter's lock.
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            self.assertRaises(KeyboardInterrupt, job)
            time.sleep(0.5)
            before = time.process_time()
            time.sleep(0.5)
            self.assertLess(time.process_time() - before, 0.05, "the job is still running")
        self.assertEqual(self.study.run().status, "ok")

    def test_a_forked_or_spawned_process_can_work(self):
        expected = self.study.run().objective_m
        for method in ["fork", "spawn"]:
            with multiprocessing.get_context(method).Pool(1) as pool:
                self.assertEqual(pool.apply_async(objective, [self.study]).get(timeout=120).objective_m, expected)
        copy = pickle.loads(pickle.dumps(self.model))
        assert_array_equal(copy.drive(strain=STRAIN).stress_pa, self.model.drive(strain=STRAIN).stress_pa)

    def test_the_command_starts_without_numpy(self):
        script = "import sys, sma_cosim._command; assert 'numpy' not in sys.modules"
        subprocess.run([sys.executable, "-c", script], check=True)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
