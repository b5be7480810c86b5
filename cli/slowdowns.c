#include "cli/slowdowns.h"

#include <math.h>

#include "analysis/check/image.h"
#include "analysis/check/pattern.h"
#include "analysis/check/slowdown.h"
#include "cli/findings.h"
#include "common/text.h"
#include "common/variants.h"

/* "16, 16" is 256, and a key that is absent 0. */
static int64_t product_of(Arena *arena, const Json *launch, const char *key) {
    Texts sides = text_split(arena, json_text(launch, key, "0"), ',');
    double product = 1;
    for (size_t i = 0; i < sides.count; i++) {
        double side = 1;
        text_to_number(sides.items[i], &side);
        product *= side;
    }
    return (int64_t)fmin(product, INT32_MAX);
}

static void write_row(FILE *stream, const Card *card, const PlannedKernel *kernel) {
    Arena arena = {0};
    Error ignored;
    Contents cubin;
    Routines routines = {0};
    KernelCosts costs = {0};
    PredictRequest request = {
        .card = card,
        .shape = {.threads = product_of(&arena, kernel->launch, "block"),
                  .blocks = product_of(&arena, kernel->launch, "grid"),
                  .shared_bytes = product_of(&arena, kernel->launch, "shared_bytes")}};
    if (file_read(&arena, kernel->cubin_path, LARGEST_IMAGE_BYTES, &cubin, &ignored)) {
        Span code = span_of(cubin.bytes, cubin.size);
        if (loops_find(&arena, code, (Filter){patterns_match, &(Patterns){0}}, &routines,
                       &ignored)) {
            costs_predict(&arena, code, routines, &request, &costs, &ignored);
        }
    }
    for (const KernelCost *cost = costs.items; cost != NULL && cost < costs.items + costs.count;
         cost++) {
        if (text_is(cost->symbol, kernel->kernel.name) && cost->refusal == NULL) {
            fprintf(stream, "%s,%s,%.2f,%.2f,%.2f\n", cost->symbol, card->name,
                    cost->whole.expected, cost->whole.low, cost->whole.high);
        }
    }
    arena_free(&arena);
}

static const Card *bundled_card(Arena *arena, const char *arch_text) {
    Error ignored;
    Cards cards = {0};
    int arch = 0;
    char suffix = '\0';
    if (arch_parse(arch_text, &arch, &suffix) &&
        cards_load(arena, NULL, CARD_FOR_EACH_ARCH, &cards, &ignored)) {
        for (size_t i = 0; i < cards.count; i++) {
            if (cards.items[i]->arch == arch) {
                return cards.items[i];
            }
        }
    }
    return NULL;
}

bool slowdowns_write(Arena *arena, const Plan *plan, const char *folder, Error *error) {
    LIST(const PlannedKernel *) variants = {0};
    for (size_t p = 0; p < plan->probes.count; p++) {
        for (size_t k = 0; k < plan->probes.items[p].kernels.count; k++) {
            const PlannedKernel *kernel = &plan->probes.items[p].kernels.items[k];
            if (text_is(json_text(kernel->launch, "kind", ""), "function") &&
                text_is(json_text(plan->probes.items[p].analysis, "kind", ""), "tuning")) {
                PUSH(arena, variants, kernel);
            }
        }
    }
    const Card *card = variants.count > 0 ? bundled_card(arena, plan->arch) : NULL;
    Draft draft;
    if (card == NULL) {
        return true;
    }
    if (!draft_open(arena, path_join(arena, folder, SLOWDOWNS_FILE), &draft, error)) {
        return false;
    }
    fputs(SLOWDOWNS_HEADER "\n", draft.stream);
    for (size_t i = 0; i < variants.count; i++) {
        write_row(draft.stream, card, variants.items[i]);
    }
    return draft_commit(&draft, error);
}
