"""The report of a user's own experiment, on the worked examples of docs/examples.md."""

import re

from tests.system.support import ROOT, SystemTest

EXAMPLES = ROOT / "examples"


def table(run, title):
    """The rows of one of the report's tables."""
    text = (run.path / "report.md").read_text().partition(f"# {title}\n")[2]
    lines = re.search(r"(?m)(?:^\|.*\n)+", text)[0].splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


class Examples(SystemTest):
    def test_the_manual_shows_each_template_as_it_is(self):
        shown = re.findall(
            r"(?ms)^```(?:cuda|sass)\n(.*?)^```", (ROOT / "docs/examples.md").read_text()
        )
        names = ("least_stall.sass", "divergence.cu", "eviction.sass")
        self.assertEqual(len(shown), len(names))
        for block, name in zip(shown, names):
            self.assertIn(block, (EXAMPLES / name).read_text())

    def test_kept_values_are_shown_for_each_kernel(self):
        run = self.measure(EXAMPLES / "least_stall.ini", "--set", "S=1,4")
        rows = [f"least_stall_1,alone,-1,0,{lane},0,<b>,{lane % 5}" for lane in range(32)]
        rows += ["least_stall_4,alone,-1,-1,-1,1,,7", "least_stall_4,alone,-1,-1,-1,0,R40,64"]
        header = "kernel,placement,trial,warp,lane,index,name,value"
        (run.path / "values.csv").write_text("\n".join([header, *rows, ""]))
        self.smprobe("report", run.path)
        first, second = (row[2] for row in table(run, "Kept values"))
        self.assertTrue(first.endswith(" = 0, 1, 2, 3, and more"), first)
        self.assertEqual(second, "R40 = 64; value 1 = 7")
        self.assertNotIn("<b> =", (run.path / "report.html").read_text())

    def test_the_findings_of_the_summary_are_folded_away_in_their_section(self):
        run = self.measure(EXAMPLES / "least_stall.ini", "--set", "S=1,4")
        page = (run.path / "report.html").read_text()
        shown = re.sub(r"(?s)<details.*?</details>", "", page).partition("What stayed")[0]
        self.assertEqual(shown.count(">Finding<"), 1)
        self.assertTrue((run.path / "paper/tables/least_stall.tex").exists())

    def test_the_points_are_the_kernels_own_times(self):
        run = self.measure(EXAMPLES / "divergence.ini", "--set", "PATHS=2")
        ((kernel, placement, _, cycles, launches, *_),) = table(run, "Points")
        self.assertEqual((kernel, placement, launches), ("divergence_2", "alone", "6"))
        self.assertAlmostEqual(float(cycles), sorted(run.cycles(kernel))[3], delta=1)
        self.assertEqual(list(run.path.glob("figures/*_map.svg")), [])

    def test_two_parameters_give_a_heat_map_and_stamps_their_gaps(self):
        sweep = ("--set", "STRIDE=1024,2048", "--set", "LINES=2,4,16")
        run = self.measure(EXAMPLES / "eviction.ini", *sweep)
        drawn = (run.path / "report.html").read_text()
        cells = re.findall(r"STRIDE=(\d+), LINES=(\d+): ([\d.]+) cycles", drawn)
        self.assertEqual(len(cells), 6)
        for stride, lines, cycles in cells:
            turn = sorted(run.cycles(f"eviction_{stride}_{lines}"))[3]
            self.assertAlmostEqual(float(cycles), turn / int(lines), delta=0.1)

        readings = {(0, 0): (100, 130, 200), (1, 0): (300, 332, 400), (0, 1): (7, 9, 12)}
        rows = [
            f"eviction_1024_4,alone,{trial},{trial},{warp},{index},{cycles}"
            for (trial, warp), stamps in readings.items()
            for index, cycles in enumerate(stamps)
        ]
        header = "kernel,placement,trial,sm,warp,index,cycles"
        (run.path / "stamps.csv").write_text("\n".join([header, *reversed(rows), ""]))
        self.smprobe("report", run.path)
        shown = [row[2:] for row in table(run, "Stamps")]
        self.assertEqual(shown, [["0", "200", "31, 69"], ["1", "7", "2, 3"]])

    def test_a_slow_sm_stands_out_of_the_spread(self):
        run = self.measure(self.chain(values="16"))
        samples = run.rows("samples.csv")
        slow = samples[0]["sm"]
        for row in (row for row in samples if row["sm"] == slow):
            row["cycles"] = str(2 * int(row["cycles"]))
        lines = [",".join(samples[0]), *(",".join(row.values()) for row in samples), ""]
        (run.path / "samples.csv").write_text("\n".join(lines))
        self.smprobe("report", run.path)
        spread = re.search(r"alone, (\S+) to (\S+)% on 6 SMs", (run.path / "report.md").read_text())
        self.assertEqual([round(float(end)) for end in spread.groups()], [100, 200])
