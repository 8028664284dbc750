// A recursive-descent parser for
//   sum     = product {(+ | -) product}
//   product = signed {(* | /) signed}
//   signed  = (+ | -) signed | atom [^ signed]
//   atom    = number | name | function ( sum {, sum} ) | ( sum )
#include "sim/model/expression.h"

#include <glib.h>
#include <string.h>

#include "sim/scene/node.h"

static const char *const function_names[] = {
    "sin",  "cos",  "tan",  "exp", "log", "sqrt", "abs",
    "tanh", "sign", "step", "min", "max", NULL}; // from OPERATION_SIN

static const char imaginary_advice[] =
    "a coefficient is real, so write exp(ix)·A + exp(−ix)·A† as two terms, cos(x) on the operator A + A† and "
    "sin(x) on i(A − A†)";

enum { FAILED = -1 };

typedef struct {
    const char *text, *at;
    const char *defined_at; // while a definition is read, where its name was
    const Vocabulary *vocabulary;
    Listing *listing;
    int term, depth;
    uint64_t parameters;
    Error *error;
} Parser;

static int parse_sum(Parser *parser);
static int parse_signed(Parser *parser);

// Counts characters, not the bytes of UTF-8.
static int place_of(const Parser *parser, const char *at) {
    int place = 1;
    for (const char *c = parser->text; c < (parser->defined_at ? parser->defined_at : at); c++)
        place += ((unsigned char)*c & 0xc0) != 0x80;
    return place;
}

static int fail(Parser *parser, const char *at, Phrase what, const char *advice) {
    error_set(parser->error, STATUS_BAD_INPUT, "has %s at character %d of %s%s%s", what.text,
              place_of(parser, at), quoted_phrase(parser->text).text, *advice ? "; " : "", advice);
    return FAILED;
}

static bool same_instruction(const Instruction *a, const Instruction *b) {
    return a->operation == b->operation && a->left == b->left && a->right == b->right &&
           a->number == b->number;
}

// Equal instructions are kept once, so what several terms share is computed once.
static int intern(Parser *parser, const char *at, Instruction instruction) {
    Listing *listing = parser->listing;
    for (int i = 0; i < listing->count; i++)
        if (same_instruction(&listing->instruction[i], &instruction))
            return i;
    if (listing->count == MAX_INSTRUCTIONS)
        return fail(parser, at, phrase("too many operations"),
                    phrase("a model's expressions may have %d different ones in all", MAX_INSTRUCTIONS).text);
    if (instruction.corner != NO_INSTRUCTION && ++listing->corners > MAX_CORNERS)
        return fail(
            parser, at, phrase("too many corners"),
            phrase("a model may use step, sign, abs, min and max of time %d times", MAX_CORNERS).text);
    instruction.term = (int16_t)parser->term;
    instruction.place = (int16_t)place_of(parser, at);
    listing->instruction[listing->count] = instruction;
    return listing->count++;
}

static int add_leaf(Parser *parser, const char *at, Operation operation, double number) {
    uint32_t follows = operation == OPERATION_TIME    ? FOLLOWS_TIME
                       : operation == OPERATION_THETA ? FOLLOWS_THETA
                                                      : 0;
    return intern(
        parser, at,
        (Instruction){
            .number = number, .operation = operation, .corner = NO_INSTRUCTION, .follows = follows});
}

// A square, or a division by a power of two, becomes a product, which has the same value and is quicker.
static int add_operation(Parser *parser, const char *at, Operation operation, int left, int right) {
    if (left == FAILED || right == FAILED)
        return FAILED;
    const Instruction *all = parser->listing->instruction;
    if (operation == OPERATION_POWER && all[right].operation == OPERATION_NUMBER && all[right].number == 2)
        return add_operation(parser, at, OPERATION_MULTIPLY, left, left);
    int exponent;
    if (operation == OPERATION_DIVIDE && all[right].operation == OPERATION_NUMBER &&
        frexp(all[right].number, &exponent) == 0.5 && isnormal(all[right].number))
        return add_operation(parser, at, OPERATION_MULTIPLY, left,
                             add_leaf(parser, at, OPERATION_NUMBER, 1 / all[right].number));
    Instruction instruction = {.operation = operation,
                               .left = left,
                               .right = right,
                               .corner = NO_INSTRUCTION,
                               .follows = all[left].follows | all[right].follows};
    if (instruction.follows && (operation == OPERATION_MIN || operation == OPERATION_MAX)) {
        instruction.corner = add_operation(parser, at, OPERATION_SUBTRACT, left, right);
        if (instruction.corner == FAILED)
            return FAILED;
    }
    if (instruction.follows &&
        (operation == OPERATION_ABS || operation == OPERATION_SIGN || operation == OPERATION_STEP))
        instruction.corner = left;
    return intern(parser, at, instruction);
}

static char peek(Parser *parser) {
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(Parser *parser, char wanted) {
    bool found = peek(parser) == wanted;
    parser->at += found;
    return found;
}

static bool starts_name(char c) {
    return g_ascii_isalpha(c) || c == '_';
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (starts_name(text[length]) || (length > 0 && g_ascii_isdigit(text[length])))
        length++;
    return length;
}

// As Python, MATLAB, Mathematica and Julia write it, or as in exp(it).
static bool is_imaginary_unit(const Parser *parser, const char *name) {
    static const char *const spellings[] = {"i", "j", "I", "im", "it", NULL};
    for (int p = 0; p < parser->vocabulary->count; p++)
        if (strcmp(name, parser->vocabulary->name[p]) == 0)
            return false;
    return g_strv_contains(spellings, name);
}

static int fail_to_find(Parser *parser, const char *wanted) {
    char next = peek(parser);
    if (!next)
        return fail(parser, parser->at, phrase("no %s", wanted), "");
    gunichar character = g_utf8_get_char_validated(parser->at, -1);
    size_t length = g_unichar_validate(character)
                        ? MAX(name_length(parser->at), (size_t)g_unichar_to_utf8(character, NULL))
                        : 1;
    g_autofree char *found = g_utf8_make_valid(parser->at, (gssize)length);
    const char *advice = next == '*' && parser->at > parser->text && parser->at[-1] == '*'
                             ? "write a power with ^"
                         : is_imaginary_unit(parser, found)     ? imaginary_advice
                         : g_ascii_isalnum(next) || next == '(' ? "write a product with *"
                                                                : "";
    return fail(parser, parser->at,
                phrase("%s in place of %s %s", quoted_phrase(found).text,
                       strchr("aeiou", *wanted) ? "an" : "a", wanted),
                advice);
}

static int parse_number(Parser *parser) {
    const char *start = parser->at, *const digits = "0123456789";
    const char *end = start + strspn(start, digits);
    if (*end == '.')
        end += 1 + strspn(end + 1, digits);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, digits) : end;
    }
    g_autofree char *text = g_strndup(start, (size_t)(end - start));
    double number = g_ascii_strtod(text, NULL);
    parser->at = end;
    return isfinite(number) ? add_leaf(parser, start, OPERATION_NUMBER, number)
                            : fail(parser, start, phrase("a number that is not finite"), "");
}

static int parse_call(Parser *parser, const char *start, int function) {
    Operation operation = (Operation)(OPERATION_SIN + function);
    bool several = operation == OPERATION_MIN || operation == OPERATION_MAX;
    if (!take(parser, '('))
        return fail(parser, start, phrase("%s with no bracket after it", function_names[function]), "");
    int result = parse_sum(parser), count = 1;
    for (; result != FAILED && take(parser, ','); count++) {
        int next = parse_sum(parser);
        result = several ? add_operation(parser, start, operation, result, next) : next;
    }
    if (result == FAILED)
        return FAILED;
    if (!take(parser, ')'))
        return fail_to_find(parser, "closing bracket");
    if (several != (count > 1))
        return fail(parser, start,
                    phrase("%s of %d value%s", function_names[function], count, several ? "" : "s"),
                    several ? "it takes two or more" : "it takes one");
    return several ? result : add_operation(parser, start, operation, result, result);
}

static int use_parameter(Parser *parser, const char *start, int parameter) {
    const char *definition = parser->vocabulary->definition[parameter];
    if (!definition) {
        parser->parameters |= UINT64_C(1) << parameter;
        return add_leaf(parser, start, OPERATION_PARAMETER, parameter);
    }
    const char *resume = parser->at, *outer = parser->defined_at;
    parser->at = definition, parser->defined_at = outer ? outer : start;
    int result = parse_sum(parser);
    parser->at = resume, parser->defined_at = outer;
    return result;
}

static int refuse_name(Parser *parser, const char *start, const char *name) {
    if (peek(parser) == '(') {
        g_autofree char *functions = g_strjoinv(", ", (char **)function_names);
        return fail(parser, start, phrase("the unknown function %s", quoted_phrase(name).text),
                    phrase("the functions are %s", functions).text);
    }
    Phrase what = phrase("the unknown name %s", quoted_phrase(name).text);
    if (is_imaginary_unit(parser, name))
        return fail(parser, start, what,
                    phrase("%s. If it is a parameter, give it a value in parameters", imaginary_advice).text);
    const char *names[MAX_PARAMETERS + 4] = {"t", "theta", "pi"};
    memcpy(names + 3, parser->vocabulary->name, (size_t)parser->vocabulary->count * sizeof *names);
    const char *nearest = nearest_name(names, name);
    return fail(parser, start, what,
                nearest ? phrase("did you mean \"%s\"? If not, give it a value in parameters", nearest).text
                        : "give it a value in parameters");
}

// The model's own names come first, and `t` is never `T`.
static int parse_name(Parser *parser) {
    const Vocabulary *vocabulary = parser->vocabulary;
    const char *start = parser->at;
    parser->at += name_length(start);
    g_autofree char *name = g_strndup(start, (size_t)(parser->at - start));
    for (int p = vocabulary->count - 1; p >= 0; p--)
        if ((p < BUILT_IN_PARAMETERS ? g_ascii_strcasecmp : strcmp)(name, vocabulary->name[p]) == 0)
            return use_parameter(parser, start, p);
    if (strcmp(name, "t") == 0)
        return add_leaf(parser, start, OPERATION_TIME, 0);
    if (g_ascii_strcasecmp(name, "theta") == 0)
        return add_leaf(parser, start, OPERATION_THETA, 0);
    if (g_ascii_strcasecmp(name, "pi") == 0)
        return add_leaf(parser, start, OPERATION_NUMBER, PI);
    int function = name_index(function_names, name);
    return function >= 0 ? parse_call(parser, start, function) : refuse_name(parser, start, name);
}

static int parse_atom(Parser *parser) {
    char next = peek(parser);
    if (g_ascii_isdigit(next) || (next == '.' && g_ascii_isdigit(parser->at[1])))
        return parse_number(parser);
    if (starts_name(next))
        return parse_name(parser);
    if (!take(parser, '('))
        return fail_to_find(parser, "value");
    int inner = parse_sum(parser);
    return inner == FAILED || take(parser, ')') ? inner : fail_to_find(parser, "closing bracket");
}

static int parse_power(Parser *parser) {
    int base = parse_atom(parser);
    if (base == FAILED || peek(parser) != '^')
        return base;
    const char *at = parser->at++;
    return add_operation(parser, at, OPERATION_POWER, base, parse_signed(parser));
}

// Every kind of nesting passes through here.
static int parse_signed(Parser *parser) {
    char next = peek(parser);
    const char *at = parser->at;
    if (parser->depth > MAX_EXPRESSION_DEPTH && !parser->defined_at)
        return fail(parser, at, phrase("a part that is nested too deep"),
                    phrase("at most %d levels are allowed", MAX_EXPRESSION_DEPTH).text);
    parser->depth++;
    int result = take(parser, '+') || take(parser, '-') ? parse_signed(parser) : parse_power(parser);
    parser->depth--;
    return next == '-' ? add_operation(parser, at, OPERATION_NEGATE, result, result) : result;
}

static int parse_product(Parser *parser) {
    int result = parse_signed(parser);
    while (result != FAILED && (peek(parser) == '*' || peek(parser) == '/')) {
        const char *at = parser->at++;
        result = add_operation(parser, at, *at == '*' ? OPERATION_MULTIPLY : OPERATION_DIVIDE, result,
                               parse_signed(parser));
    }
    return result;
}

static int parse_sum(Parser *parser) {
    int result = parse_product(parser);
    while (result != FAILED && (peek(parser) == '+' || peek(parser) == '-')) {
        const char *at = parser->at++;
        result = add_operation(parser, at, *at == '+' ? OPERATION_ADD : OPERATION_SUBTRACT, result,
                               parse_product(parser));
    }
    return result;
}

bool expression_parse(const char *text, const Vocabulary *vocabulary, int term, Listing *listing,
                      Expression *expression, Error *error) {
    if (strlen(text) > MAX_EXPRESSION_LENGTH)
        return error_set(error, STATUS_BAD_INPUT, "is %zu bytes long, but may be at most %d", strlen(text),
                         MAX_EXPRESSION_LENGTH);
    // Text from a paper has these. Each stays one character, so places still hold.
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "−", "-", 0);
    g_string_replace(plain, "\u00a0", " ", 0);
    Parser parser = {.text = plain->str,
                     .at = plain->str,
                     .vocabulary = vocabulary,
                     .listing = listing,
                     .term = term,
                     .error = error};
    int root = parse_sum(&parser);
    if (root != FAILED && peek(&parser))
        root = fail_to_find(&parser, "operator");
    *expression = (Expression){root, parser.parameters};
    return root != FAILED;
}

bool expression_is_name(const char *text) {
    return *text && !text[name_length(text)];
}

bool expression_reserves(const char *name) {
    static const char *const constants[] = {"theta", "pi", NULL};
    return strcmp(name, "t") == 0 || name_index(constants, name) >= 0 ||
           name_index(function_names, name) >= 0;
}
