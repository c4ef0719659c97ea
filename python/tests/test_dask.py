"""A suite on a Dask cluster of this machine's processes, which listen on loopback only."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client
from graphs import BUILD

import tosa_assay
import tosa_assay.dask

# While `gate` exists, a vendor that finds ten runs before its own says which `assay` started it,
# and waits. It fails ABS, so that the results have some failures to compare.
VENDOR = """
cd "$1"
echo >>runs
while [ -e gate ] && [ "$(wc -l <runs)" -gt 10 ]; do touch "waiting-$PPID"; sleep 0.05; done
"$2" --test_desc "$3" --output_dir "$4" >/dev/null 2>&1 || exit
! grep -q tosa.abs "$5"
"""


@pytest.fixture(scope="module")
def client():
    with Client(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as client:
        yield client


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    tosa_assay.generate(folder, operators=["abs", "clz", "sub"], profile="INT")
    return folder


def without_times(junit):
    return re.sub(r' time="[^"]*"', "", junit.read_text())


def test_a_killed_worker_changes_no_result(client, suite, tmp_path):
    model = BUILD / "bin" / "tosa_reference_model"
    words = ["sh", "-c", VENDOR, "sh", str(tmp_path), str(model), "{desc}", "{out}", "{mlir}"]
    vendor = shlex.join(words)
    alone = tosa_assay.suite(suite, vendor=vendor, junit=tmp_path / "alone.xml")
    assert alone["passed"] > 10
    assert alone["failed"] > 0

    (tmp_path / "runs").unlink()
    (tmp_path / "gate").touch()
    workers = client.run(os.getpid)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(
            tosa_assay.dask.suite, client, suite, vendor=vendor, junit=tmp_path / "cluster.xml"
        )
        while len(list(tmp_path.glob("waiting-*"))) < len(workers) and not running.done():
            time.sleep(0.02)
        assert not running.done(), running.result()
        os.kill(next(iter(workers.values())), signal.SIGKILL)
        (tmp_path / "gate").unlink()
        assert running.result() == alone
    assert without_times(tmp_path / "cluster.xml") == without_times(tmp_path / "alone.xml")


def test_the_tests_run_on_the_workers(client, suite, monkeypatch):
    monkeypatch.setenv("ON_THE_CLIENT", "1")
    vendor = """sh -c 'test -z "$ON_THE_CLIENT" || echo here; exit 1'"""
    report = tosa_assay.dask.suite(client, suite, vendor=vendor, operators="clz")
    assert {failure["detail"] for failure in report["failures"]} == {"it exited with 1"}


def test_a_vendor_that_cannot_start_is_an_error(client, suite):
    with pytest.raises(tosa_assay.UnusableError, match="cannot start it"):
        tosa_assay.dask.suite(client, suite, vendor="./no-such-program")


def test_the_command_line_gives_the_same_report(client, suite, tmp_path):
    command = [sys.executable, "-m", "tosa_assay.dask", suite, "--json", "--operators", "sub"]
    command += ["--html", tmp_path / "suite.html"]
    done = subprocess.run([*command, "--scheduler", client.scheduler.address], capture_output=True)
    assert done.returncode == 0
    assert json.loads(done.stdout) == tosa_assay.suite(suite, operators="sub")
    assert "SUB" in (tmp_path / "suite.html").read_text()
