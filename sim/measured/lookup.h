// Finds variables by what users and files call them, and lists them.
#pragma once

#include "sim/measured/holdings.h"
#include "sim/text/phrase.h"

// By its whole name, its name in its group, its label or its column, and failing that in any letter case. Of
// several that fit, the one in the group of `near`, which may be NULL. NULL where that leaves none or a
// doubt.
Variable *holdings_find(const Holdings *holdings, const char *name, const Variable *near);

// Where the names are such as I and Q, or S21_re and S21_im.
bool names_are_parts(const char *real, const char *imaginary);
// Such as "repetition" or "shot".
bool name_counts_repeats(const char *name);
// Such as "index" or "timestamp".
bool name_counts_points(const char *name);

// Adds the name in quotes to a list, which is cut short where it grows long.
void list_name(Phrase *list, const Variable *variable);
// Of all that can be read.
Phrase holdings_names(const Holdings *holdings);
// The same as a list, with a column's number where another has its name.
GStrv holdings_choices(const Holdings *holdings);
// A line for each variable.
void holdings_describe(const Holdings *holdings, GString *text);
