/* What a change does to a build as a whole: to its wall time on so many cores, and to its largest compile. */
#pragma once

#include "advice/advice.h"

/* Its owner frees `at`. */
typedef VEC(double) length_list;

struct outlook {
    double wall_s, peak_bytes;
};

/* How many compiles to reckon with at once: as many as the build ran, or for a serial one, as there are cores. */
int outlook_cores(const struct build *build);
/* How long jobs of these lengths take, if the longest start first. It sorts them. */
double outlook_wall_s(length_list *lengths, int cores);
/* After the advice, or with NULL as the build was. */
struct outlook outlook_of(const struct build *build, const struct advice *advice, int cores);
