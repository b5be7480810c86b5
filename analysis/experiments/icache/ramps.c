#include "analysis/experiments/icache/ramps.h"

#include <math.h>

/* Full speed is within this many standard deviations of a plateau, and at least this share. */
static const double NOISE_DEVIATIONS = 5, LEAST_NOISE_SHARE = 0.004;

/* Slopes are taken between sizes this far apart. The wider window finds true plateaus. */
static const double WINDOW_RATIO = 1.15, WIDE_WINDOW_RATIO = 1.3;

/* A curve may be cut where its slope is at most this share of the steepest on either side, or at
 * most the second share of the steepest before it. */
static const double VALLEY_SHARE = 0.7, KNEE_SHARE = 0.65;

/* Beyond a corner, the slope is at least the first share of the steepest. Before it, the curve
 * climbs by at most the second share of that. In a smaller loop, stairs pass for corners. */
static const double CORNER_SHARE = 0.35, BEFORE_CORNER_SHARE = 0.35, LEAST_CORNER_BYTES = 8 << 10;

/* With a plain index, most lines miss at the first ratio to the capacity. On average they begin to
 * below the second, whatever the policy. */
static const double CLIFF_END_RATIO = 1.35, LATEST_MEAN_RATIO = 1.8;

/* A point within this share of a ramp's height from a plateau lies on the plateau. */
static const double FLAT_SHARE = 0.02;

/* Lines from outside a loop can linger in a nearly full cache. So a loop is at full speed while no
 * more than this share of it misses, and no more than these bytes. */
static const double STRAY_SHARE = 0.0075, STRAY_BYTES = 768;

/* A tail that climbs this many times as fast as at its flattest has become the next ramp. */
static const double CREEP_RATIO = 2;

/* A rise climbs in random stairs, so its pieces can look like ramps. Two neighbours are two levels
 * if a plateau this wide lies between them. Beside a rise, one that is not tall needs a wider one.
 */
static const double PLATEAU_RATIO = 1.5, LOW_PLATEAU_RATIO = 2;

/* With no such plateau, neither may be low, and one must be tall and steep, or both be tall. */
static const double LOW_RATIO = 1.25, TALL_RATIO = 1.4;

/* Their half-way sizes must then be this far apart: beside a steep ramp, after a slow cliff, and
 * otherwise. After a rise, a steep ramp must begin this far beyond the rise's middle. */
static const double STEEP_APART_RATIO = 1.5, CLIFFS_APART_RATIO = 1.85, RISES_APART_RATIO = 2.4;
static const double AFTER_RISE_RATIO = 1.65;

/* With a plain index, half of the lines miss by 1.4 times the capacity, whatever the policy. */
static const double SLOWEST_CLIFF_RATIO = 1.5;

/* A steep ramp holds this share of its half-way size; a little less will do for an exact cliff. */
static const double STEEP_SHARE = 0.88, EXACT_STEEP_SHARE = 0.8;

/* Under any policy, a cliff holds this share of it. */
static const double SLOW_CLIFF_SHARE = 0.7;

/* A cliff may lag behind a straight line by its stairs, and by this share of its lower half. */
static const double STAIR_BYTES = 512, BEND_SHARE = 0.15;

/* A tail is long from this ratio of sizes on: under LRU, two ways are done at 1.5. A larger level
 * has too many sets to begin steeply by chance. */
static const double LONG_TAIL_RATIO = 1.58, STEEP_BY_CHANCE_BYTES = 64 << 10;

/* The upper corner of a cliff is round, so its bend is judged below this share of its height. */
static const double JUDGED_SHARE = 0.8;

typedef struct {
    const Curve *raw;
    Curve floor; /* the highest curve below `raw` that never falls, single outliers aside */
    double noise_share, least_ratio;
} RampFinder;

/* Points of the curve, both included. */
typedef struct {
    size_t first, last;
} PointRange;

typedef LIST(PointRange) PointRanges;

/* A point's distance from the line through its neighbours is noise, except at a ramp's corners.
 * Twice the lower quartile of these distances is about a standard deviation. */
double ramps_noise_share(const Curve *curve) {
    Arena arena = {0};
    Numbers shares = {0};
    for (size_t i = 1; i + 1 < curve->count; i++) {
        Point neighbours[] = {curve->items[i - 1], curve->items[i + 1]};
        double between = curve_at(&(Curve){neighbours, 2, 2}, curve->items[i].x);
        PUSH(&arena, shares, fabs(curve->items[i].y / between - 1));
    }
    double deviation = 2 * stats_quantile(shares.items, shares.count, 0.25);
    arena_free(&arena);
    return fmax(LEAST_NOISE_SHARE, NOISE_DEVIATIONS * deviation);
}

bool ramps_is_readable(const Curve *curve) {
    return curve->count >= 3 && ramps_noise_share(curve) <= MOST_NOISE_SHARE / 2;
}

double ramp_blur_bytes(const Ramp *ramp) {
    double share = ramp->noise_share * ramp->before / (ramp->after - ramp->before);
    return share * 2 * (ramp->half_way - ramp->onset);
}

static Curve floor_of(Arena *arena, const Curve *raw) {
    Curve floor = {NEW(arena, Point, raw->count), raw->count, raw->count};
    double least = INFINITY;
    for (size_t i = raw->count; i-- > 0;) {
        double three[] = {raw->items[i > 0 ? i - 1 : 1].y, raw->items[i].y,
                          raw->items[i + 1 < raw->count ? i + 1 : i].y};
        least = fmin(least, stats_median(three, COUNT_OF(three)));
        floor.items[i] = curve_point(raw->items[i].x, least);
    }
    return floor;
}

/* How far the curve climbs in the window that ends at a point. */
static double climb(const RampFinder *finder, size_t at, double window_ratio) {
    Point point = finder->floor.items[at];
    return point.y - curve_at(&finder->floor, point.x / window_ratio);
}

/* The point in the flattest window that has a ramp on each side, or 0 if there is none. */
static size_t find_valley(const RampFinder *finder, PointRange stretch) {
    const Point *points = finder->floor.items;
    size_t best = 0;
    double best_score = INFINITY;
    double left_peak = 0;
    for (size_t at = stretch.first + 1; at < stretch.last; at++) {
        double slope = climb(finder, at, WINDOW_RATIO);
        left_peak = points[at].x / WINDOW_RATIO >= points[stretch.first].x ? fmax(left_peak, slope)
                                                                           : left_peak;
        double right_peak = 0;
        for (size_t right = at + 1; right <= stretch.last; right++) {
            right_peak = fmax(right_peak, climb(finder, right, WINDOW_RATIO));
        }
        /* Of several flat windows, the one in the middle of the widest plateau wins. */
        double around = curve_at(&finder->floor, points[at].x * WIDE_WINDOW_RATIO) -
                        curve_at(&finder->floor, points[at].x / WIDE_WINDOW_RATIO / WINDOW_RATIO);
        double score = (slope + FLAT_SHARE * around) / points[at].y;
        if (points[at].y >= finder->least_ratio * points[stretch.first].y &&
            points[stretch.last].y >= finder->least_ratio * points[at].y &&
            slope <= VALLEY_SHARE * fmin(left_peak, right_peak) && score < best_score) {
            best = at;
            best_score = score;
        }
    }
    return best;
}

/* A rise can follow a cliff with no valley between them. The cliff then ends at a knee, where the
 * slope has dropped and, unlike in a tail, stays up. 0 if there is none. */
static size_t find_knee(const RampFinder *finder, PointRange stretch) {
    const Point *points = finder->floor.items;
    double left_peak = 0;
    for (size_t at = stretch.first + 1; at < stretch.last; at++) {
        double slope = climb(finder, at, WINDOW_RATIO);
        left_peak = fmax(left_peak, slope);
        double right_peak = 0;
        for (size_t right = stretch.last;
             right > at && points[right].x >= PLATEAU_RATIO * points[at].x; right--) {
            right_peak = fmax(right_peak, climb(finder, right, WINDOW_RATIO));
        }
        if (points[at].y >= TALL_RATIO * points[stretch.first].y &&
            points[stretch.last].y >= TALL_RATIO * points[at].y &&
            slope <= KNEE_SHARE * left_peak && right_peak >= VALLEY_SHARE * slope) {
            return at;
        }
    }
    return 0;
}

/* A hashed index gathers speed slowly, and its stairs do not last. So where the curve turns at once
 * into a steep and steady climb, a plain index overflows. Returns that climb's first point, or 0.
 */
static size_t find_corner(const RampFinder *finder, PointRange stretch) {
    const Curve *floor = &finder->floor;
    double peak = 0;
    for (size_t at = stretch.first + 1; at <= stretch.last; at++) {
        peak = fmax(peak, climb(finder, at, WINDOW_RATIO));
    }
    for (size_t at = stretch.first + 1; at < stretch.last; at++) {
        Point point = floor->items[at];
        double next = curve_at(floor, point.x * WINDOW_RATIO);
        double further = curve_at(floor, point.x * WINDOW_RATIO * WINDOW_RATIO);
        double slope = fmin(next - point.y, further - next);
        if (point.x >= LEAST_CORNER_BYTES && slope >= CORNER_SHARE * peak &&
            climb(finder, at - 1, WIDE_WINDOW_RATIO) <= BEFORE_CORNER_SHARE * slope) {
            return at;
        }
    }
    return 0;
}

/* Cuts the whole curve at its valleys, the flattest first. */
static PointRanges cut_at_valleys(Arena *arena, const RampFinder *finder) {
    PointRanges done = {0};
    PointRanges waiting = {0};
    PUSH(arena, waiting, (PointRange){0, finder->floor.count - 1});
    while (waiting.count > 0) {
        PointRange stretch = waiting.items[--waiting.count];
        size_t valley = find_valley(finder, stretch);
        if (valley == 0) {
            PUSH(arena, done, stretch);
        } else {
            PUSH(arena, waiting, (PointRange){valley, stretch.last});
            PUSH(arena, waiting, (PointRange){stretch.first, valley});
        }
    }
    return done;
}

/* The last point of the plateau below the ramp. A step too low to be a ramp may precede it, and the
 * tail of the level inside may still creep up.
 */
static size_t find_foot(const RampFinder *finder, PointRange stretch) {
    const Point *points = finder->floor.items;
    double lowest = points[stretch.first].y;
    double height = points[stretch.last].y - lowest;
    double creep =
        fmin(CREEP_RATIO * climb(finder, stretch.first, WINDOW_RATIO), FLAT_SHARE * height);
    size_t foot = stretch.first;
    for (size_t at = foot + 1;
         points[at].y < lowest + fmin(height / 2, lowest * (finder->least_ratio - 1)); at++) {
        bool flat = climb(finder, at, WIDE_WINDOW_RATIO) <= finder->noise_share * points[at].y;
        foot = flat || climb(finder, at, WINDOW_RATIO) < creep ? at : foot;
    }
    return foot;
}

static double miss_share(const Ramp *ramp, double y) {
    return fmin(1, fmax(0, (y - ramp->before) / (ramp->after - ramp->before)));
}

/* A disturbance only adds time, so the last point at full speed is the one to trust. */
static void place_edges(Arena *arena, const RampFinder *finder, PointRange stretch, Ramp *ramp) {
    const Point *raw = finder->raw->items;
    const Point *floor = finder->floor.items;
    size_t foot = find_foot(finder, stretch);
    double top = floor[stretch.last].y;
    double slack = fmax(FLAT_SHARE * (top - floor[foot].y), finder->noise_share * top);
    size_t end = foot + 1;
    while (floor[end].y < top - fmin(slack, (top - floor[foot].y) / 2)) {
        end++;
    }
    ramp->end = raw[end].x;
    ramp->before =
        fmax(floor[foot].y,
             curve_level(arena, finder->raw, raw[foot].x / WINDOW_RATIO, raw[foot].x).value);
    ramp->after = curve_level(arena, finder->raw, ramp->end, raw[stretch.last].x).value;
    ramp->settled = climb(finder, stretch.last, WINDOW_RATIO) <= slack && end < stretch.last;
    double limit = fmin(ramp->before * (1 + finder->noise_share), (ramp->before + ramp->after) / 2);
    size_t onset = foot;
    for (size_t at = foot; at < end; at++) {
        bool strays = miss_share(ramp, raw[at].y) <= fmin(STRAY_SHARE, STRAY_BYTES / raw[at].x);
        onset = raw[at].y <= limit || strays ? at : onset;
    }
    ramp->onset = raw[onset].x;
    ramp->first_slow = raw[onset + 1].x;
}

/* The ramp's points as the bytes that miss against the loop's. The first misses nothing. */
static Curve missed_bytes(Arena *arena, const RampFinder *finder, const Ramp *ramp) {
    Curve missed = {0};
    PUSH(arena, missed, curve_point(ramp->onset, 0));
    for (size_t at = 0; at < finder->raw->count; at++) {
        Point point = finder->raw->items[at];
        if (point.x > ramp->onset && point.x <= ramp->end) {
            PUSH(arena, missed, curve_point(point.x, point.x * miss_share(ramp, point.y)));
        }
    }
    return missed;
}

/* The most bytes by which a point lags behind a straight line from the first slow loop to a later
 * point, up to the first at which `share` of the lines miss. */
static double bend_bytes(const Curve *missed, double share) {
    const Point *points = missed->items;
    double bend = 0;
    for (size_t to = 3; to < missed->count && points[to - 1].y < share * points[to - 1].x; to++) {
        double bytes_a_miss = (points[to].x - points[1].x) / (points[to].y - points[1].y);
        for (size_t at = 2; at < to && bytes_a_miss > 0; at++) {
            bend = fmax(bend,
                        points[at].x - points[1].x - (points[at].y - points[1].y) * bytes_a_miss);
        }
    }
    return bend;
}

static void measure_shape(const Curve *missed, Ramp *ramp) {
    ramp->held_bytes = ramp->mean_bytes = ramp->onset;
    ramp->half_way = ramp->end;
    for (size_t at = 1; at < missed->count; at++) {
        Point left = missed->items[at - 1];
        Point right = missed->items[at];
        double from = left.y / left.x;
        double to = right.y / right.x;
        ramp->held_bytes = fmax(ramp->held_bytes, right.x - right.y);
        ramp->mean_bytes += (right.x - left.x) * (1 - (from + to) / 2);
        if (from < 0.5 && to >= 0.5) {
            ramp->half_way = left.x + (right.x - left.x) * (0.5 - from) / (to - from);
        }
    }
    double explained = STAIR_BYTES + ramp_blur_bytes(ramp);
    double lower_half = ramp->half_way - ramp->onset;
    bool holds_more = ramp->held_bytes > ramp->first_slow + explained;
    bool slow = ramp->half_way > SLOWEST_CLIFF_RATIO * ramp->first_slow + STAIR_BYTES;
    ramp->rise =
        holds_more || slow || bend_bytes(missed, 0.5) > explained + BEND_SHARE * lower_half;
    ramp->exact = !ramp->rise && bend_bytes(missed, JUDGED_SHARE) <= explained;
}

static Ramp measure_ramp(Arena *arena, const RampFinder *finder, PointRange stretch) {
    Ramp ramp = {.noise_share = finder->noise_share};
    place_edges(arena, finder, stretch, &ramp);
    Curve missed = missed_bytes(arena, finder, &ramp);
    measure_shape(&missed, &ramp);
    return ramp;
}

static double height_ratio(const Ramp *ramp) {
    return ramp->after / ramp->before;
}

/* The tail of the level inside can bend a cliff's foot, but leaves its middle steep. */
static bool is_tall_and_steep(const Ramp *ramp) {
    return ramp->held_bytes >= (ramp->exact ? EXACT_STEEP_SHARE : STEEP_SHARE) * ramp->half_way &&
           height_ratio(ramp) >= TALL_RATIO;
}

/* At least 1 if the shapes of two neighbours with no plateau between them show two levels. */
static double separation_by_shape(const Ramp *inner, const Ramp *outer) {
    double apart = outer->half_way / inner->half_way;
    if (is_tall_and_steep(inner) || (is_tall_and_steep(outer) && !inner->rise)) {
        return apart / STEEP_APART_RATIO;
    }
    if (is_tall_and_steep(outer)) {
        return outer->onset / inner->half_way / AFTER_RISE_RATIO;
    }
    if (fmin(height_ratio(inner), height_ratio(outer)) < TALL_RATIO) {
        return 0;
    }
    return apart / (inner->exact ? CLIFFS_APART_RATIO : RISES_APART_RATIO);
}

/* Below 1 if the two neighbours are pieces of one ramp; the lower, the surer. */
static double separation(const Ramp *inner, const Ramp *outer) {
    double lesser = fmin(height_ratio(inner), height_ratio(outer));
    bool solid = lesser >= TALL_RATIO || (inner->exact && outer->exact);
    double by_plateau = outer->onset / inner->end / (solid ? PLATEAU_RATIO : LOW_PLATEAU_RATIO);
    return lesser < LOW_RATIO ? by_plateau : fmax(by_plateau, separation_by_shape(inner, outer));
}

static bool is_clear_cliff(const Ramp *ramp) {
    return ramp->exact && height_ratio(ramp) >= LOW_RATIO;
}

/* Joins the two neighbours that are least apart; false if all are levels of their own. While there
 * are more than `most`, only two clear cliffs are sure to be that. */
static bool join_nearest(PointRanges *stretches, Ramps ramps, size_t most) {
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 1; i < ramps.count; i++) {
        double apart = separation(&ramps.items[i - 1], &ramps.items[i]);
        bool cliffs = is_clear_cliff(&ramps.items[i - 1]) && is_clear_cliff(&ramps.items[i]);
        if (apart < least && (apart < 1 || (ramps.count > most && !cliffs))) {
            nearest = i;
            least = apart;
        }
    }
    if (nearest == 0) {
        return false;
    }
    stretches->items[nearest - 1].last = stretches->items[nearest].last;
    stretches->count--;
    for (size_t i = nearest; i < stretches->count; i++) {
        stretches->items[i] = stretches->items[i + 1];
    }
    return true;
}

/* Where a cliff ends and a rise follows, or 0. */
static size_t cut_at_knee(Arena *arena, const RampFinder *finder, PointRange stretch) {
    size_t knee = find_knee(finder, stretch);
    if (knee == 0) {
        return 0;
    }
    Ramp inner = measure_ramp(arena, finder, (PointRange){stretch.first, knee});
    Ramp outer = measure_ramp(arena, finder, (PointRange){knee, stretch.last});
    bool steep = !inner.rise && inner.held_bytes >= EXACT_STEEP_SHARE * inner.half_way;
    return steep && outer.half_way >= STEEP_APART_RATIO * inner.half_way ? knee : 0;
}

/* One plain cache explains neither a climb before its corner, nor a ramp that goes on for long
 * after it. Returns where the two levels meet, or 0. */
static size_t cut_at_corner(Arena *arena, const RampFinder *finder, PointRange stretch,
                            const Ramp *whole) {
    const Point *points = finder->floor.items;
    size_t corner = find_corner(finder, stretch);
    if (corner == 0) {
        return 0;
    }
    size_t cut = corner - 1;
    if (points[cut].y >= LOW_RATIO * whole->before) {
        Ramp outer = measure_ramp(arena, finder, (PointRange){cut, stretch.last});
        return outer.held_bytes >= SLOW_CLIFF_SHARE * outer.half_way ? cut : 0;
    }
    while (cut < stretch.last && points[cut].x < CLIFF_END_RATIO * points[corner].x) {
        cut++;
    }
    bool goes_on = points[cut].y >= LOW_RATIO * whole->before &&
                   whole->mean_bytes >= LATEST_MEAN_RATIO * points[corner].x &&
                   points[stretch.last].y >= TALL_RATIO * points[cut].y;
    return goes_on ? cut : 0;
}

/* Adds the stretch's ramp, or two if a cliff and a rise meet in it. */
static void add_ramps(Arena *arena, const RampFinder *finder, PointRange stretch, Ramp whole,
                      Ramps *ramps) {
    size_t knee = whole.exact ? 0 : cut_at_knee(arena, finder, stretch);
    size_t cut = whole.exact || knee != 0 ? knee : cut_at_corner(arena, finder, stretch, &whole);
    if (cut == 0) {
        PUSH(arena, *ramps, whole);
        return;
    }
    Ramp inner = measure_ramp(arena, finder, (PointRange){stretch.first, cut});
    inner.exact &= cut == knee;
    PUSH(arena, *ramps, inner);
    PUSH(arena, *ramps, measure_ramp(arena, finder, (PointRange){cut, stretch.last}));
}

/* A rise that began under the ramp before it is cut off there, and so seems to begin steeply. */
static bool has_hidden_foot(const Ramp *inner, const Ramp *outer) {
    return !outer->exact && outer->onset < WINDOW_RATIO * inner->end &&
           outer->held_bytes < EXACT_STEEP_SHARE * outer->half_way;
}

/* In a small cache, a rise can begin steeply by chance, and look like a cliff with a long tail. */
static bool may_be_steep_by_chance(const Ramp *ramp) {
    return ramp->onset < STEEP_BY_CHANCE_BYTES &&
           ramp->end > LONG_TAIL_RATIO * ramp->first_slow + STAIR_BYTES;
}

Ramps ramps_find(Arena *arena, const Curve *curve, double least_share, size_t most) {
    Ramps ramps = {0};
    if (curve->count < 3) {
        return ramps;
    }
    RampFinder finder = {curve, floor_of(arena, curve), ramps_noise_share(curve), 0};
    finder.least_ratio = 1 + least_share + finder.noise_share;
    if (!(finder.floor.items[curve->count - 1].y >= finder.least_ratio * finder.floor.items[0].y)) {
        return ramps;
    }
    PointRanges stretches = cut_at_valleys(arena, &finder);
    Ramps joined = {0};
    do {
        joined.count = 0;
        for (size_t i = 0; i < stretches.count; i++) {
            PUSH(arena, joined, measure_ramp(arena, &finder, stretches.items[i]));
        }
    } while (join_nearest(&stretches, joined, most));
    for (size_t i = 0; i < joined.count; i++) {
        if (joined.count < most) {
            add_ramps(arena, &finder, stretches.items[i], joined.items[i], &ramps);
        } else {
            PUSH(arena, ramps, joined.items[i]);
        }
    }
    for (size_t i = 0; i < ramps.count; i++) {
        ramps.items[i].rise |= i > 0 && has_hidden_foot(&ramps.items[i - 1], &ramps.items[i]);
        ramps.items[i].exact &= !may_be_steep_by_chance(&ramps.items[i]);
        ramps.items[i].plateau_end =
            i + 1 < ramps.count ? ramps.items[i + 1].onset : curve->items[curve->count - 1].x;
    }
    return ramps;
}
