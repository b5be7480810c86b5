"""Which blocks run which part of a kernel, where tests of the block's number deal out roles."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gen.errors import InputError, Place
from gen.expr import Expression
from gen.scan import Scan

_BLOCK = r"blockIdx\s*\.\s*x"
_NUMBER = "blockIdx"  # stands for it and its aliases in a test
_EVERY = frozenset(range(1024))
_UNSET_ARGUMENT = "3"  # as templates/frame/classic.cuh gives it
_MOST_AGGRESSORS = 8  # as host/timed/timed.c allows


class _Test(NamedTuple):
    """The blocks in which a condition can hold, and those in which it can fail."""

    holds: frozenset[int] = _EVERY
    fails: frozenset[int] = _EVERY
    is_unread: bool = False  # it depends on the block's number, in a way that is not known

    def negated(self) -> _Test:
        return _Test(self.fails, self.holds, self.is_unread)


def _all_of(tests: Iterable[_Test]) -> _Test:
    whole = _Test(fails=frozenset())
    for test in tests:
        is_unread = whole.is_unread or test.is_unread
        whole = _Test(whole.holds & test.holds, whole.fails | test.fails, is_unread)
    return whole


def _split(text: str, operator: str) -> list[str]:
    """At each `operator` outside brackets."""
    parts: list[str] = []
    for piece in text.split(operator):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += operator + piece
        else:
            parts.append(piece)
    return parts


@functools.lru_cache(maxsize=256)
def _evaluate(condition: str) -> _Test:
    if _NUMBER not in condition:
        return _Test()
    if len(parts := _split(condition, "||")) > 1:
        return _all_of(_evaluate(part).negated() for part in parts).negated()
    if len(parts := _split(condition, "&&")) > 1:
        return _all_of(map(_evaluate, parts))
    try:
        expression = Expression(condition, Place(""), [_NUMBER])
    except InputError:
        bracketed = re.fullmatch(r"\s*\(([^()]*(?:\([^()]*\)[^()]*)*)\)\s*", condition)
        return _evaluate(bracketed[1]) if bracketed else _Test(is_unread=True)
    values = {}
    for block in _EVERY:
        with contextlib.suppress(InputError):  # such as a shift by a large block's number
            values[block] = expression.integer({_NUMBER: block})
    holds = frozenset(block for block, value in values.items() if value)
    return _Test(holds, frozenset(values) - holds)


class Roles:
    def __init__(self, scan: Scan, unset: Iterable[str]) -> None:
        """`unset` are the arguments that the probe file gives no value."""
        self._scan = scan
        aliases = re.findall(rf"\b(\w+)\s*=\s*{_BLOCK}\s*[;,]", scan.code)
        self._block = re.compile(rf"\b(?:{'|'.join([_BLOCK, *aliases])})\b")
        self._unset = re.compile(rf"(?<![\w.])(?:{'|'.join(unset) or '(?!)'})\b")

    def _test(self, condition: str) -> _Test:
        plain = re.sub(r"(?<=[0-9])[uU]\b", "", re.sub(r"blockIdx\s*\.\s*[yz]", "0", condition))
        return _evaluate(self._unset.sub(_UNSET_ARGUMENT, self._block.sub(_NUMBER, plain)))

    def _brackets(self, keyword: str, start: int, end: int) -> Iterator[range]:
        """What is in the brackets after each such keyword in a span."""
        for found in re.compile(rf"\b{keyword}\s*\(").finditer(self._scan.code, start, end):
            yield range(found.end(), self._scan.closer.get(found.end() - 1, end))

    def _ifs(self, start: int, end: int) -> list[_Test]:
        spans = self._brackets("if", start, end)
        return [self._test(self._scan.code[span.start : span.stop]) for span in spans]

    def _passed_over(self, start: int) -> Iterator[_Test]:
        """If a statement begins with `else`, the tests that must have failed."""
        scan = self._scan
        openers = {closer: opener for opener, closer in scan.closer.items()}
        while re.compile(r"[\s;]*else\b").match(scan.code, start):
            last = len(scan.code[:start].rstrip()) - 1
            end = openers.get(last, last)
            start = scan.statement_start(end)
            yield from (test.negated() for test in self._ifs(start, end)[:1])

    def _cases(self, start: int, brace: int, at: int) -> Iterator[_Test]:
        """If the brace opens a switch, the test of its last label before an offset."""
        code = self._scan.code
        labels = re.compile(r"\bcase\b([^:;]*):|\bdefault\s*:")
        for span in self._brackets("switch", start, brace):
            value = code[span.start : span.stop]
            every = labels.findall(code, brace, self._scan.closer.get(brace, at))
            for label in labels.findall(code, brace, at)[-1:]:
                others = (f"({value}) != ({each})" for each in every if each)
                yield self._test(f"({value}) == ({label})" if label else "&&".join(others))

    def _reach(self, at: int) -> _Test:
        """The test that all ways to an offset amount to."""
        scan = self._scan
        braces = scan.around(at, "{")
        tests: list[_Test] = []
        for end in [*braces, at]:
            start = scan.statement_start(end)
            tests += [*self._passed_over(start), *self._ifs(start, end)]
            tests += self._cases(start, end, at)
        for span in self._brackets("if", 0, at):
            leaves = re.compile(r"\)[\s{]*return\b").match(scan.code, span.stop)
            if leaves and set(scan.around(span.start, "{")) <= set(braces):
                tests.append(self._test(scan.code[span.start : span.stop]).negated())
        return _all_of(tests)

    def block_at(self, at: int) -> int:
        """The lowest block that can run the code at an offset."""
        return min(self._reach(at).holds, default=0)

    def of_first(self, reads: list[range]) -> list[range]:
        """Where several blocks time themselves, the clock reads of the lowest."""
        readers = [self._reach(read.start).holds for read in reads]
        for block in sorted({min(blocks) for blocks in readers if blocks}):
            own = [read for read, blocks in zip(reads, readers) if block in blocks]
            if len(own) > 1:
                return own
        return reads

    def _untimed(self, timed: range) -> list[_Test]:
        bodies = self._scan.repeated(range(len(self._scan.code)))
        return [self._reach(body.start) for body in bodies if body.start not in timed]

    def aggressors(self, timed: range) -> list[int]:
        """For each repeat that the timed block does not run, the lowest block that does."""
        victim = self.block_at(timed.start)
        runners = (test.holds for test in self._untimed(timed))
        others = {min(blocks) for blocks in runners if blocks and victim not in blocks}
        return sorted(others)[:_MOST_AGGRESSORS]

    def are_unread(self, timed: range) -> bool:
        """Whether it is not known which blocks run some other repeat."""
        return any(test.is_unread or not test.holds for test in self._untimed(timed))
