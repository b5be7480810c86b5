"""A user's own probe: from `smprobe new`, in any folder, and written the classic way."""

import re

from tests.system.support import CACHE, ROOT, SystemTest

FOLDED = """\
#include "repeat.h"
__global__ void kicache(unsigned *ts, int *out, int p1, int p2, int its) {
    int t1 = p1, t2 = p2;
    unsigned start = 0, stop = 0;
    for (int i = 0; i < its; i++) {
        start = clock();
        repeat39(t1 = abs(t2); t2 = abs(t1);)
        stop = clock();
    }
    out[0] = t1 + t2;
    ts[0] = stop - start;
}
"""

ROLES = """\
__global__ void victim(unsigned *ring, float *out, float x, int turns) {
    unsigned at = 0, start = 0, stop = 0;
    if (blockIdx.x == 0) {
        start = clock();
        repeat16(at = ring[at];)
        stop = clock();
    } else if (blockIdx.x == 5) {
        for (int i = 0; i < turns; i++) { repeat40(x = x * x + x;) }
    } else {
        for (int i = 0; i < turns; i++) { repeat60(x = x * x + x;) }
    }
    out[stop - start > 0] = x + at;
}
"""

PROGRAM = """\
#include <cstdio>
#define repeat2(S) S S
#define repeat4(S) repeat2(S) \\
    repeat2(S)
__device__ float step(float x, float a) { return x * a + a; }

extern "C" __global__ void __launch_bounds__(32)
chain(long long *time, float *out, float a) {
    float x = out[0] + a;
    long long start;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(start) :: "memory");
    repeat${N}(repeat4(x = step(x, a);))
    start = clock64() - start;
    out[0] = x;
    time[blockIdx.x] = start;
}

int main() { chain<<<1, 32>>>(0, 0, 1); std::printf("%ld", (long)clock()); }
"""


class Starting(SystemTest):
    def test_a_new_ptx_probe_finds_the_planted_cliff(self):
        self.smprobe("new", "my dir/it's <b>; #1", "--ptx")
        run = self.measure("my dir/it's <b>; #1.ini", plant="L1.size=32768 L1.5.size=262144")
        self.assert_finding(run, "curve.it's <b>; #1.alone.cliff1", 30720, 0.07)
        self.assertNotIn("<b>;", (run.path / "report.html").read_text())

    def test_a_sweep_that_ends_on_the_climb_gives_a_rise_and_the_plateau(self):
        self.smprobe("new", "mine", "--sass")
        plant = "L1.size=32768 L1.5.size=262144"
        run = self.measure("mine.ini", "--set", "N=1792..2176 step 16", plant=plant)
        self.assert_finding(run, "curve.mine.alone.rise", 32768, 0.04)
        self.assertEqual(run.finding("curve.mine.alone.cycles")["status"], "measured")

    def test_a_new_cuda_probe_runs_with_another_sweep(self):
        self.smprobe("new", "mine.ini")
        run = self.measure("mine.ini", "--set", "N=8..24 step 8")
        self.assertEqual(run.kernels(), ["mine_8", "mine_16", "mine_24"])

    def test_a_new_kernel_builds(self):
        self.smprobe("new", "mine", "--kernel")
        done = self.smprobe("build", "mine.ini", "--set", "UNROLL=2")
        self.assertRegex(done.stdout, r"registers.*\n +mine_2( +\d+){4}\n")

    def test_nothing_is_overwritten_and_nothing_is_left_half_done(self):
        self.write("mine.cu", "precious")
        self.assertIn("mine.cu exists", self.smprobe("new", "mine", code=2).stderr)
        for name in "", "..", "folder/", 'a"b', "a\nb":
            self.assertIn("cannot name a probe", self.smprobe("new", name, code=2).stderr)
        self.smprobe("new", "other", "--ptx", "--kernel", code=2)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["precious"])


class Classic(SystemTest):
    def probe(self, template, more=""):
        self.write("old.cu", template)
        return self.write("old.ini", f"[probe]\ntemplate = old.cu\n{more}")

    def test_the_slope_of_a_chain_leaves_out_the_loops_own_cost(self) -> None:
        run = self.measure(self.chain(), plant="latency.FFMA=7")
        self.assert_finding(run, "curve.chain.alone.slope", 7, 0.001)

    def test_the_manuals_example_gives_the_planted_latency(self):
        shown = re.findall(
            r"```cuda\n(__global__.*?)```", (ROOT / "docs/classic.md").read_text(), re.S
        )
        self.assertIn(shown[0], (ROOT / "examples/classic.cu").read_text())
        run = self.measure(ROOT / "examples/classic.ini", plant="latency.FFMA=7")
        self.assert_finding(run, "curve.classic.alone.cycles", 7, 0.03)

    def test_a_whole_program_with_its_own_macros_is_understood(self):
        run = self.measure(self.probe(PROGRAM, "[sweep]\nN = 5\n[expect]\nFFMA = 4*N\n"))
        self.assertEqual(run.kernels(), ["old_5"])
        listing = (CACHE / "sm_90/old/old_5.sass").read_text()
        self.assertIn("SR_CTAID", listing, "the frame must still see the real block")

    def test_a_body_with_two_clock_reads_is_understood(self):
        body = "float x = opaque(1.f);\nint t = clock();\nrepeat39(x = x * x + x;)\n"
        body += "t = clock() - t;\nkeep(x);"
        self.assertIn("FFMA=39", self.measure(self.probe(body)).rows("kernels.csv")[0]["opcodes"])

    def test_a_body_may_bring_functions_and_a_kernel_may_bring_marks(self):
        helper = "#define HALF 0.5f\n__device__ float step(float x) { return x * x + HALF; }\n"
        timed = "TIMED_BEGIN repeat(N, x = step(x);) TIMED_END"
        for template in (
            f"{helper}float x = opaque(HALF); {timed} keep(x);",
            f"{helper}__global__ void mine(float *out, float x) {{ {timed} *out = x; }}",
        ):
            probe = self.probe(template, "[sweep]\nN = 4, 8\n[expect]\nFFMA = N\n")
            self.assertIn("2 kernels verified", self.smprobe("build", probe).stdout)

    def test_a_fault_is_traced_to_its_own_line(self):
        done = self.smprobe("build", self.probe(FOLDED.replace("t1 + t2", "t1 + t3")), code=2)
        self.assertIn('old.cu:10: identifier "t3" is undefined', done.stderr)

    def test_work_that_the_compiler_does_once_is_refused_or_timed_once(self):
        body = "__global__ void k(float *out, float a) { float x; TIMED_BEGIN x = a;"
        body += "repeat(32, x = x * x + a;) TIMED_END *out = x; }"
        expected = "[expect]\nFFMA = 32\n"
        done = self.smprobe("build", self.probe(body, expected), code=1)
        self.assertIn("32 FFMA only once", done.stderr)
        probe = self.probe(body, f"{expected}[launch]\niterations = 1\nevery_sm = 1\n")
        samples = self.measure(probe).rows("samples.csv")
        self.assertEqual({row["iterations"] for row in samples}, {"1"})

    def test_other_blocks_run_as_aggressors_and_a_chase_of_zeros_is_flagged(self):
        run = self.measure(self.probe(ROLES, "[launch]\nplacements = alone, disturbed\n"))
        loops = run.rows("kernels.csv")[0]["loops"].split(";")
        others = sorted(int(loop.split(":")[1]) // 16 for loop in loops)[-2:]
        self.assertEqual([count // 10 for count in others], [4, 6])
        self.assertIn("times a hit", run.finding("curve.old.disturbed.cycles")["flag"])
