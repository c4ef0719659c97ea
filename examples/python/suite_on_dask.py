"""Writes a small suite, and runs it on a Dask cluster of two local processes."""

import tempfile
from pathlib import Path

from distributed import Client

import tosa_assay
import tosa_assay.dask

if __name__ == "__main__":
    # For a real cluster: Client("tcp://scheduler:8786"), and a folder that its workers share.
    local = Client(
        n_workers=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with local as client, tempfile.TemporaryDirectory() as scratch:
        suite = Path(scratch) / "suite"
        written = tosa_assay.generate(suite, operators=["add", "rescale"], profile="INT")
        report = tosa_assay.dask.suite(client, suite, junit=Path(scratch) / "results.xml")
    print(report["passed"], "of", written["tests"], "tests passed")
    assert report["passed"] == written["tests"]
