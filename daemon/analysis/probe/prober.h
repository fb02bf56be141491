/* Compiling variants of a snapshot, as many at once as there are slots, each under a keeper. */
#pragma once

#include "base/blobs.h"
#include "probe/mirror.h"
#include "probe/question.h"
#include "probe/recipe.h"

/* Belongs to its prober. */
struct probe {
    bool has_ended;
    struct measurement measured; /* RESULT_UNKNOWN until it ends, and when it was cut short */
    struct text output;
    struct variant variant;
    struct limits limits;

    struct target target;
    struct digest key;
    size_t number;
    size_t turn;   /* the lowest starts first; 0 when nobody wants it */
    bool is_guess; /* it runs only while no other probe needs its slot */
    bool is_kept;  /* the caller may set it: prober_unwant_all then passes it over */
    struct slot *slot;
};

struct prober_plan {
    const struct question *question;
    const struct program *program;
    const struct recipe *recipe;
    struct digest identity; /* of the sources, the compiler and the environment */
    int64_t slot_bytes;
};

struct prober {
    struct prober_plan plan;
    const char *activity; /* for the progress line; the caller may set it at any time */
    bool halted;          /* by the budget, a cancellation or a fault: every probe has now ended */
    struct error fault;   /* with a code, if that is why */
    int slot_count, compiled_count;
    double started_at;

    char *folder;
    struct executor *executor;
    struct slot *slots;
    VEC(struct probe *) probes;
    size_t turns;
};

/* Needs prober_fini even when it fails. */
int prober_init(struct prober *prober, const struct prober_plan *plan, struct error *err);
void prober_fini(struct prober *prober);
/*
 * Takes the variant's edits, and copies its flags. Asking again for the same gives the same probe. Probes start in
 * the order in which they were asked for, once something is waited for.
 */
struct probe *prober_ask(struct prober *prober, struct variant variant, struct limits limits);
/* The same for a probe that may prove needless. */
struct probe *prober_guess(struct prober *prober, struct variant variant, struct limits limits);
/* A probe that nobody wants is stopped at the next wait, unless it is asked for again before. */
void prober_unwant(struct probe *probe);
void prober_unwant_all(struct prober *prober);
/* Whether the probes that are wanted and haven't ended leave one. */
bool prober_has_free_slot(const struct prober *prober);
/* Until one more probe has ended, or none is wanted. */
void prober_wait_for_next(struct prober *prober);
struct probe *prober_wait(struct prober *prober, struct probe *probe);
/* Notices the end of the budget, or a cancellation, between probes. */
bool prober_is_over(struct prober *prober);
double prober_elapsed_s(const struct prober *prober);
/* False for NULL too. */
bool probe_compiled(const struct probe *probe);
