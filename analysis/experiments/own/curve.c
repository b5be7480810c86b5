/* The default analysis: cycles against the loop's size, and the cliffs in that. Each placement is a
 * curve, and so is each value of the `series` parameters. */
#include <math.h>

#include "analysis/curve/rise.h"
#include "analysis/experiments/own/details.h"
#include "analysis/findings/words.h"
#include "analysis/study/slope.h"
#include "analysis/study/study.h"
#include "analysis/study/sweep.h"
#include "analysis/study/timing.h"
#include "analysis/study/unexpected.h"
#include "common/text.h"

static const SettingRule rules[] = {
    {"x", SETTING_TEXT, "loop_bytes",
     .help = "the x axis: `loop_bytes`, `timed_bytes`, `instructions`, a parameter or an opcode"},
    {"per", SETTING_TEXT, "instructions",
     .help = "what an iteration's cycles are divided by: anything that `x` takes, or `iteration` "
             "to leave them whole"},
    {"series", SETTING_TEXT, "", .several = true,
     .help = "parameters whose values each get a curve; by default all that vary, except the one "
             "with most values"},
    {"details", SETTING_INTEGER, "1", .least = 0, .most = 1,
     .help = "0 leaves out the heat map, the points, the spread over SMs, kept values and stamps"},
    {0},
};

/* Beyond this many curves a figure cannot be read; the findings still cover them all. */
enum { MOST_DRAWN = 12 };

/* Sweeps that span less than this ratio read better on a linear axis. */
enum { LOG_AXIS_RATIO = 8 };

/* Points are no plateau if their middle half spreads over more than the first share of their level,
 * or if they rise nearly at every step, and by more than the second share in all. */
static const double PLATEAU_SPREAD = 0.10, PLATEAU_RISE = 0.05, STEADY_SHARE = 0.8;

typedef struct {
    const char *label; /* "M=4", or "" for the only one */
    Kernels kernels;
} KernelGroup;

typedef LIST(KernelGroup) KernelGroups;

typedef struct {
    Study *study;
    const Probe *probe;
    Reading reading;
    Figure *figure;
    Table *table;
} Chart;

/* The parameters that take a few values while the widest one sweeps many. */
static Texts minor_parameters(Arena *arena, Kernels kernels) {
    Texts names = pairs_names(arena, kernels.items[0]->params);
    size_t *counts = NEW(arena, size_t, names.count);
    size_t widest = 0;
    for (size_t i = 0; i < names.count; i++) {
        Texts values = {0};
        for (size_t k = 0; k < kernels.count; k++) {
            texts_add_once(arena, &values, kernel_word(arena, kernels.items[k], names.items[i]));
        }
        counts[i] = values.count;
        widest = counts[i] > counts[widest] ? i : widest;
    }
    Texts minor = {0};
    for (size_t i = 0; i < names.count && counts[widest] < kernels.count; i++) {
        if (counts[i] > 1 && counts[i] < counts[widest]) {
            PUSH(arena, minor, names.items[i]);
        }
    }
    return minor;
}

static KernelGroups groups_of(Arena *arena, Kernels kernels, Texts names) {
    KernelGroups groups = {0};
    for (size_t k = 0; k < kernels.count; k++) {
        const char *label = kernel_label(arena, kernels.items[k], names, ",");
        size_t at = 0;
        while (at < groups.count && !text_is(groups.items[at].label, label)) {
            at++;
        }
        if (at == groups.count) {
            PUSH(arena, groups, (KernelGroup){.label = label});
        }
        PUSH(arena, groups.items[at].kernels, kernels.items[k]);
    }
    return groups;
}

static Finding *add_finding(const Chart *chart, const char *curve, const char *what,
                            const char *unit) {
    const char *name =
        arena_format(chart->study->arena, "curve.%s.%s.%s", chart->probe->name, curve, what);
    return study_finding(chart->study, chart->probe, name, unit);
}

static Kernels kernels_up_to(const Chart *chart, Kernels kernels, double last_x) {
    Kernels fitting = {0};
    for (size_t k = 0; k < kernels.count; k++) {
        if (timing_quantity(kernels.items[k], chart->reading.x) <= last_x) {
            PUSH(chart->study->arena, fitting, kernels.items[k]);
        }
    }
    return fitting;
}

/* What one more `per` adds to an iteration, between neighbours, so that the loop's own cost drops
 * out. Where `per` is the iteration or never changes, what one more `x` adds to the curve. */
static Estimate slope_of(const Chart *chart, Kernels kernels) {
    Arena *arena = chart->study->arena;
    Reading reading = chart->reading;
    Curve curve = {0};
    if (reading.per != NULL) {
        curve = sweep_curve(arena, kernels, (Reading){reading.placement, reading.per, NULL});
    }
    if (curve.count < 2) {
        curve = sweep_curve(arena, kernels, reading);
    }
    Numbers slopes = {0};
    Estimate slope = NO_ESTIMATE;
    for (size_t i = 1; i < curve.count; i++) {
        Point left = curve.items[i - 1];
        Point right = curve.items[i];
        slope =
            estimate_scaled(estimate_less(point_y(right), point_y(left)), 1 / (right.x - left.x));
        PUSH(arena, slopes, slope.value);
    }
    return slopes.count > 1 ? stats_estimate(slopes.items, slopes.count) : slope;
}

static bool rises_steadily(const Curve *curve) {
    if (curve->count < 2) {
        return false;
    }
    size_t rises = 0;
    for (size_t i = 1; i < curve->count; i++) {
        rises += curve->items[i].y > curve->items[i - 1].y;
    }
    Point first = curve->items[0];
    Point last = curve->items[curve->count - 1];
    Point middle = curve->items[curve->count / 2];
    return (double)rises >= STEADY_SHARE * (double)(curve->count - 1) && last.low > first.high &&
           2 * (middle.y - first.y) > PLATEAU_RISE * first.y;
}

/* The level of kernels that have no cliff among them, if they have one. Each kernel counts, as
 * several may share an x. */
static void conclude_level(const Chart *chart, Kernels kernels, Finding *finding) {
    Arena *arena = chart->study->arena;
    Numbers values = {0};
    for (size_t k = 0; k < kernels.count; k++) {
        Curve one =
            sweep_curve(arena, (Kernels){.items = &kernels.items[k], .count = 1}, chart->reading);
        if (one.count > 0) {
            PUSH(arena, values, one.items[0].y);
        }
    }
    Curve curve = sweep_curve(arena, kernels, chart->reading);
    Estimate level = curve_level(arena, &curve, -INFINITY, INFINITY);
    double spread = stats_quantile(values.items, values.count, 0.75) -
                    stats_quantile(values.items, values.count, 0.25);
    double noise = curve.count == values.count ? level.high - level.low : 0;
    if (spread > fmax(PLATEAU_SPREAD * level.value, noise) || rises_steadily(&curve)) {
        finding_undetermined(
            finding,
            arena_format(arena, "there is no plateau: the time ranges from %s to %s cycles",
                         words_number(arena, stats_quantile(values.items, values.count, 0)),
                         words_number(arena, stats_quantile(values.items, values.count, 1))));
    } else {
        finding_measured(finding, level);
    }
}

/* Adds the finding `what` for the step's onset. Returns the step in words, for the table. */
static const char *conclude_step(const Chart *chart, const char *name, const char *what,
                                 const Curve *curve, Cliff step) {
    Arena *arena = chart->study->arena;
    const char *unit = chart->figure->x.unit != NULL ? chart->figure->x.unit : "count";
    finding_measured(add_finding(chart, name, what, unit), cliff_onset(curve, &step));
    if (chart->figure->series.count == 1) {
        const char *label = text_is(what, "rise") ? what : "cliff";
        PUSH(arena, chart->figure->marks, (Mark){label, step.onset, step.end});
    }
    return arena_format(arena, "%s to %s (%s to %s cycles)",
                        words_quantity(arena, step.onset, unit),
                        words_quantity(arena, step.end, unit), words_number(arena, step.before),
                        words_number(arena, step.after));
}

/* Returns them in words. `plateau_end` becomes the first one's onset. */
static const char *conclude_steps(const Chart *chart, const char *name, const Curve *curve,
                                  double *plateau_end) {
    Arena *arena = chart->study->arena;
    Cliffs cliffs = cliffs_find(arena, curve);
    Texts steps = {0};
    double settled_x = -INFINITY;
    for (size_t i = 0; i < cliffs.count; i++) {
        const char *what = arena_format(arena, "cliff%zu", i + 1);
        PUSH(arena, steps, conclude_step(chart, name, what, curve, cliffs.items[i]));
        *plateau_end = fmin(*plateau_end, cliffs.items[i].onset);
        settled_x = cliffs.items[i].end;
    }
    Cliff rise;
    if (rise_find(arena, curve, settled_x, &rise)) {
        PUSH(arena, steps,
             arena_format(arena, "a rise to the sweep's end, %s",
                          conclude_step(chart, name, "rise", curve, rise)));
        *plateau_end = fmin(*plateau_end, rise.onset);
    }
    return steps.count > 0 ? text_join(arena, steps, "; ") : "none";
}

static void conclude_curve(const Chart *chart, const char *name, Kernels kernels,
                           const Curve *curve) {
    Arena *arena = chart->study->arena;
    double plateau_end = INFINITY;
    const char *steps = conclude_steps(chart, name, curve, &plateau_end);
    Kernels fitting = kernels_up_to(chart, kernels, plateau_end);
    Finding *level = add_finding(chart, name, "cycles", "cycles");
    conclude_level(chart, fitting, level);
    bool flat = level->status == FINDING_MEASURED;
    if (curve->count > 1) {
        Finding *slope = add_finding(chart, name, "slope", "cycles");
        finding_undetermined(slope, "it needs two sizes before the first cliff");
        finding_measured(slope, slope_of(chart, fitting));
    }
    const char *cells[] = {name, flat ? words_number(arena, level->estimate.value) : "no plateau",
                           steps};
    report_row(chart->study->report, chart->table, cells, NULL);
}

static const char *per_words(Arena *arena, const char *per) {
    return arena_format(arena, "per %s",
                        per == NULL                    ? "iteration"
                        : text_is(per, "instructions") ? "instruction"
                                                       : per);
}

static void open_chart(Chart *chart) {
    Report *report = chart->study->report;
    const Probe *probe = chart->probe;
    Reading reading = chart->reading;
    bool bytes = text_is(reading.x, "loop_bytes") || text_is(reading.x, "timed_bytes");
    const char *per = per_words(report->arena, reading.per);
    chart->figure =
        sweep_figure(report, probe->name, probe->name,
                     (Axis){bytes ? "loop size" : reading.x, bytes ? "B" : NULL, AXIS_LINEAR},
                     (Axis){arena_format(report->arena, "time %s", per), "cycles", AXIS_LINEAR});
    chart->table = report_table(report, "Cliffs", "Curve|Cycles before any cliff|Cliffs");
}

static void flag_caveats(const Chart *chart, Kernels kernels, size_t first_finding) {
    Report *report = chart->study->report;
    for (size_t k = 0; k < kernels.count; k++) {
        const char *caveat = unexpected_caveat(chart->probe, kernels.items[k]);
        for (size_t i = first_finding; caveat != NULL && i < report->findings.count; i++) {
            finding_flag(report, report->findings.items[i], "%s", caveat);
        }
    }
}

static void add_curve(Chart *chart, KernelGroup group, const char *placement) {
    Arena *arena = chart->study->arena;
    chart->reading.placement = placement;
    Curve curve = sweep_curve(arena, group.kernels, chart->reading);
    const char *name =
        *group.label != '\0' ? arena_format(arena, "%s.%s", group.label, placement) : placement;
    if (curve.count == 0) {
        const char *per = chart->reading.per != NULL ? chart->reading.per : "iteration";
        finding_undetermined(add_finding(chart, name, "cycles", "cycles"),
                             arena_format(arena, "no kernel has a sound sample, '%s' and '%s'",
                                          chart->reading.x, per));
        return;
    }
    if (chart->figure->series.count < MOST_DRAWN) {
        sweep_draw(chart->study->report, chart->figure, name, curve);
    } else {
        chart->figure->caption =
            arena_format(arena, "The first %d curves; the table has them all.", MOST_DRAWN);
    }
    if (curve.items[0].x > 0 &&
        curve.items[curve.count - 1].x > LOG_AXIS_RATIO * curve.items[0].x) {
        chart->figure->x.scale = AXIS_LOG;
    }
    size_t first_finding = chart->study->report->findings.count;
    conclude_curve(chart, name, group.kernels, &curve);
    flag_caveats(chart, group.kernels, first_finding);
}

static void conclude_probe(Study *study, const Probe *probe, const Kept *kept,
                           const Stamps *stamps) {
    Arena *arena = study->arena;
    Settings settings = {probe->analysis, rules};
    const char *per = settings_text(settings, "per");
    Chart chart = {study, probe,
                   .reading = {.x = settings_text(settings, "x"),
                               .per = text_is(per, "iteration") ? NULL : per}};
    Section *section = report_section(
        study->report, *probe->description != '\0'
                           ? arena_format(arena, "%s: %s", probe->name, probe->description)
                           : probe->name);
    /* The classic loops are the only bundled probes of this kind. */
    section->chapter = text_starts(probe->name, "icache") ? CHAPTER_SUPPLY : CHAPTER_NONE;
    if (probe->kernels.count == 0) {
        add_finding(&chart, "alone", "cycles", "cycles");
        return;
    }
    open_chart(&chart);
    Texts names = settings_list(arena, settings, "series");
    KernelGroups groups = groups_of(
        arena, probe->kernels, names.count > 0 ? names : minor_parameters(arena, probe->kernels));
    Texts placements = timing_placements(arena, probe);
    for (size_t f = 0; f < groups.count; f++) {
        for (size_t i = 0; i < placements.count; i++) {
            add_curve(&chart, groups.items[f], placements.items[i]);
        }
    }
    if (settings_integer(settings, "details") != 0) {
        Details details = {study->report, probe, chart.reading.per,
                           per_words(arena, chart.reading.per)};
        details_heat_maps(&details);
        details_points(&details);
        details_spread(&details);
        details_values(&details, kept);
        details_stamps(&details, stamps);
    }
    sweep_listing(study->report, probe);
}

static bool conclude(Study *study, Probes probes, Error *error) {
    Kept kept;
    Stamps stamps;
    if (!kept_read(study->arena, study->run, &kept, error) ||
        !stamps_read(study->arena, study->run, &stamps, error)) {
        return false;
    }
    for (size_t p = 0; p < probes.count; p++) {
        conclude_probe(study, probes.items[p], &kept, &stamps);
    }
    return true;
}

const Analysis curve_analysis = {
    .kind = "curve",
    .rules = rules,
    .conclude = conclude,
    .help = "The default. Draws cycles against the loop's size, and finds the cliffs.",
};
