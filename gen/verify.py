"""The proof: checks of a timed region against what its probe file asked for."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gen.expect import Expectation, matches
from gen.nvdisasm import Instruction
from gen.region import Region

FREE_MOVES = 32
# Without [expect]: the compiler may merge this many copies of a body into one instruction.
_COPIES_PER_INSTRUCTION = 4
# What may stand between a clock read and the marked loop: a share of the work, or a few others.
_STRAY_SHARE, _SETUP_INSTRUCTIONS = 0.05, 4
_MOVE_KEYS = ("MOV", "UMOV", "MOV32I", "R2UR", "IMAD.MOV", "IMAD.U32", "CS2R")
_INDIRECT = ("BRX", "BRXU", "JMX", "JMXU")
_LEAVES = ("EXIT", "RET", *_INDIRECT)
_KEEP_ALIVE = 'see docs/templates.md, "Keeping work alive"'
_FOLDED = f"the compiler folded the repeated body; {_KEEP_ALIVE}"


class Problem(NamedTuple):
    """Why a kernel is refused. Kernels whose problems have one `kind` are reported together."""

    kind: str
    line: int  # in the probe file; 0 where no line is to blame
    cause: str
    remedy: str


@functools.cache
def _mnemonic_is_named(mnemonic: str, is_move: bool, opcodes: tuple[str, ...]) -> bool:
    """A move that is spelled as an IMAD or an HFMA2 does not pass for that operation."""
    return matches(mnemonic, (each for each in opcodes if not is_move or matches(each, _MOVE_KEYS)))


def _named(each: Instruction, opcodes: Iterable[str]) -> bool:
    return _mnemonic_is_named(each.mnemonic, each.is_move, tuple(opcodes))


def _count(instructions: Counter[Instruction], opcodes: Sequence[str]) -> int:
    return sum(count for each, count in instructions.items() if _named(each, opcodes))


def _summary(instructions: Counter[Instruction], most: int = 6) -> str:
    by_opcode: Counter[str] = Counter()
    for each, count in instructions.items():
        by_opcode[each.mnemonic if each.is_move else each.opcode] += count
    listed = [f"{count} {opcode}" for opcode, count in by_opcode.most_common(most)]
    return ", ".join(listed + ["..."] * (len(by_opcode) > most)) or "nothing"


def opcode_counts(region: Region, expected: Sequence[Expectation]) -> str:
    """Such as IABS=452;BRA=1. Modifiers show where an expectation names them."""
    keys = sorted((key for each in expected for key in each.opcodes), key=len, reverse=True)
    counts: Counter[str] = Counter()
    for each, count in region.tally(region.span).items():
        key = next((key for key in keys if _named(each, [key])), None)
        disguised_move = key is None and matches(each.mnemonic, keys)
        counts[key or ("MOV" if disguised_move else each.opcode)] += count
    return ";".join(f"{key}={count}" for key, count in counts.most_common())


def clock_problem(reads: int, stamps: int) -> Problem:
    remedy = "mark one timed part, with TIMED_BEGIN and TIMED_END or with two clock reads"
    if reads > 2 + stamps:
        remedy += "; if the compiler copied it, put `#pragma unroll 1` on the loop around it"
    elif reads == 0:
        remedy += ", on a path that can run; or say timed = kernel"
    cause = f"expected {2 + stamps} clock reads in the SASS, found {reads}"
    return Problem("clocks", 0, cause, remedy)


def _check_counts(
    found: Counter[Instruction], expected: Sequence[Expectation], where: str
) -> Iterator[Problem]:
    for each in expected:
        count = _count(found, each.opcodes)
        if each.holds_for(count):
            continue
        if count > each.low:
            remedy = "the compiler made more of them than the probe file says"
        elif count == 0:
            remedy = f"it holds {_summary(found)}; name the opcode as the listing does, or else "
            remedy += _KEEP_ALIVE
        else:
            remedy = _FOLDED
        cause = f"expected {each.amount} {each.key} {where}, found {count}"
        yield Problem(f"count {each.line}", each.line, cause, remedy)


def _check_extras(
    rest: Counter[Instruction], expected: Sequence[Expectation], allow: Sequence[str]
) -> Iterator[Problem]:
    named = [*allow, *(opcode for each in expected for opcode in each.opcodes)]
    extra = Counter({each: count for each, count in rest.items() if not _named(each, named)})
    moves = sum(extra.pop(each) for each in list(extra) if each.is_move)
    line = expected[0].line
    if extra:
        yield Problem(
            "extra",
            line,
            f"the timed region also holds {_summary(extra)}",
            "count them under [expect], name them in allow, or move them out of the timed part",
        )
    if moves > FREE_MOVES and "MOV" not in allow:
        cause = f"the timed region holds {moves} moves, and {FREE_MOVES} are allowed"
        yield Problem("moves", line, cause, "update values in place, or say allow = MOV")


def _ways_out(region: Region, named: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Where control crosses the region's border: the index, how, and what would allow it."""
    span, targets = region.span, region.kernel.targets
    for index in sorted(targets) if "JUMPS" not in named else ():
        lands_inside = span.start <= targets[index][0] <= span.stop
        if lands_inside != (index in span) and region.code[index].opcode not in _INDIRECT:
            verb = "is entered from outside" if lands_inside else "jumps out of itself"
            yield index, verb, "jumps"
    for index, each in enumerate(region.timed, span.start):
        # sm_80 leaves a long loop by a CALL that is only a branch.
        is_call = each.opcode == "CALL" and index not in targets
        if (is_call or each.opcode in _LEAVES) and not matches(each.mnemonic, named):
            yield index, "calls out of itself" if is_call else "is left", each.opcode


def _check_closed(region: Region, named: Sequence[str]) -> Iterator[Problem]:
    """Code that runs between the clock reads must also lie between them."""
    for index, verb, word in sorted(_ways_out(region, named))[:1]:
        place = f"`{region.code[index].text}` at {region.offset(index):#x}"
        remedy = f"code out there is timed but not counted; avoid it, or say allow = {word}"
        yield Problem("open", 0, f"the timed region {verb}, by {place}", remedy)


def _check_inner_loops(
    region: Region, counted: Sequence[str], allow: Sequence[str]
) -> Iterator[Problem]:
    """Each instruction is counted once, so the turns of a further loop would pass for latency.

    `allow = any` admits a loop with a small part of the work, such as the slow path of sinf.
    """
    for loop in region.loops if "LOOPS" not in allow else ():
        if loop.span == region.footprint or loop.only_waits:
            continue
        work = region.work(loop.span)
        matters = 2 * len(work) > len(region.work()) or any(_named(each, counted) for each in work)
        if matters or "ANY" not in allow:
            yield Problem(
                "loop",
                0,
                f"the timed region holds a loop of its own, at {region.offset(loop.first):#x}"
                ", and its turns would be timed but not counted",
                "write it as a repeat, or time only its body; allow = loops times it as it is",
            )
            return


def check_timed(
    region: Region, expected: Sequence[Expectation], allow: Sequence[str], is_written: bool = False
) -> list[Problem]:
    """Checks a region between two clock reads. In written code, a move is work like any other."""
    rest = region.tally(region.span)
    rest -= Counter(region.code[index] for index in region.control)
    # A loop's branch counts as one of the region's; its counter does not pass for work.
    branches = Counter(region.code[i] for i in region.control if i in region.kernel.targets)
    problems = list(_check_counts(rest + branches, expected, "in the timed region"))
    named = [opcode for each in expected for opcode in each.opcodes]
    is_empty = all(each.is_move and not is_written for each in rest)
    if not problems and is_empty and not _count(rest + branches, named):
        remedy = f"the compiler removed the work, or moved it past a clock read; {_KEEP_ALIVE}"
        remedy = "put an instruction between TIMED_BEGIN and TIMED_END" if is_written else remedy
        problems.append(Problem("empty", 0, "the timed region is empty", remedy))
    if not problems:
        problems += _check_inner_loops(region, named, allow)
    if "ANY" not in allow:
        problems += _check_closed(region, [*allow, *named])
        if expected and not problems:
            problems += _check_extras(rest, expected, allow)
    return problems


def check_repeated(
    region: Region, expected: Sequence[Expectation], allow: Sequence[str]
) -> list[Problem]:
    """The time is divided by the marked loop's iterations, so the work must lie in that loop."""
    if "JUMPS" in allow:
        return []  # that loop may lie anywhere
    named = [opcode for each in expected for opcode in each.opcodes]
    ends = ((min(to), at) for at, to in region.kernel.targets.items() if at in region.span)
    looped = {index for top, at in ends if top in region.span for index in range(top, at + 1)}
    inside, outside = (
        Counter(each for each in region.work(span) if not named or _named(each, named))
        for span in (looped, set(region.span) - looped)
    )
    stray, repeated = sum(outside.values()), sum(inside.values())
    is_setup = not named and repeated and stray <= _SETUP_INSTRUCTIONS
    if looped and (is_setup or stray <= _STRAY_SHARE * repeated):
        return []
    cause = f"the timed region runs {_summary(outside)} only once, and not in every iteration"
    remedy = "let each iteration go on from the last one's result; or say iterations = 1 under "
    return [Problem("hoisted", 0, cause, remedy + "[launch]")]


def check_kernel(region: Region, expected: Sequence[Expectation]) -> list[Problem]:
    """Checks a kernel that is timed as a whole, where opcodes that are not named are free."""
    return list(_check_counts(region.tally(region.span), expected, "in the kernel"))


def check_outside(region: Region, expected: Sequence[Expectation]) -> list[Problem]:
    if not expected:
        return []
    found = region.tally(range(len(region.code))) - region.tally(region.span)
    return list(_check_counts(found, expected, "outside the timed region"))


def check_growth(region: Region, copies: int, witness: Region) -> list[Problem]:
    """Compares a kernel with its `witness`, in which a repeat of `copies` has half as many."""
    full, half = len(region.work()), len(witness.work())
    if (full - half) * _COPIES_PER_INSTRUCTION >= copies - copies // 2:
        return []
    cause = (
        f"the timed region does not grow with the repeat count: {copies} copies give {full} "
        f"instructions, and {copies // 2} give {half}"
    )
    return [Problem("growth", 0, cause, _FOLDED)]


def check_loads(region: Region, copies: int) -> list[Problem]:
    """For a repeat of `copies` that each access memory. Its other work may grow all the same."""
    found = sum("[" in each.text for each in region.timed)  # an address, or a constant's place
    if found * _COPIES_PER_INSTRUCTION >= copies:
        return []
    cause = f"the compiler merged the repeat's loads: {copies} copies access memory {found} times"
    return [Problem("loads", 0, cause, "to time what is left, count it under [expect]")]
