#include "sim/matrix/csv_text.h"

#include <string.h>

#include "sim/matrix/csv_number.h"

enum { LONGEST_QUOTE = 40 };

static const char BLANKS[] = " \t", ANY_SEPARATOR[] = " \t,;\"";

// Typesetters' minus signs become plain ones. Their spaces go where they part thousands, and else become
// plain.
static void make_plain(char *text) {
    static const struct {
        const char *from;
        char to;
    } changes[] = {{"\u2212", '-'}, {"\u00A0", ' '}, {"\u202F", ' '},
                   {"\u2009", ' '}, {"\uFEFF", 0},   {"\x1A", 0}};
    char *out = text + strcspn(text, "\xE2\xC2\xEF\x1A"); // the first bytes of those
    for (const char *in = out; *in;) {
        size_t i = *in >= '\t' && *in <= '~' && *in != '\x1A' ? COUNT_OF(changes) : 0;
        while (i < COUNT_OF(changes) && strncmp(in, changes[i].from, strlen(changes[i].from)) != 0)
            i++;
        if (i == COUNT_OF(changes)) {
            *out++ = *in++;
            continue;
        }
        in += strlen(changes[i].from);
        bool in_number = out > text && g_ascii_isdigit(out[-1]) && strspn(in, "0123456789") == 3;
        if (changes[i].to && !(changes[i].to == ' ' && in_number))
            *out++ = changes[i].to;
    }
    *out = 0;
}

char *csv_decode(const char *bytes, size_t size, Error *error) {
    bool utf16 = size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    char *text =
        utf16 ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : g_strndup(bytes, size);
    if (!text || strlen(text) != size) {
        g_free(text);
        error_set(error, STATUS_BAD_INPUT, "this is not a .npy, .npz or text file; save the matrix as CSV");
        return NULL;
    }
    make_plain(text);
    return text;
}

static bool is_one_of(char c, const char *set) {
    for (; *set; set++)
        if (*set == c)
            return true;
    return false;
}

static const char *skip(const char *at, const char *end, const char *set) {
    while (at < end && is_one_of(*at, set))
        at++;
    return at;
}

static const char *find(const char *at, const char *end, const char *set) {
    while (at < end && !is_one_of(*at, set))
        at++;
    return at;
}

static TextSlice trimmed(TextSlice span) {
    span.start = skip(span.start, span.end, BLANKS);
    while (span.end > span.start && is_one_of(span.end[-1], BLANKS))
        span.end--;
    return span;
}

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

static bool is_comment(const char *text) {
    static const char *const marks[] = {"#", "%", "!", "//", "```", NULL};
    // A spreadsheet's failed formulas must not hide the rows that start with them.
    static const char *const failures[] = {"#N/A",  "#NV",    "#DIV/0!", "#NUM!", "#VALUE!",
                                           "#REF!", "#NAME?", "#NULL!",  NULL};
    const char *after = text + strspn(text, "#");
    bool too_narrow = after > text + 1 && is_one_of(after[0], ",;\t") && g_ascii_isdigit(after[1]);
    return starts_with_any(text, marks) && !starts_with_any(text, failures) && !too_narrow;
}

GArray *csv_lines(const char *text, char *separator) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(CsvLine));
    *separator = 0;
    for (size_t number = 1; *text; number++) {
        CsvLine line = {{text, text + strcspn(text, "\r\n")}, number};
        const char *content = skip(text, line.text.end, ANY_SEPARATOR);
        if (line.text.end - content > 4 && g_ascii_strncasecmp(content, "sep=", 4) == 0 && lines->len == 0)
            *separator = content[4];
        else if (content < line.text.end && !is_comment(skip(text, content, " \t\"")))
            g_array_append_val(lines, line);
        text =
            line.text.end + (line.text.end[0] == '\r' && line.text.end[1] == '\n' ? 2 : *line.text.end != 0);
    }
    return lines;
}

void csv_split(TextSlice line, char separator, GArray *cells) {
    const char *ends = separator == ' ' ? BLANKS : (const char[]){separator, 0};
    guint filled = 0;
    g_array_set_size(cells, 0);
    for (const char *at = line.start; at < line.end; at += at < line.end) {
        const char *start = skip(at, line.end, separator == '\t' ? " " : BLANKS);
        const char *closing = start < line.end && *start == '"' ? find(start + 1, line.end, "\"") : line.end;
        at = find(closing < line.end ? closing : start, line.end, ends);
        TextSlice cell = trimmed((TextSlice){start, at});
        if (closing < line.end && closing + 1 == cell.end)
            cell = trimmed((TextSlice){start + 1, closing});
        g_array_append_val(cells, cell);
        if (span_length(cell) > 0)
            filled = cells->len;
    }
    g_array_set_size(cells, filled);
}

// What stands between the words of some lines, outside quotes.
typedef struct {
    bool semicolon, comma;
    bool tab, space; // with no comma or semicolon beside them
} Gaps;

// Returns whether every word is a number, or a part of one.
static bool add_gaps(TextSlice line, Gaps *gaps) {
    bool quoted = false, numbers = true;
    for (const char *at = line.start; at < line.end;) {
        const char *word = skip(at, line.end, ANY_SEPARATOR);
        Gaps gap = {0};
        for (const char *c = at; c < word; c++) {
            quoted ^= *c == '"';
            if (!quoted)
                gap = (Gaps){gap.semicolon || *c == ';', gap.comma || *c == ',', gap.tab || *c == '\t',
                             gap.space || *c == ' '};
        }
        bool bare =
            at > line.start && word < line.end && (gap.tab || gap.space) && !gap.comma && !gap.semicolon;
        *gaps = (Gaps){gaps->semicolon || gap.semicolon, gaps->comma || gap.comma,
                       gaps->tab || (bare && gap.tab), gaps->space || (bare && !gap.tab)};
        at = find(word, line.end, ANY_SEPARATOR);
        numbers = numbers && (at == word || number_form((TextSlice){word, at}).is_number);
    }
    return numbers;
}

char csv_find_separator(const GArray *lines, bool decimal_comma) {
    enum { LINES_SAMPLED = 64 }; // from the end, far from any title
    Gaps gaps = {0};
    bool found = false;
    for (guint i = lines->len - MIN(lines->len, LINES_SAMPLED); i < lines->len; i++) {
        Gaps with_line = gaps;
        bool numbers = add_gaps(g_array_index(lines, CsvLine, i).text, &with_line);
        gaps = numbers || (!found && i + 1 == lines->len) ? with_line : gaps;
        found = found || numbers;
    }
    // Where every line has words, the last one decides, and its words may have spaces between them.
    gaps.space = gaps.space && (found || !(gaps.comma || gaps.tab));
    if (gaps.semicolon)
        return ';';
    if (gaps.tab || gaps.space)
        return gaps.space ? ' ' : '\t';
    bool quoted = *trimmed(g_array_index(lines, CsvLine, lines->len - 1).text).start == '"';
    return decimal_comma && !quoted ? ';' : ',';
}

Phrase quote_cell(TextSlice cell) {
    g_autofree char *valid = g_utf8_make_valid(cell.start, (gssize)MIN(span_length(cell), LONGEST_QUOTE));
    for (char *c = valid; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    return phrase("\"%s%s\"", valid, span_length(cell) > LONGEST_QUOTE ? "..." : "");
}
