"""Rewrites one preprocessed kernel, or a body, for the frame. Every line stays where it was.

The first and the last clock read become the frame's marks, so what lay between them turns in its
loop. Those between become stamps. A kernel becomes a lambda that the frame calls.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gen import limits
from gen.classic import alive, usage
from gen.classic.declarations import Declaration
from gen.classic.roles import Roles
from gen.scan import Edit, Scan

NO_CLOCK = "there is no clock read"

_CALL = r"(?:(?:std)?::)?\b(?:{})\s*\(\s*\)"
_SPECIAL = re.compile(r"%+clock(?:64)?\b")
_MARK = re.compile(r"\bTIMED_BEGIN\b")
_CONTROL = re.compile(r"\b(?:if|else|for|while|do|return)\b")
_PLAIN_IF = re.compile(r"\s*if\s*\(")
_LOOP = re.compile(r"\b(?:for|while)\s*\(|\bdo\b")
_UNROLL = re.compile(r'_Pragma\("(?:no)?unroll[^"]*"\)\s*\Z')
_COUNTED_LOOP = re.compile(
    r'\s*(?:_Pragma\("(?:unroll 1|nounroll)"\)\s*)?for\s*\([\w\s]*?\b(?P<index>\w+)\s*=[^;,]*;'
    r"\s*(?P=index)\s*(?:<=?|!=)\s*(?P<bound>\w+)\s*;[^;(),]*\)\s*(?=\{)"
)
_BODY_NOTE = "the clock reads enclose a loop, so one iteration of that loop is timed"
_STAMPS_NOTE = "clock reads between the first and the last come back as stamps"
_UNSET_NOTE = "the argument {0} steers the timed code, and is 3; set it with {0} = ... in [sweep]"
_ONCE_NOTE = "where the timed code cannot run in a loop, a single pass through it is timed"


class Rules(NamedTuple):
    clocks: Collection[str] = ()  # the file's own functions that return a clock read
    timers: Collection[str] = ()  # its other functions that read the clock
    variables: Collection[str] = ()  # those outside its kernels
    filled: Collection[str] = ()  # those of them that have an initialiser
    given: Collection[str] = ()  # the probe's parameters, which set arguments of the same name
    keeps_loops: bool = False  # a loop between the reads is to be timed as it is
    runs_once: bool = False  # the probe file asks for a single iteration
    is_disturbed: bool = False  # it asks for aggressors


class Marked(NamedTuple):
    text: str
    notes: list[str]  # on what else was changed
    runs_once: bool  # no loop goes around the timed code
    aggressors: list[int]  # the blocks that have other work
    aggressor_text: str  # the kernel as those run it; empty where none is to run
    has_unread_roles: bool  # some blocks have other work, and it is not known which
    chases_zeros: bool
    reads_arrays: bool  # in each copy of its repeats


def clock_reads(scan: Scan, clocks: Collection[str] = ()) -> list[range]:
    calls = re.finditer(_CALL.format("|".join(["clock", "clock64", *clocks])), scan.code)
    found = [*calls, *_SPECIAL.finditer(scan.text)]
    return [range(*span) for span in sorted(each.span() for each in found)]


def is_clock(function: Declaration) -> bool:
    """Whether it is a __device__ function that only wraps a clock read."""
    if function.is_kernel or function.body < 0 or "return" not in function.uses:
        return False
    scan = Scan(function.text, function.place.path)
    takes_nothing = re.match(r"\(\s*(?:void)?\s*\)", scan.code[function.parameters :])
    return bool(takes_nothing) and len(clock_reads(scan)) == 1


def is_timer(function: Declaration) -> bool:
    """Whether it is a __device__ function that reads the clock, and does more than return that."""
    if function.is_kernel or function.body < 0 or is_clock(function):
        return False
    return bool(clock_reads(Scan(function.text, function.place.path)))


def _check_places(scan: Scan, reads: list[range]) -> None:
    if not 2 <= len(reads) <= 2 + limits.STAMPS:
        cause = f"expected 2 to {2 + limits.STAMPS} clock reads, found {len(reads)}"
        raise scan.refusal(reads[-1].start if reads else 0, cause if reads else NO_CLOCK, "")
    for at in (read.start for read in reads):
        opened = scan.around(at, "(")
        if any(re.search(r"\brepeat\w*\s*\Z", scan.code[max(o - 40, 0) : o]) for o in opened):
            raise scan.refusal(at, "this clock read is repeated", "move it out of the repeat")
        if scan.around(at, "{") != scan.around(reads[0].start, "{"):
            cause = "the clock reads are not all in the same block"
            raise scan.refusal(at, cause, "move them within one pair of braces")


def _statement(scan: Scan, read: int) -> range:
    """The statement that holds a clock read, with the `if` that lets only some threads make it."""
    start = scan.statement_start(read)
    end = scan.code.find(";", read) + 1
    if not end:
        raise scan.refusal(read, "this statement never ends", "a `;` is missing")
    test = _PLAIN_IF.match(scan.code, start)
    tested = scan.closer.get(test.end() - 1, read) if test else start
    if tested >= read > start or _CONTROL.search(scan.code, tested, read):
        cause = "this clock read stands in the head of a loop or a test, or has no braces"
        raise scan.refusal(read, cause, "make it a statement of its own, in braces")
    return range(start, end)


def _follows_argument(scan: Scan, name: str, kernel: Declaration) -> bool:
    values = re.findall(rf"\b{name}\s*=([^;]*)", scan.code[kernel.body :])
    words = set(re.findall(r"\b[A-Za-z_]\w*", " ".join([name, *values])))
    return bool(words.intersection(kernel.parameter_names))


def _loop_body(scan: Scan, timed: range, kernel: Declaration) -> range | None:
    """The body of a loop that fills `timed`, if all that its count does is to lengthen the run."""
    loop = _COUNTED_LOOP.match(scan.text, timed.start, timed.stop)
    if not loop or not _follows_argument(scan, loop["bound"], kernel):
        return None
    body = range(loop.end() + 1, scan.closer.get(loop.end(), timed.stop))
    steers = re.compile(rf"\b(?:{loop['index']}|break|continue)\b")
    is_alone = not scan.code[body.stop + 1 : timed.stop].strip("; \t\n")
    return body if is_alone and not steers.search(scan.code, body.start, body.stop) else None


def _unrolling_edits(scan: Scan, at: int) -> Iterator[Edit]:
    """The loops around an offset must stay loops, or what stands there would be copied."""
    for brace in scan.around(at, "{"):
        start = scan.statement_start(brace)
        loop = _LOOP.search(scan.code, start, brace)
        if loop and not _UNROLL.search(scan.text, start, loop.start()):
            yield loop.start(), loop.start(), '_Pragma("unroll 1") '


def _mark_edits(scan: Scan, timed: range, runs_once: bool) -> list[Edit]:
    begin, end = " TIMED_BEGIN ", " TIMED_END "
    if runs_once:
        begin, end = f"{begin} CLASSIC_LEAVE_LOOP ", f" CLASSIC_EMPTY_LOOP {end}"
    elif tests := " | ".join(f"CLASSIC_READ({name})" for name in alive.overwritten(scan, timed)):
        begin = f" CLASSIC_BEFORE_LOOP {begin} classic_ends = {tests}; "
        end = f" CLASSIC_TEST {end}"
    return [(timed.start, timed.start, begin), (timed.stop, timed.stop, end)]


def _zero_edits(scan: Scan, reads: list[range]) -> Iterator[Edit]:
    for read in reads:
        yield read.start, read.stop, "0" + "\n" * scan.text.count("\n", read.start, read.stop)


def _alive_edits(scan: Scan, span: range, code: Declaration) -> tuple[list[Edit], list[str]]:
    absolute, guarded = list(alive.abs_edits(scan, span)), list(alive.guard_edits(scan, span))
    guard = [(code.body + 1, code.body + 1, alive.GUARD)] * bool(guarded)
    notes = [alive.ABS_NOTE] * bool(absolute) + [alive.GUARD_NOTE] * bool(guarded)
    return [*guard, *absolute, *guarded], notes


def _lambda_edits(scan: Scan, kernel: Declaration, block: str, caller: str) -> Iterator[Edit]:
    if re.search(r"\btemplate\b", scan.code[: kernel.parameters]):
        cause = "it is a C++ template, and nothing gives its arguments"
        raise scan.refusal(0, cause, "write ${N} for them, and sweep N")
    if re.search(r"\bcuda(?:Texture|Surface)Object_t\b", scan.code[: kernel.body]):
        raise scan.refusal(0, "it takes a texture or a surface, which only host code can make", "")
    opening = f"using namespace {kernel.namespace}; " * bool(kernel.namespace)
    opening += f"CLASSIC_BLOCK({block}) {caller}(frame, memory, [&]"
    yield 0, kernel.parameters, "\n" * scan.text.count("\n", 0, kernel.parameters) + opening
    yield len(scan.text), len(scan.text), ");"


def _argument_edits(kernel: Declaration, given: Collection[str]) -> Iterator[Edit]:
    for name, at in kernel.numbers.items():
        if name in given:
            yield at, at, "classic_unset_"
            yield kernel.body + 1, kernel.body + 1, f" CLASSIC_SET({name}, ${{{name}}}) "


def _as_aggressor(scan: Scan, kernel: Declaration, shared: list[Edit], blocks: list[int]) -> str:
    """The kernel with no marks, as one of these blocks for each role from 2 upwards."""
    whole = range(kernel.body, len(scan.text))
    chosen = "".join(f"role == {role} ? {block}u : " for role, block in enumerate(blocks[1:], 3))
    loops = {edit for body in scan.repeated(whole) for edit in _unrolling_edits(scan, body.start)}
    edits = [*_alive_edits(scan, whole, kernel)[0], *shared, *loops]
    calling = _lambda_edits(scan, kernel, f"({chosen}{blocks[0]}u)", "classic_disturb")
    return scan.edited([*edits, *calling])


def _between_reads(
    scan: Scan, code: Declaration, timing: list[range], rules: Rules
) -> tuple[range, list[Edit], list[str]]:
    """What is timed, the stamps in it, and the notes on both."""
    for name in sorted(code.uses.intersection(rules.timers)) if len(timing) < 2 else ():
        cause = f"its clock reads are in the function {name}, where they cannot be marked"
        raise scan.refusal(0, cause, f"move them into the kernel, or make {name} a macro")
    _check_places(scan, timing)
    first, *middle, second = (_statement(scan, read.start) for read in timing)
    timed = range(first.stop, second.start)
    if first == second:
        cause = "both clock reads stand in one statement"
        raise scan.refusal(first.start, cause, "give each a statement of its own")
    if not scan.code[timed.start : timed.stop].strip("; \t\n"):
        raise scan.refusal(second.stop - 1, "no work lies between the two clock reads", "")
    body = _loop_body(scan, timed, code) if code.is_kernel and not rules.keeps_loops else None
    timed = body or timed
    stamps = [each.stop for each in middle if timed.start < each.stop <= timed.stop]
    notes = [_BODY_NOTE] * bool(body) + [_STAMPS_NOTE] * bool(stamps)
    return timed, [(at, at, " STAMP ") for at in stamps], notes


def mark(code: Declaration, rules: Rules) -> Marked:
    """Rewrites a kernel or a body, or refuses it with the reason."""
    scan = Scan(code.text, code.place.path, code.place.line)
    unset = [name for name in code.numbers if name not in rules.given]
    roles = Roles(scan, unset)
    edits: list[Edit] = []
    notes: list[str] = []
    reads: list[range] = []
    runs_once = False
    if own_mark := _MARK.search(scan.code):
        timed = range(own_mark.start(), max(scan.code.rfind("TIMED_END"), own_mark.start()))
    else:
        reads = clock_reads(scan, rules.clocks)
        timed, edits, notes = _between_reads(scan, code, roles.of_first(reads), rules)
        runs_once = rules.runs_once or usage.cannot_loop(scan, timed)
        edits += _mark_edits(scan, timed, runs_once)
        notes += [_ONCE_NOTE] * (runs_once and not rules.runs_once)
    notes += map(_UNSET_NOTE.format, usage.steering(scan, timed, unset))
    kept, remarks = _alive_edits(scan, timed, code)
    shared = [*_argument_edits(code, rules.given), *_zero_edits(scan, reads)]
    edits = [*kept, *shared, *edits, *_unrolling_edits(scan, timed.start)]
    if code.is_kernel:
        edits += _lambda_edits(scan, code, f"{roles.block_at(timed.start)}u", "classic_call")
    aggressors = roles.aggressors(timed) if code.is_kernel and reads else []
    is_disturbed = aggressors and rules.is_disturbed
    return Marked(
        text=scan.edited(edits),
        notes=notes + remarks,
        runs_once=runs_once,
        aggressors=aggressors,
        aggressor_text=_as_aggressor(scan, code, shared, aggressors) if is_disturbed else "",
        has_unread_roles=roles.are_unread(timed),
        chases_zeros=code.is_kernel and usage.chases_zeros(scan, timed, rules.filled, unset),
        reads_arrays=usage.reads_arrays(scan, timed, [*code.parameter_names, *rules.variables]),
    )
