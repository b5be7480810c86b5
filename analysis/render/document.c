#include "analysis/render/document.h"

#include <ctype.h>
#include <string.h>

#include "analysis/findings/words.h"
#include "analysis/render/advice.h"
#include "analysis/render/chapters.h"
#include "analysis/render/hierarchy.h"
#include "analysis/render/provenance.h"
#include "common/text.h"

/* More findings than this would bury a section's evidence, and go to its end. */
enum { MOST_LEADING_FINDINGS = 12 };

/* Makes the sections from `first` on the evidence of the one before them. */
static void fold_from(Report *pages, size_t first) {
    for (size_t i = first; i < pages->sections.count; i++) {
        PUSH(pages->arena, pages->sections.items[first - 1]->evidence, pages->sections.items[i]);
    }
    pages->sections.count = first;
}

static void add_headlines(Report *pages, const Report *report) {
    Findings headline = findings_headline(report);
    if (headline.count == 0) {
        report_paragraph(pages, "This run has no named findings. What it measured follows.");
        return;
    }
    report_add_table(pages, NULL, words_findings(pages->arena, headline));
    const char *intervals = words_on_intervals(pages->arena, report->findings);
    if (*intervals != '\0') {
        report_paragraph(pages, "%s", intervals);
    }
    report_paragraph(pages, "The run timed %zu kernels, each checked against its SASS beforehand.",
                     report->kernels);
}

static void add_tally(Report *pages, const Report *report) {
    if (report->findings.count == 0) {
        return;
    }
    Tally tally = findings_tally(report);
    report_paragraph(pages,
                     "Of the run's findings, %zu are measured (%zu with a flag), %zu undetermined "
                     "and %zu skipped.",
                     tally.measured, tally.flagged, tally.undetermined, tally.skipped);
}

static void add_summary(Report *pages, const Report *report) {
    Arena *arena = pages->arena;
    const Card *card = card_read(report);
    report_section(pages, "Summary");
    hierarchy_add(pages, card, report->run);
    Texts advice = advice_sentences(arena, card);
    for (size_t i = 0; i < advice.count; i++) {
        report_paragraph(pages, "%s", advice.items[i]);
    }
}

static void add_claims(Report *pages, const Section *claims, bool is_in_summary) {
    if (claims->findings.count == 0 && claims->blocks.count == 0) {
        return;
    }
    Section *section = report_section(pages, claims->title);
    section->findings = claims->findings;
    section->chapter = claims->chapter;
    section->is_witness = claims->is_witness;
    Table findings = words_findings(pages->arena, claims->findings);
    bool is_long = claims->findings.count > MOST_LEADING_FINDINGS;
    findings.repeats = is_in_summary && !is_long;
    findings.folded = is_in_summary || is_long;
    if (!findings.folded) {
        report_add_table(pages, NULL, findings);
    }
    for (size_t i = 0; i < claims->blocks.count; i++) {
        Block block = claims->blocks.items[i];
        if (block.type == BLOCK_LISTING && block.title != NULL &&
            strchr(block.title, ' ') == NULL) {
            block.title = arena_format(pages->arena, "SASS of %s", block.title);
        }
        PUSH(pages->arena, section->blocks, block);
    }
    if (findings.repeats) { /* a paper names a table's file by its title, up to a colon */
        int name_bytes = (int)strcspn(claims->title, ":");
        report_add_table(
            pages, arena_format(pages->arena, "%.*s: its findings", name_bytes, claims->title),
            findings);
    } else if (findings.folded) {
        report_add_table(pages, "The findings of this section", findings);
    }
}

/* Why a finding is not plainly measured, or NULL if it is. */
static const char *reason_or_flag(const Finding *finding) {
    if (finding->status == FINDING_MEASURED) {
        return finding->flag;
    }
    return finding->reason != NULL ? finding->reason : "";
}

/* A row for each reason, with all the findings of that status that it touches. */
static void add_reasons(Report *pages, Table *table, Findings findings, FindingStatus status) {
    Texts reasons = {0};
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i]->status == status && reason_or_flag(findings.items[i]) != NULL) {
            texts_add_once(pages->arena, &reasons, reason_or_flag(findings.items[i]));
        }
    }
    for (size_t r = 0; r < reasons.count; r++) {
        Texts names = {0};
        for (size_t i = 0; i < findings.count; i++) {
            const char *reason = reason_or_flag(findings.items[i]);
            if (findings.items[i]->status == status && reason != NULL &&
                text_is(reason, reasons.items[r])) {
                PUSH(pages->arena, names, findings.items[i]->name);
            }
        }
        const char *cells[] = {status == FINDING_MEASURED ? "flagged" : words_status(status),
                               reasons.items[r], text_join(pages->arena, names, ", ")};
        report_row(pages, table, cells, NULL);
    }
}

static void add_open_findings(Report *pages, const Report *report) {
    if (report->findings.count == 0) {
        return;
    }
    report_section(pages, "What stayed undetermined");
    Table table = {.columns = text_split(pages->arena, "Status|Why|Findings", '|')};
    add_reasons(pages, &table, report->findings, FINDING_UNDETERMINED);
    add_reasons(pages, &table, report->findings, FINDING_SKIPPED);
    add_reasons(pages, &table, report->findings, FINDING_MEASURED);
    if (table.rows.count == 0) {
        report_paragraph(pages, "No finding of this run is undetermined, skipped or flagged.");
    }
    report_add_table(pages, NULL, table);
}

static void add_provenance(Report *pages, const Json *run) {
    report_section(pages, "Provenance");
    report_add_table(pages, NULL, provenance_facts(pages->arena, run));
    report_add_table(pages, "Probes", provenance_probes(pages->arena, run));
    report_paragraph(pages,
                     "Everything above is derived from the raw files of the run: run.json, %s. "
                     "The command \"smprobe report\" derives it again, with no GPU.",
                     json_get(run, "profile") != NULL
                         ? "launches.csv, pc_samples.csv, card.json and the code in modules/"
                         : "kernels.csv, samples.csv, the other tables and the listings in sass/");
}

/* The summary of a run with one experiment may have just shown all of its findings. */
static void add_sections(Report *pages, const Report *report, size_t shown_findings) {
    bool all_shown = shown_findings > 0 && shown_findings == report->findings.count;
    for (size_t i = 0; i < report->sections.count; i++) {
        const Section *section = report->sections.items[i];
        add_claims(pages, section, all_shown && section->findings.count == shown_findings);
    }
}

/* Chapters give their own main findings, so the headlines are folded away. */
static void lay_out_chapters(Report *pages, const Report *report) {
    add_summary(pages, report);
    report_section(pages, "Summary: the headline findings, and how to read an interval");
    add_headlines(pages, report);
    fold_from(pages, 1);

    Report evidence = {.arena = pages->arena};
    add_sections(&evidence, report, 0);
    chapters_add(pages, report, evidence.sections);

    report_section(pages, "About this run");
    add_tally(pages, report);
    size_t closing = pages->sections.count;
    add_open_findings(pages, report);
    add_provenance(pages, report->run);
    fold_from(pages, closing);
}

/* The report of a watched program brings its own summary. */
static void lay_out_flat(Report *pages, const Report *report) {
    if (report->verdict == NULL) {
        add_summary(pages, report);
        add_headlines(pages, report);
        add_tally(pages, report);
    }
    add_sections(pages, report, report->verdict == NULL ? findings_headline(report).count : 0);
    add_open_findings(pages, report);
    add_provenance(pages, report->run);
}

Document document_of(const Report *report) {
    Arena *arena = report->arena;
    Report pages = {.arena = arena};
    for (size_t i = 0; i < report->figure_ids.count; i++) {
        PUSH(arena, pages.figure_ids, report->figure_ids.items[i]);
    }
    if (chapters_wanted(report)) {
        lay_out_chapters(&pages, report);
    } else {
        lay_out_flat(&pages, report);
    }
    return (Document){
        .arena = arena,
        .title = provenance_card(report->run),
        .subtitle = arena_format(arena, "Instruction fetch and execution, by smprobe: %s",
                                 provenance_line(arena, report->run)),
        .notices = report->notices,
        .sections = pages.sections,
    };
}

bool table_column_is_numeric(const Table *table, size_t column) {
    /* A number with its unit, or an interval, is no longer than this; a sentence is. */
    const size_t longest_bytes = 36;
    size_t numbers = 0;
    size_t words = 0;
    for (size_t r = 0; r < table->rows.count; r++) {
        const char *cell = table->rows.items[r].cells.items[column];
        if (cell == NULL || strlen(cell) > longest_bytes) {
            return false;
        }
        bool digit = isdigit((unsigned char)cell[*cell == '-' || *cell == '+']);
        bool number = (digit && !text_starts(cell, "0x")) || text_starts(cell, "±");
        bool absent = *cell == '\0' || text_is(cell, "-") ||
                      text_is(cell, words_status(FINDING_UNDETERMINED)) ||
                      text_is(cell, words_status(FINDING_SKIPPED));
        numbers += number;
        words += !number && !absent;
    }
    return numbers > words;
}
