"""What the tests of the report, diff and export share."""

from __future__ import annotations

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SMPROBE = ROOT / "build/san/smprobe"
SHOWCASE = ROOT / "build/san/tests/report/showcase"

# Markup of every format that is written, and then what no format can hold.
MARKUP = "</pre><img src=x onerror=a()>&amp;\"'|`[x](y)*_ \\input{z}$%#~^]]>-->,=é"
HOSTILE = MARKUP + "\n```\n# h\x1b[2J\x01\udcff\uffff"


def smprobe(*arguments: object, **options) -> subprocess.CompletedProcess:
    command = [SMPROBE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def showcase(folder: Path, addition: str = "") -> Path:
    subprocess.run([SHOWCASE, folder, os.fsencode(addition)], check=True)
    return folder


def files_of(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def write_csv(path: Path, header: str, rows: list) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header.split(), *rows])


def write_run(
    folder: Path, probe: str = "mine", card: str = "Invented GPU", kib: int = 8, **more
) -> Path:
    """A run of one probe of the default kind, whose cost doubles above `kib` KiB."""
    folder.mkdir()
    info = {
        "format": 1,
        "date": "2001-02-03T04:05:06Z",
        "device": {"name": card, "arch": "sm_90", "sms": 6, "l2_bytes": 3 << 20},
        "driver": {"cuda": "13.0", "version": None},
        "conditions": [{"when": "start", "throttle_reasons": [], "other_processes": None}],
        "probes": {probe: {"description": "", "status": "measured", "analysis": {}}},
        **more,
    }
    (folder / "run.json").write_text(json.dumps(info))
    sizes = range(1, 17)
    write_csv(
        folder / "kernels.csv",
        "probe kernel params opcodes timed_bytes loop_bytes loop_offset",
        [[probe, f"k{n}", f"N={n}", f"FFMA={n * 64}", n * 1024, n * 1024, 0] for n in sizes],
    )
    cycles = {n: n * 640 * (2 if n > kib else 1) for n in sizes}
    write_csv(
        folder / "samples.csv",
        "kernel placement role trial pass block sm warp iterations start_cycle cycles start_ns",
        [
            [f"k{n}", "alone", "victim", trial, 1, 0, 0, 0, 10, 0, cycles[n] + trial, 0]
            for n in sizes
            for trial in range(5)
        ],
    )
    return folder


def measured(value: object, low: object = None, high: object = None, **more: object) -> dict:
    return {
        "value": value,
        "low": low,
        "high": high,
        "unit": "cycles",
        "status": "measured",
        **more,
    }


def write_findings(path: Path, findings: dict) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    device = {"name": "Invented GPU", "arch": "sm_90", "sms": 6}
    path.write_text(json.dumps({"format": 1, "device": device, "findings": findings}))
    return path


def has_pgfplots() -> bool:
    if shutil.which("pdflatex") is None:
        return False
    return (
        subprocess.run(["kpsewhich", "pgfplots.sty"], capture_output=True, check=False).returncode
        == 0
    )


needs_latex = unittest.skipUnless(has_pgfplots(), "pdflatex with pgfplots is not installed")


def compile_latex(file: Path) -> subprocess.CompletedProcess:
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", file.name]
    return subprocess.run(
        command, cwd=file.parent, capture_output=True, text=True, errors="replace", check=False
    )


class Page(HTMLParser):
    """The tags of a page, and the text that a reader sees."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict]] = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self.text += data


class FolderTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
