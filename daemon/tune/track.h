/* Running builds of one kernel with one launch, and checking each against a reference build. */
#pragma once

#include "gpu/launch.h"
#include "search/subject.h"

/* Owns its JSON and strings. */
struct track {
    struct subject *subject;
    json_t *launch; /* after the first run, as it was really used, so that every build gets the same */
    double rtol;
    json_t *reference;           /* the answer of `run`, or NULL */
    const char *reference_flags; /* NULL when the reference is the original itself */
    char *reference_dump;
    struct error trouble; /* why there is no reference */
};

/* Refuses a launch that can't be read. Needs track_fini even then. */
int track_init(struct track *track, struct subject *subject, const json_t *launch, struct error *err);
void track_fini(struct track *track);
/* The kernels of a compiled probe that kept its output. */
void track_read_kernels(const struct probe *probe, kernel_list *kernels);
/* Runs `original`, or when that is NULL or didn't compile, a barely optimised build of the same source. */
bool track_set_reference(struct track *track, struct probe *original);
/* Runs a probe's output, with `changes` to the launch or NULL. Gives the answer of `run` with its "check", or NULL.
 */
json_t *track_run(struct track *track, const struct probe *probe, const json_t *changes, struct error *err);
