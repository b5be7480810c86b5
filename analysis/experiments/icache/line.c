/* The line size, twice. Beyond the onset the time rises in stairs. They stay in place when the loop
 * is shifted by whole lines, and by nothing less; and each is a whole number of lines wide.
 * A ring shows no stairs: there the onset is shifted, and the second experiment is in
 * l0_geometry.c. Where eviction_sets.c has a result, that takes the place of the stairs'. */
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/requests.h"
#include "analysis/study/sweep.h"

enum { SHORTEST_LINE_BYTES = 32 };

/* Two sizes a line, over ten lines. */
enum { STAIR_POINTS = 20 };

/* Stairs beyond the onset that are tried at each shift. */
enum { SHIFTED_STAIRS = 2 };

static const double CLEAR_STAIR_RATIO = 1.5;

/* The least shift, from `least` on, after which no loop that ends a stair has climbed the next.
 * Each end is a size less the onset, with its loss. */
static double least_shift(Icache *icache, const Level *level, int64_t least, Curve ends) {
    double found = NAN;
    bool sound = true;
    for (int64_t shift = least; shift < LOOPS_ALIGNMENT; shift *= 2) {
        bool stays = true;
        for (size_t i = 0; i < ends.count; i++) {
            double loss =
                onset_loss(icache, level, shift, (int64_t)(level->onset + ends.items[i].x));
            sound = sound && isfinite(loss);
            stays = stays && loss - ends.items[i].y <= level->search.tolerance_cycles;
        }
        sound = sound && (stays || isnan(found));
        found = stays && isnan(found) ? (double)shift : found;
    }
    return sound ? found : NAN;
}

/* Returns the last size of each stair beyond the onset. */
static Curve climb_stairs(Icache *icache, Level *level, int64_t step) {
    Curve ends = {0};
    double before = NAN;
    for (int64_t at = 0; at <= STAIR_POINTS * step; at += step) {
        double loss = onset_loss(icache, level, 0, (int64_t)level->onset + at);
        if (isfinite(loss)) {
            PUSH(icache->arena, level->stairs, curve_point((double)at, loss));
        }
        if (at > step && loss - before > level->search.tolerance_cycles) {
            PUSH(icache->arena, ends, curve_point((double)(at - step), before));
        }
        before = loss;
    }
    return level->stairs.count > STAIR_POINTS ? ends : (Curve){0};
}

static double common_power_of_two(Curve ends) {
    uint64_t bits = 0;
    for (size_t i = 0; i < ends.count; i++) {
        bits |= (uint64_t)ends.items[i].x;
    }
    return bits != 0 ? (double)(bits & -bits) : NAN;
}

/* Whether the stairs of a line half as long would have stood out of the noise. If not, several of
 * them pass for one. */
static bool rules_out_shorter(const Level *level, double line_bytes) {
    double reach = icache_reach(&level->stairs);
    double stair_cycles = curve_at(&level->stairs, reach) * (line_bytes / 2) / reach;
    return stair_cycles >= level->ramp.noise_share * level->search.base_cycles;
}

void line_measure(Icache *icache, Level *level) {
    /* If the first stair is lost in the noise, every shift seems to leave it in place. In straight
     * code the shifted onset and the stairs' widths give that away, but a ring has no stairs. */
    bool faint = level->search.step_cycles <= CLEAR_STAIR_RATIO * level->search.tolerance_cycles;
    if (!level->search.sharp ||
        (faint && (level->ring != NULL || isnan(level->search.shifted_onset)))) {
        return;
    }
    Point onset = curve_point(0, 0);
    level->period_bytes = least_shift(icache, level, SHORTEST_LINE_BYTES, (Curve){&onset, 1, 1});
    level->shift_line = level->period_bytes;
    if (level->ring == NULL && isfinite(level->period_bytes)) {
        Curve ends = climb_stairs(icache, level, (int64_t)level->period_bytes / 2);
        double width = common_power_of_two(ends);
        level->second_line = rules_out_shorter(level, width) ? width : NAN;
        ends.count = ends.count < SHIFTED_STAIRS ? ends.count : SHIFTED_STAIRS;
        level->shift_line = least_shift(icache, level, (int64_t)level->period_bytes, ends);
    }
}

static void draw_stairs(Icache *icache, const Level *level) {
    Arena *arena = icache->arena;
    Figure *figure =
        sweep_figure(icache->report, arena_format(arena, "icache_stairs_%s", level->name),
                     arena_format(arena, "%s: stairs beyond the onset", level->name),
                     (Axis){"loop size minus the onset", "bytes", AXIS_LINEAR},
                     (Axis){"time lost per iteration", "cycles", AXIS_LINEAR});
    figure->caption = "A stair can be several lines wide. The result is the largest power of two "
                      "that divides every width.";
    sweep_draw(icache->report, figure, level->name, level->stairs);
}

static void draw_edges(Icache *icache, const Level *level) {
    Arena *arena = icache->arena;
    Figure *figure =
        sweep_figure(icache->report, arena_format(arena, "icache_edges_%s", level->name),
                     arena_format(arena, "%s: the edge between two groups of targets", level->name),
                     (Axis){"shift of the first group", "bytes", AXIS_LINEAR},
                     (Axis){"offset at which the second group fits", "bytes", AXIS_LINEAR});
    sweep_draw(icache->report, figure, level->name, level->eviction.edges);
}

void line_report(Icache *icache) {
    Report *report = icache->report;
    report_section(report, "Line size");
    report_paragraph(
        report,
        "Three experiments measure the line size. Shifts: beyond the onset, time rises in small "
        "steps (stairs), which stay at the same loop sizes only if the loop is moved by whole "
        "lines. Stairs: their widths are whole lines. Edges: two groups of branch targets overflow "
        "a set together until the second is moved clear of the first, and that point moves by "
        "whole lines as the first is shifted. The shifts must agree with the edges, or with the "
        "stairs where the edges give no result. Stairs can be narrower than a line if a nearer "
        "cache has shorter lines. A cache that only branches reveal has no stairs; there the onset "
        "of a ring is shifted, and its pieces are lengthened until each takes another line.");
    Table *table = report_table(report, "Line size by each experiment",
                                "Level|By shifts|By stairs or pieces|By edges");
    for (size_t i = 0; i < icache->levels.count; i++) {
        const Level *level = icache->levels.items[i];
        const char *cells[] = {level->name, icache_words(icache, level->shift_line, "B"),
                               icache_words(icache, level->second_line, "B"),
                               icache_words(icache, level->eviction.line_bytes, "B")};
        report_row(report, table, cells, NULL);
        Finding *finding = icache_finding(icache, icache_probe(icache, "fine"), level, "line", "B");
        if (isfinite(icache_line_bytes(level))) {
            finding_exact(finding, level->shift_line);
            icache_rests_on_capacity(icache, finding, level);
        } else if (isfinite(level->eviction.line_bytes)) {
            finding_undetermined(finding,
                                 arena_format(icache->arena, "shifts give %s, and edges give %s",
                                              cells[1], cells[3]));
        } else {
            finding_undetermined(
                finding, arena_format(icache->arena, "shifts give %s, and %s give %s", cells[1],
                                      level->ring != NULL ? "longer pieces" : "stairs", cells[2]));
        }
        if (level->stairs.count > 0) {
            draw_stairs(icache, level);
        }
        if (level->eviction.edges.count > 0) {
            draw_edges(icache, level);
        }
    }
}
