/* The findings that a command's operand names, and the cards that they describe. */
#ifndef SMPROBE_CLI_FINDINGS_H
#define SMPROBE_CLI_FINDINGS_H

#include "analysis/predict/card.h"

/* `operand` is a run folder, which is analysed; a findings.json, or a folder that has one and no
 * raw files; or the name of a recorded run, such as "h100". NULL on an error. */
Report *findings_load(Arena *arena, const char *operand, Error *error);

/* Of the recorded runs, the first of each architecture, or all. */
typedef enum { CARD_FOR_EACH_ARCH, CARD_FOR_EACH_MODEL } CardChoice;

/* The cards to judge loops by. `wanted` is the name of a recorded run, a run folder or a
 * findings.json; NULL gives the recorded runs that have cache sizes, in the order of their names.
 */
bool cards_load(Arena *arena, const char *wanted, CardChoice choice, Cards *cards, Error *error);

/* The findings that the card of this `name` was read from. NULL on an error. */
const Report *card_findings(Arena *arena, const char *name, Error *error);

/* Keeps the findings whose names match one of the shell patterns, or all if there are none. Adds
 * the patterns that matched to `matched`. */
void findings_select(Report *report, Texts patterns, Arena *arena, Texts *matched);

/* Refuses a pattern that matched nothing. */
bool findings_check_patterns(Texts patterns, Texts matched, Error *error);

#endif
