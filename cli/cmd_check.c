#include <string.h>

#include "analysis/check/baseline.h"
#include "analysis/check/coverage.h"
#include "analysis/check/inputs.h"
#include "analysis/check/notices.h"
#include "analysis/check/print.h"
#include "analysis/findings/escape.h"
#include "cli/command.h"
#include "cli/findings.h"
#include "cli/progress.h"
#include "cli/ptxas.h"
#include "common/text.h"

enum { SHOWN_KERNELS = 25, SHOWN_OMISSIONS = 10 };

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    ModuleRequest request;
    Patterns patterns;
    Gate gate;
    LaunchShape shape;
    Split split;
    Inputs inputs;
    Scan scan;
} Check;

static bool read_options(Check *check, Error *error) {
    const Arguments *arguments = check->arguments;
    const char *arch = option_text(arguments, "arch", NULL);
    const char *gate = option_text(arguments, "fail-above", NULL);
    const char *profile = option_text(arguments, "profile", NULL);
    if (arch != NULL && !arch_parse(arch, &check->request.arch, &check->request.suffix)) {
        return FAIL(error, STATUS_BAD_INPUT, "--arch: '%s' is no architecture such as sm_90", arch);
    }
    if (gate != NULL && !gate_parse_size(gate, &check->gate, error)) {
        return FAIL_IN(error, "--fail-above");
    }
    const char *slowdown = option_text(arguments, "fail-slowdown", NULL);
    if (slowdown != NULL && !gate_parse_slowdown(slowdown, &check->gate, error)) {
        return FAIL_IN(error, "--fail-slowdown");
    }
    if (!option_integer(arguments, "block", 1, MOST_THREADS_IN_BLOCK, &check->shape.threads,
                        error) ||
        !option_integer(arguments, "grid", 1, INT32_MAX, &check->shape.blocks, error) ||
        !option_integer(arguments, "turns", 1, MOST_TURNS, &check->shape.turns, error)) {
        return false;
    }
    if (!patterns_compile(check->arena, option_all(check->arena, arguments, "kernel"),
                          &check->patterns, error)) {
        return FAIL_IN(error, "--kernel");
    }
    const char *by = option_text(arguments, "by", NULL);
    if (by != NULL) {
        check->split = text_is(by, "line") ? SPLIT_BY_LINE : SPLIT_BY_FUNCTION;
        if (check->split != SPLIT_BY_LINE && !text_is(by, "function")) {
            return FAIL(error, STATUS_BAD_INPUT, "--by: '%s' is neither function nor line", by);
        }
    }
    check->request.named = profile != NULL;
    return cards_load(check->arena, profile, CARD_FOR_EACH_ARCH, &check->request.profiles, error);
}

static bool refuse_faults(const Check *check, Error *error) {
    for (size_t i = 0; i < check->inputs.omissions.count; i++) {
        const Omission *omission = &check->inputs.omissions.items[i];
        if (omission->fault != STATUS_DONE) {
            return FAIL(error, omission->fault, "%s", omission_text(check->arena, omission));
        }
    }
    return true;
}

static bool fail_for_nothing(const Check *check, Texts paths, Error *error) {
    Arena *arena = check->arena;
    const char *subject = paths.count == 1 ? arena_format(arena, "%s: has", paths.items[0])
                                           : arena_format(arena, "the %zu files have", paths.count);
    if (check->inputs.images.count == 0 && check->inputs.omissions.count == 0) {
        return FAIL(error, STATUS_BAD_INPUT, "%s no device code", subject);
    }
    if (check->scan.modules.count == 0 && check->inputs.omissions.count > 0 &&
        (check->inputs.images.count == 0 || check->inputs.images.items[0].kind > IMAGE_PTX)) {
        return FAIL(error, STATUS_BAD_INPUT, "%s",
                    omission_text(arena, &check->inputs.omissions.items[0]));
    }
    if (check->scan.modules.count == 0) {
        return FAIL(error, STATUS_BAD_INPUT, "%s no cubin or PTX for %s, only %s", subject,
                    option_text(check->arguments, "arch", "sm_70 or later"),
                    images_describe(arena, check->inputs.images));
    }
    for (size_t i = 0; i < check->scan.modules.count; i++) {
        const Error *fault = check->scan.scanned[i].fault;
        if (fault != NULL) {
            return FAIL(error, fault->status, "%s: %s", check->scan.modules.items[i].image.path,
                        fault->text);
        }
    }
    Texts patterns = option_all(arena, check->arguments, "kernel");
    return patterns.count > 0
               ? FAIL(error, STATUS_BAD_INPUT, "%s no kernel that matches '%s'", subject,
                      text_join(arena, patterns, "' or '"))
               : FAIL(error, STATUS_BAD_INPUT, "%s no kernel and no device function", subject);
}

static void note_unjudged(Check *check) {
    Arena *arena = check->arena;
    Texts archs = {0};
    bool has_ptx = false;
    bool any_judged = false;
    for (size_t i = 0; i < check->scan.kernels.count; i++) {
        const Module *module = check->scan.kernels.items[i].module;
        any_judged |= module->profile != NULL;
        has_ptx |= module->has_ptx;
        if (module->profile == NULL) {
            texts_add_once(arena, &archs, module->arch);
        }
    }
    if (archs.count > 0) {
        const char *remedy = has_ptx && !any_judged ? "--arch judges the PTX for another card"
                                                    : "--profile names a card to judge by";
        PUSH(arena, check->inputs.notes,
             arena_format(arena, "no profile for %s, so sizes and no verdict; %s",
                          text_join(arena, archs, ", "), remedy));
    }
}

static void show_progress(size_t done_kib, size_t total_kib, const char *path) {
    Arena arena = {0};
    const char *slash = strrchr(path, '/');
    progress_show("KiB read", done_kib, total_kib,
                  escape_line(&arena, slash != NULL ? slash + 1 : path));
    arena_free(&arena);
}

static void note_profiles(Check *check) {
    Arena *arena = check->arena;
    Cards profiles = scan_profiles(arena, &check->scan);
    for (size_t i = 0; i < profiles.count; i++) {
        Texts notices = profile_notices(arena, profiles.items[i]);
        for (size_t k = 0; k < notices.count; k++) {
            PUSH(arena, check->inputs.notes,
                 arena_format(arena, "profile %s: %s", profiles.items[i]->name, notices.items[k]));
        }
    }
}

static bool lacks_lines(const Scan *scan) {
    for (size_t i = 0; i < scan->kernels.count; i++) {
        if (!scan->kernels.items[i].routine.has_lines) {
            return true;
        }
    }
    return false;
}

static void print_notes(Check *check) {
    Arena *arena = check->arena;
    note_unjudged(check);
    note_profiles(check);
    if (check->split != SPLIT_NONE && lacks_lines(&check->scan)) {
        PUSH(arena, check->inputs.notes,
             "code that was built without -lineinfo shows no lines and no inlined functions");
    }
    for (size_t i = 0; i < check->inputs.notes.count; i++) {
        fprintf(stderr, "smprobe: note: %s\n", escape_line(arena, check->inputs.notes.items[i]));
    }
    size_t count = check->inputs.omissions.count;
    size_t shown =
        count < SHOWN_OMISSIONS || option_given(check->arguments, "all") ? count : SHOWN_OMISSIONS;
    for (size_t i = 0; i < shown; i++) {
        fprintf(stderr, "smprobe: unchecked: %s\n",
                escape_line(arena, omission_text(arena, &check->inputs.omissions.items[i])));
    }
    if (shown < count) {
        fprintf(stderr, "smprobe: unchecked: %zu more; --all shows them\n", count - shown);
    }
}

/* Under a gate a fault does not stop the scan, so that a kernel above the gate is still found. */
static bool scan_inputs(Check *check, Texts paths, const Gate *gate, Error *error) {
    Arena *arena = check->arena;
    check->inputs = inputs_list(arena, paths);
    if (gate == NULL && !refuse_faults(check, error)) {
        return false;
    }
    Modules modules =
        modules_select(arena, check->inputs.images, &check->request, &check->inputs.notes);
    ScanHooks hooks = {{patterns_match, &check->patterns},
                       check->split,
                       check->shape,
                       assembler_run,
                       show_progress};
    check->scan = scan_run(arena, modules, &hooks);
    progress_clear();
    Coverage coverage = {check->inputs.images, &check->request, &check->patterns, gate,
                         &check->scan};
    coverage_find_omissions(arena, &coverage, &check->inputs.omissions, &check->inputs.notes);
    return (gate != NULL && check->scan.kernels.count > 0) || refuse_faults(check, error);
}

/* What a binary as the baseline leaves unjudged counts as new, so its omissions are not told. */
static bool compare_with_baseline(Check *check, const char *path, Error *error) {
    Baseline baseline = {0};
    bool read = false;
    if (baseline_is_json(path)) {
        read = baseline_read(check->arena, path, &check->patterns, &baseline, error);
    } else {
        Check old = {check->arena, check->arguments, check->request, check->patterns,
                     .shape = check->shape};
        read = scan_inputs(&old, (Texts){&path, 1, 1}, NULL, error) &&
               (old.scan.modules.count > 0 || fail_for_nothing(&old, (Texts){&path, 1, 1}, error));
        baseline = baseline_from_scan(check->arena, &old.scan);
        scan_free(&old.scan);
        inputs_close(&old.inputs);
    }
    baseline_pair(check->arena, baseline, &check->scan);
    return read || FAIL_IN(error, "--baseline");
}

static bool carry_out(Check *check, Error *error) {
    Arena *arena = check->arena;
    bool is_gated = option_given(check->arguments, "fail-above") ||
                    option_given(check->arguments, "fail-slowdown");
    const Gate *gate = is_gated ? &check->gate : NULL;
    const char *baseline = option_text(check->arguments, "baseline", NULL);
    Texts paths = check->arguments->operands;
    if (!read_options(check, error) || !scan_inputs(check, paths, gate, error) ||
        (check->scan.kernels.count == 0 && !fail_for_nothing(check, paths, error)) ||
        (baseline != NULL && !compare_with_baseline(check, baseline, error))) {
        return false;
    }
    if (option_given(check->arguments, "json")) {
        scan_print_json(arena, stdout, &check->scan, check->inputs.omissions);
    } else {
        scan_print(arena, stdout, &check->scan,
                   option_given(check->arguments, "all") ? SIZE_MAX : SHOWN_KERNELS);
    }
    fflush(stdout);
    print_notes(check);
    return gate == NULL || gate_enforce(arena, gate, &check->scan, check->inputs.omissions, error);
}

static bool run(Arena *arena, const Arguments *arguments, Error *error) {
    Check check = {.arena = arena, .arguments = arguments};
    Error fault = {0};
    bool done = carry_out(&check, &fault);
    scan_free(&check.scan);
    inputs_close(&check.inputs);
    patterns_free(&check.patterns);
    /* Names from inside a binary must not break the line, or steer the terminal. */
    return done || FAIL(error, fault.status, "%s", escape_line(arena, fault.text));
}

static const Option options[] = {
    {"profile", "P", "a bundled card, such as h100, or a run folder (default: by architecture)"},
    {"kernel", "PATTERN", "only kernels whose name holds this; may be repeated"},
    {"arch", "A", "only the code that such a card would run (default: all there is)"},
    {"fail-above", "LIMIT",
     "exit 1 if a working set is above L0, L1, L1.5 or a size such as 24KiB"},
    {"fail-slowdown", "RATIO", "exit 1 if a kernel's expected slowdown is above this, such as 1.2"},
    {"block", "THREADS", "threads of a block (default: the usual shapes)"},
    {"grid", "BLOCKS", "blocks of the launch (default: many waves)"},
    {"turns", "N", "iterations of a loop whose count is not in the code (default: 1000)"},
    {"baseline", "OLD", "list what grew since this binary or JSON; only a new crossing fails"},
    {"by", "WHAT", "split the bytes by inlined `function` or by source `line`"},
    {"all", NULL, "print every kernel and loop, with whole names"},
    {"json", NULL, "print JSON, with every kernel and loop"},
    {0},
};

const Command check_command = {
    .name = "check",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "hold a binary's kernels against the instruction caches, with no GPU",
    .details =
        "Finds each kernel's loops and its working set, the most code in use at one time. Prints\n"
        "their bytes, the cache level that each fits and the slowdown to expect, worst first.\n"
        "FILE is a cubin, a fatbin, an object, a static or shared library, a program, PTX, a\n"
        "wheel, or a folder to search. Build with -lineinfo to get source lines. Under a gate,\n"
        "code that went unchecked is exit 2.",
    .options = options,
    .run = run,
};
