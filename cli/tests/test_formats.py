import json
import os
import pty
import subprocess
import zipfile

from support import BIN, EXAMPLE, ROOT, ProgramTest, npy

# Each row of a, less b, in one column.
DIFFERENCE = """!rows = tensor<?x2xi32>
func.func @main(%a: !rows, %b: tensor<1x2xi32>) -> tensor<?x1xi32>
    attributes {tf.entry_function = {inputs = "a,b", outputs = "d"}} {
  %0 = tosa.sub %a, %b : (!rows, tensor<1x2xi32>) -> !rows loc("model.py":88:4)
  %1 = tosa.const_shape {values = dense<[-1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.reshape %0, %1 : (!rows, !tosa.shape<2>) -> tensor<?x1xi32>
  return %2 : tensor<?x1xi32>
}
"""

UNSIGNED = """func.func @main(%a: tensor<2xui8>) -> tensor<2xui8> {
  return %a : tensor<2xui8>
}
"""


class FormatTest(ProgramTest):
    def rows(self, name, *values):
        return self.save(name, values, shape=(len(values) // 2, 2))

    def archive(self, name, method=zipfile.ZIP_DEFLATED, **arrays):
        """As numpy.savez writes it."""
        (self.folder / name).parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(self.folder / name, "w", method) as archive:
            for key, (shape, values) in arrays.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    member.write(npy("INT32", shape, values))
        return name

    def assert_column(self, folder, *values):
        self.assert_holds(f"{folder}/TosaOutput_0.npy", values, shape=(len(values), 1))

    def setUp(self):
        super().setUp()
        self.model = self.write("d.mlir", DIFFERENCE)
        self.b = self.rows("b.npy", 1, 2)


class Graphs(FormatTest):
    def test_the_example_keeps_its_outputs_in_every_format(self):
        source = EXAMPLE
        for name in ("m.mlir", "m.json", "m.tosa"):
            self.assay("convert", source, name)
            self.assay("run", name, "-i", f"image={EXAMPLE / 'image.npy'}", "-o", f"of-{name}")
            self.assert_same(f"of-{name}/scores.npy", EXAMPLE / "golden-scores.npy")
            source = name

    def test_flatc_reads_our_json_and_we_read_its(self):
        def flatc(*arguments):
            command = ["flatc", "--no-warnings", "-o", "flatc", *arguments]
            subprocess.run(command, cwd=self.folder, check=True)

        schema = ROOT / "schema/tosa.fbs"
        self.assay("convert", EXAMPLE, "m.json")
        json.loads((self.folder / "m.json").read_text())
        flatc("--binary", schema, "m.json")
        flatc("--json", "--defaults-json", schema, "--", "flatc/m.tosa")
        for graph in ("flatc/m.tosa", "flatc/m.json"):
            self.assay("run", graph, "-i", EXAMPLE / "image.npy")
            self.assert_same("scores.npy", EXAMPLE / "golden-scores.npy")

    def test_mlir_runs_with_any_batch_and_fails_at_its_location(self):
        self.assay("run", self.model, "-i", f"b={self.b}", "-i", self.rows("a.npy", 5, 5, 9, 9))
        self.assert_column(".", 4, 3, 8, 7)
        low = self.rows("low.npy", -(2**31), 0)
        said = self.assay("run", self.model, "-i", f"TosaInput_0={low}", "-i", self.b, code=1)
        self.assertIn("model.py:88:4", said)

    def test_the_version_can_be_chosen(self):
        self.assertEqual(self.assay_json("inspect", self.model)["version"], "1.1.0 draft")
        self.assay("convert", self.model, "old.mlir", "--tosa-version", "1.0")
        self.assertEqual(self.assay_json("inspect", "old.mlir")["version"], "1.0.2")
        self.assay("inspect", self.model, "--tosa-version", "0.80", code=3)

    def test_unsigned_results_are_signed_only_for_arms_flags(self):
        model = self.write("u.mlir", UNSIGNED)
        signed = npy("INT8", (2,), [-56, 1])
        self.assay("run", model, "-i", self.save("x.npy", [200, 1]))
        unsigned = (self.folder / "TosaOutput_0.npy").read_bytes()
        self.assertEqual(unsigned, signed.replace(b"|i1", b"|u1"))
        flags = ["--ifm_name=TosaInput_0", "--ifm_file=x.npy", "--ofm_name=TosaOutput_0"]
        self.start("tosa_reference_model", "--tosa_file", model, *flags, "--ofm_file=y.npy")
        self.assertEqual((self.folder / "y.npy").read_bytes(), signed)
        said = self.assay("run", model, "-i", self.save("x.npy", [1, -1]), code=3)
        self.assertIn("[1] = -1 would change", said)
        self.assertIn("is now int8", self.assay("convert", model, "u.tosa"))

    def test_shapes_are_resolved_by_convert_and_infer_shapes(self):
        self.assay("convert", self.model, "dynamic.tosa")
        request = {"tosa_file": "dynamic.tosa", "shapes": {"TosaInput_0": [3, 2]}}
        self.start("infer_shapes", self.write("request.json", json.dumps(request)))
        self.assay("convert", self.model, "static.mlir", "--shape", "a=3,2")
        self.assertIn("dense<[6, 1]>", (self.folder / "static.mlir").read_text())
        for graph in ("static.mlir", "resolved_dynamic.tosa"):
            self.assertEqual(self.assay_json("inspect", graph)["outputs"][0]["shape"], [6, 1])
        for shapes in ({}, {"TosaInput_0": [3, 3]}, {"x": [3, 2]}, {"TosaInput_0": [0.5]}):
            self.write("request.json", json.dumps({**request, "shapes": shapes}))
            self.start("infer_shapes", "request.json", code=3)

    def test_refusals_say_what_to_do_and_write_nothing(self):
        for name, contents, advice in (
            ("m.tflite", b"\x1c\0\0\0TFL3\0\0\0\0", "tosa-converter-for-tflite"),
            ("m.mlirbc", b"ML\xefR\r", "bytecode"),
            ("m.npy", npy("INT8", (1,), [0]), "NumPy array"),
            ("m.mlir", DIFFERENCE.replace("tosa.sub", "torch.aten.sub"), "line 4, column 8"),
            ("m.json", '{"regions": [}', "line 1"),
        ):
            said = self.assay("convert", self.write(name, contents), "new/out.tosa", code=3)
            self.assertIn(advice, said)
        self.assertIn(".tosa, .json or .mlir", self.assay("convert", self.model, "new/x", code=3))
        self.assertIn("overwrite", self.assay("convert", self.model, self.model, code=3))
        self.assertFalse((self.folder / "new").exists())


class Samples(FormatTest):
    def run_model(self, *inputs, code=0):
        flags = [flag for given in inputs for flag in ("-i", given)]
        return self.assay("run", self.model, *flags, "-o", "out", code=code)

    def test_an_archive_or_a_folder_may_name_the_inputs(self):
        a, b = ((1, 2), [7, 7]), ((1, 2), [1, 2])
        self.rows("set/a.npy", 7, 7)
        self.rows("set/b.npy", 1, 2)
        for given in (
            self.archive("named.npz", b=b, a=a, label=b),
            self.archive("ordered.npz", zipfile.ZIP_STORED, arr_0=a, arr_1=b),
            "set",
        ):
            self.run_model(given)
            self.assert_column("out", 6, 5)
            (self.folder / "out/TosaOutput_0.npy").unlink()

    def test_a_folder_holds_a_sample_in_each_file_archive_or_folder(self):
        self.rows("many/one.npy", 3, 3)
        self.rows("many/twö/a.npy", 4, 4, 5, 5)
        self.archive("many/three.npz", a=((1, 2), [6, 6]))
        self.write("many/notes.txt", "not an array")
        self.assertNotIn("\r", self.run_model("many", self.b))
        self.assert_column("out/one", 2, 1)
        self.assert_column("out/twö", 3, 2, 4, 3)
        self.assert_column("out/three", 5, 4)

    def test_an_archive_holds_samples_apart_or_stacked(self):
        apart = {"../up": ((1, 2), [3, 3]), "second": ((1, 2), [4, 4])}
        self.run_model(self.archive("apart.npz", **apart), self.b)
        self.assert_column("out/_.._up", 2, 1)
        self.assert_column("out/second", 3, 2)
        stacks = {"a": ((2, 1, 2), [10, 10, 20, 20]), "b": ((2, 1, 2), [1, 2, 3, 4])}
        report = self.assay_json("run", self.model, "-i", self.archive("stack.npz", **stacks))
        self.assertEqual([sample["name"] for sample in report["samples"]], ["0", "1"])
        self.assert_column("1", 17, 16)

    def test_one_bad_sample_is_named_and_nothing_is_written(self):
        self.rows("as/1.npy", 3, 3)
        self.rows("as/2.npy", -(2**31), 0)
        self.rows("bs/1.npy", 1, 1)
        self.assertIn('sample "2"', self.run_model("as", self.b, code=1))
        self.assertIn('sample "2"', self.run_model("as", "bs", code=3))
        self.assertFalse((self.folder / "out").exists())

    def test_a_damaged_archive_is_refused(self):
        name = self.archive("x.npz", zipfile.ZIP_STORED, a=((1, 2), [0x55555555, 0]))
        whole = (self.folder / name).read_bytes()
        for damaged in (whole.replace(b"UUUU", b"UUUV"), whole[:-9], b"PK"):
            self.assertIn("x.npz", self.run_model(self.write(name, damaged), self.b, code=3))

    def test_progress_shows_on_a_terminal(self):
        self.rows("many/1.npy", 3, 3)
        self.rows("many/2.npy", 4, 4)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = [BIN / "assay", "run", self.model, "-i", "many", "-i", self.b]
        subprocess.run(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=terminal, check=True
        )
        self.assertIn(b"1 of 2 samples", os.read(screen, 1000))
