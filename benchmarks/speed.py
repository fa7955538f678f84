"""`verify` beside the peer and the hinge baseline, in one run. Needs a quiet POSIX machine."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import scribe_cli

from .common import DATA, show

SCRIBE = [sys.executable, "-m", "scribe_cli"]
COLUMNS = sorted((DATA / "isaiah").glob("*.jpg"))
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
PEER = """
import runpy, sys, types
options = types.SimpleNamespace(sharpness_factor=10, bordersize=3, show_images=False, is_binary=False)
hinge = runpy.run_path(sys.argv[1])["Hinge"](options)
for file in sys.argv[2:]:
    hinge.get_hinge_features(file)
"""
API = "import sys, scribe_cli; scribe_cli.verify(sys.argv[2:], sys.argv[1], 'A', sidecars=False, jobs=1)"
# A child starts with its parent's peak memory, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000, code)
"""


def timed(*command: object, repeats: int = 1, code: int = 0, env: dict[str, str] | None = None) -> tuple[float, float]:
    """The median seconds, and the peak megabytes of the largest process."""
    runs = []
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-c", MEASURE, *map(str, command)],
            capture_output=True,
            env=os.environ | (env or {}),
            check=True,
        )
        runs.append(tuple(map(float, done.stdout.split())))
        assert runs[-1][2] == code, command
    return statistics.median(run[0] for run in runs), max(run[1] for run in runs)


def report(name: str, figures: tuple[float, float]) -> None:
    show(name, "{:.2f} s, {:.0f} MB".format(*figures))


def per_column(command: list[object], columns: list[Path]) -> float:
    """Without the imports: the difference between a run on many columns and a run on one."""
    many, one = (timed(*command, *each, env=ONE_THREAD)[0] for each in (columns, columns[:1]))
    return (many - one) / (len(columns) - 1)


def main(peer: str | None = None) -> None:
    questioned = COLUMNS[1::4]
    compileall.compile_dir(Path(scribe_cli.__file__).parent, quiet=1)  # as pip does, and did for the peer's libraries
    with tempfile.TemporaryDirectory() as folder:
        hands, profile = Path(folder, "hands.csv"), Path(folder, "profile.scribe")
        report("--help", timed(*SCRIBE, "--help", repeats=5))
        rows = [f"{file},{'AB'[int(file.stem[-2:]) > 27]}\n" for file in COLUMNS if file not in questioned]
        hands.write_text("path,scribe\n" + "".join(rows), encoding="utf-8")
        verify = [*SCRIBE, "verify", "--hands", profile, "--claim", "A", "--no-sidecars", "--jobs", "1"]
        for recipe in ("hinge-svm", "default"):
            report(
                f"enroll {recipe}, {len(rows)} transcribed columns",
                timed(*SCRIBE, "enroll", hands, "--recipe", recipe, "-o", profile),
            )
            report(f"verify {recipe}, cold", timed(*verify[:-2], questioned[5], repeats=5))
            report(f"verify {recipe}, cold, on one core", timed(*verify, questioned[5], repeats=5))
            show(f"verify {recipe}, in a batch", f"{per_column(verify, questioned):.3f} s a column on one core")
        report("verify, cold, with a transcription", timed(*verify[:-3], questioned[5], repeats=3))
        report(
            "verify with a PDF report", timed(*verify[:-2], questioned[5], "--report", Path(folder, "r.pdf"), repeats=3)
        )
        show("  size of the PDF", f"{Path(folder, 'r.pdf').stat().st_size / 1e6:.1f} MB")
        show(
            "scribe_cli.verify, in a batch",
            f"{per_column([sys.executable, '-c', API, profile], questioned):.3f} s a column",
        )
    if peer:
        report("peer, cold", timed(sys.executable, "-c", PEER, peer, questioned[5], repeats=3))
        show(
            "peer, in a batch",
            f"{per_column([sys.executable, '-c', PEER, peer], questioned):.3f} s a column on one core",
        )
