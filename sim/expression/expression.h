// Turns the text of expressions into instructions, which all of a model's, or all the parameters', share.
#pragma once

#include "kernels/model/model.h"

enum { MAX_EXPRESSION_LENGTH = 8192, MAX_EXPRESSION_DEPTH = 64 };

// What an expression may name besides pi and the parameters.
typedef enum {
    SCOPE_COEFFICIENT, // t and theta
    SCOPE_PARAMETER,   // nothing
    SCOPE_SPECTRUM,    // w, and the function ohmic
    SCOPE_QUBIT,       // theta and samples, in what the program itself writes
    SCOPE_DRAWN,       // the function besselj, in what is only drawn
} Scope;

// Jₙ(x), of n and x. No solver meets it, so `operate` does not know it.
#define OPERATION_BESSEL ((Operation)(OPERATION_OHMIC + 1))

typedef struct {
    int count;
    const char *name[MAX_PARAMETERS]; // built-in ones match in any letter case
    // Where a parameter follows from others (time from periods, say), that expression; else NULL.
    const char *definition[MAX_PARAMETERS];
    Scope scope;
} Vocabulary;

typedef struct {
    int count, corners, following_energy;
    Instruction instruction[MAX_INSTRUCTIONS];
} Listing;

typedef struct {
    int root;            // the instruction that gives the expression's value
    uint64_t parameters; // bit p is set where it uses parameter p
} Expression;

// Adds to the listing what it does not hold yet. A failure's message says what is wrong at which character.
bool expression_parse(const char *text, const Vocabulary *vocabulary, int term, Listing *listing,
                      Expression *expression, Error *error);

// Whether the text is a name as expressions write them, and whether no parameter may have it.
bool expression_is_name(const char *text);
bool expression_reserves(const char *name);
// Whether the name stands anywhere in the text as a whole word.
bool expression_mentions(const char *text, const char *name);
