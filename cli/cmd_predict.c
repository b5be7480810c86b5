#include <strings.h>

#include "analysis/check/demangle.h"
#include "analysis/check/inputs.h"
#include "analysis/check/module.h"
#include "analysis/check/notices.h"
#include "analysis/check/pattern.h"
#include "analysis/findings/escape.h"
#include "analysis/predict/print.h"
#include "cli/command.h"
#include "cli/findings.h"
#include "cli/ptxas.h"
#include "common/sass/arch.h"
#include "common/text.h"

enum { MOST_SHARED_BYTES = 1 << 24 };

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    ModuleRequest modules;
    PredictRequest request;
    Patterns patterns;
    bool as_json;
    size_t printed;
    Texts refusals, notes;
} PredictState;

static bool read_loads(const Arguments *arguments, LoadSource *loads, Error *error) {
    const char *given = option_text(arguments, "memory", load_source_name(LOADS_FROM_L1));
    for (*loads = LOADS_FROM_L1; *loads <= LOADS_FROM_DRAM; ++*loads) {
        if (strcasecmp(given, load_source_name(*loads)) == 0) {
            return true;
        }
    }
    return FAIL(error, STATUS_BAD_INPUT, "--memory: '%s' is none of L1, L2 and DRAM", given);
}

static bool read_options(PredictState *session, Error *error) {
    const Arguments *arguments = session->arguments;
    LaunchShape *shape = &session->request.shape;
    const char *arch = option_text(arguments, "arch", NULL);
    const char *profile = option_text(arguments, "profile", NULL);
    if (!option_given(arguments, "block")) {
        return FAIL(error, STATUS_BAD_INPUT,
                    "--block is needed: the threads of a block, such as --block 256");
    }
    if (arch != NULL && !arch_parse(arch, &session->modules.arch, &session->modules.suffix)) {
        return FAIL(error, STATUS_BAD_INPUT, "--arch: '%s' is no architecture such as sm_90", arch);
    }
    session->modules.named = profile != NULL;
    session->request.wants_advice = true;
    session->request.wants_listing = option_given(arguments, "instructions");
    session->as_json = option_given(arguments, "json");
    return option_integer(arguments, "block", 1, MOST_THREADS_IN_BLOCK, &shape->threads, error) &&
           option_integer(arguments, "grid", 1, INT32_MAX, &shape->blocks, error) &&
           option_integer(arguments, "shared", 0, MOST_SHARED_BYTES, &shape->shared_bytes, error) &&
           option_integer(arguments, "turns", 1, MOST_TURNS, &shape->turns, error) &&
           read_loads(arguments, &session->request.loads, error) &&
           (patterns_compile(session->arena, option_all(session->arena, arguments, "kernel"),
                             &session->patterns, error) ||
            FAIL_IN(error, "--kernel")) &&
           cards_load(session->arena, profile, CARD_FOR_EACH_ARCH, &session->modules.profiles,
                      error);
}

static Modules judged_modules(PredictState *session, Modules modules) {
    Modules judged = {0};
    for (size_t i = 0; i < modules.count; i++) {
        if (modules.items[i].profile != NULL) {
            PUSH(session->arena, judged, modules.items[i]);
        }
    }
    return judged;
}

static void show(Arena *arena, PredictState *session, const Module *module,
                 const Prediction *prediction) {
    Shown shown = {prediction, &session->request, demangle(arena, prediction->routine->symbol),
                   module->arch, module->borrowed};
    if (prediction->refusal != NULL) {
        PUSH(session->arena, session->refusals,
             arena_format(session->arena, "%s cannot be launched so: %s", shown.name,
                          prediction->refusal));
    } else if (session->as_json) {
        fputs(session->printed++ == 0 ? "{\n  \"format\": 1,\n  \"kernels\": [\n    " : ",\n    ",
              stdout);
        json_write_nested(stdout, prediction_json(arena, shown), 2);
    } else {
        fputs(session->printed++ == 0 ? "" : "\n", stdout);
        prediction_print(arena, stdout, shown);
    }
}

/* A library may hold gigabytes of code, so only one module is in memory at a time. */
static bool predict_module(PredictState *session, const Module *module, Error *error) {
    Arena arena = {0};
    Span cubin;
    Routines routines = {0};
    Predictions predictions = {0};
    session->request.card = module->profile;
    bool done =
        module_load(&arena, assembler_run, module, &cubin, error) &&
        loops_find(&arena, cubin, (Filter){patterns_match, &session->patterns}, &routines, error) &&
        predict_kernels(&arena, cubin, routines, &session->request, &predictions, error);
    for (size_t i = 0; done && i < predictions.count; i++) {
        show(&arena, session, module, &predictions.items[i]);
    }
    arena_free(&arena);
    if (done || (module->image.guessed && error->status == STATUS_BAD_INPUT)) {
        return true;
    }
    return module->image.member != NULL && FAIL_IN(error, "%s", module->image.member);
}

static void note_card(PredictState *session, const Card *card) {
    Arena *arena = session->arena;
    const Texts lists[] = {profile_notices(arena, card), predict_caveats(arena, card)};
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        for (size_t i = 0; i < lists[k].count; i++) {
            texts_add_once(arena, &session->notes,
                           arena_format(arena, "profile %s: %s", card->name, lists[k].items[i]));
        }
    }
}

static bool fail_for_nothing(const PredictState *session, Error *error) {
    Texts patterns = option_all(session->arena, session->arguments, "kernel");
    if (session->refusals.count > 0) {
        return FAIL(error, STATUS_BAD_INPUT, "%s", session->refusals.items[0]);
    }
    return patterns.count > 0 ? FAIL(error, STATUS_BAD_INPUT, "has no kernel that matches '%s'",
                                     text_join(session->arena, patterns, "' or '"))
                              : FAIL(error, STATUS_BAD_INPUT, "has no kernel");
}

static bool predict_images(PredictState *session, Images images, Error *error) {
    Arena *arena = session->arena;
    if (images.count == 0) {
        return FAIL(error, STATUS_BAD_INPUT, "has no device code");
    }
    Modules all = modules_select(arena, images, &session->modules, &session->notes);
    Modules modules = judged_modules(session, all);
    if (modules.count == 0) {
        return FAIL(error, STATUS_BAD_INPUT, "has code for %s, and %s",
                    images_describe(arena, images),
                    all.count == 0 ? "none that can be read for the card; try another --arch"
                                   : "no profile is for that; --profile takes a run from such a "
                                     "card, or borrows another, as in --profile h100");
    }
    for (size_t i = 0; i < modules.count && !ferror(stdout); i++) {
        if (i == 0 || modules.items[i].profile != modules.items[i - 1].profile) {
            note_card(session, modules.items[i].profile);
        }
        if (!predict_module(session, &modules.items[i], error)) {
            return false;
        }
    }
    return session->printed > 0 || fail_for_nothing(session, error);
}

static void print_lines(Arena *arena, const char *label, Texts lines) {
    for (size_t i = 0; i < lines.count; i++) {
        fprintf(stderr, "smprobe: %s: %s\n", label, escape_line(arena, lines.items[i]));
    }
}

static bool predict_file(PredictState *session, Error *error) {
    Arena *arena = session->arena;
    Inputs inputs = inputs_list(arena, session->arguments->operands);
    bool done =
        inputs.omissions.count == 0
            ? predict_images(session, inputs.images, error) ||
                  FAIL_IN(error, "%s", session->arguments->operands.items[0])
            : FAIL(error, STATUS_BAD_INPUT, "%s", omission_text(arena, &inputs.omissions.items[0]));
    inputs_close(&inputs);
    if (done) {
        fputs(session->as_json ? "\n  ]\n}\n" : "", stdout);
        fflush(stdout);
        print_lines(arena, "note", session->notes);
        print_lines(arena, "left out", session->refusals);
    }
    return done;
}

static bool run(Arena *arena, const Arguments *arguments, Error *error) {
    PredictState session = {.arena = arena, .arguments = arguments};
    Error fault = {0};
    bool done = read_options(&session, &fault) && predict_file(&session, &fault);
    patterns_free(&session.patterns);
    /* Names from inside a binary must not break the line, or steer the terminal. */
    return done || FAIL(error, fault.status, "%s", escape_line(arena, fault.text));
}

static const Option options[] = {
    {"block", "THREADS", "the threads of a block (needed)"},
    {"grid", "BLOCKS", "the blocks of the launch (default: many waves)"},
    {"shared", "BYTES", "dynamic shared memory for a block"},
    {"turns", "N", "iterations of a loop whose count is not in the code (default: 1000)"},
    {"memory", "LEVEL", "where global loads find their data: L1 (default), L2 or DRAM"},
    {"kernel", "PATTERN", "only kernels whose name holds this; may be repeated"},
    {"profile", "P", "a bundled card, such as h100, or a run folder (default: by architecture)"},
    {"arch", "A", "only the code that such a card would run"},
    {"instructions", NULL, "also list each instruction with its wait, stall and pipe"},
    {"json", NULL, "print JSON, with every loop"},
    {0},
};

const Command predict_command = {
    .name = "predict",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "predict a kernel's cycles and its bottleneck, with no GPU",
    .details =
        "For each kernel and each of its loops, at a launch shape, gives the cycles that latency,\n"
        "issue slots, each pipe, the register banks, memory and fetch would take, and names the\n"
        "largest. It reads the binary and a card's measured profile, and says what it assumed.\n"
        "FILE is anything that `check` reads. Build with -lineinfo to get source lines.",
    .options = options,
    .run = run,
};
