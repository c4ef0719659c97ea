#!/usr/bin/env python3
"""A vendor for `assay compare` and `assay suite`. Copy it, and change evaluate().

    assay compare MODEL --vendor 'python3 template.py {desc} {out}'

Assay sends many graphs, not just your model: the model with more outputs, parts of it, and single
operators. So compile the graph that each call is given, and cache nothing by its file's name.
"""

import json
import subprocess
import sys
from pathlib import Path


class Rejected(Exception):
    """The implementation finds the graph illegal, or does not support it."""


def evaluate(graph: Path, inputs: dict[str, Path], outputs: dict[str, Path]) -> None:
    """Run the .tosa file `graph` on your implementation.

    Both dictionaries go from tensor names to .npy files, in the graph's order. Write each output
    to its file or, as raw little-endian elements, to the file's .with_suffix(".bin").

    Until you change it, this runs the tosa_reference_model on the PATH.
    """
    command = ["tosa_reference_model", "--tosa_level=NONE", "--output_dir", str(graph.parent)]
    request = {
        "tosa_file": graph.name,
        "ifm_name": list(inputs),
        "ifm_file": [str(file) for file in inputs.values()],
        "ofm_name": list(outputs),
        "ofm_file": [str(file.relative_to(graph.parent)) for file in outputs.values()],
    }
    request_file = graph.with_name("request.json")
    request_file.write_text(json.dumps(request))
    done = subprocess.run([*command, "--test_desc", str(request_file)])
    if done.returncode == 2:
        raise Rejected
    done.check_returncode()


def main() -> int:
    desc, out = map(Path, sys.argv[1:3])
    test = json.loads(desc.read_text())
    inputs = {name: desc.parent / file for name, file in zip(test["ifm_name"], test["ifm_file"])}
    outputs = {name: out / file for name, file in zip(test["ofm_name"], test["ofm_file"])}
    try:
        evaluate(desc.parent / test["tosa_file"], inputs, outputs)
    except Rejected:
        return 2  # Any other failure counts as a crash.
    return 0


if __name__ == "__main__":
    sys.exit(main())
