#include "cli/findings.h"

#include <fnmatch.h>

#include "analysis/findings/findings_json.h"
#include "cli/recorded.h"
#include "cli/reporting.h"
#include "common/sass/arch.h"
#include "common/text.h"

/* A folder may hold raw files, the findings derived from them, or both. Reading the findings is
 * much quicker; analysing gives the sections and figures too. */
static Report *load_path(Arena *arena, const char *path, bool prefer_derived, Error *error) {
    if (path_exists(path_join(arena, path, "."))) {
        const char *derived = path_join(arena, path, "findings.json");
        bool has_raw = path_exists(path_join(arena, path, "run.json"));
        if (!path_exists(derived) || (has_raw && !prefer_derived)) {
            return reporting_analyse(arena, path, error);
        }
        path = derived;
    }
    const Json *file = json_read(arena, path, error);
    return file != NULL ? findings_from_json(arena, path, file, error) : NULL;
}

Report *findings_load(Arena *arena, const char *operand, Error *error) {
    const char *path = recorded_resolve(arena, operand, error);
    return path != NULL ? load_path(arena, path, false, error) : NULL;
}

const Report *card_findings(Arena *arena, const char *name, Error *error) {
    bool is_bundled = texts_have(recorded_names(arena), name);
    return load_path(arena, is_bundled ? recorded_path(arena, name) : name, true, error);
}

static bool add_card(Arena *arena, const char *name, Cards *cards, Error *error) {
    const Report *report = card_findings(arena, name, error);
    if (report == NULL) {
        return false;
    }
    Card *card = card_read(report);
    card->name = name;
    if (!card_validate(card, error)) {
        return FAIL_IN(error, "%s", name);
    }
    PUSH(arena, *cards, card);
    return true;
}

/* By run.json, which is far quicker to read than the findings. */
static bool repeats_arch(Arena *arena, const char *name, Cards cards) {
    Error ignored;
    const Json *run =
        cards.count > 0
            ? json_read(arena, path_join(arena, recorded_path(arena, name), "run.json"), &ignored)
            : NULL;
    int arch = 0;
    char suffix = '\0';
    bool repeats = false;
    if (run != NULL && arch_parse(json_text(json_get(run, "device"), "arch", ""), &arch, &suffix)) {
        for (size_t i = 0; i < cards.count; i++) {
            repeats |= cards.items[i]->arch == arch;
        }
    }
    return repeats;
}

bool cards_load(Arena *arena, const char *wanted, CardChoice choice, Cards *cards, Error *error) {
    Texts bundled = recorded_names(arena);
    *cards = (Cards){0};
    if (wanted == NULL) {
        for (size_t i = 0; i < bundled.count; i++) {
            Error ignored; /* a run with no cache sizes is simply no profile */
            if (choice == CARD_FOR_EACH_MODEL || !repeats_arch(arena, bundled.items[i], *cards)) {
                add_card(arena, bundled.items[i], cards, &ignored);
            }
        }
        return true;
    }
    return texts_have(bundled, wanted) || path_exists(wanted)
               ? add_card(arena, wanted, cards, error)
               : FAIL(error, STATUS_BAD_INPUT, "%s: is no run folder and no bundled profile (%s)",
                      wanted,
                      bundled.count > 0 ? text_join(arena, bundled, ", ") : "there are none");
}

void findings_select(Report *report, Texts patterns, Arena *arena, Texts *matched) {
    size_t kept = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        bool wanted = patterns.count == 0;
        for (size_t p = 0; p < patterns.count; p++) {
            if (fnmatch(patterns.items[p], report->findings.items[i]->name, 0) == 0) {
                texts_add_once(arena, matched, patterns.items[p]);
                wanted = true;
            }
        }
        if (wanted) {
            report->findings.items[kept++] = report->findings.items[i];
        }
    }
    report->findings.count = kept;
}

bool findings_check_patterns(Texts patterns, Texts matched, Error *error) {
    for (size_t p = 0; p < patterns.count; p++) {
        if (!texts_have(matched, patterns.items[p])) {
            return FAIL(error, STATUS_BAD_INPUT,
                        "--only '%s' matches no finding\n"
                        "  a pattern covers a whole name, as in 'icache.*'; `smprobe export RUN` "
                        "lists the names",
                        patterns.items[p]);
        }
    }
    return true;
}
