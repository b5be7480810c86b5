"""`smprobe time`: builds typed PTX as a probe, and keeps the kernels that are worth timing.

What goes wrong is told in terms of the user's text, and never of the probe file that is made here.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence

from gen import build, files, probe
from gen.cache import Record
from gen.errors import EXIT_BAD_INPUT, InputError, UserError, message
from gen.outcome import Outcome
from gen.ptx import BITS, PLACE
from gen.request import Request
from gen.step import Step
from gen.toolchain import Toolchain

_PROBE = os.path.join(files.TEMPLATES, "typed.ini")
_MOST_REGISTERS = 128  # with which an SM holds the 16 warps of templates/typed.ini
# What all chains together may hold, which leaves room for the frame and for intermediate values.
_CHAIN_REGISTERS, _CHAIN_PREDICATES = 80, 4
# A loop that outgrows the nearest instruction cache pays for that in each iteration, which would
# tilt the slope. No longer loop than the bundled forms' is timed, unless a slope needs it.
_SHORT_LOOP_BYTES = 4608
# The compiler has several ways to do the same, so a long step may lack this share of instructions.
_LOST_SHARE, _LOST_INSTRUCTIONS = 0.2, 0.5
_MOVES = ("MOV", "UMOV", "IMAD.MOV", "IMAD.U32", "R2UR", "CS2R", "PRMT")
_KEEP_ALIVE = 'see docs/instructions.md, "Keeping a chain alive"'


def _parallel_chains(step: Step) -> int:
    def registers(names: Iterable[str]) -> int:
        return sum((BITS[step.types[name]] + 16) // 32 for name in names)

    predicates = sum(step.types[name] == "pred" for name in step.carried)
    room = _CHAIN_REGISTERS - registers(step.inputs)
    fits = (n for n in (8, 4) if n * predicates <= _CHAIN_PREDICATES)
    return next((n for n in fits if n * registers(step.carried) <= room), 2)


def _columns(step: Step) -> dict[str, object]:
    """The parameters of templates/typed.ptx."""

    def mask(names: Iterable[str]) -> int:
        return sum(1 << int(name[1:]) for name in set(names))

    def of_width(bits: int) -> int:
        return mask(name for name, kind in step.types.items() if BITS[kind] == bits)

    result = step.types[step.carried[0]] if step.carried else "none"
    return {
        "type": "16x2" if result.endswith("16x2") else result,
        "parallel": _parallel_chains(step),
        "operands": mask(step.types).bit_length(),
        "preds": of_width(1),
        "halves": of_width(16),
        "words": of_width(32),
        "doubles": of_width(64),
        "inputs": mask(step.inputs),
        "carried": mask(step.carried),
        "unread": mask(step.unread),
        "floats": mask(n for n, kind in step.types.items() if kind in ("f32", "tf32", "f64")),
        "lane_masks": mask(step.lane_masks),
        "pointers": mask(step.pointers),
        "in_shared": mask(name for name, space in step.cells.items() if space == "shared"),
        "in_global": mask(name for name, space in step.cells.items() if space == "global"),
        "chase": step.chase,
        "pointer_bits": max((BITS[step.types[name]] for name in step.pointers), default=32),
        "cell_bytes": step.cell_bytes,
        "steer": "alu" if step.is_sum else "",
        "lone_guard": int(step.code.startswith("@t_guard") and step.code.count(";") == 1),
        "note": "; ".join(step.notes),
        "step": step.text,
        "code": step.code,
    }


def _write_probe(step: Step, folder: str) -> str:
    columns = _columns(step)
    cells = (str(cell).replace("|", "\\|") for cell in columns.values())
    table = f"[cases]\ncolumns = {' | '.join(columns)}\ntyped = {' | '.join(cells)}\n"
    path = os.path.join(folder, "typed.ini")
    files.write_atomically(path, (files.read_text(_PROBE) + table).encode())
    return path


def _assembler_refusal(step: Step, cause: str, arch: str) -> InputError:
    remedies = ["the PTX ISA manual has each instruction's syntax and its architectures"]
    if "mismatch" in cause or "Unknown symbol" in cause:
        remedies = [
            "operands are %0, %1, ..., and each has one type wherever it stands; see --type.",
            "If the result's type is not the source's, add a partner that leads back to %0, as in",
            "'setp.lt.f32 %3, %0, %1; selp.f32 %0, %1, %2, %3;'",
        ]
    cause = f"the assembler refuses this for {arch}: {cause}"
    return InputError(PLACE, cause, f"| {step.text}", *remedies)


def _folded(step: Step, cause: str, *remedies: str) -> UserError:
    cause = f"the compiler folded this, wholly or in part, so it cannot be timed: {cause}"
    return UserError(message(PLACE, cause, f"| {step.text}", *remedies, _KEEP_ALIVE))


def _no_chain(step: Step, outcome: Outcome) -> UserError:
    """Why too few loops passed their proof."""
    records = (outcome.records[kernel.name] for kernel in outcome.kernels)
    problem = next((each for record in records for each in record.problems), None)
    if problem and problem.kind != "size":
        remedy = "let %0 be another operand, or add a partner that it cannot be merged with"
        if step.text.startswith("st."):
            remedy = "of plain stores to one cell only the last stays: write st.volatile"
        return _folded(step, problem.cause, remedy)
    cause = problem.cause if problem else f"it needs more than {_MOST_REGISTERS} registers"
    return UserError(message(PLACE, f"this step is too large to time: {cause}", f"| {step.text}"))


def _two_lengths(outcome: Outcome, chains: int, isolated: bool = False) -> list[tuple[int, Record]]:
    """The two longest loops that are short enough, with their steps; or else none."""
    built = [
        (int(kernel.scope["STEPS"]), record)
        for kernel, record in outcome.verified()
        if (kernel.scope["CHAINS"], kernel.scope["ISOLATED"]) == (chains, isolated)
        and (isolated or int(record.facts["registers"]) <= _MOST_REGISTERS)
    ]
    short = sum(int(record.facts["loop_bytes"]) <= _SHORT_LOOP_BYTES for _, record in built)
    return built[: max(short, 2)][-2:] if len(built) >= 2 else []


def _per_step(lengths: Sequence[tuple[int, Record]]) -> dict[str, float]:
    """The mnemonics that one more step adds, without the volatile accesses that isolate it."""
    (few, shorter), (many, longer) = lengths
    added: Counter[str] = Counter()
    for sign, record in ((1, longer), (-1, shorter)):
        for mnemonic, count in (
            pair.split("=") for pair in str(record.facts["opcodes"]).split(";")
        ):
            if mnemonic[0].isupper() and mnemonic != "NOP" and not mnemonic.endswith("STRONG.SYS"):
                added[mnemonic] += sign * int(count)
    return {mnemonic: count / (many - few) for mnemonic, count in added.items() if count}


def _check_whole(step: Step, isolated: dict[str, float], chained: dict[str, float]) -> None:
    """A step in the chain must have the work of one that can share nothing with its neighbours."""
    needed = {name: count for name, count in isolated.items() if not name.startswith(_MOVES)}
    # A loop's ends add a fraction of an instruction to each step.
    missing = [name for name in needed if needed[name] >= 1 and chained.get(name, 0) < 0.25]
    for load in (name for name in missing if name.startswith(("LDG", "LD."))):
        remedy = "a load is narrowed to the words that are used: use them all"
        raise _folded(step, f"its {load} is not in the chain", remedy)
    whole, kept = sum(needed.values()), sum(chained.values())
    if whole - kept >= max(_LOST_INSTRUCTIONS, _LOST_SHARE * whole):
        cause = f"a step has {whole:.0f} instructions alone, and {kept:.0f} in the chain"
        remedy = "work on an operand that never changes is done once: put %0 or a constant there"
        raise _folded(step, cause + f", with no {', '.join(missing)}" * bool(missing), remedy)


def build_step(step: Step, tools: Toolchain, arch: str, out: str) -> Outcome:
    """Builds into `out`. The outcome has two lengths of one chain, and mostly two of several."""
    request = Request(probe.load(_write_probe(step, out)), "", [[]])
    (outcome,) = build.build([request], tools, arch, out)
    if outcome.failure and outcome.failure.exit_code == EXIT_BAD_INPUT:
        raise _assembler_refusal(step, outcome.failure.cause, arch)
    if outcome.failure:
        error = UserError(outcome.failure.message)
        error.exit_code = outcome.failure.exit_code
        raise error
    chain, isolated = _two_lengths(outcome, 1), _two_lengths(outcome, 1, isolated=True)
    if not chain or not isolated:
        raise _no_chain(step, outcome)
    chained = _per_step(chain)
    if sum(chained.values()) < _LOST_INSTRUCTIONS:
        raise _folded(step, "more copies give no more instructions")
    _check_whole(step, _per_step(isolated), chained)
    timed = chain + _two_lengths(outcome, _parallel_chains(step))
    outcome.records = {record.kernel: record for _, record in timed}
    return outcome
