/* Ways and sets, from the slope of the ramp and from rings that crowd a few sets. */
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/requests.h"
#include "analysis/study/sweep.h"

/* The ramp's corners are rounded, so its slope is taken between these shares of its height. */
static const double RAMP_LOW = 0.1, RAMP_HIGH = 0.9;
enum { LEAST_RAMP_POINTS = 3 };

/* The slope gives no whole number: this is how far from the rings' count it may be. */
static const double RAMP_AGREEMENT = 0.2;

/* A ring has overflowed once it pays this share of missing everywhere. */
static const double OVERFLOW_SHARE = 0.15;

/* A ring's pieces together are this much larger than the level inside, which would hide it. */
static const double INNER_RATIO = 1.5;
enum { LEAST_PIECE_BYTES = 512, MOST_RING_WAYS = 64 };

/* A hidden level this much smaller holds too little of a ring to matter. */
static const double FAR_INSIDE_RATIO = 3;

/* Under LRU, each line beyond the capacity overfills a set, whose ways + 1 lines then all miss. So
 * the bytes that miss grow ways + 1 times as fast as the loop, and the ramp is a way wide. */
void ramp_measure(Icache *icache, Level *level) {
    Ramp ramp = level->ramp;
    Numbers sizes = {0};
    Numbers missed = {0};
    double first_full = INFINITY;
    for (size_t i = 0; i < level->curve.count && level->curve.items[i].x <= ramp.end; i++) {
        Point point = level->curve.items[i];
        double share = (point.y - ramp.before) / (ramp.after - ramp.before);
        if (point.x > ramp.onset && share >= RAMP_HIGH) {
            first_full = fmin(first_full, point.x);
        } else if (point.x > ramp.onset && share > RAMP_LOW) {
            PUSH(icache->arena, sizes, point.x);
            PUSH(icache->arena, missed, share * point.x);
        }
    }
    if (sizes.count >= LEAST_RAMP_POINTS) {
        level->ramp_ways = stats_line(sizes.items, missed.items, sizes.count).slope - 1;
    } else if (isfinite(first_full)) {
        double widest_bytes = first_full - ramp.onset + level->period_bytes;
        level->least_ways = floor(level->capacity.value / widest_bytes);
    }
}

static int64_t piece_bytes(const Level *level, int64_t ways, int64_t span_bytes) {
    double inner = level->inner != NULL ? level->inner->capacity.value : 0;
    double bytes = fmin(fmax(INNER_RATIO * inner / (double)ways, LEAST_PIECE_BYTES),
                        (double)span_bytes * 2 / 3);
    return (int64_t)bytes / INSTRUCTION_BYTES * INSTRUCTION_BYTES;
}

/* From 0, where the level holds the ring, to about 1, where every line misses. */
static double miss_share(Icache *icache, const Level *level, LoopShape ring) {
    double inner_jump = level->inner != NULL ? level->inner->miss_cycles.value : NAN;
    double jump = isfinite(inner_jump) ? inner_jump : icache->hop_cycles.value;
    double instructions = (double)ring.piece_bytes / INSTRUCTION_BYTES - 1;
    if (ring.pieces == 1) {
        instructions = (double)ring.loop_bytes / INSTRUCTION_BYTES - 1;
    }
    double fitting = jump + instructions * level->ramp.before;
    double missing = fmax(jump, level->miss_cycles.value) + instructions * level->ramp.after;
    double cycles = (request_cycles(icache, ring) - icache->loop_cycles) / (double)ring.pieces;
    return (cycles - fitting) / (missing - fitting);
}

/* Adds rings of `from` to `to` pieces to `curve`; false while the run lacks one. */
static bool time_rings(Icache *icache, const Level *level, LoopShape pattern, int64_t from,
                       int64_t to, Curve *curve) {
    bool whole = true;
    for (int64_t pieces = from > 1 ? from : 1; pieces <= to; pieces++) {
        double share = miss_share(
            icache, level,
            request_ring_shape(icache, pieces, pattern.stride_bytes, pattern.piece_bytes));
        if (isfinite(share)) {
            PUSH(icache->arena, *curve, curve_point((double)pieces, share));
        }
        whole = whole && isfinite(share);
    }
    curve_settle(icache->arena, curve);
    return whole;
}

/* The most pieces that fit, if the curve has that ring and the next. */
static double most_that_fit(const Curve *curve) {
    double most = curve_last_below(curve, OVERFLOW_SHARE);
    return curve_next(curve, most) == most + 1 ? most : NAN;
}

static double ways_by_ring(Icache *icache, const Level *level, LoopShape pattern, Curve *curve) {
    int64_t ways = pattern.pieces;
    if (!time_rings(icache, level, pattern, ways - 1, ways + 2, curve)) {
        return NAN;
    }
    if (isnan(most_that_fit(curve))) {
        bool all_fit = curve->items[curve->count - 1].y < OVERFLOW_SHARE;
        time_rings(icache, level, pattern, all_fit ? ways : ways / 2, all_fit ? 2 * ways + 4 : ways,
                   curve);
    }
    return most_that_fit(curve);
}

/* Pieces a whole number of spans apart fall into the same sets. If the ramp's count were too high,
 * the doubled stride would hold fewer; if too low, both would hold more. */
void conflicts_measure(Icache *icache, Level *level) {
    if (!(level->ramp_ways > 0 && level->ramp_ways < MOST_RING_WAYS) ||
        isnan(level->period_bytes)) {
        return;
    }
    /* A level inside whose ramp is uneven holds an unknown part of each ring. */
    const Level *inner = level->inner;
    if (inner != NULL && !inner->ramp.exact &&
        (inner->ring == NULL || level->onset < FAR_INSIDE_RATIO * inner->onset)) {
        return;
    }
    int64_t ways = llround(fmax(1, level->ramp_ways));
    int64_t span = llround(level->capacity.value / (double)ways / level->period_bytes) *
                   (int64_t)level->period_bytes;
    /* A piece takes up to two thirds of a way, and its overrun must not wrap round onto it. */
    if (3 * (level->capacity.value - level->onset) > (double)span) {
        return;
    }
    double found[COUNT_OF(level->conflicts)];
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        LoopShape pattern = {.pieces = ways,
                             .stride_bytes = span << i,
                             .piece_bytes = piece_bytes(level, ways, span)};
        found[i] = ways_by_ring(icache, level, pattern, &level->conflicts[i]);
    }
    if (found[0] == found[1]) {
        /* At one of the strides, the level inside may still hold a part of the ring. */
        level->first_miss_share = fmax(curve_at(&level->conflicts[0], found[0] + 1),
                                       curve_at(&level->conflicts[1], found[1] + 1));
        /* Only under LRU does the ramp give the size of a way, at which the rings are spaced. */
        level->ring_ways = level->first_miss_share >= LRU_LIKE_SHARE ? found[0] : NAN;
    }
}

static void draw_rings(Icache *icache, const Level *level) {
    Arena *arena = icache->arena;
    Figure *figure =
        sweep_figure(icache->report, arena_format(arena, "icache_conflicts_%s", level->name),
                     arena_format(arena, "%s: rings whose pieces share their sets", level->name),
                     (Axis){"pieces in the ring", NULL, AXIS_LINEAR},
                     (Axis){"share that misses", NULL, AXIS_LINEAR});
    bool hidden = level->ring != NULL;
    if (hidden) {
        figure->caption =
            "Each piece also brings in the lines that are fetched ahead, so there are fewer pieces "
            "than ways. The share is worked out from the time, so it can fall below 0.";
    }
    sweep_draw(icache->report, figure, hidden ? "pieces of one line" : "a way apart",
               level->conflicts[0]);
    sweep_draw(icache->report, figure, hidden ? "pieces of two lines" : "two ways apart",
               level->conflicts[1]);
}

static void conclude(Icache *icache, const Level *level, Table *table) {
    const Probe *probe = icache_probe(icache, "fine");
    double lines = level->capacity.value / icache_line_bytes(level);
    const char *ramp = isfinite(level->ramp_ways)
                           ? arena_format(icache->arena, "%.1f", level->ramp_ways)
                       : isfinite(level->least_ways)
                           ? arena_format(icache->arena, "at least %.0f", level->least_ways)
                           : "no result";
    const char *cells[] = {level->name, ramp, icache_words(icache, level->ring_ways, "count"),
                           icache_words(icache, 100 * level->first_miss_share, "%"),
                           icache_words(icache, level->eviction.ways, "count")};
    report_row(icache->report, table, cells, NULL);
    Finding *ways = icache_finding(icache, probe, level, "ways", "count");
    Finding *sets = icache_finding(icache, probe, level, "sets", "count");
    finding_undetermined(ways, arena_format(icache->arena,
                                            "the ramp gives %s, and conflict rings give %s",
                                            cells[1], cells[2]));
    finding_undetermined(sets,
                         "it needs the ways and the line size, and they must divide the capacity");
    if (fabs(level->ramp_ways / level->ring_ways - 1) <= RAMP_AGREEMENT ||
        (level->least_ways > 1 && level->ring_ways >= level->least_ways) ||
        isfinite(level->eviction.ways)) {
        finding_exact(ways, icache_ways(level));
        icache_rests_on_capacity(icache, ways, level);
        if (fmod(lines, icache_ways(level)) == 0) {
            finding_exact(sets, lines / icache_ways(level));
            icache_rests_on_capacity(icache, sets, level);
        }
    }
}

void ways_report(Icache *icache) {
    Report *report = icache->report;
    report_section(report, "Ways and sets");
    report_paragraph(
        report, "Two experiments count the ways. The first is the slope of the ramp, the climb "
                "beyond the capacity: under LRU each further line overfills one more set, so the "
                "bytes that miss grow ways + 1 times as fast as the loop. A ramp too narrow for a "
                "slope gives only a lower bound. The second is a conflict ring, whose pieces of "
                "code fall into the same sets, and so fit until they outnumber the ways. Both "
                "assume that one line too many makes a whole set miss, as under LRU. Eviction sets "
                "(see the set index) count the ways under any policy.");
    Table *table = report_table(
        report, "Ways by each experiment",
        "Level|By the ramp|By conflict rings|Misses with one piece too many|By eviction sets");
    for (size_t i = 0; i < icache->levels.count; i++) {
        conclude(icache, icache->levels.items[i], table);
        if (icache->levels.items[i]->conflicts[0].count > 0) {
            draw_rings(icache, icache->levels.items[i]);
        }
    }
}
