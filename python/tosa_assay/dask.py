"""Runs a suite on a Dask cluster. It needs the extra: pip install 'tosa-assay[dask]'.

Each task runs one shard of `assay suite` and sends back its journal. The client joins those and
resumes from them, so `assay` itself writes the results and the JUnit file.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from distributed import Client

from ._programs import FOLDER, Report, assay, flags
from .errors import Error, UnsupportedError

if TYPE_CHECKING:
    from ._native import StrPath

# Shards of unequal length even out, and a lost worker takes little with it.
_SHARDS_PER_THREAD = 8
_LEAST_SHARDS = 16
_EMPTY_SHARD = f"{2**31 - 1}/{2**31 - 1}"


def _journal_of(command: list[str], shard: str) -> tuple[bytes, bytes]:
    """Runs a shard. Gives its journal's first line, which names the run, and then the results."""
    with tempfile.TemporaryDirectory() as scratch:
        journal = Path(scratch) / "journal"
        assay(*command, *flags({"shard": shard, "journal": journal, "threads": 1}))
        with journal.open("rb") as lines:
            return lines.readline(), lines.read()


@contextmanager
def _finished(client: Any, folder: StrPath, options: list[str]) -> Iterator[list[str]]:
    """Runs every test on the cluster, and gives the command that reports on them."""
    command = ["suite", str(Path(folder).absolute()), *options]
    heading, _ = _journal_of(command, _EMPTY_SHARD)  # This also finds a bad option at once.
    count = max(_LEAST_SHARDS, _SHARDS_PER_THREAD * sum(client.nthreads().values()))
    tasks = [
        client.submit(_journal_of, command, f"{k}/{count}", pure=False) for k in range(1, count + 1)
    ]
    try:
        results = [lines for _, lines in client.gather(tasks)]
    finally:
        client.cancel(tasks)
    with tempfile.TemporaryDirectory() as scratch:
        journal = Path(scratch) / "journal"
        journal.write_bytes(heading + b"".join(results))
        yield [*command, *flags({"journal": journal, "resume": True})]


def suite(
    client: Client,
    folder: StrPath,
    *,
    junit: StrPath | None = None,
    html: StrPath | None = None,
    **options: Any,
) -> Report:
    """Like tosa_assay.suite(). Each worker needs this package, the vendor, and the same folder."""
    with _finished(client, folder, flags(options)) as command:
        return assay(*command, *flags({"junit": junit, "html": html}))


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tosa_assay.dask",
        description="Runs `assay suite` on a Dask cluster. Other options go to that command.",
        allow_abbrev=False,
    )
    parser.add_argument("folder", metavar="DIR", help="the suite, which each worker must see too")
    parser.add_argument("--scheduler", required=True, metavar="ADDRESS")
    parser.add_argument("--junit", metavar="FILE")
    parser.add_argument("--html", metavar="FILE")
    parser.add_argument("--json", action="store_true")
    own, options = parser.parse_known_args()
    outputs = flags({"junit": own.junit, "html": own.html, "json": own.json})
    try:
        with Client(own.scheduler) as client, _finished(client, own.folder, options) as command:
            return subprocess.run([FOLDER / "assay", *command, *outputs]).returncode
    except (Error, OSError) as error:
        print(error, file=sys.stderr)
        return 5 if isinstance(error, UnsupportedError) else 3


if __name__ == "__main__":
    sys.exit(main())
