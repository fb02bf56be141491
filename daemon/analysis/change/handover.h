/*
 * A source that the build has handed from nvcc to the host compiler. The judge has proven it as C++ under nvcc's
 * command, and can't foresee the one that a build system writes for C++, so that is checked once it has run.
 */
#pragma once

#include "change/catalog.h"
#include "change/change.h"

/*
 * Takes the job, whose command with the change's flags is the proven one. The catalog is of the new build. Gives a
 * clause on what differs, which the caller frees, or NULL. Adds the new command's CPU time to `cpu_s`.
 */
char *handover_doubt(struct catalog *catalog, struct job proven, struct change *change, double *cpu_s);
