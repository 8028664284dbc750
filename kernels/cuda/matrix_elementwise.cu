// Memory limits these kernels, so each thread keeps several 16-byte loads in flight.
#include "kernels/cuda/gpu.cuh"
#include "kernels/matrix/backend.h"

enum { THREADS = 128, PACKS_A_THREAD = 2, PACK_BYTES = 16 };

template <class Type, int COUNT> struct alignas(sizeof(Type) * COUNT) Pack { Type item[COUNT]; };

// Takes the elements in packs of WIDTH. The first block also does the few that fill no pack.
template <class Op, int WIDTH> static __global__ void __launch_bounds__(THREADS) apply(Elementwise call) {
    using In = typename Op::In;
    using Out = typename Op::Out;
    const In s = (In)call.scalar;
    const size_t packs = call.count / WIDTH;
    const size_t first = (size_t)blockIdx.x * THREADS * PACKS_A_THREAD + threadIdx.x;

    Pack<In, WIDTH> a[PACKS_A_THREAD], b[PACKS_A_THREAD];
#pragma unroll
    for (int p = 0; p < PACKS_A_THREAD; p++) {
        if (size_t i = first + p * THREADS; i < packs) {
            a[p] = ((const Pack<In, WIDTH> *)call.a)[i];
            b[p] = Op::INPUTS == 2 ? ((const Pack<In, WIDTH> *)call.b)[i] : a[p];
        }
    }
#pragma unroll
    for (int p = 0; p < PACKS_A_THREAD; p++) {
        if (size_t i = first + p * THREADS; i < packs) {
            Pack<Out, WIDTH> out;
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
                out.item[k] = Op::one(a[p].item[k], b[p].item[k], s);
            ((Pack<Out, WIDTH> *)call.out)[i] = out;
        }
    }
    if (size_t i = packs * WIDTH + first; i < call.count)
        ((Out *)call.out)[i] = Op::one(((const In *)call.a)[i], ((const In *)call.b)[i], s);
}

template <class Op, int WIDTH> static void launch_packs(const Elementwise &call, cudaStream_t stream) {
    size_t per_block = THREADS * PACKS_A_THREAD * WIDTH;
    apply<Op, WIDTH><<<(unsigned)((call.count + per_block - 1) / per_block), THREADS, 0, stream>>>(call);
}

template <class Op> static cudaError_t launch(const Elementwise &call, cudaStream_t stream) {
    if constexpr (Op::OPERATION == MATRIX_COPY) {
        return cudaMemcpyAsync(call.out, call.a, call.count, cudaMemcpyDeviceToDevice, stream);
    } else {
        if (((uintptr_t)call.a | (uintptr_t)call.b | (uintptr_t)call.out) % PACK_BYTES == 0)
            launch_packs<Op, PACK_BYTES / sizeof(typename Op::In)>(call, stream);
        else
            launch_packs<Op, 1>(call, stream);
        return cudaGetLastError();
    }
}

#define DEFINE_OP(name, op, element, inputs, InType, OutType, expression)                                    \
    struct name##_op {                                                                                       \
        using In = InType;                                                                                   \
        using Out = OutType;                                                                                 \
        static constexpr MatrixOp OPERATION = op;                                                            \
        static constexpr int INPUTS = inputs;                                                                \
        static __device__ Out one(In a, [[maybe_unused]] In b, [[maybe_unused]] In s) {                      \
            return (Out)(expression);                                                                        \
        }                                                                                                    \
    };
ELEMENTWISE_KERNELS(DEFINE_OP)

bool gpu_elementwise(Device *device, const Elementwise *call, Error *error) {
#define LAUNCHER(name, ...) launch<name##_op>,
    static cudaError_t (*const launchers[])(const Elementwise &,
                                            cudaStream_t) = {ELEMENTWISE_KERNELS(LAUNCHER)};
    return cuda_succeeded(launchers[call->kernel](*call, gpu_enter(device)->stream),
                          "starting a matrix operation", error);
}
