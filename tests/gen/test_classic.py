"""Classic files: how they are cut apart and marked, and what a build makes of a whole suite."""

import contextlib
import re

from gen.classic import declarations, marks, preprocess
from gen.classic.preprocess import Expansion
from gen.errors import InputError, Place
from tests.gen.support import ROOT, Case, damaged

KERNEL = "__global__" + (ROOT / "examples/classic.cu").read_text().partition("__global__")[2]
RULES = marks.Rules()
AROUND_A_LOOP = """\
__global__ void k(int *out, int x, int turns) {
    int start = clock();
    for (int i = 0; i < turns; i++) { repeat4(x *= x;) }
    *out = clock() - start + x;
}
"""


def split(text):
    places = [Place("t.cu", line + 1) for line in range(text.count("\n") + 1)]
    return declarations.split(Expansion([], text, places))


def mark(text, rules=RULES):
    return marks.mark(next(each for each in split(text) if each.is_kernel), rules)


def marked(text, rules=RULES):
    return " ".join(mark(text, rules).text.split())


def timing(work, before="", after=""):
    head = "__global__ void k(int *in, int *out, int n) { int x = n, y = 1, *p = in;"
    return f"{head} {before} int t = clock(); {work} out[0] = clock() - t; {after} }}"


class Cutting(Case):
    def test_a_kernel_keeps_what_it_reaches_and_no_host_code(self):
        found = split("""
            struct Pair { int a, b; int sum() { return helper(a); } } spare;
            typedef int (*Hook)(int);
            __device__ int later(int), table[2] = {1, 2};
            __constant__ float weights[4], unused[4];
            texture<int, 1> old;
            int helper(int a) { launch<<<1, 1>>>(); return a; }
            void Pair::print() { puts("}"); }
            __global__ void other() { unwanted(); }
            __device__ void unwanted() {}
            extern "C" { __global__ void __launch_bounds__(32) k() { later(weights[0]); } }
            __device__ int later(int x) { return x; }
        """)
        kernels = [each for each in found if each.is_kernel]
        self.assertEqual([(k.name, k.place.line) for k in kernels], [("other", 9), ("k", 11)])
        kept = "\n".join(each.text for each in declarations.needed(found, kernels[1:]))
        for wanted in "struct Pair", "Hook", "weights[4]", "int helper(int a) ;", "{ return x; }":
            self.assertIn(wanted, kept)
        self.assertNotRegex(kept, "texture|launch|puts|unwanted|__global__")
        self.assertEqual(kept.count("{"), kept.count("}"))

    def test_the_preprocessor_sees_swept_values_but_no_count_or_index(self):
        filled = preprocess.fill("#if ${N} > 2\nrepeat(k in N, x${k};) repeat4(y;)", "t", {"N": 3})
        self.assertRegex(filled, r"#if 3 > 2\nrepeat\(k in __\w+, x__\w+;\) repeat\(4, y;\)")


class Marking(Case):
    def test_what_cannot_be_timed_is_refused_with_the_reason(self):
        for (old, new), (line, words) in {
            ("stop = clock();", ""): (5, "found 1"),
            ("out[threadIdx.x] = x;", "*out = clock();"): (9, "not all in the same block"),
            ("stop = clock();\n    }", "}\nstop = clock();"): (8, "not all in the same block"),
            ("start = clock();", "while (clock() < 9) {}"): (5, "head of a loop"),
            ("start = clock();", "if (clock() < 9) x = a;"): (5, "head of a loop or a test"),
            ("start = clock();", "repeat2(start = clock();)"): (5, "is repeated"),
            ("__global__", "template <int K> __global__"): (1, "C++ template"),
            (KERNEL, '__global__ void k() { asm("%clock %clock"); }'): (1, "in one statement"),
            ("int turns", "cudaTextureObject_t turns"): (1, "takes a texture"),
        }.items():
            self.refused(f"t.cu:{line}", words, marked, KERNEL.replace(old, new))

    def test_a_read_that_one_thread_makes_is_marked_for_all(self):
        text = marked(re.sub(r"(\w+ = clock)", r"if (threadIdx.x == 0) \1", KERNEL))
        self.assertIn("start = 0; TIMED_BEGIN repeat39", text)
        self.assertIn("TIMED_END if (threadIdx.x == 0) stop = 0;", text)

    def test_reads_between_the_first_and_the_last_become_stamps(self):
        text = marked("__global__ void k() { a = clock(); f(); b = clock(); g(); c = clock(); }")
        self.assertIn("TIMED_BEGIN f(); b = 0; STAMP g(); TIMED_END c = 0;", text)

    def test_of_several_roles_the_lowest_block_is_timed(self):
        pair = "{{ t = clock(); {}(); t = clock() - t; }}"
        roles = "if (blockIdx.x == 9) {} else if (blockIdx.x == 4) {} else if (blockIdx.x > 4) {}"
        text = marked(f"__global__ void k(int t) {{ {roles.format(*map(pair.format, 'fgh'))} }}")
        self.assertEqual(re.findall("TIMED_BEGIN (.*?) TIMED_END", text), ["g();"])
        self.assertIn("CLASSIC_BLOCK(4u)", text)

    def test_the_timed_block_and_the_aggressors_are_found_however_they_are_chosen(self):
        timed, other = "t = clock(); repeat4(f();) t = clock() - t;", "repeat2(g();)"
        for roles, block, aggressors in (
            ("if (blockIdx.x != 2) return; TIMED", 2, []),
            ("int me = blockIdx.x; if (5 == me && t > 0) { TIMED }", 5, []),
            ("if (blockIdx.x == victim) { TIMED }", 3, []),
            ("if (blockIdx.x == 1 || t) { TIMED }", 0, []),
            ("OTHER TIMED", 0, []),
            ("if (blockIdx.x == 0) { TIMED } else { OTHER }", 0, [1]),
            ("if (blockIdx.x == 9) { OTHER } else { TIMED }", 0, [9]),
            ("switch (blockIdx.x) { case 7: OTHER break; case 6: TIMED break; }", 6, [7]),
            ("switch (blockIdx.x) { default: OTHER break; case 0: TIMED break; }", 0, [1]),
            ("if (blockIdx.x != 0) { OTHER } else { TIMED }", 0, [1]),
            ("if (blockIdx.x % 2 == 0) { OTHER } else { TIMED }", 1, [0]),
            ("if (blockIdx.x > 4u) OTHER if (!blockIdx.x) { TIMED }", 0, [5]),
            ("if (blockIdx.x < 2) { TIMED } else if (blockIdx.x >= 10) { OTHER }", 0, [10]),
            ("int b = blockIdx.x; if (!b) { TIMED } else if (b == 20 || b == 8) { OTHER }", 0, [8]),
            ("if (blockIdx.x < 2) f(); else if (blockIdx.x == 2) { TIMED } else OTHER", 2, [3]),
            ("if ((1 << blockIdx.x) & 6) { OTHER } else { TIMED }", 0, [1]),
            ("if ((blockIdx.x == 4 && threadIdx.x < 9) || blockIdx.x == 7) { TIMED }", 4, []),
        ):
            body = roles.replace("TIMED", timed).replace("OTHER", other)
            kernel = f"__global__ void k(int t, int victim) {{ {body} }}"
            self.assertEqual(mark(kernel).aggressor_text, "")
            found = mark(kernel, marks.Rules(is_disturbed=True))
            self.assertEqual(bool(found.aggressor_text), bool(aggressors), roles)
            self.assertIn(f"CLASSIC_BLOCK({block}u)", found.text, roles)
            self.assertEqual(found.aggressors, aggressors, roles)
            self.assertNotRegex(found.aggressor_text, "clock|TIMED")
            self.assertFalse(found.has_unread_roles, roles)

    def test_aggressors_that_no_known_block_runs_are_noticed(self):
        for test in ("blockIdx.x == in[0]", "f(blockIdx.x)", "blockIdx.x == 9 && blockIdx.x < n"):
            other = f"if ({test}) {{ repeat2(g();) }}"
            self.assertTrue(mark(timing("repeat4(x *= y;)", other)).has_unread_roles, test)

    def test_code_that_cannot_run_in_a_loop_runs_once(self):
        for work, after, once in (
            ("repeat4(x *= y;)", "", False),
            ("repeat4(x += in[threadIdx.x];)", "", False),
            ("x = x + 1; repeat4(x *= y;)", "", False),
            ("int z = x; repeat4(x *= z;)", "", False),
            ("repeat4(x += in[y & 7]; y++;)", "", False),
            ("for (int i = 0; i < 4; i++) { x += in[i]; }", "", False),
            ("int z = x; repeat4(x *= z;)", "out[1] = z;", True),
            ("x = n; repeat4(x *= y;)", "", True),
            ("repeat4(x += *p; p += 32;)", "", True),
            ("repeat4(x += *p++;)", "", True),
            ("repeat4(x += in[y]; y = y + 32;)", "", True),
            ("repeat4(x += in[y]; y = 2 * n + y;)", "", True),
        ):
            self.assertEqual(mark(timing(work, after=after)).runs_once, once, work)

    def test_a_chase_is_noticed_unless_the_file_lays_out_its_data(self):
        for work, before, zeros in (
            ("x = in[x];", "", True),
            ("x = __ldg(&in[x + 1]);", "in[9] = 0;", True),
            ("p = *(int **)p;", "", True),
            ("x = s[x];", "s[threadIdx.x] = in[threadIdx.x];", True),
            ("x = s[x];", "for (int i = 0; i < 32; i++) s[i] = (i + 1) % 32;", False),
            ("x = s[x];", "for (int i = 0; i < n; i++) { s[i] = i + 1; }", True),
            ("x = table[x];", "", False),
            ("x = x * in[y + threadIdx.x];", "", False),
            ("x = *p * x;", "", False),
        ):
            found = mark(timing(f"repeat4({work})", before), marks.Rules(filled=["table"]))
            self.assertEqual(found.chases_zeros, zeros, work)

    def test_an_unset_argument_is_named_if_it_steers_the_timed_code(self):
        for work, given, named in (
            ("repeat4(x += in[threadIdx.x * n];)", [], True),
            ("if (n > 1) { repeat4(x *= x;) }", [], True),
            ("if (n > 1) { repeat4(x *= x;) }", ["n"], False),
            ("repeat4(x *= n;)", [], False),
        ):
            notes = mark(timing(work), marks.Rules(given=given)).notes
            self.assertEqual("argument n steers" in "".join(notes), named, work)

    def test_only_a_repeat_of_plain_logic_gets_guards(self):
        text = marked(timing("repeat4(x ^= y; y = max(x, y);) repeat4(x ^= y; y += x;)"))
        guarded = "classic_xor(x, y, classic_guard); classic_max(y, x, classic_guard);"
        self.assertIn(f"repeat4({guarded}) repeat4(x ^= y; y += x;)", text)

    def test_a_loop_between_the_reads_is_entered_only_if_its_count_is_an_argument(self):
        self.assertIn("{ TIMED_BEGIN repeat4(x *= x;) TIMED_END }", marked(AROUND_A_LOOP))
        for text, rules in (
            (AROUND_A_LOOP, RULES._replace(keeps_loops=True)),
            (AROUND_A_LOOP.replace("< turns", "< 8"), RULES),
            (AROUND_A_LOOP.replace("x *= x", "x *= i"), RULES),
            (AROUND_A_LOOP.replace(";) }", ";) } x++;"), RULES),
        ):
            self.assertIn("TIMED_BEGIN for", marked(text, rules))

    def test_a_damaged_kernel_keeps_its_lines_or_is_refused(self):
        pieces = ["{", "}", "(", ")", ";", "\n", '"', "clock()", "${N}", "abs(x)", "if (", "asm"]
        understood = 0
        for text in damaged(KERNEL, pieces, 600):
            for kernel in (each for each in split(text) if each.is_kernel and each.body >= 0):
                with contextlib.suppress(InputError):
                    body = marks.mark(kernel, RULES).text
                    understood += 1
                    self.assertEqual(body.count("\n"), kernel.text.count("\n"), text)
        self.assertGreater(understood, 100)


class Building(Case):
    def test_a_suite_gives_its_kernels_and_names_the_others_once(self):
        told = self.build(str(ROOT / "tests/gen/classic/suite.ini"))
        (probe,) = self.planned()
        opcodes = {each["kernel"]: each["opcodes"].split(";")[0] for each in probe["kernels"]}
        self.assertEqual(
            opcodes,
            {
                "chain_FUSE8": "FFMA=16",
                "chain_SUM4": "DADD=8",
                "chain_MASK32": "LOP3=64",
                "chain_LEAST4": "FMNMX=8",
                "chain_SWAP4": "SHFL=8",
                "afresh": "FFMA=8",
                "roles_6_0": "IABS=24",
                "roles_6_2": "IABS=26",
                "through_constants": "LDC=16",
            },
        )
        self.assertEqual(probe["analysis"], {"series": "family"})
        for name, why in {
            "chain_COPY32": "is empty",
            "one_cell": "merged the repeat's loads",
            "through_textures": "does not compile",
            "clear": "no clock read",
            "ticks": "is repeated",
        }.items():
            self.assertIn(why, probe["unexpected"][name]["reason"])
            self.assertEqual(len(re.findall(rf"\b{name}\b(?!\.sass)", told)), 1, told)
        self.assertIn("abs() of an integer is kept alive", told)
        self.assertIn("times a hit", probe["unexpected"]["through_constants"]["caveat"])
        once = [each["kernel"] for each in probe["kernels"] if "iterations" in each["launch"]]
        self.assertEqual(once, ["afresh"])

    def test_a_sweep_reaches_conditions_and_pasted_names(self):
        source = """\
            #if ${N} > 4
            #define STEP x += a;
            #else
            #define STEP x *= a;
            #endif
            #define MAKE(N) __global__ void k##N(float *out, float a) { float x = a; \\
                TIMED_BEGIN repeat##N(STEP) TIMED_END *out = x; }
            MAKE(${N})
        """
        self.build(self.probe("[sweep]\nN = 4, 6\n[expect]\nFADD|FMUL = repeats\n", source, "cu"))
        found = {each["kernel"]: each["opcodes"][:6] for each in self.planned()[0]["kernels"]}
        self.assertEqual(found, {"k4_4": "FMUL=4", "k6_6": "FADD=6"})

    def test_a_parameter_sets_the_argument_of_its_name(self):
        source = """\
            __global__ void walk(unsigned *ring, const unsigned stride, int size) {
                for (int i = 0; i < size; i++) ring[i] = (i + stride) % size;
                unsigned at = 0, start = clock();
                repeat8(at = ring[at];)
                ring[at] = clock() - start;
            }
        """
        probe = self.probe("[sweep]\nstride = 77\n[derive]\nsize = 4321\n", source, "cu")
        self.build(probe)
        self.assertEqual(self.planned()[0]["unexpected"], {})
        text = marked(source, marks.Rules(given=["stride", "ring"]))
        self.assertIn("unset_stride, int size) { CLASSIC_SET(stride, ${stride}) for", text)

    def test_an_argument_may_have_any_type_and_any_name(self):
        source = """\
            #include <cuda_fp16.h>
            struct Tag {};
            struct Job { float4 by; struct { int count; float *sink[2]; } inner; };
            __global__ void k(Job job, __half2 role, Tag, unsigned *frame, float memory) {
                unsigned start = clock();
                repeat8(memory = memory * job.by.w + job.by.x;)
                frame[job.inner.count] = clock() - start;
                *job.inner.sink[1] = memory + __low2float(role);
            }
        """
        self.build(self.probe("flags = -std=c++14\n[expect]\nFFMA = 8\n", source, "cu"))

    def test_repeats_counts_every_timed_copy(self):
        source = """\
            #define TIME(NAME, WORK) __global__ void NAME(float *out, float x) { \\
                unsigned start = clock(); WORK out[clock() - start] = x; repeat9(x *= x;) }
            TIME(one, repeat5(x = x * x + 1;))
            TIME(two, repeat2(repeat3(x = x * x + 1;)) repeat8(x *= x;))
        """
        self.build(self.probe("[expect]\nFFMA = repeats1\nFMUL = repeats2\n", source, "cu"))
        counts = [each["params"].partition("repeats=")[2] for each in self.planned()[0]["kernels"]]
        self.assertEqual(counts, ["5;repeats1=5;repeats2=0", "14;repeats1=6;repeats2=8"])

    def test_a_file_with_nothing_to_time_is_refused(self):
        for source, words in {
            '#include "gone.h"\n' + KERNEL: "t.cu:1: gone.h: No such file or directory\n  name its",
            "__device__ void tic() { clock(); }\n__global__ void k() { tic(); }": (
                "t.cu:2: kernel k cannot be timed: its clock reads are in the function tic"
            ),
            "__global__ void k(int *out);": "it defines no kernel",
            "\n__global__ void k() {}": "t.cu:2: kernel k cannot be timed: there is no clock read",
        }.items():
            self.assertIn(words, self.build(self.probe("", source, "cu"), code=2))
