#include "render/figure/tex.h"

#include <string.h>

#include "render/figure/tex_symbols.h"

enum { MAX_DEPTH = 24, MAX_CHARACTERS = 1000 };
static const char thin_space[] = "\u2009";

typedef struct {
    Tex *tex;
    const char *at, *end; // within one formula
    int depth;
    bool after_term; // so that a minus is between two terms rather than a sign
} Parser;

typedef struct {
    TexLook look; // `italic` says whether letters are
    bool words;   // inside \text, where spaces and hyphens are kept
} Font;

static void parse_item(Parser *parser, Font font);

static guint position(const Parser *parser) {
    return (guint)parser->tex->text->len;
}

static void emit(Parser *parser, const char *text, Font font, bool italic) {
    TexRun run = {{.start = position(parser)}, font.look};
    g_string_append(parser->tex->text, text);
    run.span.end = position(parser);
    run.look.italic = italic;
    g_array_append_val(parser->tex->runs, run);
}

static char peek(Parser *parser, Font font) {
    while (!font.words && parser->at < parser->end && g_ascii_isspace(*parser->at))
        parser->at++;
    return parser->at < parser->end ? *parser->at : 0;
}

static void emit_symbol(Parser *parser, const char *text, SymbolKind kind, Font font) {
    bool between = kind == SYMBOL_RELATION || (kind == SYMBOL_OPERATOR && parser->after_term);
    const char *space = !between || font.look.scale < 1 ? "" : kind == SYMBOL_RELATION ? " " : thin_space;
    g_autofree char *spaced = g_strconcat(space, text, space, NULL);
    emit(parser, spaced, font, kind == SYMBOL_ITALIC && font.look.italic);
    char next = peek(parser, font);
    if (kind == SYMBOL_FUNCTION && (g_ascii_isalnum(next) || next == '\\'))
        emit(parser, thin_space, font, false);
    parser->after_term =
        kind != SYMBOL_RELATION && kind != SYMBOL_OPERATOR && !(*text && strchr("([,", *text));
}

static void parse_character(Parser *parser, Font font) {
    gunichar character = g_utf8_get_char(parser->at);
    char text[8] = {0};
    parser->at += g_unichar_to_utf8(character, text);
    bool capital_greek =
        g_unichar_isupper(character) && g_unichar_get_script(character) == G_UNICODE_SCRIPT_GREEK;
    if (font.words)
        emit(parser, text, font, font.look.italic);
    else if (character == '-' || character == '+')
        emit_symbol(parser, character == '-' ? "−" : "+", SYMBOL_OPERATOR, font);
    else if (character == '=' || character == '<' || character == '>')
        emit_symbol(parser, text, SYMBOL_RELATION, font);
    else if (character == '\'' || character == '~')
        emit_symbol(parser, character == '~' ? " " : "′", SYMBOL_UPRIGHT, font);
    else
        emit_symbol(parser, text,
                    g_unichar_isalpha(character) && !capital_greek ? SYMBOL_ITALIC : SYMBOL_UPRIGHT, font);
}

static void parse_argument(Parser *parser, Font font) {
    char next = peek(parser, (Font){0});
    if (next && next != '}')
        parse_item(parser, font);
}

static void parse_between(Parser *parser, const char *open, const char *close, Font font) {
    emit(parser, open, font, false);
    parse_argument(parser, font);
    emit(parser, close, font, false);
}

// On one line a sum needs brackets, and below the stroke so does a product, unless it is a number times a
// letter.
static void parse_fraction_part(Parser *parser, Font font, bool below) {
    Tex trial = tex_parse("");
    Parser ahead = {&trial, parser->at, parser->end, MAX(parser->depth, MAX_DEPTH - 4), false};
    parse_argument(&ahead, font);
    int letters = 0;
    for (guint i = 0; i < trial.runs->len; i++) {
        const TexRun *run = &g_array_index(trial.runs, TexRun, i);
        letters += run->look.scale == font.look.scale &&
                   g_unichar_isalpha(g_utf8_get_char(trial.text->str + run->span.start));
    }
    bool brackets = strchr(trial.text->str, '+') || strstr(trial.text->str, "−") || (below && letters > 1);
    tex_free(&trial);
    parser->after_term = false;
    parse_between(parser, brackets ? "(" : "", brackets ? ")" : "", font);
}

static bool is_one_of(const char *name, const char *first, const char *second) {
    return strcmp(name, first) == 0 || strcmp(name, second) == 0;
}

// False where the command is none of those that take an argument.
static bool parse_construct(Parser *parser, const char *name, Font font) {
    if (is_one_of(name, "frac", "tfrac")) {
        parse_fraction_part(parser, font, false);
        emit(parser, "/", font, false);
        parse_fraction_part(parser, font, true);
        return true;
    }
    if (is_one_of(name, "ket", "bra")) {
        parse_between(parser, *name == 'k' ? "|" : "⟨", *name == 'k' ? "⟩" : "|", font);
        return true;
    }
    if (is_one_of(name, "sqrt", "overline")) {
        emit(parser, *name == 's' ? "√" : "", font, false);
        font.look.overline = true;
    } else if (is_one_of(name, "mathrm", "operatorname") || is_one_of(name, "text", "textrm")) {
        font.look.italic = false;
        font.words = *name == 't';
    } else if (is_one_of(name, "mathit", "textit")) {
        font.look.italic = true;
        font.words = *name == 't';
    } else if (is_one_of(name, "mathbf", "textbf") || is_one_of(name, "boldsymbol", "bm")) {
        font.look.bold = true;
        font.look.italic = *name == 'b';
        font.words = *name == 't';
    } else {
        return false;
    }
    parse_argument(parser, font);
    return true;
}

// A backslash and then letters, or any one character.
static char *take_command(Parser *parser) {
    const char *name = ++parser->at;
    while (parser->at < parser->end && g_ascii_isalpha(*parser->at))
        parser->at++;
    if (parser->at == name && name < parser->end)
        parser->at = g_utf8_next_char(name);
    return g_strndup(name, (size_t)(parser->at - name));
}

static void parse_command(Parser *parser, Font font) {
    const char *start = parser->at;
    g_autofree char *name = take_command(parser);
    const Symbol *symbol = tex_symbol(name);
    if (symbol && symbol->kind == SYMBOL_ACCENT) {
        guint runs = parser->tex->runs->len;
        parse_argument(parser, font);
        g_string_append(parser->tex->text, symbol->text);
        if (parser->tex->runs->len > runs) // the mark must be shaped together with its letter
            g_array_index(parser->tex->runs, TexRun, parser->tex->runs->len - 1).span.end = position(parser);
    } else if (symbol) {
        emit_symbol(parser, symbol->text, symbol->kind, font);
    } else if (g_ascii_ispunct(*name)) {
        emit_symbol(parser, name, SYMBOL_UPRIGHT, font);
    } else if (!parse_construct(parser, name, font)) {
        const char *close = memchr(parser->at, '}', (size_t)(parser->end - parser->at));
        if (close && *parser->at == '{')
            parser->at = close + 1;
        g_autofree char *typed = g_strndup(start, (size_t)(parser->at - start));
        emit(parser, typed, font, false);
    }
}

static TexSpan parse_script(Parser *parser, Font font) {
    font.look.rise += font.look.scale * (*parser->at++ == '^' ? 0.38 : -0.2);
    font.look.scale = MAX(0.7 * font.look.scale, 0.5);
    TexSpan span = {.start = position(parser)};
    parser->after_term = false;
    parse_argument(parser, font);
    parser->after_term = true;
    span.end = position(parser);
    return span;
}

static void parse_scripts(Parser *parser, Font font) {
    char other = *parser->at == '^' ? '_' : '^';
    TexStack stack = {.first = parse_script(parser, font)};
    if (peek(parser, font) != other)
        return;
    g_string_append(parser->tex->text, TEX_SPACER);
    stack.second = parse_script(parser, font);
    g_string_append(parser->tex->text, TEX_SPACER);
    g_array_append_val(parser->tex->stacks, stack);
}

// \rm, \it and \bf last to the end of their group.
static bool take_font_switch(Parser *parser, Font *font) {
    Parser ahead = *parser;
    g_autofree char *name = *parser->at == '\\' ? take_command(&ahead) : NULL;
    if (!name || !(is_one_of(name, "rm", "it") || strcmp(name, "bf") == 0))
        return false;
    font->look.italic = *name == 'i';
    font->look.bold = *name == 'b';
    *parser = ahead;
    return true;
}

// Up to `stop` or the formula's end.
static void parse_list(Parser *parser, Font font, char stop) {
    for (char next; (next = peek(parser, font)) && next != stop;)
        if (!take_font_switch(parser, &font))
            parse_item(parser, font);
    parser->at += parser->at < parser->end;
}

static void parse_item(Parser *parser, Font font) {
    char next = ++parser->depth > MAX_DEPTH ? 0 : *parser->at;
    if (next == '{') {
        parser->at++;
        parse_list(parser, font, '}');
    } else if (next == '\\') {
        parse_command(parser, font);
    } else if ((next == '^' || next == '_') && !font.words) {
        parse_scripts(parser, font);
    } else {
        parse_character(parser, font);
    }
    parser->depth--;
}

// The $ that closes a formula opened at `open`, or NULL where that one is only a dollar sign.
static const char *formula_end(const char *open) {
    const char *close = open + 1;
    while (*close && *close != '$')
        close += *close == '\\' && close[1] ? 2 : 1;
    if (!*close || close == open + 1)
        return NULL;
    bool plainly_tex = strcspn(open, "\\^_") < (size_t)(close - open);
    return plainly_tex || (open[1] != ' ' && close[-1] != ' ' && !g_ascii_isdigit(close[1])) ? close : NULL;
}

Tex tex_parse(const char *label) {
    Tex tex = {g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(TexRun)),
               g_array_new(FALSE, FALSE, sizeof(TexStack)), g_array_new(FALSE, FALSE, sizeof(TexSpan))};
    g_autofree char *valid = g_utf8_make_valid(label, -1);
    bool too_long = g_utf8_strlen(valid, -1) > MAX_CHARACTERS;
    if (too_long)
        *g_utf8_offset_to_pointer(valid, MAX_CHARACTERS) = 0;
    for (const char *at = valid; *at; at++) {
        const char *close = *at == '$' ? formula_end(at) : NULL;
        if (close) {
            Parser parser = {.tex = &tex, .at = at + 1, .end = close};
            TexSpan formula = {.start = position(&parser)};
            parse_list(&parser, (Font){.look = {.italic = true, .scale = 1}}, 0);
            formula.end = position(&parser);
            g_array_append_val(tex.formulas, formula);
            at = close;
        } else {
            at += at[0] == '\\' && at[1] == '$';
            g_string_append_c(tex.text, *at);
        }
    }
    if (too_long)
        g_string_append(tex.text, "…");
    return tex;
}

void tex_free(Tex *tex) {
    g_string_free(tex->text, TRUE);
    g_array_unref(tex->runs);
    g_array_unref(tex->stacks);
    g_array_unref(tex->formulas);
}

// The text with the marks of tex.h. The runs are in the order of the text.
static GString *mark_scripts(const char *label) {
    Tex tex = tex_parse(label);
    GString *marked = g_string_new(tex.text->str);
    for (guint i = tex.runs->len; i-- > 0;) {
        const TexRun *run = &g_array_index(tex.runs, TexRun, i);
        if (run->look.rise == 0)
            continue;
        g_string_insert(marked, run->span.end, TEX_BASELINE);
        g_string_insert(marked, run->span.start, run->look.rise < 0 ? TEX_SUBSCRIPT : TEX_SUPERSCRIPT);
    }
    tex_free(&tex);
    g_string_replace(marked, TEX_SPACER, "", 0);
    return marked;
}

char *tex_to_plain(const char *label) {
    static const char *const scripts[][3] = {
        {"0", "₀", "⁰"}, {"1", "₁", "¹"}, {"2", "₂", "²"}, {"3", "₃", "³"}, {"4", "₄", "⁴"},
        {"5", "₅", "⁵"}, {"6", "₆", "⁶"}, {"7", "₇", "⁷"}, {"8", "₈", "⁸"}, {"9", "₉", "⁹"},
        {"−", "₋", "⁻"}, {"+", "₊", "⁺"}, {"φ", "ᵩ", "ᵠ"}};
    GString *text = mark_scripts(label);
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        for (int raised = 0; raised < 2; raised++) {
            g_autofree char *marked =
                g_strconcat(raised ? TEX_SUPERSCRIPT : TEX_SUBSCRIPT, scripts[i][0], TEX_BASELINE, NULL);
            g_string_replace(text, marked, scripts[i][1 + raised], 0);
        }
    for (const char *mark = TEX_SCRIPT_MARKS; *mark; mark++)
        g_string_replace(text, (char[]){*mark, 0}, "", 0);
    return g_string_free(text, FALSE);
}

static void bind_operators(GString *text) {
    static const char *const operators[] = {"=", "≈", "<", ">", "≤", "≥", "+", "−", "±", "×", "/"};
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        g_autofree char *loose = g_strconcat(" ", operators[i], " ", NULL);
        g_autofree char *bound = g_strconcat("\u00A0", operators[i], "\u00A0", NULL);
        g_string_replace(text, loose, bound, 0);
    }
    g_string_replace(text, ") sin(", ")\u00A0sin(", 0);
    g_string_replace(text, ") cos(", ")\u00A0cos(", 0);
    g_string_replace(text, ") exp(", ")\u00A0exp(", 0);
}

char *tex_to_scripts(const char *text) {
    GString *result = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at++) {
        const char *close = *at == '$' ? formula_end(at) : NULL;
        if (close) {
            g_autofree char *formula = g_strdup_printf("%.*s", (int)(close + 1 - at), at);
            g_autoptr(GString) marked = mark_scripts(formula);
            g_string_replace(marked, " ", "\u00A0", 0);
            g_string_replace(marked, thin_space, "\u00A0", 0);
            g_string_append(result, marked->str);
            at = close;
        } else if (!strchr(TEX_SCRIPT_MARKS, *at)) {
            at += at[0] == '\\' && at[1] == '$';
            g_string_append_c(result, *at);
        }
    }
    bind_operators(result);
    return g_string_free(result, FALSE);
}
