"""Runs the CUDA programs on one module, and traces their complaints back to the template."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple

from gen import dependencies, files, flags, limits, readings
from gen.dependencies import Dependencies
from gen.errors import InputError, Place, ToolchainError, shorten
from gen.readings import Readings
from gen.source import Instance, Source
from gen.toolchain import Toolchain

_CUDA_ERROR = re.compile(
    r"^(.+?)(?:\(([0-9]+)\)|:([0-9]+)(?::[0-9]+)?): (?:fatal |catastrophic )?error[^:\n]*: (.*)",
    re.MULTILINE | re.IGNORECASE,
)
_PTX_ERROR = re.compile(r"^ptxas [^,\n]*, line ([0-9]+); (?:error|fatal) *: (.*)", re.MULTILINE)
_PTX_PLACE = re.compile(r"\.loc\s+([0-9]+) ([0-9]+) [0-9]+(?:.*inlined_at ([0-9]+) ([0-9]+))?")
_NO_HOST_COMPILER = re.compile(r"nvcc fatal|unsupported \w+ version|: not found$|cc1plus'", re.M)
_INITIALISER = re.compile(rb"\n\.[^=\n]*=(.*)")
_SOURCE_FOLDER = re.compile(r'^(\s*\.file\s+[0-9]+\s+")[^\n]*/', re.MULTILINE)
_MOST_ERRORS = 5


class Usage(NamedTuple):
    registers: int = 0
    spill_bytes: int = 0  # stored
    static_shared_bytes: int = 0


class Compiled(NamedTuple):
    cubin: bytes
    listing: str
    usage: dict[str, Usage]
    elapsed_ms: float  # in the compilers
    dependencies: Dependencies
    data: list[bytes]  # the initial values of its variables
    readings: dict[str, Readings]


def _usage(report: str) -> dict[str, Usage]:
    def first(pattern: str, text: str) -> int:
        return int(next(iter(re.findall(pattern, text)), 0))

    pieces = re.split(r"Compiling entry function '([^']+)'", report)
    patterns = (r"Used ([0-9]+) reg", r"([0-9]+) bytes spill stores", r"([0-9]+) bytes smem")
    return {
        name: Usage(*(first(pattern, text) for pattern in patterns))
        for name, text in zip(pieces[1::2], pieces[2::2])
    }


def run(tools: Toolchain, command: Sequence[str], folder: str, path: str) -> tuple[bool, str, str]:
    """Runs a CUDA program for the template `path`: whether it succeeded, and its two outputs."""
    program, *arguments = command
    try:
        done = subprocess.run(
            [tools.paths[program], *arguments],
            cwd=folder,
            env=flags.environment(folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.COMPILE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        cause = f"{program} took more than the limit of {limits.COMPILE_SECONDS} s"
        raise InputError(Place(path), cause, "lower the repeat counts") from None
    except OSError as error:
        raise ToolchainError(f"{tools.paths[program]}: {error.strerror}") from None
    if done.returncode < 0:
        remedy = "it may have run out of memory"
        raise ToolchainError(f"{program} was ended by signal {-done.returncode}\n  {remedy}")
    out, err = (data.decode(errors="replace") for data in (done.stdout, done.stderr))
    return done.returncode == 0, out, err


def cuda_errors(report: str) -> list[tuple[str, int, str]]:
    """The file, line and cause of each error that nvcc reported, unless nvcc itself is at fault."""
    if _NO_HOST_COMPILER.search(report):
        remedy = "nvcc needs a C++ compiler that it supports; NVCC_CCBIN names one"
        raise ToolchainError(f"nvcc does not work: {shorten(report.strip(), 300)}\n  {remedy}")
    return [(file, int(a or b), text) for file, a, b, text in _CUDA_ERROR.findall(report)]


class Compiler:
    """Builds one module in an empty `folder`."""

    def __init__(
        self, tools: Toolchain, source: Source, instances: Sequence[Instance], folder: str
    ) -> None:
        self.tools = tools
        self.source = source
        self.instances = instances
        self.folder = folder
        self.arch = f"-arch={instances[0].scope['target']}"
        self.entry_flags: list[str] = []

    def run(self, program: str, *arguments: str) -> tuple[bool, str, str]:
        return run(self.tools, [program, *arguments], self.folder, self.source.path)

    def _nvcc(self, *extra: str) -> None:
        arguments = [self.arch, *self.source.flags.nvcc, *extra, "-ptx", "-o", "module.ptx"]
        ok, out, err = self.run("nvcc", *arguments, "module.cu")
        # nvcc has the assembler look over its PTX; _ptxas meets the same fault, and traces it.
        if ok or _PTX_ERROR.search(out + err):
            self._finish_ptx()
            return
        raise self._refusal(cuda_errors(out + err), out + err)

    def _finish_ptx(self) -> None:
        path = os.path.join(self.folder, "module.ptx")
        ptx = files.read_bytes(path).decode("latin-1")
        if ".file" in ptx:  # under -lineinfo; a run folder may keep the cubin, and names no path
            ptx = _SOURCE_FOLDER.sub(r"\1", ptx)
        ptx, self.entry_flags = self.source.finish_ptx(ptx, self.instances[0].scope)
        files.write_atomically(path, ptx.encode("latin-1"))

    def _number_readings(self) -> dict[str, Readings]:
        path = os.path.join(self.folder, "module.ptx")
        ptx = files.read_bytes(path).decode("latin-1")
        ptx, found = readings.number_module(ptx, self.source.last_stamp)
        files.write_atomically(path, ptx.encode("latin-1"))
        return found

    def _ptxas(self) -> tuple[bool, str]:
        options = [self.arch, *self.source.flags.ptxas, *self.entry_flags, "-v"]
        ok, out, err = self.run("ptxas", *options, "-o", "module.cubin", "module.ptx")
        return ok, out + err

    def _cuda_lines(self) -> list[int]:
        """For each line of the PTX, the line of module.cu that led to it."""
        ptx = files.read_bytes(os.path.join(self.folder, "module.ptx")).decode(errors="replace")
        ours = re.findall(r'\.file\s+([0-9]+)\s+"[^"]*\bmodule\.cu"', ptx)
        lines, current = [], 0
        for text in ptx.split("\n"):
            for file, line, caller_file, caller_line in _PTX_PLACE.findall(text):
                if file in ours or caller_file in ours:
                    current = int(line if file in ours else caller_line)
            lines.append(current)
        return lines

    def _assembler_refusal(self, report: str) -> InputError:
        errors = [(int(line), text) for line, text in _PTX_ERROR.findall(report)]
        if errors and self.source.language == "cu":  # the fault is in an asm statement
            self._nvcc("-lineinfo")
            lines = self._cuda_lines()
            again = _PTX_ERROR.findall(self._ptxas()[1])
            errors = [(lines[min(int(line), len(lines)) - 1], text) for line, text in again]
        name = f"module.{self.source.language}"
        return self._refusal([(name, line, text) for line, text in errors], report)

    def _refusal(self, errors: list[tuple[str, int, str]], report: str) -> InputError:
        places = self.source.places(self.instances)
        causes: dict[Place, str] = {}
        for file, line, text in errors:
            if file == f"module.{self.source.language}":
                place = self.source.blame(places, line)
            else:
                place = Place(self.source.flags.resolve(file), line)
            causes.setdefault(place, shorten(text, 300))
        if not causes:
            told = [line for line in report.splitlines() if line and "ptxas info" not in line]
            told = [shorten(line, 300) for line in told[:_MOST_ERRORS]]
            return InputError(Place(self.source.path), "it does not compile", *told)
        (place, cause), *others = list(causes.items())[:_MOST_ERRORS]
        return InputError(
            place, cause, self.source.quote(place), *(f"{at}: {text}" for at, text in others)
        )

    def build(self) -> Compiled:
        try:
            text = self.source.module(self.instances)
        except InputError:
            self.source.places(self.instances)  # fails likewise, but knows the line
            raise
        with open(os.path.join(self.folder, f"module.{self.source.language}"), "wb") as file:
            file.write(files.encode(text))
        started = time.monotonic()
        if self.source.language == "cu":
            self.source.flags.make_links(self.folder)
            self._nvcc(*dependencies.PTX_LIST_FLAGS)
        found = self._number_readings()
        ok, report = self._ptxas()
        if not ok:
            raise self._assembler_refusal(report)
        elapsed_ms = (time.monotonic() - started) * 1000
        ok, listing, err = self.run("nvdisasm", "-c", "-ndf", "module.cubin")
        if not ok:
            raise ToolchainError(
                f"{self.tools.paths['nvdisasm']} cannot read the cubin: {shorten(err.strip(), 200)}"
                f"\n  use an nvdisasm of CUDA {self.tools.versions['ptxas']} or later"
            )
        cubin = files.read_bytes(os.path.join(self.folder, "module.cubin"))
        scratch = os.fsencode(os.path.realpath(self.folder))  # -G notes where nvcc ran
        cubin = cubin.replace(scratch, b".".ljust(len(scratch), b"/"))
        data = _INITIALISER.findall(files.read_bytes(os.path.join(self.folder, "module.ptx")))
        read = dependencies.read(self.folder, f"module.{self.source.language}", self.source.flags)
        return Compiled(cubin, listing, _usage(report), elapsed_ms, read, data, found)
