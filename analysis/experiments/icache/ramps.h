/* The ramps of a cache curve: where the time of an instruction climbs from one plateau to the next,
 * as a growing loop overflows a cache.
 *
 * The general cliff finder wants a plateau on both sides of a steep step. A cache need give
 * neither: with a hashed set index the time rises over three octaves, and under random replacement
 * it still creeps up when the next level overflows. But a larger loop is never truly faster, so the
 * curve can be cut wherever it is flattest, and each part be read as one level's share of misses.
 */
#ifndef SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_RAMPS_H
#define SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_RAMPS_H

#include "analysis/curve/curve.h"

/* Places are loop sizes in bytes. */
typedef struct {
    double onset, first_slow; /* the last loop at full speed, and the next one measured */
    double half_way;          /* where half of the lines miss */
    double end;               /* the first loop that pays the full cost */
    double plateau_end;       /* the next ramp's onset, or the curve's last point */
    double before, after;     /* the times below and above it */
    double noise_share;       /* what the curve's points may be off by */
    bool settled;             /* the curve is flat before it ends or climbs again */

    /* With a plain set index, all sets fill together: misses begin just below the capacity, and
     * grow fastest at once. That is a cliff. Where sets fill unevenly, misses begin early and
     * gather speed. That is a rise, whose onset says little about the capacity. */
    bool rise;
    bool exact; /* a cliff with no more bend than its stairs and the noise explain */

    /* The most bytes that hit in any one loop. No cache is smaller, whatever its design. */
    double held_bytes;
    /* The mean loop size at which a line begins to miss. With a hashed index and LRU this is the
     * capacity; with a plain index, or with other replacement, it is more. */
    double mean_bytes;
} Ramp;

typedef LIST(Ramp) Ramps;

/* The ramps that climb by `least_share` or more, and clear of the noise, by rising size. `curve` is
 * settled, and positive. Where it seems to have more than `most`, pieces of a rise are joined. */
Ramps ramps_find(Arena *arena, const Curve *curve, double least_share, size_t most);

/* A smaller level has so few sets that, with a hashed index, chance shapes its ramp. */
#define SMALL_LEVEL_BYTES (24 << 10)

/* With a larger share, noise may make a ramp or hide one. */
#define MOST_NOISE_SHARE 0.3

/* A ramp must be this many times as high as its noise for its onset to be placed. */
#define PLACEABLE_NOISES 2

/* The share of its value by which noise may move a point of the curve. */
double ramps_noise_share(const Curve *curve);

/* Whether the curve is so free of noise that it would show any level. */
bool ramps_is_readable(const Curve *curve);

/* How far up the ramp, in bytes, noise may let a loop pass for one at full speed. */
double ramp_blur_bytes(const Ramp *ramp);

#endif
