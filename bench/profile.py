"""`smprobe profile` beside Nsight Compute, on a training step, and over a million launches."""

from __future__ import annotations

import csv
import importlib.util
import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.support import PROGRAM, Bench, BenchError, Figure, at_most, plain

PROGRAMS = Path(__file__).with_name("programs")
STALL_METRIC = "smsp__warp_issue_stalled_no_instruction_per_warp_active.pct"
STALLED_SAMPLES = "smsp__pcsamp_warps_issue_stalled_no_instructions"
ALL_SAMPLES = "smsp__pcsamp_sample_count"
FEW_LAUNCHES, MANY_LAUNCHES = 100_000, 1_000_000


def parameters(kernel: str) -> tuple[str, ...]:
    """Of `loop<1024, 4>`, however a tool spells it."""
    return tuple(re.findall(r"\d+", kernel[kernel.index("<") : kernel.index(">")]))


def stall_shares(bench: Bench, kernels: Path) -> Iterator[Figure]:
    if not shutil.which("ncu"):
        yield Figure("the stall shares need ncu", "")
        return
    ncu = ("ncu", "--clock-control", "none")  # by default it locks the card's clocks
    metrics = ",".join((STALL_METRIC, STALLED_SAMPLES, ALL_SAMPLES))
    bench.cost(*ncu, "--csv", "--log-file", "ncu.csv", "--metrics", metrics, kernels)
    lines = (bench.scratch / "ncu.csv").read_text().splitlines()
    theirs: dict[tuple[str, ...], dict[str, float]] = {}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        value = float(row["Metric Value"].replace(",", ""))
        theirs.setdefault(parameters(row["Kernel Name"]), {})[row["Metric Name"]] = value
    bench.cost(PROGRAM, "profile", "--out", "stalls", "--", kernels)
    findings = json.loads((bench.scratch / "stalls/findings.json").read_text())["findings"]
    if not theirs or f"profile.kernel.{len(theirs)}.name" not in findings:
        raise BenchError("the two profilers did not see the same kernels")
    for rank in range(1, len(theirs) + 1):
        name = findings[f"profile.kernel.{rank}.name"]["value"]
        ours = findings[f"profile.kernel.{rank}.no_instruction"].get("value")
        values = theirs[parameters(name)]
        sampled = 100 * values[STALLED_SAMPLES] / values[ALL_SAMPLES]
        for how, wanted in ("counted", values[STALL_METRIC]), ("sampled", sampled):
            apart = None if ours is None else abs(ours - wanted)
            yield at_most(
                f"{name}: stall share, from ncu's {how} {wanted:.1f}%", apart, 5, "points"
            )


def growth(bench: Bench, kernels: Path) -> Iterator[Figure]:
    peaks_mb, table_bytes = [], []
    for launches in FEW_LAUNCHES, MANY_LAUNCHES:
        out = bench.scratch / f"launches{launches}"
        peaks_mb.append(
            bench.cost(PROGRAM, "profile", "--out", out, "--", kernels, launches).peak_mb
        )
        table_bytes.append(sum(table.stat().st_size for table in out.glob("*.csv")))
    with open(out / "launches.csv", newline="") as stream:
        missing = MANY_LAUNCHES - sum(int(row["launches"]) for row in csv.DictReader(stream))
    yield Figure("of a million launches, not recorded", str(missing), "none", missing == 0)
    yield at_most("memory, over that for a tenth of them", peaks_mb[1] / peaks_mb[0], 1.1, "x")
    yield at_most(
        "tables, over those for a tenth of them", table_bytes[1] / table_bytes[0], 1.5, "x"
    )


def overhead(bench: Bench) -> Iterator[Figure]:
    if importlib.util.find_spec("torch") is None:
        yield Figure("the overhead needs PyTorch", "")
        return
    train = [sys.executable, PROGRAMS / "training_step.py"]
    bench.cost(*train, "alone")
    bench.cost(PROGRAM, "profile", "--out", "training", "--", *train, "watched")
    alone, watched = (float((bench.scratch / name).read_text()) for name in ("alone", "watched"))
    yield plain("a warm training step alone", 1e3 * alone, "ms")
    yield at_most("overhead on it", 100 * (watched / alone - 1), 5, "%")


def figures(bench: Bench) -> Iterator[Figure]:
    if not bench.has_gpu:
        yield Figure("it needs a GPU", "")
        return
    kernels = bench.scratch / "fetch_kernels"
    bench.cost("nvcc", "-arch=native", "-o", kernels, PROGRAMS / "fetch_kernels.cu")
    yield from stall_shares(bench, kernels)
    yield from growth(bench, kernels)
    yield from overhead(bench)
