#include "kernels/matrix/backend.h"

size_t element_bytes(Element element) {
    static const size_t bytes[] = {[ELEMENT_WORD8] = 1,  [ELEMENT_WORD16] = 2, [ELEMENT_WORD32] = 4,
                                   [ELEMENT_WORD64] = 8, [ELEMENT_FLOAT] = 4,  [ELEMENT_DOUBLE] = 8};
    return bytes[element];
}

int matrix_input_count(MatrixOp op) {
    return op == MATRIX_MULTIPLY || op == MATRIX_ADD || op == MATRIX_SUBTRACT || op == MATRIX_OR ? 2 : 1;
}

size_t matrix_input_bytes(const MatrixWork *work) {
    return work->rows * work->columns * element_bytes(work->element);
}

size_t matrix_output_bytes(const MatrixWork *work) {
    return work->op == MATRIX_THRESHOLD ? work->rows * work->columns : matrix_input_bytes(work);
}

static bool apply_elementwise(Device *device, const MatrixWork *work, Elementwise call, Error *error) {
#define KEY(name, op, element, ...) {op, element},
    static const struct {
        MatrixOp op;
        Element element;
    } kernels[] = {ELEMENTWISE_KERNELS(KEY)};
#undef KEY
    size_t alignment = matrix_input_bytes(work) | (uintptr_t)call.a | (uintptr_t)call.b | (uintptr_t)call.out;
    for (call.kernel = 0; call.kernel < (int)COUNT_OF(kernels); call.kernel++) {
        Element element = kernels[call.kernel].element;
        bool suits =
            element <= ELEMENT_WORD32 ? alignment % element_bytes(element) == 0 : element == work->element;
        if (kernels[call.kernel].op == work->op && suits) {
            call.count = matrix_input_bytes(work) / element_bytes(element);
            return ON_DEVICE(device, cpu_elementwise, gpu_elementwise)(device, &call, error);
        }
    }
    return error_set(error, STATUS_FAILED, "no kernel does this operation on this type of number");
}

bool matrix_apply(Device *device, const MatrixWork *work, const void *a, const void *b, void *out,
                  Error *error) {
    if (work->rows == 0 || work->columns == 0)
        return true;
    MatrixWork plain = *work;
    if (work->op == MATRIX_TRANSPOSE) {
        Transpose call = {a, out, work->rows, work->columns, element_bytes(work->element)};
        if (work->rows > 1 && work->columns > 1)
            return ON_DEVICE(device, cpu_transpose, gpu_transpose)(device, &call, error);
        plain.op = MATRIX_COPY;
    }
    Elementwise call = {.a = a, .b = matrix_input_count(work->op) == 2 ? b : a, .out = out};
    call.scalar = work->scalar;
    return apply_elementwise(device, &plain, call, error);
}

static bool upload(Device *device, const void *from, size_t bytes, void **to, Error *error) {
    *to = device_allocate(device, bytes, error);
    return *to && device_copy(device, *to, from, bytes, error);
}

bool matrix_apply_on_host_memory(Device *device, const MatrixWork *work, const void *a, const void *b,
                                 void *out, Error *error) {
    if (device->info.gpu == HOST_MEMORY)
        return matrix_apply(device, work, a, b, out, error);
    size_t in_bytes = matrix_input_bytes(work), out_bytes = matrix_output_bytes(work);
    void *gpu_a = NULL, *gpu_b = NULL, *gpu_out = device_allocate(device, out_bytes, error);
    bool done = gpu_out && upload(device, a, in_bytes, &gpu_a, error) &&
                (matrix_input_count(work->op) == 1 || upload(device, b, in_bytes, &gpu_b, error)) &&
                matrix_apply(device, work, gpu_a, gpu_b, gpu_out, error) &&
                device_copy(device, out, gpu_out, out_bytes, error);
    device_free(device, gpu_a);
    device_free(device, gpu_b);
    device_free(device, gpu_out);
    return done;
}
