/* The first level has so few sets that, with a hashed index, its ramp can look like a cliff by
 * chance. But every ring overflows it too. So the ramp counts as a cliff only if a plain index of
 * that size explains them all. */
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/rings.h"

/* A ring that climbs less says nothing of the ramp's shape. */
static const double CLEAR_CLIMB_RATIO = 1.25;

/* A ring's climb is late from this ratio of sizes on. With a plain index under LRU, less than the
 * first share of it is; under random replacement, less than the second. */
static const double LATE_RATIO = 1.6, UNEVEN_LATE_SHARE = 0.1, RISE_LATE_SHARE = 0.35;

/* Sizes of a ring, over the first that overflows a level: from the first ratio on, every set of a
 * plain index is full. Up to the second, a hashed index may have sets with room. */
static const double FULL_RATIO = 1.2, ROOM_RATIO = 2.5;

/* Shares of a ring's climb: where its bulk begins, where it ends, and about where the ring is as
 * large as a hashed level. */
static const double BULK_SHARE = 0.25, END_SHARE = 0.95, CAPACITY_SHARE = 0.75;

/* A ring may feel the next level's first misses a little before straight code does. */
static const double BEFORE_OUTER_SHARE = 0.9;

/* Loops lie anywhere in a line, so their onsets may differ by this ratio. */
static const double EARLY_RATIO = 1.05;

/* Up to this size, a ramp that spans more than this ratio of sizes may be a few chance stairs. */
static const double FEW_SETS_BYTES = 12 << 10, SHEER_RATIO = 1.15;

/* Where a ring has made `share` of its climb from its first plateau to `top`. */
static double bytes_at_share(const Ring *ring, double top, double share) {
    const Ramp *ramp = ring->ramps.items;
    const Point *point = ring->curve.items;
    while (point + 1 < ring->curve.items + ring->curve.count &&
           (point->x <= ramp->onset || point->y < ramp->before + share * (top - ramp->before))) {
        point++;
    }
    return point->x;
}

/* A ring has few points, so its stairs pass for noise. Those of straight code do not. */
static double noise_share(const Icache *icache, const Ring *ring) {
    double own = ramps_noise_share(&ring->curve);
    return ramps_is_readable(&icache->straight) ? fmin(own, ramps_noise_share(&icache->straight))
                                                : own;
}

/* The share of a ring's climb to `top` that comes well after `bytes`, beyond the noise. */
static double late_share(const Icache *icache, const Ring *ring, double top, double bytes) {
    const Ramp *ramp = ring->ramps.items;
    double late =
        top - curve_at(&ring->curve, LATE_RATIO * bytes) - noise_share(icache, ring) * top;
    return late / (top - ramp->before);
}

/* With a hashed index, a small level overflows set by set, and its first stair looks like a cliff.
 * But then some ring goes on climbing, well before the next level begins. A plain level's ring can
 * have one early stair too, so for a rise the bulk of the climb must be gradual. */
static void absorb_late_climbs(Icache *icache, Ramp *innermost, const Level *outer) {
    Ramp whole = *innermost;
    double mean_bytes = INFINITY;
    bool late = false;
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        const Ramp *ramp = ring->ramps.items;
        double reach = fmin(icache_reach(&ring->curve),
                            outer != NULL ? BEFORE_OUTER_SHARE * outer->onset : INFINITY);
        double top = curve_level(icache->arena, &ring->curve, reach / LATE_RATIO, reach).value;
        if (!ring->overflows || LATE_RATIO * ramp->first_slow >= reach ||
            !(top >= CLEAR_CLIMB_RATIO * ramp->before)) {
            continue;
        }
        late |= late_share(icache, ring, top, ramp->first_slow) > UNEVEN_LATE_SHARE;
        whole.rise |=
            late_share(icache, ring, top, bytes_at_share(ring, top, BULK_SHARE)) > RISE_LATE_SHARE;
        whole.end = fmax(whole.end, bytes_at_share(ring, top, END_SHARE));
        mean_bytes = fmin(mean_bytes, bytes_at_share(ring, top, CAPACITY_SHARE));
    }
    if (late) {
        whole.exact = false;
        whole.mean_bytes = fmax(whole.mean_bytes, mean_bytes);
        *innermost = whole;
    }
}

/* If the widest ring gains hops that hit well after it has overflowed, so that the time of a hop
 * falls, some sets still had room. In a narrower ring, prefetch can make a miss as cheap as a hit.
 */
static void absorb_room(const Icache *icache, Ramp *innermost) {
    const Ring *ring = &icache->rings.items[icache->rings.count - 1];
    const Ramp *ramp = ring->ramps.items;
    const Point *points = ring->curve.items;
    double fall_ratio = 1 + noise_share(icache, ring);
    for (size_t to = 1; ring->overflows && to < ring->curve.count; to++) {
        Point large = points[to];
        if (large.x < FULL_RATIO * ramp->first_slow || large.x > ROOM_RATIO * ramp->first_slow) {
            continue;
        }
        for (const Point *small = points; small < points + to; small++) {
            double added = rings_added_cycles(*small, large);
            if (small->y > fall_ratio * large.y && added < (ramp->before + large.y) / 2) {
                innermost->exact = false;
                innermost->end = fmax(innermost->end, large.x);
            }
        }
    }
}

/* No ring overflows a level before its onset. One that does has the true onset. */
static void absorb_early_misses(const Icache *icache, Level *level) {
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        const Ramp *ramp = ring->ramps.items;
        if (ring->overflows && EARLY_RATIO * ramp->first_slow < level->onset) {
            level->ramp.exact = false;
            level->onset = ramp->onset;
            level->first_slow = ramp->first_slow;
        }
    }
}

/* The widest ring falls into other lines than a dense loop does, so chance will not make both even.
 */
static bool is_even_by_chance(const Icache *icache, const Ramp *ramp) {
    const Ramp *widest = rings_widest_overflow(icache);
    return ramp->onset < FEW_SETS_BYTES && ramp->end > SHEER_RATIO * ramp->first_slow &&
           (widest == NULL || !widest->exact);
}

void first_level_check(Icache *icache, Level *level, const Level *outer) {
    if (level->ring != NULL) {
        absorb_late_climbs(icache, &level->ramp, outer);
    }
    absorb_room(icache, &level->ramp);
    absorb_early_misses(icache, level);
    level->ramp.exact &= !is_even_by_chance(icache, &level->ramp);
}
