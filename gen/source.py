"""A template as a whole, and the source text of a module that holds several of its kernels."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gen import expand, files, frame, template
from gen.errors import InputError, Place, shorten
from gen.expand import Expander
from gen.expr import Scope, Value
from gen.flags import Flags
from gen.scan import Scan
from gen.template import Node, Repeat, Text

_KERNEL = re.compile(r"\b__global__\b|\.entry\b")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">].*', re.MULTILINE)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
# An include cannot move to the module's top if a macro, a condition or a block comes before it.
_PINS_INCLUDES = re.compile(r"#[ \t]*(?:define|if)|(?<!\$)\{")
# Two copies of these would collide in one PTX module.
_PTX_MODULE_SCOPE = re.compile(r"\.(?:version|func|global|shared|const)\b")
# A module's kernels share one bank of 64 KiB, which a single body may fill.
_PTX_CONSTANTS = re.compile(r"(?<!\w)\.const\b")
# The host finds a variable by name only if it stands outside the kernel.
_PTX_VISIBLE = re.compile(r"^[ \t]*\.visible[ \t]+\.const\b.*", re.MULTILINE)
# The generator expands repeat39(...) itself, so the macros that classic code brings for it go.
_REPEAT_MACROS = re.compile(
    r'^[ \t]*#[ \t]*(?:define[ \t]+repeat[0-9]+\((?:\\\n|.)*|include[ \t]*"repeat\.h".*)',
    re.MULTILINE,
)
_REPEAT_BY_HOLE = re.compile(r"(?<![\w.$])repeat(\$\{[^{}\n]*\})[ \t]*\(")
_CLOCK_READ = re.compile(r"\bclock(?:64)?\s*\(\s*\)|%clock")
_CLOCK_MARK = re.compile(r"\bTIMED_(?:BEGIN|END)\b|\bclock(?:64)?\s*\(|%clock")


class Instance(NamedTuple):
    """One expansion of a template."""

    scope: dict[str, Value]
    halved: Repeat | None = None


def _outside_blocks(code: str) -> str:
    """The text that no brace or parenthesis encloses."""
    depth = 0
    kept = []
    for piece in re.split(r"([{}()])", code):
        depth += (piece in ("{", "(")) - (piece in ("}", ")"))
        if depth == 0:
            kept.append(piece)
    return "".join(kept)


def local_headers(text: str, folders: Sequence[str]) -> dict[str, str]:
    """The texts of the headers in `folders` that `text` seems to include, by path.

    They only help to read a template. What a build depends on comes from the compiler.
    """
    found: dict[str, str] = {}
    pending = [(text, folders[0])]
    while pending:
        content, beside = pending.pop()
        for name in _INCLUDE.findall(content):
            candidates = (os.path.join(folder, name) for folder in (beside, *folders))
            path = next(map(os.path.realpath, filter(os.path.isfile, candidates)), None)
            if path and path not in found:
                found[path] = files.read_bytes(path).decode("latin-1")
                pending.append((found[path], os.path.dirname(path)))
    return found


def is_classic(path: str, flags: Flags) -> bool:
    """Whether a .cu file has kernels or clock reads of its own, which gen/classic/ must adapt."""
    text = template.strip_comments(files.read_text(path), path)
    texts = [text, *local_headers(text, flags.folders).values()]
    has_kernel = "__global__" in template.strip_literals(text)
    if any("TIMED_BEGIN" in each for each in texts):
        return has_kernel or any(
            "__global__" in each and "TIMED_BEGIN" in each for each in texts[1:]
        )
    if re.search(r"\$\{\s*kernel\s*\}", text):
        return bool(_CLOCK_READ.search(text))
    return has_kernel or any(map(_CLOCK_READ.search, texts))


def timed_repeats(nodes: Sequence[Node]) -> list[Repeat]:
    """The outermost repeats between the clock marks; without any, those with no index."""
    timed = []
    pending: list[Repeat] = []
    started = False
    for node in nodes:
        if isinstance(node, Repeat) and started:
            pending.append(node)
        elif isinstance(node, Text) and _CLOCK_MARK.search(node.text):
            timed += pending
            pending, started = [], True
    return timed or [n for n in nodes if isinstance(n, Repeat) and not n.index]


class Source:
    """A parsed template: a body for the frame, or whole kernels."""

    def __init__(self, path: str, known: Collection[str], flags: Flags) -> None:
        self.path = path
        self.language = path.rsplit(".", 1)[1].lower()
        self.flags = flags
        self._frame = frame.load(self.language)
        self._text = template.strip_comments(files.read_text(path), path)
        self._headers = local_headers(self._text, flags.folders)
        self._own_texts = [self._text, *self._headers.values()]
        self.inputs = [self.language, self._frame.text, self._text]
        self.head: list[Node] = []  # what moves to the module's top
        self.nodes: list[Node] = []
        self.is_suite = False  # it brings kernels with names of their own
        self.left_out: dict[str, str] = {}  # those of them that cannot be timed, and why
        self.notes: list[str] = []  # for the build to print
        self.analysis: dict[str, str] = {}  # defaults for that section
        self._parse(self._text, known)

    def _parse(self, text: str, known: Collection[str]) -> None:
        text = _REPEAT_MACROS.sub(lambda found: "\n" * found[0].count("\n"), text)
        text = _REPEAT_BY_HOLE.sub(r"repeat(\1, ", text)
        if self.language == "cu" and not _KERNEL.search(template.strip_literals(text)):
            text = self._lift_definitions(text, known)
        self._code = template.strip_literals(text)
        self.is_body = not _KERNEL.search(self._code)
        self._macros = sorted(set(_DEFINE.findall(text)))
        head_is_fixed = all(isinstance(node, Text) for node in self.head)
        self.shares_modules = head_is_fixed and self._can_share(text)
        self.nodes = template.parse(self._move_to_head(text, known), Place(self.path, 1), known)
        if not self.is_body and not re.search(r"\$\{\s*kernel\s*\}", text):
            raise InputError(
                self._at(next(_KERNEL.finditer(self._code)).start()),
                "this whole kernel has a name of its own, and the generator must name it",
                "to time an ordinary CUDA kernel, say function = ITS_NAME: see docs/tuning.md",
                "to time a part of it, put TIMED_BEGIN and TIMED_END around that",
                "for a kind of launch that calls whole kernels, name it ${kernel}",
            )

    def _lift_definitions(self, text: str, known: Collection[str]) -> str:
        """A body's own functions cannot stand in the kernel; they go before it, with all above."""
        end = Scan(text, self.path).definitions_end()
        if end:
            self.head += template.parse(text[:end] + "\n", Place(self.path, 1), known)
        return "\n" * text.count("\n", 0, end) + text[end:]

    def _move_to_head(self, text: str, known: Collection[str]) -> str:
        if self.language == "cu" and (self.shares_modules or self.is_body):
            moved, known = _INCLUDE, ()
        elif self.language == "ptx" and self.is_body:
            moved = _PTX_VISIBLE
        else:
            return text
        for found in moved.finditer(text):
            self.head += template.parse(found[0] + "\n", self._at(found.start()), known)
        return moved.sub("", text)

    def _at(self, offset: int) -> Place:
        return Place(self.path, self._code.count("\n", 0, offset) + 1)

    @functools.cached_property
    def last_stamp(self) -> Place:
        """The file alone, if its STAMPs come from elsewhere."""
        *before, _ = re.split(r"\bSTAMP\b", self._text)
        return Place(self.path, "".join(before).count("\n") + 1) if before else Place(self.path)

    def _can_share(self, text: str) -> bool:
        if self.language == "ptx" and self.is_body:
            return not _PTX_CONSTANTS.search(self._code)
        if self.language == "ptx":
            return not _PTX_MODULE_SCOPE.search(_outside_blocks(self._code))
        includes = list(_INCLUDE.finditer(text))
        if self.is_body or not includes:
            return True
        return not _PINS_INCLUDES.search(self._code, 0, includes[-1].start())

    def check_marks(self) -> None:
        """Refuses a body whose timed part is not marked."""
        for mark in ("TIMED_BEGIN", "TIMED_END") if self.is_body else ():
            if not any(re.search(rf"\b{mark}\b", text) for text in self._own_texts):
                remedy = "put TIMED_BEGIN before the work to time, and TIMED_END after it"
                raise InputError(Place(self.path, 1), f"the template has no {mark}", remedy)

    def body(self, scope: Scope) -> list[Node]:
        """What the kernel with this scope is made of."""
        return self.nodes

    def reads_arrays(self, scope: Scope) -> bool:
        """Whether each copy of its timed repeat is known to read memory."""
        return False

    def caveat(self, scope: Scope) -> str:
        """How that kernel differs from what its author meant to time; else empty."""
        return ""

    def heading(self, instances: Sequence[Instance]) -> list[Node]:
        """What a module of these kernels needs of the template at its top."""
        return self.head

    def framing(self) -> list[Node]:
        """What it needs there of the frame."""
        framed = self.is_body or (self.language == "ptx" and ".version" not in self._code)
        return self._frame.module if framed else []

    def _kernel(self, instance: Instance, traced: bool) -> str:
        expander = Expander(traced, instance.halved)
        text = expander.expand(self.body(instance.scope), instance.scope) + "\n"
        if self.is_body:
            before = expander.expand(self._frame.before, instance.scope)
            after = expander.expand(self._frame.after, instance.scope)
            text = before + self._frame.put_marks(text, Place(self.path)) + after
        if self.language == "ptx" or not self.shares_modules:
            return text
        if not self.is_body:
            text = f"namespace of_{instance.scope['kernel']} {{\n{text}}}\n"
        return text + "".join(f"#undef {macro}\n" for macro in self._macros)

    def module(self, instances: Sequence[Instance], traced: bool = False) -> str:
        """The text to compile."""
        ours, theirs = self.framing(), self.heading(instances)
        head = [*ours, *theirs] if self.language == "ptx" else [*theirs, *ours]
        parts = [Expander(traced).expand(head, instances[0].scope)]
        return "\n".join(parts + [self._kernel(instance, traced) for instance in instances])

    def finish_ptx(self, ptx: str, scope: dict[str, Value]) -> tuple[str, list[str]]:
        """What nvcc made of a module, as it is to be assembled, and further flags for that."""
        return ptx, []

    def places(self, instances: Sequence[Instance]) -> list[Place]:
        """Where each line of the module came from."""
        return expand.untrace(self.module(instances, traced=True))[1]

    def blame(self, places: list[Place], line: int) -> Place:
        """The template's line for a line of the module.

        The frame compiles, so a fault that shows in it was left open by the body above.
        """
        above = (place for place in reversed(places[:line]) if place.path == self.path)
        return next(above, Place(self.path))

    def quote(self, place: Place) -> str:
        """The text of one of the template's lines."""
        lines = self._text.split("\n") if place.path == self.path and place.line else []
        return "".join(f"| {shorten(text.strip(), 160)}" for text in lines[place.line - 1 :][:1])
