"""Run `python -m benchmarks [SUITE...]`. Each bench_SUITE.py runs in a process of its own."""

import subprocess
import sys
from pathlib import Path

suites = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
chosen = sys.argv[1:] or suites
if unknown := set(chosen) - set(suites):
    sys.exit(f"no suite named {', '.join(sorted(unknown))}; choose from {', '.join(suites)}")
failed = []
for suite in chosen:
    print(f"\n== {suite}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.bench_{suite}"]).returncode:
        failed.append(suite)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
