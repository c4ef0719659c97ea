import ast
import json
import shlex
import struct
from xml.etree import ElementTree

from support import BIN, EXAMPLE, ProgramTest

DIFFERENCE = """!t = tensor<3xi32>
func.func @main(%a: !t, %b: !t) -> !t {
  %0 = tosa.sub %a, %b : (!t, !t) -> !t
  return %0 : !t
}
"""

FLOAT_SUM = DIFFERENCE.replace("i32", "f32").replace("tosa.sub", "tosa.add")

FLOAT_TOTAL = """func.func @main(%a: tensor<3xf32>) -> tensor<1xf32> {
  %0 = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<3xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
"""

ULP = 2.0**-23  # of fp32, between 1 and 2
CODES = {"<i4": "i", "<f4": "f", "<f8": "d"}

MODEL = shlex.quote(str(BIN / "tosa_reference_model"))
GOOD_VENDOR = MODEL + " --test_desc {desc} --output_dir {out}"


def shell(script, *arguments):
    return shlex.join(["sh", "-c", script, "vendor", *arguments])


class VerificationTest(ProgramTest):
    def floats(self, name, *values):
        header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(values)},), }}"
        start = b"\x93NUMPY\1\0" + struct.pack("<H", 118) + header.ljust(117).encode() + b"\n"
        return self.write(name, start + struct.pack(f"<{len(values)}f", *values))

    def load(self, name, descr="<i4"):
        data = (self.folder / name).read_bytes()
        start = 10 + int.from_bytes(data[8:10], "little")
        self.assertEqual(ast.literal_eval(data[10:start].decode())["descr"], descr)
        return [value for (value,) in struct.iter_unpack("<" + CODES[descr], data[start:])]

    def contents(self, folder):
        root = self.folder / folder
        paths = (path for path in root.rglob("*") if path.is_file())
        return {str(path.relative_to(root)): path.read_bytes() for path in paths}

    def golden(self, graph, folder, *inputs):
        flags = [word for name in inputs for word in ("-i", name)]
        report = self.assay_json("golden", self.write("g.mlir", graph), *flags, "-o", folder)
        return report["tests"][0]["outputs"][0]

    def difference(self, folder="t", first=10):
        """Its result is [first - 1, 18, 27]."""
        inputs = self.save("a.npy", [first, 20, 30]), self.save("b.npy", [1, 2, 3])
        return self.golden(DIFFERENCE, folder, *inputs)

    def float_sum(self):
        """Its sums are 1.5, a quarter of an ULP above 1, and halfway between two floats."""
        inputs = self.floats("a.npy", 1, 1, 1), self.floats("b.npy", 0.5, ULP / 4, ULP / 2)
        return self.golden(FLOAT_SUM, "t", *inputs)

    def suite(self, *arguments, code=0):
        return self.assay_json("suite", *arguments, "--threads", 1, code=code)

    def assert_counts(self, report, passed, failed=0):
        counts = report["passed"], report["failed"], report["skipped"]
        self.assertEqual(counts, (passed, failed, 0))

    def generate(self, folder, operators="SUB", *more, threads=1):
        scope = ["--profile", "INT", "--operators", operators]
        return self.assay_json("generate", "-o", folder, *scope, "--threads", threads, *more)


class Golden(VerificationTest):
    def test_given_inputs_make_a_test_that_stands_alone(self):
        output = self.difference()
        self.assertEqual((output["judged_by"], output["rule"]), ("specification", "EXACT"))
        self.assert_holds("t/input-0.npy", [10, 20, 30])
        self.assert_holds("t/expected-output-0.npy", [9, 18, 27])
        for name in ("g.mlir", "a.npy", "b.npy"):
            (self.folder / name).unlink()
        (self.folder / "t").rename(self.folder / "moved")
        self.assert_counts(self.suite("moved"), 1)

    def test_made_up_inputs_follow_their_seed(self):
        graph = self.write("g.mlir", DIFFERENCE)
        for folder, seed in (("s/first", 5), ("s/again", 5), ("s/other", 6)):
            self.assay("golden", graph, "--seed", seed, "-o", folder)
            a, b = (self.load(f"{folder}/input-{i}.npy") for i in (0, 1))
            self.assert_holds(f"{folder}/expected-output-0.npy", [x - y for x, y in zip(a, b)])
        self.assertEqual(self.contents("s/first"), self.contents("s/again"))
        self.assertNotEqual(self.load("s/first/input-0.npy"), self.load("s/other/input-0.npy"))
        self.assert_counts(self.suite("s"), 3)

    def test_a_network_has_a_golden_for_each_output(self):
        self.assay("golden", EXAMPLE, "-o", "t")
        names = json.loads((self.folder / "t/desc.json").read_text())["ofm_name"]
        self.assertCountEqual(names, ["scores", "class"])
        for i, name in enumerate(names):
            self.assert_same(f"t/expected-output-{i}.npy", EXAMPLE / f"golden-{name}.npy")
        self.assert_counts(self.suite("t"), 1)
        results = [f"{name}={EXAMPLE}/golden-{name}.npy" for name in reversed(names)]
        self.assay("verify", "t", "--result", *results)
        self.assertIn("2 outputs", self.assay("verify", "t", "--result", results[0], code=3))

    def test_an_unpredictable_run_gives_no_test(self):
        inputs = ["-i", self.save("a.npy", [0, 0, -(2**31)]), "-i", self.save("b.npy", [1, 1, 1])]
        said = self.assay("golden", self.write("g.mlir", DIFFERENCE), *inputs, "-o", "t", code=1)
        self.assertIn("sub.overflow", said)
        self.assertEqual(self.files(), ["a.npy", "b.npy", "g.mlir"])


class Verify(VerificationTest):
    def verdict(self, result, code=0):
        return self.assay_json("verify", "t", "--result", result, code=code)["outputs"][0]

    def test_a_right_result_passes_as_npy_raw_or_a_folder(self):
        self.difference()
        raw = self.write("out/output-0.bin", struct.pack("<3i", 9, 18, 27))
        for result in (self.save("r.npy", [9, 18, 27]), raw, "out"):
            verdict = self.verdict(result)
            self.assertEqual((verdict["compliant"], verdict["elements"]), (True, 3))

    def test_a_wrong_element_fails_and_is_named(self):
        self.difference()
        raw = self.write("r.bin", struct.pack("<3i", 9, 19, 27))
        for result in (self.save("r.npy", [9, 19, 27]), raw):
            verdict = self.verdict(result, code=4)
            self.assertEqual((verdict["compliant"], verdict["failing"]), (False, 1))
            found = [verdict["worst"][key] for key in ("element", "result", "reference")]
            self.assertEqual(found, [[1], 19, 18])
            self.assertIn("[1] = 19, for 18", self.assay("verify", "t", "--result", result, code=4))

    def test_a_float_sum_may_be_half_an_ulp_off(self):
        self.assertEqual(self.float_sum()["rule"], "ULP")
        for tie in (1, 1 + ULP):
            self.assertTrue(self.verdict(self.floats("r.npy", 1.5, 1, tie))["compliant"])
        worst = self.verdict(self.floats("r.npy", 1.5, 1 + ULP, 1), code=4)["worst"]
        found = [worst[key] for key in ("element", "error_ulp", "allowed_ulp")]
        self.assertEqual(found, [[1], 0.75, 0.5])
        worst = self.verdict(self.floats("r.npy", float("nan"), 1, 1), code=4)["worst"]
        self.assertEqual((worst["element"], worst["result"]), ([0], "nan"))

    def test_a_file_that_does_not_fit_is_refused_by_name(self):
        self.difference()
        for result in (
            "absent.npy",
            self.save("short.npy", [9, 18]),
            self.floats("float.npy", 9, 18, 27),
            self.write("short.bin", struct.pack("<2i", 9, 18)),
            self.write("long.bin", struct.pack("<4i", 9, 18, 27, 0)),
        ):
            self.assertIn(result, self.assay("verify", "t", "--result", result, code=3))


class Generate(VerificationTest):
    def test_the_same_seed_gives_the_same_bytes(self):
        self.generate("first", "SUB", "--seed", 3)
        self.generate("again", "SUB", "--seed", 3, threads=2)
        self.generate("other", "SUB", "--seed", 4)
        self.assertEqual(self.contents("first"), self.contents("again"))
        self.assertNotEqual(self.contents("first"), self.contents("other"))

    def test_goldens_are_what_the_operator_computes(self):
        self.generate("s", "ABS")
        # Some tests hold their operand as a constant, and have no input.
        goldens = self.folder.rglob("expected-output-0.npy")
        goldens = [path for path in goldens if path.with_name("input-0.npy").exists()]
        self.assertTrue(goldens)
        for golden in goldens:
            values = self.load(golden.with_name("input-0.npy"))
            self.assertEqual(self.load(golden), [abs(value) for value in values])

    def test_a_suite_passes_with_assay_and_with_a_good_vendor(self):
        report = self.generate("s", "SUB,ABS")
        tests = [json.loads(path.read_text()) for path in self.folder.rglob("desc.json")]
        self.assertEqual(report["tests"], len(tests))
        self.assertEqual(report["illegal_graphs"], sum(test["expected_failure"] for test in tests))
        self.assertEqual((report["rows"]["missed"], report["rules"]["missed"]), ([], []))
        self.assert_counts(self.suite("s"), len(tests))
        self.assert_counts(self.suite("s", "--vendor", GOOD_VENDOR), len(tests))
        self.assertEqual(list(self.suite("s", "--operators", "ABS")["operators"]), ["ABS"])

    def test_only_exit_code_2_rejects_an_illegal_graph(self):
        count = self.generate("s")["illegal_graphs"]
        self.assertGreater(count, 0)
        arguments = ["s", "--filter", "ERRORIF", "--vendor"]
        self.assert_counts(self.suite(*arguments, shell("exit 2")), count)
        self.assert_counts(self.suite(*arguments, shell("exit 1"), code=4), 0, count)
        failures = self.suite(*arguments, "true", code=4)["failures"]
        details = [failure["detail"] for failure in failures]
        self.assertEqual(details, ["it accepted an illegal graph"] * count)

    def test_a_bad_request_changes_nothing(self):
        self.generate("s")
        before = self.contents(".")
        for arguments, reason in (
            (["-o", "s", "--operators", "ABS"], "already holds a suite"),
            (["-o", "new", "--operators", "SUBB"], "SUBB"),
            (["-o", "new", "--operators", "SUB", "--profile", "REAL"], "REAL"),
            (["-o", "new", "--operators", "EXP", "--profile", "INT"], "no tests"),
            (["-o", "new", "--operators", "ARGMIN"], "no tests"),
            (["-o", "new", "--operators", "SUB", "--extension", "int64"], "int64"),
        ):
            self.assertIn(reason, self.assay("generate", *arguments, code=3))
        self.assertEqual(self.contents("."), before)

    def test_only_a_suite_for_the_draft_has_its_rows(self):
        for version, has_int64 in (("1.0", False), ("1.1", True)):
            self.assay("generate", "-o", version, "--operators", "CLZ", "--tosa-version", version)
            tests = sorted((self.folder / version / "operators" / "clz").iterdir())
            self.assertEqual(any("int64" in test.name for test in tests), has_int64)
            self.assertEqual(self.assay_json("inspect", tests[0])["version"][:3], version)
            self.assay("suite", version)


class Suite(VerificationTest):
    def setUp(self):
        super().setUp()
        for name, first in (("a1", 10), ("a2", 11), ("b1", 12)):
            self.difference(f"s/{name}", first)
        # Right for a1 alone. It counts its runs.
        self.save("answer.npy", [9, 18, 27])
        self.fixed = shell('printf x >> runs; cp answer.npy "$1/output-0.npy"', "{out}")

    def failed(self, *arguments):
        return [failure["test"] for failure in self.suite("s", *arguments, code=4)["failures"]]

    def runs(self):
        return len((self.folder / "runs").read_text())

    def test_a_good_vendor_passes_through_each_placeholder(self):
        before = self.contents("s")
        script = (
            'assay=$1 out=$2; "$assay" run "$3" -i "$4" -i "$5" --threads 1 -o "$out/new"'
            ' && mv "$out"/new/*.npy "$out/output-0.npy"'
        )
        commands = [
            shell(script, str(BIN / "assay"), "{out}", graph, "{inputs}")
            for graph in ("{tosa}", "{mlir}")
        ]
        for command in (GOOD_VENDOR, *commands):
            self.assert_counts(self.suite("s", "--vendor", command), 3)
        self.assertEqual(self.contents("s"), before)

    def test_a_wrong_vendor_fails_only_where_it_is_wrong(self):
        report = self.suite("s", "--vendor", self.fixed, code=4)
        self.assert_counts(report, 1, 2)
        self.assert_counts(report["operators"]["SUB"], 1, 2)
        details = {failure["test"]: failure["detail"] for failure in report["failures"]}
        self.assertIn("[0] = 9, for 10", details["a2"])
        self.assertIn("[0] = 9, for 11", details["b1"])

    def test_a_broken_vendor_fails_each_test_with_a_reason(self):
        for script, more, reason in (
            ("kill -KILL $$", [], "it crashed"),
            ("echo no device >&2; exit 7", [], "it exited with 7: no device"),
            ("exit 2", [], "it rejected a legal graph"),
            ("exit 0", [], "output-0.npy"),
            ("sleep 30", ["--timeout", 0.05], "no answer in 0.05 s"),
        ):
            report = self.suite("s", "--vendor", shell(script), *more, code=4)
            self.assert_counts(report, 0, 3)
            for failure in report["failures"]:
                self.assertIn(reason, failure["detail"])

    def test_a_damaged_test_fails_alone(self):
        self.write("s/a2/desc.json", "{")
        self.assertEqual(self.failed(), ["a2"])

    def test_shards_and_filters_choose_tests(self):
        for arguments, names in (
            (["--shard", "1/2"], ["a1", "b1"]),
            (["--shard", "2/2"], ["a2"]),
            (["--filter", "a"], ["a1", "a2"]),
            (["--filter", "?1"], ["a1", "b1"]),
            (["--filter", "a2", "--filter", "b"], ["a2", "b1"]),
            (["--filter", "1", "--shard", "2/2"], ["b1"]),
        ):
            self.assertEqual(self.failed("--vendor", "false", *arguments), names)

    def test_a_bad_request_is_refused(self):
        for arguments, reason in (
            (["--shard", "3/2"], "K/N"),
            (["--shard", "0/2"], "K/N"),
            (["--filter", "z"], "filters"),
            (["--resume"], "--journal"),
            (["--vendor", "./absent"], "cannot start"),
            (["--vendor", "true 'open"], "quote"),
            (["--fault", "absent"], "absent"),
        ):
            self.assertIn(reason, self.assay("suite", "s", *arguments, code=3))

    def test_junit_xml_holds_each_result(self):
        self.failed("--vendor", self.fixed, "--junit", "r.xml")
        suite = ElementTree.parse(self.folder / "r.xml").find("testsuite")
        found = [suite.get(key) for key in ("name", "tests", "failures")]
        self.assertEqual(found, [self.fixed, "3", "2"])
        cases = [(case.get("name"), [child.tag for child in case]) for case in suite]
        self.assertEqual(cases, [("a1", []), ("a2", ["failure"]), ("b1", ["failure"])])

    def test_junit_xml_parses_whatever_the_vendor_prints(self):
        self.write("noise", b'<a b="&">\x1b[31m\xff\0\xef\xbf\xbe\xef\xbf\xbf')
        self.failed("--vendor", shell("cat noise; exit 1"), "--junit", "r.xml")
        failure = ElementTree.parse(self.folder / "r.xml").find(".//failure")
        self.assertIn('<a b="&">', failure.get("message"))

    def test_resuming_runs_only_what_the_journal_lacks(self):
        arguments = ["--vendor", self.fixed, "--journal", "j"]
        self.assertEqual(self.failed(*arguments), ["a2", "b1"])
        self.assertEqual(self.runs(), 3)
        self.write("j", (self.folder / "j").read_bytes()[:-10])  # as a kill would leave it
        for _ in range(2):
            self.assertEqual(self.failed(*arguments, "--resume"), ["a2", "b1"])
            self.assertEqual(self.runs(), 4)
        self.failed(*arguments)
        self.assertEqual(self.runs(), 7)

    def test_another_vendors_journal_is_refused_and_kept(self):
        self.suite("s", "--journal", "j")
        before = (self.folder / "j").read_bytes()
        said = self.assay("suite", "s", "--vendor", "true", "--journal", "j", "--resume", code=3)
        self.assertIn("another vendor", said)
        self.assertEqual((self.folder / "j").read_bytes(), before)


class Catalogue(VerificationTest):
    def test_each_fault_is_listed_once_and_described(self):
        faults = self.assay_json("catalogue")["faults"]
        names = [line.split()[0] for line in self.assay("catalogue").splitlines()]
        self.assertEqual([fault["name"] for fault in faults], names)
        self.assertEqual(len(set(names)), len(names))
        self.assertIn("argmax-last-tie", names)
        self.assertTrue(all(fault["description"] for fault in faults))

    def test_only_a_tie_catches_the_fault_that_takes_the_last_maximum(self):
        graph = """func.func @main(%a: tensor<3xi8>) -> tensor<i32> {
          %0 = tosa.argmax %a {axis = 0 : i32} : (tensor<3xi8>) -> tensor<i32>
          return %0 : tensor<i32>
        }"""
        self.golden(graph, "s/tie", self.save("a.npy", [7, 1, 7], "INT8"))
        self.golden(graph, "s/clear", self.save("a.npy", [7, 1, 6], "INT8"))
        report = self.assay_json("catalogue", "s")
        caught = {each["name"]: each["caught_by"] for each in report["faults"] if each["caught_by"]}
        self.assertEqual((report["caught"], caught), (1, {"argmax-last-tie": ["tie"]}))
        (failure,) = self.suite("s", "--fault", "argmax-last-tie", code=4)["failures"]
        self.assertIn("= 2, for 0", failure["detail"])


class ArmsFlags(VerificationTest):
    def model(self, *arguments, code=0):
        flags = ["--test_desc", "t/desc.json", "--output_dir", "ref"]
        return self.start("tosa_reference_model", *flags, *arguments, code=code)

    def verify(self, result, *more, code=0):
        flags = ["--test_desc", "t/desc.json", "--ref_result_file", "ref/output-0.npy"]
        done = self.start("tosa_verify", *flags, "--imp_result_file", result, *more, code=code)
        return done.stdout + done.stderr

    def test_precise_mode_keeps_what_fp32_rounds_away(self):
        self.float_sum()
        self.model()
        self.assertEqual(self.load("ref/output-0.npy", "<f4"), [1.5, 1, 1])
        self.model("--precise_mode=1")
        self.assertEqual(self.load("ref/output-0.npy", "<f8"), [1.5, 1 + ULP / 4, 1 + ULP / 2])

    def test_the_verifier_exits_with_0_2_or_1(self):
        self.float_sum()
        self.model("--precise_mode=1")
        self.assertIn("is compliant", self.verify(self.floats("good.npy", 1.5, 1, 1 + ULP)))
        self.assertIn("[1]", self.verify(self.floats("bad.npy", 1.5, 1 + ULP, 1), code=2))
        self.assertIn("absent.npy", self.verify("absent.npy", code=1))
        self.assertIn("other", self.verify("good.npy", "--ofm_name", "other", code=1))
        self.model()
        self.assertIn("--precise_mode", self.verify("good.npy", code=2))

    def test_a_product_has_a_bounds_file_if_the_descriptor_asks(self):
        graph = FLOAT_TOTAL.replace("reduce_sum", "reduce_product")
        self.golden(graph, "t", self.floats("a.npy", 4, -2, 0.5))
        descriptor = json.loads((self.folder / "t/desc.json").read_text())
        descriptor["test_requirements"]["bounds_file_required"] = True
        self.write("t/desc.json", json.dumps(descriptor))
        self.model("--precise_mode=1")
        self.assertEqual(self.load("ref/output-0.npy", "<f8"), [-4])
        self.assertEqual(self.load("ref/bounds_output-0.npy", "<f8"), [4 * 2])

    def test_a_dot_product_is_judged_with_its_bounds(self):
        output = self.golden(FLOAT_TOTAL, "t", self.floats("a.npy", 4, -2, -1))
        self.assertEqual(output["rule"], "DOT_PRODUCT")
        self.model("--precise_mode=1")
        (bounds,) = set(self.contents("ref")) - {"output-0.npy"}
        self.assertEqual(self.load("ref/output-0.npy", "<f8"), [4 - 2 - 1])
        self.assertEqual(self.load(f"ref/{bounds}", "<f8"), [4 + 2 + 1])
        near, far = self.floats("near.npy", 1 + ULP), self.floats("far.npy", 1.001)
        self.assertIn("--bnd_result_file", self.verify(near, code=1))
        self.verify(near, "--bnd_result_file", f"ref/{bounds}")
        self.verify(far, "--bnd_result_file", f"ref/{bounds}", code=2)


class GeneratedInputs(VerificationTest):
    def describe(self, **first):
        """a comes from the given recipe and b is [1, 2, 3]. Neither has a file."""
        common = {"data_type": "INT32", "shape": [3], "op": "SUB", "input_type": "VARIABLE"}
        second = {"generator": "FIXED_DATA", "fixed_data_info": {"data": [1, 2, 3]}}
        recipes = {
            "a": {**common, "input_pos": 0, **first},
            "b=c": {**common, "input_pos": 1, **second},
        }
        descriptor = {
            "tosa_file": self.subtraction(shape=(3,)),
            "ifm_name": ["a", "b=c"],
            "ifm_file": ["a.npy", "b.npy"],
            "ofm_name": ["d"],
            "ofm_file": ["d.npy"],
            "meta": {"data_gen": {"version": "0.1", "tensors": recipes}},
        }
        return self.write("desc.json", json.dumps(descriptor))

    def test_recipes_stand_in_for_input_files(self):
        test = self.describe(generator="FIXED_DATA", fixed_data_info={"data": [10, 20, 30]})
        self.start("tosa_reference_model", "--test_desc", test)
        self.assert_holds("d.npy", [9, 18, 27])
        self.assertEqual(self.files(), ["d.npy", "desc.json", "g.tosa"])
        self.assay("verify", test, "--result", "d.npy")
        self.assay("verify", test, "--result", self.save("r.npy", [9, 18, 28]), code=4)
        self.assert_counts(self.suite(".", "--vendor", GOOD_VENDOR), 1)

    def test_a_file_comes_before_its_recipe(self):
        test = self.describe(generator="FIXED_DATA", fixed_data_info={"data": [10, 20, 30]})
        self.save("a.npy", [5, 5, 5])
        self.start("tosa_reference_model", "--test_desc", test)
        self.assert_holds("d.npy", [4, 3, 2])

    def test_random_data_follows_its_seed_and_range(self):
        inputs = []
        for seed in (5, 5, 6):
            info = {"rng_seed": seed, "range": ["1000", "2000"]}
            test = self.describe(generator="PSEUDO_RANDOM", pseudo_random_info=info)
            self.start("tosa_reference_model", "--test_desc", test)
            inputs.append([d + b for d, b in zip(self.load("d.npy"), (1, 2, 3))])
            self.assertTrue(all(1000 <= value <= 2000 for value in inputs[-1]), inputs)
        self.assertEqual(inputs[0], inputs[1])
        self.assertNotEqual(inputs[0], inputs[2])

    def test_an_unknown_generator_is_refused(self):
        test = self.describe(generator="DICE")
        self.assertIn(
            "DICE", self.start("tosa_reference_model", "--test_desc", test, code=3).stderr
        )
        self.assertNotIn("d.npy", self.files())
