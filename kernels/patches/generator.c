// The components are in an orthonormal basis: number a·levels + b is ρ_aa, or √2·Re ρ_ab for a < b, or √2·Im
// ρ_ab for a > b. So tr(AB) is the plain sum of products.
#include "kernels/patches/generator.h"

enum { MOST_TERMS = 256 };

typedef struct {
    Amplitude at[MOST_MAPPED_LEVELS][MOST_MAPPED_LEVELS];
} SmallMatrix;

typedef struct {
    PatchLayout *layout;
    const Problem *problem;
    int levels, size;
    GrowingArray matrices;         // for each term, size + 1 rows of `size`
    int kept[MOST_COMPONENTS + 1]; // the components that are reached, and then the integral
} Writer;

static Amplitude times_conjugate(Amplitude a, Amplitude b) {
    return (Amplitude){a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

static SmallMatrix matrix_of(const Writer *writer, const Product *product) {
    const Amplitude *entry =
        (const Amplitude *)((const double *)writer->problem->array[ARRAY_DOUBLES] + product->matrix);
    SmallMatrix matrix = {0};
    for (int e = 0; e < writer->size; e++)
        matrix.at[e % writer->levels][e / writer->levels] = entry[e];
    return matrix;
}

static SmallMatrix multiple_of_identity(Amplitude factor) {
    SmallMatrix matrix = {0};
    for (int i = 0; i < MOST_MAPPED_LEVELS; i++)
        matrix.at[i][i] = factor;
    return matrix;
}

// An entry's share in a component of the matrix's Hermitian part is Re(entry·conj(this)).
static Amplitude basis_entry(int a, int b, bool mirrored) {
    return a == b  ? (Amplitude){!mirrored, 0}
           : a < b ? (Amplitude){M_SQRT1_2, 0}
                   : (Amplitude){0, mirrored ? -M_SQRT1_2 : M_SQRT1_2};
}

static double component_of(const SmallMatrix *matrix, int a, int b) {
    return times_conjugate(matrix->at[a][b], basis_entry(a, b, false)).re +
           times_conjugate(matrix->at[b][a], basis_entry(a, b, true)).re;
}

// Adds the Hermitian part of ρ → left·ρ·right†.
static void add_sandwich(const Writer *writer, const SmallMatrix *left, const SmallMatrix *right,
                         double *matrix) {
    const int n = writer->levels;
    for (int column = 0; column < writer->size; column++) {
        SmallMatrix image = {0};
        for (int mirrored = 0; mirrored < 2; mirrored++) {
            const int k = mirrored ? column % n : column / n, l = mirrored ? column / n : column % n;
            const Amplitude weight = basis_entry(column / n, column % n, mirrored);
            for (int e = 0; e < writer->size; e++) {
                Amplitude entry = times_conjugate(times_conjugate(left->at[e / n][k], right->at[e % n][l]),
                                                  (Amplitude){weight.re, -weight.im});
                image.at[e / n][e % n].re += entry.re, image.at[e / n][e % n].im += entry.im;
            }
        }
        for (int row = 0; row < writer->size; row++)
            matrix[row * writer->size + column] += component_of(&image, row / n, row % n);
    }
}

static size_t matrix_doubles(const Writer *writer) {
    return (size_t)(writer->size + 1) * (size_t)writer->size;
}

// Returns its matrix, which is zero, or NULL.
static double *add_term(Writer *writer, GeneratorTerm term) {
    array_append(&writer->layout->array[PATCH_TERMS], &term, sizeof term);
    return ++writer->layout->system.terms <= MOST_TERMS
               ? array_grow(&writer->matrices, matrix_doubles(writer) * sizeof(double))
               : NULL;
}

// A wave function's components are its real parts and then its imaginary ones, which −iH mixes.
static bool add_schroedinger(Writer *writer) {
    const Problem *problem = writer->problem;
    const int n = writer->levels;
    for (int p = 0; p < problem->hamiltonian.count; p++) {
        const Product *product = problem_products(problem, problem->hamiltonian) + p;
        const Amplitude *entry =
            (const Amplitude *)((const double *)problem->array[ARRAY_DOUBLES] + product->matrix);
        double *matrix = add_term(writer, (GeneratorTerm){{problem->span, product->amplitude, -1, -1},
                                                          product->waveform,
                                                          product->norm * problem->energy_scale});
        if (!matrix)
            return false;
        for (int e = 0; e < n * n; e++) {
            double *upper = matrix + e % n * 2 * n + e / n, *lower = upper + 2 * n * n;
            upper[0] = lower[n] = problem->energy_scale * entry[e].im;
            upper[n] = problem->energy_scale * entry[e].re, lower[0] = -upper[n];
        }
    }
    return true;
}

// −i[H, ρ] is the Hermitian part of H·ρ·(2i)†.
static bool add_hamiltonian(Writer *writer) {
    const Problem *problem = writer->problem;
    const SmallMatrix right = multiple_of_identity((Amplitude){0, 2 * problem->energy_scale});
    for (int p = 0; p < problem->hamiltonian.count; p++) {
        const Product *product = problem_products(problem, problem->hamiltonian) + p;
        const SmallMatrix left = matrix_of(writer, product);
        const double spread = fmin(product->spread + 2 * product->mixing, 2 * product->norm);
        double *matrix = add_term(writer, (GeneratorTerm){{problem->span, product->amplitude, -1, -1},
                                                          product->waveform,
                                                          spread * problem->energy_scale});
        if (!matrix)
            return false;
        add_sandwich(writer, &left, &right, matrix);
    }
    return true;
}

// The Hermitian part of A·ρ·B† − B†·A·ρ, for two of a jump operator's terms.
static bool add_jump_pair(Writer *writer, int32_t rate, const Product *first, const Product *second) {
    const SmallMatrix a = matrix_of(writer, first), b = matrix_of(writer, second),
                      minus_one = multiple_of_identity((Amplitude){-1, 0});
    double *matrix =
        add_term(writer, (GeneratorTerm){{writer->problem->span, rate, first->amplitude, second->amplitude},
                                         NO_WAVEFORM,
                                         2 * first->norm * second->norm});
    if (!matrix || first->waveform != NO_WAVEFORM)
        return false;
    SmallMatrix loss = {0};
    for (int e = 0; e < writer->size; e++)
        for (int k = 0, i = e / writer->levels, j = e % writer->levels; k < writer->levels; k++) {
            Amplitude entry = times_conjugate(a.at[k][j], b.at[k][i]);
            loss.at[i][j].re += entry.re, loss.at[i][j].im += entry.im;
        }
    add_sandwich(writer, &a, &b, matrix);
    add_sandwich(writer, &loss, &minus_one, matrix);
    return true;
}

static bool is_ever_negative(const Problem *problem, int32_t amplitude) {
    const ParameterTable *table = (const ParameterTable *)problem->array[ARRAY_TABLES] + amplitude;
    for (uint32_t i = 0; i < table->count; i++)
        if (((const double *)problem->array[ARRAY_AMPLITUDES])[table->offset + i] < 0)
            return true;
    return false;
}

// A rate that is negative, or may turn so in time, is left to a solver that can say where.
static bool add_jumps(Writer *writer) {
    const Problem *problem = writer->problem;
    for (const BathChannel *jump = problem_channel(problem, 0);
         jump < problem_channel(problem, problem->jumps); jump++) {
        const Product *rate = problem_products(problem, jump->rate),
                      *terms = problem_products(problem, jump->sum);
        if (jump->rate.count != 1 || rate->waveform != NO_WAVEFORM ||
            is_ever_negative(problem, rate->amplitude))
            return false;
        for (int pair = 0; pair < jump->sum.count * jump->sum.count; pair++)
            if (!add_jump_pair(writer, rate->amplitude, terms + pair / jump->sum.count,
                               terms + pair % jump->sum.count))
                return false;
    }
    return true;
}

// `final` reads the observable only at the end, so there it must be the same everywhere.
static bool add_observable(Writer *writer, double *at_the_end) {
    const Problem *problem = writer->problem;
    for (int p = 0; p < problem->observable.count; p++) {
        const Product *product = problem_products(problem, problem->observable) + p;
        const SmallMatrix observable = matrix_of(writer, product);
        double *row = at_the_end, factor = 1 / problem->norm;
        if (problem->mode == MODE_FINAL) {
            if (product->waveform != NO_WAVEFORM ||
                ((const ParameterTable *)problem->array[ARRAY_TABLES])[product->amplitude].axes)
                return false;
            factor *= problem_amplitude(problem, product->amplitude, (PointIndex){{0}});
        } else {
            if (!(row = add_term(writer, (GeneratorTerm){{product->amplitude, -1, -1, -1},
                                                         product->waveform,
                                                         product->norm * factor})))
                return false;
            row += writer->size * writer->size;
        }
        for (int c = 0; c < writer->size; c++)
            row[c] += factor * component_of(&observable, c / writer->levels, c % writer->levels);
    }
    return true;
}

// A start that differs from point to point is only of use where it is forgotten, and then any component may
// count.
static bool find_start(const Writer *writer, double *start, bool *reached) {
    const Problem *problem = writer->problem;
    const Amplitude *state =
        (const Amplitude *)((const double *)problem->array[ARRAY_DOUBLES] + problem->initial_state);
    const bool is_state = problem->initial == INITIAL_STATE;
    SmallMatrix density = multiple_of_identity((Amplitude){1.0 / writer->levels, 0});
    for (int e = 0; is_state && e < writer->size; e++)
        density.at[e / writer->levels][e % writer->levels] =
            times_conjugate(state[e / writer->levels], state[e % writer->levels]);
    for (int c = 0; c < writer->size; c++) {
        start[c] = component_of(&density, c / writer->levels, c % writer->levels);
        reached[c] = start[c] != 0 || !is_state;
    }
    return is_state || problem->mode == MODE_STEADY;
}

static double term_entry(const Writer *writer, int term, int row, int column) {
    return ((const double *)writer->matrices
                .data)[(size_t)term * matrix_doubles(writer) + (size_t)(row * writer->size + column)];
}

static int keep_reached(Writer *writer, bool *reached) {
    int count = 0;
    for (int c = 0; c < writer->size; c++)
        if (reached[c])
            writer->kept[count++] = c;
    for (int done = 0; done < count; done++)
        for (int row = 0; row < writer->size; row++)
            for (int t = 0; t < writer->layout->system.terms && !reached[row]; t++)
                if (term_entry(writer, t, row, writer->kept[done]) != 0)
                    reached[writer->kept[count++] = row] = true;
    writer->kept[count] = writer->size;
    return count;
}

// The row's length with waveforms counts for more than that without.
static int row_length(const Writer *writer, int count, int row) {
    int length = 0;
    for (int c = 0; c < count; c++) {
        bool has[2] = {false, false};
        for (int t = 0; t < writer->layout->system.terms; t++)
            has[layout_terms(writer->layout)[t].waveform != NO_WAVEFORM] |=
                term_entry(writer, t, row, writer->kept[c]) != 0;
        length += has[0] + has[1] * MOST_COMPONENTS;
    }
    return length;
}

// Rows that are alike share a band, which then needs little padding.
static void sort_components(Writer *writer, int count) {
    int length[MOST_COMPONENTS];
    for (int i = 0; i < count; i++)
        length[writer->kept[i]] = row_length(writer, count, writer->kept[i]);
    for (int i = 1; i < count; i++) {
        int component = writer->kept[i], place = i;
        for (; place > 0 && length[writer->kept[place - 1]] < length[component]; place--)
            writer->kept[place] = writer->kept[place - 1];
        writer->kept[place] = component;
    }
}

// Moves `column` on to a row's next entry, and gives its size in each term. False, with zeros, where there is
// none.
static bool next_entry(const Writer *writer, int row, int32_t waveform, int *column, double *sizes) {
    const PatchSystem *system = &writer->layout->system;
    memset(sizes, 0, (size_t)system->terms * sizeof *sizes);
    for (bool found = false; row <= system->components && ++*column < system->components;) {
        for (int t = 0; t < system->terms; t++)
            if (layout_terms(writer->layout)[t].waveform == waveform)
                found |= (sizes[t] = term_entry(writer, t, writer->kept[row], writer->kept[*column])) != 0;
        if (found)
            return true;
    }
    return false;
}

static void write_block(const Writer *writer, int first_row, int32_t waveform) {
    PatchLayout *layout = writer->layout;
    PatchSystem *system = &layout->system;
    const int first = system->entries;
    int column[BAND] = {-1, -1, -1, -1};
    for (;; system->entries += BAND) {
        double sizes[BAND][MOST_TERMS];
        int32_t place[BAND], found = 0;
        for (int r = 0; r < BAND; r++)
            place[r] = next_entry(writer, first_row + r, waveform, &column[r], sizes[r])
                           ? (found++, column[r] * STRIP)
                           : 0;
        if (!found)
            break;
        array_append(&layout->array[PATCH_COLUMNS], place, sizeof place);
        for (int r = 0; r < BAND; r++)
            array_append(&layout->array[PATCH_ENTRIES], sizes[r], (size_t)system->terms * sizeof(double));
    }
    if (waveform != NO_WAVEFORM && system->entries == first)
        return;
    array_append(&layout->array[PATCH_BLOCKS], &(GeneratorBlock){waveform, system->entries},
                 sizeof(GeneratorBlock));
    system->blocks++, system->varying_blocks += waveform != NO_WAVEFORM;
}

static void write_vectors(const Writer *writer, const double *start, const double *observable) {
    const PatchSystem *system = &writer->layout->system;
    double *vectors = array_grow(&writer->layout->array[PATCH_VECTORS],
                                 STATE_VECTORS * (size_t)system->width * sizeof(double));
    for (int i = 0; vectors && i < system->components; i++) {
        const int c = writer->kept[i];
        vectors[VECTOR_START * system->width + i] = start[c];
        vectors[VECTOR_TRACE * system->width + i] = c % (writer->levels + 1) == 0;
        vectors[VECTOR_OBSERVABLE * system->width + i] = observable[c];
        vectors[VECTOR_TOP * system->width + i] = c == writer->size - 1;
    }
}

static void write_blocks(const Writer *writer, int components) {
    PatchSystem *system = &writer->layout->system;
    system->components = components, system->width = (components + STRIP - 1) / STRIP * STRIP;
    for (int row = 0; row <= components; row += BAND) {
        array_append(&writer->layout->array[PATCH_BANDS],
                     &(GeneratorBand){system->blocks, system->entries, system->varying_blocks},
                     sizeof(GeneratorBand));
        for (int waveform = system->waveforms - 1; waveform >= NO_WAVEFORM; waveform--)
            write_block(writer, row, waveform);
    }
}

static bool has_terms(const Writer *writer) {
    return writer->layout->system.terms > 0 && !writer->layout->array[PATCH_TERMS].failed;
}

static bool write_for_density(Writer *writer) {
    double start[MOST_COMPONENTS], observable[MOST_COMPONENTS] = {0};
    bool reached[MOST_COMPONENTS];
    writer->size = writer->levels * writer->levels;
    if (!find_start(writer, start, reached) || !add_hamiltonian(writer) || !add_jumps(writer) ||
        !add_observable(writer, observable) || !has_terms(writer))
        return false;
    const int components = keep_reached(writer, reached);
    sort_components(writer, components);
    write_blocks(writer, components);
    write_vectors(writer, start, observable);
    return true;
}

static bool write_for_wave_function(Writer *writer) {
    writer->size = 2 * writer->levels;
    for (int c = 0; c <= writer->size; c++)
        writer->kept[c] = c;
    if (!add_schroedinger(writer) || !has_terms(writer))
        return false;
    write_blocks(writer, writer->size);
    return true;
}

bool write_generator(PatchLayout *layout) {
    const Problem *problem = &layout->setup->problem;
    Writer writer = {.layout = layout, .problem = problem, .levels = problem->levels};
    const bool written =
        problem->mode == MODE_FLOQUET ? write_for_wave_function(&writer) : write_for_density(&writer);
    free(writer.matrices.data);
    return written;
}
