"""One job of a .sass template from text to verdicts: what a worker process does."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator

from gen import chain, decoder, files, limits, listing, region, verify, written
from gen.cache import Facts, Record
from gen.decoder import KernelCode
from gen.dependencies import Dependencies
from gen.jobs import Job
from gen.kernels import Kernel
from gen.nvdisasm import INSTRUCTION_BYTES
from gen.probe import Probe
from gen.sass_source import SassSource, TrialSource
from gen.sass_writer import SassWriter
from gen.source import Instance
from gen.toolchain import Toolchain
from gen.verify import Problem
from gen.worker import Module
from gen.written import WrittenKernel

_UNPAIRED = Problem(
    "clocks",
    0,
    "the kernel needs one TIMED_BEGIN, and after it one TIMED_END",
    "mark one timed part; other roles take UNTIMED_BEGIN and UNTIMED_END",
)


def _prove(probe: Probe, kernel: Kernel, code: WrittenKernel) -> tuple[Facts, list[Problem], str]:
    """The facts, the problems and the whole listing."""
    reads = written.clock_reads(code)
    if len(reads) != 2 or not any(loop.last == reads[1] - 1 for loop in code.loops):
        return {}, [_UNPAIRED], code.listing(0, code.offsets[-1], listing.TIMED_LINES)
    timed = written.between_clocks(code, *reads)
    problems = verify.check_timed(timed, kernel.inside, probe.allow, is_written=True)
    problems += verify.check_outside(timed, kernel.outside)
    start, end = code.offsets[reads[0]], code.offsets[reads[1]] + INSTRUCTION_BYTES
    inside = code.listing(start, end, listing.TIMED_LINES)
    whole = listing.around_timed(
        code.listing(0, start, listing.UNTIMED_LINES),
        inside,
        code.listing(end, code.offsets[-1], listing.UNTIMED_LINES),
    )
    if probe.listing == "none":
        inside = listing.NOT_KEPT
    elif probe.listing != "all":
        lines = listing.LOOP_LINES if probe.listing == "loop" else listing.TIMED_LINES
        inside = code.listing(start, end, lines, is_bare=probe.listing == "opcodes")
    loops = (f"{code.loop_offset(loop)}:{loop.size_bytes}" for loop in timed.other_loops)
    facts: Facts = {
        **timed.sizes(),
        "registers": code.registers,
        "spill_bytes": 0,
        "opcodes": verify.opcode_counts(timed, kernel.inside),
        "loops": ";".join(loops),
        "sass": inside,
    }
    return facts, problems, whole


def _prove_chain(
    wanted: chain.Chain, code: WrittenKernel, cubin: bytes, folder: str
) -> tuple[Facts, list[Problem]]:
    """Data flow needs each copy of a repeat, so this goes the way of a compiled kernel."""
    if code.offsets[-1] > limits.REPEAT_COPIES * INSTRUCTION_BYTES:
        cause = f"[chain] follows at most {limits.REPEAT_COPIES} instructions"
        return {}, [Problem("size", wanted.line, cause, "shorten the kernel, or remove [chain]")]
    path = os.path.join(folder, "chain.cubin")
    files.write_atomically(path, cubin)
    kernel = KernelCode(code.spelled_out(), decoder.describe(path)[0])
    reads = [code.offsets[index] // INSTRUCTION_BYTES for index in written.clock_reads(code)]
    timed = region.between_clocks(kernel, reads)
    problems = chain.check(timed, wanted)
    return {} if problems else {"opcodes": chain.opcode_counts(timed, wanted)}, list(problems)


def _prove_trial(code: WrittenKernel) -> tuple[Facts, list[Problem], str]:
    problems = [Problem("loop", 0, "the trial has a loop", "")] if code.loops else []
    return {}, problems, code.listing(0, code.offsets[-1], listing.TIMED_LINES)


def build_modules(job: Job, source: SassSource, tools: Toolchain, folder: str) -> Iterator[Module]:
    """A module for each kernel, with `folder` for scratch files."""
    instances = [Instance(unit.kernel.scope) for unit in job.units]
    writer = SassWriter(tools, source, instances, os.path.join(folder, "written"))
    for unit, (code, script, cubin) in zip(job.units, writer.build()):
        if isinstance(source, TrialSource):
            facts, problems, whole = _prove_trial(code)
        else:
            facts, problems, whole = _prove(job.recipe.probe, unit.kernel, code)
        if unit.kernel.chain and not problems:
            counts, problems = _prove_chain(unit.kernel.chain, code, cubin, folder)
            facts |= counts
        facts |= script.facts
        facts["compile_ms"] = round(writer.elapsed_ms * unit.seconds / job.seconds)
        key, sha256 = job.recipe.kernel_key(unit.kernel), hashlib.sha256(cubin).hexdigest()
        record = Record(key, unit.kernel.name, sha256, facts, problems)
        yield Module(cubin, [record], [whole], Dependencies())
