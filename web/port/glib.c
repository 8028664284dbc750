#include "web/port/glib.h"

#include <locale.h>
#include <wchar.h>

void *g_realloc_n(void *memory, size_t count, size_t size) {
    void *moved = reallocarray(memory, MAX(count, 1), MAX(size, 1));
    if (!moved)
        abort();
    return moved;
}

void *g_memdup2(const void *memory, size_t size) {
    return memcpy(g_new(char, size), memory, size);
}

void *g_steal_pointer(void *pointer) {
    void *taken = *(void **)pointer;
    *(void **)pointer = NULL;
    return taken;
}

void g_free_pointed(void *pointer) {
    free(*(void **)pointer);
}

char *g_strdup_vprintf(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return text;
}

char *g_strdup_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

char *g_strconcat(const char *first, ...) {
    GString *joined = g_string_new(first);
    va_list arguments;
    va_start(arguments, first);
    for (const char *next; (next = va_arg(arguments, const char *));)
        g_string_append(joined, next);
    va_end(arguments);
    return g_string_free(joined, false);
}

bool g_str_has_suffix(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool g_strv_contains(const char *const *list, const char *text) {
    while (*list && strcmp(*list, text) != 0)
        list++;
    return *list != NULL;
}

// For mbtowc and wctomb.
__attribute__((constructor)) static void choose_utf8(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
}

gunichar g_utf8_get_char(const char *text) {
    wchar_t character;
    return mbtowc(&character, text, 4) < 0 ? '?' : (gunichar)character;
}

int g_unichar_to_utf8(gunichar character, char *text) {
    return wctomb(text, (wchar_t)character);
}

char *g_utf8_offset_to_pointer(const char *text, long characters) {
    for (; characters > 0; characters--)
        while ((*++text & 0xC0) == 0x80)
            continue;
    return (char *)text;
}

long g_utf8_strlen(const char *text, long whole) {
    (void)whole;
    return (long)mbstowcs(NULL, text, 0);
}

GString *g_string_new(const char *text) {
    GString *string = g_memdup2(&(GString){0}, sizeof(GString));
    g_string_append(string, text ? text : "");
    return string;
}

void g_string_append(GString *string, const char *text) {
    size_t added = strlen(text);
    if (string->len + added >= string->room)
        string->str = g_renew(char, string->str, string->room = 2 * (string->len + added) + 1);
    memcpy(string->str + string->len, text, added + 1);
    string->len += added;
}

void g_string_append_printf(GString *string, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append(string, text);
}

GString *string_splice(GString *string, size_t at, size_t removed, const char *added) {
    g_autofree char *before = string->str;
    *string = (GString){0};
    g_string_append_printf(string, "%.*s%s%s", (int)at, before, added, before + at + removed);
    return string;
}

GString *g_string_new_len(const char *text, size_t length) {
    GString *string = g_string_new(NULL);
    g_string_append_printf(string, "%.*s", (int)length, text);
    return string;
}

void g_string_replace(GString *string, const char *old, const char *replacement, guint all) {
    (void)all;
    g_autofree char *before = string->str;
    *string = (GString){0};
    const char *rest = before;
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
        g_string_append_printf(string, "%.*s%s", (int)(found - rest), rest, replacement);
    g_string_append(string, rest);
}

char *g_string_free(GString *string, bool text_too) {
    g_autofree char *text = string->str;
    free(string);
    return text_too ? NULL : g_steal_pointer(&text);
}

GArray *g_array_new(bool terminated, bool cleared, size_t item_size) {
    (void)terminated, (void)cleared;
    return g_memdup2(&(GArray){.item_size = item_size}, sizeof(GArray));
}

void g_array_append(GArray *array, const void *item) {
    array->data = g_realloc_n(array->data, array->len + 1, array->item_size);
    memcpy(array->data + array->len++ * array->item_size, item, array->item_size);
}

void g_array_unref(GArray *array) {
    free(array->data);
    free(array);
}

GPtrArray *g_ptr_array_new_with_free_func(void (*release)(void *item)) {
    return g_memdup2(&(GPtrArray){.release = release}, sizeof(GPtrArray));
}

void g_ptr_array_add(GPtrArray *array, void *item) {
    array->pdata = g_renew(void *, array->pdata, array->len + 1);
    array->pdata[array->len++] = item;
}

void g_ptr_array_unref(GPtrArray *array) {
    for (guint i = 0; i < array->len; i++)
        array->release(array->pdata[i]);
    free(array->pdata);
    free(array);
}

// By insertion, which is stable. The only lists are an axis's values, which mostly come sorted.
void g_qsort_with_data(void *items, int count, size_t size,
                       int (*compare)(const void *, const void *, void *), void *context) {
    g_autofree char *held = g_new(char, size);
    for (char *first = items, *next = first; count-- > 0; next += size) {
        char *place = next;
        while (place > first && compare(place - size, next, context) > 0)
            place -= size;
        memcpy(held, next, size);
        memmove(place + size, place, (size_t)(next - place));
        memcpy(place, held, size);
    }
}
