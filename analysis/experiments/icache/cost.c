/* What a miss costs a taken branch, straight code, and the first pass through a loop. */
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "analysis/experiments/icache/rings.h"
#include "analysis/study/sweep.h"
#include "analysis/study/timing.h"

/* A plateau is flat within this share, and wide from this ratio of sizes on. */
static const double FLAT_SHARE = 0.04, WIDE_PLATEAU_RATIO = 1.6;

/* One plateau is clearly above another from this share on. */
static const double ABOVE_SHARE = 0.1;

/* On a plateau, a further instruction costs as much as the others, within this share. */
static const double ADDED_SHARE = 0.06;

static const char PLATEAU_FLAG[] =
    "its plateau slopes or lies beside an uneven ramp, and may be part of one";

/* The plateau of a sweep between two sizes. SMs differ in their distance from a shared cache, so
 * it is read from the loops that ran on every SM in turn, if it has any. */
static Estimate plateau(Arena *arena, Kernels kernels, double loop_cycles, double from, double to) {
    Curve every_sm = sweep_unit_curve(arena, kernels, "each", loop_cycles);
    Estimate level = curve_level(arena, &every_sm, from, to);
    if (isfinite(level.value)) {
        return level;
    }
    Curve few_sms = sweep_unit_curve(arena, kernels, "alone", loop_cycles);
    return curve_level(arena, &few_sms, from, to);
}

/* No ring overflows a level before straight code does. A ramp that comes too early is a later stair
 * of the level inside, whose plateau was then only a shelf. */
static bool comes_too_early(const Ramp *ramp, const Level *level) {
    return level->ramp.exact && ramp->first_slow < level->onset;
}

/* Under some policies a level's ramp has a shelf. So the plateau must last until the ring has
 * outgrown the level by as much as the level's own sweep needed. */
static bool lies_in_place(const Icache *icache, const Level *level, const Ring *ring,
                          const Ramp *ramp, double to) {
    const Level *outer = icache_outer(icache, level);
    bool has_next = outer != NULL && ring->ramps.count == icache->levels.count;
    return !comes_too_early(ramp, level) && !(has_next && comes_too_early(ramp + 1, outer)) &&
           to / ramp->onset >= level->ramp.end / level->first_slow;
}

/* A narrow plateau may be a shelf within the level's ramp, unless the next level's cliff ends it.
 */
static bool is_wide_or_ends_at_cliff(const Icache *icache, const Ring *ring, const Ramp *ramp) {
    const Ramp *next = ramp + 1 < ring->ramps.items + ring->ramps.count ? ramp + 1 : NULL;
    return next == NULL || next->onset >= WIDE_PLATEAU_RATIO * ramp->end ||
           (next->exact && ring->ramps.count == icache->levels.count);
}

/* No branch costs more than a miss in this level while its ring fits the next. */
static bool is_too_low(const Icache *icache, const Level *level, const Ramp *ramp) {
    const Level *outer = icache_outer(icache, level);
    double bytes = outer != NULL ? outer->onset : ramp->plateau_end;
    bool below = false;
    for (size_t i = 0; i < icache->rings.count; i++) {
        const Curve *curve = &icache->rings.items[i].curve;
        double cycles = curve_level(icache->arena, curve, bytes / WIDE_PLATEAU_RATIO, bytes).value;
        below = below || cycles > (1 + ABOVE_SHARE) * ramp->after;
    }
    return below;
}

/* What a further hop or instruction costs on a plateau, over the plateau's own time. The two are
 * the same only if all of them miss the same levels. */
static double added_ratio(Arena *arena, const Curve *curve, double from, double to) {
    Numbers added = {0};
    for (const Point *large = curve->items; large < curve->items + curve->count; large++) {
        for (const Point *small = curve->items; small < large; small++) {
            if (small->x >= from && large->x <= to) {
                PUSH(arena, added, rings_added_cycles(*small, *large));
            }
        }
    }
    return stats_median(added.items, added.count) / curve_level(arena, curve, from, to).value;
}

/* A few hops that miss the next level too raise the plateau, but not what further hops add. And a
 * plateau that begins beyond the next level's onset may be that level's, unless a ring that fits
 * there pays as much. */
static bool is_too_high(const Icache *icache, const Level *level, const Ring *ring,
                        const Ramp *ramp, double to) {
    const Level *outer = icache_outer(icache, level);
    if (outer != NULL && ramp->end > outer->onset &&
        ramp->after >
            (1 + ABOVE_SHARE) * rings_slowdown(icache, outer->onset) * icache->hop_cycles.value) {
        return true;
    }
    return (1 + FLAT_SHARE) * added_ratio(icache->arena, &ring->curve, ramp->end, to) < 1;
}

/* Beside a level whose ramp is uneven, one of its stairs can pass for a plateau. */
static bool lies_between_cliffs(const Icache *icache, const Level *level) {
    const Level *outer = icache_outer(icache, level);
    return level->ramp.exact && (outer == NULL || outer->ramp.exact);
}

/* The widest ring, without the early stairs of its first ramp. */
static Ring widest_ring(const Icache *icache) {
    Ring ring = icache->rings.items[icache->rings.count - 1];
    while (ring.ramps.count > 1 && is_too_low(icache, icache->levels.items[0], ring.ramps.items)) {
        ring.ramps.items++;
        ring.ramps.count--;
    }
    return ring;
}

/* A rise can show as two ramps. Those beyond it are then the wrong levels', and one before it may
 * stand for two levels that the ring overflowed at once. */
static bool may_be_miscounted(const Icache *icache, const Level *level, const Ramp *ramp) {
    const Level *outer = icache_outer(icache, level);
    bool doubt = false;
    for (const Level *inner = level->inner; inner != NULL; inner = inner->inner) {
        doubt = doubt || !inner->ramp.exact;
    }
    for (const Level *further = outer; further != NULL; further = icache_outer(icache, further)) {
        doubt = doubt || (!further->ramp.exact && ramp->end > outer->onset);
    }
    return doubt;
}

static bool is_true_plateau(const Ring *ring, const Ramp *ramp, double to) {
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < ring->curve.count; i++) {
        Point point = ring->curve.items[i];
        least = point.x >= ramp->end && point.x <= to ? fmin(least, point.y) : least;
        most = point.x >= ramp->end && point.x <= to ? fmax(most, point.y) : most;
    }
    bool sudden = ramp->exact && ramp->end < WIDE_PLATEAU_RATIO * ramp->first_slow;
    return (sudden || to >= WIDE_PLATEAU_RATIO * ramp->end) &&
           most <= least * (1 + FLAT_SHARE + ramp->noise_share);
}

/* In a narrow ring, prefetch brings in a branch's target early, so only the widest has the whole
 * cost. It leaves lines untouched, and may overflow a level late: its ramps are the levels' only if
 * there are as many. Otherwise its first still counts, if it is over before the second level. */
void cost_measure(Icache *icache, Level *level) {
    if (icache->rings.count == 0) {
        return;
    }
    Ring ring = widest_ring(icache);
    const Ring *widest = &ring;
    size_t place = 0;
    while (icache->levels.items[place] != level) {
        place++;
    }
    bool shows_all = widest->ramps.count == icache->levels.count;
    if (place >= widest->ramps.count || (place > 0 && !shows_all)) {
        return;
    }
    const Ramp *ramp = &widest->ramps.items[place];
    const Level *outer = icache_outer(icache, level);
    double to =
        shows_all || outer == NULL ? ramp->plateau_end : fmin(ramp->plateau_end, outer->onset);
    if (ramp->settled && ramp->end >= level->onset) {
        level->miss_cycles =
            plateau(icache->arena, widest->kernels, icache->loop_cycles, ramp->end, to);
        level->usual_miss_cycles = curve_level(icache->arena, &widest->curve, ramp->end, to).value;
        level->miss_cycles_unsure =
            is_too_low(icache, level, ramp) || is_too_high(icache, level, widest, ramp, to) ||
            !lies_between_cliffs(icache, level) || may_be_miscounted(icache, level, ramp) ||
            !is_true_plateau(widest, ramp, to) || !is_wide_or_ends_at_cliff(icache, widest, ramp) ||
            !lies_in_place(icache, level, widest, ramp, to);
    }
}

static void conclude_level(Icache *icache, const Level *level) {
    const Probe *hops = icache_probe(icache, "hops");
    const Probe *straight = icache_probe(icache, "straight");
    if (hops != NULL) {
        Finding *miss = icache_finding(icache, hops, level, "miss_cycles", "cycles");
        finding_undetermined(miss, "the widest ring shows no plateau that is this level's alone");
        finding_measured(miss, level->miss_cycles);
        if (level->miss_cycles_unsure) {
            finding_flag(icache->report, miss, "%s", PLATEAU_FLAG);
        }
    }
    if (straight != NULL) {
        double from = 0;
        double to = 0;
        icache_beyond(icache, level, &from, &to);
        Finding *beyond = icache_finding(icache, straight, level, "beyond_cpi", "cycles");
        finding_undetermined(beyond, "straight code shows no plateau beyond this level");
        if (level->straight_ramp == NULL || level->straight_ramp->settled) {
            finding_measured(beyond, plateau(icache->arena, straight->kernels,
                                             icache->straight_loop_cycles, from, to));
        }
        double added = added_ratio(icache->arena, &icache->straight, from, to);
        if (!lies_between_cliffs(icache, level) || !(fabs(added - 1) <= ADDED_SHARE)) {
            finding_flag(icache->report, beyond, "%s", PLATEAU_FLAG);
        }
    }
}

/* Cycles an instruction in the first turn of each launch, or in the one after it. */
static Curve pass_curve(Arena *arena, const Probe *probe, int pass) {
    Curve curve = {0};
    for (size_t k = 0; k < probe->kernels.count; k++) {
        const Kernel *kernel = probe->kernels.items[k];
        for (size_t i = 0; i < kernel->samples.count; i++) {
            const Sample *sample = &kernel->samples.items[i];
            double y = (double)sample->cycles / timing_quantity(kernel, "instructions");
            if (sample->victim && sample->pass == pass && sample->iterations == 1 &&
                *sample->flag == '\0' && y > 0 && isfinite(y)) {
                PUSH(arena, curve, curve_point((double)kernel->loop_bytes, y));
            }
        }
    }
    curve_settle(arena, &curve);
    return curve;
}

static void conclude_cold(Icache *icache, const Probe *probe) {
    Arena *arena = icache->arena;
    Curve cold = pass_curve(arena, probe, 0);
    report_paragraph(icache->report,
                     "The cold pass is a loop's first iteration after a launch. It is given for "
                     "loops that would fit each level when warm. It benefits from whatever a "
                     "launch leaves in the outer caches or loads ahead.");
    for (size_t i = 0; i < icache->levels.count; i++) {
        const Level *level = icache->levels.items[i];
        double from = level->inner != NULL ? level->inner->ramp.end : 0;
        Finding *finding = icache_finding(icache, probe, level, "cold_cpi", "cycles");
        finding_measured(finding,
                         curve_level(arena, &cold, fmax(from, level->onset / 2), level->onset));
    }
    Figure *figure =
        sweep_figure(icache->report, probe->name, "The first iteration of straight code", LOOP_AXIS,
                     (Axis){"time per instruction", "cycles", AXIS_LINEAR});
    sweep_draw(icache->report, figure, "first iteration", cold);
    sweep_draw(icache->report, figure, "second iteration", pass_curve(arena, probe, 1));
    icache_mark(icache, figure, false);
}

void cost_report(Icache *icache) {
    const Probe *hops = icache_probe(icache, "hops");
    const Probe *straight = icache_probe(icache, "straight");
    const Probe *cold = icache_probe(icache, "cold");
    report_section(icache->report, "What a miss costs");
    report_paragraph(icache->report,
                     "The costs are read from the plateaus of the curves that found the caches. A "
                     "taken branch is timed in the ring with the widest stride, where no prefetch "
                     "reaches its target, and an instruction in straight code. Each cost is the "
                     "whole time, not the excess over a hit, without the loop's own counter and "
                     "branch. SMs differ in their distance from a shared cache, so a few loops ran "
                     "on every SM, and a plateau is read from those where it has one.");
    if (straight != NULL) {
        finding_measured(icache_finding(icache, straight, NULL, "straight.cpi", "cycles"),
                         icache->cpi);
    }
    if (hops != NULL) {
        double loop = isfinite(icache->hop_cycles.value) ? icache->loop_cycles : NAN;
        finding_measured(icache_finding(icache, hops, NULL, "branch.cycles", "cycles"),
                         icache->hop_cycles);
        finding_measured(icache_finding(icache, hops, NULL, "loop.cycles", "cycles"),
                         estimate_between(loop, NAN, NAN));
    }
    for (size_t i = 0; i < icache->levels.count; i++) {
        conclude_level(icache, icache->levels.items[i]);
    }
    if (cold != NULL) {
        conclude_cold(icache, cold);
    }
}
