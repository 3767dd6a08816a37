"""Signals, full disks, forks, threads and compilation caches, each in real processes."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

import rational_kernels as rk
import svm
import wfst
from tests.support import scenarios

pytest.importorskip("resource", reason="needs POSIX signals and limits")

PATIENCE = 15  # seconds: far more than stopping takes, and far less than the jobs


@contextmanager
def started(*arguments, **environment):
    command = [sys.executable, scenarios.__file__, *map(str, arguments)]
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=variables, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(process, status=0):
    output, _ = process.communicate(timeout=600)
    assert process.returncode == status
    return output


@pytest.fixture(scope="module")
def expected():
    return scenarios.everyday_work()


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with started("interrupted", tmp_path_factory.mktemp("interrupted")) as process:
        yield process


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("job", scenarios.LONG_JOBS)
def test_ctrl_c_stops_a_long_job(runner, job, n_jobs):
    print(json.dumps([job, n_jobs]), file=runner.stdin, flush=True)
    assert runner.stdout.readline() == "started\n"
    time.sleep(0.7)
    sent = time.perf_counter()
    runner.send_signal(signal.SIGINT)
    if not select.select([runner.stdout], [], [], PATIENCE)[0]:
        runner.kill()
    assert runner.stdout.readline() == "interrupted, leaving 1 thread\n"
    print(f"{job} on {n_jobs}: stopped in {time.perf_counter() - sent:.3f} s")


@pytest.mark.parametrize("what", ["model", "gram"])
def test_a_full_disk_or_a_kill_leaves_the_old_file_whole(what, tmp_path):
    path = tmp_path / "old"
    path.write_bytes(b"the old file")
    with started("write_until_full", what, "error", path) as process:
        assert f"File too large: '{path}'" in output_of(process)
    assert list(tmp_path.iterdir()) == [path]
    with started("write_until_full", what, "kill", path) as process:
        output_of(process, -signal.SIGXFSZ)
    assert [part.stat().st_size for part in tmp_path.glob(".old.*.part")] == [5000]
    assert path.read_bytes() == b"the old file"


def test_from_several_threads_and_after_a_fork(expected):
    with started("threads_then_forks") as process:
        np.testing.assert_allclose(json.loads(output_of(process)), [expected] * 10, rtol=1e-9)


def test_a_cold_cache_serves_several_processes_and_then_spares_the_next(expected, tmp_path):
    with ExitStack() as stack:
        racing = [stack.enter_context(started("work", NUMBA_CACHE_DIR=tmp_path)) for _ in range(2)]
        reports = [json.loads(output_of(process)) for process in racing]
    assert any(report["compiled"] for report in reports)
    with started("work", NUMBA_CACHE_DIR=tmp_path) as process:
        reports.append(json.loads(output_of(process)))
    assert reports[-1]["compiled"] == []
    np.testing.assert_allclose([report["results"] for report in reports], [expected] * 3, rtol=1e-9)


def test_an_install_with_no_writable_cache_folder(expected, tmp_path):
    """Root may write anywhere, so a plain file stands wherever a cache folder could."""
    for source in (Path(package.__file__).parent for package in (rk, svm, wfst)):
        shutil.copytree(
            source, tmp_path / source.name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for folder in {file.parent for file in tmp_path.rglob("*.py")}:
        (folder / "__pycache__").touch()
    blocked, files = tmp_path / "svm" / "__pycache__", set(tmp_path.rglob("*"))
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    with started("work", PYTHONPATH=tmp_path, **homes) as process:
        report = json.loads(output_of(process))
    assert Path(report["source"]).is_relative_to(tmp_path) and report["compiled"]
    assert set(tmp_path.rglob("*")) == files
    np.testing.assert_allclose(report["results"], expected, rtol=1e-9)
