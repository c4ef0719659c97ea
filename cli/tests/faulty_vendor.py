"""A vendor with faults that the catalogue lacks: faulty_vendor.py FAULTS DESC OUT [LOG].

It edits the graph as JSON, or the outputs afterwards, and lets Assay's own program compute.
"""

import json
import os
import signal
import struct
import subprocess
import sys
from pathlib import Path

BIN = Path(os.environ.get("ASSAY_BIN", Path(__file__).resolve().parents[2] / "build" / "bin"))
CODES = {"INT8": "b", "INT16": "h", "INT32": "i", "FP32": "f"}


class Block:
    def __init__(self, fields):
        self.fields = fields
        self.operators = fields.get("operators", [])
        self.tensors = {tensor["name"]: tensor for tensor in fields.get("tensors", [])}
        self.writers = {name: op for op in self.operators for name in op.get("outputs", [])}

    def named(self, kind):
        return [op for op in self.operators if op["op"] == kind]

    def fused(self, first, second):
        """The pairs that a compiler could fuse: nothing else sees the tensor between them."""
        read = [name for op in self.operators for name in op.get("inputs", [])]
        for op in self.named(second):
            between = op["inputs"][0]
            is_private = read.count(between) == 1 and between not in self.fields["outputs"]
            if is_private and self.writers.get(between, {}).get("op") == first:
                yield self.writers[between], op

    def change_constant(self, op, position, change):
        """Gives one operator its own copy of a constant, with change(value, offset) applied."""
        old = self.tensors[op["inputs"][position]]
        if "data" not in old:
            return
        code = CODES[old["type"]]
        count = 1
        for size in old["shape"]:
            count *= size
        values = struct.unpack_from(f"<{count}{code}", bytes(old["data"]))
        data = struct.pack(f"<{count}{code}", *(change(v, i) for i, v in enumerate(values)))
        name = op["inputs"][position] = f"{op['outputs'][0]}/changed{position}"
        self.fields["tensors"].append({**old, "name": name, "data": list(data)})
        self.operators.insert(
            0,
            {"op": "CONST", "attribute_type": "ConstAttribute", "attribute": {}, "outputs": [name]},
        )


def inject(fault, block):
    kind, _, op_name = fault.partition(":")
    if kind == "bias-of-channel-2":
        for op in block.named(op_name):
            block.change_constant(op, 2, lambda value, i: value + (300 if i == 2 else 0))
    elif kind == "operands-swapped":
        for op in block.named(op_name):
            op["inputs"].reverse()
    elif kind == "fused-bias-dropped":
        for convolution, _ in list(block.fused(*op_name.split("+"))):
            block.change_constant(convolution, 2, lambda value, i: 0)
    elif kind == "crash" and (
        any(block.fused(*op_name.split("+"))) if "+" in op_name else block.named(op_name)
    ):
        os.kill(os.getpid(), signal.SIGKILL)
    elif kind == "reject" and block.named(op_name):
        print(f"<b>no {op_name} here</b>", file=sys.stderr)
        sys.exit(2)
    elif kind == "silent" and block.named(op_name):
        sys.exit(0)


def main():
    faults, desc, out = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
    for log in sys.argv[4:]:
        with Path(log).open("a") as lines:
            lines.write("run\n")
    test = json.loads(desc.read_text())
    text = desc.with_name("graph.json")
    convert = [BIN / "assay", "convert", desc.parent / test["tosa_file"], text]
    subprocess.run(convert, check=True, stdout=subprocess.DEVNULL)
    graph = json.loads(text.read_text())
    for region in graph["regions"]:
        for fields in region["blocks"]:
            for fault in faults.split(","):
                inject(fault, Block(fields))
    text.write_text(json.dumps(graph))
    desc.write_text(json.dumps({**test, "tosa_file": text.name}))
    sys.exit(subprocess.run([BIN / "assay", "run", desc, "-o", out, "--threads", "1"]).returncode)


if __name__ == "__main__":
    main()
