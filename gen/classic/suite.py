"""A classic file as a source: each of its kernels that can be timed is one of the probe's."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from gen import files, limits, pool, template
from gen.classic import declarations, marks, preprocess
from gen.classic.declarations import Declaration
from gen.classic.preprocess import Expansion, Preprocessor
from gen.errors import InputError, Place, message, shorten
from gen.expand import measure
from gen.expr import HOLE, Scope, Value
from gen.flags import Flags
from gen.kernels import Variant
from gen.probe import Probe
from gen.scan import Scan
from gen.source import Instance, Source, timed_repeats
from gen.template import Node, Repeat, Text
from gen.toolchain import Toolchain

# Behind the pointers of a kernel; templates/frame/classic.cuh deals it out.
_MEMORY_BYTES = 32 << 20
_CALLER = os.path.join(files.TEMPLATES, "frame", "classic.cuh")
_TRAILING_NUMBERS = re.compile(r"(?<=.)(?:(?:_[0-9]+)+|[0-9]+)\Z")
_UNPROVED = "nothing proves this timed region: there is no [expect], and no repeat to grow with"
_TO_PROVE = "add a line such as FFMA = 64 under [expect], or say allow = any to time it unproven"
_BY_ROLE = ("if (role == 1) { ", " } else { ", " }")
_IDLE_ROLES = "the other blocks' roles run only with `placements = alone, disturbed` under [launch]"
_UNREAD_ROLES = "a test of the block's number hides which blocks are the aggressors"
_TO_NAME_ROLES = "compare blockIdx.x with numbers, or say placements = alone"
_ZEROS = "no host code sets up the pointer chase, so it stays in one cache line and times a hit"


class _Timed(NamedTuple):
    """A kernel or a body, ready for the frame."""

    name: str
    original: Declaration
    marked: marks.Marked
    nodes: list[Node]
    file: _File


class _File(NamedTuple):
    """One expansion of the file."""

    libraries: list[Text]
    declarations: list[Declaration]

    def shared_text(self) -> str:
        others = (each.text for each in self.declarations if not each.is_kernel)
        return "".join([*(each.text for each in self.libraries), *others])


class Suite(Source):
    def __init__(
        self, probe: Probe, scopes: Sequence[Scope], flags: Flags, tools: Toolchain
    ) -> None:
        self._probe = probe
        sections = probe.sections
        self._is_proved = bool(sections["expect"] or sections["chain"] or "ANY" in probe.allow)
        launch = {entry.key.lower(): entry.value for entry in sections["launch"]}
        self._runs_once = launch.get("iterations") == "1"
        self._is_disturbed = bool(re.search("disturbed|beside|[$]", launch.get("placements", "")))
        self._known = [*scopes[0], "kernel"]
        super().__init__(probe.template, self._known, flags)
        self._caller = Text(files.read_text(_CALLER), Place(_CALLER, 1))
        self._refusals: dict[str, InputError] = {}  # by the kernel's own name
        self._remarks: list[str] = []
        filled = [preprocess.fill(self._text, self.path, scope) for scope in scopes]
        target = str(scopes[0]["target"])
        expand = Preprocessor(tools, target, self.path, flags, self._headers).expand
        texts = list(dict.fromkeys(filled))
        with ThreadPoolExecutor(pool.core_count()) as threads:
            found = dict(zip(texts, map(self._read, threads.map(expand, texts))))
        self._found = {self._key(scope): found[text] for scope, text in zip(scopes, filled)}
        self._settle([each for timed in found.values() for each in timed])

    def _parse(self, text: str, known: Collection[str]) -> None:
        """The file is parsed a kernel at a time, after the preprocessor."""
        self.is_body = True
        self._macros = []

    def _key(self, scope: Scope) -> tuple[Value, ...]:
        return tuple(scope[name] for name in self._probe.axes)

    def _as_body(self, expansion: Expansion) -> tuple[list[Declaration], Declaration]:
        """A file with no kernel: its own functions, and the rest."""
        cut = Scan(expansion.text, self.path).definitions_end()
        parts = ((expansion.text[:cut], 0), (expansion.text[cut:], cut))
        head, body = (
            Declaration(text, expansion.place(at), "", frozenset(), frozenset())
            for text, at in parts
        )
        return [head], body

    def _read(self, expansion: Expansion) -> list[_Timed]:
        self.inputs += [*(each.text for each in expansion.libraries), expansion.text]
        if re.search(r"\b__global__\b", expansion.text):
            declared = declarations.split(expansion)
            candidates = [each for each in declared if each.is_kernel and each.body >= 0]
        else:
            declared, body = self._as_body(expansion)
            candidates = [body]
        file = _File(expansion.libraries, declared)
        variables = [each for each in declared if each.parameters < 0]
        rules = marks.Rules(
            clocks=[each.name for each in declared if each.name and marks.is_clock(each)],
            timers=[each.name for each in declared if each.name and marks.is_timer(each)],
            variables=[name for each in variables for name in each.names],
            filled=[name for each in variables if "=" in each.text for name in each.names],
            given=[*self._probe.axes, *(entry.key for entry in self._probe.sections["derive"])],
            keeps_loops="LOOPS" in self._probe.allow,
            runs_once=self._runs_once,
            is_disturbed=self._is_disturbed,
        )
        timed, seen = [], []
        for code in candidates:
            seen.append(code.name)  # namespaces and overloads may share one
            name = code.name + f"_{seen.count(code.name)}" * (seen.count(code.name) > 1)
            try:
                marked = marks.mark(code, rules)
                timed.append(_Timed(name, code, marked, self._nodes(code, marked), file))
            except InputError as error:
                self._refusals.setdefault(name, error)
        return timed

    def _nodes(self, code: Declaration, marked: marks.Marked) -> list[Node]:
        nodes = template.parse(marked.text, code.place, self._known)
        if not (timed_repeats(nodes) or self._is_proved):
            raise InputError(code.place, _UNPROVED, _TO_PROVE)
        if marked.has_unread_roles and self._is_disturbed:
            raise InputError(code.place, _UNREAD_ROLES, _TO_NAME_ROLES)
        self._remarks += marked.notes
        if marked.aggressor_text:
            others = template.parse(marked.aggressor_text, code.place, self._known)
            test, otherwise, end = (Text(text, code.place) for text in _BY_ROLE)
            return [test, *nodes, otherwise, *others, end]
        self._remarks += [_IDLE_ROLES] * bool(marked.aggressors)
        return nodes

    def _settle(self, timed: list[_Timed]) -> None:
        """Decides what holds for the file as a whole."""
        if not timed:
            raise self._nothing_to_time()
        # A file's one kernel, written out, is named by the probe file, as any template's is.
        is_single = all(len(each) <= 1 for each in self._found.values())
        is_single &= all(error.cause == marks.NO_CLOCK for error in self._refusals.values())
        written = (f"{each.name}(" in re.sub(r"\s", "", self._text) for each in timed)
        self.is_suite = not (is_single and (all(written) or HOLE.search(timed[0].name)))
        self._most_repeats = max(len(timed_repeats(each.nodes)) for each in timed)
        texts = {found[0].file.shared_text() for found in self._found.values() if found}
        self.shares_modules = len(texts) == 1 and not re.search(r"\$\{|\brepeat\s*\(", min(texts))
        if self.is_suite and "function" in self._known:
            cause = "the name function is taken: it holds the name of each kernel of this file"
            raise InputError(Place(self._probe.path), cause, "choose another name")
        self.inputs += [self._caller.text, repr((self._is_disturbed, self._runs_once))]
        self.left_out = {name: error.cause for name, error in self._refusals.items()}
        self.notes = [message(Place(self.path), note) for note in dict.fromkeys(self._remarks)]
        if chases := list(dict.fromkeys(each.name for each in timed if each.marked.chases_zeros)):
            self.notes.append(message(Place(self.path), f"{_subject(chases)}: {_ZEROS}"))
        self.notes += map(_told, self._by_cause())
        if len({_family(each.name) for each in timed}) > 1 and self.is_suite:
            self.analysis = {"series": "family"}

    def _by_cause(self) -> list[tuple[InputError, list[str]]]:
        groups: dict[str, tuple[InputError, list[str]]] = {}
        for name, error in self._refusals.items():
            groups.setdefault(error.cause, (error, []))[1].append(name)
        return list(groups.values())

    def _nothing_to_time(self) -> InputError:
        remedy = "to time a whole kernel, say function = ITS_NAME: see docs/tuning.md"
        if not self._refusals:
            return InputError(Place(self.path), "it defines no kernel", "name the file that does")
        (first, names), *others = self._by_cause()
        if not names[0]:
            remedy = "put TIMED_BEGIN before the work to time, and TIMED_END after it"
            return InputError(first.place, first.cause, *first.remedies, remedy)
        cause = f"{_subject(names)} cannot be timed: {first.cause}"
        return InputError(first.place, cause, *first.remedies, *map(_told, others), remedy)

    def variants(self, scope: Scope) -> list[Variant]:
        """The kernels that the file gives with one combination of the probe's parameters."""
        variants = []
        for each in self._found[self._key(scope)]:
            facts: dict[str, Value] = {"function": each.name, "family": _family(each.name)}
            repeats = timed_repeats(each.nodes)
            measure(repeats, dict(scope))  # refuses counts that are past a limit
            copies = [_copies(repeat, scope) for repeat in repeats]
            facts["repeats"] = sum(copies)
            for number in range(self._most_repeats) if self._most_repeats > 1 else ():
                facts[f"repeats{number + 1}"] = sum(copies[number : number + 1])
            launch = {"memory_bytes": str(_MEMORY_BYTES)} if each.original.is_kernel else {}
            if each.marked.runs_once:
                launch["iterations"] = "1"
            if each.marked.aggressor_text:
                launch["aggressors"] = str(len(each.marked.aggressors))
            named = Variant(each.name, facts) if self.is_suite else Variant()
            variants.append(named._replace(launch=launch))
        if len(variants) * len(self._found) > limits.KERNELS:
            cause = f"it gives more kernels than the limit of {limits.KERNELS}"
            raise InputError(Place(self.path), cause, "split the file, or narrow the sweep")
        return variants

    def _timed(self, scope: Scope) -> _Timed:
        found = self._found[self._key(scope)]
        return next(each for each in found if not self.is_suite or each.name == scope["function"])

    def body(self, scope: Scope) -> list[Node]:
        return self._timed(scope).nodes

    def reads_arrays(self, scope: Scope) -> bool:
        return self._timed(scope).marked.reads_arrays

    def caveat(self, scope: Scope) -> str:
        return _ZEROS * self._timed(scope).marked.chases_zeros

    def heading(self, instances: Sequence[Instance]) -> list[Node]:
        timed = [self._timed(each.scope) for each in instances]
        file = timed[0].file
        nodes: list[Node] = list(file.libraries)
        for each in declarations.needed(file.declarations, (each.original for each in timed)):
            nodes += template.parse(each.text + "\n", each.place, self._known)
        return nodes

    def framing(self) -> list[Node]:
        return [*super().framing(), self._caller]

    def check_marks(self) -> None:
        """Each kernel got its marks, or was left out."""

    def blame(self, places: list[Place], line: int) -> Place:
        above = reversed(places[:line])
        frames = os.path.dirname(_CALLER)
        theirs = (place for place in above if place.path and os.path.dirname(place.path) != frames)
        return next(theirs, Place(self.path))


def _copies(repeat: Repeat, scope: Scope) -> int:
    """Where repeats nest, the copies of the innermost."""
    count = repeat.count.integer(scope)
    inner = [node for node in repeat.body if isinstance(node, Repeat)]
    if not inner:
        return count
    return sum(_copies(each, {**scope, repeat.index: k}) for k in range(count) for each in inner)


def _family(name: str) -> str:
    return _TRAILING_NUMBERS.sub("", name)


def _subject(names: Sequence[str]) -> str:
    return f"kernel{'s' * (len(names) > 1)} {shorten(', '.join(names), 2000)}"


def _told(group: tuple[InputError, list[str]]) -> str:
    error, names = group
    return message(
        error.place, f"{_subject(names)} cannot be timed: {error.cause}", *error.remedies
    )
