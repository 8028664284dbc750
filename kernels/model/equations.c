// Lindblad's equation, or Schrödinger's with the loss −½L†L, as dx/dt = Σₖ cₖ(t)·Aₖ·x. The cₖ are the
// coefficients and the rates, and x holds real numbers: ρ's populations and then Re ρᵢⱼ, Im ρᵢⱼ for i > j, or
// Re ψᵢ, Im ψᵢ. The diagonal of H is left out of the Aₖ, since the steps turn by its phases exactly.
#include "kernels/model/equations.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/model/small_operator.h"

// While the equations are built, the state has all its components, and each term's matrix is dense.
typedef struct {
    Equations *equations;
    const Plan *plan;
    bool master;
    int levels, full;               // the components before any is dropped
    LevelPair pair[MAX_COMPONENTS]; // each component's levels
    int kept[MAX_COMPONENTS + 1];   // the component that each row of the equations stands for
    double *dense; // [row][column][term], with a row and a term for the observable's integral
} Builder;

static double *dense_entry(const Builder *builder, int row, int column) {
    return builder->dense +
           (size_t)(row * builder->full + column) * (size_t)(builder->equations->form.terms + 1);
}

static Operator operator_of_term(const Model *model, int term) {
    return operator_of_matrix(model_matrix(model, term), model->levels);
}

static Operator operator_of_effect(const Model *model, const TermEffect *effect) {
    return operator_of_term(model, effect->is_jump ? model->jump[effect->source - FIRST_RATE].sum.first
                                                   : effect->source);
}

static int first_coherence(const Builder *builder) {
    return builder->master ? builder->levels : 0;
}

static bool is_imaginary(const Builder *builder, int component) {
    return component >= first_coherence(builder) && (component - first_coherence(builder)) % 2;
}

// An amplitude stands in column 0 of a matrix, so that it turns like a coherence with level 0.
static void list_components(Builder *builder) {
    for (int i = 0; i < first_coherence(builder); i++)
        builder->pair[builder->full++] = (LevelPair){(uint8_t)i, (uint8_t)i};
    for (int i = 0; i < builder->levels; i++)
        for (int j = 0; j < (builder->master ? i : 1); j++)
            for (int part = 0; part < 2; part++)
                builder->pair[builder->full++] = (LevelPair){(uint8_t)i, (uint8_t)j};
}

// The state with that component 1: |i⟩⟨i|, |i⟩⟨j| + |j⟩⟨i| or i|i⟩⟨j| − i|j⟩⟨i|; for jumps, |i⟩ or i|i⟩.
static Operator basis_state(const Builder *builder, int component) {
    LevelPair pair = builder->pair[component];
    double imaginary = is_imaginary(builder, component);
    Operator state = {0};
    if (builder->master)
        state.at[pair.lower][pair.upper] = (Amplitude){1 - imaginary, -imaginary};
    state.at[pair.upper][pair.lower] = (Amplitude){1 - imaginary, imaginary};
    return state;
}

static double component_of(const Builder *builder, const Operator *state, int component) {
    Amplitude entry = state->at[builder->pair[component].upper][builder->pair[component].lower];
    return is_imaginary(builder, component) ? entry.im : entry.re;
}

static void find_number(const Instruction *instructions, int root, TermEffect *effect) {
    bool negated = instructions[root].operation == OPERATION_NEGATE;
    const Instruction *size = &instructions[negated ? instructions[root].left : root];
    effect->is_number = size->operation == OPERATION_NUMBER;
    effect->number = negated ? -size->number : size->number;
}

// Varying terms come first, then constant ones, then the corners in the order in which they nest.
static void list_outputs(Equations *equations) {
    const Model *model = equations->model;
    const Instruction *instructions = model_instructions(model);
    ModelForm *form = &equations->form;
    for (int varying = 1; varying >= 0; varying--) {
        form->varying = form->outputs;
        for (int k = 0; k < model->hamiltonian.count + model->jumps; k++) {
            int source = k < model->hamiltonian.count ? k : FIRST_RATE + k - model->hamiltonian.count;
            int32_t root = model_root(model, source);
            if ((instructions[root].follows != 0) == varying) {
                form->effect[form->outputs] = (TermEffect){.source = source, .is_jump = source >= FIRST_RATE};
                find_number(instructions, root, &form->effect[form->outputs]);
                equations->output[form->outputs++] = root;
            }
        }
    }
    form->terms = form->outputs;
    for (int i = 0; i < model->instructions; i++)
        if (instructions[i].corner != NO_INSTRUCTION) {
            form->effect[form->outputs].source = instructions[i].term;
            equations->output[form->outputs++] = instructions[i].corner;
        }
    form->curves = form->varying + form->outputs - form->terms;
}

// Returns G = −i·(H − diag H), where the term adds G·ψ to dψ/dt. The spread and the mixing are the widths of
// the spectra of the two parts.
static Operator weigh_hamiltonian(const Operator *matrix, int levels, double energy_scale,
                                  TermEffect *effect) {
    Operator rest = *matrix, generator = {0};
    double lowest = HUGE_VAL, highest = -HUGE_VAL, eigenvalues[MAX_SPARSE_LEVELS];
    for (int i = 0; i < levels; i++) {
        effect->energy[i] = energy_scale * matrix->at[i][i].re;
        lowest = fmin(lowest, effect->energy[i]), highest = fmax(highest, effect->energy[i]);
        rest.at[i][i] = (Amplitude){0, 0};
    }
    operator_eigenvalues(&rest, levels, eigenvalues);
    effect->spread = highest - lowest;
    effect->mixing = energy_scale * (eigenvalues[levels - 1] - eigenvalues[0]);
    operator_add(&generator, (Amplitude){0, -energy_scale}, &rest, levels);
    return generator;
}

// Returns G = −½L†L. Level i flows out at (L†L)ᵢᵢ − |Lᵢᵢ|², and ρᵢⱼ decays at
// ½(L†L)ᵢᵢ + ½(L†L)ⱼⱼ − Re(Lᵢᵢ·Lⱼⱼ*). The mixing is the largest of those decays and ‖L†L‖.
static Operator weigh_jump(const Operator *matrix, int levels, TermEffect *effect) {
    Operator adjoint = operator_adjoint(matrix, levels), loss = operator_product(&adjoint, matrix, levels);
    double eigenvalues[MAX_SPARSE_LEVELS];
    operator_eigenvalues(&loss, levels, eigenvalues);
    effect->mixing = eigenvalues[levels - 1];
    for (int i = 0, pair = 0; i < levels; i++) {
        Amplitude a = matrix->at[i][i];
        effect->outflow[i] = fmax(loss.at[i][i].re - (a.re * a.re + a.im * a.im), 0);
        for (int j = 0; j < i; j++, pair++) {
            Amplitude b = matrix->at[j][j];
            effect->decay[pair] = (loss.at[i][i].re + loss.at[j][j].re) / 2 - (a.re * b.re + a.im * b.im);
            effect->mixing = fmax(effect->mixing, effect->decay[pair]);
        }
    }
    Operator generator = {0};
    operator_add(&generator, (Amplitude){-0.5, 0}, &loss, levels);
    return generator;
}

// dρ/dt = Gρ + ρG† + LρL†
static Operator rate_of_change(const Builder *builder, const Operator *generator, const Operator *jump,
                               const Operator *state) {
    const Amplitude one = {1, 0};
    int levels = builder->levels;
    Operator change = operator_product(generator, state, levels);
    if (!builder->master)
        return change;
    Operator mirrored = operator_adjoint(&change, levels);
    operator_add(&change, one, &mirrored, levels);
    if (jump) {
        Operator adjoint = operator_adjoint(jump, levels), half = operator_product(jump, state, levels);
        Operator fed = operator_product(&half, &adjoint, levels);
        operator_add(&change, one, &fed, levels);
    }
    return change;
}

// Column c of Aₖ is the rate of change that term k gives basis state c. One more row is d/dt ∫tr(Oρ)dt.
static void fill_dense(Builder *builder) {
    const Model *model = builder->equations->model;
    ModelForm *form = &builder->equations->form;
    for (int k = 0, jumps = 0; k < form->terms; k++) {
        TermEffect *effect = &form->effect[k];
        const Operator matrix = operator_of_effect(model, effect);
        if (effect->is_jump)
            memcpy(form->jump[jumps++], &matrix, sizeof matrix);
        Operator generator = effect->is_jump ? weigh_jump(&matrix, builder->levels, effect)
                                             : weigh_hamiltonian(&matrix, builder->levels,
                                                                 builder->plan->energy_scale, effect);
        for (int column = 0; column < builder->full; column++) {
            Operator state = basis_state(builder, column);
            Operator change = rate_of_change(builder, &generator, effect->is_jump ? &matrix : NULL, &state);
            for (int row = 0; row < builder->full; row++)
                dense_entry(builder, row, column)[k] = component_of(builder, &change, row);
        }
    }
    const Operator observable = operator_of_term(model, model->observable.first);
    for (int c = 0; builder->master && c < builder->full; c++) // tr(Oρ) counts each coherence twice
        dense_entry(builder, builder->full, c)[form->terms] =
            (c < builder->levels ? 1 : 2) * component_of(builder, &observable, c);
}

// ρ(0) = |ψ⟩⟨ψ|, or ψ itself.
static Operator start_state(const Builder *builder) {
    Operator ket = {0};
    for (int i = 0; i < builder->levels; i++)
        ket.at[i][0] = builder->equations->model->initial_state[i];
    Operator bra = operator_adjoint(&ket, builder->levels);
    return builder->master ? operator_product(&ket, &bra, builder->levels) : ket;
}

// The first term that has a part in an entry, or else `terms`.
static int leading_term(const double *weights, int terms) {
    int k = 0;
    while (k < terms && weights[k] == 0)
        k++;
    return k;
}

static void reach(const Builder *builder, int component, bool *reached) {
    if (reached[component])
        return;
    reached[component] = true;
    if (component >= first_coherence(builder)) // the two parts turn into each other
        reach(builder, component + (is_imaginary(builder, component) ? -1 : 1), reached);
    int terms = builder->equations->form.terms;
    for (int row = 0; row < builder->full; row++)
        if (leading_term(dense_entry(builder, row, component), terms) < terms)
            reach(builder, row, reached);
}

// Drops the components of a density matrix that stay zero for ever.
static void keep_reached(Builder *builder) {
    Equations *equations = builder->equations;
    ModelForm *form = &equations->form;
    Operator start = start_state(builder);
    bool reached[MAX_COMPONENTS] = {0};
    for (int c = 0; c < builder->full; c++)
        if (!builder->master || component_of(builder, &start, c) != 0)
            reach(builder, c, reached);
    memset(form->place, -1, sizeof form->place);
    for (int c = 0; c < builder->full; c++) {
        if (!reached[c])
            continue;
        if (!is_imaginary(builder, c))
            form->place[builder->pair[c].upper][builder->pair[c].lower] = (int16_t)form->components;
        form->reached |= 1u << builder->pair[c].upper;
        if (c < first_coherence(builder))
            equations->population_level[form->populations++] = builder->pair[c].upper;
        else if (is_imaginary(builder, c))
            equations->pair[form->pairs++] = builder->pair[c];
        form->start[form->components] = component_of(builder, &start, c);
        form->observable[form->components] = dense_entry(builder, builder->full, c)[form->terms];
        builder->kept[form->components++] = c;
    }
    builder->kept[form->components] = builder->full;
    form->rows = form->components + builder->master;
    form->stride = (int32_t)whole_lines((size_t)form->components);
}

static bool sparse_allocate(Sparse *sparse, size_t rows, size_t entries) {
    sparse->end = calloc(rows + 1, sizeof *sparse->end);
    sparse->entry = malloc((entries + 1) * sizeof *sparse->entry);
    return sparse->end && sparse->entry;
}

// Appends a row, without its zeros.
static void sparse_add_row(Sparse *sparse, const double *weights, int columns) {
    uint32_t end = sparse_start(sparse, sparse->rows);
    for (int c = 0; c < columns; c++)
        if (weights[c] != 0)
            sparse->entry[end++] = (SparseEntry){.column = (uint16_t)c, .weight = weights[c]};
    sparse->end[sparse->rows++] = end;
}

static bool same_rows(const Sparse *sparse, int a, int b) {
    uint32_t i = sparse_start(sparse, a), j = sparse_start(sparse, b);
    if (sparse->end[a] - i != sparse->end[b] - j)
        return false;
    for (; i < sparse->end[a]; i++, j++)
        if (sparse->entry[i].column != sparse->entry[j].column ||
            sparse->entry[i].weight != sparse->entry[j].weight)
            return false;
    return true;
}

// Entries that are the same sum of terms, up to a sign, share a slot.
static uint16_t find_slot(Sparse *slots, const double *weights, int columns) {
    int slot = 0;
    bool negative = weights[leading_term(weights, columns)] < 0;
    double signed_weights[MAX_SPARSE_TERMS + 1] = {0};
    for (int k = 0; k < columns; k++)
        signed_weights[k] = negative ? -weights[k] : weights[k];
    sparse_add_row(slots, signed_weights, columns);
    while (!same_rows(slots, slot, slots->rows - 1))
        slot++;
    slots->rows -= slot < slots->rows - 1;
    return (uint16_t)(2 * slot + negative);
}

// Entry (r, c) of Σₖ cₖAₖ, over the components that are kept, as a slot and a sign.
static bool build_flow(Builder *builder) {
    Equations *equations = builder->equations;
    const ModelForm *form = &equations->form;
    size_t entries = (size_t)form->rows * (size_t)form->components;
    Sparse *flow = &equations->flow;
    if (!sparse_allocate(flow, (size_t)form->rows, entries) ||
        !sparse_allocate(&equations->slots, entries, entries * (size_t)(form->terms + 1)))
        return false;
    for (int row = 0; row < form->rows; row++) {
        uint32_t end = sparse_start(flow, row);
        for (int column = 0; column < form->components; column++) {
            const double *weights = dense_entry(builder, builder->kept[row], builder->kept[column]);
            if (leading_term(weights, form->terms + 1) > form->terms)
                continue;
            uint16_t slot = find_slot(&equations->slots, weights, form->terms + 1);
            flow->entry[end++] = (SparseEntry){.column = (uint16_t)column, .slot = slot};
        }
        flow->end[flow->rows++] = end;
    }
    return true;
}

// Level n turns against level 0 by φₙ = Σₖ (Hₖ₀₀ − Hₖₙₙ)·∫cₖdt/2π.
static bool build_angles(Equations *equations) {
    const ModelForm *form = &equations->form;
    if (!sparse_allocate(&equations->angles, MAX_SPARSE_LEVELS,
                         (size_t)MAX_SPARSE_LEVELS * (size_t)form->terms))
        return false;
    for (int level = 1; level < form->levels; level++) {
        double weights[MAX_SPARSE_TERMS] = {0};
        for (int k = 0; k < form->terms; k++)
            weights[k] = (form->effect[k].energy[0] - form->effect[k].energy[level]) / TWO_PI;
        sparse_add_row(&equations->angles, weights, form->terms);
    }
    return true;
}

// Each entry a + ib acts on (Re ψ, Im ψ) as the block (a, −b; b, a).
static bool build_operators(const Builder *builder) {
    Equations *equations = builder->equations;
    const ModelForm *form = &equations->form;
    size_t rows = (size_t)(form->terms + 1) * (size_t)form->components;
    if (!sparse_allocate(&equations->operators, rows, rows * (size_t)form->components))
        return false;
    for (int k = 0; k <= form->terms; k++) {
        const Model *model = equations->model;
        const Operator matrix = k < form->terms ? operator_of_effect(model, &form->effect[k])
                                                : operator_of_term(model, model->observable.first);
        for (int row = 0; row < form->components; row++) {
            double weights[2 * MAX_SPARSE_LEVELS] = {0};
            for (int j = 0; j < form->levels; j++) {
                Amplitude entry = matrix.at[row / 2][j];
                weights[2 * j] = row % 2 ? entry.im : entry.re;
                weights[2 * j + 1] = row % 2 ? entry.re : -entry.im;
            }
            sparse_add_row(&equations->operators, weights, 2 * form->levels);
        }
    }
    return true;
}

static bool build(Equations *equations, const Plan *plan) {
    equations->plan = plan;
    const Model *model = equations->model = plan_model(plan);
    ModelForm *form = &equations->form;
    double eigenvalues[MAX_SPARSE_LEVELS];
    const Operator observable = operator_of_term(model, model->observable.first);
    operator_eigenvalues(&observable, model->levels, eigenvalues);
    form->lowest = eigenvalues[0], form->highest = eigenvalues[model->levels - 1];
    form->levels = model->levels;
    form->periodic = model_is_periodic(plan);
    form->repeats_in_time = model->repeats_in_time;
    form->follows_theta = model_follows(model) & FOLLOWS_THETA;
    list_outputs(equations);

    Builder builder = {.equations = equations,
                       .plan = plan,
                       .master = plan->method == METHOD_MASTER,
                       .levels = model->levels};
    list_components(&builder);
    builder.dense =
        calloc((size_t)((builder.full + 1) * (builder.full + 1)) * (size_t)(form->terms + 1), sizeof(double));
    if (!builder.dense)
        return false;
    fill_dense(&builder);
    keep_reached(&builder);
    form->top_limit = form->reached >> (form->levels - 1) ? model_top_limit(plan) : HUGE_VAL;
    bool built =
        build_flow(&builder) && build_angles(equations) && (builder.master || build_operators(&builder));
    free(builder.dense);
    return built;
}

Equations *equations_create(const Plan *plan, Error *error) {
    Equations *equations = calloc(1, sizeof *equations);
    if (equations && build(equations, plan))
        return equations;
    equations_destroy(equations);
    error_set(error, STATUS_FAILED, "out of memory for the model's equations");
    return NULL;
}

void equations_destroy(Equations *equations) {
    if (!equations)
        return;
    Sparse *all[] = {&equations->angles, &equations->slots, &equations->flow, &equations->operators};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i]->end);
        free(all[i]->entry);
    }
    free(equations);
}
