"""Runs the built programs as a user would."""

import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ASSAY_BIN", ROOT / "build" / "bin"))
EXAMPLE = ROOT / "examples" / "stripes"


def npy(dtype, shape, values):
    descriptor, code = {"INT8": ("|i1", "b"), "INT32": ("<i4", "i")}[dtype]
    header = f"{{'descr': '{descriptor}', 'fortran_order': False, 'shape': {shape}, }}"
    elements = struct.pack(f"<{len(values)}{code}", *values)
    return b"\x93NUMPY\x01\x00\x76\x00" + f"{header:117}\n".encode() + elements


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

    def save_graph(self, tensor, inputs, outputs, body, variables=""):
        """From the MLIR of a function's body. Each T in it stands for `tensor`, such as "2xi32"."""
        arguments = [f'%{i}: T {{tosa.tensor_name = "{name}"}}' for i, name in enumerate(inputs)]
        results = [f'T {{tosa.tensor_name = "{name}"}}' for name in outputs]
        signature = f"({', '.join(arguments)}) -> ({', '.join(results)})"
        text = f"module {{ {variables} func.func @main{signature} {{ {body} }} }}"
        source = self.folder / self.write("g.mlir", re.sub(r"\bT\b", f"tensor<{tensor}>", text))
        self.assay("convert", source, "g.tosa", "--tosa-version", "1.0")
        source.unlink()
        return "g.tosa"

    def subtraction(self, output="d", shape=(2,)):
        """a - b=c, where the second input's name holds an equals sign."""
        tensor = "".join(f"{'?' if size < 0 else size}x" for size in shape) + "i32"
        body = '%d = tosa.sub %0, %1 : (T, T) -> T loc("model.py:88") return %d : T'
        return self.save_graph(tensor, ["a", "b=c"], [output], body)
