#include "app/bench/report.h"

#include <cjson/cJSON.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>

struct Report {
    bool json;
    cJSON *tables; // from each title to its rows
    cJSON *rows;   // of the present table
    GStrv columns;
    guint next_column;
};

Report *report_create(bool json) {
    Report *report = g_new0(Report, 1);
    report->json = json;
    report->tables = cJSON_CreateObject();
    return report;
}

static char *cell_text(const cJSON *cell) {
    if (cJSON_IsString(cell))
        return g_strdup(cell->valuestring);
    if (!cJSON_IsNumber(cell))
        return g_strdup("-");
    double size = fabs(cell->valuedouble);
    return g_strdup_printf(size >= 1000 && size < 1e10 ? "%.0f" : "%.3g", cell->valuedouble);
}

static void print_cell(const char *text, glong width, bool to_the_right) {
    int padding = (int)(width - g_utf8_strlen(text, -1));
    printf("  %*s%s%*s", to_the_right ? padding : 0, "", text, to_the_right ? 0 : padding, "");
}

static void print_table(const Report *report) {
    if (report->json || !report->rows || !report->rows->child)
        return;
    guint count = g_strv_length(report->columns);
    glong *width = g_new(glong, count);
    printf("%s\n", report->rows->string);
    for (guint c = 0; c < count; c++) {
        width[c] = g_utf8_strlen(report->columns[c], -1);
        for (const cJSON *row = report->rows->child; row; row = row->next) {
            g_autofree char *text = cell_text(cJSON_GetArrayItem(row, (int)c));
            width[c] = MAX(width[c], g_utf8_strlen(text, -1));
        }
        print_cell(report->columns[c], width[c],
                   !cJSON_IsString(cJSON_GetArrayItem(report->rows->child, (int)c)));
    }
    for (const cJSON *row = report->rows->child; row; row = row->next) {
        putchar('\n');
        for (guint c = 0; c < count; c++) {
            const cJSON *cell = cJSON_GetArrayItem(row, (int)c);
            g_autofree char *text = cell_text(cell);
            print_cell(text, width[c], !cJSON_IsString(cell));
        }
    }
    g_free(width);
    puts("\n");
    fflush(stdout);
}

void report_table(Report *report, const char *title, const char *const *columns) {
    print_table(report);
    g_strfreev(report->columns);
    report->columns = g_strdupv((GStrv)columns);
    report->next_column = 0;
    report->rows = cJSON_AddArrayToObject(report->tables, title);
}

static void add_cell(Report *report, cJSON *cell) {
    if (report->next_column == 0)
        cJSON_AddItemToArray(report->rows, cJSON_CreateObject());
    cJSON *row = cJSON_GetArrayItem(report->rows, cJSON_GetArraySize(report->rows) - 1);
    cJSON_AddItemToObject(row, report->columns[report->next_column], cell);
    if (!report->columns[++report->next_column])
        report->next_column = 0;
}

void report_text(Report *report, const char *text) {
    add_cell(report, cJSON_CreateString(text));
}

void report_number(Report *report, double number) {
    add_cell(report, isfinite(number) ? cJSON_CreateNumber(number) : cJSON_CreateNull());
}

void report_finish(Report *report) {
    print_table(report);
    if (report->json) {
        char *text = cJSON_Print(report->tables);
        puts(text);
        cJSON_free(text);
    }
    cJSON_Delete(report->tables);
    g_strfreev(report->columns);
    g_free(report);
}
