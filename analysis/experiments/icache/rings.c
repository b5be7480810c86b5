#include "analysis/experiments/icache/rings.h"

#include <math.h>

#include "analysis/study/sweep.h"

/* The smallest rings, which fit any cache, give the cost of the loop itself. */
enum { FIRST_HOPS = 6 };

/* Prefetch hides most of a narrow ring's misses, so a low ramp counts. */
static const double LEAST_RAMP_SHARE = 0.05;

/* Two rings that overflow within this ratio of each other overflow the same level. */
static const double SAME_SIZE_RATIO = 1.25;

/* Levels are at least this far apart. */
static const double NEXT_LEVEL_RATIO = 2;

/* A lower ramp may be misshapen by the misses that prefetch hides. */
static const double CLEAR_RAMP_RATIO = 1.25;

/* A few scattered misses cost a ring nearly as much as all. So a rise can look like a cliff with a
 * long tail, and a ramp that ends later than this is not trusted to be one. */
static const double LONGEST_CLIFF_RATIO = 1.6;

/* An uneven ramp that ends within this ratio of sizes still confirms a cliff. */
static const double STAIRS_RATIO = 1.45;

/* A ring whose first plateau is this much slower than a hit has missed from its start. */
static const double NO_HIT_RATIO = 1.5;

/* Straight code shows a ramp from this share of its height on. */
static const double SHOWN_SHARE = 0.1;

/* A stride is little wider than another up to this ratio. */
static const double LITTLE_WIDER_RATIO = 1.5;

static bool shape_at(Kernels kernels, double loop_bytes, LoopShape *shape) {
    for (size_t k = 0; k < kernels.count; k++) {
        if ((double)kernels.items[k]->loop_bytes == loop_bytes) {
            return shape_of_loop(kernels.items[k], shape);
        }
    }
    return false;
}

static double first_overflow_bytes(const Ring *ring) {
    return ring->ramps.count > 0 ? ring->ramps.items[0].half_way : INFINITY;
}

/* A rise counts from its onset, unless it is that of a level which straight code shows. */
static bool overflows_by(const Icache *icache, const Ring *ring, double bytes) {
    if (ring->ramps.count == 0) {
        return false;
    }
    const Ramp *ramp = ring->ramps.items;
    bool hidden = icache->straight_ramps.count == 0 ||
                  2 * ramp->half_way < icache->straight_ramps.items[0].half_way;
    return (ramp->rise && hidden ? ramp->onset : ramp->half_way) <= bytes;
}

/* A ring overflows a level no later than a wider one, so a much later ramp is the next level's. */
static bool is_overtaken(const Icache *icache, const Ring *ring) {
    bool overtaken = false;
    for (const Ring *wider = ring + 1; wider < icache->rings.items + icache->rings.count; wider++) {
        overtaken |= NEXT_LEVEL_RATIO * first_overflow_bytes(wider) < first_overflow_bytes(ring);
    }
    return overtaken;
}

/* Prefetch may hide the innermost level from the narrow rings, whose first ramp is then the next
 * level's. The ring that overflows first shows it, and so does every wider one. */
static void mark_overflows(Icache *icache) {
    double least = INFINITY;
    for (size_t i = 0; i < icache->rings.count; i++) {
        least = fmin(least, first_overflow_bytes(&icache->rings.items[i]));
    }
    size_t narrowest = 0;
    while (narrowest < icache->rings.count &&
           !overflows_by(icache, &icache->rings.items[narrowest], SAME_SIZE_RATIO * least)) {
        narrowest++;
    }
    for (size_t i = narrowest; i < icache->rings.count; i++) {
        Ring *ring = &icache->rings.items[i];
        const Ramp *ramp = ring->ramps.items;
        ring->overflows = ring->ramps.count > 0 && !is_overtaken(icache, ring) &&
                          shape_at(ring->kernels, ramp->onset, &ring->last_fit) &&
                          shape_at(ring->kernels, ramp->first_slow, &ring->first_miss);
        ring->sharp = ring->overflows && ring->first_miss.pieces == ring->last_fit.pieces + 1;
    }
}

double rings_slowdown(const Icache *icache, double bytes) {
    double most = 1;
    for (size_t i = 0; i < icache->rings.count; i++) {
        most =
            fmax(most, curve_at(&icache->rings.items[i].curve, bytes) / icache->hop_cycles.value);
    }
    return most;
}

/* Reads a ring's curve in two parts, if its first ramp reaches well across `bytes`. */
static void cut_ring(Arena *arena, Ring *ring, double bytes) {
    const Ramp *first = ring->ramps.items;
    if (ring->ramps.count == 0 || LONGEST_CLIFF_RATIO * first->first_slow > bytes ||
        first->end < SAME_SIZE_RATIO * bytes) {
        return;
    }
    Curve below = ring->curve;
    while (below.items[below.count - 1].x > bytes) {
        below.count--;
    }
    Curve above = {below.items + below.count - 1, ring->curve.count - below.count + 1, 0};
    Ramps ramps = ramps_find(arena, &below, LEAST_RAMP_SHARE, 1);
    Ramps further = ramps_find(arena, &above, LEAST_RAMP_SHARE, LEVEL_NAME_COUNT - 1);
    if (ramps.count > 0) {
        ramps.items[0].exact = false;
        for (size_t i = 0; i < further.count; i++) {
            PUSH(arena, ramps, further.items[i]);
        }
        ring->ramps = ramps;
        ring->cut = true;
    }
}

/* A hidden level with a slow ramp can run into the next one in every ring. It is a level of its own
 * if the rings have paid for a whole one before straight code has begun to climb. */
static void cut_below_straight_code(Icache *icache) {
    if (icache->straight_ramps.count == 0) {
        return;
    }
    const Ramp *ramp = icache->straight_ramps.items;
    double bytes = curve_last_below(&icache->straight,
                                    ramp->before + SHOWN_SHARE * (ramp->after - ramp->before));
    bool hidden = rings_slowdown(icache, bytes) >= WHOLE_LEVEL_RATIO &&
                  rings_slowdown(icache, bytes / LONGEST_CLIFF_RATIO) >= CLEAR_RAMP_RATIO;
    for (size_t i = 0; hidden && i < icache->rings.count; i++) {
        cut_ring(icache->arena, &icache->rings.items[i], bytes);
    }
}

void rings_measure(Icache *icache, const Probe *probe) {
    Arena *arena = icache->arena;
    Numbers strides = sweep_values(arena, probe->kernels, "STRIDE");
    Numbers costs = {0};
    for (size_t i = 0; i < strides.count; i++) {
        if (strides.items[i] >= INSTRUCTION_BYTES && strides.items[i] <= INT32_MAX) {
            int64_t stride = (int64_t)strides.items[i];
            Kernels kernels = sweep_where(arena, probe->kernels, "STRIDE", stride);
            PUSH(arena, icache->rings, (Ring){.stride_bytes = stride, .kernels = kernels});
            PUSH(arena, costs, sweep_loop_cycles(arena, kernels, "alone", FIRST_HOPS));
        }
    }
    icache->loop_cycles = stats_median(costs.items, costs.count);
    for (size_t i = icache->rings.count; i-- > 0;) {
        Ring *ring = &icache->rings.items[i];
        ring->curve = sweep_unit_curve(arena, ring->kernels, "alone", icache->loop_cycles);
        ring->ramps = ramps_find(arena, &ring->curve, LEAST_RAMP_SHARE, LEVEL_NAME_COUNT);
        if (ring->ramps.count > 0) {
            Ramp *first = ring->ramps.items;
            first->exact = first->exact && first->end <= LONGEST_CLIFF_RATIO * first->first_slow;
        }
        double fits = ring->ramps.count > 0 ? ring->ramps.items[0].onset : INFINITY;
        icache->hop_cycles = curve_level(arena, &ring->curve, 0, fits);
    }
    cut_below_straight_code(icache);
    mark_overflows(icache);
}

/* The narrowest ring that overflows with a ramp of at least this height, and of so many times its
 * noise; or NULL. */
static const Ring *narrowest_with(const Icache *icache, double height_ratio, double noises) {
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        const Ramp *ramp = ring->ramps.items;
        if (ring->overflows &&
            ramp->after >= fmax(height_ratio, 1 + noises * ramp->noise_share) * ramp->before) {
            return ring;
        }
    }
    return NULL;
}

const Ring *rings_innermost(const Icache *icache) {
    const Ring *narrowest = narrowest_with(icache, 1, PLACEABLE_NOISES);
    narrowest = narrowest != NULL ? narrowest : narrowest_with(icache, 1, 0);
    const Ring *clear = narrowest_with(icache, CLEAR_RAMP_RATIO, 0);
    if (clear == NULL) {
        return narrowest;
    }
    const Ramp *low = narrowest->ramps.items;
    const Ramp *high = clear->ramps.items;
    /* On real cards a wider ring may climb in two stairs, as timing decides how far fetch gets. */
    bool steep = !high->rise && high->end <= STAIRS_RATIO * high->first_slow;
    bool agree = low->exact && (high->exact || steep) && low->onset <= high->first_slow &&
                 high->onset <= low->end;
    return agree || !rings_is_dense(icache, clear) ? narrowest : clear;
}

const Ramp *rings_widest_overflow(const Icache *icache) {
    const Ring *widest = &icache->rings.items[icache->rings.count - 1];
    const Ramp *ramp = widest->ramps.items;
    return widest->overflows && ramp->before < NO_HIT_RATIO * icache->hop_cycles.value ? ramp
                                                                                       : NULL;
}

const Ring *rings_longest_dense(const Icache *icache) {
    const Ring *longest = NULL;
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        if (ring->stride_bytes <= DENSE_STRIDE_BYTES &&
            (longest == NULL || icache_reach(&ring->curve) >= icache_reach(&longest->curve))) {
            longest = ring;
        }
    }
    return longest;
}

/* Prefetch that hides a level from one ring spans that ring's gaps, and those of one little wider.
 */
static bool follows_hidden_ring(const Icache *icache, const Ring *ring) {
    const Ring *narrower = ring > icache->rings.items ? ring - 1 : NULL;
    return narrower != NULL && !narrower->overflows &&
           (double)ring->stride_bytes <= LITTLE_WIDER_RATIO * (double)narrower->stride_bytes &&
           icache_reach(&narrower->curve) >= ring->ramps.items[0].half_way;
}

bool rings_is_dense(const Icache *icache, const Ring *ring) {
    return ring->stride_bytes <= DENSE_STRIDE_BYTES || rings_is_confirmed(icache, ring) ||
           follows_hidden_ring(icache, ring);
}

bool rings_is_confirmed(const Icache *icache, const Ring *ring) {
    const Ramp *own = ring->ramps.items;
    for (const Ring *wider = ring + 1; wider < icache->rings.items + icache->rings.count; wider++) {
        const Ramp *other = wider->ramps.items;
        if (wider->overflows && (other->onset <= own->first_slow ||
                                 other->half_way <= own->half_way + (double)wider->stride_bytes)) {
            return true;
        }
    }
    return false;
}

double rings_added_cycles(Point small, Point large) {
    return (large.x * large.y - small.x * small.y) / (large.x - small.x);
}
