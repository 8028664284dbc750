#include "sim/measured/column.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ARITHMETIC_NOISE 1e-13 // of the largest number
#define CLEAR_BREAK 3          // between the gaps inside levels and those between them

void column_clear(Column *column) {
    g_free(column->sorted);
    g_free(column->rank);
    g_free(column->at);
    g_free(column->level);
    *column = (Column){0};
}

bool numbers_are_monotonic(const double *numbers, size_t count, size_t stride) {
    bool rises = true, falls = true;
    size_t present = 0;
    double last = NAN;
    for (size_t i = 0; i < count && (rises || falls); i++) {
        double number = numbers[i * stride];
        if (isnan(number))
            continue;
        rises = rises && !(number <= last);
        falls = falls && !(number >= last);
        last = number;
        present++;
    }
    return (rises || falls) && present > 1;
}

bool column_is_monotonic(const Column *column) {
    return numbers_are_monotonic(column->variable->real, column->length, 1);
}

// GLib's own hash of a double keeps only its whole part.
static guint hash_number(const void *key) {
    double number = *(const double *)key + 0.0; // which makes −0 into 0
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (guint)((bits ^ bits >> 32) * 0x9E3779B97F4A7C15u >> 32);
}

typedef struct {
    double number;
    uint32_t arrival;
} Seen;

static int compare_numbers(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Leaves in `arrival` the order in which each number was first seen. NULL where there are too many.
static GArray *find_distinct(const double *numbers, size_t count, size_t most, uint32_t *arrival) {
    g_autoptr(GHashTable) arrivals = g_hash_table_new(hash_number, g_double_equal);
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(Seen));
    for (size_t i = 0; i < count && seen->len <= most; i++) {
        void *known;
        if (isnan(numbers[i])) {
            arrival[i] = NO_LEVEL;
        } else if (i > 0 && numbers[i] == numbers[i - 1]) {
            arrival[i] = arrival[i - 1];
        } else if (g_hash_table_lookup_extended(arrivals, &numbers[i], NULL, &known)) {
            arrival[i] = GPOINTER_TO_UINT(known);
        } else {
            arrival[i] = seen->len;
            g_hash_table_insert(arrivals, (void *)&numbers[i], GUINT_TO_POINTER(seen->len));
            g_array_append_vals(seen, &(Seen){numbers[i], seen->len}, 1);
        }
    }
    return seen->len <= most ? g_steal_pointer(&seen) : NULL;
}

// Rounding and a read-back's noise leave gaps that are much smaller than the steps. So do the fine stretches
// of an uneven axis, and only the grid can tell which it is, so the clearest breaks are all kept.
static void find_groupings(Column *column) {
    size_t count = column->distinct ? column->distinct - 1 : 0;
    column->groupings = 1;
    if (count == 0)
        return;
    column->gap[0] = ARITHMETIC_NOISE * fmax(fabs(column->sorted[0]), fabs(column->sorted[count]));
    g_autofree double *gaps = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        gaps[i] = column->sorted[i + 1] - column->sorted[i];
    qsort(gaps, count, sizeof *gaps, compare_numbers);
    for (double clearest_left = HUGE_VAL; column->groupings < MAX_GROUPINGS;) {
        double clearest = 0;
        for (size_t i = 1; i < count; i++) {
            double ratio = gaps[i] / gaps[i - 1];
            bool few_levels = 4 * (count - i + 1) <= 3 * column->length;
            if (few_levels && gaps[i - 1] > column->gap[0] && ratio > clearest && ratio < clearest_left) {
                clearest = ratio;
                column->gap[column->groupings] = gaps[i - 1];
            }
        }
        if (clearest < CLEAR_BREAK)
            return;
        clearest_left = clearest;
        column->groupings++;
    }
}

bool column_rank(Column *column, size_t most) {
    if (column->rank)
        return column->distinct <= most;
    uint32_t *rank = g_new(uint32_t, column->length);
    g_autoptr(GArray) seen = find_distinct(column->variable->real, column->length, most, rank);
    if (!seen)
        return g_free(rank), false;
    g_array_sort(seen, compare_numbers);
    column->distinct = seen->len;
    column->sorted = g_new(double, seen->len + 1);
    column->at = g_new(double, seen->len + 1);
    column->level = g_new(uint32_t, seen->len + 1);
    uint32_t *rank_of_arrival = g_new(uint32_t, seen->len + 1);
    for (guint i = 0; i < seen->len; i++) {
        column->sorted[i] = g_array_index(seen, Seen, i).number;
        rank_of_arrival[g_array_index(seen, Seen, i).arrival] = i;
    }
    for (size_t i = 0; i < column->length; i++)
        rank[i] = rank[i] == NO_LEVEL ? NO_LEVEL : rank_of_arrival[rank[i]];
    g_free(rank_of_arrival);
    column->rank = rank;
    find_groupings(column);
    column_group(column, 0);
    return true;
}

// A level's value is the median of its distinct numbers, and so one that the file has.
void column_group(Column *column, int grouping) {
    const double *sorted = column->sorted;
    double widest = 0, least_step = HUGE_VAL;
    column->levels = 0;
    for (size_t first = 0, end = 0; first < column->distinct; first = end) {
        do
            column->level[end++] = (uint32_t)column->levels;
        while (end < column->distinct && sorted[end] - sorted[end - 1] <= column->gap[grouping]);
        column->at[column->levels] = sorted[(first + end - 1) / 2];
        widest = fmax(widest, sorted[end - 1] - sorted[first]);
        if (column->levels > 0)
            least_step = fmin(least_step, column->at[column->levels] - column->at[column->levels - 1]);
        column->levels++;
    }
    column->looseness = widest / least_step;
}

Movement column_movement(const Column *column) {
    size_t changes = 0, steady = 0;
    uint32_t last = NO_LEVEL;
    bool rose = false;
    for (size_t point = 0; point < column->points; point++) {
        uint32_t level = column_level(column, point);
        if (level == NO_LEVEL)
            continue;
        if (last != NO_LEVEL && level != last) {
            steady += changes++ == 0 || rose == (level > last);
            rose = level > last;
        }
        last = level;
    }
    return (Movement){changes, changes ? (double)steady / (double)changes : 0};
}
