// The master equation, a point a thread.
#pragma once

#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/qubit/knots.h"

// Warps that start together run the same code together, and miss the instruction cache less. Shared memory
// allows no more spans.
enum { MASTER_THREADS = 128, SPANS_A_BLOCK = BY_PRECISION(8, 4), SPAN_THREADS = SPANS_A_BLOCK * SPAN_NODES };

// Returns the error that counts.
LANEWISE real store_answer(const QubitLaunch &launch, uint32_t index, Answer answer) {
    if (postpone_misses(&launch.program, &answer))
        launch.report->postponed = true;
    ((double *)launch.cells)[index] = answer.value;
    return answer.error;
}

template <DampingForm form, bool steady>
static __global__ void __launch_bounds__(MASTER_THREADS, BY_PRECISION(form == FORM_ALIGNED ? 4 : 3, 2))
    master_kernel(const __grid_constant__ QubitLaunch launch) {
    uint32_t index = blockIdx.x * MASTER_THREADS + threadIdx.x;
    if (index >= launch.tile.count ||
        (launch.program.is_second_pass && !isnan(((double *)launch.cells)[index])))
        return;
    Point point = load_points(&launch.program, &launch.tile, &index);
    report_error(launch,
                 (float)store_answer(launch, index, solve_alone(&launch.program, &point, form, steady)));
}

// Half a warp takes a span: first a node a thread, and then a point.
template <DampingForm form, bool steady, bool durations = false>
static __global__ void __launch_bounds__(SPAN_THREADS, BY_PRECISION(form == FORM_ALIGNED ? 4 : 3, 4))
    span_kernel(const __grid_constant__ QubitLaunch launch) {
    __shared__ Nodes nodes[SPANS_A_BLOCK][steady ? 1 : durations ? (int)KNOT_SETS : (int)LEGS];
    __shared__ NodeErrors node_errors[SPANS_A_BLOCK];
    const Program *program = &launch.program;
    Nodes *legs = nodes[threadIdx.x / SPAN_NODES];
    NodeErrors *errors = &node_errors[threadIdx.x / SPAN_NODES];
    uint32_t number = blockIdx.x * SPANS_A_BLOCK + threadIdx.x / SPAN_NODES,
             thread = threadIdx.x % SPAN_NODES;
    SpanPart part = {};
    if (number < spans_of_tile(program, &launch.tile))
        part = span_part(program, &launch.tile, number);
    Span span;
    if (part.count)
        span = span_holding(program, part.first);
    for (bool wanted = part.count; __any_sync(WHOLE_WARP, wanted);) {
        if (wanted && durations)
            integrate_knots(program, &span, form, thread, legs, errors);
        else if (wanted)
            integrate_nodes(program, &span, form, steady, thread, legs, errors);
        __syncwarp();
        wanted =
            wanted &&
            !span_accepts(program, &span, errors,
                          durations ? MapErrors{} : interpolation_excess(program, &span, legs, form, steady));
        __syncwarp();
    }
    real error = 0;
    for (uint32_t at = thread; at < part.count; at += SPAN_NODES) {
        Answer answer =
            durations ? solve_from_knots(program, &span, legs, &part, launch.tile.x_step, at, form)
                      : solve_in_span(program, &span, legs, &part, launch.tile.x_step, at, form, steady);
        error = real_max(error, store_answer(launch, part.index + at, answer));
    }
    report_error(launch, (float)error);
}

static void launch_master(const QubitLaunch &launch, cudaStream_t stream) {
    void (*const by_point[FORMS][2])(QubitLaunch) = {
        {master_kernel<FORM_ALIGNED, false>, master_kernel<FORM_ALIGNED, true>},
        {master_kernel<FORM_TILTED, false>, master_kernel<FORM_TILTED, true>},
        {master_kernel<FORM_MOVING, false>, master_kernel<FORM_MOVING, true>}};
    void (*const by_span[FORMS][2])(QubitLaunch) = {
        {span_kernel<FORM_ALIGNED, false>, span_kernel<FORM_ALIGNED, true>},
        {span_kernel<FORM_TILTED, false>, span_kernel<FORM_TILTED, true>},
        {span_kernel<FORM_MOVING, false>, span_kernel<FORM_MOVING, true>}};
    void (*const by_knots[FORMS])(QubitLaunch) = {span_kernel<FORM_ALIGNED, false, true>,
                                                  span_kernel<FORM_TILTED, false, true>,
                                                  span_kernel<FORM_MOVING, false, true>};
    const Program &program = launch.program;
    bool steady = program.mode == MODE_STEADY;
    if (program.span_points) {
        uint32_t blocks = (spans_of_tile(&program, &launch.tile) + SPANS_A_BLOCK - 1) / SPANS_A_BLOCK;
        auto kernel = spans_are_durations(&program) ? by_knots[program.form] : by_span[program.form][steady];
        kernel<<<blocks, SPAN_THREADS, 0, stream>>>(launch);
    } else {
        uint32_t blocks = (launch.tile.count + MASTER_THREADS - 1) / MASTER_THREADS;
        by_point[program.form][steady]<<<blocks, MASTER_THREADS, 0, stream>>>(launch);
    }
}
