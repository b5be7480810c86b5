/* The cliff finder on curves made by hand, and on the seeded families. With `--scores` it prints
 * the families' table instead. */
#include "common/text.h"
#include "tests/unit/curves.h"

static Curve doubling(const double *y, size_t count) {
    Curve curve = {0};
    for (size_t i = 0; i < count; i++) {
        PUSH(&check_arena, curve, (Point){.x = ldexp(1, (int)i), .y = y[i]});
    }
    return curve;
}

static Curve stepping(double first, double last, double step, double (*y)(double), double noise) {
    Curve curve = {0};
    for (int i = 0; first + i * step <= last; i++) {
        double x = first + i * step;
        PUSH(&check_arena, curve, (Point){.x = x, .y = y(x) * (1 + noise * gaussian())});
    }
    return curve;
}

static const char *spans(Cliffs cliffs) {
    Texts texts = {0};
    for (size_t i = 0; i < cliffs.count; i++) {
        PUSH(&check_arena, texts,
             arena_format(&check_arena, "%g-%g", cliffs.items[i].onset, cliffs.items[i].end));
    }
    return text_join(&check_arena, texts, " ");
}

static const char *found_in(Curve curve) {
    return spans(cliffs_find(&check_arena, &curve));
}

#define DOUBLING(...) doubling((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static double ramp(double x) {
    return 1 + 1.5 * fmin(fmax((x - 32) / 8, 0), 1);
}

static double stairs(double x) {
    return 1 + 1.5 * ceil(fmin(fmax((x - 32) / 8, 0), 1) * 4) / 4;
}

static double falling_with_step(double x) {
    return (x < 46 ? 10.5 : 13.2) + 18 / x;
}

static double two_close_steps(double x) {
    return x <= 100 ? 10 : x <= 130 ? 20 : 40;
}

static double bump(double x) {
    return x > 100 && x <= 104 ? 3 : 1;
}

static double from_zero(double x) {
    return x <= 0 ? 0 : 50;
}

static void points_of_one_x_keep_their_intervals(void) {
    Curve curve = {0};
    PUSH(&check_arena, curve, (Point){1, 10, 8, 11, 6});
    PUSH(&check_arena, curve, (Point){1, 12, 11, 15, 7});
    PUSH(&check_arena, curve, curve_point(2, 3));
    PUSH(&check_arena, curve, curve_point(2, 5));
    curve_settle(&check_arena, &curve);
    const Point *at = curve.items;
    CHECK(curve.count == 2);
    CHECK(at[0].y == 11 && at[0].low == 8 && at[0].high == 15 && at[0].samples == 6);
    CHECK(at[1].y == 4 && at[1].low == 3 && at[1].high == 5 && at[1].samples == 2);
}

static void a_ramp_is_one_cliff(void) {
    Curve curve = stepping(1, 128, 1, ramp, 0);
    Cliffs cliffs = cliffs_find(&check_arena, &curve);
    CHECK_TEXT(spans(cliffs), "32-40");
    REQUIRE(cliffs.count == 1);
    CHECK_NEAR(cliffs.items[0].before, 1, 0.005);
    CHECK_NEAR(cliffs.items[0].after, 2.5, 0.015);
}

static void a_sweep_of_the_ramp_alone_finds_the_same(void) {
    CHECK_TEXT(found_in(stepping(30, 42, 0.25, ramp, 0.002)), "32-40");
}

static void stairs_within_a_ramp_are_one_cliff(void) {
    CHECK_TEXT(found_in(stepping(1, 128, 0.25, stairs, 0.002)), "32-38.25");
    CHECK_TEXT(found_in(stepping(28, 44, 0.25, stairs, 0.002)), "32-38.25");
}

static void a_small_step_shows_on_a_falling_curve(void) {
    CHECK_TEXT(found_in(stepping(1, 128, 1, falling_with_step, 0.003)), "45-46");
}

static void a_short_plateau_parts_two_cliffs(void) {
    CHECK_TEXT(found_in(stepping(5, 1000, 5, two_close_steps, 0.01)), "100-105 130-135");
}

static void a_bump_that_comes_back_is_no_cliff(void) {
    CHECK_TEXT(found_in(stepping(1, 200, 1, bump, 0.01)), "");
}

static void outliers_beside_a_step_do_not_move_it(void) {
    Curve curve = stepping(5, 1000, 5, two_close_steps, 0.005);
    REQUIRE(curve.count > 27);
    curve.items[18].y = 90;
    curve.items[27].y = 95;
    CHECK_TEXT(found_in(curve), "100-105 130-135");
}

static void a_sweep_by_powers_of_two_is_enough(void) {
    CHECK_TEXT(found_in(DOUBLING(4, 4, 4, 4, 12, 12, 12, 40, 41, 200, 201, 200)),
               "8-16 64-128 256-512");
    CHECK_TEXT(
        found_in(DOUBLING(1.2, 1.2, 1.2, 1.3, 3.9, 4.1, 4.3, 9, 14, 15, 15.5, 60, 85, 90, 91)),
        "8-16 64-256 1024-4096");
    CHECK_TEXT(found_in(DOUBLING(1, 1, 1, 5, 5, 5)), "4-8");
    CHECK_TEXT(found_in(DOUBLING(1, 1, 5, 5)), "2-4");
    CHECK_TEXT(found_in(DOUBLING(1, 2, 4, 8, 16, 32, 64, 128)), "");
    CHECK_TEXT(found_in(DOUBLING(5, 5.1, 4.9, 9, 5, 5.05, 5, 4.95)), "");
}

static void a_short_uneven_plateau_is_enough(void) {
    CHECK_TEXT(found_in(DOUBLING(10, 11.2, 8.9, 40, 40.2, 39.9, 40.1, 40, 40.3, 39.8)), "4-8");
    CHECK_TEXT(found_in(stepping(98, 129, 1, two_close_steps, 0.01)), "100-101");
}

static void a_sloping_shelf_parts_two_cliffs(void) {
    CHECK_TEXT(found_in(DOUBLING(2, 2, 2, 2, 8, 9.4, 11, 12.8, 60, 61, 61, 61)), "8-16 128-256");
}

static void a_small_first_step_shows_after_a_steep_fall(void) {
    CHECK_TEXT(found_in(DOUBLING(27, 18.5, 14.2, 12.1, 11.1, 10.5, 13, 12.9, 12.8, 50, 50, 50)),
               "32-64 256-512");
}

static void a_step_shows_where_a_fall_only_slows(void) {
    Curve curve = DOUBLING(72, 40, 24, 16, 12, 12, 11, 10.5, 10.25); /* 64/x + 8, then + 10 */
    Cliffs cliffs = cliffs_find(&check_arena, &curve);
    CHECK_TEXT(spans(cliffs), "16-32");
    REQUIRE(cliffs.count == 1);
    CHECK_NEAR(cliffs.items[0].before, 10, 0.01);
    CHECK_NEAR(cliffs.items[0].after, 12, 0.01);
    CHECK_TEXT(found_in(DOUBLING(72, 40, 24, 16, 12, 12, 9, 8.5, 8.25)), "");
}

static void two_outliers_in_a_short_sweep_are_no_cliff(void) {
    CHECK_TEXT(found_in(DOUBLING(7, 7, 6.9, 7, 31, 28, 7, 7)), "");
}

static void a_straight_line_in_a_doubling_sweep_is_no_cliff(void) {
    CHECK_TEXT(found_in(DOUBLING(7.1, 7.2, 7.4, 7.8, 8.6, 10.2, 13.4, 19.8)), "");
}

static void a_step_at_the_very_end_counts(void) {
    CHECK_TEXT(found_in(DOUBLING(4, 4, 4.1, 4, 4, 4, 4, 12)), "64-128");
    CHECK_TEXT(found_in(stepping(1, 102, 1, two_close_steps, 0.01)), "100-101");
    CHECK_TEXT(found_in(stepping(1, 35, 0.5, ramp, 0)), "32-35");
}

static void one_last_point_of_a_dense_sweep_is_an_outlier(void) {
    CHECK_TEXT(found_in(stepping(1, 101, 1, two_close_steps, 0.01)), "");
}

static void zero_and_negative_values_are_taken(void) {
    Curve curve = stepping(-20, 20, 1, from_zero, 0);
    Cliffs cliffs = cliffs_find(&check_arena, &curve);
    CHECK_TEXT(spans(cliffs), "0-1");
    REQUIRE(cliffs.count == 1);
    CHECK_NEAR(cliffs.items[0].before, 0, 1e-9);
    CHECK_NEAR(cliffs.items[0].after, 50, 1e-9);
}

static void a_low_step_shows_on_a_curve_that_starts_at_zero(void) {
    CHECK_TEXT(found_in(DOUBLING(0, 0, 0, 0, 3, 3, 3, 13, 13, 13, 80, 80, 80)),
               "8-16 64-128 512-1024");
    CHECK_TEXT(found_in(DOUBLING(0, 0, 0, 0, 0, 0)), "");
}

static void drops_are_found_only_when_asked_for(void) {
    Curve curve = DOUBLING(900, 905, 898, 900, 300, 301, 299, 100, 100, 101);
    CHECK_TEXT(found_in(curve), "");
    Cliffs drops = cliffs_find_falling(&check_arena, &curve);
    CHECK_TEXT(spans(drops), "8-16 64-128");
    REQUIRE(drops.count == 2);
    CHECK_NEAR(drops.items[0].before, 900, 3);
    CHECK_NEAR(drops.items[0].after, 300, 1);
}

static void units_make_no_difference(void) {
    for (int i = 0; i < 100; i++) {
        Curve curve = specimen_of(&check_arena, &FAMILIES[i % COUNT_OF(FAMILIES)]).curve;
        Cliffs plain = cliffs_find(&check_arena, &curve);
        for (size_t k = 0; k < curve.count; k++) {
            curve.items[k].x *= 1024;
            curve.items[k].y /= 4096;
        }
        Cliffs scaled = cliffs_find(&check_arena, &curve);
        REQUIRE(plain.count == scaled.count);
        for (size_t k = 0; k < plain.count; k++) {
            CHECK(plain.items[k].onset * 1024 == scaled.items[k].onset);
        }
    }
}

static void any_curve_gives_ordered_cliffs(void) {
    const double extremes[] = {0, 1, 1, 1, 2, 2, -1, 1e-300, 1e300, -1e308, 1e308, INFINITY, NAN};
    for (int i = 0; i < 3000; i++) {
        Curve curve = {0};
        double y = 1;
        for (int k = (int)between(0, 60); k > 0; k--) {
            y = check_uniform() < 0.7 ? y : extremes[check_random() % (i % 2 ? 7 : 13)];
            double x = i % 5 == 0 ? extremes[check_random() % 11] * between(0.5, 1) : k;
            PUSH(&check_arena, curve, (Point){.x = x, .y = y * between(1, 1 + i % 3 * 0.1)});
        }
        curve_settle(&check_arena, &curve);
        Cliffs cliffs = cliffs_find(&check_arena, &curve);
        for (size_t k = 0; k < cliffs.count; k++) {
            const Cliff *cliff = &cliffs.items[k];
            REQUIRE(cliff->onset < cliff->end && cliff->before < cliff->after);
            REQUIRE(k == 0 || cliff[-1].end <= cliff->onset);
        }
    }
}

/* Few points tell less well a step from an outlier, a tail or the curvature of a fall. */
static double most_wrong_share(const Family *family) {
    if (!family->coarse) {
        return 0.03;
    }
    bool ramp_on_a_fall = family->ground == RING && family->shape == THRASH;
    return ramp_on_a_fall || family->shape == TAIL || family->outlier_share > 0 ? 0.12 : 0.04;
}

static void every_family_is_read_right_nearly_always(void) {
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        Score score = score_family(&FAMILIES[i], 200);
        /* Where an S starts is a matter of taste. */
        double most_off = FAMILIES[i].shape == SMOOTH ? 0.25 : 0.06;
        if (!CHECK(score.extra + score.missed <= most_wrong_share(&FAMILIES[i]) * score.curves &&
                   score.onsets_off <= most_off * score.onsets)) {
            printf("  in the family \"%s\"\n", FAMILIES[i].name);
        }
    }
}

static void print_scores(void) {
    printf("| family | a cliff too many | a cliff too few | onset off |\n|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        Score score = score_family(&FAMILIES[i], 2000);
        printf("| %s | %.1f%% |", FAMILIES[i].name, 100.0 * score.extra / score.curves);
        if (score.onsets > 0) {
            printf(" %.1f%% | %.1f%% |\n", 100.0 * score.missed / score.curves,
                   100.0 * score.onsets_off / score.onsets);
        } else {
            printf(" | |\n");
        }
    }
}

int main(int count, char **words) {
    if (count > 1 && text_is(words[1], "--scores")) {
        check_state.random = 2026; /* not the tests' seed */
        print_scores();
        return 0;
    }
    RUN(points_of_one_x_keep_their_intervals);
    RUN(a_ramp_is_one_cliff);
    RUN(a_sweep_of_the_ramp_alone_finds_the_same);
    RUN(stairs_within_a_ramp_are_one_cliff);
    RUN(a_small_step_shows_on_a_falling_curve);
    RUN(a_short_plateau_parts_two_cliffs);
    RUN(a_bump_that_comes_back_is_no_cliff);
    RUN(outliers_beside_a_step_do_not_move_it);
    RUN(a_sweep_by_powers_of_two_is_enough);
    RUN(a_short_uneven_plateau_is_enough);
    RUN(a_sloping_shelf_parts_two_cliffs);
    RUN(a_small_first_step_shows_after_a_steep_fall);
    RUN(a_step_shows_where_a_fall_only_slows);
    RUN(two_outliers_in_a_short_sweep_are_no_cliff);
    RUN(a_straight_line_in_a_doubling_sweep_is_no_cliff);
    RUN(a_step_at_the_very_end_counts);
    RUN(one_last_point_of_a_dense_sweep_is_an_outlier);
    RUN(zero_and_negative_values_are_taken);
    RUN(a_low_step_shows_on_a_curve_that_starts_at_zero);
    RUN(drops_are_found_only_when_asked_for);
    RUN(units_make_no_difference);
    RUN(any_curve_gives_ordered_cliffs);
    RUN(every_family_is_read_right_nearly_always);
    return check_summary();
}
