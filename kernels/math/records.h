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
    records_load_one(records, (int32_t)index, fields);
}

#else

// Lists f(lane, n) for each lane, as the indices of a shuffle.
#define LANES_2(f, n, at) f(at, n), f((at) + 1, n)
#define LANES_4(f, n, at) LANES_2(f, n, at), LANES_2(f, n, (at) + 2)
#define LANES_8(f, n, at) LANES_4(f, n, at), LANES_4(f, n, (at) + 4)
#if VECTOR_BYTES * 8 == 16 * REAL_BITS
#define EACH_LANE(f, n) LANES_8(f, n, 0), LANES_8(f, n, 8)
#elif VECTOR_BYTES * 8 == 8 * REAL_BITS
#define EACH_LANE(f, n) LANES_8(f, n, 0)
#elif VECTOR_BYTES * 8 == 4 * REAL_BITS
#define EACH_LANE(f, n) LANES_4(f, n, 0)
#else
#define EACH_LANE(f, n) LANES_2(f, n, 0)
#endif
#ifdef __clang__
#define SHUFFLE(a, b, f, n) __builtin_shufflevector(a, b, EACH_LANE(f, n))
#else
#define SHUFFLE(a, b, f, n) __builtin_shuffle(a, b, (word){EACH_LANE(f, n)})
#endif
#define EVERY_OTHER(lane, first) (2 * (lane) + (first))
#define INTERLEAVED(lane, half) ((lane) / 2 + (half)*LANES / 2 + (lane) % 2 * LANES)

// The v-th vector's worth of the lanes' records, laid end to end. `offset` says where each begins.
LANEWISE real records_piece(const scalar *numbers, const mask *offset, int v) {
    const scalar *from = numbers + (*offset)[v * LANES / RECORD_FIELDS] + v * LANES % RECORD_FIELDS;
#if VECTOR_BYTES == 64 && REAL_BITS == 32
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                              _mm256_loadu_ps(numbers + (*offset)[2 * v + 1]), 1);
#else
    real piece;
    memcpy(&piece, from, sizeof piece);
    return piece;
#endif
}

// Whole records and three rounds of shuffles are several times faster than eight gathers.
LANEWISE void records_load(Records records, word index, real *fields) {
    // Lanes are read from memory more cheaply than they are extracted. Unsigned, gcc would still extract
    // them.
    mask offset = (mask)(index * RECORD_FIELDS);
    __asm__("" : "+m"(offset));
    UNROLLED
    for (int v = 0; v < RECORD_FIELDS; v++)
        fields[v] = records_piece((const scalar *)records, &offset, v);
    UNROLLED
    for (int round = 0; round < 3; round++) {
        real was[RECORD_FIELDS];
        memcpy(was, fields, sizeof was);
        UNROLLED
        for (int v = 0; v < RECORD_FIELDS / 2; v++) {
            fields[v] = SHUFFLE(was[2 * v], was[2 * v + 1], EVERY_OTHER, 0);
            fields[RECORD_FIELDS / 2 + v] = SHUFFLE(was[2 * v], was[2 * v + 1], EVERY_OTHER, 1);
        }
    }
}

LANEWISE void records_store_all(Records records, int32_t first, const real *fields) {
    real now[RECORD_FIELDS], was[RECORD_FIELDS];
    memcpy(now, fields, sizeof now);
    UNROLLED
    for (int round = 0; round < 3; round++) {
        memcpy(was, now, sizeof was);
        UNROLLED
        for (int v = 0; v < RECORD_FIELDS / 2; v++) {
            now[2 * v] = SHUFFLE(was[v], was[RECORD_FIELDS / 2 + v], INTERLEAVED, 0);
            now[2 * v + 1] = SHUFFLE(was[v], was[RECORD_FIELDS / 2 + v], INTERLEAVED, 1);
        }
    }
    UNROLLED
    for (int v = 0; v < RECORD_FIELDS; v++)
        memcpy((char *)records[first] + v * sizeof(real), &now[v], sizeof(real));
}

#endif
#endif

#ifndef VECTOR_BYTES
// Every lane's record, from `first` on.
LANEWISE void records_store_all(Records records, int32_t first, const real *fields) {
    records_store(records, first, fields, 0);
}
#endif
