// Finds where the data lies on an atlas, by trying thousands of placings and then improving the best.
#pragma once

#include "sim/fit/atlas.h"

enum { SCAN_FINDS = 16 };

typedef struct Scanner Scanner;

// `threads` is as in FitRequest. The atlas must outlive it, and may be drawn again between scans.
Scanner *scanner_create(const Atlas *atlas, int threads, Error *error);
void scanner_destroy(Scanner *scanner); // NULL is allowed

// `drawn` is the position of the atlas, whose own placing is tried too. Each scan tries new placings. Some of
// the finds may be the same, and some may have infinite squares.
bool scanner_scan(Scanner *scanner, const Position *drawn, size_t placings, Candidate found[SCAN_FINDS],
                  Error *error);
