/* The rings of the probe icache_hops: a curve for each stride, and which of them give a size. */
#ifndef SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_RINGS_H
#define SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_RINGS_H

#include "analysis/experiments/icache/state.h"

/* Reads the curves and their ramps. The ramps of straight code must be known. */
void rings_measure(Icache *icache, const Probe *probe);

/* The ring that shows the innermost level best, or NULL: the narrowest that overflows it, unless
 * prefetch leaves it a low ramp, with which that of a wider ring disagrees. */
const Ring *rings_innermost(const Icache *icache);

/* The ramp in which the widest ring overflows the innermost level, or NULL. There must be rings. */
const Ramp *rings_widest_overflow(const Icache *icache);

/* Of the rings that bring in every line by their stride alone, the one that reaches furthest. */
const Ring *rings_longest_dense(const Icache *icache);

/* A ring's size is the cache's only if it brings in every line that it spans. A wider ring that
 * overflows at the same size confirms that; it is also taken to be dense if its stride is
 * small, or little more than one that prefetch spans. */
bool rings_is_confirmed(const Icache *icache, const Ring *ring);
bool rings_is_dense(const Icache *icache, const Ring *ring);

/* The time of a hop in the slowest ring of this size, over that of a hop that hits. */
double rings_slowdown(const Icache *icache, double bytes);

/* A whole level makes some ring this much slower; one set does not. */
#define WHOLE_LEVEL_RATIO 1.9

/* What each further hop costs, from one point of a ring's curve to a later one. */
double rings_added_cycles(Point small, Point large);

#endif
