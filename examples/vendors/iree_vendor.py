#!/usr/bin/env python3
"""Run one graph on IREE's CPU backend, as a vendor for `assay compare` and `assay suite`.

    python3 -m venv iree && iree/bin/pip install iree-base-compiler iree-base-runtime
    assay compare MODEL --vendor 'iree/bin/python iree_vendor.py {desc} {mlir} {out}'

Further arguments go to iree-compile, such as --iree-llvmcpu-target-cpu=host.
"""

import json
import os
import re
import struct
import subprocess
import sys
import sysconfig
from pathlib import Path

TOOLS = Path(sysconfig.get_path("scripts"))
REJECTED = 2


def run(tool: str, arguments: list[str], code_on_failure: int) -> None:
    """Run one of IREE's programs, and end as it did if it fails."""
    done = subprocess.run(
        [TOOLS / tool, *arguments], capture_output=True, text=True, errors="replace"
    )
    if done.returncode == 0:
        return
    # Assay shows the end of what a vendor prints, and IREE follows its error with much context.
    errors = re.findall(r"error: .*", done.stderr) or done.stderr.splitlines() or [""]
    print(f"{tool}: {errors[0][:300]}", file=sys.stderr, flush=True)
    # The programs' launchers pass a signal on as a negative exit code.
    number = -done.returncode if done.returncode < 0 else 256 - done.returncode
    if number < 32:
        os.kill(os.getpid(), number)
    sys.exit(code_on_failure)


def entry_of(mlir: Path) -> tuple[str, list[str]]:
    """The function's name, and its arguments' types, such as 1x8xbf16."""
    with mlir.open(errors="replace") as lines:
        signature = next(line for line in lines if "func.func @" in line)
    # Tensor names may hold anything, but only within quotes.
    name = re.findall(r'@("[^"]*"|[\w.$-]+)', signature)[0].strip('"')
    arguments = re.sub(r'"(\\.|[^"\\])*"', "", signature).split("->")[0]
    return name, re.findall(r"tensor<([^>]*)>", arguments)


def elements_of(npy: Path) -> bytes:
    """IREE reads no .npy files of bf16 or fp8, so every input goes as raw bytes."""
    contents = npy.read_bytes()
    header_length: int = struct.unpack_from("<H", contents, 8)[0]
    return contents[10 + header_length :]


def main() -> None:
    desc, mlir, out = map(Path, sys.argv[1:4])
    test = json.loads(desc.read_text())
    module = out / "module.vmfb"
    target = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=generic",
    ]
    run("iree-compile", [*target, *sys.argv[4:], str(mlir), "-o", str(module)], REJECTED)

    function, types = entry_of(mlir)
    arguments = ["--device=local-sync", f"--module={module}", f"--function={function}"]
    for number, (file, tensor_type) in enumerate(zip(test["ifm_file"], types)):
        raw = out / f"argument-{number}.raw.bin"
        raw.write_bytes(elements_of(desc.parent / file))
        arguments.append(f"--input={tensor_type}=@{raw}")
    arguments += [f"--output=@{(out / file).with_suffix('.bin')}" for file in test["ofm_file"]]
    run("iree-run-module", arguments, 1)


if __name__ == "__main__":
    main()
