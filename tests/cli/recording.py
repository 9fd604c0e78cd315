"""Tests of what bench/python records. recording.c runs them, in a scratch folder."""

from __future__ import annotations

import array
import collections
import dataclasses
import datetime
import gzip
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

Json = Any

SOURCE = Path(__file__).resolve().parents[2]
MODULES, FOLDER = Path("modules").resolve(), Path("recording").resolve()
NAN = float("nan")

shutil.copytree(SOURCE / "bench/python", MODULES, dirs_exist_ok=True)
shutil.copy(SOURCE / "probes/counters/linux/treeprobe_system.py", MODULES)
(MODULES / "records").mkdir(exist_ok=True)
sys.path.insert(0, str(MODULES))
os.environ["TREEPROBE_ANSWERS"] = str(FOLDER)
answers = importlib.import_module("treeprobe_answers")


def recorded(work: Callable[[], object]) -> list[Json]:
    """Gives the events. Each part gets its stored bytes as "data"."""
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    work()
    events = []
    for path in FOLDER.glob("*.jsonl"):
        data = path.with_suffix(".bin").read_bytes()
        for line in path.read_bytes().splitlines():
            events.append(json.loads(line))
            for part in events[-1].get("parts", []):
                part["data"] = data[part.get("offset", 0) :][: 8 * part.get("stored", 0)]
                if "block_sums" in part:
                    part["block_sums"] = array.array("d", data[part["block_sums"] :][:8192])
    return events


def by_path(event: Json) -> Json:
    return {part["path"]: part for part in event["parts"]}


def parts_of(value: object) -> Json:
    return by_path(*recorded(lambda: answers.record_returned(value)))


def parts_of_file(name: str, content: bytes) -> Json | None:
    Path(name).write_bytes(content)
    events = recorded(lambda: answers.record_file(name))
    return by_path(*events) if events else None


def digests(parts: Json) -> Json:
    return {path: (part["shape"], part["digest"]) for path, part in parts.items()}


def numbers(part: Json) -> list[float]:
    return list(array.array("d", part["data"]))


class Case(unittest.TestCase):
    def assert_alike(self, first: object, *others: object) -> None:
        expected = digests(parts_of(first))
        for other in others:
            self.assertEqual(digests(parts_of(other)), expected, other)

    def assert_unlike(self, first: object, second: object) -> None:
        self.assertNotEqual(digests(parts_of(first)), digests(parts_of(second)))


class Plain(Case):
    def test_numbers_are_stored_with_their_range(self) -> None:
        part = parts_of({"a": [1, -2.5, None, float("inf")]})["['a']"]
        self.assertEqual(str(numbers(part)), "[1.0, -2.5, nan, inf]")
        self.assertEqual((part["low"], part["high"], part["nans"]), (-2.5, 1, 1))
        self.assertNotIn("numpy", sys.modules)

    def test_only_values_count(self) -> None:
        self.assert_alike([0.0, NAN, 1], (-0.0, -NAN, True), collections.deque([0, None, 1.0]))
        self.assert_alike({"a": 1, "b": {"x", "y"}}, {"b": frozenset("yx"), "a": 1})
        pair = collections.namedtuple("pair", "a b")(1, "x")
        self.assert_alike(pair, dataclasses.make_dataclass("Pair", ["a", "b"])(1, "x"))

    def test_small_changes_count(self) -> None:
        self.assert_unlike([2**60], [2**60 + 1])
        self.assert_unlike(10**400, 10**400 + 1)
        self.assert_unlike(["a", "bc"], ["ab", "c"])
        self.assert_unlike([[1], [2, 3]] * 99, [[1, 2], [3]] * 99)
        self.assert_unlike(collections.OrderedDict(a=1, b=2), collections.OrderedDict(b=2, a=1))
        self.assert_unlike(dict.fromkeys(range(500), 1), dict.fromkeys(range(1, 501), 1))

    def test_many_records_are_read_by_column(self) -> None:
        parts = parts_of([{"id": str(row), "scores": (row, 0.5)} for row in range(5000)])
        self.assertEqual(parts["[:]['id']"]["shape"], [5000])
        self.assertEqual(numbers(parts["[:]['scores'][:][0]"]), list(range(5000)))

    def test_what_cannot_be_compared_is_named_and_left_alone(self) -> None:
        class Broken(list):
            def __iter__(self) -> NoReturn:
                raise RuntimeError

        items, loop = iter([1, 2]), []
        loop.append(loop)
        parts = parts_of([items, loop, Broken(), object(), 5])
        self.assertEqual([part["kind"] for part in parts.values()], 4 * ["opaque"] + ["numbers"])
        self.assertEqual(list(items), [1, 2])
        parts = parts_of([[object()] * 50] * 50)
        self.assertEqual((len(parts), parts["..."]["type"]), (2000, "rest"))

    def test_a_missing_folder_does_not_raise(self) -> None:
        self.assertEqual(recorded(lambda: (FOLDER.rmdir(), answers.record_returned(1))), [])


class TextFiles(Case):
    def test_a_table_is_read_by_its_values(self) -> None:
        parts = parts_of_file("a.csv", b"id,p,name\n1,0.1,x\n2,,\n")
        self.assertEqual(str(numbers(parts["p"])), "[0.1, nan]")
        self.assertEqual([parts[name]["type"] for name in parts][1:], ["int64", "float32", "str"])
        text = 'id;p;name\r\n1.0;1e-1;"x"\r\n2;NA;\r\n\r\n'
        forms = {
            "marked.csv": text.encode("utf-8-sig"),
            "wide.csv": text.encode("utf-16"),
            "packed.tsv.gz": gzip.compress(text.replace(";", "\t").encode()),
        }
        for name, content in forms.items():
            self.assertEqual(digests(parts_of_file(name, content)), digests(parts), name)

    def test_a_table_needs_no_header(self) -> None:
        part = parts_of_file("p.txt", b"0.123456789012\n0.5\n")["[:, 0]"]
        self.assertEqual((part["type"], numbers(part)), ("float64", [0.123456789012, 0.5]))

    def test_json_is_read_by_its_values(self) -> None:
        parts = parts_of_file("a.json", b'{"b": [1, NaN],\n "a": "x"}')
        self.assertEqual(digests(parts), digests(parts_of({"a": "x", "b": [1, NAN]})))

    def test_other_files_are_left_to_their_bytes(self) -> None:
        files = {"a.pkl": b"x", "a.json": b"{", "a.csv": b"a,b\n1\n", "b.csv": b"", "a.txt": b"hi"}
        for name, content in files.items():
            self.assertIsNone(parts_of_file(name, content), name)


class Arrays(Case):
    def test_layout_and_units_do_not_count(self) -> None:
        import numpy

        table = numpy.arange(90_000).reshape(-1, 300)
        forms = numpy.asfortranarray(table), table.astype(">f4"), table.tolist(), list(table)
        self.assert_alike(table, *forms)
        self.assert_alike([1, None], numpy.ma.array([1, 2], mask=[0, 1]))
        self.assert_alike([2**60 + 1, 1], numpy.array([2**60 + 1, 1]))
        self.assert_alike(["a", "b"], numpy.array(["a", "b"]), numpy.array(["a", "b"], object))
        times = [datetime.datetime(2021, 3, 4, 5, 6, 7, 123000), None]
        self.assert_alike(times, *(numpy.array(times, f"M8[{unit}]") for unit in ("ms", "ns")))

    def test_a_large_array_keeps_rows_and_sums_without_a_copy(self) -> None:
        import numpy

        table = numpy.broadcast_to(numpy.arange(4e6)[:, None], (4_000_000, 3))

        def record() -> None:
            tracemalloc.start()
            answers.record_returned(table)
            self.assertLess(tracemalloc.get_traced_memory()[1], 8e6)
            tracemalloc.stop()

        part = recorded(record)[0]["parts"][0]
        rows = part["stored"] // 3
        self.assertEqual(rows, 2**22 // 3)
        expected = table[numpy.arange(rows) * len(table) // rows]
        self.assertTrue(part["data"] == expected.tobytes())
        self.assertEqual(sum(part["block_sums"]), table.sum())

    def test_sparse_formats_do_not_count(self) -> None:
        from scipy import sparse

        for size in (9, 5000):
            places = [0, 5, 5, size - 1], [3, 2, 2, 8]
            matrix = sparse.coo_matrix(([1.5, 1, 2, 0], places), shape=(size, size))
            clean = sparse.csr_matrix(([1.5, 3], ([0, 5], [3, 2])), shape=(size, size))
            self.assert_alike(clean, matrix, matrix.tocsc(), clean.todok(), matrix.tolil())
            self.assert_unlike(clean, clean.T)
            self.assertEqual(numbers(parts_of(matrix)[""])[:4], [0, 0, 0, 1.5])
            self.assertEqual(matrix.nnz, 4)
        self.assert_alike(clean[:9, :9], clean[:9, :9].toarray())


class Tables(Case):
    COLUMNS = (
        [1, None, 3],
        [0.5, None, 2.5],
        [True, False, None],
        ["b", None, "a"],
        [datetime.datetime(2021, 3, 4, 5, 6, 7, 8), None, datetime.datetime(1960, 1, 1)],
        [datetime.date(2021, 3, 4), None, datetime.date(1960, 1, 1)],
        [datetime.timedelta(seconds=1.5), None, datetime.timedelta(-3)],
    )

    def test_pandas_types_do_not_count(self) -> None:
        import pandas
        import pyarrow

        for values in self.COLUMNS:
            column = pandas.Series(values)
            in_arrow = pandas.arrays.ArrowExtensionArray(pyarrow.array(values))
            forms = column, column.astype("category"), column.convert_dtypes()
            self.assert_alike(values, in_arrow, *(form.array for form in forms))
        times = pandas.to_datetime(self.COLUMNS[4])
        self.assert_alike(times, times.tz_localize("UTC").tz_convert("Asia/Tokyo"))

    def test_names_order_and_index_count(self) -> None:
        import pandas

        frame = pandas.DataFrame({"a": [1, 2], "b": ["x", "y"]})
        self.assertEqual(list(parts_of(frame)), [".columns", ".index", "['a']", "['b']"])
        self.assert_alike(frame, frame.set_axis([0, 1]))
        self.assert_unlike(frame, frame.set_axis([1, 0]))
        self.assert_unlike(frame, frame[["b", "a"]])
        self.assert_unlike(frame.set_index(["a", "b"]), frame[::-1].set_index(["a", "b"]))
        self.assertEqual(len(parts_of(frame[["a", "a"]])), 4)

    def test_arrow_and_polars_give_the_same_parts(self) -> None:
        import pyarrow
        import pyarrow.parquet

        columns = {str(index): values for index, values in enumerate(self.COLUMNS)}
        table = pyarrow.table(columns)
        for name, values in columns.items():
            chunks = pyarrow.chunked_array([values[:1] * 2, values[1:]], table[name].type)
            self.assert_alike(values, chunks[1:])
        self.assert_alike(columns["3"], table["3"].dictionary_encode())
        pyarrow.parquet.write_table(table, "t.parquet")
        saved = parts_of_file("a.parquet", Path("t.parquet").read_bytes())
        self.assertEqual(digests(saved), digests(parts_of(table)))
        if importlib.util.find_spec("polars"):
            self.assert_alike(table, importlib.import_module("polars").DataFrame(columns))


PROGRAMS = SOURCE / "tests/fixtures/python/programs"
WORKER = """
import sys
sys.path.insert(0, sys.argv[1])
import treeprobe_call as call
call.load(sys.argv[2], "train")
call.first()
call.record()
sys.modules["every_library"].expect_no_hooks()
"""


def run_python(*arguments: str | Path, **variables: str) -> None:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", **variables}
    done = subprocess.run(
        [sys.executable, "-B", *arguments], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


class Libraries(Case):
    @classmethod
    def setUpClass(cls) -> None:
        script = PROGRAMS / "every_library.py"
        cls.events = recorded(lambda: run_python(script, PYTHONPATH=str(MODULES)))
        (cls.returned,) = recorded(lambda: run_python("-c", WORKER, MODULES, script))

    def find(self, role: str, function: str | None = None) -> list[Json]:
        return [
            event
            for event in self.events
            if event["role"] == role and function in (None, event.get("function"))
        ]

    def settings(self, function: str, library: str) -> dict[str, str]:
        (event,) = (each for each in self.find("settings", function) if each["library"] == library)
        return {part["path"]: part["text"] for part in event["parts"]}

    def test_a_returned_model_is_what_it_predicts_on_its_own_rows(self) -> None:
        parts = by_path(self.returned)
        self.assertNotIn("opaque", [part["kind"] for part in parts.values()])
        for name in ("xgboost", "lightgbm", "catboost", "pipeline"):
            model = parts[f"['{name}'][0].predict_proba()"]
            self.assertEqual(model["data"], parts[f"['{name}'][1]"]["data"])
            self.assertTrue(model["is_probability"])
        for name in ("xgboost.train", "lightgbm.train"):
            self.assertEqual(
                parts[f"['{name}'][0].predict()"]["data"], parts[f"['{name}'][1]"]["data"]
            )

    def test_inputs_are_recorded_by_column(self) -> None:
        (event,) = self.find("fit-input", "XGBClassifier.fit")
        self.assertRegex(event["line"], r"^every_library\.py:\d+$")
        self.assertEqual(numbers(by_path(event)["age"]), list(range(100)))
        (labels,) = self.find("fit-label", "Dataset")
        self.assertEqual(sum(numbers(by_path(labels)["label"])), 49)

    def test_settings_are_those_in_effect(self) -> None:
        found = self.settings("XGBClassifier.fit", "xgboost")
        self.assertEqual((found["tree_method"], found["learning_rate"]), ("hist", "0.3"))
        self.assertFalse({"nthread", "n_jobs", "eta", "seed"} & found.keys())
        self.assertEqual(self.settings("train", "xgboost")["tree_method"], "exact")
        self.assertEqual(self.settings("train", "lightgbm")["num_leaves"], "5")
        self.assertEqual(self.settings("CatBoostClassifier.fit", "catboost")["depth"], "6")
        (forest,) = self.find("settings", "RandomForestClassifier.fit")
        self.assertEqual((forest["is_random"], forest["has_seed"]), (True, False))

    def test_each_fit_has_a_fingerprint(self) -> None:
        kinds = [event["parts"][0]["kind"] for event in self.find("model")]
        self.assertEqual(kinds, 7 * ["numbers"])

    def test_only_the_first_calls_of_a_line_are_recorded(self) -> None:
        calls = [event["call"] for event in self.find("prediction", "DummyClassifier.predict")]
        self.assertEqual(calls, [0, 1, 2, 3, 4])

    def test_warnings_are_recorded_without_time_or_place(self) -> None:
        texts = [event["text"] for event in self.find("warning")]
        self.assertIn('Parameters: { "colour" } are not used.', texts)
        self.assertIn("Unknown parameter: colour", texts)
        self.assertNotIn("ignored", texts)

    def test_only_models_of_other_versions_are_noted(self) -> None:
        loads = {event["text"]: (event["made_by"], event["format"]) for event in self.find("load")}
        expected = {
            "old.json": ("1.7.6", "native"),
            "old.txt": ("3.x", "native"),
            "old.pkl": ("0.24.2", "pickle"),
            "broken.joblib": ("0.24.2", "pickle"),
        }
        self.assertEqual(loads, expected)


if __name__ == "__main__":
    unittest.main()
