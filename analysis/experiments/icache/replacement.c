/* Replacement, from sequences of visits whose misses differ between the policies. */
#include <math.h>

#include "analysis/experiments/icache/experiments.h"
#include "common/text.h"

/* A policy fits if it is off by less than the first share of the steps in every sequence, and is
 * ruled out if by more than the second in any. The best must lead the next by the third. */
static const double FIT_SHARE = 0.04, RULED_OUT_SHARE = 0.06, LEAD_SHARE = 0.025;

/* A miss between a jump and a return need not cost what it does in a ring. So one factor for all
 * the sequences is fitted, within these percentages. */
enum { LEAST_PERCENT = 60, MOST_PERCENT = 130 };

/* A larger factor lets a policy with fewer misses pass for one with more. So each percent above 100
 * counts against the fit, though never enough to rule a policy out. */
static const double ERROR_PER_PERCENT = 0.0012;

/* The cost of a miss differs by this share with the target, as with its slice of L2. */
static const double ADDRESS_SHARE = 0.03;

/* The first level's targets take up to twice its size, and all must fit the next level. */
static const double ROOM_RATIO = 2.25;

enum {
    ONE_TOO_MANY,
    TWICE_TOO_MANY,
    HOT_BUT_ONE,
    HOT_HALF,
    EVEN_AGAIN,
    LOOK_BACK,
    HOT_PAIR,
    SEQUENCES
};

static const char *const SEQUENCE_NAMES[SEQUENCES] = {
    "a cycle of one too many",       "a cycle of twice too many", "all ways but one in use",
    "half of the ways in use",       "every other target again",  "each target again, two later",
    "two targets between the others"};

/* docs/fetch.md has an example of each. */
static Order sequence_for(int kind, int ways) {
    int half = ways / 2;
    Order order = {0};
    switch (kind) {
    case ONE_TOO_MANY:
        return order_cycle(ways + 1);
    case TWICE_TOO_MANY:
        return order_cycle(2 * ways);
    case HOT_BUT_ONE:
    case HOT_HALF:
        half = kind == HOT_HALF ? half : ways - 1;
        order_add(&order, 0, ways, 1);
        order_add(&order, 0, half, 1);
        order_add(&order, ways, ways - half, 1);
        return order;
    case EVEN_AGAIN:
        order_add(&order, 0, ways, 1);
        for (int fresh = ways; fresh <= ways + half; fresh += half) {
            order_add(&order, 0, half, 2);
            order_add(&order, fresh, half, 1);
        }
        return order;
    case LOOK_BACK:
        for (int i = 0; i <= ways; i++) {
            order_add(&order, i, 2, (i + ways - 1) % (ways + 1) - i);
        }
        return order;
    default:
        for (int i = 0; i < ways - 1; i++) {
            order_add(&order, i % 2, 2, i + 2 - i % 2);
        }
        return order;
    }
}

/* A level under test, as the models see it. */
typedef struct {
    Layout layout;
    CacheGeometry geometry;
    int targets;   /* the most that fit */
    bool sees_all; /* it is the first level, so the steps' own lines pass through it too */
} TestedLevel;

static void add_fetch(Arena *arena, CacheGeometry geometry, int64_t at, Accesses *turn) {
    for (int64_t ahead = 0; ahead <= geometry.ahead_lines; ahead++) {
        PUSH(arena, *turn, (LineAccess){at / geometry.line_bytes + ahead, ahead == 0});
    }
}

/* As a share of the steps. */
static MissRange predict(const TestedLevel *subject, Replacement policy, Order order) {
    const Layout *layout = &subject->layout;
    CacheGeometry geometry = subject->geometry;
    Arena arena = {0};
    Accesses turn = {0};
    int64_t steps = visits_rounds(*layout, order) * order.steps;
    for (int64_t step = 0; step < steps; step++) {
        int target = order.targets[step % order.steps];
        if (subject->sees_all) {
            add_fetch(&arena, geometry, layout->targets_at + target * layout->stride_bytes, &turn);
            add_fetch(&arena, geometry, layout->steps_at + (step + 1) * STEP_BYTES, &turn);
        } else {
            PUSH(&arena, turn, (LineAccess){target, true});
        }
    }
    if (subject->sees_all) {
        add_fetch(&arena, geometry, layout->steps_at, &turn);
    }
    MissRange misses = replacement_misses(policy, geometry.sets, geometry.ways, turn);
    arena_free(&arena);
    return (MissRange){misses.least / (double)steps, misses.most / (double)steps};
}

/* There is no level to flush, and each target brings in the lines that are fetched ahead. */
static bool first_level_subject(const Icache *icache, TestedLevel *subject) {
    CacheGeometry geometry = icache->l0_geometry;
    int64_t lines = geometry.sets > 1 ? geometry.sets : geometry.ahead_lines + 1;
    int64_t capacity_bytes = geometry.sets * geometry.ways * geometry.line_bytes;
    *subject = (TestedLevel){visits_with_no_flush(capacity_bytes, lines * geometry.line_bytes),
                             geometry, 0, true};
    while (subject->targets < MOST_TARGETS / 2 &&
           predict(subject, REPLACE_FIFO, order_cycle(subject->targets + 1)).most == 0) {
        subject->targets++;
    }
    return subject->targets >= 2;
}

static bool subject_of(const Icache *icache, const Level *level, TestedLevel *subject) {
    if (isnan(icache_ways(level))) {
        return false;
    }
    if (level->ring != NULL) {
        return first_level_subject(icache, subject);
    }
    int ways = (int)icache_ways(level);
    *subject = (TestedLevel){.geometry = {.sets = 1, .ways = ways}, .targets = ways};
    return ways >= 2 && eviction_lay_out(icache, level, ways, &subject->layout);
}

/* The worst sequence's distance from the policy's range, with the factor that suits it best. */
static double policy_error(const ReplacementResult *result, Replacement policy, double *factor) {
    double best = INFINITY;
    for (int percent = LEAST_PERCENT; percent <= MOST_PERCENT; percent++) {
        double worst = -INFINITY;
        for (size_t i = 0; i < result->sequences.count; i++) {
            const Sequence *sequence = &result->sequences.items[i];
            double share = sequence->share * 100 / percent;
            MissRange range = sequence->predicted[policy];
            double distance = fmax(range.least - share, share - range.most);
            worst = fmax(worst, distance - ADDRESS_SHARE * share);
        }
        worst += ERROR_PER_PERCENT * fmax(0, percent - 100);
        *factor = worst < best ? percent / 100.0 : *factor;
        best = fmin(best, worst);
    }
    return best;
}

/* A flush that overflows its own sets adds noise, which could pass for another policy. */
static void judge(const TestedLevel *subject, ReplacementResult *result) {
    Replacement best = REPLACE_LRU;
    double least = INFINITY;
    double second = INFINITY;
    for (Replacement policy = 0; policy < REPLACEMENTS; policy++) {
        double factor = 1;
        double error = replacement_exists(policy, subject->geometry.ways)
                           ? policy_error(result, policy, &factor)
                           : INFINITY;
        second = fmin(second, fmax(least, error));
        if (error < least) {
            best = policy;
            least = error;
            result->factor = factor;
        }
    }
    if (least < FIT_SHARE && second > fmax(least, 0) + LEAD_SHARE) {
        result->word = replacement_name(best);
    } else if (least > RULED_OUT_SHARE && subject->layout.rows < subject->geometry.ways) {
        result->word = "other";
    }
}

void replacement_measure(Icache *icache, Level *level) {
    TestedLevel subject;
    if (!subject_of(icache, level, &subject)) {
        return;
    }
    Sequence sequences[SEQUENCES];
    /* Unless a full set costs what one target does, the levels inside still hold some visits. */
    double full = visits_miss_share(icache, level, subject.layout, order_cycle(subject.targets));
    bool whole = fabs(full) < FIT_SHARE;
    for (int kind = 0; kind < SEQUENCES; kind++) {
        Order order = sequence_for(kind, subject.targets);
        sequences[kind].name = SEQUENCE_NAMES[kind];
        sequences[kind].share = visits_miss_share(icache, level, subject.layout, order);
        whole = whole && isfinite(sequences[kind].share);
    }
    for (int kind = 0; whole && kind < SEQUENCES; kind++) {
        for (Replacement policy = 0; policy < REPLACEMENTS; policy++) {
            sequences[kind].predicted[policy] =
                replacement_exists(policy, subject.geometry.ways)
                    ? predict(&subject, policy, sequence_for(kind, subject.targets))
                    : (MissRange){NAN, NAN};
        }
        PUSH(icache->arena, level->replacement.sequences, sequences[kind]);
    }
    if (whole) {
        judge(&subject, &level->replacement);
    }
}

static const char *range_words(Arena *arena, MissRange range) {
    if (isnan(range.least)) {
        return "";
    }
    return round(100 * range.least) == round(100 * range.most)
               ? arena_format(arena, "%.0f", 100 * range.least)
               : arena_format(arena, "%.0f to %.0f", 100 * range.least, 100 * range.most);
}

static void tabulate(Icache *icache, const Level *level, Table *table) {
    for (size_t i = 0; i < level->replacement.sequences.count; i++) {
        const Sequence *sequence = &level->replacement.sequences.items[i];
        double percent = 100 * fmax(0, sequence->share) / level->replacement.factor;
        const char *cells[3 + REPLACEMENTS] = {level->name, sequence->name,
                                               arena_format(icache->arena, "%.0f", percent)};
        for (Replacement policy = 0; policy < REPLACEMENTS; policy++) {
            cells[3 + policy] = range_words(icache->arena, sequence->predicted[policy]);
        }
        report_row(icache->report, table, cells, NULL);
    }
}

/* Where the sequences give no verdict, the conflict rings still tell LRU's kin from the rest. */
static void conclude(Icache *icache, const Level *level) {
    const char *word = level->replacement.word;
    Finding *finding = icache_finding(
        icache, icache_probe(icache, word != NULL ? "visits" : "fine"), level, "replacement", "");
    finding_undetermined(finding, "no conflict ring was seen to overflow");
    if (word != NULL) {
        finding_word(finding, word);
        const Level *outer = icache_outer(icache, level);
        if (level->ring != NULL && outer != NULL &&
            outer->onset < ROOM_RATIO * level->capacity.value) {
            finding_flag(icache->report, finding,
                         "the next level is so small that it may miss too");
        }
        /* Under the other policies that have a name, the ramp would be an even cliff. */
        if (!level->ramp.exact && !text_is(word, "random")) {
            icache_rests_on_capacity(icache, finding, level);
        }
        if (text_is(word, "other")) {
            finding_flag(
                icache->report, finding,
                "no policy fits, which may also mean that the targets were not alone in their set");
        }
    } else if (isfinite(level->first_miss_share)) {
        finding_word(finding, level->first_miss_share >= LRU_LIKE_SHARE ? "LRU-like" : "not LRU");
    }
}

void replacement_report(Icache *icache) {
    Report *report = icache->report;
    report_section(report, "Replacement");
    report_paragraph(
        report, "A loop visits targets that share a set, in several orders. The share of visits "
                "that miss is compared with a model of each policy; a range means that it depends "
                "on what the set held before. A policy is named if it explains every order, and "
                "clearly better than the others, and the word is \"other\" if none does. Without "
                "such a verdict, \"LRU-like\" says that a conflict ring with one piece too many "
                "missed throughout, as under LRU, FIFO and tree PLRU alike.");
    Table table = {.columns = text_split(icache->arena, "Level|Order|Measured", '|')};
    for (Replacement policy = 0; policy < REPLACEMENTS; policy++) {
        PUSH(icache->arena, table.columns, replacement_name(policy));
    }
    for (size_t i = 0; i < icache->levels.count; i++) {
        conclude(icache, icache->levels.items[i]);
        tabulate(icache, icache->levels.items[i], &table);
    }
    report_add_table(report, "Visits that miss, in percent", table);
}
