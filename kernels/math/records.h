// An array of records of eight numbers, from which each lane reads a record of its own.
#pragma once

#include "kernels/math/lanes.h"

enum { RECORD_FIELDS = 8 };

#ifdef __CUDACC__

// The halves lie apart, so that random reads of shared memory spread over all its banks.
struct alignas(16) HalfRecord {
    scalar field[RECORD_FIELDS / 2];
};

struct Records {
    HalfRecord *first, *second;
};

LANEWISE Records records_in(void *memory, uint32_t count) {
    return {(HalfRecord *)memory, (HalfRecord *)memory + count};
}

LANEWISE void records_load(Records records, word index, real *fields) {
    HalfRecord first = records.first[index], second = records.second[index];
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS / 2; f++) {
        fields[f] = first.field[f];
        fields[RECORD_FIELDS / 2 + f] = second.field[f];
    }
}

LANEWISE void records_load_one(Records records, int32_t index, real *fields) {
    records_load(records, index, fields);
}

LANEWISE void records_store(Records records, int32_t index, const real *fields, int) {
    records.first[index] = {{fields[0], fields[1], fields[2], fields[3]}};
    records.second[index] = {{fields[4], fields[5], fields[6], fields[7]}};
}

#else

typedef scalar (*Records)[RECORD_FIELDS];

LANEWISE void records_store(Records records, int32_t index, const real *fields, int lane) {
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS; f++)
        records[index][f] = LANE(fields[f], lane);
}

LANEWISE void records_load_one(Records records, int32_t index, real *fields) {
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS; f++)
        fields[f] = splat(records[index][f]);
}

#ifndef VECTOR_BYTES

LANEWISE void records_load(Records records, word index, real *fields) {
    memcpy(fields, records[index], sizeof records[index]);
}

#else

#if VECTOR_BYTES * 8 == 16 * REAL_BITS
#define EVERY_OTHER(n)                                                                                       \
    n, n + 2, n + 4, n + 6, n + 8, n + 10, n + 12, n + 14, n + 16, n + 18, n + 20, n + 22, n + 24, n + 26,   \
        n + 28, n + 30
#elif VECTOR_BYTES * 8 == 8 * REAL_BITS
#define EVERY_OTHER(n) n, n + 2, n + 4, n + 6, n + 8, n + 10, n + 12, n + 14
#elif VECTOR_BYTES * 8 == 4 * REAL_BITS
#define EVERY_OTHER(n) n, n + 2, n + 4, n + 6
#else
#define EVERY_OTHER(n) n, n + 2
#endif
#ifdef __clang__
#define TAKE_EVERY_OTHER(a, b, first) __builtin_shufflevector(a, b, EVERY_OTHER(first))
#else
#define TAKE_EVERY_OTHER(a, b, first) __builtin_shuffle(a, b, (word){EVERY_OTHER(first)})
#endif

// The v-th vector's worth of the lanes' records, laid end to end.
LANEWISE real records_piece(Records records, word index, int v) {
    const scalar *from = records[index[v * LANES / RECORD_FIELDS]] + v * LANES % RECORD_FIELDS;
#if VECTOR_BYTES == 64 && REAL_BITS == 32
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                              _mm256_loadu_ps(records[index[2 * v + 1]]), 1);
#else
    real piece;
    memcpy(&piece, from, sizeof piece);
    return piece;
#endif
}

// Whole records and three rounds of shuffles are several times faster than eight gathers.
LANEWISE void records_load(Records records, word index, real *fields) {
    UNROLLED
    for (int v = 0; v < RECORD_FIELDS; v++)
        fields[v] = records_piece(records, index, v);
    UNROLLED
    for (int round = 0; round < 3; round++) {
        real was[RECORD_FIELDS];
        memcpy(was, fields, sizeof was);
        UNROLLED
        for (int v = 0; v < RECORD_FIELDS / 2; v++) {
            fields[v] = TAKE_EVERY_OTHER(was[2 * v], was[2 * v + 1], 0);
            fields[RECORD_FIELDS / 2 + v] = TAKE_EVERY_OTHER(was[2 * v], was[2 * v + 1], 1);
        }
    }
}

#endif
#endif
