// The TeX commands that stand for fixed text.
#pragma once

typedef enum {
    SYMBOL_UPRIGHT,
    SYMBOL_ITALIC,
    SYMBOL_OPERATOR, // between two terms, with thin spaces
    SYMBOL_RELATION, // with wider ones
    SYMBOL_FUNCTION, // upright, with a thin space before its argument
    SYMBOL_ACCENT,   // a combining mark for its argument
} SymbolKind;

typedef struct {
    const char *name, *text;
    SymbolKind kind;
} Symbol;

// `name` is without the backslash. NULL where there is none.
const Symbol *tex_symbol(const char *name);
