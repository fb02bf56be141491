/* The machine may be busier or idler than it was during the build, which would pass for a saving or hide one. */
#pragma once

#include "advice/advisor.h"

/* How much longer the same work takes now than it did in the build. The first call measures it. */
double pace_of_machine(struct advisor *advisor);
/* Whether a pace is so near 1 that it isn't corrected for. */
bool pace_is_steady(double pace);

/* The same from a recompile's own comparison, where that tells, which spares a compile. */
double pace_of_recompile(struct advisor *advisor, const struct recompile *recompile);
/* For a recompile that was planned to save this share of its compile. */
double pace_likeliest(struct advisor *advisor, const struct recompile *recompile, double share);
