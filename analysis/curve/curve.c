#include "analysis/curve/curve.h"

#include <math.h>
#include <stdlib.h>

Point curve_point(double x, double y) {
    return point_at(x, estimate_exact(y));
}

Point point_at(double x, Estimate y) {
    return (Point){x, y.value, y.low, y.high, y.samples};
}

Estimate point_y(Point point) {
    return (Estimate){point.y, point.low, point.high, point.samples};
}

static int compare_points(const void *left, const void *right) {
    const Point *a = left;
    const Point *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* A few points are too few for an interval of their own, but the one that encloses theirs holds
 * their median. `values` has their y. */
static Point merged(const Point *points, double *values, size_t count) {
    Estimate own = stats_estimate(values, count);
    Estimate enclosing = {own.value, own.low, own.high, points[0].samples};
    for (size_t i = 0; i < count; i++) {
        enclosing.low = fmin(enclosing.low, points[i].low);
        enclosing.high = fmax(enclosing.high, points[i].high);
        enclosing.samples =
            points[i].samples < enclosing.samples ? points[i].samples : enclosing.samples;
    }
    return point_at(points[0].x,
                    count < SAMPLES_FOR_95 && enclosing.samples > count ? enclosing : own);
}

void curve_settle(Arena *arena, Curve *curve) {
    if (curve->count == 0) {
        return;
    }
    qsort(curve->items, curve->count, sizeof(Point), compare_points);
    double *values = NEW(arena, double, curve->count);
    size_t kept = 0;
    for (size_t first = 0, same = 0; first < curve->count; first += same) {
        Point point = curve->items[first];
        values[0] = point.y;
        for (same = 1; first + same < curve->count && curve->items[first + same].x == point.x;
             same++) {
            values[same] = curve->items[first + same].y;
        }
        if (same > 1) {
            point = merged(&curve->items[first], values, same);
        }
        curve->items[kept++] = point;
    }
    curve->count = kept;
}

double curve_at(const Curve *curve, double x) {
    if (curve->count == 0) {
        return NAN;
    }
    size_t above = 0;
    while (above < curve->count && curve->items[above].x < x) {
        above++;
    }
    if (above == 0 || above == curve->count) {
        return curve->items[above == 0 ? 0 : above - 1].y;
    }
    const Point *left = &curve->items[above - 1];
    const Point *right = &curve->items[above];
    return left->y + (right->y - left->y) * (x - left->x) / (right->x - left->x);
}

double curve_next(const Curve *curve, double x) {
    for (size_t i = 0; i < curve->count; i++) {
        if (curve->items[i].x > x) {
            return curve->items[i].x;
        }
    }
    return x;
}

double curve_last_below(const Curve *curve, double limit) {
    for (size_t i = curve->count; i-- > 0;) {
        if (curve->items[i].y < limit) {
            return curve->items[i].x;
        }
    }
    return NAN;
}

Estimate curve_level(Arena *arena, const Curve *curve, double from, double to) {
    Numbers values = {0};
    Numbers lows = {0};
    Numbers highs = {0};
    size_t samples = 0;
    for (size_t i = 0; i < curve->count; i++) {
        Point point = curve->items[i];
        if (point.x >= from && point.x <= to) {
            PUSH(arena, values, point.y);
            PUSH(arena, lows, point.low);
            PUSH(arena, highs, point.high);
            /* A point with no interval is one sample. */
            samples = samples_fewer(samples, point.samples > 0 ? point.samples : 1);
        }
    }
    return (Estimate){stats_median(values.items, values.count),
                      stats_median(lows.items, lows.count), stats_median(highs.items, highs.count),
                      samples};
}
