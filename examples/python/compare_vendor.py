"""Finds the fault in a vendor's Python function. Usage: compare_vendor.py examples/stripes"""

import sys
from typing import Any

import tosa_assay


def vendor(graph: bytes, inputs: list[Any]) -> list[Any]:
    """Stands in for a compiler that counts classes from 1."""
    model = tosa_assay.load(graph)
    outputs = model.run(*inputs)
    return [y + 1 if output.name == "class" else y for output, y in zip(model.outputs, outputs)]


report = tosa_assay.compare(sys.argv[1], vendor=vendor)
print(report["status"], report["operator"], report["tensor"])
assert report["operator"] == "ARGMAX"

print(tosa_assay.explain(sys.argv[1], "class[0]")["text"])
