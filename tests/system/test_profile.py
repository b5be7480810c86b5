"""`smprobe profile`, with the injected library in a real process and the fake driver's CUPTI."""

from __future__ import annotations

import os
import shutil
import signal
import unittest
from pathlib import Path
from typing import Any

from tests.system.support import ROOT, RunFolder, SystemTest
from tests.system.test_check import built

WATCHED = ROOT / "build/san/tests/system/watched_program"
SOURCE = Path(__file__).with_name("watched.cu")
REFUSED = "sampling.refusal=35"


def load(steps: int = 64) -> str:
    return f"load={built('cubin', '-cubin', '-arch=sm_90', f'-DSTEPS={steps}', source=SOURCE)}"


LARGE = 4000  # a loop of 62.5 KiB


class ProfileTest(SystemTest):
    def profile(
        self, *words: Any, plant: str = "", options: tuple[str, ...] = (), **how: Any
    ) -> RunFolder:
        self.runs += 1
        out = self.folder / f"run{self.runs}"
        command = ["profile", "--out", out, *options, "--", *words]
        done = self.smprobe(*command, plant=f"plain=1 {plant}", **how)
        return RunFolder(out, done.stdout, done.stderr)

    def watch(self, *actions: str, **how: Any) -> RunFolder:
        return self.profile(WATCHED, *actions, **how)

    def launches(self, run: RunFolder) -> dict[str, int]:
        counts: dict[str, int] = {}
        for row in run.rows("launches.csv"):
            counts[row["kernel"]] = counts.get(row["kernel"], 0) + int(row["launches"])
        return counts

    def assert_verdict(self, run: RunFolder, pattern: str) -> None:
        self.assertRegex(run.stderr.splitlines()[-1], pattern)


class Ranking(ProfileTest):
    def test_samples_give_the_loss_and_where_it_lies(self) -> None:
        run = self.watch(load(LARGE), "launch=small,300,20", "launch=big,200,5", plant="stalls=big")
        self.assertEqual(self.launches(run), {"small": 20, "big": 5})
        self.assertRegex(run.stderr, r"\n +1 +400.0 µs +40% +sampled +1.00 ms +5 +60% .* big\n")
        self.assert_verdict(run, r"^Fetch costs about 5.7% of the 7.00 ms .*\(sampled\).* big\.$")
        self.assertRegex(run.stderr, r"\n +1 +(99|100)% +function +polish\n")
        self.assert_finding(run, "profile.kernel.1.no_instruction", 60)
        self.assert_finding(run, "profile.kernel.1.executed_bytes", 16 * LARGE, 0.02)
        self.assert_finding(run, "profile.kernel.2.sampled_loss", 0)
        for row in run.rows("pc_samples.csv"):  # with those of the last launch, which come late
            self.assertIn(row["samples"], ("50", "200"))
        report = (run.path / "report.md").read_text()
        lines = SOURCE.read_text().splitlines()
        inlined = 1 + next(at for at, line in enumerate(lines) if "the inlined line" in line)
        for part in r"0x\w+, 62\.\d+ KiB, watched\.cu:\d+", r"polish.*?", rf"watched\.cu:{inlined}":
            self.assertRegex(report, rf"\| {part} \| 6\d\.\d+ KiB \| (99|100)% \| (99|100)% \|")
        self.assertIn("waiting for an instruction", (run.path / "report.html").read_text())

    def test_code_that_never_runs_is_not_counted(self) -> None:
        run = self.watch(load(LARGE), "launch=big,1,3", plant="sampling.bytes=12800")
        self.assert_finding(run, "profile.kernel.1.executed_bytes", 12800)
        self.assert_verdict(run, "^Fetch costs next to nothing here")

    def test_without_the_permission_kernels_are_predicted(self) -> None:
        run = self.watch(load(3 * LARGE), "launch=big,20000,1", plant=REFUSED)
        self.assertIn("no PC sampling: the driver lets only administrators", run.stderr)
        self.assert_verdict(run, r"^Fetch costs about .*\(predicted\)")
        self.assertEqual(run.finding("profile.kernel.1.no_instruction")["status"], "undetermined")
        self.assertEqual(run.rows("pc_samples.csv"), [])
        fitting = self.watch(load(), "launch=big,20000,1", options=("--no-sampling",))
        self.assert_verdict(fitting, r"^Fetch costs next to nothing here.*\(predicted\)\.$")

    def test_a_low_prediction_for_a_large_kernel_is_doubted(self) -> None:
        run = self.watch(load(LARGE), "launch=rare,20000,2", plant=REFUSED)
        self.assert_verdict(run, "^Fetch seems to cost only .* only sampling can tell")
        self.assertIn("its data", run.finding("profile.kernel.1.predicted_loss")["flag"])

    def test_with_no_samples_and_no_findings_the_cost_is_undetermined(self) -> None:
        run = self.watch(load(), "launch=big,1,1", plant=f"{REFUSED} arch=91")
        self.assertIn("no findings for this card", run.stderr)
        self.assert_verdict(run, "undetermined")
        self.assertEqual(run.finding("profile.loss")["status"], "undetermined")
        named = self.watch(
            load(), "launch=big,1,1", plant=f"{REFUSED} arch=91", options=("--profile", "h100")
        )
        self.assert_verdict(named, "predicted")

    def test_the_recorded_run_of_the_same_model_is_preferred(self) -> None:
        for name, is_other in ("NVIDIA_H200", False), ("NVIDIA_H800", True):
            run = self.watch(load(), "launch=big,1,1", plant=f"name={name}")
            self.assertEqual("those of another card" in run.stderr, is_other, run.stderr)

    def test_kernels_of_one_name_stay_apart(self) -> None:
        actions = [load(), "launch=big,10,2", load(LARGE), "launch=big,50,3"]
        graph = [load(), "launch=big,10,4"]  # here both variants take the same time a block
        run = self.watch(*actions, "launch=small,1,1", *graph, plant="graph.after=5")
        rows = [row for row in run.rows("launches.csv") if row["kernel"] == "big"]
        self.assertCountEqual([row["launches"] for row in rows], ["2", "3", "4"])
        self.assertEqual(len({row["module"] for row in rows}), 3)
        self.assertEqual([row["launches"] for row in rows if not row["module"]], ["4"])

    def test_a_graphs_launches_join_their_kernel(self) -> None:
        run = self.watch(load(), "launch=big,10,9", "launch=small,1,4", plant="graph.after=2")
        rows = run.rows("launches.csv")
        self.assertEqual(
            [(row["launches"], bool(row["module"])) for row in rows], [("9", True), ("4", True)]
        )

    def test_a_pattern_chooses_kernels(self) -> None:
        actions = load(), "launch=small,3,20", "launch=big,2,5"
        run = self.watch(*actions, options=("--kernel", "sm*l"))
        self.assert_verdict(run, "60.0 µs spent in the chosen kernels")
        self.assertNotIn(" big\n", run.stderr)
        self.assert_verdict(self.watch(*actions, options=("--kernel", "x")), "No kernel matches")


class Folder(ProfileTest):
    def test_the_report_is_derived_again_with_no_gpu_and_names_no_path(self) -> None:
        run = self.watch(load(LARGE), load(), "launch=big,7,5", f"say={self.folder}")
        before = run.files()
        self.assertEqual(len([name for name in before if name.startswith("modules/")]), 1)
        self.assertFalse((run.path / "processes").exists())
        for name in "report.html", "findings.json":
            (run.path / name).unlink()
        done = self.smprobe("report", run.path, plant=None)
        self.assertEqual(done.stdout, run.stderr)
        self.assertEqual(run.files(), before)
        for name, contents in before.items():
            for path in () if name.startswith("modules/") else (self.folder, ROOT):
                self.assertNotIn(os.fsencode(path), contents, name)

    def test_two_profiles_can_be_compared(self) -> None:
        before = self.watch(load(), "launch=big,7,5", plant="stalls=big")
        after = self.watch(load(), "launch=big,7,5")
        done = self.smprobe("diff", before.path, after.path, "--html", "diff.html")
        self.assertIn("profile.loss", done.stdout)

    def test_memory_and_files_follow_kernels_and_not_launches(self) -> None:
        how = {"ASAN_OPTIONS": "quarantine_size_mb=0", "plant": "sampling.bytes=64"}
        run = self.watch(
            load(), "launch=big,1,550000", "memory", "launch=big,0,450000", "memory", **how
        )
        self.assertEqual(self.launches(run), {"big": 1_000_000})
        self.assertLess(len(run.rows("launches.csv")), 80)
        first_kib, second_kib = map(int, run.stdout.split())
        self.assertLess(second_kib - first_kib, 1024)

    def test_a_folder_that_holds_something_is_refused_before_the_program_starts(self) -> None:
        for name in "modules/mine.cubin", "launches.csv", "run.json":
            mine = Path(self.write(f"out/{name}", "mine"))
            done = self.smprobe("profile", "--out", "out", "--", WATCHED, "say=ran", code=2)
            self.assertIn("already holds", done.stderr)
            self.assertEqual((done.stdout, mine.read_text()), ("", "mine"))
            shutil.rmtree(self.folder / "out")

    def test_damage_is_named(self) -> None:
        run = self.watch(load(), "launch=big,7,5")
        (module,) = (run.path / "modules").iterdir()
        module.write_bytes(module.read_bytes()[:999])
        self.assertIn("undetermined", self.smprobe("report", run.path).stdout.splitlines()[-1])
        table = run.path / "launches.csv"
        table.write_text(table.read_text().replace(",5,", ",0,"))
        self.assertIn(
            "launches.csv:2: launches is 0", self.smprobe("report", run.path, code=2).stderr
        )


class Program(ProfileTest):
    def test_its_output_and_status_pass_through(self) -> None:
        run = self.watch("say=--help", load(), "launch=big,1,2", "exit=7", code=7)
        self.assertEqual(run.stdout, "--help\n")
        self.assertEqual(self.launches(run), {"big": 2})

    def test_children_are_recorded_and_a_fork_counts_nothing_twice(self) -> None:
        one = f"{WATCHED} {load()} launch=big,1,2 fork"
        run = self.profile("sh", "-c", f"cd / && {one} && {one} launch=small,1,3")
        self.assertEqual(self.launches(run), {"big": 4, "small": 3})
        self.assertEqual(run.json("run.json")["profile"]["ended"], 2)

    def test_one_process_at_a_time_samples_a_gpu(self) -> None:
        first = f"{WATCHED} {load()} launch=big,1,2 sync say=ready pause"
        second = f"{WATCHED} {load()} launch=small,1,3"
        script = f"mkfifo pipe; {first} >pipe & read word <pipe; {second}; kill $!; wait"
        run = self.profile("sh", "-c", script)
        self.assertIn("no PC sampling in 1 of 2 processes", run.stderr)
        self.assertEqual(self.launches(run), {"big": 2, "small": 3})

    def test_a_crash_keeps_what_was_waited_for(self) -> None:
        for end, code in ("abort", 128 + signal.SIGABRT), ("_exit", 0):
            run = self.watch(load(), "launch=big,1,6", "sync", end, code=code)
            self.assertEqual(self.launches(run), {"big": 6})
            self.assertIn("did not exit in the usual way", run.stderr)

    def start_paused(self) -> tuple[Any, RunFolder]:
        out = self.folder / "out"
        words = ["--out", out, "--", WATCHED, load(), "launch=big,1,6", "pause"]
        process = self.start("profile", *words, plant="plain=1")
        self.wait_until(lambda: list(out.glob("processes/*/pc_samples.csv")))
        self.wait_until(lambda: list(out.glob("processes/*/launches.csv")))
        return process, RunFolder(out)

    def test_a_signal_goes_to_the_program_and_the_report_is_written(self) -> None:
        process, run = self.start_paused()
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertEqual(self.launches(run), {"big": 6})
        self.assert_finding(run, "profile.sampled", 100)

    def test_a_folder_whose_run_has_not_ended_can_be_reported(self) -> None:
        process, run = self.start_paused()
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        copy = shutil.copytree(run.path, self.folder / "copy", ignore=shutil.ignore_patterns(".*"))
        self.assertRegex(
            self.smprobe("report", copy).stdout, r"(?s) big\n.*did not see the program end"
        )

    def test_nothing_launched_is_said(self) -> None:
        self.assert_verdict(self.watch(), "not seen to use CUDA")
        self.assert_verdict(self.watch(load()), "launched no kernel")
        self.assert_verdict(self.watch(load(), "_exit"), "undetermined")

    def test_a_kernel_that_never_ends_is_left_out(self) -> None:
        run = self.watch(load(), "launch=small,1,2", "launch=big,1,1", plant="hang=big")
        self.assertEqual(self.launches(run), {"small": 2})
        self.assertIn("1 launch had not ended", run.stderr)

    def test_a_program_that_cannot_start_leaves_nothing(self) -> None:
        done = self.smprobe("profile", "--", "./absent", code=2)
        self.assertIn("cannot start ./absent", done.stderr)
        self.assertEqual(list((self.folder / "results").iterdir()), [])


class Cupti(ProfileTest):
    def test_without_it_the_program_is_not_started(self) -> None:
        for how in {"SMPROBE_CUPTI": "libm.so.6"}, {"SMPROBE_CUPTI": "absent"}, {"plant": None}:
            done = self.smprobe("profile", "--", WATCHED, "say=ran", code=3, **how)
            self.assertEqual((done.stdout, list(self.folder.iterdir())), ("", []))

    def test_a_profiler_in_the_program_is_reported(self) -> None:
        later = self.watch("cupti", load(), "subscribe", "launch=big,1,2")
        self.assertIn("a profiler of its own", later.stderr)
        self.assertEqual(self.launches(later), {"big": 2})
        first = self.watch("subscribe", load(), "launch=big,1,2")
        self.assertIn("Nothing was recorded: another profiler", first.stderr)
        self.assert_verdict(first, "undetermined")
        rude = self.watch(load(), "launch=big,1,2", "take_records", "launch=big,1,3")
        self.assertIn("3 launches were not recorded", rude.stderr)

    def test_its_failures_are_reported_and_the_program_runs_on(self) -> None:
        for plant, notice in (
            ("sampling.fault=999", "PC sampling failed"),
            ("sampling.fault=8", "lost samples"),
            ("cupti.fatal_after=1", "Recording stopped early"),
        ):
            run = self.watch(load(), "launch=big,1,2", "say=done", plant=plant)
            self.assertIn(notice, run.stderr)
            self.assertEqual(run.stdout, "done\n")


if __name__ == "__main__":
    unittest.main()
