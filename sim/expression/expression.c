// A recursive-descent parser for
//   sum     = product {(+ | -) product}
//   product = signed {(* | /) signed}
//   signed  = (+ | -) signed | atom [^ signed]
//   atom    = number | name | function ( sum {, sum} ) | ( sum )
#include "sim/expression/expression.h"

#include <math.h>
#include <string.h>

#include "sim/text/ascii.h"
#include "sim/text/decimal.h"
#include "sim/text/json.h"
#include "sim/text/names.h"
#include "sim/text/unicode.h"

// Up to max, these are in the order of Operation.
static const char *const function_names[] = {"sin",   "cos",  "tan",  "exp", "log",   "sqrt",    "abs",
                                             "tanh",  "sign", "step", "erf", "sinh",  "cosh",    "atan",
                                             "floor", "min",  "max",  "mod", "ohmic", "besselj", NULL};
enum { FUNCTION_MOD = OPERATION_MAX - OPERATION_SIN + 1, FUNCTION_OHMIC, FUNCTION_BESSEL };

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
        place += !utf8_continues(*c);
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
                    phrase("the expressions may have %d different ones in all", MAX_INSTRUCTIONS).text);
    if (instruction.corner != NO_INSTRUCTION && ++listing->corners > MAX_CORNERS)
        return fail(
            parser, at, phrase("too many corners"),
            phrase("a model may use step, sign, abs, min, max, floor and mod of time %d times", MAX_CORNERS)
                .text);
    if (instruction.follows & FOLLOWS_ENERGY && ++listing->following_energy > MAX_SPECTRUM_INSTRUCTIONS)
        return fail(parser, at, phrase("too many operations on w"),
                    phrase("the spectra may have %d different ones in all", MAX_SPECTRUM_INSTRUCTIONS).text);
    instruction.term = (int16_t)parser->term;
    instruction.place = (int16_t)(parser->vocabulary->scope == SCOPE_QUBIT ? 0 : place_of(parser, at));
    listing->instruction[listing->count] = instruction;
    return listing->count++;
}

static int add_leaf(Parser *parser, const char *at, Operation operation, double number) {
    uint32_t follows = operation == OPERATION_TIME                                            ? FOLLOWS_TIME
                       : operation == OPERATION_THETA || operation == OPERATION_DRIVE_SAMPLES ? FOLLOWS_THETA
                       : operation == OPERATION_ENERGY                                        ? FOLLOWS_ENERGY
                                                                                              : 0;
    return intern(
        parser, at,
        (Instruction){
            .number = number, .operation = operation, .corner = NO_INSTRUCTION, .follows = follows});
}

static int add_operation(Parser *parser, const char *at, Operation operation, int left, int right);

// For what changes in time: gives the instruction its corner, if it has one.
static bool add_corner(Parser *parser, const char *at, Instruction *instruction) {
    const int left = instruction->left;
    switch (instruction->operation) {
    case OPERATION_ABS:
    case OPERATION_SIGN:
    case OPERATION_STEP: instruction->corner = left; break;
    case OPERATION_MIN:
    case OPERATION_MAX:
        instruction->corner = add_operation(parser, at, OPERATION_SUBTRACT, left, instruction->right);
        break;
    case OPERATION_FLOOR: { // sin(πx) is 0 at each whole x
        int angle =
            add_operation(parser, at, OPERATION_MULTIPLY, add_leaf(parser, at, OPERATION_NUMBER, PI), left);
        instruction->corner = add_operation(parser, at, OPERATION_SIN, angle, angle);
        break;
    }
    default: return true;
    }
    return instruction->corner != FAILED;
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
    if (instruction.follows & (FOLLOWS_TIME | FOLLOWS_THETA) && !add_corner(parser, at, &instruction))
        return FAILED;
    return intern(parser, at, instruction);
}

static char peek(Parser *parser) {
    parser->at += strspn(parser->at, ASCII_BLANKS);
    return *parser->at;
}

static bool take(Parser *parser, char wanted) {
    bool found = peek(parser) == wanted;
    parser->at += found;
    return found;
}

static bool starts_name(char c) {
    return is_letter(c) || c == '_';
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (starts_name(text[length]) || (length > 0 && is_digit(text[length])))
        length++;
    return length;
}

// As Python, MATLAB, Mathematica and Julia write it, or as in exp(it).
static bool is_imaginary_unit(const Parser *parser, const char *name) {
    static const char *const spellings[] = {"i", "j", "I", "im", "it", NULL};
    for (int p = 0; p < parser->vocabulary->count; p++)
        if (strcmp(name, parser->vocabulary->name[p]) == 0)
            return false;
    return names_hold(spellings, name);
}

static int fail_to_find(Parser *parser, const char *wanted) {
    char next = peek(parser);
    if (!next)
        return fail(parser, parser->at, phrase("no %s", wanted), "");
    size_t length = name_length(parser->at);
    while (length == 0 || utf8_continues(parser->at[length]))
        length++;
    Phrase found = phrase("%.*s", (int)length, parser->at);
    const char *advice = next == '*' && parser->at > parser->text && parser->at[-1] == '*'
                             ? "write a power with ^"
                         : parser->vocabulary->scope == SCOPE_PARAMETER && is_letter(next)
                             ? "write a product with *, and give a number with a unit a name of its own"
                         : is_imaginary_unit(parser, found.text)            ? imaginary_advice
                         : is_letter(next) || is_digit(next) || next == '(' ? "write a product with *"
                                                                            : "";
    return fail(parser, parser->at,
                phrase("%s in place of %s %s", quoted_phrase(found.text).text,
                       strchr("aeiou", *wanted) ? "an" : "a", wanted),
                advice);
}

static int parse_number(Parser *parser) {
    const char *start = parser->at, *end = start + strspn(start, ASCII_DIGITS);
    if (*end == '.')
        end += 1 + strspn(end + 1, ASCII_DIGITS);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = is_digit(*exponent) ? exponent + strspn(exponent, ASCII_DIGITS) : end;
    }
    double number = decimal_read(start); // which would take 0x1 too, but the x is refused next
    parser->at = end;
    return isfinite(number) ? add_leaf(parser, start, OPERATION_NUMBER, number)
                            : fail(parser, start, phrase("a number that is not finite"), "");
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

// a − b·floor(a/b)
static int add_remainder(Parser *parser, const char *at, int a, int b) {
    int quotient = add_operation(parser, at, OPERATION_DIVIDE, a, b);
    int whole = add_operation(parser, at, OPERATION_FLOOR, quotient, quotient);
    return add_operation(parser, at, OPERATION_SUBTRACT, a,
                         add_operation(parser, at, OPERATION_MULTIPLY, b, whole));
}

static int parse_call(Parser *parser, const char *start, int function) {
    const char *name = function_names[function];
    const Operation operation = (Operation)(OPERATION_SIN + function);
    const bool several = operation == OPERATION_MIN || operation == OPERATION_MAX,
               two = function == FUNCTION_MOD || function == FUNCTION_BESSEL;
    if (!take(parser, '('))
        return fail(parser, start, phrase("%s with no bracket after it", name), "");
    if (function == FUNCTION_OHMIC && parser->vocabulary->scope != SCOPE_SPECTRUM)
        return fail(parser, start, phrase("%s", name), "only a spectrum in bath.spectra may use it");
    if (function == FUNCTION_BESSEL && parser->vocabulary->scope != SCOPE_DRAWN)
        return fail(parser, start, phrase("%s", name), "only a formula in view.formulas may use it");
    int result = parse_sum(parser), count = 1;
    for (; result != FAILED && take(parser, ','); count++) {
        int next = parse_sum(parser);
        result = several                       ? add_operation(parser, start, operation, result, next)
                 : function == FUNCTION_BESSEL ? add_operation(parser, start, OPERATION_BESSEL, result, next)
                 : two                         ? add_remainder(parser, start, result, next)
                                               : next;
    }
    if (result == FAILED)
        return FAILED;
    if (!take(parser, ')'))
        return fail_to_find(parser, "closing bracket");
    if (several ? count < 2 : count != 1 + two)
        return fail(parser, start, phrase("%s of %d value%s", name, count, count == 1 ? "" : "s"),
                    several ? "it takes two or more"
                    : two   ? "it takes two"
                            : "it takes one");
    if (function == FUNCTION_OHMIC)
        return add_operation(parser, start, OPERATION_OHMIC, result,
                             use_parameter(parser, start, PARAMETER_TEMPERATURE));
    return several || two ? result : add_operation(parser, start, operation, result, result);
}

static int refuse_name(Parser *parser, const char *start, const char *name) {
    if (peek(parser) == '(')
        return fail(parser, start, phrase("the unknown function %s", quoted_phrase(name).text),
                    phrase("the functions are %s", names_phrase(function_names).text).text);
    Phrase what = phrase("the unknown name %s", quoted_phrase(name).text);
    if (is_imaginary_unit(parser, name) && parser->vocabulary->scope == SCOPE_COEFFICIENT)
        return fail(parser, start, what,
                    phrase("%s. If it is a parameter, give it a value in parameters", imaginary_advice).text);
    if (parser->vocabulary->scope == SCOPE_SPECTRUM &&
        (equal_any_case(name, "omega") || strcmp(name, "W") == 0))
        return fail(parser, start, what,
                    "the energy in a spectrum is w. If this is a parameter, give it a value in parameters");
    const char *names[MAX_PARAMETERS + 4] = {"t", "theta", "pi"};
    memcpy(names + 3, parser->vocabulary->name, (size_t)parser->vocabulary->count * sizeof *names);
    const char *nearest = nearest_name(names, name);
    return fail(parser, start, what,
                nearest ? phrase("did you mean \"%s\"? If not, give it a value in parameters", nearest).text
                        : "give it a value in parameters");
}

// The scene's own names come first, but for a call and a spectrum's w. `t` is never `T`.
static int parse_name(Parser *parser) {
    const Vocabulary *vocabulary = parser->vocabulary;
    const char *start = parser->at;
    parser->at += name_length(start);
    Phrase spelt = phrase("%.*s", (int)(parser->at - start), start);
    const char *name = spelt.text;
    const int function = name_index(function_names, name);
    if (function >= 0 && peek(parser) == '(')
        return parse_call(parser, start, function);
    if (vocabulary->scope == SCOPE_SPECTRUM && strcmp(name, "w") == 0)
        return add_leaf(parser, start, OPERATION_ENERGY, 0);
    if (vocabulary->scope == SCOPE_QUBIT && strcmp(name, "samples") == 0)
        return add_leaf(parser, start, OPERATION_DRIVE_SAMPLES, 0);
    for (int p = vocabulary->count - 1; p >= 0; p--)
        if (p < BUILT_IN_PARAMETERS ? equal_any_case(name, vocabulary->name[p])
                                    : strcmp(name, vocabulary->name[p]) == 0)
            return use_parameter(parser, start, p);
    bool is_time = strcmp(name, "t") == 0 || equal_any_case(name, "theta");
    if (is_time && vocabulary->scope == SCOPE_SPECTRUM)
        return fail(parser, start, spelt,
                    "a spectrum cannot change in time, and is written with w and the parameters");
    if (is_time && vocabulary->scope == SCOPE_PARAMETER)
        return fail(parser, start, spelt, "a parameter cannot change in time, as a model's coefficient can");
    if (is_time && vocabulary->scope == SCOPE_DRAWN)
        return fail(parser, start, spelt,
                    "a drawn formula is written with the parameters, and the duration is time");
    if (strcmp(name, "t") == 0)
        return add_leaf(parser, start, OPERATION_TIME, 0);
    if (equal_any_case(name, "theta"))
        return add_leaf(parser, start, OPERATION_THETA, 0);
    if (equal_any_case(name, "pi"))
        return add_leaf(parser, start, OPERATION_NUMBER, PI);
    return function >= 0 ? parse_call(parser, start, function) : refuse_name(parser, start, name);
}

static int parse_atom(Parser *parser) {
    char next = peek(parser);
    if (is_digit(next) || (next == '.' && is_digit(parser->at[1])))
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
    char plain[MAX_EXPRESSION_LENGTH + 1] = "";
    for (char *at = plain; *text; at++) // each character stays one, so places still hold
        *at = utf8_take_plain(&text);
    Parser parser = {.text = plain,
                     .at = plain,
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

bool expression_mentions(const char *text, const char *name) {
    for (size_t length; *text; text += length ? length : 1) {
        length = name_length(text);
        if (length == strlen(name) && strncmp(text, name, length) == 0)
            return true;
    }
    return false;
}

bool expression_reserves(const char *name) {
    // This list never grows, so that no scene's own name is taken from it.
    static const char *const reserved[] = {"theta", "pi",   "sin",  "cos",  "tan", "exp", "log", "sqrt",
                                           "abs",   "tanh", "sign", "step", "min", "max", NULL};
    return strcmp(name, "t") == 0 || name_index(reserved, name) >= 0;
}
