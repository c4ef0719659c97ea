"""The `assay` command. It stands outside the package, so that it starts without importing that."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = str(Path(__file__).parent / "tosa_assay" / "bin" / "assay")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execv(program, [program, *sys.argv[1:]])
