#include "kernels/propagator/separation.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/sweep.h"

uint32_t axes_of_parameters(const Plan *plan, uint64_t parameters) {
    uint32_t axes = 0;
    FOR_EACH_PARAMETER(p, parameters) {
        axes |= parameter_dependence(plan, p).axes;
    }
    return axes;
}

static int append(Separation *separation, Instruction instruction) {
    separation->instruction[separation->count] = instruction;
    separation->reads[separation->count] =
        operation_has_operands(instruction.operation)
            ? separation->reads[instruction.left] | separation->reads[instruction.right]
        : instruction.operation == OPERATION_PARAMETER ? parameter_bit((int)instruction.number)
                                                       : 0;
    return separation->count++;
}

int separation_add_leaf(Separation *separation, Operation operation, double number) {
    return append(separation,
                  (Instruction){.number = number, .operation = operation, .corner = NO_INSTRUCTION});
}

int separation_add(Separation *separation, Operation operation, int left, int right) {
    const Instruction *all = separation->instruction;
    return append(separation, (Instruction){.operation = operation,
                                            .left = left,
                                            .right = right,
                                            .corner = NO_INSTRUCTION,
                                            .follows = all[left].follows | all[right].follows});
}

// Each pair's amplitude becomes `operation` of itself and `other`, which is itself again if there is none.
static Separated scale_pairs(Separation *separation, Separated sum, Operation operation, int other) {
    for (FactorPair *pair = sum.pair; pair < sum.pair + sum.count; pair++)
        pair->amplitude = separation_add(separation, operation, pair->amplitude,
                                         other == NO_INSTRUCTION ? pair->amplitude : other);
    return sum;
}

static Separated join(Separated sum, Separated more) {
    memcpy(sum.pair + sum.count, more.pair, (size_t)more.count * sizeof *more.pair);
    sum.count += more.count;
    return sum;
}

// Two sums that both follow time are not multiplied out, since their terms may have poles that cancel.
static Separated separate(Separation *separation, int index, int one) {
    const Instruction step = separation->instruction[index];
    const Separated whole = {1, {{one, index}}};
    if (!(step.follows & (FOLLOWS_TIME | FOLLOWS_THETA)))
        return (Separated){1, {{index, NO_INSTRUCTION}}};
    if (!(separation->reads[index] & separation->varying))
        return whole;
    const Separated left = separation->separated[step.left], right = separation->separated[step.right];
    const bool fits = left.count + right.count <= MOST_FACTOR_PAIRS;
    switch (step.operation) {
    case OPERATION_NEGATE: return scale_pairs(separation, left, OPERATION_NEGATE, NO_INSTRUCTION);
    case OPERATION_ADD: return fits ? join(left, right) : whole;
    case OPERATION_SUBTRACT:
        return fits ? join(left, scale_pairs(separation, right, OPERATION_NEGATE, NO_INSTRUCTION)) : whole;
    case OPERATION_MULTIPLY:
    case OPERATION_DIVIDE:
        if (!separation->instruction[step.right].follows)
            return scale_pairs(separation, left, step.operation, step.right);
        if (!separation->instruction[step.left].follows && step.operation == OPERATION_MULTIPLY)
            return scale_pairs(separation, right, step.operation, step.left);
        if (left.count > 1 || right.count > 1)
            return whole;
        FactorPair a = left.pair[0], b = right.pair[0];
        int amplitude = separation_add(separation, step.operation, a.amplitude, b.amplitude);
        return (Separated){
            1,
            {{amplitude, separation_add(separation, step.operation,
                                        a.waveform == NO_INSTRUCTION ? one : a.waveform, b.waveform)}}};
    default: return whole;
    }
}

bool separation_create(Separation *separation, const Plan *plan, Error *error) {
    const Model *model = plan_model(plan);
    size_t room = (size_t)model->instructions * (MOST_FACTOR_PAIRS + 1) + 17;
    *separation = (Separation){plan,
                               0,
                               malloc(room * sizeof(Instruction)),
                               calloc(room, sizeof(uint64_t)),
                               calloc((size_t)model->instructions + 1, sizeof(Separated)),
                               0};
    if (!separation->instruction || !separation->reads || !separation->separated)
        return error_out_of_memory(error);
    uint64_t read = 0;
    for (int i = 0; i < model->instructions; i++)
        read |= separation->reads[append(separation, model_instructions(model)[i])];
    FOR_EACH_PARAMETER(p, read) {
        separation->varying |= parameter_dependence(plan, p).axes ? parameter_bit(p) : 0;
    }
    int one = separation_add_leaf(separation, OPERATION_NUMBER, 1);
    for (int i = 0; i < model->instructions; i++)
        separation->separated[i] = separate(separation, i, one);
    return true;
}

void separation_destroy(Separation *separation) {
    free(separation->instruction);
    free(separation->reads);
    free(separation->separated);
}

// `needed` first holds a mark for each instruction.
int separation_list(const Separation *separation, const int32_t *roots, int count, int32_t *needed) {
    memset(needed, 0, (size_t)separation->count * sizeof *needed);
    for (int r = 0; r < count; r++)
        needed[roots[r]] = true;
    for (int i = separation->count - 1; i >= 0; i--) {
        const Instruction *step = &separation->instruction[i];
        if (needed[i] && operation_has_operands(step->operation))
            needed[step->left] = needed[step->right] = true;
        if (needed[i] && step->corner != NO_INSTRUCTION)
            needed[step->corner] = true;
    }
    int listed = 0;
    for (int i = 0; i < separation->count; i++)
        if (needed[i])
            needed[listed++] = i;
    return listed;
}

void separation_evaluate(const Separation *separation, const int32_t *needed, int count, Arguments arguments,
                         double *value) {
    for (const int32_t *index = needed; index < needed + count; index++) {
        const Instruction *step = &separation->instruction[*index];
        switch (step->operation) {
        case OPERATION_NUMBER: value[*index] = step->number; break;
        case OPERATION_PARAMETER: value[*index] = arguments.parameter[(int)step->number]; break;
        case OPERATION_TIME: value[*index] = arguments.time; break;
        case OPERATION_THETA: value[*index] = arguments.theta; break;
        case OPERATION_DRIVE_SAMPLES: value[*index] = drive_sample(separation->plan, arguments.theta); break;
        case OPERATION_ENERGY: value[*index] = arguments.energy; break;
        default: value[*index] = operate(step->operation, value[step->left], value[step->right]);
        }
    }
}
