/* The one model of a report. Analyses fill it; each format has a thin writer that escapes what it
 * writes. All text here is plain UTF-8, and everything lives in the report's arena. */
#ifndef SMPROBE_ANALYSIS_FINDINGS_REPORT_H
#define SMPROBE_ANALYSIS_FINDINGS_REPORT_H

#include "analysis/curve/cliffs.h"
#include "common/json.h"
#include "common/stats.h"

typedef enum { FINDING_MEASURED, FINDING_UNDETERMINED, FINDING_SKIPPED } FindingStatus;

/* Optional texts are NULL when absent. */
typedef struct {
    const char *name; /* "icache.L1.capacity" */
    const char *unit; /* "B", "cycles", "GB/s", "count", ...; "" for a word */
    const char *probe;
    FindingStatus status;
    Estimate estimate;  /* NAN unless a measured number */
    const char *word;   /* the value, where it is not a number: "TPC" */
    const char *reason; /* why it is undetermined or skipped */
    const char *sass;   /* the opcodes that were timed: "FFMA" */
    const char *flag;   /* why a measured value deserves doubt */
    bool bracketed;     /* its interval runs between sweep points, and is no statistic */
    bool headline;      /* shown in the terminal summary and at the top of the report */
} Finding;

/* What a finding's interval is. */
typedef enum {
    INTERVAL_NONE,
    INTERVAL_RANGE,   /* of too few samples for a confidence level */
    INTERVAL_95,      /* for the median, from order statistics */
    INTERVAL_BRACKET, /* between sweep points; of no width for a value that is exact */
    INTERVAL_UNSTATED /* read from a file that gives no count */
} IntervalKind;

IntervalKind finding_interval(const Finding *finding);

typedef enum { AXIS_LINEAR, AXIS_LOG } AxisScale;

typedef struct {
    const char *label;
    const char *unit; /* "B" is drawn as KiB and MiB; may be NULL */
    AxisScale scale;
} Axis;

typedef struct {
    const char *name;
    Curve curve;
    bool scattered; /* points alone, with no line through them */
    size_t colour;  /* from 1, where several series are to share one; 0 goes by its place */
} Series;

/* A band over x from `onset` to `end`, or a line where the two are equal. */
typedef struct {
    const char *label;
    double onset, end;
} Mark;

typedef struct {
    const char *label;
    Estimate estimate;
} Bar;

/* A labelled box around further boxes: a GPC around its TPCs around their SMs. */
typedef struct Box {
    const char *label;
    LIST(struct Box) inside;
} Box;

/* One level of a hierarchy, which is fed by the level after it. Any text may be NULL. */
typedef struct {
    const char *title, *detail;
    const char *sharing; /* names a frame around this level and all before it */
    Texts costs;         /* of going on to the next level */
    bool measured;       /* else it is drawn in outline */
} Tier;

/* A range of a kernel's code that has samples; `stalls` of them waited for an instruction. */
typedef struct {
    double first, end, samples, stalls;
} Slice;

/* A kernel's code along `x`. The figure's `marks` are its loops, and its `bars` are sizes that are
 * drawn to the same scale. */
typedef struct {
    double bytes;
    LIST(Slice) slices;
} Strip;

typedef enum {
    FIGURE_CURVES,
    FIGURE_BARS,
    FIGURE_MATRIX,
    FIGURE_BOXES,
    FIGURE_TIERS,
    FIGURE_STRIP
} FigureType;

typedef struct {
    FigureType type;
    const char *id; /* made unique and safe as a file name by report_figure */
    const char *title, *caption;
    Axis x, y;           /* bars and matrices name their values in `y` */
    LIST(Series) series; /* FIGURE_CURVES */
    LIST(Mark) marks;
    LIST(Bar) bars;   /* FIGURE_BARS */
    Texts labels;     /* FIGURE_MATRIX: of its rows */
    Texts columns;    /* of its columns, where they are not the same */
    Numbers cells;    /* row by row; NAN for an empty one */
    Box boxes;        /* FIGURE_BOXES: the outermost is not drawn */
    LIST(Tier) tiers; /* FIGURE_TIERS */
    Strip strip;      /* FIGURE_STRIP */
} Figure;

typedef struct {
    Texts cells;
    const char *listing; /* SASS that the row opens, or NULL */
} Row;

typedef struct {
    const char *title;
    Texts columns;
    LIST(Row) rows;
    bool headline;    /* shown in the terminal summary too */
    bool of_findings; /* a row is a name, a value, and details that a narrow page puts below them */
    bool folded;      /* closed at first, in a format that can open it */
    bool repeats;     /* folded only because the summary has its rows; a paper may still cite it */
} Table;

typedef enum { BLOCK_PARAGRAPH, BLOCK_FIGURE, BLOCK_TABLE, BLOCK_LISTING } BlockType;

typedef struct {
    BlockType type;
    const char *title; /* of a listing */
    const char *text;  /* of a paragraph or a listing */
    Figure *figure;
    Table *table;
} Block;

typedef LIST(Finding *) Findings;

typedef LIST(struct Section *) Sections;

/* In the order of a whole run's report. What belongs to none, such as a user's probe, follows. */
typedef enum {
    CHAPTER_NONE,
    CHAPTER_SUPPLY,
    CHAPTER_PIPELINES,
    CHAPTER_PREDICTIONS,
    CHAPTER_MEMORY,
    CHAPTER_KERNELS,
    CHAPTER_COUNT
} Chapter;

/* One claim or group of claims, with its evidence and its method. */
typedef struct Section {
    const char *title;
    Findings findings;
    LIST(Block) blocks;
    Chapter chapter;
    bool is_witness;   /* it checks another section's claims by other means */
    Sections evidence; /* of a chapter, which only a document has: folded away below its blocks */
} Section;

typedef LIST(const Figure *) Figures;

typedef struct {
    Arena *arena;
    const Json *run;         /* run.json: the provenance */
    Texts notices;           /* what a reader must know first: recorded data, failed probes */
    size_t kernels, samples; /* that the run timed; 0 where that is not known */
    /* Of a watched program: its one closing sentence. The first section is then the summary. */
    const char *verdict;
    Findings findings;
    Sections sections;
    Texts figure_ids;
} Report;

/* Opens a section; what is added next goes into it. One must be open before anything is added. */
Section *report_section(Report *report, const char *title);
void report_paragraph(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);

/* `title` is a phrase, or just the name of the kernel whose SASS `text` is. */
void report_listing(Report *report, const char *title, const char *text);
Figure *report_figure(Report *report, FigureType type, const char *id, const char *title);

/* A name like `wish` that is safe for a file and is not among `taken`, to which it is added. */
const char *report_claim_id(Arena *arena, Texts *taken, const char *wish);

/* `columns` is "Name|Value|Unit". */
Table *report_table(Report *report, const char *title, const char *columns);

/* Adds a table that was made elsewhere, unless it has no rows. */
void report_add_table(Report *report, const char *title, Table table);

/* `cells` has one text for each column. */
void report_row(Report *report, Table *table, const char *const *cells, const char *listing);

/* Adds a finding that is undetermined until one of the setters below says more. */
Finding *report_finding(Report *report, const char *name, const char *unit, const char *probe);
void finding_measured(Finding *finding, Estimate estimate);
void finding_word(Finding *finding, const char *word);
void finding_undetermined(Finding *finding, const char *reason);
void finding_skipped(Finding *finding, const char *reason);

/* Adds a cause to the flag of a measured finding, unless the flag has it already. */
void finding_flag(Report *report, Finding *finding, const char *format, ...) PRINTF_LIKE(3, 4);

/* Says that `finding` was computed from `premise`, which may be NULL, so that it is flagged if the
 * premise is. Disturbed probes need no such call: see study/disturbances.h. */
void finding_rests_on(Report *report, Finding *finding, const Finding *premise);

/* Adds a warning that holds for the whole run, unless it is there. Every format shows it. */
void report_notice(Report *report, const char *format, ...) PRINTF_LIKE(2, 3);

/* A finding by name, or NULL; and its value, or NAN unless it is a measured number. */
Finding *report_find(const Report *report, const char *name);
double report_value(const Report *report, const char *name);

Figures sections_figures(Arena *arena, Sections sections);

#endif
