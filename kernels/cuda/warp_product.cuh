// A warp's product of an 8 × 4 and a 4 × 8 matrix of doubles, which tensor cores do in one instruction.
// A quad is four threads. Each holds left[quad][rank], right[rank][quad], sum[quad][2·rank] and the entry
// after it.
#pragma once

enum { WARP_THREADS = 32, PRODUCT_SIDE = 8, PRODUCT_DEPTH = 4 };

static __device__ inline int quad_in_warp() {
    return threadIdx.x % WARP_THREADS / PRODUCT_DEPTH;
}

static __device__ inline int rank_in_quad() {
    return threadIdx.x % PRODUCT_DEPTH;
}

static __device__ inline void add_product(double2 &sum, double left, double right) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sum.x), "+d"(sum.y)
                 : "d"(left), "d"(right));
#else
    for (int k = 0; k < PRODUCT_DEPTH; k++) {
        const double factor = __shfl_sync(~0u, left, k, PRODUCT_DEPTH);
        sum.x += factor * __shfl_sync(~0u, right, 2 * rank_in_quad() * PRODUCT_DEPTH + k);
        sum.y += factor * __shfl_sync(~0u, right, (2 * rank_in_quad() + 1) * PRODUCT_DEPTH + k);
    }
#endif
}

// sum += left·rightᵀ, for 8 × 8 matrices that are all held as the sum is.
static __device__ inline void add_product_with_transpose(double2 &sum, double2 left, double2 right) {
    add_product(sum, left.x, right.x);
    add_product(sum, left.y, right.y);
}
