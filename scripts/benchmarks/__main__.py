"""Times networks and every operator through the command line, C++ and Python, beside Arm's model,
LiteRT and IREE where they are installed. The worst gap comes first."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="*", type=Path, help="tests to time instead; LiteRT runs a model.tflite")
    add("--assay", type=Path, required=True, help="the command; its Python package is imported")
    add("--only", choices=["networks", "operators"])
    add("--match", default="", metavar="REGEX", help="only the workloads whose names have this")
    add("--threads", type=int, default=1, help="for every contestant")
    add("--isa", help="Assay's instruction set")
    add("--iree", action="store_true", help="time IREE too, which compiles each network first")
    add("--alone", action="store_true", help="leave the peers out")
    add("--json", type=Path, metavar="FILE", help="also write the figures there")
    add("--plot", type=Path, metavar="SVG", help="also draw the speeds against Arm's model")
    return parser.parse_args()


def main() -> None:
    options = parse()
    # NumPy's BLAS and Arm's model read this when they are imported.
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    from . import contestants, measure, networks, operators, report
    from .workload import Workload

    workloads = [Workload(folder.name, folder, 20, is_network=True) for folder in options.folders]
    if not options.folders:
        workloads += networks.workloads() if options.only != "operators" else []
        workloads += operators.workloads(options.assay) if options.only != "networks" else []
    workloads = [workload for workload in workloads if re.search(options.match, workload.name)]
    if not workloads:
        sys.exit(f"No workload's name has {options.match!r}.")

    results = []
    for done, workload in enumerate(workloads):
        if sys.stderr.isatty():
            print(f"\033[K{done}/{len(workloads)} {workload.name}", end="\r", file=sys.stderr)
        results.append(measure.measure(workload, options))
    print(report.table(results, contestants.peak_multiply_adds()))
    if options.json:
        options.json.write_text(json.dumps([asdict(figures) for figures in results], indent=1))
    if options.plot:
        report.plot(results, options.plot)


if __name__ == "__main__":
    main()
