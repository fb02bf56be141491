/* Running builds of one kernel with one launch, and checking each against a reference build. */
#pragma once

#include "device/launch.h"
#include "probe/subject.h"

/* Owns its JSON and strings. */
struct tester {
    struct subject *subject;
    json_t *launch; /* after the first run, as it was really used, so that every build gets the same */
    double rtol;
    bool is_captured;
    json_t *reference;           /* the answer of `run`, or NULL */
    const char *reference_flags; /* NULL when the reference is the original itself */
    char *reference_dump;
    struct error trouble; /* why there is no reference */
};

/* Refuses a launch that can't be read. Needs tester_fini even then. */
int tester_init(struct tester *tester, struct subject *subject, const json_t *launch, struct error *err);
void tester_fini(struct tester *tester);

/* Runs `original`, or when that is NULL or didn't compile, the captured code or a barely optimised build. */
bool tester_set_reference(struct tester *tester, struct probe *original);
/* As tester_run, for code whose kernels have other names: see `successors` in search/finding.h. */
json_t *tester_run_successors(struct tester *tester, const struct probe *probe, const json_t *successors,
                              struct error *err);

/* Runs a probe's output, with `changes` to a launch that isn't captured, or NULL.
 * Gives the answer of `run` with its "verify", or NULL. */
json_t *tester_run(struct tester *tester, const struct probe *probe, const json_t *changes, struct error *err);
