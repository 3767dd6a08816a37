"""Wall time of `rk --help`, and of `rk demo` with an empty and a filled compilation cache."""

import os
import subprocess
import sys
import tempfile
import time


def run(folder, *arguments):
    """The seconds that a fresh process takes, and what it prints."""
    started = time.perf_counter()
    finished = subprocess.run(
        [sys.executable, "-m", "rational_kernels", *arguments],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": os.path.join(folder, "cache")},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - started, finished.stdout


def main():
    with tempfile.TemporaryDirectory() as folder:
        cold, first_output = run(folder, "demo")
        warm, later_output = min(run(folder, "demo") for _ in range(3))
        assert first_output == later_output
        usage, _ = min(run(folder, "--help") for _ in range(5))
    for name, seconds, limit in (
        ("rk demo, compiling", cold, 45),
        ("rk demo, compiled", warm, 5),
        ("rk --help", usage, 0.5),
    ):
        print(f"{name:44} {seconds:7.2f} s   (aim: under {limit} s)")


if __name__ == "__main__":
    main()
