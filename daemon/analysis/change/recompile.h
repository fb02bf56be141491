/* Compiles done again with a change: what they then cost, and how their output compares with what it was. */
#pragma once

#include "change/batch.h"
#include "change/change.h"

/* Owns everything but the compiles. */
struct recompile {
    const struct compile *compile; /* for a unity, its first member */
    struct measurement after;      /* without its kernels; the result is unknown when it didn't end */
    bool same_machine_code;        /* every kernel that is left has the bytes that it had */
    double lost_bytes;             /* of machine code */
    double front_ratio;    /* of the unchanged front end's time in the comparison to that in the build; or 0 */
    char *doubt;           /* a clause on why it fails or differs; or NULL */
    compile_list culprits; /* of objects that are compared together, those that differ */
    char *object;          /* where its new output is kept; or NULL */
};

/* Empty when zeroed. */
typedef VEC(struct recompile) recompile_list;

/* All of it is borrowed. */
struct recompile_plan {
    const char *activity; /* for the progress line */
    const struct change *change;
    const compile_list *compiles;
    enum form form;                  /* what is compared; with FORM_USUAL, nothing is */
    bool stops_at_doubt;             /* once one has a doubt, no other is begun */
    const char *folder;              /* for the new objects; or NULL */
    struct differences *differences; /* to add to; NULL with FORM_USUAL */
};

/* Appends one for each compile, in their order, but only one for all the members of a unity. */
void recompiles_run(struct prober *prober, const struct recompile_plan *plan, recompile_list *recompiles);
/* Whether there is anything to compare in that form. For a hint, device code that is shipped alone has nothing. */
bool recompile_compares(const struct subject *subject, enum form form);
/* Starts the compile of the unchanged sources that a comparison will need. `before` is what they cost. */
struct probe *recompile_ask_original(struct subject *subject, const struct measurement *before, enum form form);
/* Starts its compile with the change. NULL if it saw another version of an edited file. */
struct probe *recompile_ask_changed(const struct opened *opened, const struct change *change, enum form form,
                                    double cpu_cap_s);
/* Enough for a changed compile to finish in, given what it cost before. */
double recompile_cpu_cap_s(const struct measurement *before);
bool recompile_compiled(const struct recompile *recompile);
void recompiles_fini(recompile_list *recompiles);
#define AUTO_RECOMPILES __attribute__((cleanup(recompiles_fini)))
