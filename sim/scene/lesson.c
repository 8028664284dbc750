// What a scene holds for a class: `questions`, and the curves of `view.formulas`.
#include <stdlib.h>

#include "sim/scene/formulas.h"

void read_questions(SceneDocument *document) {
    Scene *scene = &document->scene;
    Node questions = node_member(&document->root, "questions");
    FOR_EACH_ITEM(item, &questions) {
        scene->question[scene->question_count++] =
            (Question){resolved_text(&item, "question"), resolved_text(&item, "answer")};
    }
}

bool read_drawn_formulas(SceneDocument *document, Error *error) {
    Scene *scene = &document->scene;
    Node formulas = node_member(&document->root, "view.formulas");
    Vocabulary vocabulary = document_vocabulary(document);
    vocabulary.scope = SCOPE_DRAWN;
    FOR_EACH_ITEM(item, &formulas) {
        if (!document->drawn && !(document->drawn = calloc(1, sizeof *document->drawn)))
            return error_out_of_memory(error);
        Node node = node_member(&item, "expression");
        const char *text = node.json->valuestring, *label = resolved_text(&item, "label");
        Expression expression;
        Error cause;
        if (!expression_parse(text, &vocabulary, item.index, document->drawn, &expression, &cause))
            return node_fail(&node, error, "%s", cause.message);
        document->drawn_inputs |= expression.parameters;
        scene->drawn_formula[scene->drawn_formula_count++] =
            (DrawnFormula){label ? label : text, expression.root};
    }
    return true;
}

// The time that jn takes grows with the order.
static double bessel(double order, double x) {
    const double highest_order = 10000;
    return fabs(order) <= highest_order ? jn((int)lround(order), x) : (double)NAN;
}

void scene_drawn_values(const Scene *scene, const double *parameter, double values[MAX_DRAWN_FORMULAS]) {
    const Listing *listing = ((const SceneDocument *)scene)->drawn;
    double value[MAX_INSTRUCTIONS] = {0};
    for (int i = 0; listing && i < listing->count; i++) {
        const Instruction *each = &listing->instruction[i];
        const double a = value[each->left], b = value[each->right];
        value[i] = each->operation == OPERATION_NUMBER      ? each->number
                   : each->operation == OPERATION_PARAMETER ? parameter[(int)each->number]
                   : each->operation == OPERATION_BESSEL    ? bessel(a, b)
                                                            : operate(each->operation, a, b);
    }
    for (int i = 0; i < scene->drawn_formula_count; i++)
        values[i] = value[scene->drawn_formula[i].root];
}
