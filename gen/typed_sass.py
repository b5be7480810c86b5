"""`smprobe time --sass`: builds one typed instruction as a probe on templates/typed.sass."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gen import build, decoder, files, limits, probe
from gen.errors import EXIT_BAD_INPUT, InputError, Place, UserError
from gen.outcome import Outcome
from gen.request import Request
from gen.toolchain import Toolchain

_PLACE = Place("--sass")
_PROBE = os.path.join(files.TEMPLATES, "typed_sass.ini")
_FIRST_REGISTER, _HIGHEST_REGISTER = 32, 108  # 16 warps have 128 each, and the results take more
_SPARE_RESULTS = 4
_REGISTER = re.compile(r"(?<![\w.])R([0-9]+)")
_OPERAND = re.compile(r"%([0-9]{1,2})\b")
_ADDRESS = re.compile(r"\[[^\]]*\]")
# An address must lead to its own cell, and these do not change the time.
_DESCRIPTOR_OR_OFFSET = re.compile(r"desc\[\w+\]| ?\+ ?-?[0-9]\w*(?= ?\])|\.X(?:4|8|16)\b")
_NOT_HERE = re.compile(r"[,;]? ?or give its bits with \.word|a comment starts.*|in kernel.*")
_STEERS = re.compile(r"(?:@\S+\s+)?(?:BRA|BRX|BSSY|BSYNC|BREAK|CALL|RET|EXIT)\b")
# Their unit is shared on some cards, so a stall count may or may not be enough.
_MAY_BE_FIXED = re.compile(r"D(?:ADD|MUL|FMA|SETP)|.MMA")
_SHARED_CELL = 0x400
_EXAMPLE = "as in: smprobe time --sass 'FFMA R0, R0, R1, R2'"


def _renumbered(numbers: Sequence[int]) -> dict[int, int]:
    """Registers that the body may use in 16 warps, with the same banks and alignment."""
    shift = _FIRST_REGISTER * any(number < _FIRST_REGISTER for number in numbers)
    if all(number + shift <= _HIGHEST_REGISTER for number in numbers):
        return {number: number + shift for number in numbers}
    groups = sorted({number // 8 for number in numbers})
    return {n: _FIRST_REGISTER + 16 * groups.index(n // 8) + n % 8 for n in numbers}


def _tidy(given: str) -> str:
    """One instruction, with registers that are the body's."""
    text = " ".join(re.sub(r"/\*.*?\*/", " ", given).split()).rstrip("; ")
    if not text or len(text) > limits.TYPED_BYTES or re.search(r"[^\w\s@!~|.,+\[\]:-]", text):
        remedy = "to time a sequence, start a probe with `smprobe new NAME --sass`"
        raise InputError(
            _PLACE, "this takes one instruction, as nvdisasm prints it", _EXAMPLE, remedy
        )
    if ":" in text or text.startswith(".") or _STEERS.match(text):
        cause = "a prefix, a label, a directive or a branch cannot be timed here"
        raise InputError(_PLACE, cause, "the stall count is what this measures", _EXAMPLE)
    text = _DESCRIPTOR_OR_OFFSET.sub("", text)
    moved = _renumbered([int(number) for number in _REGISTER.findall(text)])
    return _REGISTER.sub(lambda found: f"R{moved[int(found[1])]}", text)


def _set(register: str, value: int) -> str:
    relation = "EQ" if value else "NE"
    if register.startswith("P"):
        return f"ISETP.{relation}.AND {register}, PT, RZ, RZ, PT ;"
    if register.startswith("UP"):
        return f"UISETP.{relation}.AND {register}, UPT, URZ, URZ, UPT ;"
    return f"{'UMOV' if register.startswith('U') else 'MOV'} {register}, {value:#x} ;"


def _access_words(text: str) -> int:
    """What one lane loads or stores, or the row that it names."""
    if re.search(r"\.128\b|\b(?:LD|ST)SM\b", text):
        return 4
    return 2 if re.search(r"\.[FSU]?64\b", _ADDRESS.sub("", text)) else 1


def _point_to_cell(register: str, space: str | None, words: int) -> Iterator[str]:
    """Each lane has a cell of its own: one for all would be a broadcast, and faster."""
    if register.startswith("U"):
        yield _set(register, _SHARED_CELL * (space == "shared"))
    elif space == "shared":
        yield f"S2R {register}, SR_LANEID ;"
        yield f"LEA {register}, {register}, {_SHARED_CELL:#x}, {words.bit_length() + 1} ;"
        yield from (f"STS [{register}+{4 * word}], {register} ;" for word in range(words))
    elif space in ("global", "generic"):
        yield f"S2R {register}, SR_LANEID ;"
        yield f"IMAD.WIDE.U32 {register}, {register}, {4 * words}, memory ;"
        for word in range(words):
            half = f"R{int(register[1:]) + word % 2}"
            yield f"STG.E.STRONG.SYS [{register}.64+{4 * word}], {half} ;"


def _setup(text: str, facts: Mapping[str, Any], first: int, step: int) -> Iterator[str]:
    """Every source gets another value. An address leads to a cell that holds that address."""
    word = decoder.word_of(facts)
    addresses = [n for part in _ADDRESS.findall(text) for n in re.findall(r"\bU?R[0-9]+", part)]
    for index, register in enumerate(dict.fromkeys((*word.reads, *word.writes))):
        is_zero = register in addresses or text.startswith(f"@!{register} ")
        if register not in ("UR60", "UR61"):  # the frame's descriptor
            yield _set(register, 0 if is_zero else first + index * step)
    for register in addresses[:1]:
        yield from _point_to_cell(register, facts.get("space"), _access_words(text))


def _keep(register: str, spare: int) -> str:
    if register.startswith("UP"):
        return f"USEL UR59, URZ, 1, !{register} ; KEEP(UR59)"
    if register.startswith("P"):
        return f"SEL R{spare}, RZ, 1, !{register} ; KEEP(R{spare})"
    return f"KEEP({register})"


def _columns(text: str, facts: Mapping[str, Any]) -> dict[str, object]:
    """The parameters of templates/typed.sass, from what the decoder says of the instruction."""
    word = decoder.word_of(facts)
    highest = max((int(r[1:]) for r in (*word.reads, *word.writes) if r[0] == "R"), default=0)
    spare = max(highest // 4 * 4 + 4, _FIRST_REGISTER)
    results = [register for register in word.writes if register.startswith("R")]
    rotated = text
    if results and spare + _SPARE_RESULTS * max(len(results), 4) <= 124:
        place = f"R${{{spare} + k % {_SPARE_RESULTS} * {max(len(results), 4)}}}"
        rotated = _REGISTER.sub(place, text, count=1)
    is_queued = "write_barrier" in facts or "read_barrier" in facts
    fetched = {each.register for each in word.sources if each.register.startswith("R")}
    is_crowded = len(fetched) == 3 and not any(each.reused for each in word.sources)
    return {
        "note": "three sources share two register banks, so .reuse may raise the rates"
        * is_crowded,
        "is_chain": int(not set(word.reads).isdisjoint(word.writes)),
        "is_queued": int(is_queued and not _MAY_BE_FIXED.match(facts["opcode"])),
        "results": 64 if re.match(r"H[A-Z]+2(?!\.F32)", facts["opcode"]) else 32,
        "chained": text.replace(".reuse", ""),
        "rotated": rotated,
        "small": " ".join(_setup(text, facts, 3, 2)),
        # Near 1 as a float and as two halves, and small as a double.
        "large": " ".join(_setup(text, facts, 0x3F813C01, 0x00030016)),
        "keeps": " ".join(_keep(register, spare) for register in word.writes),
    }


def _build(columns: Mapping[str, object], tools: Toolchain, arch: str, out: str) -> Outcome:
    cells = (str(cell).replace("|", "\\|") for cell in columns.values())
    table = f"[cases]\ncolumns = {' | '.join(columns)}\ntyped = {' | '.join(cells)}\n"
    path = os.path.join(out, "typed.ini")
    files.write_atomically(path, (files.read_text(_PROBE) + table).encode())
    (outcome,) = build.build([Request(probe.load(path), "", [[]])], tools, arch, out)
    if outcome.failure and outcome.failure.exit_code == EXIT_BAD_INPUT:
        # Of the message, the first two lines name and quote the template.
        lines = _NOT_HERE.sub("", outcome.failure.message).split("\n")[2:]
        remedies = filter(None, map(str.strip, lines))
        raise InputError(_PLACE, outcome.failure.cause, f"| {columns['step']}", *remedies)
    if outcome.exit_code:
        error = UserError(outcome.messages()[0])
        error.exit_code = outcome.exit_code
        raise error
    return outcome


def _inspect(text: str, tools: Toolchain, arch: str, out: str) -> Any:
    """The decoder's facts on the instruction, which is the first of the kernel's timed loop."""
    blank = dict.fromkeys(("chained", "rotated", "small", "large", "keeps"), "")
    columns = {"inspects": 1, "is_chain": 0, "is_queued": 0, **blank, "step": text}
    outcome = _build(columns, tools, arch, out)
    ((_, record),) = outcome.verified()
    (kernel,) = decoder.describe(outcome.cache.cubin_path(record))
    return kernel["words"][kernel["code"][int(record.facts["loop_offset"]) // 16]]


def build_instruction(given: str, tools: Toolchain, arch: str, out: str) -> Outcome:
    """Builds into `out`."""
    text = _tidy(_OPERAND.sub(lambda found: f"R{4 * int(found[1])}", given))
    facts = _inspect(text, tools, arch, out)
    if _OPERAND.search(given):
        if _REGISTER.search(given):
            raise InputError(_PLACE, "write either registers or %0, %1 and so on, and not both")
        # Those that are one register wide take turns between the two banks.
        wide = {each["register"] for each in facts["reads"] + facts["writes"] if each["width"] > 1}
        text = _REGISTER.sub(
            lambda r: r[0] if r[0] in wide else f"R{int(r[1]) + int(r[1]) // 4 % 2}", text
        )
        facts = _inspect(text, tools, arch, out)
    columns = _columns(text, facts)
    return _build({"inspects": 0, **columns, "step": text}, tools, arch, out)
