/* Compiling variants of a snapshot, several at once, each under a keeper. The search around it stays sequential. */
#pragma once

#include "base/blobs.h"
#include "executor/executor.h"
#include "probe/mirror.h"
#include "probe/recipe.h"

enum probe_state {
    PROBE_WAITING,
    PROBE_RUNNING,
    PROBE_COMPILED,
    PROBE_FAILED,    /* the compiler refused it */
    PROBE_OVER_TIME, /* stopped at its cap, so its figures are lower bounds */
    PROBE_OVER_MEMORY,
    PROBE_ABANDONED, /* nothing is known */
};

/* Belongs to its prober. */
struct probe {
    enum probe_state state;
    json_t *record; /* as a job's; NULL until it ends, and when abandoned */
    char *messages; /* all that it printed, with the user's paths; NULL likewise */
    struct text output;

    struct variant variant;
    struct limits limits;
    struct digest key;
    size_t number;
    struct slot *slot;
};

struct prober_plan {
    const struct program *program;
    const struct command *command;
    struct digest identity; /* of the sources, the compiler and the environment */
    const char *cache, *folder;
    const struct slurm_settings *slurm; /* or NULL */
    int slots;
    int64_t slot_bytes;
    bool background;
    double budget_s;
    int cancel_fd; /* readable means wind up */
    void (*progress)(const char *text);
};

struct prober {
    struct prober_plan plan;
    const char *arch;     /* for narrow probes; the caller may set it at any time */
    const char *activity; /* for the progress line; likewise */
    bool halted;          /* by the budget, a cancellation or a fault: every probe is now abandoned */
    struct error fault;   /* with a code, if that is why */
    int compiled_count;
    double started_at;

    char *folder;
    struct executor *executor;
    struct slot *slots;
    VEC(struct probe *) probes;
};

/* Needs prober_fini even when it fails. */
int prober_init(struct prober *prober, const struct prober_plan *plan, struct error *err);
void prober_fini(struct prober *prober);
/* Takes the variant's edits. Probes start in this order, once something is waited for. */
struct probe *prober_submit(struct prober *prober, struct variant variant, struct limits limits);
struct probe *prober_wait(struct prober *prober, struct probe *probe);
/* The first of them to compile, or NULL when none does. */
struct probe *prober_wait_for_any(struct prober *prober, struct probe **probes, size_t count);
/* Notices the end of the budget, or a cancellation, between probes. */
bool prober_is_over(struct prober *prober);
/* Harmless on a probe that has ended. */
void prober_abandon(struct probe *probe);
