// A quantity that wanders slowly while the rows are measured, as an Ornstein-Uhlenbeck process does.
#pragma once

#include <stddef.h>

typedef struct {
    double variance;  // 0 where the rows scatter independently
    double retention; // the correlation of one row's value with the next
} Wander;

// Row j alone would put the quantity at pull[j]/weight[j], with a variance in proportion to 1/weight[j].
Wander wander_find(const double *pull, const double *weight, size_t rows);

// The covariance that it gives to Σ first[j] · value[j] and Σ second[j] · value[j].
double wander_covariance(Wander wander, const double *first, const double *second, size_t rows);
