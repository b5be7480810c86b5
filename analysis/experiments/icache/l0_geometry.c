/* The innermost level's geometry. Where a ring overflows it depends on the stride, since each hop
 * also brings in the lines that are fetched ahead. So every plausible geometry is tried against all
 * the rings, and what the best ones have in common is the result. */
#include <inttypes.h>
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/requests.h"
#include "analysis/experiments/icache/rings.h"
#include "analysis/study/sweep.h"

enum {
    SHORTEST_LINE_BYTES = 32,
    LONGEST_LINE_BYTES = 512,
    MOST_AHEAD_LINES = 12,
    MOST_LINES = 4096,
    CHEAP_RING_BYTES = 128 * 1024
};

/* A geometry may contradict one ring in this many. */
enum { RINGS_A_CONTRADICTION = 8 };

/* A ring has surely overflowed if it pays this share of missing everywhere. One that pays less may
 * still miss in a few of its lines, up to the second share. */
static const double SURE_SHARE = 0.2, UNSEEN_SHARE = 0.4;

/* A ring, and the least and most of its lines that a geometry may let miss. */
typedef struct {
    LoopShape shape;
    double least_share, most_share;
} Observation;

typedef LIST(Observation) Observations;
typedef LIST(CacheGeometry) CacheGeometries;

/* Above zero: at least one line misses. */
static const double SOME_SHARE = 1e-9;

static size_t contradictions(Observations observations, CacheGeometry geometry, size_t enough) {
    size_t count = 0;
    for (size_t i = 0; i < observations.count && count <= enough; i++) {
        double share = shape_miss_share(observations.items[i].shape, geometry);
        count +=
            share < observations.items[i].least_share || share > observations.items[i].most_share;
    }
    return count;
}

/* The narrowest ring leaves few gaps, so the cache has about as many lines as it brings in. */
static void add_geometries(Arena *arena, const Ring *ring, CacheGeometry geometry,
                           CacheGeometries *all) {
    int64_t most = shape_lines(ring->first_miss, geometry) + 1;
    for (int64_t lines = shape_lines(ring->last_fit, geometry);
         lines <= most && lines <= MOST_LINES; lines++) {
        for (geometry.sets = 1; geometry.sets <= lines; geometry.sets++) {
            geometry.ways = lines / geometry.sets;
            if (geometry.ways * geometry.sets == lines) {
                PUSH(arena, *all, geometry);
            }
        }
    }
}

static CacheGeometries best_geometries(Arena *arena, const Ring *ring, Observations observations) {
    CacheGeometries all = {0};
    for (int64_t line = SHORTEST_LINE_BYTES; line <= LONGEST_LINE_BYTES; line *= 2) {
        for (int64_t ahead = 0; ahead <= MOST_AHEAD_LINES; ahead++) {
            add_geometries(arena, ring, (CacheGeometry){line, 1, 1, ahead}, &all);
        }
    }
    CacheGeometries best = {0};
    size_t fewest = observations.count / RINGS_A_CONTRADICTION;
    for (size_t i = 0; i < all.count; i++) {
        size_t count = contradictions(observations, all.items[i], fewest);
        if (count <= fewest) {
            best.count = count < fewest ? 0 : best.count;
            fewest = count;
            PUSH(arena, best, all.items[i]);
        }
    }
    return best;
}

static int64_t capacity_of(CacheGeometry geometry) {
    return geometry.line_bytes * geometry.sets * geometry.ways;
}

static int64_t line_of(CacheGeometry geometry) {
    return geometry.line_bytes;
}

static int64_t ways_of(CacheGeometry geometry) {
    return geometry.ways;
}

static int64_t ahead_of(CacheGeometry geometry) {
    return geometry.ahead_lines;
}

/* The value on which all the geometries agree, or NAN. */
static double agreed(CacheGeometries geometries, int64_t (*value_of)(CacheGeometry)) {
    for (size_t i = 1; i < geometries.count; i++) {
        if (value_of(geometries.items[i]) != value_of(geometries.items[0])) {
            return NAN;
        }
    }
    return geometries.count > 0 ? (double)value_of(geometries.items[0]) : NAN;
}

/* Times a ring and adds it to the observations. Returns its share of misses, or NAN. */
static double observe(Icache *icache, const Level *level, LoopShape ring,
                      Observations *observations) {
    LoopShape bare = request_ring_shape(icache, ring.pieces, ring.stride_bytes, INSTRUCTION_BYTES);
    double work = icache->cpi.value * (double)(shape_instructions(ring) - shape_instructions(bare));
    double jump = (request_cycles(icache, ring) - icache->loop_cycles - work) / (double)ring.pieces;
    double share =
        (jump - icache->hop_cycles.value) / (level->miss_cycles.value - icache->hop_cycles.value);
    if (isfinite(share)) {
        PUSH(icache->arena, *observations,
             share > SURE_SHARE ? (Observation){ring, SOME_SHARE, 1}
                                : (Observation){ring, 0, UNSEEN_SHARE});
    }
    return share;
}

/* The widest ring that just fits overflows once its pieces grow into a second line. They end in the
 * middle of a line, for each size that a line may have. */
static bool observe_longer_pieces(Icache *icache, const Level *level, const Ring *wide,
                                  Observations *observations) {
    LoopShape ring =
        request_ring_shape(icache, wide->last_fit.pieces, wide->stride_bytes, INSTRUCTION_BYTES);
    bool whole = true;
    for (ring.piece_bytes = SHORTEST_LINE_BYTES * 3 / 2; ring.piece_bytes < ring.stride_bytes;
         ring.piece_bytes *= 2) {
        whole = isfinite(observe(icache, level, ring, observations)) && whole;
    }
    return whole;
}

/* The search's loops give the size to a line. A branch at the very end of a line may bring in one
 * line more than the model has it, so the loop that overflows is taken a little longer. */
static void observe_search(Arena *arena, const Level *level, Observations *observations) {
    LoopShape loop = level->search.base;
    PUSH(arena, *observations, (Observation){loop, 0, 0});
    loop.loop_bytes = (int64_t)level->first_slow + SHORTEST_LINE_BYTES;
    PUSH(arena, *observations, (Observation){loop, SOME_SHARE, 1});
}

/* Whether one of the geometries holds exactly as many pieces as `ring` has, or one fewer. */
static bool is_at_a_limit(const Icache *icache, CacheGeometries geometries, LoopShape ring) {
    LoopShape fewer =
        request_ring_shape(icache, ring.pieces - 1, ring.stride_bytes, ring.piece_bytes);
    LoopShape more =
        request_ring_shape(icache, ring.pieces + 1, ring.stride_bytes, ring.piece_bytes);
    for (size_t i = 0; i < geometries.count; i++) {
        if (shape_miss_share(fewer, geometries.items[i]) == 0 &&
            shape_miss_share(more, geometries.items[i]) > 0) {
            return true;
        }
    }
    return false;
}

/* Pieces that lie a capacity apart start in the same set, however many sets there are. Of the large
 * rings, only those that can tell the candidates apart are built. */
static bool observe_conflicts(Icache *icache, Level *level, int64_t most_pieces,
                              CacheGeometries candidates, Observations *observations) {
    const int64_t lengths[] = {INSTRUCTION_BYTES, (int64_t)level->period_bytes + INSTRUCTION_BYTES};
    int64_t stride =
        llround(level->capacity.value / level->period_bytes) * (int64_t)level->period_bytes;
    bool whole = true;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (int64_t pieces = 2; pieces <= most_pieces; pieces++) {
            LoopShape ring = request_ring_shape(icache, pieces, stride, lengths[i]);
            if (ring.loop_bytes > CHEAP_RING_BYTES && !is_at_a_limit(icache, candidates, ring)) {
                continue;
            }
            double share = observe(icache, level, ring, observations);
            whole = whole && isfinite(share);
            if (isfinite(share)) {
                /* Misses in the levels beyond say no more about this one. */
                share = fmin(share, 1);
                PUSH(icache->arena, level->conflicts[i], curve_point((double)pieces, share));
            }
        }
    }
    return whole;
}

/* Four sets of short lines can explain the rings as well as one set of lines four times as long.
 * The shifts decide such a tie. */
static CacheGeometries with_line(Arena *arena, CacheGeometries geometries, double line_bytes) {
    CacheGeometries chosen = {0};
    for (size_t i = 0; i < geometries.count; i++) {
        if ((double)geometries.items[i].line_bytes == line_bytes) {
            PUSH(arena, chosen, geometries.items[i]);
        }
    }
    return chosen.count > 0 ? chosen : geometries;
}

/* Takes what the geometries have in common. With none, what was known stays. If their line is not
 * that of the shifts, they confirm no capacity. */
static void take_agreed(Icache *icache, Level *level, CacheGeometries geometries) {
    if (geometries.count == 0) {
        return;
    }
    geometries = with_line(icache->arena, geometries, level->shift_line);
    level->second_line = agreed(geometries, line_of);
    bool contradicted = fabs(level->second_line - level->shift_line) > 0;
    level->gap.capacity = contradicted ? NAN : agreed(geometries, capacity_of);
    icache->ahead_lines = agreed(geometries, ahead_of);
    level->gap.overrun_bytes = icache->ahead_lines * level->second_line;
    icache->l0_geometry = geometries.items[0];
    capacity_measure(level);
}

void l0_geometry_measure(Icache *icache, Level *level) {
    Arena *arena = icache->arena;
    Observations observations = {0};
    const Ring *wide = NULL;
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        if (ring->sharp) {
            PUSH(arena, observations, (Observation){ring->last_fit, 0, 0});
            PUSH(arena, observations, (Observation){ring->first_miss, SOME_SHARE, 1});
            wide = ring;
        }
    }
    /* A geometry that leaves the widest ring unexplained confirms nothing. */
    if (wide == NULL || rings_widest_overflow(icache) == NULL || wide == level->ring ||
        !level->ring->sharp || wide->last_fit.pieces < 3 || isnan(level->period_bytes) ||
        isnan(level->capacity.value) ||
        !observe_longer_pieces(icache, level, wide, &observations)) {
        return;
    }
    observe_search(arena, level, &observations);
    CacheGeometries best = best_geometries(arena, level->ring, observations);
    take_agreed(icache, level, best);
    if (observe_conflicts(icache, level, wide->first_miss.pieces + 1, best, &observations)) {
        best = best_geometries(arena, level->ring, observations);
        take_agreed(icache, level, best);
        level->ring_ways = agreed(with_line(arena, best, level->shift_line), ways_of);
        double fitting = curve_last_below(&level->conflicts[0], SURE_SHARE);
        if (curve_next(&level->conflicts[0], fitting) > fitting) {
            level->first_miss_share = curve_at(&level->conflicts[0], fitting + 1);
        }
    }
}

/* The most hops of a ring that the geometry holds. */
static int64_t hops_that_fit(const Ring *ring, CacheGeometry geometry) {
    LoopShape shape = ring->last_fit;
    shape.loop_bytes = shape_last_piece_bytes(shape);
    for (shape.pieces = 1; shape_miss_share(shape, geometry) == 0; shape.pieces++) {
        shape.loop_bytes += shape.stride_bytes;
    }
    return shape.pieces - 1;
}

static void tabulate(Icache *icache) {
    Arena *arena = icache->arena;
    Table *table = report_table(
        icache->report, "The largest ring that fits",
        "Stride|Hops, measured|Hops, by the best fit|Lines brought in|With one hop more");
    Figure *figure = sweep_figure(
        icache->report, "icache_prefetch", "The largest ring that fits the innermost cache",
        (Axis){"distance between branches", "bytes", AXIS_LOG}, (Axis){"hops", NULL, AXIS_LINEAR});
    Series series[] = {{.name = "measured", .scattered = true},
                       {.name = "best fit"},
                       {.name = "with no prefetch"}};
    CacheGeometry bare = icache->l0_geometry;
    bare.ahead_lines = 0;
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        if (!ring->sharp || ring->last_fit.pieces < 2) {
            continue;
        }
        const int64_t hops[] = {ring->last_fit.pieces, hops_that_fit(ring, icache->l0_geometry),
                                hops_that_fit(ring, bare)};
        const char *cells[] = {
            arena_format(arena, "%" PRId64 " B", ring->stride_bytes),
            arena_format(arena, "%" PRId64, hops[0]), arena_format(arena, "%" PRId64, hops[1]),
            arena_format(arena, "%" PRId64, shape_lines(ring->last_fit, icache->l0_geometry)),
            arena_format(arena, "%" PRId64, shape_lines(ring->first_miss, icache->l0_geometry))};
        report_row(icache->report, table, cells, NULL);
        for (size_t s = 0; s < COUNT_OF(series); s++) {
            double y = (double)hops[s];
            PUSH(arena, series[s].curve, curve_point((double)ring->stride_bytes, y));
        }
    }
    for (size_t s = 0; s < COUNT_OF(series); s++) {
        PUSH(arena, figure->series, series[s]);
    }
}

void l0_geometry_report(Icache *icache) {
    const Probe *probe = icache_probe(icache, "fine");
    report_section(icache->report, "Prefetch");
    report_paragraph(
        icache->report,
        "A hop (a taken branch) runs only one instruction of its line. If rings with a wide stride "
        "overflow the innermost cache with far fewer hops than it has lines, each hop must bring "
        "in further lines, from beyond its taken branch. Every line size, prefetch depth and "
        "number of sets is tried against all the rings.");
    Finding *lines = icache_finding(icache, probe, NULL, "prefetch.lines", "count");
    Finding *past = icache_finding(icache, probe, NULL, "prefetch.past_branch", "");
    finding_undetermined(lines, "no one geometry explains where the rings overflow");
    finding_undetermined(past, lines->reason);
    if (isfinite(icache->ahead_lines)) {
        finding_word(past, icache->ahead_lines > 0 ? "yes" : "no");
        finding_undetermined(lines, "it stops at a taken branch, so rings cannot show its depth");
        finding_exact(lines, icache->ahead_lines > 0 ? icache->ahead_lines : NAN);
    }
    if (!icache->levels.items[0]->ramp.exact) {
        finding_flag(icache->report, lines,
                     "it assumes a plain index and LRU, but the innermost level's ramp is uneven");
    }
    if (icache->l0_geometry.sets > 0) {
        tabulate(icache);
    }
}
