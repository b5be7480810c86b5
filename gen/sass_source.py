"""A .sass template, and the text that `smprobe sass --write` makes kernels of.

A repeat of straight code is handed over unexpanded, so a kernel of any size costs the same here.
"""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gen import expand, frame, limits, readings
from gen.errors import InputError, Place
from gen.expand import Expander
from gen.expr import Expression, Value
from gen.flags import Flags
from gen.source import Instance, Source
from gen.template import Node, Repeat

# What differs from copy to copy, even in equal text.
_HAS_PLACE = re.compile(
    r"\b(?:BRA|BRX|BSSY|CALL|RET|KEEP|STAMP|(?:UN)?TIMED_|COUNT_)|\.align|\.org"
)
_WHOLE_STATEMENTS = re.compile(r"(?:;|\n|\.(?:skip|word)\s[\w, \t]*)\s*\Z")
_LOOP_END = re.compile(r"\b(?=(?:UN)?TIMED_END\b)")
_GENERATORS_OWN = re.compile(r"\.(?:kernel|name|repeat|end|ahead)\b|\bf_\w*|\bCOUNT_TURN_\w+")
_PASS_LOOP = re.compile(r"f_pass:(.*)@f_more BRA f_pass ;", re.DOTALL)
_CLEARED_CLOCK = re.compile(r"\b(f_start_cycle|f_cycles), SRZ")
_MOST_PERIOD = 4096
_SIGNATURES = 0x7FFF


class Script(NamedTuple):
    text: str
    facts: dict[str, int | str]  # what the host must know to read the kernel's results


def _modulus(expression: Expression, index: str, scope: dict[str, Value]) -> int:
    """After how many values of `index` the expression repeats; 0 unless that is plain to see."""
    remainder = rf"(?:\(\s*{index}\s*\+\s*\d+\s*\)|\b{index})\s*%\s*(\w+)"
    if re.search(rf"[/%!][\s~+-]*{remainder}", expression.text):
        return 0
    if re.search(rf"\b{index}\b", re.sub(remainder, "", expression.text)):
        return 0
    divisors = [
        int(each) if each.isdecimal() else scope.get(each)
        for each in re.findall(remainder, expression.text)
    ]
    return math.lcm(*(each if isinstance(each, int) else 0 for each in divisors))


def _period(repeat: Repeat, scope: dict[str, Value]) -> int:
    """After how many copies a repeat's text comes again; 0 if it may never."""
    period = 1
    for node in expand.walk(repeat.body) if repeat.index else ():
        expression = node.count if isinstance(node, Repeat) else node
        if not isinstance(expression, Expression):
            continue
        if any(expand.has_holes(scope.get(name, 0)) for name in expression.names):
            return 0
        period = math.lcm(period, _modulus(expression, repeat.index, scope))
    return period if period <= _MOST_PERIOD else 0


class _ScriptExpander(Expander):
    """Leaves periodic straight code to the writer, as `.repeat`."""

    def __init__(self, traced: bool) -> None:
        super().__init__(traced)
        self._spent = expand.Size()

    def _copies(self, repeat: Repeat, scope: dict[str, Value], count: int) -> str:
        self._spend(expand.Size(copies=count), repeat, scope)
        if not repeat.index:
            one = self.expand(repeat.body, scope) if count else ""
            self._spend(expand.Size(bytes=len(one) * max(count - 1, 0)), repeat, scope)
            return one * count
        parts: list[str] = []
        inner = dict(scope)
        for inner[repeat.index] in range(count):
            self._emit(repeat.body, inner, parts)
        return "".join(parts)

    def _spend(self, size: expand.Size, repeat: Repeat, scope: dict[str, Value]) -> None:
        self._spent = expand.add(self._spent, size, repeat.place, scope)

    def _repeat(self, repeat: Repeat, scope: dict[str, Value], parts: list[str]) -> None:
        count = expand.count_of(repeat, scope, expand.WRITTEN)
        if count == 0:  # as most are, where repeats serve as conditions
            return
        period = _period(repeat, scope)
        if period and count >= 2 * period:
            body = self._copies(repeat, scope, period)
            plain = expand.TRACE.sub("", body)
            if _WHOLE_STATEMENTS.search(plain) and not _HAS_PLACE.search(plain):
                parts.append(f" .repeat {count // period} {body} .end ")
                count %= period
        parts.append(self._copies(repeat, scope, count))


class SassSource(Source):
    """A body for templates/frame/timed.sass."""

    def __init__(self, path: str, known: Collection[str], flags: Flags) -> None:
        super().__init__(path, known, flags)
        self.inputs.append(frame.load("ptx").text)
        for found in _GENERATORS_OWN.finditer(self._code):
            cause = f"`{found[0]}` is the frame's own"
            raise InputError(
                self._at(found.start()), cause, "see docs/writing-sass.md for what is yours"
            )

    def shell(self, scope: dict[str, Value]) -> str:
        """The PTX of the kernel that the code is appended to. Any kernel's name fits in its own."""
        outer = frame.load("ptx")
        nodes: list[Node] = [*outer.module, *outer.before, *self._frame.shell, *outer.after]
        return Expander().expand(nodes, {**scope, "kernel": "k" * limits.KERNEL_NAME_LENGTH})

    def script(self, scope: dict[str, Value], traced: bool = False) -> Script:
        expander, place = _ScriptExpander(traced), Place(self.path)
        body = expander.expand(self.nodes, scope) + "\n"
        if "COUNT_TURN" not in body:
            body = _LOOP_END.sub("COUNT_TURN_AND_WAIT ", body)
        signature = 1 + zlib.crc32(body.encode(errors="replace")) % _SIGNATURES
        known = {**scope, "signature": signature}
        before, after = (expander.expand(n, known) for n in (self._frame.before, self._frame.after))
        text, found = readings.number(self._frame.put_marks(body, place), self.last_stamp)
        return Script(before + text + after, {"signature": signature, **found._asdict()})

    def module(self, instances: Sequence[Instance], traced: bool = False) -> str:
        return "".join(self.script(instance.scope, traced).text for instance in instances)


class TrialSource(SassSource):
    """The body of gen/trial.py: it has no marks, and the frame's two passes are spelled out."""

    def check_marks(self) -> None:
        pass

    def script(self, scope: dict[str, Value], traced: bool = False) -> Script:
        script = super().script(scope, traced)
        untimed = "CS2R f_start_ns, SRZ ; CS2R f_end_ns, SRZ ;"
        text = _CLEARED_CLOCK.sub(r"\1, SR_CLOCKLO", script.text)
        return script._replace(text=_PASS_LOOP.sub(rf"{untimed}\1\1", text))
