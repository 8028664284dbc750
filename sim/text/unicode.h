// UTF-8, as people type and paste it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The bytes before the first that is zero or not a part of valid UTF-8.
size_t utf8_valid_length(const char *bytes, size_t size);
// `encoding` is "UTF-16LE" or "UTF-16BE". For free(), or NULL where the bytes are no such text.
char *utf8_from_utf16(const char *bytes, size_t *size, const char *encoding);

static inline bool utf8_continues(char byte) {
    return (byte & 0xC0) == 0x80;
}

// The ASCII for a space or a minus as a word processor writes it, and else the first byte. Steps over it.
char utf8_take_plain(const char **text);
