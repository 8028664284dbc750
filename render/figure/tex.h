// Turns a label into styled runs of Unicode text.
//
// Between two $, letters are italic, _ and ^ make scripts, and these commands are known: Greek letters and
// common symbols and functions, \mathrm \text \mathit \mathbf, \bar \hat \tilde \dot \vec \overline \sqrt,
// \frac (set on one line), \ket \bra, \left \right and spaces. An unknown command, a lone $ and prices such
// as "$5 or $6" appear as typed, and \$ is a dollar sign anywhere. No label is an error.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool italic, bold, overline;
    double scale, rise; // in units of the font's size
} TexLook;

// Bytes of the text.
typedef struct {
    guint start, end;
} TexSpan;

typedef struct {
    TexSpan span;
    TexLook look;
} TexRun;

// A subscript and a superscript of one base. Each is followed by a TEX_SPACER, to be given the width that
// stacks them.
typedef struct {
    TexSpan first, second;
} TexStack;

#define TEX_SPACER "\u2060"

typedef struct {
    GString *text;
    GArray *runs, *stacks; // text outside any run is plain
    GArray *formulas;      // spans that should not be broken across lines
} Tex;

Tex tex_parse(const char *label);
void tex_free(Tex *tex);

// The label's characters alone, for g_free. Scripts are lowered or raised where Unicode has the characters.
char *tex_to_plain(const char *label);

// Each mark sets the text that follows it.
#define TEX_SUBSCRIPT "\x01"
#define TEX_SUPERSCRIPT "\x02"
#define TEX_BASELINE "\x03"
#define TEX_SCRIPT_MARKS TEX_SUBSCRIPT TEX_SUPERSCRIPT TEX_BASELINE

// Running text of any length with those marks, for g_free. No line may break inside a formula, nor around an
// operator in the plain text.
char *tex_to_scripts(const char *text);
