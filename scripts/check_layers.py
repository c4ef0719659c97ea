"""Holds each folder's includes to the table of layers in docs/architecture.md."""

import re
import subprocess
import sys
from pathlib import Path

# Libraries that only these layers may include.
LIBRARIES = {
    "sleef": {"numeric"},
    "hwy": {"kernels"},
    "unsupported": {"kernels"},
    "flatbuffers": {"io"},
    "minizip": {"io"},
    "nlohmann": {"verif", "cli", "python"},
    "CLI": {"cli"},
    "pybind11": {"python"},
}


def read_layers() -> dict[str, set[str]]:
    """Each layer, with all those that it may include."""
    layers: dict[str, set[str]] = {}
    table = Path("docs/architecture.md").read_text()
    for name, uses in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", table, re.MULTILINE):
        layers[name] = {name}.union(*(layers[used] for used in re.findall(r"`(\w+)`", uses)))
    return layers


def layer_of(path: str) -> str:
    folder = re.split(r"[/.]", path.removeprefix("reference_model/"))[0]
    return "api" if folder in ("include", "assay") else folder


def main() -> int:
    layers = read_layers()
    faults = 0
    for path in subprocess.check_output(["git", "ls-files", "*.cpp", "*.h"], text=True).split():
        layer = layer_of(path)
        if layer in ("examples", "testing") or "/tests/" in path:
            continue
        for included in re.findall(r'^#include [<"](.*)[>"]', Path(path).read_text(), re.MULTILINE):
            other = layer_of(included)
            is_above = other in [*layers, "testing"] and other not in layers[layer]
            if is_above or layer not in LIBRARIES.get(other, {layer}):
                print(f"{path}: {layer} may not include {included}")
                faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
