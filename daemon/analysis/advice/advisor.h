/* What the kinds of advice share: the build's files, the budget, and what has been advised so far. */
#pragma once

#include "advice/advice.h"
#include "advice/thresholds.h"
#include "base/units.h"
#include "change/catalog.h"

/* What `fix` asks for: the next change to make, and not all that there is to say. All of it is borrowed. */
struct fix_request {
    const struct strings *without;    /* kinds that aren't to be tried */
    const struct strings *keep_apart; /* stems of sources that the build may treat in a way of their own */
    double least_s;                   /* that a change must save */
    double allowed_s;                 /* of CPU time for searches, which may find nothing; or INFINITY */
    const struct hint_pricer *pricer; /* NULL if no hint will be made */
};

/* Owns everything but the prober, the build and the request. */
struct advisor {
    struct prober *prober;
    const struct build *build;
    const struct fix_request *request; /* or NULL */
    struct catalog catalog;
    bool is_about_memory; /* then the catalog's compiles are only those near the build's peak */
    int cores;            /* see outlook_cores */

    advice_list advice;
    json_t *left;                   /* savings that were seen and not taken */
    struct strings notes;           /* on what was tried and isn't advised, or wasn't tried */
    double cpu_s;                   /* of the catalog's compiles */
    double least_s;                 /* less isn't worth a change */
    const struct advice_kind *kind; /* that runs */
    double pace;                    /* 0 until it is measured */
    struct measurement empty;       /* see advisor_empty_compile */
    struct error trouble;           /* of the first compile that couldn't be replayed, if it has a code */
    bool left_something;            /* untried, for want of time */
};

/* One entry of the table in advice_answer.c, and one file in kinds/. */
struct advice_kind {
    const char *name;
    /* The seconds that it may save, judged by the history alone. The kinds run in that order. */
    double (*promise)(struct advisor *advisor);
    void (*advise)(struct advisor *advisor);
    bool is_certain;  /* it needs no search, and its changes are the same program */
    bool lowers_peak; /* it may help with memory too */
};

/* A saving that was seen and not taken. All of it is borrowed. */
struct left_saving {
    const char *kind, *summary;
    const char *reason; /* a clause on what stands in its way */
    double cpu_s;
    const compile_list *compiles; /* whose first lines are its places; or NULL */
    const json_t *places;         /* or else these */
};

extern const struct advice_kind advise_architectures, advise_causes, advise_critical_path, advise_debug_flags,
    advise_headers, advise_host_only, advise_library_calls, advise_library_switches, advise_merging,
    advise_repeated_kernels, advise_unused_kernels;

void advisor_init(struct advisor *advisor, struct prober *prober, struct build *build,
                  const struct fix_request *request);
void advisor_fini(struct advisor *advisor);
/* Takes the advice, and keeps it if it saves enough to be worth a change. Returns whether it does. */
bool advisor_offer(struct advisor *advisor, struct advice *advice);
void advisor_note(struct advisor *advisor, const char *format, ...) PRINTF_LIKE(2);
/* Notes what was left untried, for want of time. */
void advisor_postpone(struct advisor *advisor, const char *format, ...) PRINTF_LIKE(2);
/* Passes over a small one. */
void advisor_leave(struct advisor *advisor, struct left_saving left);
/* Whether it saves enough, of time or of memory as was asked, to be worth a change. */
bool advisor_is_worthwhile(const struct advisor *advisor, const struct advice *advice);
/* Whether that much more CPU time is allowed. If not, it notes that `what` wasn't tried. */
bool advisor_may_spend(struct advisor *advisor, double cpu_s, const char *what);
/* Appends a few of the compiles, spread evenly from the costliest to the cheapest, as far as they fit the time. */
void advisor_sample(const struct advisor *advisor, const compile_list *compiles, compile_list *sample);
/* Whether that many measured compiles speak for `count`. */
bool advisor_sample_suffices(size_t tried, size_t count);
/* Whether probes that take this much CPU time would end within the whole budget, and not only the kind's part. */
bool advisor_has_time_to_prove(const struct advisor *advisor, double cpu_s, size_t count);
/* Lets the kind that runs go on to the end of the budget, as advice without its proof is worth little. */
void advisor_take_all_time(struct advisor *advisor);
/* False for a change that has no hope of one, and for a hint that `fix` wouldn't make anyway. */
bool advisor_wants_proof(const struct advisor *advisor, const struct change *change);
/* Puts the advice's change before the judge, if it saves enough and that fits the time. */
void advisor_prove(struct advisor *advisor, struct advice *advice, recompile_list *recompiles);
/* Compiles them with the change, only to learn what they then cost. */
void advisor_time(struct advisor *advisor, const char *activity, const struct change *change,
                  const compile_list *compiles, recompile_list *recompiles);
/* The costliest compile's command on an empty file, at the present pace. */
const struct measurement *advisor_empty_compile(struct advisor *advisor);
/* Whether nvcc compiles one CUDA source to a host object. */
bool advisor_is_plain(const struct compile *compile);
/* False where that isn't known: the history has the kernels only of a compile that goes on to machine code. */
bool advisor_has_no_kernel(const struct compile *compile);
/* Its source's first line of code. */
struct place advisor_place_of(struct advisor *advisor, const struct compile *compile);
