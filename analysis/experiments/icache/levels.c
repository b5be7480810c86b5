/* From the ramps of the two sweeps to a list of levels, and their names. */
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/rings.h"
#include "common/text.h"

/* Where the last fast loop and the first slow one are further apart, they give no size. */
static const double WIDEST_BRACKET_RATIO = 1.5;

/* Two bodies show the same level if their ramps are half-way up this near each other. */
static const double SAME_CLIFF_RATIO = 1.33, SAME_RISE_RATIO = 1.6;

/* A ramp that only hops show is a further level if it is at least this high. */
static const double FURTHER_LEVEL_RATIO = 1.25;

/* A rise's first stairs may lie this far below the place where straight code shows it begin. */
static const double RISE_FOOT_RATIO = 2;

/* A ramp narrower than this has no slope to give the ways by. */
static const double NARROW_RAMP_RATIO = 1.05, NARROW_RAMP_BYTES = 1024;

/* A whole level with a plain index slows its rings within this ratio of sizes. */
static const double SUDDEN_RATIO = 1.3;

/* Two levels that are closer in size than this may be the stairs of one. It takes more if the outer
 * is small, and its ramp low or uneven, or if the inner is a low step of straight code. A low
 * outer ramp takes most. */
static const double CLOSEST_RATIO = 1.6, CLOSEST_WEAK_RATIO = 2.7, CLOSEST_LOW_RATIO = 4;

/* A ramp is low below the first ratio of times. Below the second, it may be the rest of a level
 * whose first stair only the rings show. */
static const double LOW_RATIO = 1.4, REST_OF_LEVEL_RATIO = 1.55;

/* Two ramps touch if the plateau between them spans less than this ratio of sizes. */
static const double TOUCHING_RATIO = 1.15;

typedef LIST(Level *) LevelList;

static bool is_same_level(const Ramp *one, const Ramp *other) {
    double ratio = one->exact && other->exact ? SAME_CLIFF_RATIO : SAME_RISE_RATIO;
    return one->half_way < ratio * other->half_way && other->half_way < ratio * one->half_way;
}

static const char *why_unknown(const Ramp *ramp) {
    if (ramp->noise_share > MOST_NOISE_SHARE ||
        PLACEABLE_NOISES * ramp->noise_share * ramp->before > ramp->after - ramp->before) {
        return "the samples are too noisy to place the cliff";
    }
    if (!ramp->rise && ramp->first_slow > WIDEST_BRACKET_RATIO * ramp->onset) {
        return "no loop near the cliff was measured";
    }
    return NULL;
}

static Level *new_level(Arena *arena, const Probe *probe, Curve curve, Ramp ramp) {
    Level *level = NEW(arena, Level, 1);
    *level = (Level){.probe = probe,
                     .curve = curve,
                     .ramp = ramp,
                     .unknown_reason = why_unknown(&ramp),
                     .onset = ramp.onset,
                     .first_slow = ramp.first_slow,
                     .miss_cycles = NO_ESTIMATE,
                     .search.shifted_onset = NAN,
                     .gap = {NAN, NAN, {0}},
                     .eviction = {.ways = NAN, .line_bytes = NAN},
                     .period_bytes = NAN,
                     .shift_line = NAN,
                     .second_line = NAN,
                     .ramp_ways = NAN,
                     .least_ways = NAN,
                     .ring_ways = NAN,
                     .first_miss_share = NAN};
    /* A climb that runs into the next one may be the first stairs of a rise. */
    level->ramp.exact &= ramp.settled || ramp.plateau_end == icache_reach(&curve);
    return level;
}

/* The ramp of straight code at the same place as one of a ring, or NULL. */
static const Ramp *in_straight_code(const Icache *icache, const Ramp *ramp) {
    for (size_t i = 0; i < icache->straight_ramps.count; i++) {
        if (is_same_level(ramp, &icache->straight_ramps.items[i])) {
            return &icache->straight_ramps.items[i];
        }
    }
    return NULL;
}

static Level *ring_level(Icache *icache, const Ring *ring, Ramp ramp) {
    Level *level = new_level(icache->arena, icache_probe(icache, "hops"), ring->curve, ramp);
    level->ring = ring;
    level->straight_ramp = in_straight_code(icache, &ramp);
    return level;
}

static bool is_narrow(const Ramp *ramp) {
    return ramp->end <=
           fmax(NARROW_RAMP_RATIO * ramp->first_slow, ramp->first_slow + NARROW_RAMP_BYTES);
}

/* True if the rings' first ramp is only the first stair of a rise that straight code shows. */
static bool is_foot_of_rise(const Icache *icache, const Ramp *ramp) {
    const Ramp *straight = icache->straight_ramps.items;
    if (icache->straight_ramps.count == 0 || straight->exact ||
        straight->onset > SUDDEN_RATIO * ramp->first_slow) {
        return false;
    }
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        const Ramp *first = ring->ramps.items;
        if (ring->cut ||
            (ring->overflows && curve_at(&ring->curve, SUDDEN_RATIO * first->first_slow) >=
                                    WHOLE_LEVEL_RATIO * first->before)) {
            return false;
        }
    }
    return true;
}

/* The innermost level as the rings show it, or NULL if straight code shows it as well or better. */
static Level *innermost_by_rings(Icache *icache) {
    const Ring *ring = rings_innermost(icache);
    if (ring == NULL || is_foot_of_rise(icache, ring->ramps.items)) {
        return NULL;
    }
    Level *level = ring_level(icache, ring, ring->ramps.items[0]);
    const Ramp *straight = level->straight_ramp;
    if (straight != NULL && (straight != icache->straight_ramps.items || !level->ramp.exact ||
                             !is_narrow(straight) || !rings_is_dense(icache, ring))) {
        return NULL;
    }
    if (level->unknown_reason == NULL && !rings_is_dense(icache, ring)) {
        level->unknown_reason =
            "only rings that leave lines untouched show the step, so its place is not a size";
    }
    return level;
}

/* Prefetch can hide more than one level from straight code. */
static void add_further_hidden(Icache *icache, LevelList *levels) {
    const Ring *ring = rings_longest_dense(icache);
    if (ring == NULL) {
        return;
    }
    for (size_t i = ring->overflows; i < ring->ramps.count; i++) {
        Ramp ramp = ring->ramps.items[i];
        size_t at = 0;
        bool known = false;
        for (size_t l = 0; l < levels->count; l++) {
            const Ramp *other = &levels->items[l]->ramp;
            known = known || is_same_level(&ramp, other) ||
                    (!other->exact && ramp.onset < other->end &&
                     other->onset < RISE_FOOT_RATIO * ramp.end);
            at += other->half_way < ramp.half_way;
        }
        if (!known && at > 0 && ramp.half_way > SAME_RISE_RATIO * levels->items[at - 1]->ramp.end &&
            ramp.after > FURTHER_LEVEL_RATIO * ramp.before) {
            Level *level = ring_level(icache, ring, ramp);
            PUSH(icache->arena, *levels, level);
            for (size_t l = levels->count - 1; l > at; l--) {
                levels->items[l] = levels->items[l - 1];
            }
            levels->items[at] = level;
        }
    }
}

/* A ramp of the innermost level's ring that is no level's own must be a later stair of that level.
 */
static void absorb_stairs(Level *innermost, const Level *outer) {
    const Ramps *ramps = &innermost->ring->ramps;
    for (size_t i = 1; i < ramps->count; i++) {
        const Ramp *stair = &ramps->items[i];
        if (outer == NULL || SAME_RISE_RATIO * stair->half_way < outer->ramp.half_way) {
            innermost->ramp.end = stair->end;
            innermost->ramp.exact = false;
        }
    }
}

/* What only rings show is no level, if they never pay for a whole one before a weak ramp follows.
 */
static bool is_first_stair_of(const Icache *icache, const Level *outer) {
    const Ramp *ramp = &outer->ramp;
    return !ramp->exact && ramp->onset < SMALL_LEVEL_BYTES &&
           (outer->ring != NULL || ramp->after < REST_OF_LEVEL_RATIO * ramp->before) &&
           rings_slowdown(icache, ramp->onset) < WHOLE_LEVEL_RATIO;
}

static bool is_low(const Ramp *ramp) {
    return ramp->after < LOW_RATIO * ramp->before;
}

static bool may_be_one_level(const Level *inner, const Ramp *outer) {
    bool weak = outer->onset < SMALL_LEVEL_BYTES &&
                (!outer->exact || is_low(outer) || (inner->ring == NULL && is_low(&inner->ramp)));
    double closest = !weak ? CLOSEST_RATIO : is_low(outer) ? CLOSEST_LOW_RATIO : CLOSEST_WEAK_RATIO;
    bool touch = inner->ring == NULL && !inner->ramp.exact && !outer->exact &&
                 outer->onset < TOUCHING_RATIO * inner->ramp.end;
    return touch || outer->half_way < closest * inner->ramp.half_way;
}

void levels_measure(Icache *icache) {
    Arena *arena = icache->arena;
    LevelList levels = {0};
    Level *innermost = innermost_by_rings(icache);
    if (innermost != NULL) {
        PUSH(arena, levels, innermost);
    }
    if (innermost != NULL && innermost->straight_ramp == NULL) {
        /* A hidden level leaves one name fewer for the ramps of straight code. */
        icache->straight_ramps =
            ramps_find(arena, &icache->straight, LEAST_STRAIGHT_SHARE, LEVEL_NAME_COUNT - 1);
    }
    for (size_t i = 0; i < icache->straight_ramps.count; i++) {
        const Ramp *ramp = &icache->straight_ramps.items[i];
        if (innermost == NULL || innermost->straight_ramp != ramp) {
            Level *level =
                new_level(arena, icache_probe(icache, "straight"), icache->straight, *ramp);
            level->straight_ramp = ramp;
            PUSH(arena, levels, level);
        }
    }
    add_further_hidden(icache, &levels);
    if (innermost != NULL && levels.count > 1 && is_first_stair_of(icache, levels.items[1])) {
        levels.items++;
        levels.count--;
    }
    if (levels.count > 0 && icache->rings.count > 0) {
        const Level *outer = levels.count > 1 ? levels.items[1] : NULL;
        if (levels.items[0] == innermost) {
            absorb_stairs(innermost, outer);
        }
        first_level_check(icache, levels.items[0], outer);
    }
    for (size_t i = 0; i < levels.count && i < LEVEL_NAME_COUNT; i++) {
        levels.items[i]->inner = i > 0 ? levels.items[i - 1] : NULL;
        PUSH(arena, icache->levels, levels.items[i]);
        if (i > 0 && may_be_one_level(levels.items[i - 1], &levels.items[i]->ramp)) {
            icache->names_flag =
                "two levels are so close in size that they may be the stairs of one";
        }
    }
    if (levels.count > LEVEL_NAME_COUNT) {
        icache->names_flag =
            arena_format(arena, "the curves show more than three levels; the next begins at %s",
                         text_bytes(arena, levels.items[LEVEL_NAME_COUNT]->onset));
    }
}

/* Whether the rings would have shown a level inside the first that straight code shows. */
static bool hops_reach_inside(const Icache *icache) {
    const Curve *widest =
        icache->rings.count > 0 ? &icache->rings.items[icache->rings.count - 1].curve : NULL;
    return widest != NULL && ramps_is_readable(widest);
}

/* With three levels the names leave no choice. With fewer, one may have gone unseen. */
static bool begins_at_l1(Icache *icache) {
    if (icache->levels.count == 0 || icache->levels.count == LEVEL_NAME_COUNT) {
        return false;
    }
    const Level *innermost = icache->levels.items[0];
    const char *scope = innermost->sharing.scope;
    if (scope == NULL && innermost->ring == NULL && !hops_reach_inside(icache)) {
        icache->names_flag =
            "the names assume an L0 that only sound samples of icache_hops can show";
        return true;
    }
    if (icache->straight.count > 0 && !ramps_is_readable(&icache->straight)) {
        icache->names_flag = "straight code is so noisy that a level may have gone unseen";
    }
    return scope != NULL && !text_is(scope, "partition");
}

void levels_name(Icache *icache) {
    size_t first = begins_at_l1(icache);
    for (size_t i = 0; i < icache->levels.count; i++) {
        icache->levels.items[i]->name = LEVEL_NAMES[first + i];
        if (i > 0 && !icache->levels.items[i - 1]->ramp.exact &&
            first + icache->levels.count < LEVEL_NAME_COUNT) {
            icache->names_flag = "a rise or an uneven ramp may hide two levels, and the next would "
                                 "then have another name";
        }
    }
}
