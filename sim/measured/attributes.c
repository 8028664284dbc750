#include "sim/measured/attributes.h"

#include <string.h>

// quantify stores its attributes as JSON, and so in quotes.
char *attribute_text(Attributes attributes, const char *name) {
    g_auto(GStrv) texts = attributes.texts(attributes.object, name);
    const char *text = texts ? texts[0] : NULL;
    size_t length = text ? strlen(text) : 0;
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
}

static char *either_text(Attributes attributes, const char *name, const char *other) {
    char *text = attribute_text(attributes, name);
    return text ? text : attribute_text(attributes, other);
}

void variable_take_attributes(Variable *variable, Attributes attributes) {
    variable->unit = either_text(attributes, "units", "unit");
    variable->label = either_text(attributes, "long_name", "label");
    if (!attributes.number(attributes.object, "_FillValue", &variable->fill))
        attributes.number(attributes.object, "missing_value", &variable->fill);
    attributes.number(attributes.object, "scale_factor", &variable->scale);
    attributes.number(attributes.object, "add_offset", &variable->offset);

    g_autofree char *coordinates = attribute_text(attributes, "coordinates");
    variable->axes =
        coordinates ? g_strsplit(coordinates, " ", -1) : attributes.texts(attributes.object, "axes");
    if (variable->axes && (!variable->axes[0] || !variable->axes[0][0]))
        g_clear_pointer(&variable->axes, g_strfreev);
    g_autofree char *is_setpoint = attribute_text(attributes, "is_setpoint");
    if (is_setpoint)
        variable->role = g_str_equal(is_setpoint, "True") ? ROLE_AXIS : ROLE_VALUE;
    else if (variable->axes)
        variable->role = ROLE_VALUE;
}

void holdings_mark_axes(Holdings *holdings) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_VARIABLE (variable, holdings) {
        for (char **axis = variable->axes; axis && *axis; axis++)
            g_hash_table_add(names, *axis);
        for (int d = 0; d < variable->rank; d++)
            if (variable->dimension[d])
                g_hash_table_add(names, variable->dimension[d]);
    }
    EACH_VARIABLE (variable, holdings) {
        if (g_hash_table_contains(names, variable_leaf(variable)))
            variable->role = ROLE_AXIS;
    }
}
