#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "sim/result/npy_format.h"
#include "sim/result/npz.h"

enum { GREATEST_DEFLATE_RATIO = 1032 };

struct Npz {
    char *path;
    zip_t *zip;
    GPtrArray *names;
};

// One array, open for reading, and past its header.
typedef struct {
    zip_file_t *file;
    Pause pause;
    NpySource source;
    NpyHeader header;
} Member;

static bool refuse_archive(const char *path, int code, Error *error) {
    if (access(path, R_OK) != 0)
        return error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    error_set(error, STATUS_BAD_INPUT, "%s is damaged, cut short or not an .npz file (%s)", path,
              zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return false;
}

Npz *npz_open(const char *path, Error *error) {
    int code = 0;
    zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
    if (!zip) {
        refuse_archive(path, code, error);
        return NULL;
    }
    Npz *npz = g_new(Npz, 1);
    *npz = (Npz){g_strdup(path), zip, g_ptr_array_new_with_free_func(g_free)};
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        const char *name = zip_get_name(zip, (zip_uint64_t)i, 0);
        if (name && g_str_has_suffix(name, ".npy"))
            g_ptr_array_add(npz->names, g_strndup(name, strlen(name) - strlen(".npy")));
    }
    return npz;
}

void npz_close(Npz *npz) {
    if (!npz)
        return;
    zip_discard(npz->zip);
    g_ptr_array_unref(npz->names);
    g_free(npz->path);
    g_free(npz);
}

size_t npz_count(const Npz *npz) {
    return npz->names->len;
}

const char *npz_name(const Npz *npz, size_t index) {
    return g_ptr_array_index(npz->names, index);
}

bool npz_has(const Npz *npz, const char *name) {
    return g_ptr_array_find_with_equal_func(npz->names, name, g_str_equal, NULL);
}

static bool damaged(const char *cause, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "the data are damaged (%s)", cause);
}

static bool read_from_member(void *handle, void *to, size_t size, Error *error) {
    const Member *member = handle;
    for (size_t done = 0; done < size;) {
        zip_int64_t got = zip_fread(member->file, (char *)to + done, MIN(size - done, PAUSE_BYTES));
        if (got <= 0)
            return damaged(got < 0 ? zip_file_strerror(member->file) : "cut short", error);
        done += (size_t)got;
        if (member->pause.call && !member->pause.call(member->pause.context, error))
            return false;
    }
    return true;
}

static bool member_open(Npz *npz, const char *name, Member *member, Error *error) {
    g_autofree char *file_name = g_strconcat(name, ".npy", NULL);
    zip_stat_t status;
    if (zip_stat(npz->zip, file_name, 0, &status) != 0)
        return error_set(error, STATUS_BAD_INPUT, "there is no such array");
    if (status.size / GREATEST_DEFLATE_RATIO > status.comp_size)
        return damaged("impossible size", error);
    member->file = zip_fopen_index(npz->zip, status.index, 0);
    if (!member->file)
        return damaged(zip_strerror(npz->zip), error);
    member->source = (NpySource){read_from_member, member, status.size};
    return npy_read_header(&member->source, &member->header, error);
}

// libzip compares the checksum only when it is asked for more than there is.
static bool member_verify(const Member *member, Error *error) {
    char extra;
    zip_int64_t got = zip_fread(member->file, &extra, 1);
    return got == 0 || damaged(got < 0 ? zip_file_strerror(member->file) : "too long for its shape", error);
}

static bool member_close(const Npz *npz, const char *name, Member *member, bool succeeded, Error *error) {
    if (member->file)
        zip_fclose(member->file);
    return succeeded || error_prefix(error, "%s: array \"%s\"", npz->path, name);
}

bool npz_describe(Npz *npz, const char *name, Array *array, Error *error) {
    Member member = {0};
    bool opened = member_open(npz, name, &member, error) && npy_check_numbers(&member.header, error);
    *array = member.header.array;
    return member_close(npz, name, &member, opened, error);
}

bool npz_read(Npz *npz, const char *name, Array *array, Error *error) {
    Member member = {0};
    Array found = {0};
    bool read = member_open(npz, name, &member, error) &&
                npy_read_numbers(&member.source, &member.header, NULL, &found, error) &&
                member_verify(&member, error);
    if (read)
        *array = found;
    else
        free(found.data);
    return member_close(npz, name, &member, read, error);
}

bool npz_read_fields(Npz *npz, const char *name, NpyHeader *header, Error *error) {
    Member member = {0};
    bool opened = member_open(npz, name, &member, error);
    *header = member.header;
    member_close(npz, name, &member, true, error);
    return opened;
}

bool npz_read_part(Npz *npz, const char *name, NpyPart part, Array *array, Error *error) {
    Member member = {0};
    *array = (Array){0};
    bool read = member_open(npz, name, &member, error) &&
                npy_read_one_part(&member.source, &member.header, part, array, error) &&
                member_verify(&member, error);
    if (!read)
        free(array->data);
    member_close(npz, name, &member, true, error);
    return read;
}

static void append_form(GString *text, const Array *array) {
    g_string_append_printf(text, "%s of shape (", number_name(array->type));
    for (int i = 0; i < array->rank; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "", array->shape[i]);
    g_string_append_c(text, ')');
}

static bool check_form(const Array *found, const Array *wanted, Error *error) {
    if (found->type == wanted->type && found->rank == wanted->rank &&
        memcmp(found->shape, wanted->shape, (size_t)found->rank * sizeof *found->shape) == 0)
        return true;
    g_autoptr(GString) text = g_string_new("it is ");
    append_form(text, found);
    append_form(g_string_append(text, ", but should be "), wanted);
    return error_set(error, STATUS_BAD_INPUT, "%s", text->str);
}

bool npz_read_into(Npz *npz, const char *name, const Array *array, Pause pause, Error *error) {
    Member member = {.pause = pause};
    Array found;
    bool read =
        member_open(npz, name, &member, error) && npy_check_numbers(&member.header, error) &&
        check_form(&member.header.array, array, error) &&
        (!array->data || (npy_read_numbers(&member.source, &member.header, array->data, &found, error) &&
                          member_verify(&member, error)));
    return member_close(npz, name, &member, read, error);
}

char *npz_read_text(Npz *npz, const char *name, Error *error) {
    Member member = {0};
    g_autofree char *text =
        member_open(npz, name, &member, error) ? npy_read_text(&member.source, &member.header, error) : NULL;
    bool read = member_close(npz, name, &member, text && member_verify(&member, error), error);
    return read ? g_steal_pointer(&text) : NULL;
}
