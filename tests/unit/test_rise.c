/* The finder of a climb that the sweep cuts short. */
#include "analysis/curve/rise.h"
#include "tests/unit/curves.h"

enum { SEEDS = 300 };

static Curve sampled(double first, double step, double ratio, int count, double (*y)(double),
                     double noise) {
    Curve curve = {0};
    double x = first;
    for (int i = 0; i < count; i++) {
        PUSH(&check_arena, curve, curve_point(x, y(x) * (1 + noise * gaussian())));
        x = x * ratio + step;
    }
    return curve;
}

static double onset_in(Curve curve, double first_x) {
    Cliff rise;
    return rise_find(&check_arena, &curve, first_x, &rise) ? rise.onset : -1;
}

static double knee(double x) {
    return 1 + fmax(x - 31, 0) / 5;
}

static double step_then_knee(double x) {
    return x < 20 ? 0.2 : knee(x);
}

static double fall_then_knee(double x) {
    return knee(x) + 0.5 / x;
}

static double level(double x) {
    return 7 + 0 * x;
}

static double line(double x) {
    return 1000 + x;
}

static double parabola(double x) {
    return 1000 + x * x / 100;
}

static void the_onset_is_the_last_point_of_the_plateau(void) {
    CHECK(onset_in(sampled(28, 0.25, 1, 33, knee, 0), 0) == 31);
    CHECK(onset_in(sampled(1, 1, 1, 36, fall_then_knee, 0), 0) == 31);
}

static void a_rise_may_follow_a_cliff(void) {
    CHECK(onset_in(sampled(1, 1, 1, 36, step_then_knee, 0), 20) == 31);
}

static void a_climb_needs_a_plateau_and_some_height(void) {
    CHECK(onset_in(sampled(31, 0.25, 1, 33, knee, 0), 0) == -1);
    CHECK(onset_in(sampled(28, 0.25, 1, 16, knee, 0), 0) == -1);
    CHECK(onset_in((Curve){0}, 0) == -1);
}

static void steady_growth_is_no_rise(void) {
    CHECK(onset_in(sampled(1, 0, 2, 16, line, 0), 0) == -1);
    CHECK(onset_in(sampled(1, 0, 1.2, 50, parabola, 0), 0) == -1);
    CHECK(onset_in(sampled(0, 30, 1, 60, line, 0), 0) == -1);
}

static void noise_neither_makes_a_rise_nor_hides_one(void) {
    int invented = 0;
    int found = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        invented += onset_in(sampled(1, 1, 1, 8 + seed % 40, level, 0.1), 0) != -1;
        found += fabs(onset_in(sampled(26, 0.25, 1, 41, knee, 0.01), 0) - 31) <= 0.5;
    }
    CHECK(invented <= SEEDS / 100);
    CHECK(found >= SEEDS * 95 / 100);
}

int main(void) {
    RUN(the_onset_is_the_last_point_of_the_plateau);
    RUN(a_rise_may_follow_a_cliff);
    RUN(a_climb_needs_a_plateau_and_some_height);
    RUN(steady_growth_is_no_rise);
    RUN(noise_neither_makes_a_rise_nor_hides_one);
    return check_summary();
}
