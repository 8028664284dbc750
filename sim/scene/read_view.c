// `view` and `controls`: how a scene is shown.
#include <string.h>

#include "sim/scene/document.h"
#include "sim/scene/quantity.h"
#include "sim/text/ascii.h"

static bool read_length(const Node *view, const char *name, Length *length, Error *error) {
    Node node = node_member(view, name);
    Error allowed;
    if (!node.json)
        return true;
    Phrase pixels = number_phrase(node.json->valuedouble);
    if (!length_parse(cJSON_IsString(node.json) ? node.json->valuestring : pixels.text, length, &allowed))
        return node_refuse(&node, error, "%s", allowed.message);
    if (length->in_pixels)
        json_set(view->json, name, cJSON_CreateNumber(length->amount));
    return true;
}

static bool read_range(const Node *node, View *view, Error *error) {
    Node range = node_member(node, "range");
    view->has_range = cJSON_IsArray(range.json);
    if (!view->has_range)
        return true;
    view->range[0] = resolved_number(&range, "0");
    view->range[1] = resolved_number(&range, "1");
    if (view->range[0] >= view->range[1] || !isfinite(view->range[1] - view->range[0]))
        return node_refuse(&range, error, "[low, high] with low below high; a colormap with _r is reversed");
    if (view->logarithmic && view->range[0] <= 0)
        return node_refuse(&range, error, "above 0, or \"auto\", where view.scale is \"log\"");
    return true;
}

// A probe outlives its axes, so that an axis can be moved or taken away with one edit.
static bool read_probe(SceneDocument *document, const Node *node, Error *error) {
    Scene *scene = &document->scene;
    Node probe = node_member(node, "probe");
    FOR_EACH_ITEM(coordinate, &probe) {
        int a = coordinate.index;
        bool swept = a < document->plan->axis_count;
        Kind kind = swept ? scene->parameter[document->plan->axis[a].parameter].kind
                    : cJSON_IsString(coordinate.json) ? quantity_kind(coordinate.json->valuestring)
                                                      : KIND_NUMBER;
        if (!node_read_quantity(&coordinate, scene->units, kind, (AllowedRange)ANY_NUMBER,
                                &scene->view.probe[a], error))
            return false;
        scene->view.probe_count += swept;
    }
    return true;
}

// JSON reads "$\theta$" as a tab and "heta", and "$\nu$" as a new line and "u".
static void warn_of_lost_backslash(SceneDocument *document, const char *path) {
    const char *text = resolved_text(&document->root, path);
    bool in_formula = false;
    for (const char *c = text; c && *c; c++) {
        in_formula ^= *c == '$';
        if (in_formula && strchr("\b\f\n\r\t", *c) && is_lower(c[1]) && strchr(c, '$')) {
            document_warn(document,
                          "%s is %s; in JSON, a formula's backslash must be doubled, as in \"$\\\\theta$\"",
                          path, quoted_phrase(text).text);
            return;
        }
    }
}

bool read_view(SceneDocument *document, Error *error) {
    Node node = node_member(&document->root, "view");
    Node guides = node_member(&node, "guides"), panels = node_member(&node, "panels");
    View *view = &document->scene.view;
    int colormap = resolved_keyword(&node, "colormap");
    *view = (View){
        .colormap = colormap / 2,
        .reversed = colormap % 2,
        .logarithmic = resolved_keyword(&node, "scale"),
        .x_label = resolved_text(&node, "x_label"),
        .y_label = resolved_text(&node, "y_label"),
        .value_label = resolved_text(&node, "value_label"),
        .dpi = resolved_number(&node, "dpi"),
        .font_size = resolved_number(&node, "font_size"),
        .fps = resolved_number(&node, "fps"),
        .columns = (int)resolved_number(&node, "columns"),
        .theme = resolved_keyword(&node, "theme"),
        .bare = cJSON_IsTrue(json_find(node.json, "bare")),
        .show_parameters = cJSON_IsTrue(json_find(node.json, "show_parameters")),
    };
    FOR_EACH_ITEM(guide, &guides) {
        *(strcmp(guide.json->valuestring, "edge") == 0 ? &view->guide_edge : &view->guide_resonances) = true;
    }
    FOR_EACH_ITEM(panel, &panels) {
        view->panel[view->panel_count++] = resolved_keyword(&panel, "");
    }
    static const char *const drawn_texts[] = {"title", "view.x_label", "view.y_label", "view.value_label"};
    for (size_t i = 0; i < COUNT_OF(drawn_texts); i++)
        warn_of_lost_backslash(document, drawn_texts[i]);
    return read_range(&node, view, error) && read_length(&node, "width", &view->width, error) &&
           read_length(&node, "height", &view->height, error) && read_probe(document, &node, error);
}

// What a slider moves.
typedef struct {
    Kind kind;
    AllowedRange range;
    ParameterExtent extent;
} Target;

// The kind of a quantity at sweep.AXIS.END, view.probe.AXIS, process.STEP.AXIS or bath.slow.N.sigma, split
// into its parts.
static Kind kind_at(const SceneDocument *document, const char *const *parts) {
    if (strcmp(parts[0], "bath") == 0)
        return path_index(parts[2]) < document->noise_count
                   ? document->scene.parameter[document->noise[path_index(parts[2])].sigma].kind
                   : KIND_NUMBER;
    int step = path_index(parts[1]);
    if (step >= 0)
        return step < document->scene.step_count ? document->step_kind[step][parts[2][0] == 'y']
                                                 : KIND_NUMBER;
    int axis = path_index(parts[2]) >= 0 ? path_index(parts[2]) : parts[1][0] - 'x';
    return axis < document->plan->axis_count
               ? document->scene.parameter[document->plan->axis[axis].parameter].kind
               : KIND_NUMBER;
}

static bool read_target(const SceneDocument *document, const Node *node, Target *target, Error *error) {
    static const char prefix[] = "parameters.";
    char *path = node->json->valuestring;
    if (starts_with_any_case(path, prefix))
        memmove(path, path + strlen(prefix), strlen(path + strlen(prefix)) + 1);
    if (!strchr(path, '.')) {
        int p;
        if (!document_read_parameter_name(document, node, &p, error))
            return false;
        const ParameterInfo *info = &document->scene.parameter[p];
        *target = (Target){info->kind, parameter_range(info), document_extent(document, p)};
        return true;
    }
    for (char *c = path; *c; c++)
        *c = to_lower(*c);
    const Key *key = key_at(path);
    if (!key || (key->type != KEY_NUMBER && key->type != KEY_QUANTITY) || starts_with(path, "controls"))
        return node_refuse(node, error,
                           "a parameter, or a dotted path to a number such as solver.trajectories");
    Path parts;
    path_split(path, &parts);
    double value = resolved_number(&document->root, path);
    *target = key->type == KEY_NUMBER ? (Target){KIND_NUMBER, key->range, {value, value}}
                                      : (Target){kind_at(document, parts.part), ANY_NUMBER, {value, value}};
    if (key == key_at("bath.slow.0.sigma"))
        target->range.minimum = 0;
    return true;
}

// The sweep's ends, or else a span round the value.
static ParameterExtent default_ends(const Target *target, bool logarithmic) {
    double value = target->extent.least, size = value == 0 ? 1 : fabs(value);
    ParameterExtent ends = target->extent;
    if (logarithmic ? ends.least <= 0 || ends.least == ends.greatest : ends.least == ends.greatest)
        ends = logarithmic || target->range.above_minimum ? (ParameterExtent){size / 10, size * 10}
                                                          : (ParameterExtent){value - size, value + size};
    return (ParameterExtent){fmax(ends.least, target->range.minimum),
                             fmin(ends.greatest, target->range.maximum)};
}

static bool read_end(const SceneDocument *document, const Node *control, const char *name,
                     const Target *target, double *end, Error *error) {
    if (!json_find(control->json, name))
        json_set(control->json, name, cJSON_CreateNumber(*end));
    Node node = node_member(control, name);
    AllowedRange closed = {.minimum = target->range.minimum, .maximum = target->range.maximum};
    return node_read_quantity(&node, document->scene.units, target->kind, closed, end, error) &&
           (*end > 0 || !resolved_keyword(control, "scale") ||
            node_refuse(&node, error, "above 0 on a log scale"));
}

// Ends that were filled in came last.
static void restore_key_order(cJSON *control) {
    for (const Key *key = key_at("controls")->item->members; key->name; key++)
        cJSON_AddItemToObject(control, key->name, cJSON_DetachItemFromObject(control, key->name));
}

static bool read_control(const SceneDocument *document, const Node *node, Control *control, Error *error) {
    Node name = node_member(node, "parameter");
    Target target = {0};
    if (!read_target(document, &name, &target, error))
        return false;
    const char *label = resolved_text(node, "label");
    control->path = name.json->valuestring;
    control->label = label ? label : control->path;
    control->logarithmic = resolved_keyword(node, "scale");
    ParameterExtent ends = default_ends(&target, control->logarithmic);
    control->from = ends.least;
    control->to = ends.greatest;
    if (!read_end(document, node, "from", &target, &control->from, error) ||
        !read_end(document, node, "to", &target, &control->to, error))
        return false;
    restore_key_order(node->json);
    return control->from != control->to ||
           node_fail(node, error, "runs from %g to %g, but its ends must differ", control->from, control->to);
}

bool read_controls(SceneDocument *document, Error *error) {
    Node controls = node_member(&document->root, "controls");
    FOR_EACH_ITEM(control, &controls) {
        if (!read_control(document, &control, &document->scene.control[document->scene.control_count++],
                          error))
            return false;
    }
    return true;
}
