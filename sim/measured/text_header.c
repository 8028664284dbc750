#include "sim/measured/text_header.h"

#include <string.h>

#include "sim/matrix/csv_number.h"

enum { LONGEST_HEADER = 1 << 20, MOST_LINES_TRIED = 64 };

#define UNIT "(?:[fpnuµμmkMGT]?(?:V|A|Hz|s|T|K|W|Ohm|Ω|m|S|eV|Vpp|Vrms)|dBm?|deg|rad|a\\.? ?u\\.?|arb.*|-)"

// The pattern's first two groups, or NULL.
static char **capture(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

// As in "gate (mV)", "gate [mV]" or "gate / mV". The whole stays as a label.
static void name_column(Heading *heading, const char *text) {
    text += g_str_has_prefix(text, "# ") ? 2 : 0; // a comment's mark, which a spreadsheet has put in quotes
    g_auto(GStrv) parts =
        strpbrk(text, "([/") || strstr(text, "（")
            ? capture("^(.*\\S)\\s*(?|[(（]([^()（）]*)[)）]|\\[([^][]*)\\]|/\\s*(" UNIT "))$", text)
            : NULL;
    g_free(heading->name);
    g_free(heading->unit);
    g_free(heading->label);
    heading->name = parts ? g_strdup(parts[1]) : *text ? g_strdup(text) : NULL;
    heading->unit = parts ? g_strdup(parts[2]) : NULL;
    heading->label = parts ? g_strdup(text) : NULL;
}

// Such as "S21 (dB)" and "S21 (deg)", or "Re(S21)" and "Re(S11)".
static void keep_names_apart(NumberTable *table) {
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Heading *heading = table->heading; heading < table->heading + table->columns; heading++)
        if (heading->name)
            g_hash_table_insert(counts, g_strdup(heading->name),
                                GINT_TO_POINTER(1 + g_hash_table_contains(counts, heading->name)));
    for (Heading *heading = table->heading; heading < table->heading + table->columns; heading++) {
        if (heading->name && heading->label &&
            GPOINTER_TO_INT(g_hash_table_lookup(counts, heading->name)) > 1) {
            g_free(heading->name);
            heading->name = g_strdup(heading->label);
            g_clear_pointer(&heading->unit, g_free);
        }
    }
}

// "# Column 1:", and below it such as "#	name: gate (mV)" and "#	type: coordinate".
static bool read_column_blocks(char **lines, NumberTable *table) {
    Heading *heading = NULL;
    for (; *lines; lines++) {
        const char *text = *lines + strspn(*lines, "# \t");
        if (g_str_has_prefix(text, "Column ")) {
            guint64 column = g_ascii_strtoull(text + strlen("Column "), NULL, 10);
            heading = column >= 1 && column <= table->columns ? &table->heading[column - 1] : NULL;
        } else if (heading && g_str_has_prefix(text, "name:")) {
            g_autofree char *name = g_strdup(text + strlen("name:"));
            name_column(heading, g_strstrip(name));
            table->has_names = true;
        } else if (heading && g_str_has_prefix(text, "type:")) {
            heading->role = strstr(text, "coordinate") ? ROLE_AXIS : ROLE_VALUE;
        }
    }
    return table->has_names;
}

// Between blanks, a unit in brackets belongs to the name before it.
static GPtrArray *split_words(const char *line, char separator, size_t skipped) {
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(TextSlice));
    csv_split((TextSlice){line, line + strlen(line)}, separator, cells);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    bool in_brackets = false;
    for (size_t i = skipped; i < cells->len; i++) {
        TextSlice cell = g_array_index(cells, TextSlice, i);
        g_autofree char *word = g_strndup(cell.start, span_length(cell));
        if (number_form(cell).is_number)
            return g_ptr_array_set_size(words, 0), words;
        char *last = words->len ? words->pdata[words->len - 1] : NULL;
        bool opens = *word == '(' || *word == '[';
        if (separator == ' ' && last && (in_brackets || (opens && !strchr("([", *last)))) {
            in_brackets = !strpbrk(word, ")]");
            words->pdata[words->len - 1] = g_strconcat(last, " ", word, NULL);
            g_free(last);
        } else {
            g_ptr_array_add(words, g_steal_pointer(&word));
        }
    }
    return words;
}

static const char *after_comment_mark(const char *line) {
    const char *start = line + strspn(line, " ");
    return strspn(start, "#%!/") ? start + strspn(start, "#%!/ \t") : line;
}

// A word for each column, or NULL. The names in a comment need not be parted as the numbers are.
static GPtrArray *read_names(const char *line, char separator, size_t skipped, size_t columns) {
    line = after_comment_mark(line);
    const char separators[] = {separator == ' ' ? '\t' : separator, '\t', ',', ';', ' '};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        g_autoptr(GPtrArray) words = split_words(line, separators[i], i ? 0 : skipped);
        if (words->len == columns)
            return g_steal_pointer(&words);
    }
    return NULL;
}

// NULL unless at least half of the words are units that we know, or stand in brackets.
static GPtrArray *read_units(const char *line, char separator, size_t skipped, size_t columns) {
    g_autoptr(GPtrArray) words = split_words(after_comment_mark(line), separator, skipped);
    if (words->len > columns || (separator == ' ' && words->len < columns))
        return NULL;
    guint known = 0;
    for (guint i = 0; i < words->len; i++)
        known += g_regex_match_simple("^(" UNIT "|[([].*[])])$", words->pdata[i], 0, 0);
    return known && 2 * known >= words->len ? g_steal_pointer(&words) : NULL;
}

static bool is_blank(const char *line) {
    return !line[strspn(line, " \t,;#")];
}

// QCoDeS has a line of names, and below it one of labels in quotes.
static bool read_from_line(char **lines, guint line, char separator, size_t skipped, NumberTable *table) {
    size_t columns = table->columns;
    g_autoptr(GPtrArray) own = read_names(lines[line], separator, skipped, columns);
    g_autoptr(GPtrArray) above = line ? read_names(lines[line - 1], separator, skipped, columns) : NULL;
    g_autoptr(GPtrArray) units = above ? read_units(lines[line], separator, skipped, columns) : NULL;
    bool has_labels = own && above && !units && g_str_has_prefix(lines[line], "# \"");
    const GPtrArray *names = units || has_labels ? above : own;
    for (size_t i = 0; names && i < columns; i++) {
        Heading *heading = &table->heading[i];
        name_column(heading, has_labels ? own->pdata[i] : names->pdata[i]);
        if (has_labels) {
            g_free(heading->label);
            heading->label = heading->name;
            heading->name = g_strdup(names->pdata[i]);
        } else if (units && i < units->len && !heading->unit) {
            heading->unit = g_strstrip(g_strdelimit(g_strdup(units->pdata[i]), "()[]", ' '));
        }
    }
    if (names && !table->heading[0].name)
        table->heading[0].name = g_strdup("index"); // which pandas leaves with no name
    return table->has_names = names != NULL;
}

void text_header_read(TextSlice above, char separator, size_t skipped, NumberTable *table) {
    if (table->columns > MAX_VARIABLES)
        return;
    size_t length = MIN(span_length(above), LONGEST_HEADER);
    g_autofree char *text = g_utf8_make_valid(above.end - length, (gssize)length);
    g_auto(GStrv) all = g_strsplit_set(text, "\r\n", -1);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char **line = all; *line; line++)
        if (!is_blank(*line))
            g_ptr_array_add(lines, *line);
    if (!read_column_blocks(all, table))
        for (guint line = lines->len; line-- > 0 && lines->len - line <= MOST_LINES_TRIED;)
            if (read_from_line((char **)lines->pdata, line, separator, skipped, table))
                break;
    keep_names_apart(table);
}

void text_corner_read(TextSlice corner, NumberTable *table) {
    g_autofree char *text = g_utf8_make_valid(corner.start, (gssize)span_length(corner));
    g_auto(GStrv) names = g_strsplit(text, strchr(text, '\\') ? "\\" : " / ", 2);
    for (int i = 0; i < 2 && names[i]; i++)
        name_column(&table->heading[i], g_strstrip(names[i]));
}
