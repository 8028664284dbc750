#include "kernels/cpu/matrix_loops.h"
#include "kernels/matrix/backend.h"

// Waking a thread is worth it for about this much input.
enum { GRAIN_BYTES = 256 << 10 };

// The processor's own prefetching stops at the end of each page. An address past the matrix does no harm.
ALWAYS_INLINE void prefetch_ahead(const void *at) {
    __builtin_prefetch((const char *)at + 2048);
}

#define UNROLLED _Pragma("GCC unroll 4")

// A cache line of output at a time. The compiler vectorises a loop of fixed length into a local array
// without having to know that the matrices do not overlap.
#define DEFINE_KERNEL(name, op, element, inputs, In, Out, expression)                                        \
    ALWAYS_INLINE Out name##_one(In a, In b, In s) {                                                         \
        (void)b, (void)s;                                                                                    \
        return (Out)(expression);                                                                            \
    }                                                                                                        \
    ALWAYS_INLINE void name##_range(const Elementwise *call, size_t i, size_t end) {                         \
        typedef Out Line[LINE_BYTES / sizeof(Out)];                                                          \
        const In *a = call->a, *b = call->b, s = (In)call->scalar;                                           \
        __typeof__(Out) *out = call->out;                                                                    \
        bool streamed = call->count * sizeof(Out) >= STREAMED_BYTES && call->out != a && call->out != b;     \
        for (; i < end && (uintptr_t)(out + i) % LINE_BYTES; i++)                                            \
            out[i] = name##_one(a[i], b[i], s);                                                              \
        for (Line line; i + COUNT_OF(line) <= end; i += COUNT_OF(line)) {                                    \
            UNROLLED for (size_t k = 0; k < COUNT_OF(line); k++) {                                           \
                line[k] = name##_one(a[i + k], b[i + k], s);                                                 \
            }                                                                                                \
            for (size_t k = 0; streamed && k < COUNT_OF(line); k += LINE_BYTES / sizeof(In)) {               \
                prefetch_ahead(a + i + k);                                                                   \
                prefetch_ahead(b + i + k);                                                                   \
            }                                                                                                \
            store_lines(out + i, line, sizeof line, streamed);                                               \
        }                                                                                                    \
        for (; i < end; i++)                                                                                 \
            out[i] = name##_one(a[i], b[i], s);                                                              \
        finish_stores();                                                                                     \
    }                                                                                                        \
    DEFINE_LOOP(name, name##_range(context, first, end))
ELEMENTWISE_KERNELS(DEFINE_KERNEL)

bool cpu_elementwise(Device *device, const Elementwise *call, Error *error) {
#define ENTRY(name, op, element, inputs, In, ...) {&(name), GRAIN_BYTES / sizeof(In)},
    static const struct {
        const Loop *loop;
        size_t grain;
    } kernels[] = {ELEMENTWISE_KERNELS(ENTRY)};
    (void)error;
    loop_run(device, kernels[call->kernel].loop, call->count, kernels[call->kernel].grain, call);
    return true;
}
