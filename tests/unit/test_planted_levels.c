/* The analysis finds the levels of cards that it was not written for. With arguments it explores:
 * `test_planted_levels FIRST_SEED COUNT` tries random cards, and `test_planted_levels PLANT` one.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/findings/words.h"
#include "tests/unit/simulated_run.h"

static const char *const NAMES[] = {"L0", "L1", "L1.5"};

static const Finding *finding_of(const Report *report, size_t level, const char *what) {
    return report_find(report, arena_format(&check_arena, "icache.%s.%s", NAMES[level], what));
}

/* A figure may be missing or flagged, but not wrong in silence. */
static void check_unless_flagged(const Finding *finding, double truth, double slack_share) {
    if (finding != NULL && finding->status == FINDING_MEASURED && finding->flag == NULL) {
        check_near(finding->estimate.value, truth, slack_share * truth, __FILE__, __LINE__,
                   finding->name);
    }
}

static const char *word_of(const Report *report, size_t level, const char *what) {
    const Finding *finding = finding_of(report, level, what);
    return finding != NULL && finding->word != NULL ? finding->word : "";
}

/* With two ways, a tree and NRU are both LRU. */
static const char *policy_word(const Cache *cache) {
    static const char *const words[] = {"LRU", "FIFO", "tree-PLRU", "other", "random"};
    bool as_lru = cache->ways == 2 && (cache->policy == POLICY_PLRU || cache->policy == POLICY_NRU);
    return as_lru ? "LRU" : words[cache->policy];
}

/* The conflict rings' two words name no one policy. */
static void check_words(const Report *report, size_t level, const Cache *cache) {
    const char *policy = word_of(report, level, "replacement");
    const char *index = word_of(report, level, "index");
    if (*policy != '\0' && !text_is(policy, "LRU-like") && !text_is(policy, "not LRU") &&
        finding_of(report, level, "replacement")->flag == NULL) {
        CHECK_TEXT(policy, policy_word(cache));
    }
    if (*index != '\0' && finding_of(report, level, "index")->flag == NULL) {
        CHECK(text_is(index, "hashed") == (cache->hashed && cache->sets > 1));
    }
}

static void check_level(const Report *report, size_t level, const Cache *cache) {
    double bytes = (double)(cache->line_bytes * cache->sets * cache->ways);
    const Finding *capacity = finding_of(report, level, "capacity");
    Estimate size = capacity->estimate;
    check_that(size.low <= bytes && bytes <= size.high, __FILE__, __LINE__,
               arena_format(&check_arena, "%s holds %.0f (found %.0f, %.0f to %.0f)",
                            capacity->name, bytes, size.value, size.low, size.high));
    check_unless_flagged(capacity, bytes, 0.05 + 768 / bytes);
    check_unless_flagged(finding_of(report, level, "miss_cycles"), cache->miss_cycles, 0.06);
    /* Otherwise the planted pace is not the loop's: it waits for each line, or misses only some. */
    if (card_get()->prefetch_lines > 0 && cache->line_bytes == card_get()->levels[0].line_bytes) {
        check_unless_flagged(finding_of(report, level, "beyond_cpi"), cache->beyond_cpi, 0.1);
    }
    check_unless_flagged(finding_of(report, level, "ways"), (double)cache->ways, 0);
    check_unless_flagged(finding_of(report, level, "sets"), (double)cache->sets, 0);
    check_unless_flagged(finding_of(report, level, "line"), (double)cache->line_bytes, 0);
    check_words(report, level, cache);
}

static bool showing;

/* The sweeps' curves as KiB:cycles, and the levels' findings. */
static void show(const Report *report) {
    Figures figures = sections_figures(&check_arena, report->sections);
    for (size_t f = 0; f < 2; f++) {
        for (size_t s = 0; s < figures.items[f]->series.count; s++) {
            const Series *series = &figures.items[f]->series.items[s];
            printf("%s:", series->name);
            for (size_t i = 0; i < series->curve.count; i++) {
                printf(" %.1f:%.2f", series->curve.items[i].x / 1024, series->curve.items[i].y);
            }
            printf("\n");
        }
    }
    for (size_t i = 0; i < report->findings.count; i++) {
        const Finding *finding = report->findings.items[i];
        printf("%s %s %s %s\n", finding->name, words_value(&check_arena, finding),
               words_interval(&check_arena, finding->estimate, finding->unit),
               words_remark(&check_arena, finding));
    }
}

static void check_card(bool quick) {
    const Card *card = card_get();
    const Report *report = simulated_run(quick);
    REQUIRE(report != NULL);
    if (showing) {
        show(report);
    }
    check_unless_flagged(report_find(report, "icache.prefetch.lines"), (double)card->prefetch_lines,
                         0);
    for (size_t level = 0; level < COUNT_OF(NAMES); level++) {
        if (level < card->level_count) {
            check_level(report, level, &card->levels[level]);
        } else {
            CHECK(finding_of(report, level, "capacity")->status == FINDING_UNDETERMINED);
        }
    }
}

/* The fake card is read once in a process, so each gets a process of its own. */
static void check_apart(void (*check)(bool quick), const char *plant, bool quick) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        check_state.faults = 0;
        setenv("FAKE_CUDA", plant, 1);
        check(quick);
        fflush(stdout);
        _exit(check_state.faults != 0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    check_that(status == 0, __FILE__, __LINE__,
               arena_format(&check_arena, "%s run of \"%s\"", quick ? "quick" : "full", plant));
}

static void check_planted(const char *plant, bool quick) {
    check_apart(check_card, plant, quick);
}

static void check_both(const char *plant) {
    check_planted(plant, true);
    check_planted(plant, false);
}

#define T4 "L0.size=16384 L1.size=47104 L1.5.size=0"
#define RTX_5090 "L0.size=6144 L1.size=65536 L1.5.size=131072"

static void published_shapes_are_found(void) {
    check_both(T4);
    check_both("L0.size=12288 L1.size=131072 L1.ways=8 L1.5.size=0");
    check_both(RTX_5090);
}

static void an_l0_that_straight_code_shows_is_still_l0(void) {
    check_both(T4 " L0.cpi=1.6");
    check_both("L0.cpi=1.6");
    check_both("prefetch=0");
}

static void check_geometry_is_told(bool quick) {
    const Report *report = simulated_run(quick);
    REQUIRE(report != NULL);
    CHECK(report_value(report, "icache.prefetch.lines") == (double)card_get()->prefetch_lines);
    for (size_t level = 0; level < COUNT_OF(NAMES) && level < card_get()->level_count; level++) {
        CHECK(finding_of(report, level, "capacity")->flag == NULL);
        CHECK(finding_of(report, level, "sets")->estimate.value ==
              (double)card_get()->levels[level].sets);
    }
}

static void plain_caches_give_their_whole_geometry(void) {
    check_apart(check_geometry_is_told, T4, false);
    check_apart(check_geometry_is_told, RTX_5090, false);
    check_apart(check_geometry_is_told, "L0.size=2560 L1.size=9216 L1.ways=3", false);
}

static void check_policies_are_told(bool quick) {
    const Report *report = simulated_run(quick);
    REQUIRE(report != NULL);
    for (size_t level = 0; level < COUNT_OF(NAMES) && level < card_get()->level_count; level++) {
        const Cache *cache = &card_get()->levels[level];
        CHECK_TEXT(word_of(report, level, "replacement"), policy_word(cache));
        CHECK(finding_of(report, level, "ways")->estimate.value == (double)cache->ways);
    }
}

#define PLAIN "visits=1 L0.size=4096 L1.size=16384 L1.5.size=65536 "

static void each_replacement_policy_is_named(void) {
    check_apart(check_policies_are_told, "visits=1", false);
    check_apart(check_policies_are_told, PLAIN "L0.policy=fifo L1.policy=plru L1.5.policy=plru",
                false);
    check_apart(check_policies_are_told, PLAIN "L1.policy=fifo L1.5.policy=random", false);
    check_apart(check_policies_are_told, PLAIN "L1.5.policy=nru", false);
    check_apart(check_policies_are_told, PLAIN "L1.policy=random L1.5.size=0", false);
}

static void check_plain_index(bool quick) {
    const Report *report = simulated_run(quick);
    REQUIRE(report != NULL);
    CHECK_TEXT(word_of(report, 0, "index"), "none");
    CHECK_TEXT(word_of(report, 1, "index"), "modulo 5 KiB");
    CHECK_TEXT(word_of(report, 2, "index"), "bits 8-12");
    CHECK(report_value(report, "icache.L1.5.line") == 256);
}

static void check_hashed_index(bool quick) {
    const Report *report = simulated_run(quick);
    REQUIRE(report != NULL);
    CHECK_TEXT(word_of(report, 2, "index"), "hashed");
}

static void the_set_index_is_named(void) {
    check_apart(check_plain_index, "visits=1 L1.5.size=65536 L1.5.line=256", false);
    check_apart(check_hashed_index, "visits=1 L1.5.size=131072 L1.5.hash=1", false);
}

static void one_level_is_a_list_too(void) {
    check_planted("L1.size=0 L1.5.size=0", true);
    check_planted("L0.size=0 L1.5.size=0", true);
}

static void a_second_level_that_only_hops_show_is_found(void) {
    check_both("L1.cpi=1");
}

static void the_sweep_grows_to_the_outer_level(void) {
    check_planted(RTX_5090 " L1.5.size=262144", true);
    check_planted(RTX_5090 " L1.5.size=524288", true);
}

static void a_hashed_index_gives_an_interval_that_holds_the_size(void) {
    check_both("L1.5.size=131072 L1.5.hash=1");
    check_both(RTX_5090 " L1.5.hash=1");
    check_planted(RTX_5090 " L1.5.hash=1 code_offset=5242880", true);
    check_planted(RTX_5090 " L1.5.hash=1 code_offset=6291456", true);
    check_planted("L1.hash=1 L1.5.size=65536 code_offset=6291456", true);
    check_both("L1.hash=1 L1.5.size=131072");
    check_planted(T4 " L0.ways=4 L0.hash=1", true);
    check_planted("L0.size=4608 L0.line=64 L0.ways=8 L0.hash=1 L1.size=14848 L1.line=64 L1.ways=2"
                  " L1.cpi=2.13 L1.5.size=0 code_offset=3259392",
                  false);
}

static void replacement_and_overruns_do_not_move_a_size(void) {
    check_both("L1.policy=random L1.5.policy=nru");
    check_both("L0.policy=fifo L1.overrun=768 L1.5.overrun=1280");
}

static void a_shelf_of_the_widest_ring_is_no_miss_cost(void) {
    check_planted("L0.size=9088 L1.size=19968 L1.ways=6 L1.policy=nru L1.5.size=90112", true);
    check_planted("prefetch=1 L0.size=4608 L0.ways=4 L1.size=25600 L1.5.size=90112 L1.5.ways=4"
                  " code_offset=3520512",
                  true);
}

static void deep_prefetch_and_short_lines_get_other_strides(void) {
    check_planted("prefetch=4", true);
    check_planted("L0.line=32 prefetch=1", true);
}

static double pick(const double *values, size_t count) {
    return values[check_random() % count];
}

#define PICK(...) pick((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

/* Each level is two to eight times as large as the one inside it, and none is beyond 512 KiB. */
static const char *random_card(uint64_t seed) {
    check_state.random = seed;
    Arena *arena = &check_arena;
    double line = PICK(64, 128, 128, 128);
    double bytes = 2048 * exp2(3 * check_uniform());
    double cpi = PICK(1, 1, 1, 1.6);
    const char *plant = arena_format(arena, "seed=%d prefetch=%.0f noise=%g", (int)seed,
                                     PICK(1, 2, 2, 3), PICK(0, 0, 0.002, 0.01));
    for (size_t level = 0, count = (size_t)PICK(1, 2, 2, 3, 3, 3, 3); level < 3; level++) {
        const char *name = NAMES[level];
        double ways = level == 0 ? PICK(0, 0, 4, 8) : PICK(2, 3, 4, 4, 6, 8, 8, 16);
        double row = line * fmax(1, ways);
        bytes = level < count && bytes <= 512 * 1024 ? floor(bytes / row) * row : 0;
        plant = arena_format(arena, "%s %s.size=%.0f", plant, name, bytes);
        if (bytes > 0) {
            plant = arena_format(arena, "%s %s.line=%.0f %s.ways=%.0f %s.cpi=%.2f", plant, name,
                                 line, name, ways, name, cpi);
            const char *quirks[] = {"hash=1", "policy=random", "policy=nru", "overrun=768"};
            size_t quirk = check_random() % (2 * COUNT_OF(quirks));
            if (quirk < COUNT_OF(quirks) && (level > 0 || quirk <= 1)) {
                plant = arena_format(arena, "%s %s.%s", plant, name, quirks[quirk]);
            }
        }
        bytes *= exp2(1 + 2 * check_uniform());
        cpi *= 1.6 + check_uniform();
    }
    return arena_format(arena, "%s code_offset=%d visits=%d", plant,
                        (int)(check_random() % 4096) * 1024, seed % 6 == 0);
}

static void stairs_and_shelves_are_neither_sizes_nor_costs(void) {
    static const uint64_t seeds[] = {122, 184, 227, 235, 265, 340, 502, 518, 607, 2249};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        check_planted(random_card(seeds[i]), true);
    }
}

static void a_small_hashed_level_does_not_pass_for_a_plain_one(void) {
    static const uint64_t seeds[] = {457, 5098, 5291, 10470, 11474, 11946};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        check_planted(random_card(seeds[i]), true);
    }
}

static void the_tail_of_a_ramp_is_no_miss_cost(void) {
    check_planted(random_card(5080), true);
}

static void a_few_misses_of_the_next_level_are_no_miss_cost(void) {
    check_planted(random_card(20028), false);
    check_planted(random_card(20236), true);
    check_planted(random_card(20277), false);
}

static void a_geometry_far_above_the_onset_confirms_nothing(void) {
    check_planted(random_card(40242), false);
}

/* One card in three gets a full run. */
static void check_seed(uint64_t seed) {
    check_planted(random_card(seed), seed % 3 != 0);
}

#define CHECK_SEEDS(...)                                                                           \
    for (size_t i = 0; i < COUNT_OF(((const uint64_t[]){__VA_ARGS__})); i++) {                     \
        check_seed(((const uint64_t[]){__VA_ARGS__})[i]);                                          \
    }

static void a_corner_tells_a_cliff_from_the_rise_beside_it(void) {
    CHECK_SEEDS(50189, 50632, 50701, 51136);
}

static void a_stair_of_a_rise_is_neither_a_corner_nor_a_level(void) {
    CHECK_SEEDS(53491, 55393, 50473, 51344, 53162, 56023);
}

static void a_hidden_level_with_a_slow_ramp_is_found(void) {
    CHECK_SEEDS(50506, 50618, 52574);
}

static void a_cliff_that_a_plain_cache_does_not_explain_is_uneven(void) {
    CHECK_SEEDS(20072, 20271, 31209, 52784, 52805, 53110, 55297, 70125);
}

static void a_cost_is_flagged_unless_its_plateau_is_the_levels_own(void) {
    CHECK_SEEDS(50289, 50030, 50435, 56617, 56858);
}

static void noise_and_other_policies_give_no_wrong_geometry(void) {
    CHECK_SEEDS(50178, 52929, 53951, 53979, 70422);
}

static void check_doubt_is_told(bool quick) {
    const Report *report = simulated_run(quick);
    REQUIRE(report != NULL);
    for (size_t level = 0; level < COUNT_OF(NAMES); level++) {
        const Cache *cache = &card_get()->levels[level];
        double bytes = level < card_get()->level_count
                           ? (double)(cache->line_bytes * cache->sets * cache->ways)
                           : 0;
        check_unless_flagged(finding_of(report, level, "capacity"), bytes, 0.25);
    }
}

/* These cards have small hashed levels, whose stairs pass for levels of their own. */
static void levels_that_cannot_be_told_apart_are_flagged(void) {
    static const uint64_t seeds[] = {61,    161,   628,   635,   842,  10612,
                                     20165, 50536, 51511, 52157, 56414};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        check_apart(check_doubt_is_told, random_card(seeds[i]), true);
    }
}

static uint64_t first_seed = 1, seed_count = 12;

static void random_cards_are_found(void) {
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        check_seed(seed);
    }
}

int main(int count, char **arguments) {
    if (count == 2) {
        showing = true;
        check_both(arguments[1]);
        return check_state.faults != 0;
    }
    if (count == 3) {
        first_seed = strtoull(arguments[1], NULL, 10);
        seed_count = strtoull(arguments[2], NULL, 10);
    } else {
        RUN(published_shapes_are_found);
        RUN(an_l0_that_straight_code_shows_is_still_l0);
        RUN(plain_caches_give_their_whole_geometry);
        RUN(each_replacement_policy_is_named);
        RUN(the_set_index_is_named);
        RUN(one_level_is_a_list_too);
        RUN(a_second_level_that_only_hops_show_is_found);
        RUN(the_sweep_grows_to_the_outer_level);
        RUN(a_hashed_index_gives_an_interval_that_holds_the_size);
        RUN(replacement_and_overruns_do_not_move_a_size);
        RUN(a_shelf_of_the_widest_ring_is_no_miss_cost);
        RUN(deep_prefetch_and_short_lines_get_other_strides);
        RUN(stairs_and_shelves_are_neither_sizes_nor_costs);
        RUN(a_small_hashed_level_does_not_pass_for_a_plain_one);
        RUN(the_tail_of_a_ramp_is_no_miss_cost);
        RUN(a_few_misses_of_the_next_level_are_no_miss_cost);
        RUN(a_geometry_far_above_the_onset_confirms_nothing);
        RUN(a_corner_tells_a_cliff_from_the_rise_beside_it);
        RUN(a_stair_of_a_rise_is_neither_a_corner_nor_a_level);
        RUN(a_hidden_level_with_a_slow_ramp_is_found);
        RUN(a_cliff_that_a_plain_cache_does_not_explain_is_uneven);
        RUN(a_cost_is_flagged_unless_its_plateau_is_the_levels_own);
        RUN(noise_and_other_policies_give_no_wrong_geometry);
        RUN(levels_that_cannot_be_told_apart_are_flagged);
    }
    RUN(random_cards_are_found);
    return check_summary();
}
