// The calls of GLib that the page's share of render/ and sim/ makes. GLib itself has no WebAssembly build.
#pragma once

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

typedef unsigned guint;
typedef uint32_t gunichar;

#define TRUE true
#define FALSE false
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define G_N_ELEMENTS(array) (sizeof(array) / sizeof *(array))
#define CLAMP(x, low, high) MIN(MAX(x, low), high)

// Memory. As in GLib, running out of it ends the instance.
void *g_realloc_n(void *memory, size_t count, size_t size);
void *g_memdup2(const void *memory, size_t size);
void *g_steal_pointer(void *pointer);
void g_free_pointed(void *pointer);
#define g_free free
#define g_renew(Type, memory, count) ((Type *)g_realloc_n(memory, count, sizeof(Type)))
#define g_new(Type, count) g_renew(Type, NULL, count)
#define g_new0(Type, count) ((Type *)memset(g_new(Type, count), 0, (count) * sizeof(Type)))
#define g_clear_pointer(pointer, release) release(g_steal_pointer(pointer))
#define g_autofree __attribute__((cleanup(g_free_pointed)))
#define g_autoptr(Type) __attribute__((cleanup(release_##Type))) Type *
#define G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, release)                                                         \
    static inline void release_##Type(Type **pointer) {                                                      \
        if (*pointer)                                                                                        \
            release(*pointer);                                                                               \
    }

// Text. The only locale is C.
char *g_strdup_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
char *g_strdup_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *g_strconcat(const char *first, ...);
bool g_str_has_suffix(const char *text, const char *end);
bool g_strv_contains(const char *const *list, const char *text);
#define g_strdup(text) ((text) ? g_strdup_printf("%s", text) : NULL)
#define g_strndup(text, length) g_strdup_printf("%.*s", (int)(length), text)
#define g_str_has_prefix(text, start) (strncmp(text, start, strlen(start)) == 0)
#define g_strlcpy strlcpy
#define g_snprintf snprintf
#define g_ascii_strtod strtod
#define g_ascii_isalnum isalnum
#define g_ascii_isalpha isalpha
#define g_ascii_isdigit isdigit
#define g_ascii_ispunct ispunct
#define g_ascii_isspace isspace

// UTF-8, which the scene's reader has checked.
gunichar g_utf8_get_char(const char *text);
int g_unichar_to_utf8(gunichar character, char *text);
char *g_utf8_offset_to_pointer(const char *text, long characters);
long g_utf8_strlen(const char *text, long whole);
#define g_utf8_next_char(text) g_utf8_offset_to_pointer(text, 1)
#define g_utf8_make_valid(text, whole) g_strdup(text)
#define g_unichar_isalpha(character) (iswalpha((wint_t)(character)) != 0)
#define g_unichar_isupper(character) iswupper((wint_t)(character))
#define g_unichar_get_script(character) ((character) >= 0x370 && (character) < 0x400)
#define G_UNICODE_SCRIPT_GREEK true

typedef struct {
    char *str;
    size_t len, room;
} GString;
GString *g_string_new(const char *text);
void g_string_append_printf(GString *string, const char *format, ...) __attribute__((format(printf, 2, 3)));
void g_string_append(GString *string, const char *text);
GString *g_string_new_len(const char *text, size_t length);
GString *string_splice(GString *string, size_t at, size_t removed, const char *added);
#define g_string_insert(string, at, text) string_splice(string, at, 0, text)
#define g_string_erase(string, at, length) string_splice(string, at, length, "")
#define g_string_prepend_c(string, c) string_splice(string, 0, 0, (char[]){c, 0})
void g_string_replace(GString *string, const char *old, const char *replacement, guint all);
char *g_string_free(GString *string, bool text_too);
#define g_string_append_c(string, c) g_string_append(string, (char[]){c, 0})
#define g_string_release(string) g_string_free(string, true)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GString, g_string_release)

typedef struct {
    char *data;
    guint len;
    size_t item_size;
} GArray;
GArray *g_array_new(bool terminated, bool cleared, size_t item_size);
void g_array_append(GArray *array, const void *item);
void g_array_unref(GArray *array);
#define g_array_append_val(array, item) g_array_append(array, &(item))
#define g_array_index(array, Type, i) (((Type *)(void *)(array)->data)[i])

typedef struct {
    void **pdata;
    guint len;
    void (*release)(void *item);
} GPtrArray;
GPtrArray *g_ptr_array_new_with_free_func(void (*release)(void *item));
void g_ptr_array_add(GPtrArray *array, void *item);
void g_ptr_array_unref(GPtrArray *array);

// Items that compare equal keep their order.
void g_qsort_with_data(void *items, int count, size_t size,
                       int (*compare)(const void *, const void *, void *), void *context);
