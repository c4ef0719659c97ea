"""Run `assay compare` on real networks: with planted faults, and with Arm's model as the vendor."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
ASSAY = ROOT / "build" / "bin" / "assay"
LARGE = {"deeplab_int8", "mobilenet_v2_int8", "resnet18_int8", "resnet18_stage1_a16w8"}
LARGE |= {"minilm_bf16", "minilm_fp16", "minilm_fp32", "minilm_int8"}

# Faults that the catalogue lacks, each with a network and the operators that must be blamed.
OUTSIDE = [
    ("bias-of-channel-2:DEPTHWISE_CONV2D", "kws_int8", ["DEPTHWISE_CONV2D"]),
    ("operands-swapped:SUB", "resnet8_fp32", ["SUB"]),
    ("fused-bias-dropped:CONV2D+RESCALE", "vww_int8", ["CONV2D", "RESCALE"]),
    ("fused-bias-dropped:CONV2D+CLAMP", "resnet8_fp32", ["CONV2D", "CLAMP"]),
]


def assay(*arguments: object) -> Any:
    command = [str(word) for word in (ASSAY, *arguments, "--json")]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def compare(network: Path, *vendor: object) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        command = shlex.join(map(str, vendor))
        return assay("compare", network, "--vendor", command, "-o", folder, "--timeout", 600)


def with_fault(network: Path, fault: str) -> Any:
    return compare(network, ASSAY, "plant", fault, "{desc}", "-o", "{out}")


def check(holds: bool, label: str, report: Any) -> None:
    operators = "+".join(each["operator"] for each in report.get("group", [])) or "no fault"
    size = f"{report['reproducer_elements']} elements, " if report["reproducer"] else ""
    print(
        f"{label}: {operators}, {size}{report['vendor_runs']} runs, {report['own_seconds']:.2f} s"
    )
    if not holds:
        sys.exit(json.dumps(report, indent=2))


def is_small(report: Any) -> bool:
    return bool(report["reproducer_operators"] <= 3 and report["reproducer_elements"] <= 64)


def check_catalogue(networks: dict[str, Path]) -> None:
    print("== Each fault of the catalogue, in the first network that it affects")
    operators = {name: assay("inspect", path)["operator_counts"] for name, path in networks.items()}
    idle = []
    for fault in assay("catalogue")["faults"]:
        concerned = (name for name in networks if set(fault["operators"]) & set(operators[name]))
        for name in concerned:
            report = with_fault(networks[name], fault["name"])
            if report["status"] != "valid":
                check(
                    report["cause"] == fault["name"] and is_small(report),
                    f"{fault['name']} in {name}",
                    report,
                )
                break
        else:
            idle.append(fault["name"])
    print("These affect none of the networks:", ", ".join(idle))
    if {"rescale-rounds-once", "conv-pads-with-zero", "mul-truncates"} & set(idle):
        sys.exit("A fault that is known to affect them was missed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path)
    parser.add_argument("environment", type=Path, help="a Python environment with Arm's tosa-tools")
    parser.add_argument("--full", action="store_true", help="use the large networks throughout")
    arguments = parser.parse_args()
    models = sorted(arguments.networks.glob("*/*/model.tosa"), key=lambda file: file.stat().st_size)
    every = {model.parent.name: model.parent for model in models}
    chosen = {name: path for name, path in every.items() if arguments.full or name not in LARGE}

    check_catalogue(chosen)

    print("== Faults outside the catalogue")
    script = ROOT / "cli" / "tests" / "faulty_vendor.py"
    for fault, name, operators in OUTSIDE:
        report = compare(every[name], sys.executable, script, fault, "{desc}", "{out}")
        is_located = [each["operator"] for each in report.get("group", [])] == operators
        check(
            is_located and report["cause"] is None and is_small(report),
            f"{fault} in {name}",
            report,
        )

    print("== A fault that the outputs hide, and the cost on MobileNetV2")
    report = with_fault(every["vww_int8"], "rescale-rounds-once")
    check(report["outputs"] == "identical" and report["operator"] == "RESCALE", "vww_int8", report)
    for fault in ["conv-pads-with-zero", "rescale-rounds-once", "mul-truncates"]:
        report = with_fault(every["mobilenet_v2_int8"], fault)
        check(report["cause"] == fault and report["vendor_runs"] <= 15, fault, report)

    print("== No false alarm with Arm's model")
    model = next(arguments.environment.resolve().glob("**/tosa_tools/bin/tosa_reference_model"))
    schema = next(arguments.environment.resolve().glob("**/tosa.fbs"))
    arm = ["env", "PATH=", "OMP_NUM_THREADS=1", model, "--operator_fbs", schema]
    for name, path in chosen.items():
        if name != "stateful_variable":  # Arm's model cannot run it.
            report = compare(path, *arm, "--test_desc", "{desc}", "--output_dir", "{out}")
            check(report["status"] == "valid" and report["unexamined"] == 0, name, report)


if __name__ == "__main__":
    main()
