/* A climb from a plateau that is no cliff, since the sweep ends before the curve settles. */
#ifndef SMPROBE_ANALYSIS_CURVE_RISE_H
#define SMPROBE_ANALYSIS_CURVE_RISE_H

#include "analysis/curve/cliffs.h"

/* Looks at the points from `first_x` on; `curve` is settled. The rise's `end` and `after` are the
 * curve's last point. */
bool rise_find(Arena *arena, const Curve *curve, double first_x, Cliff *rise);

#endif
