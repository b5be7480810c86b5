#include "analysis/render/latex.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analysis/findings/escape.h"
#include "analysis/findings/findings_json.h"
#include "analysis/findings/words.h"
#include "analysis/render/assets.h"
#include "analysis/render/latex_figure.h"
#include "analysis/render/latex_file.h"
#include "analysis/render/latex_methods.h"
#include "analysis/render/latex_table.h"
#include "common/text.h"

typedef struct {
    const Report *report;
    Output *output;
    Texts table_ids;
    Texts lines; /* the body of main.tex */
} Paper;

/* A finding's name as it is, but with =XX for a byte that TeX would not take in a macro's name. */
static const char *macro_key(Arena *arena, const char *name) {
    Texts parts = {0};
    for (const char *at = name; *at != '\0'; at++) {
        bool plain = isalnum((unsigned char)*at) || strchr("._@+-/:", *at) != NULL;
        PUSH(arena, parts, arena_format(arena, plain ? "%c" : "=%02X", (unsigned char)*at));
    }
    return text_join(arena, parts, "");
}

/* A number and its unit stay on one line. */
static const char *unbroken(Arena *arena, const char *text) {
    Texts words = text_split(arena, escape_latex(arena, text), ' ');
    return text_join(arena, words, "~");
}

static void write_macros(FILE *stream, const Report *report) {
    Arena *arena = report->arena;
    for (size_t i = 0; i < report->findings.count; i++) {
        const Finding *finding = report->findings.items[i];
        const char *text = unbroken(arena, words_value(arena, finding));
        const char *interval = words_interval(arena, finding->estimate, finding->unit);
        const char *remark = escape_line(arena, words_remark(arena, finding));
        double value = findings_rounded(finding->estimate.value);
        fprintf(
            stream, "\\smprobedefine{%s}{%s}{%s}{%s}{%s}%s%s\n", macro_key(arena, finding->name),
            text, isfinite(value) ? arena_format(arena, "%.15g", value) : text,
            *interval != '\0' ? escape_latex(arena, interval) : text,
            escape_latex(arena, words_basis(arena, finding)), *remark != '\0' ? " % " : "", remark);
    }
}

static void write_preamble(FILE *stream, const Report *report) {
    (void)report;
    fputs(asset_preamble_tex, stream);
}

static void write_file(Paper *paper, const char *name, void (*write)(FILE *, const Report *)) {
    write(latex_file_begin(paper->output, name, paper->report->run), paper->report);
    output_end(paper->output);
}

static void add_line(Paper *paper, const char *format, const char *text) PRINTF_LIKE(2, 0);
static void add_line(Paper *paper, const char *format, const char *text) {
    Arena *arena = paper->report->arena;
    PUSH(arena, paper->lines, arena_format(arena, format, escape_latex(arena, text)));
}

static void add_figure(Paper *paper, const char *place, const Figure *figure) {
    Arena *arena = paper->report->arena;
    latex_write_figure(paper->output, figure, paper->report->run);
    PUSH(arena, paper->lines,
         arena_format(arena, "\\%sfigure{%s}{%s}{%s}", place, figure->id,
                      escape_latex(arena, figure->title), escape_latex(arena, figure->caption)));
}

static void add_table(Paper *paper, const char *place, const Table *table, const char *section) {
    Arena *arena = paper->report->arena;
    const char *title = table->title != NULL ? table->title : section;
    char *wish = arena_slice(arena, title, strcspn(title, ":"));
    for (char *at = wish; *at != '\0'; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    const char *id = report_claim_id(arena, &paper->table_ids, wish);
    const char *name = arena_format(arena, "tables/%s.tex", id);
    bool is_long =
        latex_write_table(arena, latex_file_begin(paper->output, name, paper->report->run), table);
    output_end(paper->output);
    /* A long table cannot float, and one that does not float has its section's heading above it. */
    bool floats = text_is(place, "paper") && !is_long;
    const char *caption = floats || table->title != NULL ? escape_latex(arena, title) : "";
    PUSH(arena, paper->lines,
         arena_format(arena, "\\%stable{%s}{%s}", floats ? "paper" : "show", id, caption));
}

/* `place` is "paper" or "show", for the macros of the paper itself or of its appendix. Listings and
 * folded tables are bulk, which the run folder and `smprobe export` serve better. */
static void add_section(Paper *paper, const char *place, const Section *section) {
    size_t before = paper->lines.count;
    add_line(paper, text_is(place, "paper") ? "\\section{%s}" : "\\needroom{5cm}\\section{%s}",
             section->title);
    for (size_t i = 0; i < section->blocks.count; i++) {
        const Block *block = &section->blocks.items[i];
        if (block->type == BLOCK_PARAGRAPH) {
            add_line(paper, "%s\\par", escape_line(paper->report->arena, block->text));
        } else if (block->type == BLOCK_FIGURE) {
            add_figure(paper, place, block->figure);
        } else if (block->type == BLOCK_TABLE && (!block->table->folded || block->table->repeats)) {
            add_table(paper, place, block->table, section->title);
        }
    }
    paper->lines.count -= paper->lines.count == before + 1;
}

/* The paper has the summary, the methods and each chapter's result. */
static void add_document(Paper *paper, const Document *document) {
    Arena *arena = document->arena;
    add_line(paper, "\\begin{center}{\\LARGE %s\\par}\\medskip", document->title);
    add_line(paper, "%s\\end{center}", document->subtitle);
    for (size_t i = 0; i < document->notices.count; i++) {
        add_line(paper, "\\textbf{%s}\\par", document->notices.items[i]);
    }
    Sections appendix = {0};
    for (size_t i = 0; i < document->sections.count; i++) {
        Section *section = document->sections.items[i];
        if (i == 0 || (section->chapter != CHAPTER_NONE && section->evidence.count > 0)) {
            add_section(paper, "paper", section);
        } else {
            PUSH(arena, appendix, section);
        }
        if (i == 0) {
            PUSH(arena, paper->lines, "\\section{Methods}\\input{methods}\\par");
        }
        for (size_t e = 0; e < section->evidence.count; e++) {
            PUSH(arena, appendix, section->evidence.items[e]);
        }
    }
    /* Letters would run out. */
    PUSH(arena, paper->lines,
         "\\clearpage\\appendix\\renewcommand{\\thesection}{A\\arabic{section}}{\\LARGE "
         "Appendix\\par}");
    for (size_t i = 0; i < appendix.count; i++) {
        add_section(paper, "show", appendix.items[i]);
    }
}

void latex_write_paper(const Report *report, const Document *document, Output *output) {
    Paper paper = {.report = report, .output = output};
    add_document(&paper, document);
    write_file(&paper, "preamble.tex", write_preamble);
    write_file(&paper, "findings.tex", write_macros);
    write_file(&paper, "methods.tex", latex_write_methods);
    fprintf(latex_file_begin(output, "main.tex", report->run),
            "%s\\begin{document}\n%s\n\\end{document}\n", asset_main_tex,
            text_join(report->arena, paper.lines, "\n"));
    output_end(output);
}
