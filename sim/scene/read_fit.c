// `fit`: the free parameters with their ranges, the background and the loss.
#include "sim/scene/document.h"

static bool check_not_repeated(const SceneDocument *document, const Node *name, int parameter, Error *error) {
    const Scene *scene = &document->scene;
    for (int i = 0; i < scene->fit.free_count; i++) {
        int earlier = scene->fit.free[i].parameter;
        if (earlier == parameter || earlier == parameter_partner(parameter))
            return node_refuse(name, error, "another parameter, since fit.free[%d] frees %s already", i,
                               scene->parameter[earlier].name);
    }
    return true;
}

static bool read_free_parameter(const SceneDocument *document, const Node *node, FreeParameter *freed,
                                Error *error) {
    Node name = node_member(node, "parameter"), from = node_member(node, "from"),
         to = node_member(node, "to");
    double first, last;
    if (!document_read_parameter_name(document, &name, &freed->parameter, error) ||
        !check_not_repeated(document, &name, freed->parameter, error) ||
        !document_read_value(document, &from, freed->parameter, &first, error) ||
        !document_read_value(document, &to, freed->parameter, &last, error))
        return false;
    freed->least = fmin(first, last);
    freed->greatest = fmax(first, last);
    freed->logarithmic = resolved_keyword(node, "scale");
    if (freed->logarithmic && freed->least <= 0)
        return node_refuse(first <= 0 ? &from : &to, error, "above 0 on a log scale");
    return first != last ||
           node_fail(node, error, "runs from %g to %g, but its ends must differ", first, last);
}

bool read_fit(SceneDocument *document, Error *error) {
    FitSettings *fit = &document->scene.fit;
    if (!json_find(document->root.json, "fit"))
        return true;
    Node list = node_member(&document->root, "fit.free"),
         kinds = node_member(&document->root, "fit.background");
    FOR_EACH_ITEM(item, &list) {
        if (!read_free_parameter(document, &item, &fit->free[fit->free_count], error))
            return false;
        fit->free_count++;
    }
    FOR_EACH_ITEM(kind, &kinds) {
        fit->background |= 1u << resolved_keyword(&kind, "");
    }
    fit->loss = resolved_keyword(&document->root, "fit.loss");
    return true;
}
