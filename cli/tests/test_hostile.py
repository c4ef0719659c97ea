"""Files that ask for too much or point elsewhere, and machines that fail midway."""

import json
import os
import resource
import signal
import subprocess
import time
import zipfile

from support import BIN, ProgramTest, npy

TERA = "1048576x1048576xi8"


def capped():
    """Half a gigabyte. The limit on processor time only keeps a hang from stopping the tests."""
    # Sanitizers need more address space, and Linux does not enforce the other limit.
    kind = resource.RLIMIT_RSS if "ASSAY_SANITIZED" in os.environ else resource.RLIMIT_AS
    resource.setrlimit(kind, (1 << 29, 1 << 29))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def function(body, argument="1xi8", result="1xi8"):
    return f"""func.func @main(%x: tensor<{argument}>) -> tensor<{result}> {{
      {body} return %y : tensor<{result}> }}"""


class Hostile(ProgramTest):
    def refused(self, *arguments, code, saying, before=capped, **streams):
        files = self.files()
        done = subprocess.run(
            [BIN / "assay", *arguments],
            cwd=self.folder,
            preexec_fn=before,
            stderr=subprocess.PIPE,
            text=True,
            **streams,
        )
        self.assertEqual(done.returncode, code, done.stderr)
        self.assertIn(saying, done.stderr)
        self.assertEqual(self.files(), files)

    def run_refused(self, graph, **expected):
        self.refused("run", graph, "--random-inputs", "1", "-o", "out", **expected)

    def identity(self, tensor="2xi32"):
        return self.save_graph(
            tensor, ["x"], ["y"], "%y = tosa.identity %0 : (T) -> T return %y : T"
        )


class Sizes(Hostile):
    def test_a_terabyte_is_refused_wherever_it_is_declared(self):
        sizes = "{values = dense<1048576> : tensor<2xindex>}"
        shape = f"%s = tosa.const_shape {sizes} : () -> !tosa.shape<2>"
        tile = f"{shape} %y = tosa.tile %x, %s : (tensor<1x1xi8>, !tosa.shape<2>) -> tensor<{TERA}>"
        splat = (
            f'%y = "tosa.const"() <{{values = dense<1> : tensor<{TERA}>}}> : () -> tensor<{TERA}>'
        )
        same = f"%y = tosa.identity %x : (tensor<{TERA}>) -> tensor<{TERA}>"
        for text in (
            function(tile, "1x1xi8", TERA),
            function(splat, "1xi8", TERA),
            function(same, TERA, TERA),
        ):
            self.run_refused(self.write("g.mlir", text), code=5, saying="memory")

    def test_a_terabyte_in_an_array_or_a_recipe(self):
        graph = self.identity("?xi8")
        self.write("x.npy", npy("INT8", (1 << 40,), [1]))
        self.refused("run", graph, "-i", "x.npy", code=3, saying="but the file holds 1")
        recipe = {"generator": "FULL_RANGE", "data_type": "INT8", "shape": [1 << 40]}
        test = {"tosa_file": graph, "ifm_name": ["x"], "ifm_file": ["none.npy"]}
        self.write(
            "desc.json", json.dumps({**test, "meta": {"data_gen": {"tensors": {"x": recipe}}}})
        )
        self.refused("run", "desc.json", code=5, saying="memory")

    def test_an_archive_is_judged_before_it_is_unpacked(self):
        size = 300 << 20
        archive = zipfile.ZipFile(self.folder / "x.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        with archive, archive.open("x.npy", "w") as member:
            member.write(npy("INT8", (size,), []))
            member.writelines([bytes(1 << 20)] * 300)
        self.refused("run", self.identity("2xi8"), "-i", "x.npz", code=3, saying="must be int8[2]")
        self.refused("run", self.identity("?xi8"), "-i", "x.npz", code=5, saying="memory")

    def test_a_pipe_without_end(self):
        with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
            self.refused("inspect", "/dev/stdin", code=5, saying="pipe", stdin=endless.stdout)
            endless.kill()

    def test_nesting(self):
        deep = 100_000
        lists = "[" * deep + "]" * deep
        constant = (
            '%y = "tosa.const"() <{{values = dense<{}> : tensor<1xi8>}}> : () -> tensor<1xi8>'
        )
        same = "%y = tosa.identity %x {} : (tensor<1xi8>) -> tensor<1xi8> {}"
        for name, text in {
            "desc.json": f'{{"tosa_file": "g.tosa", "meta": {lists}}}',
            "graph.json": f'{{"regions": {lists}}}',
            "lists.mlir": function(constant.format("[" * deep + "1" + "]" * deep)),
            "modules.mlir": "module {" * deep + "}" * deep,
            "regions.mlir": function('"tosa.cond_if"(%x) ({' * deep),
            "types.mlir": function(same.format("", ""), "1x" + "tensor<" * deep + ">" * deep),
        }.items():
            with self.subTest(name):
                self.run_refused(self.write(name, text), code=3, saying=name)

    def test_an_endless_loop(self):
        body = """%y = tosa.while_loop (%a = %0) : (T) -> T { tosa.yield %a : T }
                  do { ^bb0(%b: T): tosa.yield %b : T } return %y : T"""
        graph = self.save_graph("i1", ["x"], ["y"], body)
        self.write("x.bin", b"\1")
        self.refused("run", graph, "-i", "x.bin", code=5, saying="limit.iterations")


class Places(Hostile):
    def test_a_descriptor_cannot_write_outside_its_folder(self):
        graph = self.identity()
        self.save("test/x.npy", [1, 2])
        (self.folder / "elsewhere").mkdir()
        (self.folder / "test" / "link").symlink_to("../elsewhere")
        test = {"tosa_file": f"../{graph}", "ifm_name": ["x"], "ifm_file": ["x.npy"]}
        outside = ["../y.npy", str(self.folder / "y.npy"), "link/y.npy", "link/new/y.npy", "..\0/y"]
        for side in "ofm", "variable":
            for file in outside:
                with self.subTest(side=side, file=file):
                    lists = {f"{side}_name": ["y"], f"{side}_file": [file]}
                    self.write("test/desc.json", json.dumps({**test, **lists}))
                    self.refused("run", "test", "-o", "test", code=3, saying=f"{side}_file")
                    self.start("tosa_reference_model", "--test_desc", "test/desc.json", code=3)
        self.assertEqual(list((self.folder / "elsewhere").iterdir()), [])

    def test_a_link_in_an_outputs_place_is_replaced_and_not_followed(self):
        self.write("precious", "kept")
        (self.folder / "y.npy").symlink_to("precious")
        self.assay("run", self.identity(), "-i", self.save("x.npy", [1, 2]), "-o", ".")
        self.assert_holds("y.npy", [1, 2])
        self.assertEqual((self.folder / "precious").read_text(), "kept")

    def test_no_command_overwrites_what_it_reads(self):
        graph = self.identity()
        (self.folder / "test.tosa").symlink_to(graph)
        self.save("y.npy", [1, 2])
        self.save("input-0.npy", [1, 2])
        before = (self.folder / graph).read_bytes()
        for command in (
            ["convert", graph, graph],
            ["run", graph, "-i", "y.npy", "-o", "."],
            ["golden", graph, "-i", "input-0.npy", "-o", "."],
        ):
            self.refused(*command, code=3, saying="overwrite")
        self.assertEqual((self.folder / graph).read_bytes(), before)


class Accidents(Hostile):
    def counter(self):
        """Each run adds 1 to every element of a large variable, and gives it."""
        body = """%v = tosa.variable_read @v : T  %y = tosa.add %v, %0 : (T, T) -> T
                  tosa.variable_write @v, %y : T  return %y : T"""
        variable = "tosa.variable @v = dense<0.0> : T"
        graph = self.save_graph("1000000xf32", ["x"], ["y"], body, variable)
        self.write("ones.bin", b"\0\0\x80\x3f" * 1_000_000)
        return ["run", graph, "-i", "ones.bin", "-o", "out", "--variables", "state"]

    def test_a_full_disk_leaves_the_earlier_files(self):
        def full():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        step = self.counter()
        self.assay(*step)
        before = (self.folder / "state/v.npy").read_bytes()
        for command in (
            step,
            ["golden", step[1], "-i", "ones.bin", "-o", "test"],
            ["convert", step[1], "g.json"],
        ):
            self.refused(*command, code=3, saying="cannot write", before=full)
        for file in "state/v.npy", "out/y.npy":
            self.assertEqual((self.folder / file).read_bytes(), before)

    def test_a_report_that_cannot_be_printed_is_a_failure(self):
        with open("/dev/full", "w") as full:  # noqa: PTH123
            self.refused("inspect", self.identity(), code=3, saying="standard output", stdout=full)

    def test_a_kill_leaves_only_whole_files(self):
        step = self.counter()
        self.assay(*step)
        size = (self.folder / "out/y.npy").stat().st_size
        killed = 0
        for folder in ["out", "state"] * 10:
            known = set((self.folder / folder).iterdir())
            process = subprocess.Popen(
                [BIN / "assay", *step], cwd=self.folder, stdout=subprocess.DEVNULL
            )
            while process.poll() is None and set((self.folder / folder).iterdir()) <= known:
                time.sleep(0)
            process.kill()
            killed += process.wait() == -signal.SIGKILL
            for file in "state/v.npy", "out/y.npy":
                contents = (self.folder / file).read_bytes()
                self.assertEqual(len(contents), size)
                self.assertEqual(contents[128:132], contents[-4:])
        self.assertGreater(killed, 0)
