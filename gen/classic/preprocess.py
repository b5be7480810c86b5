"""Runs nvcc's preprocessor over a classic file, and keeps what came from the user's own files.

Repeats stay as they are written, so that the generator can still count and halve them.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from gen import compiler, files
from gen.errors import InputError, Place, shorten
from gen.expr import HOLE, Expression, Scope
from gen.flags import Flags
from gen.template import Text
from gen.toolchain import Toolchain

_FILE = "classic.cu"
_TEMPLATE = "<template>"  # its name in line markers: nvcc is shown no path of the user's
# These stay words, where CUDA's headers would make attributes of them.
_KEYWORDS = ("__global__", "__device__", "__constant__")
# Since Volta these need a mask of lanes.
_WITHOUT_MASK = ("all", "any", "ballot", "shfl", "shfl_up", "shfl_down", "shfl_xor")
_REPEAT_DEFINITION = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(repeat[0-9]+)\((?:\\\n|.)*", re.M)
_REPEAT_BY_NAME = re.compile(r"(?<![\w.$#])repeat([0-9]+|\$\{[^{}\n]*\})[ \t]*\(")
_REPEAT_COUNT = re.compile(r"(?<![\w.$])(repeat[ \t]*\((?:\s*\w+\s+in\b)?)([^,;]*)")
# The preprocessor takes a hole for an identifier, which no macro can touch.
_HIDDEN_HOLE = re.compile(r"__hole_([0-9a-f]*)_")
_TO_FIND_HEADER = (
    "name its folder under [probe], as in flags = -I ../include",
    "if only host code needs it, an empty file of that name beside the template will do",
)
_MARKER = re.compile(r'^# ([0-9]+) "(.*)"((?: [1-4])*)\n', re.MULTILINE)


class Expansion(NamedTuple):
    libraries: list[Text]  # the #include lines of other headers, with the macros set for them
    text: str
    places: list[Place]  # of each line

    def place(self, offset: int) -> Place:
        return self.places[self.text.count("\n", 0, offset)]


def _hidden(expression: str) -> str:
    return f"__hole_{files.encode(expression).hex()}_"


def _shown(text: str) -> str:
    return _HIDDEN_HOLE.sub(lambda found: "${" + bytes.fromhex(found[1]).decode() + "}", text)


def fill(text: str, path: str, scope: Scope) -> str:
    """A comment-free template for the preprocessor, with the values that it may need to see."""

    def value(hole: re.Match[str]) -> str:
        if "kernel" in hole[1] or not set(_names(hole[1])) <= scope.keys():
            return hole[0]  # of a repeat's index, or a fault that the parser will name
        place = Place(path, text.count("\n", 0, hole.start()) + 1)
        return str(Expression(hole[1], place, scope).value(scope))

    def count(found: re.Match[str]) -> str:
        written = HOLE.sub(r"(\1)", found[2])
        return found[1] + re.sub(
            r"\w+", lambda word: _hidden(word[0]) if word[0] in scope else word[0], written
        )

    text = _REPEAT_DEFINITION.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = _REPEAT_COUNT.sub(count, _REPEAT_BY_NAME.sub(r"repeat(\1, ", text))
    return HOLE.sub(lambda hole: _hidden(hole[1]), HOLE.sub(value, text))


def _names(expression: str) -> list[str]:
    return re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", re.sub(r'"[^"]*"', "", expression))


def _prelude(headers: Mapping[str, str]) -> str:
    """The user's own repeat.h is read once, here, and its repeats are then forgotten."""
    theirs = (text for path, text in headers.items() if os.path.basename(path) == "repeat.h")
    repeats = [name for text in theirs for name in _REPEAT_DEFINITION.findall(text)]
    lines = [f"#undef {name}" for name in _KEYWORDS]
    lines += [f"#define __{name}(...) __{name}_sync(~0u, __VA_ARGS__)" for name in _WITHOUT_MASK]
    lines += ["#define frame classic_frame"]  # the marks need that name
    if repeats:
        lines += ['#if __has_include("repeat.h")', '#import "repeat.h"', "#endif"]
    lines += [f"#undef {name}" for name in repeats]
    return "\n".join([*lines, f'#line 1 "{_TEMPLATE}"', ""])


class _Reader:
    """Follows the line markers. It joins a line that they broke, so that lines keep their count."""

    def __init__(self, path: str, flags: Flags) -> None:
        self._path = path
        self._flags = flags
        self._lines: list[list[str]] = []
        self._places: list[Place] = []
        self._libraries: list[Text] = []
        self._macros: list[Text] = []  # the directives since the last library
        self._include = Text("", Place(path))  # the last one read
        self._is_own = [False]  # for each file that is open

    def _add(self, line: str, place: Place) -> None:
        if line.startswith(("#include", "#import")):
            self._include = Text(line + "\n", place)
        elif line.startswith(("#define", "#undef")):
            self._macros += [Text(_shown(line) + "\n", place)] * ("(" not in line.split()[1])
        elif line.strip():
            if line.startswith("#pragma"):
                line = '_Pragma("' + re.sub(r'(["\\])', r"\\\1", line[7:].strip()) + '")'
            last = self._places[-1] if self._places else Place("")
            follows = last.path == place.path and last.line <= place.line
            for number in range(last.line + 1 if follows else place.line, place.line + 1):
                self._places.append(Place(place.path, number))
                self._lines.append([])
            self._lines[-1].append(line)

    def _enter(self, name: str) -> None:
        """A header is the user's if it lies beside the template, or is quoted and found by -I."""
        links = [link for link, _ in self._flags.links]
        searched = links if '"' in self._include.text else links[:1]
        is_own = name.partition(os.sep)[0] in searched
        if self._is_own[-1] and not is_own:
            self._libraries += [*self._macros, self._include]
            self._macros = []
        self._is_own.append(is_own and (self._is_own[-1] or name.endswith("/repeat.h")))

    def read(self, output: str) -> Expansion:
        pieces = _MARKER.split(output)[1:]
        for number, name, marks, text in zip(*(pieces[start::4] for start in range(4))):
            if "1" in marks:
                self._enter(name)
            elif "2" in marks:
                self._is_own.pop()
            self._is_own[0] |= name == _TEMPLATE
            if self._is_own[-1]:
                path = self._path if name == _TEMPLATE else self._flags.resolve(name)
                for at, line in enumerate(text.split("\n"), int(number)):
                    self._add(line, Place(path, at))
        defined = (each for each in self._libraries if each.text.startswith("#define"))
        undone = [Text(f"#undef {each.text.split()[1]}\n", each.place) for each in defined]
        text = _shown("\n".join(" ".join(parts) for parts in self._lines))
        return Expansion(self._libraries + undone, text, self._places or [Place(self._path, 1)])


class Preprocessor(NamedTuple):
    tools: Toolchain
    target: str
    path: str  # of the template
    flags: Flags
    headers: Mapping[str, str]  # the user's own, by path

    def _refusal(self, report: str) -> InputError:
        for name, line, cause in compiler.cuda_errors(report):
            path = self.path if name in (_TEMPLATE, _FILE) else self.flags.resolve(name)
            remedies = _TO_FIND_HEADER * ("No such file" in cause)
            return InputError(Place(path, line), shorten(_shown(cause), 300), *remedies)
        return InputError(Place(self.path), "it cannot be preprocessed", shorten(report, 300))

    def expand(self, filled: str) -> Expansion:
        """Takes what `fill` gave."""
        options = (f"-arch={self.target}", *self.flags.nvcc)
        with tempfile.TemporaryDirectory(prefix="smprobe-") as folder:
            self.flags.make_links(folder)
            text = _prelude(self.headers) + filled + "\n"
            files.write_atomically(os.path.join(folder, _FILE), files.encode(text))
            command = ["nvcc", *options, "-E", "-Xcompiler", "-dI,-dD,-w", _FILE]
            ok, out, err = compiler.run(self.tools, command, folder, self.path)
        if not ok:
            raise self._refusal(err)
        return _Reader(self.path, self.flags).read(out)
