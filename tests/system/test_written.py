"""Templates in SASS: what is written, what is refused, and what a launch brings back."""

from __future__ import annotations

import csv
import json
import re
from pathlib import Path

from gen import flags, nvdisasm, toolchain
from gen.sass_source import SassSource
from tests.gen.support import damaged
from tests.system import instruction_set, written_forms
from tests.system.support import CACHE, PROGRAM, ROOT, SystemTest

CHAIN = """\
MOV R40, 0x3f800000 ;
MOV R41, 0x3f000000 ;
TIMED_BEGIN
repeat(N, [B------:R-:W-:Y:S04] FFMA R40, R40, R41, R41 ;)
TIMED_END
"""
_HEX_LINE = re.compile(r"/\*[0-9a-f]{4,}\*/\s+([^;]*);\s*/\* 0x(\w+) \*/\s*/\* 0x(\w+)")
_NOT_CONTROL = (1 << 105) - 1 | 7 << 122


class WrittenTest(SystemTest):
    def probe(self, body: str, rest: str = "[sweep]\nN = 8\n", name: str = "w") -> str:
        self.write(f"{name}.sass", body)
        return self.write(f"{name}.ini", f"[probe]\ntemplate = {name}.sass\n{rest}")

    def build(self, probe: str, arch: str = "sm_90", code: int = 0) -> str:
        """Builds into the test's own folder, and returns the messages."""
        cache = str(self.folder / "cache")
        return self.smprobe("build", probe, "--arch", arch, code=code, SMPROBE_CACHE=cache).stderr

    def built(self, arch: str = "sm_90") -> list[dict[str, str]]:
        with open(self.folder / "cache" / arch / "kernels.csv", newline="") as table:
            return list(csv.DictReader(table))

    def cubin(self, row: dict[str, str], arch: str = "sm_90") -> Path:
        return self.folder / "cache" / arch / row["probe"] / f"{row['cubin_sha256'][:16]}.cubin"

    def shell(self, arch: str) -> str:
        """Compiles the frame's shell, for a test that calls the writer itself."""
        path = self.write("shell.sass", "")
        source = SassSource(path, [], flags.Flags("", (), (), (str(self.folder),), "", ()))
        scope = {"target": arch, "ptx_version": self.ptx_version()}
        self.write("shell.ptx", source.shell(scope))
        self.command(["ptxas", f"-arch={arch}", "shell.ptx", "-o", "shell.cubin"])
        return "shell.cubin"

    def ptx_version(self) -> str:
        memo = str(CACHE / "sm_90/toolchain.json")
        return toolchain.locate(str(ROOT / "build/tools"), memo, print).ptx_version

    def assemble(self, script: str, shell: str):
        self.runs += 1
        self.write("script", script)
        words = [PROGRAM, "sass", "--write", "script", "--out", f"out{self.runs}", shell]
        return self.command(["sh", "-c", '"$@"; case $? in 0|2) ;; *) exit 1; esac', "sh", *words])


class Encoding(WrittenTest):
    def architectures(self, *wanted: int) -> list[int]:
        known = self.command(["ptxas", "--help"]).stdout
        return [arch for arch in wanted if f"'sm_{arch}'" in known]

    def test_nvdisasm_reads_every_row_and_modifier_as_it_was_written(self) -> None:
        for arch in self.architectures(75, 80, 89, 90, 100, 120):
            with self.subTest(arch):
                lines = written_forms.lines(arch)
                body = "\n".join(["TIMED_BEGIN", "top:", *lines, "bottom:", "TIMED_END"])
                self.build(self.probe(body, "allow = any, loops\n"), f"sm_{arch}")
                (row,) = self.built(f"sm_{arch}")
                self.assertEqual(int(row["loop_bytes"]), 16 * (len(lines) + 2))

    def test_the_text_of_a_word_from_ptxas_gives_that_word_again(self) -> None:
        """nvdisasm does not show every bit, and the hardware may mind the others."""
        for arch in self.architectures(75, 90, 120):
            with self.subTest(arch):
                target = f"sm_{arch}{'a' * (arch == 90)}"
                self.write("every.ptx", instruction_set.ptx(target, self.ptx_version()))
                self.command(["ptxas", f"-arch={target}", "every.ptx", "-o", "every.cubin"])
                listing = self.command(["nvdisasm", "-c", "-hex", "-ndf", "every.cubin"]).stdout
                words = {
                    re.sub(r"\d+", "", text): (" ".join(text.split()), int(high + low, 16))
                    for text, low, high in _HEX_LINE.findall(listing)
                    if "`" not in text and "NAN" not in text  # whose bits are not printed
                }
                self.assert_written_alike(dict(words.values()), self.shell(target))

    def assert_written_alike(self, words: dict[str, int], shell: str) -> None:
        registers = [f"{file}{n}" for file in ("R", "UR") for n in range(63)] + ["P6"]
        registers += [f"R{n}" for n in range(63, 253)]
        names = " ".join(f".name f_{register}, {register}" for register in registers)
        texts = list(words)
        while True:
            lines = (re.sub(r"\b(U?R\d+|P6)\b", r"f_\1", text) for text in texts)
            done = self.assemble("\n".join([f".kernel k {names}", *lines]), shell)
            refused = re.search(r"script:(\d+): (.*)", done.stderr)
            if not refused:
                break
            self.assertRegex(refused[2], "unknown instruction|has no instruction")
            lacking = nvdisasm.instruction(texts[int(refused[1]) - 2]).mnemonic
            texts = [text for text in texts if nvdisasm.instruction(text).mnemonic != lacking]
        ours = {word["text"]: int(word["bits"], 16) for word in json.loads(done.stdout)["words"]}
        self.assertEqual([t for t in texts if (ours[t] ^ words[t]) & _NOT_CONTROL], [])
        self.assertGreater(len({nvdisasm.instruction(text).mnemonic for text in texts}), 120)

    def test_damaged_text_is_written_or_refused_and_never_crashes(self) -> None:
        shell = self.shell("sm_90")
        script = """.kernel k .name role, R20
            top: [B0--3--:R1:W2:Y:S04] @!P0 LDS.64 R40, [R44+UR4+-0x10] ;
            .align 256 .ahead 32 .repeat 3 FFMA R40, -|R41|.reuse, 0.5, role ; .skip 32 .end
            .word 0x7918, 0xfc00000000000 .org 0x1000 BRX R40 top ; BSSY B0, `(top) ; BRA -0x10
            HFMA2 R40, R41.H0_H0, R42, 1, -2 ; LDC R40, c[0x0][0x10] ; MOV R40, top
        """
        self.assertEqual(self.assemble(script, shell).stderr, "")
        pieces = [*"[]|,.;:@-+`(\n", ".end", ".repeat 99999 ", "9" * 20, "R254", "desc[", "][", "é"]
        for text in damaged(script, pieces, 150):
            self.assertRegex(self.assemble(text, shell).stderr, r"\A\Z|script:\d+: ", text)


class Building(WrittenTest):
    def test_the_cubin_holds_the_code_where_it_was_placed(self) -> None:
        body = """
            BRA start ;
            .org 0x2000
            .skip 48
            start: TIMED_BEGIN
            repeat(k in 3, BRA hop${k} ; .align 512 ; hop${k}:)
            repeat(k in N, [B------:R-:W-:-:S01] FADD R${100 + k % 4}, R41.reuse, 1.5 ;)
            .word 0x0000000000007918, 0x000fc00000000000
            TIMED_END
        """
        probe = self.probe(body, "[sweep]\nN = 10\n[expect]\nFADD = N\nBRA = 4\nNOP = 1\n")
        for arch in ("sm_80", "sm_90"):
            self.build(probe, arch)
            (row,) = self.built(arch)
            sizes = [int(row[key]) for key in ("loop_offset", "loop_bytes", "registers")]
            self.assertEqual(sizes, [0x2030, 0x2600 - 0x2030 + 13 * 16, 106])
            listing = self.command(["nvdisasm", "-ndf", self.cubin(row, arch)]).stdout
            code = nvdisasm.parse(listing)["w_10"]
            self.assertEqual(len(code) * 16, int(row["code_bytes"]))
            hops = [code[offset // 16].text for offset in (0x2030, 0x2200, 0x2400)]
            self.assertEqual(hops, ["BRA +0x1d0", "BRA +0x200", "BRA +0x200"])
            added = [f"FADD R{100 + k % 4}, R41.reuse, 1.5" for k in range(10)]
            self.assertEqual([each.text for each in code[0x260:0x26B]], [*added, "NOP"])
            self.assertRegex(listing, r"EIATTR_REGCOUNT(?s:.{1,400})0x0000006a")

    def test_a_kernel_of_many_megabytes_has_a_short_listing(self) -> None:
        self.build(self.probe(CHAIN, "[sweep]\nN = 1000000\n[expect]\nFFMA = N\n"))
        (row,) = self.built()
        self.assertEqual((row["loop_bytes"], row["opcodes"][:13]), ("16000032", "FFMA=1000000;"))
        listing = (self.folder / "cache/sm_90/w/w_1000000.sass").read_text()
        self.assertIn("repeat 1000000 { [B------:R-:W-:Y:S04] FFMA R40, R40, R41, R41; }", listing)
        self.assertLess(len(listing), 5000)

    def test_expectations_and_the_regions_border_are_checked(self) -> None:
        body = "out: " + CHAIN.replace("TIMED_END", "repeat(N == 9, @P0 BRA out ;) TIMED_END")
        told = self.build(self.probe(body, "[sweep]\nN = 7..9\n[expect]\nFFMA = 8..\n"), code=1)
        self.assertIn("w_7: expected at least 8 FFMA in the timed region, found 7", told)
        self.assertIn("w_9: the timed region jumps out of itself", told)
        self.assertEqual([row["kernel"] for row in self.built()], ["w_8"])

    def test_a_chain_is_followed_through_the_registers(self) -> None:
        body = CHAIN.replace("FFMA R40", "FFMA R${D}")
        rest = "[sweep]\nN = 16\nD = 40, 44\n[chain]\nlength = N\nstalls = 1\n"
        self.assertIn("w_16_44: ", self.build(self.probe(body, rest), code=1))
        (row,) = self.built()
        self.assertEqual(row["kernel"], "w_16_40")
        self.assertIn("stall.FFMA=64", row["opcodes"])

    def test_bad_input_names_its_line(self) -> None:
        for line, cause in (
            ("FMA R40, R40, R41", "unknown instruction `FMA`"),
            ("[B------:R-:W-:-:S13] NOP", "illegal without the yield flag"),
            ("repeat(9, FADD R40, R31, R41 ;)", "R31 is the frame's register"),
            ("LDS.128 R252, [R40]", "a kernel cannot have R254"),
            ("repeat(33, STAMP)", "33 STAMP marks"),
            ("MOV role, 2", "R20 is the frame's register"),
            ("KEEP(R2)", "R2 is the frame's register"),
            ("ISETP.EQ.AND P6, PT, RZ, RZ, PT", "P6 is the frame's predicate"),
            ("MOV f_left, 0", "`f_left` is the frame's own"),
            ("BRA nowhere", "there is no label `nowhere`"),
            ("BRA +0x100000", "a branch to nowhere"),
            ("repeat(2, again: NOP ;)", "number each label"),
            (".org 0x100", "lies before the code above it"),
            (".skip 24", "would split an instruction"),
            ("repeat(1000, .skip 1048576 ;)", "past the limit of 256 MiB"),
            (".word 0x7fff, 0x0", "nvdisasm finds this illegal"),
            ("FFMA.RZ.FTZ R40, R40, R41, R41", "nvdisasm reads this word as `FFMA.FTZ.RZ R40"),
        ):
            with self.subTest(line):
                told = self.build(self.probe(f"{CHAIN}\n{line}\nNOP\n"), code=2)
                self.assertRegex(told, rf"w\.sass:7: (?s:.*){re.escape(cause)}")


class Running(WrittenTest):
    def test_the_starter_finds_the_planted_cliff(self) -> None:
        self.smprobe("new", "mine", "--sass")
        run = self.measure("mine.ini")
        self.assert_finding(run, "curve.mine.alone.cliff1", 20480, share=0.25)

    def test_a_kernel_that_faults_or_runs_its_bare_shell_costs_that_kernel_alone(self) -> None:
        probe = self.probe(CHAIN, "[sweep]\nN = 16, 32, 48, 64\n")
        run = self.measure(probe, plant="fault=w_16 shell=w_48", code=1)
        self.assertEqual(run.kernels(), ["w_32", "w_64"])
        failures = run.json("run.json")["probes"]["w"]["failures"]
        self.assertIn("the written text did not run", failures["w_48"])

    def test_values_and_stamps_come_back_for_each_lane_and_warp(self) -> None:
        body = """
            S2R R40, SR_LANEID ; S2R R41, SR_TID.X ; SHF.R.U32.HI R41, RZ, 5, R41 ;
            TIMED_BEGIN STAMP repeat(N, NOP ;) STAMP TIMED_END
            KEEP(role) KEEP(R40) KEEP(R41)
            BRA end ; KEEP(R40) end:
        """
        rest = "[sweep]\nN = 10\n[expect]\nNOP = N\n[launch]\nwarps = 2\ntrials = 3\n"
        run = self.measure(self.probe(body, rest), plant="readings=w_")
        keys = ("trial", "warp", "lane", "index", "name", "value")
        self.assertEqual(
            [tuple(row[key] for key in keys) for row in run.rows("values.csv")],
            [
                ("-1", "-1", "-1", "0", "role", "0x00000001"),
                *(("-1", "-1", str(n), "1", "R40", f"{n:#010x}") for n in range(32)),
                *(("-1", str(n), "-1", "2", "R41", f"{n:#010x}") for n in range(2)),
            ],
        )
        stamps = [(r["trial"], r["warp"], r["cycles"]) for r in run.rows("stamps.csv")]
        self.assertEqual(stamps, [(t, w, c) for t in "012" for w in "01" for c in ("3", "15")])

    def test_a_kernel_that_is_measured_again_leaves_its_values_once(self) -> None:
        probe = self.probe(CHAIN.replace("TIMED_END", "STAMP TIMED_END KEEP(role)"))
        run = self.measure(probe, plant="readings=w_ migrate=1")
        self.smprobe("run", probe, "--resume", "--out", run.path, plant="readings=w_")
        self.assertEqual((len(run.rows("values.csv")), len(run.rows("stamps.csv"))), (1, 6))

    def test_compiled_templates_bring_values_and_stamps_back_too(self) -> None:
        bodies = {
            "ptx": """.reg .f32 x; .reg .s32 n;
                OPAQUE(f32, x, 1.0)
                TIMED_BEGIN repeat(8, fma.rn.f32 x, x, x, x;) STAMP TIMED_END
                KEEP(f32, x) OPAQUE(f32, x, 0.25) KEEP(f32, x) sub.s32 n, 0, role; KEEP(s32, n)""",
            "cu": """float x = opaque(1.0f);
                TIMED_BEGIN repeat(8, x = x * x + x;) STAMP TIMED_END
                keep(x); keep(opaque(0.25f)); KEEP(-(int)role)""",
        }
        for language, body in bodies.items():
            with self.subTest(language):
                self.write(f"c.{language}", body)
                probe = self.write(
                    "c.ini", f"[probe]\ntemplate = c.{language}\n[expect]\nFFMA = 8\n"
                )
                run = self.measure(probe, plant="readings=k_c")
                values = [(row["index"], row["value"]) for row in run.rows("values.csv")]
                self.assertEqual(values, [("1", "0.25"), ("2", "-1")])
                self.assertEqual(len(run.rows("stamps.csv")), 6)

    def test_time_takes_one_instruction(self) -> None:
        timed = self.smprobe("time", "--sass", "LDS R0, [R0+0x40] ;", plant="latency.LDS=29").stdout
        self.assertRegex(timed, r"SASS +LDS R32, \[R32\](?s:.*)latency +29\.00 cycles")
        timed = self.smprobe("time", "--sass", "FMUL %0, %0, %1", plant="latency.FMUL=7").stdout
        self.assertRegex(timed, r"least stall +7 cycles\nlatency +7\.00 cycles")
        refused = self.smprobe("time", "--sass", "FFMA R0, R0, R1", code=2).stderr
        self.assertIn("--sass: FFMA lacks an operand", refused)

    def test_time_takes_lines_from_a_listing(self) -> None:
        for arch, given, timed in (
            ("sm_90", "IMAD.MOV.U32 R1, RZ, RZ, c[0x0][0x28]", "IMAD.MOV.U32 R33, RZ,"),
            ("sm_90", "FFMA R200, R5.reuse, R126, R200", "FFMA R64, R37.reuse, R54, R64"),
            ("sm_80", "LDS.128 R4, [R9.X16+0x20]", "LDS.128 R36, [R41]"),
            ("sm_75", "LDG.E.64.SYS R2, [R2]", "LDG.E.64.SYS R34, [R34]"),
        ):
            told = self.smprobe("time", "--sass", given, "--arch", arch, plant=None).stdout
            self.assertIn(timed, told)
