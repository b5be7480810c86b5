"""Help, the manuals made from it, bad usage, and smprobe doctor."""

from __future__ import annotations

import contextlib
import os
import pty
import re
import shutil
import subprocess
import sys

from tests.system.support import PROGRAM, ROOT, SystemTest, environment


class Help(SystemTest):
    def test_every_command_has_help_that_fits_a_terminal_and_is_in_the_man_page(self) -> None:
        commands = re.findall(r"(?m)^  (\w+) ", self.smprobe("--help").stdout)
        self.assertLessEqual({"list", "build", "run", "report", "doctor"}, set(commands))
        self.assertEqual(len(commands), len(set(commands)))
        man_page = self.smprobe("manual", "man").stdout.replace("\\-", "-")
        for command in commands:
            text = self.smprobe(command, "--help").stdout
            self.assertEqual(text, self.smprobe("help", command).stdout)
            self.assertLessEqual(max(map(len, text.splitlines())), 100, command)
            for word in [f"smprobe {command}", *re.findall(r"(?m)^  (--[\w-]+)", text)]:
                self.assertIn(word, man_page)

    def test_the_page_of_commands_is_what_the_help_says(self) -> None:
        page = (ROOT / "docs/commands.md").read_text().partition("-->\n")[2]
        self.assertEqual(page, self.smprobe("manual", "markdown").stdout, "run `make docs`")

    def test_the_version_is_the_one_to_cite(self) -> None:
        name, version = self.smprobe("--version").stdout.split()
        self.assertEqual(name, "smprobe")
        self.assertRegex((ROOT / "CITATION.cff").read_text(), rf'(?m)^version: "?{version}"?$')

    def complete(self, *words: str) -> list[str]:
        script = """source <("$0" manual bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
                    _smprobe; printf '%s\\n' "${COMPREPLY[@]}" """
        return self.command(["bash", "-c", script, PROGRAM, *words]).stdout.split()

    def test_bash_completes_commands_options_and_probes(self) -> None:
        self.assertEqual(self.complete("do"), ["doctor"])
        self.assertEqual(self.complete("run", "--res"), ["--resume"])
        self.assertEqual(self.complete("build", "icache4_L"), ["icache4_L1"])
        self.assertEqual(self.complete("run", "--out", "ic"), [])


class BadUsage(SystemTest):
    def test_it_is_named_exits_2_and_makes_nothing(self) -> None:
        file = self.write("file", "")
        cases = {
            "unknown command 'rn'": ["rn"],
            "unknown command 'nothing'": ["help", "nothing"],
            "unknown option '--devise'": ["run", "--devise", "1"],
            "--device is 'one'": ["run", "--device", "one"],
            "--device is '-1'": ["doctor", "--device=-1"],
            "--time-limit is '0'": ["run", "--time-limit", "0"],
            "--out needs a value": ["run", "--out"],
            "--resume takes no value": ["run", "--resume=yes"],
            "cannot hold a run": ["run", "--out", file],
            "cannot write there": ["run", "--resume", "--out", file],
            "cannot go with --full": ["run", "--quick", "--full"],
            "is not an architecture": ["run", "--arch", "hopper"],
            "no_such_probe": ["run", "no_such_probe"],
            "report needs RUN": ["report"],
            "is not a run folder": ["report", "."],
            "unexpected argument 'more'": ["list", "more"],
            "unknown format 'pdf'": ["manual", "pdf"],
        }
        for message, words in cases.items():
            with self.subTest(words):
                done = self.smprobe(*words, code=2)
                self.assertIn(message, done.stderr)
                self.assertEqual((done.stdout, os.listdir(self.folder)), ("", ["file"]))

    def test_results_that_cannot_be_written_are_an_error(self) -> None:
        done = self.command(["sh", "-c", '"$0" --help >/dev/full', PROGRAM], code=1)
        self.assertIn("cannot write the results", done.stderr)


class Terminal(SystemTest):
    def on_a_terminal(self, *words: str, **env: str | None) -> str:
        ours, theirs = pty.openpty()
        how = {"cwd": self.folder, "env": environment(TERM="xterm", **env)}
        output = b""
        with subprocess.Popen([PROGRAM, *words], stdout=theirs, stderr=theirs, **how):
            os.close(theirs)
            with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
                while chunk := screen.read(4096):
                    output += chunk
        return output.decode()

    def test_progress_and_colour_are_for_terminals_and_no_color_is_obeyed(self) -> None:
        colour = r"\x1b\[[0-9;]+m"
        shown = self.on_a_terminal("run", self.chain(), NO_COLOR=None)
        self.assertRegex(shown, r"measuring \[#+-+\] 2/3 chain")
        self.assertRegex(shown, colour)
        self.assertNotRegex(self.on_a_terminal("run", self.chain(), NO_COLOR="1"), colour)
        piped = self.measure(self.chain())
        self.assertNotIn("\x1b", piped.stdout + piped.stderr)


class Doctor(SystemTest):
    def test_a_sound_machine_is_ready_and_only_the_chosen_gpu_is_entered(self) -> None:
        plant = "devices=2 nvml=1 nvml.processes=3 mig=1 log=log"
        text = self.smprobe("doctor", "--device", "1", plant=plant).stdout
        for wanted in "GPU 0", "GPU 1", "2 other processes", "MIG", "Ready to measure":
            self.assertIn(wanted, text)
        self.assertEqual((self.folder / "log").read_text(), "context 1\n")

    def test_each_problem_comes_with_its_remedy(self) -> None:
        cases = {
            "GPU 0 .*\n.*ask the scheduler": {"plant": None},
            "GPU 0 .*CUDA 11.8.*\n.*update it": {"plant": "version=11080"},
            "ptxas .*sm_61\n.*use a toolkit": {"plant": "arch=61"},
            "python .*\n.*set PYTHON": {"PYTHON": "no-such-python"},
            "toolkit +SMPROBE_PTXAS names none.*\n.*unset it": {"SMPROBE_PTXAS": "none"},
            "cache .*\n.*set SMPROBE_CACHE": {"SMPROBE_CACHE": self.write("file", "")},
            "compiler .*\n.*install a g": {"PATH": "", "PYTHON": sys.executable, **self.toolkit()},
        }
        for wanted, how in cases.items():
            with self.subTest(wanted):
                self.assertRegex(self.smprobe("doctor", code=3, **how).stdout, f"PROBLEM +{wanted}")

    @staticmethod
    def toolkit() -> dict[str, str]:
        nvcc = shutil.which("nvcc")
        return {"CUDA_HOME": os.path.dirname(os.path.dirname(nvcc))} if nvcc else {}


class NoGpu(SystemTest):
    def make(self, *variables: str, code: int = 0) -> subprocess.CompletedProcess[str]:
        """`make probe-all`, with a program that notes its arguments in the real one's place."""
        self.write("build/smprobe", '#!/bin/sh\nprintf "%s\\n" "$@"\n')
        (self.folder / "build/smprobe").chmod(0o755)
        built = "-o", "build/smprobe", "-o", "build/libsmprobe-profile.so"
        words = ["make", "-f", ROOT / "Makefile", "-I", ROOT, *built, "probe-all"]
        return self.command([*words, *variables], code=code, ARCH="x86_64", OUT=None, DEVICE=None)

    def test_make_passes_its_variables_on_as_text(self) -> None:
        self.assertEqual(self.make().stdout.splitlines(), ["run", "--or-recorded"])
        given = "ARCH=sm_80", "DEVICE=1", "OUT=a b;`c`", "QUICK=1", "RESUME=1", "REQUIRE_GPU=1"
        wanted = "run|--arch|sm_80|--device|1|--out|a b;`c`|--quick|--resume"
        self.assertEqual(self.make(*given).stdout.splitlines(), wanted.split("|"))

    def test_probe_all_builds_what_the_other_commands_need(self) -> None:
        planned = self.command(["make", "-C", ROOT, "--dry-run", "--always-make", "probe-all"])
        self.assertIn("-o build/libsmprobe-profile.so", planned.stdout)

    def test_kernels_are_verified_and_the_recorded_run_is_reported_as_such(self) -> None:
        run = self.measure(self.chain(), "--or-recorded", plant=None)
        self.assertIn("3 kernels verified", run.stderr)
        self.assertIn("Nothing was measured here", run.stdout.splitlines()[-1])
        self.assertIn("H100", run.json("findings.json")["device"]["name"])
        for name in "report.md", "report.html":
            before_findings = (run.path / name).read_text().partition("icache.")[0]
            self.assertIn("Nothing was measured here", before_findings)
        self.assertFalse((run.path / "samples.csv").exists())

    def test_a_kernel_that_fails_still_fails_the_run(self) -> None:
        probe = self.chain(more="FADD = 1\n")
        self.assertIn(
            "did not verify", self.measure(probe, "--or-recorded", plant=None, code=1).stderr
        )

    def test_without_leave_to_use_the_recording_it_is_an_error(self) -> None:
        for words in [], [self.chain()], ["--resume", "--or-recorded"]:
            self.assertFalse(self.measure(*words, plant=None, code=3).path.exists())
