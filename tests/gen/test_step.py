"""Typed PTX, made into a step of a chain, without a compiler."""

import random
import unittest

from gen import limits, step
from gen.errors import InputError
from tests.gen.support import Case

MMA = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
ADD_128 = (
    "add.cc.u32 %0, %0, %4; addc.cc.u32 %1, %1, %5; addc.cc.u32 %2, %2, %6; addc.u32 %3, %3, %7;"
)


def parsed(text, types=None):
    return step.parse(text, types)


class Operands(Case):
    def test_types_come_from_the_suffix(self):
        for text, name, wanted in (
            ("fma.rn.f64 %0, %0, %1, %2;", "%0", "f64"),
            ("add.f16x2 %0, %0, %1;", "%0", "f16x2"),
            ("cvt.rn.f32.f64 %0, %0;", "%0", "f64"),
            ("mad.wide.u32 %0, %1, %2, %0;", "%0", "b64"),
            ("shl.b64 %0, %0, %1;", "%1", "u32"),
            ("selp.f32 %0, %0, %1, %2;", "%2", "pred"),
            ("shfl.sync.up.b32 %0|%1, %0, 1, 0, -1;", "%1", "pred"),
            ("mov.b64 {%1, %2}, %0; mul.wide.u32 %0, %1, %2;", "%2", "b32"),
            ("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%0];", "%1", "b32"),
        ):
            self.assertEqual(parsed(text).types[name], wanted, text)

    def test_given_types_replace_them_and_the_last_stands_for_the_rest(self):
        types = parsed("odd %0, %0, %1, %2;", "b64, .u16").types
        self.assertEqual(types, {"%0": "b64", "%1": "u16", "%2": "u16"})

    def test_what_a_step_reads_before_it_writes_it_is_carried(self):
        for text, wanted in {
            "bar.sync 0;": [],
            "popc.b32 %31, %31;": ["%31"],
            "mad.lo.cc.u32 %0, %0, %1, %2; madc.hi.u32 %3, %0, %1, %3;": ["%0", "%3"],
            "setp.lt.f32 %3, %0, %1; selp.f32 %0, %1, %2, %3;": ["%0"],
            "{ .reg .pred p; setp.lt.f32 p, %0, %1; @p neg.f32 %0, %2; }": ["%0"],
            ADD_128: ["%0", "%1", "%2", "%3"],
        }.items():
            self.assertEqual(sorted(parsed(text).carried), wanted, text)

    def test_an_accumulator_is_carried_whole_and_its_factors_are_packed(self):
        made = parsed(MMA + " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};")
        self.assertEqual([made.types[name] for name in made.carried], ["f32"] * 4)
        self.assertEqual([made.types[name] for name in made.inputs], ["b32"] * 6)

    def test_a_mask_of_lanes_is_no_unknown_value(self):
        made = parsed("shfl.sync.idx.b32 %0, %0, %1, 31, %2;")
        self.assertEqual((made.inputs, made.lane_masks), (["%1"], ["%2"]))

    def test_an_address_is_a_cell_unless_a_load_writes_it(self):
        self.assertEqual(parsed("atom.shared.add.u32 %0, [%1], %0;").cells, {"%1": "shared"})
        for text, wanted in {
            "ld.shared.u32 %0, [%0];": ("shared", 4),
            "ld.global.cg.u64 %0, [%0];": ("global", 8),
            "ld.shared.v4.u32 {%0, %1, %2, %3}, [%0];": ("shared", 16),
            "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%0];": ("columns", 16),
        }.items():
            made = parsed(text)
            self.assertEqual((made.chase, made.cell_bytes, made.pointers), (*wanted, ["%0"]), text)


class Text(Case):
    def test_pasted_text_reads_like_clean_text(self):
        for pasted in (
            "add.f32 %0, %0, %1",
            "  add.f32\t%0, %0,\r\n %1; // a sum\r\n",
            '"add.f32 %0, %0, %1;\\n\\t"',
            "/* x */ add.f32 %0, %0, %1;",
            "\ufeffadd.f32\u00a0%0, %0, %1;",
        ):
            self.assertEqual(parsed(pasted).text, "add.f32 %0, %0, %1;")

    def test_only_what_would_be_merged_or_narrowed_is_changed(self):
        for text, notes in {
            "add.s32 %0, %0, %1;": [step.GUARDED],
            "xor.b64 %0, %0, %1;": [step.GUARDED],
            "sub.u64 %0, %0, %1;": [step.EXCHANGED],
            "mul.lo.s32 %0, %0, 3;": [step.GUARDED],
            "mul.lo.s32 %0, %0, %1;": [],
            "add.f32 %0, %0, %1;": [],
            "@%2 add.s32 %0, %0, %1;": [],
            "add.s32 %3, %0, %1; add.s32 %0, %3, %2;": [],
            "neg.f32 %0, %0; xor.b32 %1, %1, %2;": [step.GUARDED],
            ADD_128: [step.EXCHANGED],
            "ld.shared.v2.u32 {%0, %1}, [%0];": [step.VOLATILE],
            "st.shared.v2.u32 [%0], {%1, %2};": [step.STORED, step.UNCHAINED],
        }.items():
            made = parsed(text)
            self.assertEqual((made.notes, made.code != made.text), (notes, bool(notes)), text)

    def test_what_cannot_be_timed_whole_is_refused(self):
        for text, words in {
            " ; ": "no instruction",
            "popc.b32 %0, %1;": "both the result and an operand",
            "ld.shared.u32 %0, [%1];": "write [%0] for [%1]",
            f"{MMA} {{%0,%1}}, {{%2}}, {{%3}}, {{%4,%5}};": "write {%0,%1} for {%4,%5}",
            "fma.rn.f32 %f1, %f1, %f2, %f3;": "in place of the registers",
            'asm volatile("add.f32 %0, %0, %1;" : "+f"(x) : "f"(y));': "between its quotes",
            "cp.async.ca.shared.global [%0], [%1], 16;": "apart from the warp",
            "neg.f32 %0, %0; mul.hi.u32 %3, %0, %1;": "nothing reads %3",
            "neg.f32 %1, %0; abs.f32 %1, %0; neg.f32 %0, %1;": "| neg.f32 %1, %0;",
            "mul.f32 %3, %1, %2; add.f32 %0, %0, %3;": "the same in every step",
            "ld.global.u32 %0, [%0];": "needs 64 bits",
            "ld.shared.u32 %0, [%0 + 4];": "an address that changes",
            "ld.shared.u32 %1, [%0]; add.u32 %0, %1, %2;": "an address that changes",
            "ld.const.u32 %0, [%0];": "only shared and global",
            "add %0, %0, %1;": "--type",
            "add.f32 %0, %0, %32;": "%0 to %31",
            "add.f32 %0, %0, %1; }": "brace",
            "add.f32 %0, %0, ${N};": "byte 17",
            " " * (limits.TYPED_BYTES + 1): "limit",
        }.items():
            self.refused("--ptx", words, parsed, text)
        self.refused("--type", "'float' is not a type", parsed, "add.f32 %0, %0, %1;", "float")

    def test_any_text_is_refused_or_gives_one_line_that_holds_it(self):
        pieces = ["add", "cvt", "setp", "mad.wide", "ld", "addc", "add.cc", ".s32", ".f64", ".pred"]
        pieces += [".b16", " ", " %0", ", %0", ",%1", "//", "/*", *"%[]{};@|\n\\"]
        rng = random.Random(1)
        accepted = 0
        for count in range(20000):
            text = rng.choice(["add.s32 %0, %0", ""])
            text += "".join(rng.choices(pieces, k=rng.randrange(10)))
            try:
                made = parsed(text, None if count % 4 else "b32")
            except InputError as error:
                self.assertTrue(error.cause)
            else:
                self.assertIn(made.text, made.code.replace("@t_guard ", ""))
                self.assertNotRegex(made.code, r"[\n$\\]")
                accepted += 1
        self.assertGreater(accepted, 1000)


if __name__ == "__main__":
    unittest.main()
