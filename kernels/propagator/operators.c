#include "kernels/propagator/operators.h"

static double *numbers_at(const PropagatorSetup *setup, uint32_t place) {
    return (double *)setup->array[ARRAY_DOUBLES].data + place;
}

// A multiple of four numbers apart, for a GPU's widest loads.
uint32_t store_numbers(PropagatorSetup *setup, const void *numbers, size_t count) {
    GrowingArray *array = &setup->array[ARRAY_DOUBLES];
    uint32_t place = (uint32_t)(array->bytes / sizeof(double));
    void *room = array_grow(array, (count + 3) / 4 * 4 * sizeof(double));
    if (room && numbers)
        memcpy(room, numbers, count * sizeof(double));
    return place;
}

// No norm exceeds the largest sum of sizes along a row or a column.
Product store_matrix(PropagatorSetup *setup, int term) {
    const int levels = setup->problem.levels;
    const Amplitude *matrix = model_matrix(plan_model(setup->plan), term);
    Product product = {.matrix = store_numbers(setup, NULL, 2 * (size_t)(levels * levels))};
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    for (int i = 0; i < levels && !setup->array[ARRAY_DOUBLES].failed; i++) {
        double row = 0, column = 0;
        for (int j = 0; j < levels; j++) {
            Amplitude entry = matrix[i * levels + j], mirrored = matrix[j * levels + i];
            memcpy(numbers_at(setup, product.matrix) + 2 * (j * levels + i), &entry, sizeof entry);
            row += i == j ? 0 : hypot(entry.re, entry.im);
            column += i == j ? 0 : hypot(mirrored.re, mirrored.im);
        }
        Amplitude diagonal = matrix[i * levels + i];
        lowest = fmin(lowest, diagonal.re), highest = fmax(highest, diagonal.re);
        product.mixing = fmax(product.mixing, fmax(row, column));
        product.norm = fmax(product.norm, fmax(row, column) + hypot(diagonal.re, diagonal.im));
    }
    product.spread = highest - lowest;
    return product;
}

static bool is_zero(Amplitude a) {
    return a.re == 0 && a.im == 0;
}

uint32_t store_pattern(PropagatorSetup *setup, TermSum terms) {
    const int levels = setup->problem.levels;
    uint32_t place = (uint32_t)setup->array[ARRAY_PATTERNS].bytes;
    uint8_t *row = array_grow(&setup->array[ARRAY_PATTERNS], (size_t)levels * PATTERN_WIDTH);
    for (int i = 0; row && i < levels; i++, row += PATTERN_WIDTH)
        for (int j = 0; j < levels; j++) {
            bool used = false;
            for (int k = terms.first; k < terms.first + terms.count; k++) {
                const Amplitude *matrix = model_matrix(plan_model(setup->plan), k);
                used = used || !is_zero(matrix[i * levels + j]) || !is_zero(matrix[j * levels + i]);
            }
            if (used)
                row[++row[0]] = (uint8_t)j;
        }
    return place;
}

// Whether a real matrix is a multiple of another off the diagonal, to rounding.
static bool find_multiple(const double *matrix, const double *of, int levels, double *factor) {
    int largest = 1;
    for (int e = 0; e < levels * levels; e++)
        largest = e % (levels + 1) && fabs(of[2 * e]) > fabs(of[2 * largest]) ? e : largest;
    *factor = of[2 * largest] == 0 ? 0 : matrix[2 * largest] / of[2 * largest];
    for (int e = 0; e < levels * levels; e++)
        if (e % (levels + 1) && fabs(matrix[2 * e] - *factor * of[2 * e]) > 4e-16 * fabs(matrix[2 * e]))
            return false;
    return true;
}

static bool store_eigenbasis(PropagatorSetup *setup, uint32_t matrix, Error *error) {
    Problem *problem = &setup->problem;
    const int levels = problem->levels, padded = padded_levels(levels);
    problem->coupling_basis = store_numbers(setup, NULL, (size_t)padded * (size_t)levels);
    problem->coupling_inverse = store_numbers(setup, NULL, (size_t)padded * (size_t)levels);
    problem->coupling_values = store_numbers(setup, NULL, (size_t)levels);
    Amplitude *rest = calloc(2 * (size_t)(levels * levels), sizeof *rest);
    if (!rest || setup->array[ARRAY_DOUBLES].failed)
        return free(rest), error_out_of_memory(error);
    Amplitude *vectors = rest + levels * levels;
    for (int e = 0; e < levels * levels; e++)
        rest[e].re = e % (levels + 1) ? numbers_at(setup, matrix)[2 * e] : 0;
    hermitian_eigensystem(rest, levels, numbers_at(setup, problem->coupling_values), vectors);
    for (int i = 0; i < levels; i++)
        for (int k = 0; k < levels; k++)
            numbers_at(setup, problem->coupling_basis)[k * padded + i] =
                numbers_at(setup, problem->coupling_inverse)[i * padded + k] = vectors[i * levels + k].re;
    free(rest);
    return true;
}

// With two levels the coupling operator is X, and needs no basis.
bool find_coupling(PropagatorSetup *setup, Error *error) {
    Problem *problem = &setup->problem;
    const int levels = problem->levels, count = problem->hamiltonian.count;
    Product *product = (Product *)setup->array[ARRAY_PRODUCTS].data + problem->hamiltonian.first;
    int strongest = 0;
    setup->is_real = true;
    for (int p = 0; p < count; p++) {
        for (int e = 0; e < levels * levels; e++)
            setup->is_real = setup->is_real && numbers_at(setup, product[p].matrix)[2 * e + 1] == 0;
        strongest = product[p].mixing > product[strongest].mixing ? p : strongest;
    }
    if (!setup->is_real || count == 0 || product[strongest].mixing == 0)
        return true;
    const double pauli_x[] = {0, 0, 1, 0, 1, 0, 0, 0};
    uint32_t matrix =
        levels == 2 ? store_numbers(setup, pauli_x, COUNT_OF(pauli_x)) : product[strongest].matrix;
    if (setup->array[ARRAY_DOUBLES].failed)
        return error_out_of_memory(error);
    for (int p = 0; p < count; p++)
        if (!find_multiple(numbers_at(setup, product[p].matrix), numbers_at(setup, matrix), levels,
                           &product[p].coupling))
            return true;
    problem->has_one_coupling = true;
    return store_eigenbasis(setup, matrix, error);
}

// The eigenvalues of an observable that is one matrix with a plain number.
static bool range_of_matrix(PropagatorSetup *setup, Error *error) {
    const Model *model = plan_model(setup->plan);
    const Instruction *coefficient =
        model_instructions(model) + model_terms(model)[model->observable.first].coefficient;
    if (coefficient->operation != OPERATION_NUMBER)
        return true;
    size_t bytes = (size_t)(model->levels * model->levels) * sizeof(Amplitude);
    Amplitude *matrix = malloc(bytes);
    if (!matrix)
        return error_out_of_memory(error);
    double values[MAX_LEVELS];
    hermitian_eigensystem(memcpy(matrix, model_matrix(model, model->observable.first), bytes), model->levels,
                          values, NULL);
    free(matrix);
    double first = coefficient->number * values[0], last = coefficient->number * values[model->levels - 1];
    setup->problem.lowest = fmin(first, last), setup->problem.highest = fmax(first, last);
    return true;
}

bool find_range(PropagatorSetup *setup, Error *error) {
    Problem *problem = &setup->problem;
    const Plan *plan = setup->plan;
    const Model *model = plan_model(plan);
    problem->lowest = -problem->norm, problem->highest = problem->norm;
    if (problem->route == ROUTE_MODE && problem->quantity != FLOQUET_OBSERVABLE) {
        problem->lowest = problem->quantity == FLOQUET_QUASIENERGY ? -problem->norm : 0;
        problem->highest = problem->quantity == FLOQUET_LOSS ? HUGE_VAL : problem->norm;
    } else if (model->observed_eigenstate != NO_EIGENSTATE ||
               (plan->model == MODEL_QUBIT && model->observable.count > 1)) { // a population
        problem->lowest = 0;
    } else if (model->observable.count == 1) {
        return range_of_matrix(setup, error);
    }
    return true;
}
