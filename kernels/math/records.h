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
#define INTERLEAVED(lane, half) ((lane) / 2 + (half)*LANES / 2 + (lane) % 2 * LANES)

// The cheap shuffles move whole groups of 128 bits, or move lanes within their groups.
enum { GROUP = 16 / sizeof(scalar), GROUPS = LANES / GROUP, GROUPS_A_RECORD = RECORD_FIELDS / GROUP };
#define EVERY_OTHER_GROUP(lane, first) ((2 * ((lane) / GROUP) + (first)) * GROUP + (lane) % GROUP)
#define EVERY_OTHER_IN_GROUP(lane, first)                                                                    \
    ((lane) % GROUP / (GROUP / 2) * LANES + (lane) / GROUP * GROUP + 2 * (lane) % GROUP + (first))

// Records are laid end to end in the order that those shuffles bring to their own lanes. This is the n-th.
LANEWISE const scalar *record_in_line(Records records, const mask *offset, int n) {
    return (const scalar *)records + (*offset)[n % GROUPS * GROUP + n / GROUPS];
}

// The v-th vector's worth of that line.
LANEWISE real records_piece(Records records, const mask *offset, int v) {
    const scalar *from =
        record_in_line(records, offset, v * LANES / RECORD_FIELDS) + v * LANES % RECORD_FIELDS;
#if VECTOR_BYTES == 64 && REAL_BITS == 32
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                              _mm256_loadu_ps(record_in_line(records, offset, 2 * v + 1)), 1);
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
    real now[RECORD_FIELDS], was[RECORD_FIELDS];
    UNROLLED
    for (int v = 0; v < RECORD_FIELDS; v++)
        now[v] = records_piece(records, &offset, v);
    UNROLLED
    for (int sorted = 1; sorted < RECORD_FIELDS; sorted *= 2) {
        memcpy(was, now, sizeof was);
        UNROLLED
        for (int v = 0; v < RECORD_FIELDS / 2; v++) {
            real a = was[2 * v], b = was[2 * v + 1];
            bool whole = sorted < GROUPS_A_RECORD;
            now[v] = whole ? SHUFFLE(a, b, EVERY_OTHER_GROUP, 0) : SHUFFLE(a, b, EVERY_OTHER_IN_GROUP, 0);
            now[RECORD_FIELDS / 2 + v] =
                whole ? SHUFFLE(a, b, EVERY_OTHER_GROUP, 1) : SHUFFLE(a, b, EVERY_OTHER_IN_GROUP, 1);
        }
    }
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS; f++)
        fields[f] = now[f % GROUP * GROUPS_A_RECORD + f / GROUP];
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
