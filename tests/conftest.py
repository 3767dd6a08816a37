import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def _refuse_skip(report):
    """CI installs everything, so a skip there would hide a test that never runs."""
    if report.skipped and os.environ.get("RK_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped although RK_NO_SKIPS is set: {report.longrepr}"
    return report
