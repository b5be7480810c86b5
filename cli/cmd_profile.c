#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/check/pattern.h"
#include "analysis/findings/findings_json.h"
#include "cli/command.h"
#include "cli/findings.h"
#include "cli/home.h"
#include "cli/reporting.h"
#include "common/profile/watched.h"
#include "common/text.h"
#include "host/device/toolkit_library.h"
#include "host/profile/environment.h"
#include "host/profile/folder.h"
#include "host/profile/program.h"
#include "host/worker/worker.h"

static const char results_folder[] = "results";

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    const char *out; /* NULL for a new folder */
    Texts patterns;
    Cards cards;
    Gpu gpu;
    Injection injection;
    Record record;
} ProfileState;

static bool read_options(ProfileState *session, Error *error) {
    Arena *arena = session->arena;
    const char *out = session->out;
    Patterns patterns = {0};
    bool ok = patterns_compile(arena, session->patterns, &patterns, error);
    patterns_free(&patterns);
    if (!ok || (out != NULL && !profile_folder_is_free(arena, out, error))) {
        return false;
    }
    Error cause;
    if (!folder_is_writable(arena, out != NULL ? out : results_folder, &cause)) {
        return FAIL(error, cause.status, "%s\n  name another folder with --out", cause.text);
    }
    return cards_load(arena, option_text(session->arguments, "profile", NULL), CARD_FOR_EACH_MODEL,
                      &session->cards, error);
}

static bool find_gpu(Gpu *gpu, Error *error) {
    Worker worker = {.limit_seconds = WORKER_LIMIT_SECONDS};
    bool absent = false;
    bool found = worker_identify(&worker, gpu, &absent, error);
    worker_stop(&worker);
    return found;
}

static bool find_tools(ProfileState *session, Error *error) {
    const char *other = getenv(PROFILE_LIBRARY_VARIABLE);
    if (other != NULL && *other != '\0') {
        return FAIL(error, STATUS_UNAVAILABLE,
                    "another tool is being injected, and the driver loads only one\n"
                    "  run smprobe outside that tool, or unset " PROFILE_LIBRARY_VARIABLE);
    }
    session->injection.library = home_injected_library(session->arena, error);
    if (session->injection.library == NULL || !find_gpu(&session->gpu, error)) {
        return false;
    }
    Error cause;
    session->injection.cupti = cupti_trace_find(session->arena, &session->gpu, &cause);
    return session->injection.cupti != NULL ||
           FAIL(error, STATUS_UNAVAILABLE,
                "%s\n  profiling needs CUPTI, which comes with the CUDA Toolkit and with PyTorch",
                cause.text);
}

/* The user's choice; else a recorded run of this very model, or of its architecture. */
static const Card *choose_card(const ProfileState *session) {
    const Json *device = json_get(session->record.info, "device");
    const Card *chosen = NULL;
    for (size_t i = 0; i < session->cards.count; i++) {
        const Card *card = session->cards.items[i];
        bool same_arch = text_is(arena_format(session->arena, "sm_%d", card->arch),
                                 json_text(device, "arch", ""));
        if (option_given(session->arguments, "profile") ||
            (same_arch &&
             (chosen == NULL || text_is(card->device, json_text(device, "name", ""))))) {
            chosen = card;
        }
    }
    return chosen;
}

/* The folder gets a copy, so that its report can be derived again anywhere. */
static bool save_card(const ProfileState *session, const Card *card, Error *error) {
    const char *path = path_join(session->arena, session->out, WATCHED_CARD);
    if (card == NULL) {
        remove(path);
        return true;
    }
    const Report *findings = card_findings(session->arena, card->name, error);
    return findings != NULL && json_save(session->arena, path, findings_json(findings), error);
}

static bool start_folder(ProfileState *session, Error *error) {
    Arena *arena = session->arena;
    if ((session->out == NULL &&
         !record_folder_new(arena, results_folder, "profile", &session->out, error)) ||
        !profile_folder_start(arena, session->out, &session->gpu,
                              session->arguments->operands.items[0], session->patterns,
                              &session->record, error)) {
        return false;
    }
    char path[PATH_MAX];
    if (realpath(session->out, path) == NULL) {
        return FAIL(error, STATUS_FAILED, "%s: %s", session->out, strerror(errno));
    }
    session->injection.folder = arena_copy(arena, path);
    return true;
}

/* The card is chosen again afterwards, because the program may have picked another GPU. */
static bool watch(ProfileState *session, int *status, Error *error) {
    const Card *card = choose_card(session);
    if (!save_card(session, card, error) ||
        !program_run(session->arena, session->arguments->operands, &session->injection, status,
                     error)) {
        profile_folder_abandon(&session->record);
        return false;
    }
    return profile_folder_finish(&session->record, *status, error) &&
           (choose_card(session) == card || save_card(session, choose_card(session), error)) &&
           reporting_write(session->arena, session->out, session->out, FORMATS_ALL, NULL, stderr,
                           error);
}

static bool run(Arena *arena, const Arguments *arguments, Error *error) {
    ProfileState session = {arena, arguments, option_text(arguments, "out", NULL),
                            .patterns = option_all(arena, arguments, "kernel"),
                            .injection.wants_samples = !option_given(arguments, "no-sampling")};
    int status = 0;
    bool ok = read_options(&session, error) && find_tools(&session, error) &&
              start_folder(&session, error) && watch(&session, &status, error);
    lock_release(&session.record.lock);
    if (!ok && session.out != NULL && !option_given(arguments, "out")) {
        remove(session.out); /* if it is empty */
    }
    if (status != 0) {
        Error cause = *error;
        return FAIL(error, (Status)status, "%s", ok ? "" : cause.text);
    }
    return ok;
}

static const Option options[] = {
    {"out", "DIR", "a folder that holds no run yet (default: a new one under results/)"},
    {"kernel", "PATTERN", "report only the kernels that match, as in `check`; may be repeated"},
    {"profile", "P", "the card to judge by: a recorded run's name, a run folder or findings.json"},
    {"no-sampling", NULL, "only predict, as where another program samples the GPU"},
    {0},
};

const Command profile_command = {
    .name = "profile",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "find the fetch-bound kernels of a running program",
    .details =
        "Runs any CUDA program unchanged, records the kernels that it and its children launch,\n"
        "and ranks them by the time that they lose to instruction fetch. The loss is sampled\n"
        "where the driver allows PC sampling, and else predicted from the code.\n"
        "The program's output and exit status pass through; the summary goes to stderr.\n"
        "The run folder holds the program's device code. It needs CUPTI.",
    .options = options,
    .run = run,
};
