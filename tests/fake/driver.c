/* The fake libcuda's devices, context, modules, launches and events, and the planted faults. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "host/timed/timed_abi.h"
#include "tests/fake/card.h"
#include "tests/fake/tracing.h"

/* The occupancy is that of a kernel with 128 registers a thread, whatever it really has. */
enum { THREADS_BY_REGISTERS = 512, MOST_BLOCK_THREADS = 1024, RESERVED_SHARED_BYTES = 1024 };
enum { LAUNCH_NS = 2000, HELD_QUERIES = 4, HELD_QUERY_US = 250 };

struct CuContext {
    CuResult fault; /* once set, every call returns it */
    bool hung;
};

struct CuEvent {
    double ns;
    int held_queries; /* until the card gets to it */
};

static struct {
    bool started;
    double launches;
    int events;
    CuContext context, *current;
    LIST(int) visible; /* the planted devices that CUDA_VISIBLE_DEVICES lets through */
} driver;

/* Appends a line to the file that `log` names. */
static void note(const char *event, const char *detail) {
    const char *path = plant_text("log", NULL);
    FILE *stream = path != NULL ? fopen(path, "a") : NULL;
    if (stream != NULL) {
        fprintf(stream, "%s %s\n", event, detail);
        fclose(stream);
    }
}

static bool starts_any(const char *symbol, const char *const *prefixes) {
    while (*prefixes != NULL && !text_starts(symbol, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

CuResult driver_enter(const char *symbol) {
    static const char *const BEFORE_START[] = {"cuInit", "cuDriverGet", NULL};
    static const char *const BEFORE_CONTEXT[] = {"cuDevice", "cuCtxSetCurrent", NULL};
    static const char *const WAITING[] = {"cuCtxSynchronize", "cuMemcpy", "cuMemFree",
                                          "cuModuleUnload", NULL};
    static double calls;
    if (text_is(symbol, plant_text("fail", "")) && ++calls > plant_number("fail.after", 0)) {
        return plant_number("fail.code", FAKE_UNKNOWN);
    }
    if (starts_any(symbol, BEFORE_START)) {
        return CU_SUCCESS;
    }
    if (!driver.started) {
        return FAKE_NOT_INITIALIZED;
    }
    if (starts_any(symbol, BEFORE_CONTEXT)) {
        return CU_SUCCESS;
    }
    if (driver.context.hung && starts_any(symbol, WAITING)) {
        for (;;) {
            pause();
        }
    }
    return driver.current != NULL ? driver.current->fault : FAKE_INVALID_CONTEXT;
}

/* As in the real driver, the list ends at its first entry that names no device. */
static void find_visible(void) {
    int count = plant_number("devices", 1);
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    for (int device = 0; list == NULL && device < count; device++) {
        PUSH(&fake_arena, driver.visible, device);
    }
    Texts entries = text_split(&fake_arena, list != NULL ? list : "", ',');
    for (size_t i = 0; i < entries.count; i++) {
        int64_t device = 0;
        if (!text_to_integer(entries.items[i], &device) || device < 0 || device >= count) {
            break;
        }
        PUSH(&fake_arena, driver.visible, (int)device);
    }
}

CuResult cuInit(unsigned flags) {
    FAKE_ENTER();
    if (driver.visible.count == 0) {
        find_visible();
    }
    driver.started = driver.visible.count > 0 && flags == 0;
    tracing_inject();
    return driver.started ? CU_SUCCESS : CU_ERROR_NO_DEVICE;
}

CuResult cuDriverGetVersion(int *version) {
    FAKE_ENTER();
    *version = plant_number("version", 13000);
    return CU_SUCCESS;
}

CuResult cuGetErrorName(CuResult result, const char **name) {
    static const struct {
        CuResult result;
        const char *name;
    } NAMES[] = {
        {CU_SUCCESS, "CUDA_SUCCESS"},
        {FAKE_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
        {CU_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
        {FAKE_NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED"},
        {CU_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
        {FAKE_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE"},
        {FAKE_INVALID_IMAGE, "CUDA_ERROR_INVALID_IMAGE"},
        {FAKE_INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT"},
        {FAKE_NOT_FOUND, "CUDA_ERROR_NOT_FOUND"},
        {FAKE_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"},
        {CU_ERROR_LAUNCH_OUT_OF_RESOURCES, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"},
        {CU_ERROR_LAUNCH_TIMEOUT, "CUDA_ERROR_LAUNCH_TIMEOUT"},
        {FAKE_ILLEGAL_INSTRUCTION, "CUDA_ERROR_ILLEGAL_INSTRUCTION"},
        {FAKE_UNKNOWN, "CUDA_ERROR_UNKNOWN"},
    };
    *name = NULL;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        *name = NAMES[i].result == result ? NAMES[i].name : *name;
    }
    return *name != NULL ? CU_SUCCESS : FAKE_INVALID_VALUE;
}

CuResult cuDeviceGetCount(int *count) {
    FAKE_ENTER();
    *count = driver.visible.count;
    return CU_SUCCESS;
}

CuResult cuDeviceGet(int *device, int index) {
    FAKE_ENTER();
    if (index < 0 || (size_t)index >= driver.visible.count) {
        return FAKE_INVALID_DEVICE;
    }
    *device = driver.visible.items[index];
    return CU_SUCCESS;
}

CuResult cuDeviceGetName(char *name, int bytes, int device) {
    FAKE_ENTER();
    const char *usual = arena_format(&fake_arena, "Simulated GPU %d", device);
    Texts words = text_split(&fake_arena, plant_text("name", usual), '_');
    snprintf(name, bytes, "%s", text_join(&fake_arena, words, " "));
    return CU_SUCCESS;
}

/* Every byte is the planted `uuid` plus the device's number. */
CuResult cuDeviceGetUuid(unsigned char *uuid, int device) {
    FAKE_ENTER();
    memset(uuid, (int)plant_number("uuid", 0xa0) + device, CU_UUID_BYTES);
    return CU_SUCCESS;
}

CuResult cuDeviceGetUuid_v2(unsigned char *uuid, int device) {
    FAKE_ENTER();
    CuResult result = cuDeviceGetUuid(uuid, device);
    uuid[0] += (int)plant_number("mig", 0);
    return result;
}

static int block_shared_bytes(void) {
    return plant_number("shared_bytes", 227 * 1024);
}

static int sm_threads(void) {
    return (int)plant_number("sm_warps", 64) * WARP_THREADS;
}

CuResult cuDeviceGetAttribute(int *value, int attribute, int device) {
    FAKE_ENTER();
    (void)device;
    const int arch = plant_number("arch", 90);
    const int known[][2] = {
        {CU_ATTRIBUTE_CLOCK_KHZ, card_get()->clock_mhz * 1000},
        {CU_ATTRIBUTE_SM_COUNT, card_get()->sms.count},
        {CU_ATTRIBUTE_MEMORY_CLOCK_KHZ, plant_number("memory_clock_mhz", 2000) * 1000},
        {CU_ATTRIBUTE_BUS_WIDTH_BITS, plant_number("bus_width_bits", 2048)},
        {CU_ATTRIBUTE_L2_BYTES, plant_number("l2_bytes", 1 << 20)},
        {CU_ATTRIBUTE_MPS, plant_number("mps", 0)},
        {CU_ATTRIBUTE_MAJOR, arch / 10},
        {CU_ATTRIBUTE_MINOR, arch % 10},
        {CU_ATTRIBUTE_BLOCK_SHARED_BYTES, block_shared_bytes()},
        {CU_ATTRIBUTE_SM_THREADS, sm_threads()},
        {CU_ATTRIBUTE_SM_BLOCKS, 32},
        {CU_ATTRIBUTE_SM_REGISTERS, 1 << 16},
        {CU_ATTRIBUTE_SM_SHARED_BYTES, block_shared_bytes() + RESERVED_SHARED_BYTES},
        {CU_ATTRIBUTE_RESERVED_SHARED_BYTES, RESERVED_SHARED_BYTES},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i][0] == attribute) {
            *value = known[i][1];
            return CU_SUCCESS;
        }
    }
    return FAKE_INVALID_VALUE;
}

CuResult cuDevicePrimaryCtxRetain(CuContext **context, int device) {
    FAKE_ENTER();
    note("context", arena_format(&fake_arena, "%d", device));
    *context = &driver.context;
    tracing_context_created(*context);
    return CU_SUCCESS;
}

CuResult cuCtxSetCurrent(CuContext *context) {
    FAKE_ENTER();
    driver.current = context;
    return CU_SUCCESS;
}

CuResult cuCtxSynchronize(void) {
    FAKE_ENTER();
    tracing_synchronized();
    return CU_SUCCESS;
}

CuResult cuModuleLoadData(CuModule **module, const void *image) {
    FAKE_ENTER();
    *module = module_read(image);
    if (*module != NULL) {
        tracing_module_loaded(*module, image);
    }
    return *module != NULL ? CU_SUCCESS : FAKE_INVALID_IMAGE;
}

CuResult cuModuleUnload(CuModule *module) {
    CuResult result = driver_enter(__func__);
    module_free(module);
    return result;
}

CuResult cuModuleGetFunction(CuFunction **function, CuModule *module, const char *name) {
    FAKE_ENTER();
    for (size_t i = 0; i < module->functions.count; i++) {
        if (text_is(module->functions.items[i].name, name)) {
            *function = &module->functions.items[i];
            return CU_SUCCESS;
        }
    }
    return FAKE_NOT_FOUND;
}

CuResult cuModuleGetGlobal_v2(CuAddress *address, size_t *bytes, CuModule *module,
                              const char *name) {
    FAKE_ENTER();
    (void)name;
    if (module->constants == 0 &&
        cuMemAlloc_v2(&module->constants, module->constant_bytes) != CU_SUCCESS) {
        return FAKE_NOT_FOUND;
    }
    *address = module->constants;
    *bytes = module->constant_bytes;
    return CU_SUCCESS;
}

CuResult cuFuncGetAttribute(int *value, int attribute, CuFunction *function) {
    FAKE_ENTER();
    *value = function->static_shared_bytes;
    return attribute == CU_FUNCTION_STATIC_SHARED_BYTES ? CU_SUCCESS : FAKE_INVALID_VALUE;
}

CuResult cuFuncSetAttribute(CuFunction *function, int attribute, int value) {
    FAKE_ENTER();
    if (attribute != CU_FUNCTION_DYNAMIC_SHARED_LIMIT) {
        return CU_SUCCESS;
    }
    if (value < 0 || value > block_shared_bytes() - function->static_shared_bytes) {
        return FAKE_INVALID_VALUE;
    }
    function->dynamic_shared_limit = value;
    return CU_SUCCESS;
}

CuResult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CuFunction *function, int threads,
                                                     size_t shared_bytes) {
    FAKE_ENTER();
    size_t block_bytes = shared_bytes + function->static_shared_bytes + RESERVED_SHARED_BYTES;
    *blocks = fmin(fmin(sm_threads(), THREADS_BY_REGISTERS) / threads,
                   (double)(block_shared_bytes() + RESERVED_SHARED_BYTES) / block_bytes);
    return CU_SUCCESS;
}

/* As on a card, the launch succeeds and a fault or a hang shows in the calls after it. */
static void start(Launch *launch) {
    const char *name = launch->function->name;
    note("launch", name);
    driver.launches++;
    if (plant_text("launch_ms", NULL) != NULL) {
        usleep(plant_number("launch_ms", 0) * 1000);
    }
    if (plant_names("crash", name)) {
        abort();
    }
    driver.context.hung |= plant_names("hang", name);
    launch->dice = dice_for(name, launch->function->launches++);
    driver.context.fault = plant_names("fault", name) ? FAKE_ILLEGAL_ADDRESS : kernels_run(launch);
    if (launch->elapsed_ns > plant_number("watchdog_ms", INFINITY) * 1e6) {
        driver.context.fault = CU_ERROR_LAUNCH_TIMEOUT;
    }
    card_get()->now_ns += LAUNCH_NS + launch->elapsed_ns;
    tracing_launched(launch);
}

CuResult cuLaunchKernel(CuFunction *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CuStream *stream, void **parameters, void **extra) {
    FAKE_ENTER();
    (void)stream;
    size_t threads = (size_t)block_x * block_y * block_z;
    if (grid_x == 0 || grid_y == 0 || grid_z == 0 || threads == 0 || threads > MOST_BLOCK_THREADS ||
        shared_bytes > (unsigned)function->dynamic_shared_limit || extra != NULL) {
        return FAKE_INVALID_VALUE;
    }
    if (threads > (size_t)sm_threads() ||
        shared_bytes + function->static_shared_bytes > (size_t)block_shared_bytes()) {
        return CU_ERROR_LAUNCH_OUT_OF_RESOURCES;
    }
    start(&(Launch){.function = function,
                    .grid = {grid_x, grid_y, grid_z},
                    .block = {block_x, block_y, block_z},
                    .shared_bytes = shared_bytes,
                    .parameters = parameters});
    return CU_SUCCESS;
}

CuResult cuEventCreate(CuEvent **event, unsigned flags) {
    FAKE_ENTER();
    (void)flags;
    *event = NEW(&fake_arena, CuEvent, 1);
    return CU_SUCCESS;
}

static bool is_busy(void) {
    int period = plant_number("busy", 0);
    return period > 0 && ++driver.events % period == 0 &&
           driver.launches >= plant_number("busy.from", 0) &&
           driver.launches < plant_number("busy.until", INFINITY);
}

CuResult cuEventRecord(CuEvent *event, CuStream *stream) {
    FAKE_ENTER();
    (void)stream;
    event->ns = card_get()->now_ns;
    event->held_queries = is_busy() ? HELD_QUERIES : 0;
    return CU_SUCCESS;
}

CuResult cuEventQuery(CuEvent *event) {
    FAKE_ENTER();
    if (event->held_queries == 0) {
        return CU_SUCCESS;
    }
    event->held_queries--;
    usleep(HELD_QUERY_US);
    return CU_ERROR_NOT_READY;
}

CuResult cuEventElapsedTime(float *milliseconds, CuEvent *start_event, CuEvent *end_event) {
    FAKE_ENTER();
    *milliseconds = (end_event->ns - start_event->ns) / 1e6;
    return start_event->ns != 0 && end_event->ns != 0 ? CU_SUCCESS : FAKE_INVALID_VALUE;
}

CuResult cuEventDestroy_v2(CuEvent *event) {
    FAKE_ENTER();
    event->ns = 0;
    return CU_SUCCESS;
}
