/* What the two sweeps still lack: points across each ramp, larger loops until the curve has
 * settled, and rings of other strides. All of it is proposed for the next pass. */
#include <inttypes.h>
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/rings.h"
#include "analysis/study/sweep.h"
#include "common/text.h"

enum { KIB = 1024 };

/* While a level may be missing, straight code grows to the first size, which shows one of 512 KiB.
 * No curve is followed beyond the others, as a fallback takes seconds to compile each loop. */
enum { SEARCHED_BYTES = 768 * KIB, MOST_STRAIGHT_BYTES = 1536 * KIB, MOST_HOPS = 1024 };

/* A sweep grows by half at a time, in three points an octave. */
static const double GROWTH_RATIO = 1.5;
enum { OCTAVE_POINTS = 3 };

/* A ramp needs no gap wider than a sixth of it; one that has such a gap gets up to 24 points. Its
 * onset is bracketed to a 64th of its size, with up to 12 points a pass. */
enum { LEAST_RAMP_POINTS = 6, MOST_RAMP_POINTS = 24, BRACKET_POINTS = 12, FINEST_SHARE = 64 };

/* Under some policies a cliff ends on a shelf, which lasts up to this ratio to its onset. */
static const double SHELF_RATIO = 1.9;

/* A ring that leaves gaps overflows a level at up to this many times the level's size. */
static const double SPARSE_RATIO = 4;

/* The strides that are tried where the run's own do not show the innermost level's size. */
static const int64_t SPARE_STRIDES[] = {64, 128, 192, 256, 384, 512, 640};

/* With fewer, a new stride has too few points to show its noise. */
enum { LEAST_HOPS = 16 };

/* One curve's kernels: straight code, or the rings of one stride. */
typedef struct {
    const Probe *probe;
    Kernels kernels;
    const Curve *curve;
    int64_t unit_bytes; /* that N counts */
    const char *fixed;  /* the assignments of a proposal other than N's */
} GrowingSweep;

static GrowingSweep ring_sweep(Icache *icache, const Ring *ring) {
    const Probe *probe = icache_probe(icache, "hops");
    /* A user's copy of the probe file may lack the key, and is then held to its own limits. */
    bool extensible = sweep_values(icache->arena, probe->kernels, "PROPOSED").count > 0;
    return (GrowingSweep){probe, ring->kernels, &ring->curve, ring->stride_bytes,
                          arena_format(icache->arena, "STRIDE=%" PRId64 "%s", ring->stride_bytes,
                                       extensible ? " PROPOSED=1" : "")};
}

static void propose(Icache *icache, const GrowingSweep *sweep, Numbers counts) {
    Arena *arena = icache->arena;
    Texts wanted = {0};
    for (size_t i = 0; i < counts.count; i++) {
        int64_t n = (int64_t)counts.items[i];
        if (sweep_where(arena, sweep->kernels, "N", n).count == 0) {
            PUSH(arena, wanted, arena_format(arena, "%" PRId64, n));
        }
    }
    if (wanted.count > 0) {
        study_propose(icache->study, sweep->probe, "%s N=%s", sweep->fixed,
                      text_join(arena, wanted, ","));
    }
}

static double power_of_two_above(double value) {
    return exp2(ceil(log2(fmax(1, value))));
}

/* The N of the sweep's loop of this size. */
static double units_in(const GrowingSweep *sweep, double bytes) {
    for (size_t k = 0; k < sweep->kernels.count; k++) {
        if ((double)sweep->kernels.items[k]->loop_bytes == bytes) {
            return (double)pairs_integer(sweep->kernels.items[k]->params, "N", 0);
        }
    }
    return floor(bytes / (double)sweep->unit_bytes);
}

/* Proposes the multiples of a power of two between two sizes: `finest` apart, or `most` of them.
 * So a later pass, whose ramp lies a little otherwise, finds most of its points there. */
static void fill_in(Icache *icache, const GrowingSweep *sweep, double from_bytes, double to_bytes,
                    double finest, int most) {
    double from = units_in(sweep, from_bytes);
    double to = units_in(sweep, to_bytes);
    double step = fmax(finest, power_of_two_above((to - from) / most));
    Numbers counts = {0};
    for (int i = 1; i <= most && (floor(from / step) + i) * step < to; i++) {
        PUSH(icache->arena, counts, (floor(from / step) + i) * step);
    }
    propose(icache, sweep, counts);
}

static double finest_step(const GrowingSweep *sweep, const Ramp *ramp) {
    return power_of_two_above(units_in(sweep, ramp->onset) / FINEST_SHARE);
}

static void fill_ramp(Icache *icache, const GrowingSweep *sweep, const Ramp *ramp, double finest) {
    double unit = (double)sweep->unit_bytes;
    double widest_gap = 0;
    for (size_t i = 1; i < sweep->curve->count; i++) {
        const Point *point = &sweep->curve->items[i];
        if (point->x > ramp->onset && point->x <= ramp->end) {
            widest_gap = fmax(widest_gap, point->x - point[-1].x);
        }
    }
    if (widest_gap > fmax(finest * unit, (ramp->end - ramp->onset) / LEAST_RAMP_POINTS)) {
        fill_in(icache, sweep, ramp->onset, ramp->end, finest, MOST_RAMP_POINTS);
    }
    if (!ramp->rise) {
        fill_in(icache, sweep, ramp->onset, ramp->first_slow, finest, BRACKET_POINTS);
    }
}

/* Proposes the sizes beyond the sweep's last, up to the first that reaches `bytes`. */
static void grow(Icache *icache, const GrowingSweep *sweep, double bytes, double most_units) {
    double last = units_in(sweep, icache_reach(sweep->curve));
    double wanted = fmin(most_units, bytes / (double)sweep->unit_bytes);
    Numbers counts = {0};
    for (int i = OCTAVE_POINTS; last < wanted; i++) {
        int octave = i / OCTAVE_POINTS;
        double n = floor(ldexp(1 + (double)(i % OCTAVE_POINTS) / OCTAVE_POINTS, octave));
        if (n > last) {
            last = fmin(n, most_units);
            PUSH(icache->arena, counts, last);
        }
    }
    propose(icache, sweep, counts);
}

/* Whether the curve has been flat for long enough to trust that its last ramp is over. */
static bool has_settled(const Curve *curve, Ramps ramps) {
    const Ramp *last = ramps.count > 0 ? &ramps.items[ramps.count - 1] : NULL;
    return last == NULL ||
           (last->settled &&
            icache_reach(curve) >= (last->exact ? SHELF_RATIO * last->onset : 2 * last->half_way));
}

static void extend_straight(Icache *icache, const Probe *probe) {
    GrowingSweep sweep = {probe, probe->kernels, &icache->straight, INSTRUCTION_BYTES, ""};
    double most_units = (double)MOST_STRAIGHT_BYTES / INSTRUCTION_BYTES;
    size_t expected = LEVEL_NAME_COUNT - (icache->rings.count == 0);
    for (size_t i = 0; i < icache->straight_ramps.count; i++) {
        const Ramp *ramp = &icache->straight_ramps.items[i];
        fill_ramp(icache, &sweep, ramp, finest_step(&sweep, ramp));
    }
    if (!has_settled(&icache->straight, icache->straight_ramps)) {
        grow(icache, &sweep, GROWTH_RATIO * icache_reach(&icache->straight), most_units);
    } else if (icache->levels.count < expected) {
        grow(icache, &sweep, SEARCHED_BYTES, (double)SEARCHED_BYTES / INSTRUCTION_BYTES);
    }
}

/* The widest ring gives the cost of each level's misses, so it must outgrow them all. */
static void extend_widest(Icache *icache, const Ring *ring) {
    const Ramp *outermost = &icache->levels.items[icache->levels.count - 1]->ramp;
    double reach = icache_reach(&ring->curve);
    bool shows_all = ring->ramps.count >= icache->levels.count;
    if (!(shows_all && has_settled(&ring->curve, ring->ramps)) &&
        reach < SPARSE_RATIO * outermost->half_way) {
        GrowingSweep sweep = ring_sweep(icache, ring);
        grow(icache, &sweep, GROWTH_RATIO * fmax(reach, outermost->half_way), MOST_HOPS);
    }
}

/* A ramp of the widest ring that no level explains is a level that straight code does not show.
 * It lies below that ramp, where a dense ring will find it. */
static void seek_hidden_level(Icache *icache, const Ring *widest) {
    const Ring *dense = rings_longest_dense(icache);
    if (dense == NULL || dense->curve.count == 0 || icache->levels.count >= LEVEL_NAME_COUNT ||
        widest->ramps.count <= icache->levels.count) {
        return;
    }
    GrowingSweep sweep = ring_sweep(icache, dense);
    double bytes = GROWTH_RATIO * widest->ramps.items[widest->ramps.count - 1].half_way;
    grow(icache, &sweep, fmin(bytes, GROWTH_RATIO * icache_reach(&dense->curve)), 2 * MOST_HOPS);
}

/* With deep prefetch the narrow rings show nothing, and with short lines they leave gaps. So the
 * other strides up to `widest_bytes` are tried, in rings that outgrow `ramp`. */
static void try_strides(Icache *icache, const Ramp *ramp, int64_t widest_bytes) {
    double bytes = GROWTH_RATIO * ramp->half_way;
    for (size_t i = 0; i < COUNT_OF(SPARE_STRIDES); i++) {
        Ring ring = {.stride_bytes = SPARE_STRIDES[i]};
        for (size_t r = 0; r < icache->rings.count; r++) {
            ring = icache->rings.items[r].stride_bytes == ring.stride_bytes ? icache->rings.items[r]
                                                                            : ring;
        }
        if (!ring.overflows && ring.stride_bytes <= widest_bytes) {
            GrowingSweep sweep = ring_sweep(icache, &ring);
            grow(icache, &sweep, fmax(bytes, (double)(LEAST_HOPS * ring.stride_bytes)),
                 (double)MOST_HOPS / 4);
        }
    }
}

static void fill_rings(Icache *icache, const Level *level) {
    GrowingSweep own = ring_sweep(icache, level->ring);
    bool innermost = level->inner == NULL;
    fill_ramp(icache, &own, &level->ramp, innermost ? 1 : finest_step(&own, &level->ramp));
    for (size_t i = 0; innermost && i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        if (ring->overflows && ring != level->ring) {
            GrowingSweep sweep = ring_sweep(icache, ring);
            const Ramp *ramp = ring->ramps.items;
            fill_in(icache, &sweep, ramp->onset, ramp->first_slow, 1, BRACKET_POINTS);
        }
    }
}

void extend_ramps(Icache *icache) {
    if (icache->straight.count > 0 && ramps_noise_share(&icache->straight) <= MOST_NOISE_SHARE) {
        extend_straight(icache, icache_probe(icache, "straight"));
    }
    for (size_t i = 0; i < icache->levels.count; i++) {
        if (icache->levels.items[i]->ring != NULL) {
            fill_rings(icache, icache->levels.items[i]);
        }
    }
}

void extend_rings(Icache *icache) {
    /* A sweep of one stride was narrowed on purpose. */
    if (icache->rings.count < 2 || icache->levels.count == 0) {
        return;
    }
    for (size_t i = 0; i < icache->levels.count; i++) {
        const Level *level = icache->levels.items[i];
        double reach = icache_reach(&level->curve);
        if (level->ring != NULL && !level->ramp.settled && level->ramp.plateau_end == reach) {
            GrowingSweep sweep = ring_sweep(icache, level->ring);
            grow(icache, &sweep, GROWTH_RATIO * reach, MOST_HOPS);
        }
    }
    const Level *innermost = icache->levels.items[0];
    if (innermost->straight_ramp != NULL && icache->levels.count < LEVEL_NAME_COUNT) {
        try_strides(icache, &innermost->ramp, INT64_MAX);
    } else if (innermost->ring != NULL && !rings_is_confirmed(icache, innermost->ring)) {
        try_strides(icache, &innermost->ramp, 2 * innermost->ring->stride_bytes);
    }
    const Ring *widest = &icache->rings.items[icache->rings.count - 1];
    if (widest->curve.count > 0 && ramps_noise_share(&widest->curve) <= MOST_NOISE_SHARE) {
        extend_widest(icache, widest);
        seek_hidden_level(icache, widest);
    }
}
