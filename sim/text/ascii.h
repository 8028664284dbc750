// The letters of keys, names and units, which are ASCII's in every locale.
#pragma once

#include <stdbool.h>
#include <string.h>

#define ASCII_BLANKS " \t\n\v\f\r"
#define ASCII_DIGITS "0123456789"

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static inline char to_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool is_letter(char c) {
    return is_lower(to_lower(c));
}

static inline bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool starts_with_any_case(const char *text, const char *start) {
    for (; *start && to_lower(*text) == to_lower(*start); text++)
        start++;
    return !*start;
}

static inline bool equal_any_case(const char *a, const char *b) {
    return starts_with_any_case(a, b) && !a[strlen(b)];
}

// Takes the blanks off both ends, in place.
static inline char *trim(char *text) {
    size_t start = strspn(text, ASCII_BLANKS), end = strlen(text);
    while (end > start && strchr(ASCII_BLANKS, text[end - 1]))
        end--;
    text[end] = 0;
    return memmove(text, text + start, end - start + 1);
}
