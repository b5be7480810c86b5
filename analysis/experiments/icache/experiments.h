/* The experiments on the instruction caches, a file each. `_measure` draws conclusions into the
 * Icache and may propose further kernels; `_report` adds a section of findings and evidence. */
#ifndef SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_EXPERIMENTS_H
#define SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_EXPERIMENTS_H

#include "analysis/experiments/icache/visits.h"

/* The list of levels, from the ramps of straight code and of the rings. Their names can depend on
 * who shares the first, so they come after all the experiments. */
void levels_measure(Icache *icache);
void levels_name(Icache *icache);

/* Makes the first level's ramp uneven, and longer, where a ring contradicts a cliff. There must be
 * rings. */
void first_level_check(Icache *icache, Level *level, const Level *outer);

/* Propose more of the two sweeps: what the levels' places depend on, and then further rings. */
void extend_ramps(Icache *icache);
void extend_rings(Icache *icache);

/* Each level's onset, by a search with aligned loops. */
void onset_measure(Icache *icache, Level *level);
void onset_report(Icache *icache);

/* The cycles that a loop like the search's, of another offset and size, loses to misses. */
double onset_loss(Icache *icache, const Level *level, int64_t offset, int64_t loop_bytes);

void line_measure(Icache *icache, Level *level);
void line_report(Icache *icache);

/* Ways from the ramp, which the gap experiment needs, and later from conflict rings. */
void ramp_measure(Icache *icache, Level *level);
void conflicts_measure(Icache *icache, Level *level);
void ways_report(Icache *icache);

/* Ways under any replacement, the set index, and a second measure of the line. */
void eviction_measure(Icache *icache, Level *level);
void eviction_report(Icache *icache);

/* Targets that share a set, if the level has that many ways. False if it cannot have. */
bool eviction_lay_out(const Icache *icache, const Level *level, int64_t ways, Layout *layout);

void replacement_measure(Icache *icache, Level *level);
void replacement_report(Icache *icache);

/* How far fetch runs on past a loop's end, and so the capacity. */
void overrun_measure(Icache *icache, Level *level);
void overrun_report(Icache *icache);

/* The innermost level's geometry and prefetch, as the model that explains all the rings. */
void l0_geometry_measure(Icache *icache, Level *level);
void l0_geometry_report(Icache *icache);

void capacity_measure(Level *level);
void capacity_report(Icache *icache);

void cost_measure(Icache *icache, Level *level);
void cost_report(Icache *icache);

/* Holds the sizes and costs that are in the report against compiled loops. */
void witness_report(Icache *icache);

bool sharing_measure(Icache *icache, Level *level, Error *error);
bool sharing_report(Icache *icache, Error *error);
void load_report(Icache *icache);
void constants_report(Icache *icache);
void prediction_report(Icache *icache);

#endif
