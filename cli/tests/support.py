"""Runs the built programs as a user would. Graphs come from flatc, not from Assay's own writer."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ASSAY_BIN", ROOT / "build" / "bin"))
EXAMPLE = ROOT / "examples" / "stripes"

sys.path.insert(0, str(EXAMPLE.parent))
from make_stripes import Block, compile_graph, npy  # noqa: E402

__all__ = ["BIN", "EXAMPLE", "ROOT", "Block", "ProgramTest", "npy"]


class ProgramTest(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="assay tëst ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def start(self, program, *arguments, code=0):
        done = subprocess.run(
            [BIN / program, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def assay(self, *arguments, code=0):
        done = self.start("assay", *arguments, code=code)
        return done.stdout + done.stderr

    def assay_json(self, *arguments, code=0):
        report = json.loads(self.start("assay", *arguments, "--json", code=code).stdout)
        self.assertEqual(report["format_version"], 1)
        return report

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.folder)) for path in paths)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def save(self, name, values, dtype="INT32", shape=None):
        return self.write(name, npy(dtype, shape or (len(values),), values))

    def assert_holds(self, name, values, dtype="INT32", shape=None):
        expected = npy(dtype, shape or (len(values),), values)
        self.assertEqual((self.folder / name).read_bytes(), expected)

    def assert_same(self, name, expected):
        self.assertEqual((self.folder / name).read_bytes(), expected.read_bytes())

    def save_graph(self, block, inputs, outputs):
        main = {"name": "main", "inputs": inputs, "outputs": outputs, **block.fields}
        version = {"_major": 1, "_minor": 0, "_patch": 2, "_draft": False}
        graph = {"version": version, "regions": [{"blocks": [main]}]}
        compile_graph(graph, self.folder / "g.tosa")
        return "g.tosa"

    def subtraction(self, output="d", shape=(2,)):
        """a - b=c, where the second input's name holds an equals sign."""
        block = Block()
        inputs = [block.tensor(name, "INT32", list(shape)) for name in ("a", "b=c")]
        block.operator("SUB", "Sub", inputs, block.tensor(output, "INT32", list(shape)))
        block.fields["operators"][0]["location"] = {"text": "model.py:88"}
        return self.save_graph(block, inputs, [output])
