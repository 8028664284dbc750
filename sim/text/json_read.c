#include <stdlib.h>
#include <string.h>

#include "sim/text/ascii.h"
#include "sim/text/json.h"
#include "sim/text/unicode.h"

static const char blanks[] = " \t\r\n";
static const char word_ends[] = " \t\r\n{}[]:,\"";

static bool fail_at(const char *text, const char *at, const char *problem, Error *error) {
    int line = 1, column = 1;
    for (const char *c = text; c < at; c++) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n'))
            line++, column = 1;
        else if ((*c & 0xC0) != 0x80)
            column++;
    }
    return error_set(error, STATUS_BAD_INPUT, "line %d, column %d: %s", line, column, problem);
}

// JSON begins with an ASCII character, so UTF-16 shows itself even without a byte-order mark.
static const char *utf16_flavour(const char *bytes, size_t size) {
    if (size < 2)
        return NULL;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

// Valid UTF-8 with no byte-order mark, for free().
static char *copy_utf8(const char *bytes, size_t size, Error *error) {
    for (; size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0; size -= 3)
        bytes += 3;
    size_t valid = utf8_valid_length(bytes, size);
    if (valid < size) {
        Phrase problem =
            phrase("the byte 0x%02X is not UTF-8 text; save the scene as UTF-8", bytes[valid] & 0xFF);
        return fail_at(bytes, bytes + valid, problem.text, error), NULL;
    }
    char *text = strndup(bytes, size);
    return text ? text : (error_out_of_memory(error), NULL);
}

static char *decode(const char *bytes, size_t size, Error *error) {
    const char *flavour = utf16_flavour(bytes, size);
    if (!flavour)
        return copy_utf8(bytes, size, error);
    char *converted = utf8_from_utf16(bytes, &size, flavour);
    if (!converted)
        return error_set(error, STATUS_BAD_INPUT, "this is not text; save the scene as UTF-8"), NULL;
    char *text = copy_utf8(converted, size, error);
    free(converted);
    return text;
}

// Both return the last character of what starts at `at`, or NULL on failure.
static const char *skip_string(const char *text, const char *at, Error *error) {
    for (const char *c = at + 1; *c && *c != '\n' && *c != '\r'; c++) {
        if (*c == '"')
            return c;
        if (*c != '\\')
            continue;
        if (strncmp(c, "\\u0000", 6) == 0) // cJSON would cut the text short there
            return fail_at(text, c, "text may not hold \\u0000", error), NULL;
        if (!c[1] || !strchr("\"\\/bfnrtu", c[1]) ||
            (c[1] == 'u' && strspn(c + 2, "0123456789abcdefABCDEF") < 4))
            return fail_at(text, c, "a backslash in text must be doubled, as in \"$\\\\Delta$\"", error),
                   NULL;
        c++;
    }
    return fail_at(text, at, "this text has no closing \" on its line", error), NULL;
}

static const char *skip_comment(const char *text, const char *at, Error *error) {
    if (at[1] == '/')
        return at + strcspn(at, "\r\n") - 1;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 1 : (fail_at(text, at, "this comment has no closing */", error), NULL);
}

// Blanks comments and trailing commas in a copy of the text, so that everything else keeps its place.
static bool make_strict(const char *text, char *copy, Error *error) {
    const char *loose_comma = NULL;
    char previous = ',';
    int depth = 0;
    for (const char *c = text; *(c += strspn(c, blanks)); c++) {
        if (*c == '/' && (c[1] == '/' || c[1] == '*')) {
            const char *start = c;
            if (!(c = skip_comment(text, start, error)))
                return false;
            memset(copy + (start - text), ' ', (size_t)(c - start) + 1);
            continue;
        }
        if (starts_with(c, "\u00A0")) { // the space in text copied from a web page
            memset(copy + (c++ - text), ' ', 2);
            continue;
        }
        if (*c == '"' && !(c = skip_string(text, c, error)))
            return false;
        if ((*c == '{' || *c == '[') && ++depth > MAX_NESTING)
            return fail_at(text, c, phrase("a scene may have at most %d levels of nesting", MAX_NESTING).text,
                           error);
        if (*c == '}' || *c == ']') {
            depth--;
            if (loose_comma)
                copy[loose_comma - text] = ' ';
        }
        loose_comma = *c == ',' && !strchr("{[,:", previous) ? c : NULL;
        previous = *c;
    }
    return true;
}

// cJSON says only roughly where it stopped, so bad text is walked again to say what belongs there.
typedef enum { WANT_VALUE, WANT_KEY, WANT_COLON, WANT_SEPARATOR, WANT_NOTHING } Want;

typedef struct {
    Want want;
    int depth;
    char closer[MAX_NESTING + 1]; // the bracket that ends each open level
    bool just_opened;
} Walk;

static size_t token_length(const char *at) {
    if (*at != '"')
        return *at && strchr(word_ends, *at) ? 1 : strcspn(at, word_ends);
    size_t length = 1;
    while (at[length] != '"')
        length += at[length] == '\\' ? 2 : 1;
    return length + 1;
}

static bool is_value(const char *token) {
    cJSON *json = cJSON_ParseWithOpts(token, NULL, true);
    bool parsed = json != NULL;
    cJSON_Delete(json);
    return parsed;
}

static bool walk_takes(Walk *walk, const char *token) {
    bool may_close = walk->want == WANT_SEPARATOR || walk->just_opened;
    walk->just_opened = walk->want == WANT_VALUE && (*token == '{' || *token == '[');
    if (walk->just_opened) {
        walk->closer[++walk->depth] = *token == '{' ? '}' : ']';
        walk->want = *token == '{' ? WANT_KEY : WANT_VALUE;
    } else if (may_close && *token == walk->closer[walk->depth]) {
        walk->want = --walk->depth ? WANT_SEPARATOR : WANT_NOTHING;
    } else if (walk->want == WANT_VALUE && is_value(token)) {
        walk->want = walk->depth ? WANT_SEPARATOR : WANT_NOTHING;
    } else if (walk->want == WANT_KEY && *token == '"' && is_value(token)) {
        walk->want = WANT_COLON;
    } else if (walk->want == WANT_COLON && *token == ':') {
        walk->want = WANT_VALUE;
    } else if (walk->want == WANT_SEPARATOR && *token == ',') {
        walk->want = walk->closer[walk->depth] == '}' ? WANT_KEY : WANT_VALUE;
    } else {
        return false;
    }
    return true;
}

static const char *wanted(const Walk *walk, const char *token) {
    switch (walk->want) {
    case WANT_KEY:
        return is_digit(*token) ? "a key in double quotes (a number takes a decimal point, not a comma)"
                                : "a key in double quotes (\")";
    case WANT_COLON: return "a colon";
    case WANT_SEPARATOR: return walk->closer[walk->depth] == '}' ? "a comma or }" : "a comma or ]";
    case WANT_NOTHING: return "nothing more";
    default:
        return walk->depth ? "a number such as 0.5, text in double quotes, true, false, null, [...] or {...}"
                           : "a scene, which begins with {";
    }
}

// Each token is ended in place for a moment.
static bool explain_syntax(const char *text, char *strict, Error *error) {
    Walk walk = {.want = WANT_VALUE};
    char *token = strict + strspn(strict, blanks), *end;
    for (;; token = end + strspn(end, blanks)) {
        end = token + token_length(token);
        char following = *end;
        *end = 0;
        if (!*token || !walk_takes(&walk, token))
            break;
        *end = following;
    }
    if (*token == '"')
        end[-1] = 0;
    Phrase found = *token ? quoted_phrase(token + (*token == '"')) : phrase("the end of the text");
    Phrase problem = phrase("found %s, but expected %s", found.text, wanted(&walk, token));
    return fail_at(text, text + (token - strict), problem.text, error);
}

cJSON *json_parse(const char *bytes, size_t size, Error *error) {
    if (size > MAX_SCENE_BYTES)
        return error_set(error, STATUS_BAD_INPUT, "a scene may have at most 16 MiB, and this has more"), NULL;
    char *text = decode(size ? bytes : "", size, error);
    if (!text)
        return NULL;
    char *strict = strdup(text);
    cJSON *json = NULL;
    if (!strict)
        error_out_of_memory(error);
    else if (make_strict(text, strict, error) && !(json = cJSON_ParseWithOpts(strict, NULL, true)))
        explain_syntax(text, strict, error);
    free(strict);
    free(text);
    return json;
}
