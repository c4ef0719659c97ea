import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from support import BIN, EXAMPLE, ROOT, ProgramTest

ASSAY = shlex.quote(str(BIN / "assay"))
GOOD_VENDOR = ASSAY + " run {desc} -o {out}"

# 1000 * 2^30 >> 41 is 0.488, which rounds to 0; 1023 gives 0.4995, which only DOUBLE_ROUND takes
# to 1. The CLAMP then hides the difference.
HIDDEN_ROUNDING = """!w = tensor<4xi32>
!n = tensor<4xi8>
func.func @main(%x: !w) -> !n {
  %m = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %s = "tosa.const"() {values = dense<41> : tensor<1xi8>} : () -> tensor<1xi8>
  %zw = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %zn = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %a = tosa.abs %x : (!w) -> !w
  %r = tosa.rescale %a, %m, %s, %zw, %zn {assay.names = [NAME], scale32 = true,
      rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false,
      output_unsigned = false}
      : (!w, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> !n
  %c = tosa.clamp %r {min_val = 10 : i8, max_val = 20 : i8} : (!n) -> !n
  return %c : !n
}
"""
ROUNDED_VALUES = [1000, -1023, 30000, 5]

# Subtracts 1 from x, and adds 1 to a count, while the count is below 3.
LOOP = """!t = tensor<1xi32>
func.func @main(%x: !t, %start: !t) -> !t {
  %r:2 = "tosa.while_loop"(%x, %start) ({
  ^bb0(%a: !t, %n: !t):
    %end = "tosa.const"() {values = dense<3> : !t} : () -> !t
    %more = tosa.greater %end, %n : (!t, !t) -> tensor<1xi1>
    tosa.yield %more : tensor<1xi1>
  }, {
  ^bb0(%a: !t, %n: !t):
    %one = "tosa.const"() {values = dense<1> : !t} : () -> !t
    %less = tosa.sub %a, %one {assay.names = ["less"]} : (!t, !t) -> !t
    %next = tosa.add %n, %one : (!t, !t) -> !t
    tosa.yield %less, %next : !t, !t
  }) : (!t, !t) -> (!t, !t)
  return %r#0 : !t
}
"""

HOSTILE = "</title></code></svg><script>alert(1)</script><img src=x>'&amp; $(id) ../{out}"


def planted(fault):
    return f"{ASSAY} plant {fault} {{desc}} -o {{out}}"


def faulty(faults, *more):
    script = Path(__file__).with_name("faulty_vendor.py")
    return shlex.join([sys.executable, str(script), faults, "{desc}", "{out}", *more])


class CompareTest(ProgramTest):
    def rounding_model(self, name="rounded"):
        model = self.write("g.mlir", HIDDEN_ROUNDING.replace("NAME", f'"{name}"'))
        return [model, "-i", self.save("x.npy", ROUNDED_VALUES)]

    def loop_model(self):
        inputs = ["-i", self.save("x.npy", [10]), "-i", self.save("start.npy", [0])]
        return [self.write("loop.mlir", LOOP), *inputs]

    def compare(self, *arguments, code=4):
        return self.assay_json("compare", *arguments, "-o", "out", code=code)

    def assert_has(self, report, **expected):
        self.assertEqual({key: report[key] for key in expected}, expected)


class Locating(CompareTest):
    def test_a_right_vendor_is_compliant(self):
        report = self.compare(EXAMPLE, "--vendor", GOOD_VENDOR, code=0)
        self.assert_has(
            report,
            status="valid",
            operator=None,
            tensor=None,
            cause=None,
            reproducer=None,
            unexamined=0,
        )
        self.assertEqual(self.files(), ["out/report.html", "out/report.json"])

    def test_a_fault_that_the_outputs_hide_is_located_and_named(self):
        report = self.compare(*self.rounding_model(), "--vendor", planted("rescale-rounds-once"))
        self.assert_has(
            report,
            status="different",
            operator="RESCALE",
            tensor="rounded",
            cause="rescale-rounds-once",
            outputs="identical",
            failing=1,
        )
        self.assertEqual(
            report["worst"], {"element": [1], "result": 3, "reference": 4, "allowed": 0}
        )
        self.assertEqual([pattern["kind"] for pattern in report["patterns"]], ["off-by-one"])
        self.assertEqual(json.loads((self.folder / "out/report.json").read_text()), report)

    def test_a_reproducer_stands_alone_and_still_fails(self):
        vendor = planted("rescale-rounds-once")
        report = self.compare(*self.rounding_model(), "--vendor", vendor)
        (self.folder / report["reproducer"]).rename(self.folder / "bug")
        self.assert_holds("bug/input-0.npy", [1023])
        self.assert_holds("bug/expected-output-0.npy", [4], "INT8")
        self.assert_holds("bug/vendor-output-0.npy", [3], "INT8")
        self.assay("suite", "bug", "--vendor", vendor, code=4)
        self.assay("suite", "bug", "--vendor", GOOD_VENDOR)
        self.assay("run", "bug/test.mlir", "-i", "bug/input-0.npy", "-o", "again")
        self.assert_holds("again/rounded.npy", [4], "INT8")

    def test_a_fault_outside_the_catalogue_gets_a_pattern_and_no_cause(self):
        report = self.compare(EXAMPLE, "--vendor", faulty("bias-of-channel-2:CONV2D", "runs"))
        self.assert_has(report, operator="CONV2D", tensor="sums", cause=None, failing=14 * 14)
        self.assertEqual(
            [pattern["kind"] for pattern in report["patterns"]], ["one-channel", "offset"]
        )
        self.assertLessEqual(report["reproducer_elements"], 64)
        self.assertEqual(report["vendor_runs"], len((self.folder / "runs").read_text().split()))
        self.assertLessEqual(report["vendor_runs"], 15)

    def test_a_fusion_fault_is_the_smallest_group(self):
        report = self.compare(EXAMPLE, "--vendor", faulty("fused-bias-dropped:CONV2D+RESCALE"))
        self.assertEqual([each["tensor"] for each in report["group"]], ["sums", "scaled"])
        self.assert_has(report, operator="RESCALE", cause=None, reproducer_operators=2)

    def test_a_crash_that_needs_fusion_is_the_smallest_group(self):
        report = self.compare(EXAMPLE, "--vendor", faulty("crash:CLAMP+MAX_POOL2D"))
        self.assertEqual([each["operator"] for each in report["group"]], ["CLAMP", "MAX_POOL2D"])
        self.assert_has(report, failure="crash", reproducer_elements=2)

    def test_all_lists_each_faulty_operator_with_a_reproducer_of_each_kind(self):
        vendor = faulty("bias-of-channel-2:CONV2D,crash:MAX_POOL2D")
        first = self.compare(EXAMPLE, "--vendor", vendor)
        self.assertEqual([fault["operator"] for fault in first["faults"]], ["CONV2D"])
        report = self.compare(EXAMPLE, "--vendor", vendor, "--all")
        self.assertEqual(
            [
                (fault["operator"], fault["failure"], fault["reproducer"])
                for fault in report["faults"]
            ],
            [("CONV2D", "wrong", "out/reproducer"), ("MAX_POOL2D", "crash", "out/reproducer-2")],
        )

    def test_a_fault_inside_a_loop_is_found_in_its_block(self):
        report = self.compare(*self.loop_model(), "--vendor", faulty("operands-swapped:SUB"))
        self.assert_has(report, operator="SUB", tensor="less", reproducer_operators=1)
        self.assertIn("block", report)

    def test_a_vendor_that_gives_no_answer_is_narrowed_down_too(self):
        for fault, failure, words in [
            ("crash", "crash", "crashed"),
            ("reject", "rejected", "no MAX_POOL2D here"),
            ("silent", "no-output", "output-0.npy"),
        ]:
            with self.subTest(fault):
                report = self.compare(EXAMPLE, "--vendor", faulty(fault + ":MAX_POOL2D"))
                self.assert_has(
                    report, operator="MAX_POOL2D", failure=failure, reproducer_elements=2
                )
                self.assertIn(words, report["detail"])

    def test_a_hang_is_narrowed_down_too(self):
        script = f'grep -q tosa.abs "$1" && sleep 600; exec {ASSAY} run "$2" -o "$3"'
        vendor = shlex.join(["sh", "-c", script, "vendor", "{mlir}", "{desc}", "{out}"])
        report = self.compare(*self.rounding_model(), "--vendor", vendor, "--timeout", 0.5)
        self.assert_has(report, operator="ABS", failure="hang")

    def test_dynamic_shapes_are_static_for_the_vendor(self):
        model, *inputs = self.rounding_model()
        self.write(model, (self.folder / model).read_text().replace("<4x", "<?x"))
        script = f'grep -q "?x" "$1" || exec {ASSAY} plant rescale-rounds-once "$2" -o "$3"'
        vendor = shlex.join(["sh", "-c", script, "vendor", "{mlir}", "{desc}", "{out}"])
        self.assert_has(
            self.compare(model, *inputs, "--vendor", vendor), cause="rescale-rounds-once"
        )

    def test_the_template_is_a_working_vendor(self):
        path = f"PATH={BIN}{os.pathsep}{os.environ['PATH']}"
        template = ROOT / "examples" / "vendors" / "template.py"
        vendor = shlex.join(["env", path, sys.executable, str(template), "{desc}", "{out}"])
        self.assert_has(self.compare(EXAMPLE, "--vendor", vendor, code=0), notes=[])


class Dumps(CompareTest):
    def test_a_dump_of_assays_own_is_compliant_until_a_tensor_changes(self):
        model = self.rounding_model()
        self.assay("run", *model, "--dump", "dump", "-o", "results")
        self.assert_has(
            self.compare(*model, "--vendor-dump", "dump", code=0), unexamined=0, vendor_runs=0
        )
        (rounded,) = (self.folder / "dump").glob("*rounded.npy")
        self.save(rounded, [3, 3, 18, 3], "INT8")
        for _ in range(2):
            report = self.compare(*model, "--vendor-dump", "dump", "--all")
            self.assert_has(
                report, tensor="rounded", cause="rescale-rounds-once", reproducer_confirmed=False
            )
            self.assertEqual(len(report["faults"]), 1)
            (self.folder / "dump/manifest.json").unlink(missing_ok=True)

    def test_a_sparse_dump_is_narrowed_by_the_cause_or_else_is_a_group(self):
        model = self.rounding_model("a/b")
        self.write("dump/a_b.bin", bytes([3, 3, 18, 3]))
        report = self.compare(*model, "--vendor-dump", "dump")
        self.assertEqual([each["operator"] for each in report["group"]], ["RESCALE"])
        self.write("dump/a_b.bin", bytes([3, 4, 18, 99]))
        report = self.compare(*model, "--vendor-dump", "dump")
        self.assertEqual([each["operator"] for each in report["group"]], ["ABS", "RESCALE"])
        self.assert_has(report, cause=None, unexamined=2)

    def test_a_dump_that_does_not_fit_is_refused(self):
        model = self.rounding_model()
        for name, values, words in [
            ("other.npy", [1], "none of the graph's tensors"),
            ("rounded.npy", [1, 2], "rounded.npy"),
        ]:
            self.save("dump/" + name, values, "INT8")
            self.assertIn(words, self.assay("compare", *model, "--vendor-dump", "dump", code=3))
        self.assertFalse((self.folder / "assay-compare").exists())


class Files(CompareTest):
    def test_a_bad_request_runs_and_writes_nothing(self):
        model = self.rounding_model()
        self.write("file", "")
        before = self.files()
        for arguments, words in [
            ([*model], "--vendor"),
            ([*model, "--vendor", "no-such-program"], "cannot start"),
            ([*model, "--vendor", "touch ran", "-o", "file/out"], "file/out"),
            ([*model, "--vendor", "touch ran", "--vendor-dump", "."], "excludes"),
            ([model[0], "--vendor", "touch ran"], "is not given"),
        ]:
            self.assertIn(words, self.assay("compare", *arguments, code=3))
        self.assertEqual(self.files(), before)

    def test_an_unpredictable_graph_is_not_held_against_the_vendor(self):
        inputs = ["-i", self.save("least.npy", [-(2**31)] * 4)]
        self.assay("compare", self.rounding_model()[0], *inputs, "--vendor", "false", code=1)

    def test_an_earlier_reproducer_goes_but_is_never_overwritten_as_an_input(self):
        self.compare(EXAMPLE, "--fault", "clamp-bounds-swapped")
        self.write("out/reproducer/mine.txt", "notes")
        text = self.assay("compare", "out/reproducer", "--vendor", GOOD_VENDOR, "-o", "out", code=3)
        self.assertIn("would overwrite", text)
        self.compare(EXAMPLE, "--vendor", GOOD_VENDOR, code=0)
        self.assertEqual(
            self.files(), ["out/report.html", "out/report.json", "out/reproducer/mine.txt"]
        )

    def test_names_stay_text(self):
        vendor = planted("rescale-rounds-once")
        report = self.compare(*self.rounding_model(HOSTILE), "--vendor", vendor)
        self.assertEqual(report["tensor"], HOSTILE)
        self.assay(
            "suite", "out", "--vendor", faulty("reject:RESCALE"), "--html", "suite.html", code=4
        )
        for page in ["out/report.html", "suite.html"]:
            self.assertNotRegex((self.folder / page).read_text(), "<script|<img|<b>")
        report = self.compare(*self.rounding_model(r"a\FF\1B"), "--vendor", vendor)
        self.assertEqual(report["tensor"], "a\\xff\x1b")

    def test_an_interruption_stops_the_vendor_and_leaves_nothing(self):
        vendor = "sh -c 'echo $$ >pid.tmp; mv pid.tmp pid; exec sleep 600'"
        environment = {**os.environ, "TMPDIR": str(self.folder)}
        command = [BIN / "assay", "compare", EXAMPLE, "--vendor", vendor]
        with subprocess.Popen(command, cwd=self.folder, env=environment) as assay:
            while assay.poll() is None and not (self.folder / "pid").exists():
                time.sleep(0.01)
            assay.terminate()
        self.assertEqual(assay.returncode, -signal.SIGTERM)
        self.assertEqual(self.files(), ["pid"])
        self.assertRaises(ProcessLookupError, os.kill, int((self.folder / "pid").read_text()), 0)


class Explain(CompareTest):
    def steps(self, model, element):
        report = self.assay_json("explain", model[0], element, *model[1:])
        return report, {step["name"]: step["value"] for step in report["steps"]}

    def test_rescale_shows_its_product_rounding_term_and_shift(self):
        report, steps = self.steps(self.rounding_model(), "rounded[1]")
        self.assert_has(report, operator="RESCALE", value=4, element=[1])
        self.assert_has(steps, value=1023, product=1023 << 30, shifted=1, result=4)
        self.assertEqual(steps["rounding term"], (1 << 40) + (1 << 30))
        self.assertEqual(
            [operand["values"] for operand in report["operands"]],
            [[1023], [1 << 30], [41], [0], [3]],
        )

    def test_table_shows_its_index_and_fraction(self):
        entries = ", ".join(str(10 * i) for i in range(513))
        model = f"""func.func @main(%x: tensor<1xi16>) -> tensor<1xi32> {{
          %t = "tosa.const"() {{values = dense<[{entries}]> : tensor<513xi16>}}
              : () -> tensor<513xi16>
          %y = tosa.table %x, %t : (tensor<1xi16>, tensor<513xi16>) -> tensor<1xi32>
          return %y : tensor<1xi32>
        }}"""
        arguments = [
            self.write("t.mlir", model),
            "-i",
            self.write("x.bin", (300).to_bytes(2, "little")),
        ]
        _, steps = self.steps(arguments, "TosaOutput_0[0]")
        self.assert_has(steps, index=258, fraction=44, base=2580, result=2580 * 128 + 10 * 44)

    def test_a_convolution_shows_terms_that_add_up(self):
        report, steps = self.steps([EXAMPLE], "sums[0,2,3,1]")
        terms = [value for name, value in steps.items() if name.startswith("term")]
        self.assertEqual(len(terms), 9)
        self.assertEqual(sum(terms) - 10, report["value"])  # The channel's bias is -10.

    def test_a_long_sum_is_shortened_unless_all_is_asked(self):
        summed = self.assay_json("explain", EXAMPLE, "scores[0,3]")["operands"][0]
        summed = self.assay_json("explain", EXAMPLE, f"{summed['tensor']}{summed['element']}")[
            "operands"
        ][0]
        element = f"{summed['tensor']}{summed['element']}"
        self.assertIn("164 more terms", self.assay("explain", EXAMPLE, element))
        self.assertIn("term 100 ", self.assay("explain", EXAMPLE, element, "--all"))

    def test_inputs_constants_and_tensors_in_loops_are_explained(self):
        self.assert_has(self.steps([EXAMPLE], "bias[2]")[0], operator="CONST", value=20)
        self.assert_has(
            self.steps(self.rounding_model(), "TosaInput_0[2]")[0], operator=None, value=30000
        )
        self.assert_has(self.steps(self.loop_model(), "less")[0], operator="SUB", value=9)

    def test_a_name_may_hold_brackets(self):
        self.assertEqual(self.steps(self.rounding_model("r[0]"), "r[0][2]")[0]["value"], 18)

    def test_a_bad_element_is_refused(self):
        for element, words in [
            ("sum[0,0,0,0]", 'it has "sums"'),
            ("sums[0,14,0,0]", "int32[1,14,14,4]"),
            ("sums[0,-1,0,0]", "no element"),
            ("sums[0,1]", "no element"),
            ("sums", "no element"),
            ("sums[0,a,0,0]", "TENSOR["),
            ("sums[0,0,0,0", "TENSOR["),
        ]:
            self.assertIn(words, self.assay("explain", EXAMPLE, element, code=3))
