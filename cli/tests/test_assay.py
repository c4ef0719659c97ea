import json

from support import EXAMPLE, ROOT, ProgramTest

MODEL = EXAMPLE / "model.tosa"
IMAGE = EXAMPLE / "image.npy"


class Run(ProgramTest):
    def test_every_way_of_running_gives_the_golden_outputs(self):
        for arguments in (
            [MODEL, "-i", IMAGE],
            ["-i", f"image={IMAGE}", MODEL, "--plain"],
            [EXAMPLE, "--isa", "portable", "--threads", 2, "--level", "8K"],
            [EXAMPLE / "desc.json", "--repeat", 3],
        ):
            self.assay("run", *arguments, "-o", "new/out")
            self.assertEqual(self.files(), ["new/out/class.npy", "new/out/scores.npy"])
            for name in ("class.npy", "scores.npy"):
                self.assert_same(f"new/out/{name}", EXAMPLE / f"golden-{name}")
                (self.folder / "new/out" / name).unlink()

    def test_inputs_go_by_name_or_in_order(self):
        graph = self.subtraction()
        first, second = self.save("x=1.npy", [10, 20]), self.save("y.npy", [1, 2])
        self.assay("run", graph, "-i", first, "-i", second)
        self.assert_holds("d.npy", [9, 18])
        self.assay("run", graph, "-i", f"b=c={first}", "-i", second)
        self.assert_holds("d.npy", [-9, -18])

    def test_dynamic_shapes_come_from_inputs_or_the_command_line(self):
        graph = self.subtraction(shape=(-1,))
        self.assay("run", graph, "-i", self.save("a.npy", [3, 4, 5]), "-i", self.save("b.npy", [1]))
        self.assert_holds("d.npy", [2, 3, 4])
        self.assertIn("--shape", self.assay("run", graph, "--random-inputs", 1, code=3))
        shapes = ["--shape", "a=7", "--shape", "b=c=7"]
        report = self.assay_json("run", graph, "--random-inputs", 1, *shapes)
        self.assertEqual(report["outputs"][0]["shape"], [7])

    def test_random_inputs_follow_their_seed(self):
        results = []
        for seed in (5, 5, 6):
            self.assay("run", EXAMPLE, "--random-inputs", seed)
            results.append((self.folder / "scores.npy").read_bytes())
        self.assertEqual(results[0], results[1])
        self.assertNotEqual(results[0], results[2])

    def test_dump_holds_every_intermediate(self):
        self.assay("run", EXAMPLE, "--dump", "dump", "--repeat", 2)
        tensors = json.loads((self.folder / "dump/manifest.json").read_text())["tensors"]
        names = ["sums", "scaled", "relu", "pooled", "totals", "flat", "scores", "class"]
        self.assertEqual([tensor["name"] for tensor in tensors], names)
        self.assertEqual((tensors[1]["operator"], tensors[1]["type"]), ("RESCALE", "int8"))
        self.assert_same(f"dump/{tensors[6]['file']}", EXAMPLE / "golden-scores.npy")

    def test_profile_and_times(self):
        self.assertIn("CONV2D+RESCALE+CLAMP x 1", self.assay("run", EXAMPLE, "--profile"))
        report = self.assay_json("run", EXAMPLE, "--profile", "--repeat", 2)
        self.assertEqual(report["status"], "valid")
        self.assertGreater(min(report["load_seconds"], report["run_seconds"]), 0)
        self.assertIn("MAX_POOL2D", [step["operator"] for step in report["profile"]])

    def test_a_broken_rule_is_explained_and_gives_no_output(self):
        inputs = ["-i", self.save("a.npy", [0, -(2**31)]), "-i", self.save("b.npy", [1, 1])]
        arguments = ["run", self.subtraction(), *inputs]
        self.assertEqual(
            self.assay(*arguments, code=1),
            'unpredictable: SUB "d" (operator 0, from model.py:88): the difference must fit in '
            "int32 [sub.overflow]\n  output[1] = -2147483648 - 1\n",
        )
        found = self.assay_json(*arguments, code=1)["diagnostic"]
        expected = {"operator": "SUB", "name": "d", "location": "model.py:88", "element": [1]}
        self.assertEqual({key: found[key] for key in expected}, expected)
        self.assertEqual(self.files(), ["a.npy", "b.npy", "g.tosa"])

    def test_bad_input_gets_one_message_and_no_output(self):
        self.save("flat.npy", [0] * 256, "INT8")
        self.save("wide.npy", [300] * 256, shape=(1, 16, 16, 1))
        (self.folder / "cut.tosa").write_bytes(MODEL.read_bytes()[:500])
        (self.folder / "empty.npy").touch()
        descriptor = json.loads((EXAMPLE / "desc.json").read_text())
        descriptor.update(tosa_file=str(MODEL), ifm_file=[str(IMAGE)], ofm_name=["scores", "nope"])
        (self.folder / "typo.json").write_text(json.dumps(descriptor))
        before = self.files()
        for arguments, message in (
            (["absent.tosa"], "absent.tosa: cannot read it: No such file"),
            (["cut.tosa"], "cut.tosa: the file is damaged or cut short"),
            ([IMAGE], "it is not a .tosa file"),
            (["typo.json"], 'no output "nope"; it has "scores", "class"'),
            ([MODEL], 'input "image" (int8[1,16,16,1]) is not given'),
            ([MODEL, "-i", "empty.npy"], "empty.npy: the file is empty"),
            ([MODEL, "-i", "flat.npy"], "must be int8[1,16,16,1], but the file holds int8[256]"),
            ([MODEL, "-i", "wide.npy"], "holds int32[1,16,16,1], and its element [0,0,0,0] = 300"),
            ([MODEL, "-i", f"imge={IMAGE}"], 'no input "imge"; it has "image"'),
            ([MODEL, "-i", IMAGE, "-i", IMAGE], "2 input files are given"),
            ([EXAMPLE, "--threads", 0], "--threads"),
            ([EXAMPLE, "-o", "flat.npy"], "flat.npy"),
        ):
            with self.subTest(message):
                said = self.assay("run", *arguments, code=3)
                self.assertIn(message, said)
                self.assertEqual(said.count("\n"), 1)
                self.assertEqual(self.assay_json("run", *arguments, code=3)["status"], "unusable")
                self.assertEqual(self.files(), before)

    def test_outputs_stay_in_their_folder_and_spare_the_inputs(self):
        inputs = ["-i", self.save("a.npy", [1, 2])] * 2
        self.assay("run", self.subtraction("../up"), *inputs, "-o", "out")
        self.assert_holds("out/_.._up.npy", [0, 0])
        inputs = ["-i", self.save("d.npy", [1, 2])] * 2
        self.assertIn("overwrite", self.assay("run", self.subtraction(), *inputs, code=3))
        self.assert_holds("d.npy", [1, 2])

    def test_arms_flags_let_only_the_same_tensor_replace_an_input(self):
        body = "%y = tosa.identity %0 : (T) -> T return %0, %y : T, T"
        flags = ["--tosa_file", self.save_graph("2xi32", ["x"], ["x", "y"], body), "--ifm_name=x"]
        flags += ["--ifm_file", self.save("x.npy", [1, 2]), "--ofm_file=x.npy"]
        self.start("tosa_reference_model", *flags, "--ofm_name=x")
        self.assert_holds("x.npy", [1, 2])
        self.assertIn(
            "overwrite", self.start("tosa_reference_model", *flags, "--ofm_name=y", code=3).stderr
        )

    def test_limits(self):
        self.assertIn("[limit.memory]", self.assay("run", EXAMPLE, "--max-memory", 100, code=5))
        self.assay("run", EXAMPLE, "--max-memory", "1MB")


class Variables(ProgramTest):
    def delay(self):
        """Gives the previous run's input, with the variable in the form that Arm's tools write."""
        variable = 'tosa.variable @last {assay.names = ["v", "last"]} = dense<7> : T'
        body = "%y = tosa.variable_read @last : T tosa.variable_write @last, %0 : T return %y : T"
        return self.save_graph("1xi8", ["x"], ["y"], body, variable)

    def test_a_folder_keeps_them_between_runs(self):
        for given, expected in ((1, 7), (2, 1), (3, 2)):
            self.save("x.npy", [given], "INT8")
            self.assay("run", self.delay(), "-i", "x.npy", "--variables", "state", "--repeat", 2)
            self.assert_holds("y.npy", [expected], "INT8")

    def test_arms_flags(self):
        flags = ["--tosa_file", self.delay(), "--ifm_name", "x", "--ifm_file", "x.npy"]
        flags += ["--ofm_name=y", "--ofm_file=y.npy", "--variable_name=v", "--variable_file=v.npy"]
        for given, from_file, expected in ((1, 0, 7), (2, 1, 1), (3, 0, 7)):
            self.save("x.npy", [given], "INT8")
            initialise = f"--initialize_variable_tensor_from_numpy={from_file}"
            self.start("tosa_reference_model", *flags, initialise)
            self.assert_holds("y.npy", [expected], "INT8")
            self.assert_holds("v.npy", [given], "INT8")


class ArmFront(ProgramTest):
    def front(self, *flags, code=0):
        descriptor = ["--test_desc", EXAMPLE / "desc.json", "--output_dir", "."]
        return self.start("tosa_reference_model", *descriptor, *flags, code=code).stderr

    def test_flags_override_the_descriptor(self):
        self.front("--operator_fbs", "unused.fbs", "--ofm_file", "a.npy,b.npy", "-l", "INFO")
        self.assertEqual(self.files(), ["a.npy", "b.npy"])
        self.assert_same("a.npy", EXAMPLE / "golden-scores.npy")

    def test_flags_that_write_nothing(self):
        self.front("--validate_only", 1, "--ifm_file", "absent.npy")
        self.front("--eval=0")
        dump = self.front("--output_tensors", 0, "--dump_intermediates", 1)
        self.assertIn("ARGMAX class int32[1]: 3", dump)
        self.assertEqual(self.files(), [])

    def test_exit_codes(self):
        self.front("--no_such_flag", code=1)
        self.front("--tosa_level", "FOURK", code=1)
        self.assertIn('no output "nope"', self.front("--ofm_name", "class,nope", code=3))
        self.start("tosa_reference_model", code=3)
        deep = ["--tosa_file", self.subtraction(shape=[1] * 7), "--validate_only=1"]
        self.start("tosa_reference_model", *deep, code=2)
        self.start("tosa_reference_model", *deep, "--tosa_level=NONE")
        self.assertEqual(self.files(), ["g.tosa"])


class Describe(ProgramTest):
    def test_check_lists_needs_and_every_violation(self):
        needs = self.assay_json("check", MODEL, "--target", "TOSA-1.0+INT+8k")["needs"]
        self.assertEqual((needs["profiles"], needs["level"]), (["PRO-INT"], "8k"))
        self.assertIn(
            "it lacks PRO-INT", self.assay("check", MODEL, "--target=TOSA-1.0+FP", code=5)
        )

        body = """%y = tosa.sin %0 : (T) -> T
                  %z = tosa.reverse %0 {axis = 1 : i32} : (T) -> T
                  return %y, %z : T, T"""
        report = self.assay_json("check", self.save_graph("1xi8", ["x"], ["y", "z"], body), code=2)
        self.assertEqual(
            [v["rule"] for v in report["violations"]], ["operator.types", "axis.range"]
        )

    def test_inspect(self):
        text = self.assay("inspect", MODEL, "--operators")
        self.assertIn("image  int8[1,16,16,1]", text)
        self.assertIn("MAX_POOL2D(relu) kernel=[2,2]", text)
        report = self.assay_json("inspect", EXAMPLE)
        self.assertEqual(report["outputs"][0], {"name": "scores", "type": "int8", "shape": [1, 4]})
        self.assertEqual(report["operator_counts"]["CONV2D"], 2)
        self.assertIn(f"hash {report['hash']}\n", text)
        self.assay("convert", MODEL, "model.mlir")
        self.assertEqual(self.assay_json("inspect", "model.mlir")["hash"], report["hash"])
        self.assertNotEqual(self.assay_json("inspect", self.subtraction())["hash"], report["hash"])

    def test_ops(self):
        operators, composites = self.assay("ops").split("\n\n")
        self.assertEqual(len(operators.splitlines()), 101)
        self.assertIn("split(x, parts_or_sizes, axis=0)", composites)
        [lerp] = self.assay_json("ops", "lerp")["composites"]
        self.assertEqual(lerp["arguments"], ["input", "end", "weight"])
        self.assertIn("the sum must fit in int32 [add.overflow]", self.assay("ops", "add"))
        self.assay("ops", "FULLY_CONNECTED", code=3)
        rows = [row for op in self.assay_json("ops")["operators"] for row in op["rows"]]
        self.assertEqual(sum(row["since"] == "1.0" for row in rows), 389)

    def test_the_operator_table_in_the_docs_is_current(self):
        self.assertEqual(self.assay("ops", "--markdown"), (ROOT / "docs/operators.md").read_text())
