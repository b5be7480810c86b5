/* What is known so far of a card's instruction caches. The experiments in this folder fill it in
 * one after another, in the order of analysis/experiments/icache/icache.c; docs/method.md explains
 * them. A number that is not known is NAN. */
#ifndef SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_STATE_H
#define SMPROBE_ANALYSIS_EXPERIMENTS_ICACHE_STATE_H

#include "analysis/experiments/icache/groups.h"
#include "analysis/experiments/icache/policies.h"
#include "analysis/experiments/icache/ramps.h"
#include "analysis/predict/loop_shape.h"
#include "analysis/study/study.h"

/* From the scheduler outwards. */
enum { LEVEL_NAME_COUNT = 3 };
extern const char *const LEVEL_NAMES[LEVEL_NAME_COUNT];

/* Hops up to this far apart are taken to bring in every line that they span. Wider ones may leave
 * lines untouched, and overflow a cache at a size that is not its own. */
enum { DENSE_STRIDE_BYTES = 128 };

/* Past a hidden level the loop's own branch misses, which adds a few percent to straight code. So
 * a ramp of straight code must climb by more. */
#define LEAST_STRAIGHT_SHARE 0.1

/* Under LRU and its kin, a conflict ring with one piece too many misses at least this often. */
#define LRU_LIKE_SHARE 0.75

/* Taken branches one stride apart, in rings of growing size. */
typedef struct {
    int64_t stride_bytes;
    Kernels kernels;
    Curve curve; /* cycles a hop against loop bytes, without the loop's own cost */
    Ramps ramps;
    bool overflows; /* its first ramp is where it overflows the innermost level */
    bool cut;   /* that ramp ran into the next level's, and was cut where straight code climbs */
    bool sharp; /* `last_fit` and `first_miss` are one hop apart */
    LoopShape last_fit, first_miss;
} Ring;

/* The search for the largest loop at full speed. */
typedef struct {
    LoopShape base; /* a loop that fits, which the others are compared with */
    double base_cycles, tolerance_cycles;
    bool sharp;             /* it has come down to its finest step */
    double step_cycles;     /* what the first loop that overflows loses */
    double shifted_onset;   /* at the second alignment */
    Curve aligned, shifted; /* cycles lost against loop bytes */
} OnsetSearch;

/* The experiment with a gap in the loop. */
typedef struct {
    double capacity, overrun_bytes;
    Curve curve; /* cycles lost against the bytes before the gap */
} GapResult;

/* The experiment with a victim and an aggressor. */
typedef struct {
    bool asked;             /* the level's size was known, so its loops were proposed */
    const SmGroups *groups; /* NULL until they have run */
    SharingTrials trials;
    const char *scope, *reason; /* "TPC"; or NULL, and why */
} SharingResult;

/* Targets one stride apart: the share of visits that miss, and that with one target more. */
typedef struct {
    int targets;
    int64_t stride_bytes;
    double full_share, overfull_share;
} EvictionSet;

typedef struct {
    LIST(EvictionSet) sets;
    enum { INDEX_UNKNOWN, INDEX_MODULO, INDEX_HASHED } index;
    double ways, line_bytes;
    Curve edges; /* where a second group of targets is clear of the first, against its shift */
} EvictionResult;

/* An order of visits: the share of them that miss, and what each policy would give. */
typedef struct {
    const char *name;
    double share;
    MissRange predicted[REPLACEMENTS];
} Sequence;

typedef struct {
    LIST(Sequence) sequences;
    const char *word; /* a policy, "other", or NULL for no verdict */
    double factor;    /* what a miss cost here, over its cost in a ring */
} ReplacementResult;

typedef struct Level {
    const char *name;          /* NULL until levels_name */
    const struct Level *inner; /* NULL for the first */

    /* Where it was found: in a ring of hops, or else in straight code. */
    const Probe *probe;
    const Ring *ring;
    Curve curve; /* cycles a hop or an instruction, against loop bytes */
    Ramp ramp;
    const Ramp *straight_ramp; /* NULL for a hidden level: one that straight code does not show */

    const char *unknown_reason; /* why its size cannot be told, or NULL */
    double onset, first_slow;   /* the largest loop at full speed, and the next one measured */
    Estimate capacity, miss_cycles;
    bool miss_cycles_unsure;  /* its plateau may be part of a ramp */
    double usual_miss_cycles; /* on the few SMs where every loop runs, and not on all */
    OnsetSearch search;
    GapResult gap;
    SharingResult sharing;
    EvictionResult eviction;
    ReplacementResult replacement;

    /* The least shift that leaves the onset in place: a line, of this level or of one inside. */
    double period_bytes;
    double shift_line, second_line; /* two experiments each; the finding needs both */
    double ramp_ways, ring_ways;
    double least_ways;       /* in place of `ramp_ways`, where the ramp is too narrow for a slope */
    double first_miss_share; /* of the full cost, in the smallest conflict ring that overflows */
    Curve stairs, conflicts[2];
} Level;

typedef struct {
    LoopShape shape;
    double cycles;
} TimedLoop;

typedef struct {
    const char *sweep; /* "FIRST=6272 ROW=8192 ..." */
    double cycles;
} TimedVisits;

typedef struct {
    Study *study;
    Arena *arena;
    Report *report;
    Probes probes;
    Curve straight;              /* cycles an instruction against loop bytes */
    double straight_loop_cycles; /* what an iteration costs beyond its instructions */
    Ramps straight_ramps;
    Estimate cpi;              /* of straight code that fits */
    Estimate hop_cycles;       /* of a taken branch that hits */
    double loop_cycles;        /* what an iteration costs beyond its hops */
    LIST(Ring) rings;          /* by rising stride */
    LIST(Level *) levels;      /* from the inside out; at most LEVEL_NAME_COUNT */
    bool swept;                /* the sweeps are complete, so the finer experiments can start */
    const char *names_flag;    /* why the levels' names deserve doubt, or NULL */
    LIST(TimedLoop) loops;     /* those of the `fine` probe */
    LIST(TimedVisits) visits;  /* those of the `visits` probe */
    double ahead_lines;        /* fetched after each line of the innermost level */
    CacheGeometry l0_geometry; /* one that explains the rings; no sets if there is none */
} Icache;

/* The run's probe for a part, such as "sharing"; NULL if it has none. */
const Probe *icache_probe(const Icache *icache, const char *part);

/* Adds the finding icache.LEVEL.WHAT, or icache.WHAT with no level. */
Finding *icache_finding(Icache *icache, const Probe *probe, const Level *level, const char *what,
                        const char *unit);

/* A level's ways by conflict rings, or else by eviction sets. */
double icache_ways(const Level *level);

/* Its line, if a second experiment agrees with the shifts: the eviction sets, or else the stairs.
 */
double icache_line_bytes(const Level *level);

/* Flags `finding` if the capacity of `level`, from which it was computed, is flagged. */
void icache_rests_on_capacity(Icache *icache, Finding *finding, const Level *level);

/* Marks each level's ramp in a figure over loop bytes. */
void icache_mark(const Icache *icache, Figure *figure, bool with_hidden);

/* Sets `finding` to a count that is known exactly. */
void finding_exact(Finding *finding, double value);

/* "128 B", "4", or "no result" for NAN. */
const char *icache_words(const Icache *icache, double value, const char *unit);

/* The largest loop of a curve; 0 if it has none. */
double icache_reach(const Curve *curve);

/* The level after `level`, or NULL. */
const Level *icache_outer(const Icache *icache, const Level *level);

/* The loop sizes at which straight code pays all of a level's misses, and none of the next one's.
 */
void icache_beyond(const Icache *icache, const Level *level, double *from, double *to);

extern const Axis LOOP_AXIS;

#endif
