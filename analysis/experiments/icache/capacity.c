/* Each level's size, and the two curves that show the levels. */
#include <inttypes.h>
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/study/sweep.h"
#include "common/text.h"

/* Fetch runs on past a loop's end, so the capacity lies above the first slow loop: by at most half
 * of that loop, within these bounds. A rounded value is sought in the nearer part of that range. */
static const double LEAST_OVERRUN_BYTES = 768, MOST_OVERRUN_BYTES = 2048;
static const double ROUNDED_OVERRUN_BYTES = 1536, ROUNDED_SHARE = 1.0 / 32;

/* Doubts about a size are counted in lines of this length. */
static const double NOMINAL_LINE_BYTES = 128;

/* A loop this little beyond the capacity may miss too seldom to show. */
static const double UNSEEN_LINES = 2, UNSEEN_SHARE = 1.0 / 64;

/* The noise is itself an estimate, and a ramp's foot can be rounder than its slope suggests. */
static const double BLUR_MARGIN = 2;

/* A level inside may still catch some lines, which then seem to be held by this one. */
static const double HELD_SHARE = 0.85;

/* A rise's mean strays from the capacity by the chance of the hash, 1 / sqrt(lines) for each
 * standard deviation, and by this share for the sweep's gaps. Its value is rounded within a 16th.
 */
static const double MEAN_DEVIATIONS = 4, MEAN_SLACK_SHARE = 0.1, MEAN_ROUNDING_SHARE = 0.0625;

/* The second body's cliff may be this far from the first's. */
static const double BODIES_AGREE = 0.1;

/* In a wider interval, the rounded value is a guess. */
static const double WIDEST_INTERVAL_RATIO = 2;

/* A ring must reach this far beyond a cliff to be sure of showing it. */
static const double REACH_RATIO = 1.5;

/* The number with the fewest significant bits from `low` to `high`. */
static double roundest(double low, double high) {
    for (int bits = (int)log2(high); bits > 0; bits--) {
        double candidate = ldexp(ceil(ldexp(low, -bits)), bits);
        if (candidate <= high) {
            return candidate;
        }
    }
    return low;
}

/* Noise may have let a loop that misses a little pass for one at full speed. */
static double blur_lines(const Level *level) {
    return ramp_blur_bytes(&level->ramp) / NOMINAL_LINE_BYTES;
}

static double longest_overrun_bytes(const Level *level) {
    return fmax(level->first_slow / 2, LEAST_OVERRUN_BYTES);
}

/* The gap experiment counts in rows, of one line from each way, and can be off by one of them. It
 * divides by the ways, so it stands only if the conflict rings count as many, and if an overrun can
 * explain how far it lies above the onset. */
static bool is_confirmed(const Level *level) {
    bool near = level->gap.capacity <= level->first_slow + longest_overrun_bytes(level);
    return isfinite(level->gap.capacity) &&
           (level->ring != NULL || (near && level->ring_ways == round(level->ramp_ways)));
}

static Estimate confirmed_capacity(const Level *level) {
    double value = level->gap.capacity;
    double doubt_bytes = level->ramp.exact ? 0 : 2 * NOMINAL_LINE_BYTES;
    double row_bytes = level->ring != NULL ? doubt_bytes : level->ring_ways * level->period_bytes;
    return estimate_between(
        value, fmin(value, level->onset - floor(blur_lines(level)) * NOMINAL_LINE_BYTES),
        fmax(value + row_bytes, level->first_slow));
}

static Estimate cliff_capacity(const Level *level) {
    double blur = ceil(BLUR_MARGIN * blur_lines(level)) * NOMINAL_LINE_BYTES;
    double unseen = fmin(UNSEEN_LINES * NOMINAL_LINE_BYTES, UNSEEN_SHARE * level->onset);
    double low = fmax(1, level->onset - blur - floor(unseen));
    double high = level->first_slow + blur + fmin(MOST_OVERRUN_BYTES, longest_overrun_bytes(level));
    double least = level->onset - fmax(0.5, floor(blur_lines(level))) * NOMINAL_LINE_BYTES;
    double near = fmax(fmin(level->onset / 4, LEAST_OVERRUN_BYTES),
                       fmin(ROUNDED_SHARE * level->onset, ROUNDED_OVERRUN_BYTES));
    double value = level->gap.capacity >= low && level->gap.capacity <= high
                       ? level->gap.capacity
                       : roundest(fmax(1, least), fmin(high, level->first_slow + near));
    return estimate_between(value, fmin(low, value), high);
}

/* Where sets may fill unevenly, the onset is no guide. But a cache holds at least what was seen to
 * hit, and on average a line begins to miss no earlier than at the capacity: see Ramp. */
static Estimate rise_capacity(const Level *level, Estimate as_cliff) {
    const Ramp *ramp = &level->ramp;
    double mean = ramp->mean_bytes;
    double slack = MEAN_SLACK_SHARE + MEAN_DEVIATIONS / sqrt(mean / NOMINAL_LINE_BYTES);
    double high = mean * (1 + slack);
    /* The mean is too low if the ramp was cut short, or is a ring's, which a few misses saturate.
     */
    high = ramp->settled && level->ring == NULL ? fmin(ramp->end, high) : fmax(ramp->end, high);
    high += as_cliff.high - level->first_slow;
    /* In a ring, prefetch hides scattered misses, so more seems to be held than is. It hides most
     * of the first level's from straight code too, where the next level then seems to be its rise.
     */
    double low = level->ring != NULL || level->inner == NULL
                     ? HELD_SHARE * as_cliff.low
                     : fmax(as_cliff.low, HELD_SHARE * ramp->held_bytes);
    double value =
        ramp->rise ? roundest(mean * (1 - MEAN_ROUNDING_SHARE), mean * (1 + MEAN_ROUNDING_SHARE))
                   : as_cliff.value;
    return estimate_between(value, fmin(low, value), fmax(high, value));
}

void capacity_measure(Level *level) {
    if (level->unknown_reason != NULL) {
        level->capacity = NO_ESTIMATE;
    } else if (is_confirmed(level)) {
        level->capacity = confirmed_capacity(level);
    } else if (level->ramp.exact) {
        level->capacity = cliff_capacity(level);
    } else {
        level->capacity = rise_capacity(level, cliff_capacity(level));
    }
}

static bool shows_cliff_at(const Ring *ring, double onset) {
    for (size_t i = 0; i < ring->ramps.count; i++) {
        const Ramp *ramp = &ring->ramps.items[i];
        if (onset >= ramp->onset * (1 - BODIES_AGREE) &&
            onset <= ramp->first_slow * (1 + BODIES_AGREE)) {
            return true;
        }
    }
    return false;
}

/* Flags a cliff of straight code if dense rings reach across it, and no ring has one nearby. */
static void compare_bodies(Icache *icache, const Level *level, Finding *capacity) {
    const Ring *across = NULL;
    for (size_t r = 0; level->ring == NULL && level->ramp.exact && r < icache->rings.count; r++) {
        const Ring *ring = &icache->rings.items[r];
        if (shows_cliff_at(ring, level->onset)) {
            return;
        }
        if (ring->stride_bytes <= DENSE_STRIDE_BYTES &&
            icache_reach(&ring->curve) >= REACH_RATIO * level->ramp.end) {
            across = ring;
        }
    }
    if (across != NULL) {
        finding_flag(icache->report, capacity,
                     "straight code and hops disagree: hops %" PRId64
                     " B apart show no cliff at this size",
                     across->stride_bytes);
    }
}

/* Says how a capacity came about that no experiment confirmed. */
static void tell_estimate(Icache *icache, const Level *level, Finding *capacity) {
    Report *report = icache->report;
    const Probe *fine = icache_probe(icache, "fine");
    if (level->ramp.rise) {
        finding_flag(report, capacity,
                     "a rise from %s to %s, too gradual for a cliff, as with a hashed set index: "
                     "cite the interval",
                     text_bytes(icache->arena, level->onset),
                     text_bytes(icache->arena, level->ramp.end));
    } else if (!level->ramp.exact) {
        finding_flag(report, capacity,
                     "rounded up from the onset of an uneven ramp: cite the interval");
    } else if (level->capacity.high > WIDEST_INTERVAL_RATIO * level->capacity.low) {
        finding_flag(report, capacity,
                     "rounded up from an onset that says little: cite the interval");
    } else if (fine != NULL && fine->kernels.count > 0) {
        finding_flag(report, capacity,
                     "rounded up from the onset, as the finer experiments did not confirm it");
    } else {
        report_notice(report,
                      "The instruction caches' capacities are rounded up from their onsets, as the "
                      "probe icache_fine was not run: cite their intervals.");
    }
}

static void conclude(Icache *icache, const Level *level) {
    Finding *capacity = icache_finding(icache, level->probe, level, "capacity", "B");
    Finding *onset = icache_finding(icache, level->probe, level, "onset", "B");
    capacity->headline = true;
    if (isnan(level->capacity.value)) {
        finding_undetermined(capacity, level->unknown_reason);
        finding_undetermined(onset, capacity->reason);
        return;
    }
    finding_measured(capacity, level->capacity);
    double blur = level->search.sharp ? 0 : floor(ramp_blur_bytes(&level->ramp));
    finding_measured(
        onset, estimate_between(level->onset, fmax(0, level->onset - blur), level->first_slow));
    compare_bodies(icache, level, capacity);
    if (!is_confirmed(level)) {
        tell_estimate(icache, level, capacity);
    }
    if (capacity->flag != NULL) {
        report_notice(icache->report, "%s is flagged: %s.", capacity->name, capacity->flag);
    }
    if (level->ramp.rise) {
        finding_rests_on(icache->report, onset, capacity);
    }
}

/* A name that no level has keeps its findings, so that a reader of them learns why. */
static void conclude_absent(Icache *icache, const char *name, bool inside) {
    const Probe *probe = icache_probe(icache, inside ? "hops" : "straight");
    const char *reason = NULL;
    if (probe == NULL) {
        probe = icache->probes.items[0];
        reason = inside ? "only the probe icache_hops shows it, and that was not run"
                        : "the probe icache_straight was not run";
    } else if (inside) {
        reason = icache->levels.items[0]->sharing.scope != NULL
                     ? "the innermost level is shared beyond a partition, and so is L1"
                     : "the samples of icache_hops are too few or too noisy to show it";
    } else if (icache->straight.count == 0 ||
               ramps_noise_share(&icache->straight) > MOST_NOISE_SHARE) {
        reason = "the samples are too few or too noisy to show a level";
    } else {
        bool rise = false;
        for (size_t i = 0; i < icache->levels.count; i++) {
            rise = rise || icache->levels.items[i]->ramp.rise;
        }
        reason = arena_format(icache->arena, "loops of up to %s show no such level%s",
                              text_bytes(icache->arena, icache_reach(&icache->straight)),
                              rise ? ", unless a gradual rise hides two" : "");
    }
    Level absent = {.name = name};
    Finding *capacity = icache_finding(icache, probe, &absent, "capacity", "B");
    Finding *onset = icache_finding(icache, probe, &absent, "onset", "B");
    capacity->headline = true;
    if (text_is(probe->status, "measured")) {
        finding_undetermined(capacity, reason);
        finding_undetermined(onset, reason);
    }
}

static void draw_straight(Icache *icache, const Probe *probe) {
    report_paragraph(
        icache->report,
        "One warp runs a loop of independent FFMAs, which issue at a steady rate until fetch "
        "limits them. Each step in the curve is a cache that the loop has outgrown. The onset is "
        "the largest loop that ran at full speed; the capacity lies a little above it.");
    Figure *figure = sweep_figure(icache->report, probe->name, "Straight code", LOOP_AXIS,
                                  (Axis){"time per instruction", "cycles", AXIS_LINEAR});
    figure->caption =
        "One warp runs a loop with no other branch in it. Each shaded band begins at a cache's "
        "onset, the largest loop that still runs at full speed, and ends where the time has "
        "settled again. The loop's own counter and branch are taken out.";
    sweep_draw(icache->report, figure, "one warp", icache->straight);
    icache_mark(icache, figure, false);
    sweep_listing(icache->report, probe);
}

static void draw_hops(Icache *icache, const Probe *probe) {
    report_paragraph(icache->report,
                     "Prefetch can hide the innermost cache, L0, from straight code. A ring, which "
                     "is a loop of nothing but taken branches (hops), shows it as a step at a "
                     "smaller size. Rings also confirm the other steps.");
    Figure *figure = sweep_figure(icache->report, probe->name, "Rings of taken branches", LOOP_AXIS,
                                  (Axis){"time per branch", "cycles", AXIS_LOG});
    figure->caption = "Each curve is for one stride, the distance between branches. Wide strides "
                      "leave lines untouched, and so span more bytes before they overflow.";
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Ring *ring = &icache->rings.items[i];
        sweep_draw(icache->report, figure,
                   arena_format(icache->arena, "%" PRId64 " B", ring->stride_bytes), ring->curve);
    }
    icache_mark(icache, figure, true);
    sweep_listing(icache->report, probe);
}

void capacity_report(Icache *icache) {
    const Probe *straight = icache_probe(icache, "straight");
    const Probe *hops = icache_probe(icache, "hops");
    report_section(icache->report, "Instruction caches");
    size_t next = 0;
    for (size_t i = 0; i < LEVEL_NAME_COUNT; i++) {
        if (next < icache->levels.count &&
            text_is(icache->levels.items[next]->name, LEVEL_NAMES[i])) {
            conclude(icache, icache->levels.items[next++]);
        } else {
            conclude_absent(icache, LEVEL_NAMES[i], next < icache->levels.count);
        }
    }
    if (icache->names_flag != NULL) {
        report_notice(icache->report, "The instruction caches' names are in doubt: %s.",
                      icache->names_flag);
    }
    if (straight != NULL) {
        draw_straight(icache, straight);
    }
    if (hops != NULL) {
        draw_hops(icache, hops);
    }
}
