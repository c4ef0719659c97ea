"""`pytest --tosa-assay` puts Assay in the place of Arm's `tosa_reference_model`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

from . import tosa_reference_model


class CallCounter:
    """Tests may skip their comparison without failing, so the summary says what Assay ran."""

    def __init__(self) -> None:
        self.reported = tosa_reference_model.calls
        self.calls_by_test: Counter[str] = Counter()

    # The count travels on the report, which pytest-xdist sends from its workers.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        report.tosa_assay_calls = tosa_reference_model.calls - self.reported
        self.reported = tosa_reference_model.calls

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if calls := getattr(report, "tosa_assay_calls", 0):
            self.calls_by_test[report.nodeid] += calls

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        calls, tests = sum(self.calls_by_test.values()), len(self.calls_by_test)
        terminalreporter.write_line(f"tosa-assay: {calls} calls, from {tests} tests")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--tosa-assay", action="store_true", help="use Assay as the module tosa_reference_model"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.tosa_assay:
        tosa_reference_model.install()


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("tosa_assay"):
        tosa_reference_model.install()  # pytest-xdist's workers get their options only now.
        config.pluginmanager.register(CallCounter())
