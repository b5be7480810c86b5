/* What KEEP and STAMP brought back. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/experiments/own/details.h"
#include "analysis/findings/words.h"
#include "common/text.h"

enum { MOST_VALUES_SHOWN = 4 };

/* "x = 2", or "x = 0, 1, 2, 3, and more" where lanes, warps or launches differ. */
static const char *kept_words(Arena *arena, KernelKept kept, const KeptRow *first) {
    Texts values = {0};
    bool more = false;
    for (size_t i = 0; i < kept.rows.count && !more; i++) {
        const KeptRow *row = &kept.rows.items[i];
        if (row->index != first->index || !text_is(row->placement, first->placement) ||
            texts_have(values, row->text)) {
            continue;
        }
        more = values.count == MOST_VALUES_SHOWN;
        PUSH(arena, values, more ? "and more" : row->text);
    }
    const char *name =
        *first->name != '\0' ? first->name : arena_format(arena, "value %" PRId64, first->index);
    return arena_format(arena, "%s = %s", name, text_join(arena, values, ", "));
}

static int by_index(const void *left, const void *right) {
    const KeptRow *a = left;
    const KeptRow *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

static void add_values(Report *report, Table *table, KernelKept kept, const char *placement) {
    Arena *arena = report->arena;
    LIST(KeptRow) firsts = {0};
    Texts told = {0};
    for (size_t i = 0; i < kept.rows.count; i++) {
        const KeptRow *row = &kept.rows.items[i];
        bool is_new = text_is(row->placement, placement);
        for (size_t f = 0; is_new && f < firsts.count; f++) {
            is_new = firsts.items[f].index != row->index;
        }
        if (is_new) {
            PUSH(arena, firsts, *row);
        }
    }
    if (firsts.count > 1) {
        qsort(firsts.items, firsts.count, sizeof(KeptRow), by_index);
    }
    for (size_t f = 0; f < firsts.count; f++) {
        PUSH(arena, told, kept_words(arena, kept, &firsts.items[f]));
    }
    const char *cells[] = {kept.kernel->name, placement, text_join(arena, told, "; ")};
    report_row(report, table, cells, NULL);
}

void details_values(const Details *details, const Kept *kept) {
    Report *report = details->report;
    Table *table = NULL;
    for (size_t k = 0; k < details->probe->kernels.count; k++) {
        KernelKept own = kept_of(kept, details->probe->kernels.items[k]);
        Texts placements = {0};
        for (size_t i = 0; i < own.rows.count; i++) {
            texts_add_once(report->arena, &placements, own.rows.items[i].placement);
        }
        if (table == NULL && placements.count > 0) {
            report_paragraph(report, "Where lanes, warps or launches kept different values, the "
                                     "first few are shown; values.csv has them all.");
            table = report_table(report, "Kept values", "Kernel|Placement|Values");
        }
        for (size_t i = 0; i < placements.count; i++) {
            add_values(report, table, own, placements.items[i]);
            table->folded = table->rows.count > MOST_OPEN_ROWS;
        }
    }
}

static const char *median_words(Arena *arena, Numbers cycles) {
    return arena_format(arena, "%.10g", stats_median(cycles.items, cycles.count));
}

static void add_stamps(Report *report, Table *table, const WarpStamps *warp) {
    Arena *arena = report->arena;
    Texts gaps = {0};
    for (size_t i = 1; i < warp->stamps.count; i++) {
        Numbers cycles = warp->stamps.items[i].gaps;
        PUSH(arena, gaps, cycles.count > 0 ? median_words(arena, cycles) : "unknown");
    }
    const char *cells[] = {
        warp->kernel->name, warp->placement, arena_format(arena, "%" PRId64, warp->warp),
        median_words(arena, warp->stamps.items[0].times), text_join(arena, gaps, ", ")};
    report_row(report, table, cells, NULL);
    table->folded = table->rows.count > MOST_OPEN_ROWS;
}

void details_stamps(const Details *details, const Stamps *stamps) {
    Report *report = details->report;
    Table *table = NULL;
    for (size_t i = 0; i < stamps->count; i++) {
        if (!text_is(stamps->items[i].kernel->probe, details->probe->name)) {
            continue;
        }
        if (table == NULL) {
            report_paragraph(
                report,
                "Stamps are those of the loop's last iteration, in cycles, as medians over the "
                "launches. The first counts from the loop's start; stamps.csv has every reading.");
            table = report_table(report, "Stamps",
                                 "Kernel|Placement|Warp|First stamp|From each to the next");
        }
        add_stamps(report, table, &stamps->items[i]);
    }
}
