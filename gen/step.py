"""Makes typed PTX one step of a chain: which operands carry over, and what keeps copies apart.

In PTX %0, %1, ... are valid register names, so the text goes into templates/typed.ptx as it is.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gen import limits, ptx
from gen.errors import InputError, Place, shorten
from gen.ptx import BITS, PLACE, Statement

_NUMBERED = re.compile(r"%[0-9]+")
_NEEDS_NO_READER = ("atom", "mbarrier", "bar", "barrier")
_MAY_BE_CONSTANT = ("mov", "cvta")  # they name a value, and are no work
_TAKES_LANE_MASK = ("shfl", "vote", "match", "redux", "bar.warp")
_ASYNCHRONOUS = ("wgmma.mma_async", "tcgen05", "cp.async.c", "cp.async.bulk", "cp.reduce")
_FIXED_ADDRESS = "for a cell of the thread's own, write an operand that nothing writes: [%1]"

GUARDED = "plain copies would be merged, so each has a guard that is true"
EXCHANGED = "plain copies would be merged, so the sum's lowest and highest words change places"
VOLATILE = "a plain load would be narrowed to the words that are used, so it is volatile"
STORED = "of plain stores to one cell only the last would stay, so each is volatile"
UNCHAINED = "with no result there is no chain: the latency is from one copy to the next"


class Step(NamedTuple):
    """Operands are named as in the text: `%0`."""

    text: str  # as the user gave it, on one line
    code: str  # with what keeps its copies apart
    notes: list[str]  # for the reader of its figures
    types: dict[str, str]  # of every operand, in order of appearance
    inputs: list[str]  # values that are only read
    carried: list[str]  # a step reads what the last one wrote
    unread: list[str]  # results that nothing reads, beside one that is read
    lane_masks: list[str]
    cells: dict[str, str]  # inputs that are addresses, and their space: shared or global
    pointers: list[str]  # addresses that loads write
    chase: str  # what these point to: shared, global, or ldmatrix's rows or columns; else empty
    cell_bytes: int
    is_sum: bool  # either of two pipes could run it


def _refusal(statement: Statement, cause: str, *remedies: str) -> InputError:
    return InputError(PLACE, cause, f"| {shorten(statement.text, 160)};", *remedies)


def _carried(statements: Sequence[Statement]) -> set[str]:
    """The names that are read before they are written."""
    read_first: set[str] = set()
    written: set[str] = set()
    for each in statements:
        read_first.update(set(each.reads) - written)
        written.update(each.writes)
    return read_first & written


def _must_run(each: Statement) -> bool:
    return not each.has_result or each.opcode in _NEEDS_NO_READER or "volatile" in each.modifiers


def _to_chain(each: Statement) -> str:
    if not any(map(_NUMBERED.fullmatch, ptx.names(each.text))):
        return f"write %0, %1 and so on in place of the registers, as in {ptx.EXAMPLE}"
    if each.opcode in ("ld", "ldmatrix") and each.writes:
        return f"let it load its next address: write [{each.writes[0]}] for [{each.address}]"
    if each.opcode == "mma" and len(each.operands) > 3:
        return f"let it add to its own result: write {each.operands[0]} for {each.operands[3]}"
    return f"as in {ptx.EXAMPLE}"


def _check_kinds(statements: Sequence[Statement]) -> None:
    for each in statements:
        if each.opcode.strip("_") == "asm":
            cause = "this is CUDA C++, and not PTX"
            raise _refusal(
                each, cause, f"give only what is between its quotes, as in {ptx.EXAMPLE}"
            )
        if each.mnemonic.startswith(_ASYNCHRONOUS) and len(each.operands) > 1:
            cause = "it runs apart from the warp, so it cannot be a step of a chain"
            raise _refusal(each, cause, "docs/memory.md has the probes for wgmma and for TMA")


def _check_chain(statements: Sequence[Statement], carried: set[str]) -> None:
    """Some operand must lead back to itself, unless there is no result at all, as of a barrier."""
    if not any(map(_NUMBERED.fullmatch, carried)) and any(each.has_result for each in statements):
        cause = "%0 must be both the result and an operand, or there is no chain"
        raise InputError(PLACE, cause, _to_chain(statements[0]))


def _check_all_used(statements: Sequence[Statement], carried: set[str]) -> None:
    """The compiler drops a statement whose result is not read."""
    live = set(carried)
    for each in reversed(statements):
        if not (live.intersection(each.writes) or _must_run(each)):
            result = next(iter(each.writes), "its result")
            cause = f"nothing reads {result} after this statement, so the compiler would drop it"
            raise _refusal(each, cause, f"let a statement read {result}: this one, or a later one")
        live = live.difference(each.writes).union(each.reads)


def _check_all_vary(statements: Sequence[Statement], carried: set[str]) -> None:
    """The compiler moves a statement out of the loop if its operands never change."""
    varying = set(carried)
    for each in statements:
        reads_special = any(re.match("%[a-z]", name) for name in each.reads)
        if varying.intersection(each.reads) or _must_run(each) or reads_special:
            varying.update(each.writes)
        elif each.opcode in _MAY_BE_CONSTANT:
            varying.difference_update(each.writes)
        else:
            cause = "this statement is the same in every step, so the compiler would run it once"
            raise _refusal(each, cause, "let it read a result of the chain")


def _given_types(given: str, operands: Sequence[str]) -> dict[str, str]:
    listed = [word.strip().removeprefix(".") for word in given.split(",") if word.strip()] or [""]
    for kind in (kind for kind in listed if kind not in BITS):
        remedy = "write PTX types, as in f32 or b64,u32"
        raise InputError(Place("--type"), f"'{shorten(kind)}' is not a type", remedy)
    return {name: listed[min(int(name[1:]), len(listed) - 1)] for name in operands}


def _types(statements: Sequence[Statement], given: str | None) -> dict[str, str]:
    """Each operand has the type of the place where it first stands."""
    first: dict[str, Statement] = {}
    for each in statements:
        for name in filter(_NUMBERED.fullmatch, ptx.names(each.text)):
            if name != f"%{int(name[1:]) % limits.TYPED_OPERANDS}":
                raise InputError(PLACE, f"the operands are %0 to %{limits.TYPED_OPERANDS - 1}")
            first.setdefault(name, each)
    if given is not None:
        return _given_types(given, list(first))
    types = {name: each.type_of(name) for name, each in first.items()}
    for name, each in first.items():
        if not types[name] and name not in ptx.names(each.address):
            cause = f"the type of {name} does not follow from '{shorten(each.mnemonic)}'"
            raise InputError(PLACE, cause, "check the suffix, or give the type, as in --type f32")
    return types


def _space(each: Statement) -> str:
    if {"const", "local", "param"}.intersection(word.split(":")[0] for word in each.modifiers):
        cause = "only shared and global memory can be addressed"
        raise _refusal(each, cause, "the probe memory_constant times constant memory")
    return "shared" if ".shared" in each.mnemonic or each.opcode.endswith("matrix") else "global"


def _chase(statements: Sequence[Statement], pointers: Sequence[str]) -> str:
    """A chased cell holds its own address. Anything but a load of it would lead elsewhere."""
    involved = [s for s in statements if set(pointers) & {*s.writes, *ptx.names(s.address)}]
    for each in involved:
        is_load = each.opcode in ("ld", "ldmatrix") and each.mnemonic == involved[0].mnemonic
        if not is_load or each.address not in pointers:
            cause = f"{pointers[0]} is an address that changes, which only loads of one kind may do"
            remedy = "chase a pointer as in 'ld.shared.u32 %0, [%0];', with no offset"
            raise _refusal(each, cause, remedy, _FIXED_ADDRESS)
    if not involved:
        return ""
    load = involved[0]
    if load.opcode == "ldmatrix":
        if "shared" not in load.mnemonic or "m8n8" not in load.modifiers:
            raise _refusal(load, "ldmatrix can chase a pointer only with .m8n8 and .shared")
        return "columns" if "trans" in load.modifiers else "rows"
    space = _space(load)
    least = 32 if space == "shared" else 64
    if BITS.get(load.modifiers[-1] if load.modifiers else "", 0) < least:
        cause = f"an address in {space} memory needs {least} bits"
        raise _refusal(load, cause, f"load it as .u{least}")
    return space


def _updates_itself(each: Statement, statements: Sequence[Statement]) -> bool:
    """Whether it alone leads from its result in one step to that in the next."""
    result = each.operands[0] if each.has_result else ""
    writers = [other for other in statements if result in other.writes]
    return writers == [each] and result in each.reads and not each.guard


def _needs_guard(each: Statement) -> bool:
    """Sums and logic are merged; products only where the factor is a constant."""
    kind = each.modifiers[-1] if each.modifiers else ""
    is_sum = each.opcode in ("add", "sub") and not {"sat", "cc"}.intersection(each.modifiers)
    scales = each.mnemonic.startswith("mul.lo") and len(set(each.reads)) == 1
    if is_sum or scales:
        return kind in ("s16", "u16", "s32", "u32")
    return each.opcode in ("and", "or", "xor") and kind.startswith("b")


def _exchange(each: Statement, earlier: Sequence[Statement]) -> str:
    """Two steps would share the addition of a wide sum's highest words, which has no carry out.

    A guard there would become a select. Changing places only renames registers.
    """
    high, kind = each.operands[0], "".join(each.modifiers)
    if each.opcode in ("add", "sub") and kind in ("s64", "u64"):
        return f"mov.b64 {{t_low, t_high}}, {high}; mov.b64 {high}, {{t_high, t_low}}; "
    starts = [s for s in earlier if s.mnemonic.startswith(("add.cc", "sub.cc")) and s.has_result]
    if each.opcode not in ("addc", "subc") or "cc" in each.modifiers or not starts:
        return ""
    low = starts[-1].operands[0]
    if low not in starts[-1].reads or starts[-1].modifiers[-1][1:] != kind[1:]:
        return ""
    if kind.endswith("32"):
        return f"mov.b32 t_low, {low}; mov.b32 {low}, {high}; mov.b32 {high}, t_low; "
    return (
        f"mov.b64 {{t_low, t_high}}, {low}; mov.b64 {{t_third, t_fourth}}, {high}; "
        f"mov.b64 {low}, {{t_fourth, t_high}}; mov.b64 {high}, {{t_third, t_low}}; "
    )


def _keep_apart(text: str, statements: Sequence[Statement]) -> tuple[str, list[str]]:
    """The text with what stops the compiler from merging or narrowing its copies, and the notes."""
    exchanges, notes = "", []
    for index, each in reversed(list(enumerate(statements))):
        before, rest = text[: each.offset], text[each.offset :]
        if re.match(r"ld\.shared\S*\.v[24]", each.mnemonic):
            text = before + rest.replace("ld.", "ld.volatile.", 1)
            notes.append(VOLATILE)
        elif re.match(r"st\.shared(?:::cta)?\.", each.mnemonic):
            text = before + rest.replace("st.", "st.volatile.", 1)
            notes.append(STORED)
        elif not _updates_itself(each, statements):
            continue
        elif _needs_guard(each):
            text = f"{before}@t_guard {rest}"
            notes.append(GUARDED)
        elif exchange := _exchange(each, statements[:index]):
            exchanges += exchange
            notes.append(EXCHANGED)
    return exchanges + text, sorted(set(notes))


def parse(given: str, given_types: str | None) -> Step:
    """`given_types` is as `f32` or `b64,u32` for %0, %1, ..., and the last stands for the rest."""
    text = ptx.tidy(given)
    statements = ptx.statements(text)
    _check_kinds(statements)
    types = _types(statements, given_types)
    carried = _carried(statements)
    _check_chain(statements, carried)
    _check_all_used(statements, carried)
    _check_all_vary(statements, carried)
    written = {name for each in statements for name in each.writes}
    read = {name for each in statements for name in each.reads}
    spaces = {n: _space(s) for s in statements for n in ptx.names(s.address) if n in types}
    cells = {name: space for name, space in spaces.items() if name not in written}
    pointers = [name for name in spaces if name in written]
    types |= {name: "u32" if space == "shared" else "u64" for name, space in cells.items()}
    chase = _chase(statements, pointers)
    code, notes = _keep_apart(text, statements)
    synced = [s for s in statements if s.mnemonic.startswith(_TAKES_LANE_MASK) and s.operands]
    masks = [s.operands[-1] for s in synced if s.operands[-1] in types.keys() - written]
    return Step(
        text=text,
        code=code,
        notes=notes + [UNCHAINED] * (not carried),
        types=types,
        inputs=[name for name in types if name not in (*written, *cells, *masks)],
        carried=[name for name in types if name in carried],
        unread=[name for name in types if name not in read],
        lane_masks=masks,
        cells=cells,
        pointers=pointers,
        chase=chase,
        cell_bytes=max([4, *(each.access_bytes for each in statements if each.address)]),
        is_sum=len(statements) == 1 and statements[0].opcode in ("add", "sub", "neg"),
    )
