#include "analysis/curve/rise.h"

enum { LEAST_PLATEAU_POINTS = 4, LEAST_CLIMBING_POINTS = 3 };

/* A point is on the plateau within this share of its level, or within so many usual steps between
 * neighbours. The curve must climb clear of both. */
static const double BAND_SHARE = 0.02, BAND_STEPS = 3, LEAST_SHARE = 0.2, LEAST_BANDS = 4;

/* A straight line or a parabola also starts level in a geometric sweep, but bends less. */
static const double LEAST_BEND = 6;

typedef struct {
    double level, band;
} Floor;

/* Judged by the lowest and the first quarter of the points, which the plateau must hold. */
static Floor floor_of(Arena *arena, const Point *points, size_t count) {
    size_t quarter = count / 4 > LEAST_PLATEAU_POINTS ? count / 4 : LEAST_PLATEAU_POINTS;
    double *values = NEW(arena, double, count);
    for (size_t i = 1; i < quarter; i++) {
        values[i - 1] = fabs(points[i].y - points[i - 1].y);
    }
    double step = stats_median(values, quarter - 1);
    for (size_t i = 0; i < count; i++) {
        values[i] = points[i].y;
    }
    stats_sort(values, count);
    double level = stats_median(values, quarter);
    return (Floor){level, fmax(BAND_SHARE * fabs(level), BAND_STEPS * step)};
}

static double growth(Point from, Point to) {
    return (to.y - from.y) / (to.x - from.x);
}

bool rise_find(Arena *arena, const Curve *curve, double first_x, Cliff *rise) {
    const Point *points = curve->items;
    size_t count = curve->count;
    for (; count > 0 && points->x < first_x; count--) {
        points++;
    }
    if (count < LEAST_PLATEAU_POINTS + LEAST_CLIMBING_POINTS) {
        return false;
    }
    Floor ground = floor_of(arena, points, count);
    double clear = ground.level + fmax(LEAST_SHARE * fabs(ground.level), LEAST_BANDS * ground.band);
    size_t start = count, foot = 0, level_points = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(points[i].y - ground.level) <= ground.band) {
            start = level_points++ == 0 ? i : start;
            foot = i;
        }
    }
    size_t top = count; /* from here on, every point is clear */
    while (top > foot + 1 && points[top - 1].y > clear) {
        top--;
    }
    if (level_points < LEAST_PLATEAU_POINTS || foot + LEAST_CLIMBING_POINTS >= count ||
        top + 1 >= count ||
        growth(points[foot], points[top]) < LEAST_BEND * growth(points[start], points[foot])) {
        return false;
    }
    *rise = (Cliff){points[foot].x, points[count - 1].x, ground.level, points[count - 1].y};
    return true;
}
