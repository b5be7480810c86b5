// Calls a classic kernel, which gen/classic/ has made a lambda. Each pointer gets a slice of
// `memory`, and every number is an opaque 3: a count of turns that warms the caches, and a mask that
// names block 0.

// Stands before the lambda, so that the kernel sees itself as that block.
#define CLASSIC_BLOCK(number) \
    [[maybe_unused]] const uint3 blockIdx = {number, 0, 0}, gridDim = {number + 1, 1, 1};

// Gives an argument a value of the probe file's. Its parameter has been renamed.
#define CLASSIC_SET(name, value) \
    decltype(classic_unset_##name) name = opaque((decltype(classic_unset_##name))(value));

// Code between these two runs once: the first follows TIMED_BEGIN, and TIMED_END follows the second.
#define CLASSIC_LEAVE_LOOP \
    } while (false);
#define CLASSIC_EMPTY_LOOP \
    do { \
        frame.left = 1;

// abs(abs(x)) folds, even through volatile asm. It stays when x is widened and narrowed first, and
// those two conversions leave no instruction.
static __device__ __forceinline__ int classic_abs(int x) {
    int y;
    asm volatile("{.reg .u64 w; .reg .u32 t; cvt.u64.u32 w, %1; cvt.u32.u64 t, w; abs.s32 %0, t;}"
                 : "=r"(y)
                 : "r"(x));
    return y;
}

template <typename T> static __device__ __forceinline__ auto classic_abs(T x) { return abs(x); }

// Logic, min and max fold too, unless each copy has a guard. Other types get the plain operation.
#define CLASSIC_GUARDED(operation, constraint) \
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p " operation " %0, %0, %1;}" \
                 : "+" constraint(x) \
                 : constraint(y), "r"(guard))
#define CLASSIC_OVERLOAD(name, T, operation, constraint) \
    static __device__ __forceinline__ void name(T &x, T y, unsigned guard) { \
        CLASSIC_GUARDED(operation, constraint); \
    }
#define CLASSIC_UPDATE(name, plain, if_signed, if_unsigned) \
    template <typename T, typename U> \
    static __device__ __forceinline__ void name(T &x, U y, unsigned) { x = plain; } \
    CLASSIC_OVERLOAD(name, int, if_signed, "r") \
    CLASSIC_OVERLOAD(name, unsigned, if_unsigned, "r")

CLASSIC_UPDATE(classic_and, x & y, "and.b32", "and.b32")
CLASSIC_UPDATE(classic_or, x | y, "or.b32", "or.b32")
CLASSIC_UPDATE(classic_xor, x ^ y, "xor.b32", "xor.b32")
CLASSIC_UPDATE(classic_min, min(x, y), "min.s32", "min.u32")
CLASSIC_UPDATE(classic_max, max(x, y), "max.s32", "max.u32")
CLASSIC_OVERLOAD(classic_min, float, "min.f32", "f")
CLASSIC_OVERLOAD(classic_max, float, "max.f32", "f")

// A result that the next turn overwrites unread would be worked out once, after the loop, with all
// that leads to it. So the loop's test reads it. That test is never true, as the compiler cannot
// know. CLASSIC_TEST ends the marked loop, and leaves TIMED_END one turn of an empty one.
#define CLASSIC_BEFORE_LOOP \
    const unsigned classic_zero = opaque(0u); \
    bool classic_ends;
#define CLASSIC_READ(value) (classic_bits(value) < classic_zero)
#define CLASSIC_TEST \
    } while ((--frame.left != 0) & !classic_ends); \
    CLASSIC_EMPTY_LOOP

static __device__ __forceinline__ unsigned classic_bits(int x) { return x; }
static __device__ __forceinline__ unsigned classic_bits(unsigned x) { return x; }
template <typename T> static __device__ __forceinline__ unsigned classic_bits(T) { return ~0u; }

// gen/classic/suite.py asks for room for these.
enum { CLASSIC_SLICES = 32, CLASSIC_SLICE_BYTES = 1 << 20 };

template <typename T> struct ClassicArgument;

// Becomes whichever number or pointer comes next in a struct.
struct ClassicMember {
    void *slot;
    char *&slice;
    template <typename T, typename = std::enable_if_t<std::is_scalar<T>::value>>
    __device__ __forceinline__ operator T() const { return ClassicArgument<T>::make(slot, slice); }
};

// The list grows while the struct has room for one more.
template <typename T, typename... Members>
static __device__ __forceinline__ T classic_struct(long, ClassicMember, Members... members) {
    return T{members...};
}
template <typename T, typename... Members, typename = std::enable_if_t<sizeof...(Members) < CLASSIC_SLICES>>
static __device__ __forceinline__ auto classic_struct(int, ClassicMember next, Members... members)
    -> decltype(T{members..., next}) {
    return classic_struct<T>(0, next, members..., next);
}

template <typename T> struct ClassicArgument {
    static __device__ __forceinline__ T make(void *slot, char *&slice) {
        if constexpr (std::is_scalar<T>::value) {
            return frame_opaque(slot, T(3));
        } else if constexpr (std::is_empty<T>::value) { // the next case would crash nvcc 13.0
            return T{};
        } else if constexpr (__is_aggregate(T)) { // std::is_aggregate needs C++17
            return classic_struct<T>(0, ClassicMember{slot, slice});
        } else { // such as __half2, whose members are its own affair
            union Words { unsigned words[(sizeof(T) + 3) / 4]; T value; __device__ Words() {} } both;
            for (unsigned &word : both.words) word = frame_opaque(slot, 3u);
            return both.value;
        }
    }
};

// The address is opaque too, or the compiler might work it out between the clock reads.
template <typename T> struct ClassicArgument<T *> {
    static __device__ __forceinline__ T *make(void *slot, char *&slice) {
        const size_t address = frame_opaque(slot, __cvta_generic_to_global(slice));
        slice += CLASSIC_SLICE_BYTES;
        return (T *)__cvta_global_to_generic(address);
    }
};

// A chase through zeros would fault, so the first pointer of an array leads to itself.
template <typename T> struct ClassicArgument<T **> {
    static __device__ __forceinline__ T **make(void *slot, char *&slice) {
        *(char *volatile *)slice = slice;
        return (T **)ClassicArgument<char *>::make(slot, slice);
    }
};

template <typename Use, typename Kernel, typename... T>
static __device__ __forceinline__ void classic_apply(Frame &frame, char *slice, Use &use,
                                                     void (Kernel::*)(T...) const) {
    static_assert(sizeof...(T) <= CLASSIC_SLICES, "a classic kernel has at most 32 parameters");
    use(ClassicArgument<T>::make(frame.slot, slice)...);
}

// Often only one thread reads the clock. The record of the first that did stands for the warp.
template <typename Kernel>
static __device__ __forceinline__ void classic_call(Frame &frame, void *memory, Kernel kernel) {
    Record &record = frame.record;
    record.cycles = 0; // or every lane would still hold the last pass's
    classic_apply(frame, (char *)memory, kernel, &Kernel::operator());
    const int lane = __ffs(__ballot_sync(~0u, record.cycles != 0)) - 1;
    record.start_cycle = __shfl_sync(~0u, record.start_cycle, lane);
    record.cycles = __shfl_sync(~0u, record.cycles, lane);
    record.start_ns = __shfl_sync(~0u, record.start_ns, lane);
    record.end_ns = __shfl_sync(~0u, record.end_ns, lane);
}

// An aggressor calls the whole kernel in each iteration, and the compiler must keep every call.
template <typename Kernel>
static __device__ __forceinline__ void classic_disturb(Frame &frame, void *memory, Kernel kernel) {
    auto again = [&](auto... arguments) {
        UNTIMED_BEGIN
        kernel(arguments...);
        asm volatile("" ::: "memory");
        UNTIMED_END
    };
    classic_apply(frame, (char *)memory, again, &Kernel::operator());
}
