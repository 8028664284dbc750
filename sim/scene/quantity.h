// Numbers written as text, with or without a unit.
#pragma once

#include "sim/scene/scene.h"
#include "sim/text/json.h"

// A finite decimal number and nothing else.
bool number_parse(const char *text, double *value);

// On failure, the messages of these two say what the text "must be", in words that follow those.

// Converts to the scene's own units. Powers of ten are exact: "13 MHz" gives the same bits as 0.013.
bool quantity_parse(const char *text, Units units, Kind kind, double *value, Error *error);
// "86 mm", "3.4 in", or pixels.
bool length_parse(const char *text, Length *length, Error *error);

// The kind that the text's unit belongs to; KIND_NUMBER where it has no known unit.
Kind quantity_kind(const char *text);
// Whether the text has one of the units Hz, kHz, MHz and GHz.
bool quantity_in_hertz(const char *text);
// A number with the unit that reads back to it exactly and to the same kind.
Phrase quantity_phrase(double value, Kind kind);
// "energy", "time", "rate", "angle" or "number".
const char *kind_name(Kind kind);
