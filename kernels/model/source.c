#include "kernels/model/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// More columns share the work on the coefficients, as long as they fit in registers.
int source_width(const ModelForm *form, bool in_double) {
    int words = form->components * (in_double ? 2 : 1);
    return form->populations == 0 ? (words <= 16 ? 2 : 1)
           : words <= 8           ? 4
           : words <= 9           ? 3
           : words <= 16          ? 2
                                  : 1;
}

int source_team_size(const ModelForm *form) {
    return form->components <= 4 ? 4 : form->components <= 8 ? 8 : form->components <= 16 ? 16 : 32;
}

static void print_sizes(FILE *out, const Equations *equations, SourcePart part) {
    const ModelForm *form = &equations->form;
    fprintf(out, "#define REAL_BITS %d\n", part == PART_SINGLE ? 32 : 64);
    fprintf(out, "#define STEPPING %d\n#define CUTTING %d\n", part >= PART_DOUBLE, part == PART_CUT);
    fprintf(out, "#define PERIODIC %d\n", form->periodic);
    fprintf(out, "#define MOST_WIDTH %d\n", source_width(form, part != PART_SINGLE));
    fprintf(out, "#define TEAM_SIZE %d\n", source_team_size(form));
#define PRINT_SIZE(name) fprintf(out, "#define SIZE_" #name " %d\n", form->name)
    PRINT_SIZE(levels), PRINT_SIZE(terms), PRINT_SIZE(varying), PRINT_SIZE(curves), PRINT_SIZE(outputs);
    PRINT_SIZE(populations), PRINT_SIZE(pairs), PRINT_SIZE(components), PRINT_SIZE(rows), PRINT_SIZE(stride);
#undef PRINT_SIZE
    fprintf(out, "#define SIZE_slots %d\n", equations->slots.rows);
}

static uint32_t count_entries(const Sparse *sparse) {
    return sparse_start(sparse, sparse->rows);
}

// Where the weights of each sparse matrix start, among those of one precision.
typedef struct {
    uint32_t angles, slots, operators, end;
} WeightPlaces;

static WeightPlaces place_weights(const Equations *equations, uint32_t first) {
    const uint32_t slots = first + count_entries(&equations->angles),
                   operators = slots + count_entries(&equations->slots);
    return (WeightPlaces){first, slots, operators, operators + count_entries(&equations->operators)};
}

void *source_weights(const Equations *equations, size_t *bytes) {
    const Sparse *const all[] = {&equations->angles, &equations->slots, &equations->operators};
    const size_t count = place_weights(equations, 0).end;
    double *doubles = calloc(count + 1, sizeof(double) + sizeof(float));
    *bytes = (count + 1) * (sizeof(double) + sizeof(float));
    for (size_t s = 0, next = 0; doubles && s < COUNT_OF(all); s++)
        for (uint32_t e = 0; e < count_entries(all[s]); e++, next++) {
            doubles[next] = all[s]->entry[e].weight;
            ((float *)(doubles + count))[next] = (float)doubles[next];
        }
    return doubles;
}

// Prints rows first… as to[i] = Σ weight · from[column]. A weight of ±1 needs no multiplication.
static void print_product(FILE *out, const Sparse *sparse, uint32_t place, int first, int rows) {
    for (int i = 0; i < rows; i++) {
        uint32_t start = sparse_start(sparse, first + i), end = sparse->end[first + i];
        fprintf(out, "    to[%d] = %s", i, start == end ? "0" : "");
        for (uint32_t e = start; e < end; e++) {
            const SparseEntry *entry = &sparse->entry[e];
            if (fabs(entry->weight) == 1)
                fprintf(out, " %c from[%d]", entry->weight < 0 ? '-' : '+', entry->column);
            else
                fprintf(out, " + ((const real *)system)[%u] * from[%d]", place + e, entry->column);
        }
        fputs(";\n", out);
    }
}

// Scaling the slots first saves an operation for each row, if there are fewer of them.
static void print_flow(FILE *out, const Equations *equations) {
    const Sparse *flow = &equations->flow;
    bool few_slots = equations->slots.rows <= flow->rows;
    fputs("LANEWISE void system_flow(const System *, const real *slot, real scale, const real *base,\n"
          "                          const real *from, real *to, const int width) {\n"
          "    UNROLLED for (int c = 0; c < width; c++) {\n",
          out);
    for (int row = 0; row < flow->rows; row++) {
        uint32_t start = sparse_start(flow, row), end = flow->end[row];
        bool scale_sum = !few_slots && start < end;
        fprintf(out, "        to[%d * width + c] = base[%d * width + c]%s", row, row,
                scale_sum ? " + scale * (" : "");
        for (uint32_t e = start; e < end; e++)
            fprintf(out, " %c (%sslot[%d]) * from[%d * width + c]", flow->entry[e].slot % 2 ? '-' : '+',
                    few_slots ? "scale * " : "", flow->entry[e].slot / 2, flow->entry[e].column);
        fputs(scale_sum ? ");\n" : ";\n", out);
    }
    fputs("    }\n}\n", out);
}

static void print_system(FILE *out, const Equations *equations, SourcePart part) {
    const WeightPlaces places =
        place_weights(equations, part == PART_SINGLE ? 2 * place_weights(equations, 0).end : 0);
    fputs("LANEWISE void system_angles(const System *system, const real *from, real *to) {\n", out);
    print_product(out, &equations->angles, places.angles, 0, equations->angles.rows);
    fputs("}\nLANEWISE void system_slots(const System *system, const real *from, real *to) {\n", out);
    print_product(out, &equations->slots, places.slots, 0, equations->slots.rows);
    fputs("}\nLANEWISE LevelPair system_pair(const System *, int pair) {\n", out);
    for (int p = 0; p < equations->form.pairs; p++)
        fprintf(out, "    if (pair == %d) return {%d, %d};\n", p, equations->pair[p].upper,
                equations->pair[p].lower);
    fputs("    return {0, 0};\n}\n", out);
    print_flow(out, equations);
}

static void print_operators(FILE *out, const Equations *equations) {
    const ModelForm *form = &equations->form;
    fputs("LANEWISE bool system_is_jump(const System *, int term) {\n    return false", out);
    for (int k = 0; k < form->terms; k++)
        if (form->effect[k].is_jump)
            fprintf(out, " || term == %d", k);
    fputs(";\n}\nLANEWISE void system_operate(const System *system, int term, const double *from, double "
          "*to) {\n",
          out);
    for (int k = 0; k <= form->terms; k++)
        if (k == form->terms || form->effect[k].is_jump) {
            fprintf(out, "  if (term == %d) {\n", k);
            print_product(out, &equations->operators, place_weights(equations, 0).operators,
                          k * form->components, form->components);
            fputs("  }\n", out);
        }
    fputs("}\n", out);
}

// The instructions in the order of their first use by an output, which also numbers them in the source.
typedef struct {
    const Instruction *all;
    int count;
    int16_t order[MAX_INSTRUCTIONS], rank[MAX_INSTRUCTIONS]; // ranks start at 1
} Ranking;

static void rank_instruction(Ranking *ranking, int index) {
    const Instruction *instruction = &ranking->all[index];
    if (ranking->rank[index])
        return;
    if (operation_has_operands(instruction->operation)) {
        rank_instruction(ranking, instruction->left);
        rank_instruction(ranking, instruction->right);
    }
    ranking->order[ranking->count++] = (int16_t)index;
    ranking->rank[index] = (int16_t)ranking->count;
}

static void print_operand(FILE *out, const Ranking *ranking, int index, bool disc) {
    const Instruction *instruction = &ranking->all[index];
    bool widen = disc && !instruction->follows;
    fputs(widen ? "disc_around(" : "", out);
    if (instruction->operation == OPERATION_NUMBER)
        fprintf(out, "%a", instruction->number);
    else
        fprintf(out, instruction->follows ? "v%d" : "e->constant[%d]", ranking->rank[index] - 1);
    fputs(widen ? ", 0)" : "", out);
}

static void print_instructions(FILE *out, const Ranking *ranking, bool varying, bool disc) {
    for (int r = 0; r < ranking->count; r++) {
        const Instruction *instruction = &ranking->all[ranking->order[r]];
        if ((instruction->follows != 0) != varying || instruction->operation == OPERATION_NUMBER)
            continue;
        fprintf(out, varying ? "    const auto v%d = " : "    e->constant[%d] = ", r);
        if (instruction->operation == OPERATION_PARAMETER) {
            fprintf(out, "batch_parameter(batch, at, %d);\n", (int)instruction->number);
        } else if (!operation_has_operands(instruction->operation)) {
            fputs(instruction->operation == OPERATION_TIME ? "time;\n" : "theta;\n", out);
        } else {
            fprintf(out, "%soperate(Operation(%d), ", disc ? "disc_" : "", (int)instruction->operation);
            print_operand(out, ranking, instruction->left, disc);
            fputs(", ", out);
            print_operand(out, ranking, instruction->right, disc);
            fputs(");\n", out);
        }
    }
}

static void print_evaluation(FILE *out, const Equations *equations, const Ranking *ranking, bool disc) {
    const ModelForm *form = &equations->form;
    const char *type = disc ? "Disc" : "double";
    fprintf(out, "LANEWISE_CALLED void expressions_%s(const Expressions *e, %s time, %s theta, %s *out) {\n",
            disc ? "discs" : "values", type, type, type);
    print_instructions(out, ranking, true, disc);
    for (int k = 0; k < form->outputs; k++) {
        if (disc && k >= form->varying && k < form->terms)
            continue;
        fprintf(out, "    out[%d] = ", k);
        if (form->effect[k].is_number)
            fprintf(out, "e->form->effect[%d].number", k);
        else
            print_operand(out, ranking, equations->output[k], disc);
        fputs(";\n", out);
    }
    fputs("}\n", out);
}

static void print_expressions(FILE *out, const Equations *equations, bool with_discs) {
    Ranking ranking = {.all = model_instructions(equations->model)};
    for (int k = 0; k < equations->form.outputs; k++)
        if (!equations->form.effect[k].is_number)
            rank_instruction(&ranking, equations->output[k]);
    fprintf(out, "struct Expressions {\n    const ModelForm *form;\n    double constant[%d];\n};\n",
            ranking.count + 1);
    fputs("LANEWISE void expressions_bind(Expressions *e, const Batch *batch, MapPoint at) {\n"
          "    e->form = batch->form;\n",
          out);
    print_instructions(out, &ranking, false, false);
    fputs("}\n", out);
    print_evaluation(out, equations, &ranking, false);
    if (with_discs) {
        fputs("#include \"kernels/model/disc.h\"\n", out);
        print_evaluation(out, equations, &ranking, true);
    }
}

char *model_source(const Equations *equations, SourcePart part) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    print_sizes(out, equations, part);
    fputs("#include \"kernels/math/lanes.h\"\n#include \"kernels/model/batch.h\"\nstruct System;\n", out);
    if (part >= PART_DOUBLE) {
        print_system(out, equations, part);
    } else {
        fputs("#include \"kernels/instruction.h\"\n", out);
        print_expressions(out, equations, part == PART_CUT);
        if (part == PART_MAIN && equations->form.populations == 0)
            print_operators(out, equations);
    }
    fputs("#include \"kernels/cuda/model_kernels.cuh\"\n", out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
