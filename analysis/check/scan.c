#include "analysis/check/scan.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/sass/elf.h"
#include "common/text.h"

enum {
    LEAST_ALLOWANCE_BYTES = 40 << 20,
    RETURNED_BYTES = 1 << 20,
    KEPT_BYTES = 3 << 20,
    KIB = 1024
};

/* The fields from `next` on are guarded by `lock`. */
typedef struct {
    const Scan *scan;
    const ScanHooks *hooks;
    uint64_t total_bytes, allowance_bytes;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t next;
    uint64_t held_bytes, done_bytes;
} Queue;

typedef struct {
    Queue *queue;
    Arena *arena;
    pthread_t thread;
    bool started;
} ScanThread;

/* An image over the limit is refused before it takes any room. */
static uint64_t weight(const Scan *scan, size_t index) {
    uint64_t bytes = scan->modules.items[index].image.plain_bytes;
    return bytes <= LARGEST_IMAGE_BYTES ? bytes : 0;
}

static ScannedModule read_module(Arena *arena, const ScanHooks *hooks, const Module *module) {
    ScannedModule scanned = {0};
    Arena scratch = {0};
    Error error;
    Span cubin;
    Elf64_Ehdr header;
    PredictRequest request = {
        .card = module->profile, .shape = hooks->shape, .is_about_fetch = true};
    if (module_load(&scratch, hooks->assemble, module, &cubin, &error) &&
        elf_header(cubin, &header, &error) &&
        loops_find_linked(arena, &cubin, 1, hooks->filter, hooks->split, &scanned.routines,
                          &error) &&
        (module->profile == NULL ||
         costs_predict(arena, cubin, scanned.routines, &request, &scanned.costs, &error))) {
        scanned.relocatable = header.e_type == ET_REL || module->image.kind == IMAGE_PTX;
    } else {
        scanned = (ScannedModule){.fault = memcpy(NEW(arena, Error, 1), &error, sizeof error)};
    }
    arena_free(&scratch);
    return scanned;
}

/* Waits until the next image fits the allowance. False when there is nothing more to do. */
static bool claim(Queue *queue, size_t *index) {
    size_t count = queue->scan->modules.count;
    while (queue->next < count &&
           queue->held_bytes + weight(queue->scan, queue->next) > queue->allowance_bytes) {
        pthread_cond_wait(&queue->freed, &queue->lock);
    }
    if (queue->next == count) {
        return false;
    }
    *index = queue->next++;
    queue->held_bytes += weight(queue->scan, *index);
    return true;
}

static void *work(void *argument) {
    ScanThread *thread = argument;
    Queue *queue = thread->queue;
    const Scan *scan = queue->scan;
    pthread_mutex_lock(&queue->lock);
    for (size_t index = 0; claim(queue, &index);) {
        pthread_mutex_unlock(&queue->lock);
        const Module *module = &scan->modules.items[index];
        scan->scanned[index] = read_module(thread->arena, queue->hooks, module);
        pthread_mutex_lock(&queue->lock);
        queue->held_bytes -= weight(scan, index);
        queue->done_bytes += weight(scan, index);
        queue->hooks->progress(queue->done_bytes / KIB, queue->total_bytes / KIB,
                               module->image.path);
        pthread_cond_broadcast(&queue->freed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static size_t count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* The caller's thread works too, so a machine that refuses more threads is only slower. */
static void work_on_all_cores(Arena *arena, Queue *queue, Scan *scan) {
    size_t cores = count_cores();
    scan->threads = scan->modules.count < cores ? scan->modules.count : cores;
    scan->arenas = NEW(arena, Arena, scan->threads);
    ScanThread *threads = NEW(arena, ScanThread, scan->threads);
    for (size_t i = scan->threads; i-- > 0;) {
        threads[i] = (ScanThread){.queue = queue, .arena = &scan->arenas[i]};
        if (i > 0) {
            threads[i].started = pthread_create(&threads[i].thread, NULL, work, &threads[i]) == 0;
        } else {
            work(&threads[i]);
        }
    }
    for (size_t i = 0; i < scan->threads; i++) {
        if (threads[i].started) {
            pthread_join(threads[i].thread, NULL);
        }
    }
}

static bool misses_function(const ScannedModule *scanned) {
    for (size_t i = 0; i < scanned->routines.count; i++) {
        if (scanned->routines.items[i].missing != NULL) {
            return true;
        }
    }
    return false;
}

/* Reads the relocatable modules for the architecture of `first` as one program. If that fails, they
 * stay as they were, and their kernels still miss a function. */
static void link_modules(const Scan *scan, const ScanHooks *hooks, size_t first, bool *linked) {
    Arena scratch = {0};
    Error ignored;
    const Module *modules = scan->modules.items;
    Span *cubins = NEW(&scratch, Span, scan->modules.count);
    size_t *indices = NEW(&scratch, size_t, scan->modules.count);
    size_t count = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < scan->modules.count; i++) {
        if (scan->scanned[i].relocatable && modules[i].card_arch == modules[first].card_arch) {
            linked[i] = true;
            bytes += weight(scan, i);
            indices[count] = i;
            count += bytes <= LARGEST_IMAGE_BYTES &&
                     module_load(&scratch, hooks->assemble, &modules[i], &cubins[count], &ignored);
        }
    }
    Routines *routines = NEW(&scratch, Routines, count);
    if (count > 1 && loops_find_linked(&scan->arenas[0], cubins, count, hooks->filter, hooks->split,
                                       routines, &ignored)) {
        for (size_t i = 0; i < count; i++) {
            scan->scanned[indices[i]].routines = routines[i];
        }
    }
    arena_free(&scratch);
}

static int falling(uint64_t one, uint64_t other) {
    return (one < other) - (one > other);
}

/* Code with no verdict comes last. */
static unsigned severity(const ScannedKernel *kernel) {
    const Card *profile = kernel->module->profile;
    return profile != NULL ? 1 + card_fit(profile, (double)kernel->routine.working_set_bytes).fits
                           : 0;
}

/* 0 for copies of one kernel, as a template leaves in each object that uses it. */
static int compare_kernels(const ScannedKernel *a, const ScannedKernel *b) {
    double slower = fmax(cost_worst(b->cost), 1) - fmax(cost_worst(a->cost), 1);
    int order = (slower > 0) - (slower < 0);
    order = order != 0 ? order : falling(severity(a), severity(b));
    order =
        order != 0 ? order : falling(a->routine.working_set_bytes, b->routine.working_set_bytes);
    order = order != 0 ? order : strcmp(a->routine.symbol, b->routine.symbol);
    order = order != 0 ? order : strcmp(a->module->arch, b->module->arch);
    order = order != 0 ? order : strcmp(a->module->image.operand, b->module->image.operand);
    order = order != 0 ? order : falling(a->routine.bytes, b->routine.bytes);
    return order != 0 ? order : falling(a->routine.loops.count, b->routine.loops.count);
}

static int worst_first(const void *left, const void *right) {
    const ScannedKernel *a = left;
    const ScannedKernel *b = right;
    int order = compare_kernels(a, b);
    return order != 0 ? order : (a->module > b->module) - (a->module < b->module);
}

static void rank(Arena *arena, Scan *scan) {
    size_t count = 0;
    for (size_t i = 0; i < scan->modules.count; i++) {
        count += scan->scanned[i].routines.count;
    }
    ScannedKernel *kernels = NEW(arena, ScannedKernel, count);
    for (size_t i = 0, next = 0; i < scan->modules.count; i++) {
        const ScannedModule *scanned = &scan->scanned[i];
        for (size_t k = 0, cost = 0; k < scanned->routines.count; k++) {
            ScannedKernel *kernel = &kernels[next++];
            *kernel =
                (ScannedKernel){scanned->routines.items[k], .module = &scan->modules.items[i]};
            if (cost < scanned->costs.count &&
                text_is(scanned->costs.items[cost].symbol, kernel->routine.symbol)) {
                kernel->cost = &scanned->costs.items[cost++];
            }
        }
    }
    qsort(kernels, count, sizeof *kernels, worst_first);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_kernels(&kernels[kept - 1], &kernels[i]) != 0) {
            kernels[kept++] = kernels[i];
        }
    }
    scan->kernels.items = kernels;
    scan->kernels.count = scan->kernels.room = kept;
}

Scan scan_run(Arena *arena, Modules modules, const ScanHooks *hooks) {
    Scan scan = {.modules = modules, .scanned = NEW(arena, ScannedModule, modules.count)};
    Queue queue = {.scan = &scan,
                   .hooks = hooks,
                   .allowance_bytes = LEAST_ALLOWANCE_BYTES,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .freed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < modules.count; i++) {
        uint64_t bytes = weight(&scan, i);
        queue.total_bytes += bytes;
        queue.allowance_bytes = bytes > queue.allowance_bytes ? bytes : queue.allowance_bytes;
    }
    /* Else malloc keeps the room of each thread's largest image for that thread. */
    mallopt(M_MMAP_THRESHOLD, RETURNED_BYTES);
    /* Else it gives each function's scratch memory back, and faults it in again for the next. */
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    work_on_all_cores(arena, &queue, &scan);
    bool *linked = NEW(arena, bool, modules.count);
    for (size_t i = 0; i < modules.count; i++) {
        if (!linked[i] && scan.scanned[i].relocatable && misses_function(&scan.scanned[i])) {
            link_modules(&scan, hooks, i, linked);
        }
    }
    rank(arena, &scan);
    return scan;
}

void scan_free(Scan *scan) {
    for (size_t i = 0; i < scan->threads; i++) {
        arena_free(&scan->arenas[i]);
    }
    *scan = (Scan){0};
}

Cards scan_profiles(Arena *arena, const Scan *scan) {
    Cards profiles = {0};
    for (size_t i = 0; i < scan->kernels.count; i++) {
        const Card *profile = scan->kernels.items[i].module->profile;
        bool known = profile == NULL;
        for (size_t k = 0; !known && k < profiles.count; k++) {
            known = profiles.items[k] == profile;
        }
        if (!known) {
            PUSH(arena, profiles, profile);
        }
    }
    return profiles;
}
