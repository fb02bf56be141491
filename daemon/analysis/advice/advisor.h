/* What the kinds of advice share: the build's files, the budget, and what has been advised so far. */
#pragma once

#include "advice/advice.h"

#include "advice/thresholds.h"
#include "base/units.h"
#include "change/catalog.h"

/* Owns everything but the prober and the build. */
struct advisor {
    struct prober *prober;
    const struct build *build;
    struct catalog catalog;

    advice_list advice;
    struct strings notes;     /* on what was tried and isn't advised, or wasn't tried */
    double cpu_s;             /* of the catalog's compiles */
    double allowed_s;         /* of CPU time, for all probes */
    double pace;              /* 0 until it is measured */
    struct measurement empty; /* see advisor_empty_compile */
    struct error trouble;     /* of the first compile that couldn't be replayed, if it has a code */
    bool left_something;      /* untried, for want of time */
};

/* One entry of the table in advice_answer.c, and one file in kinds/. */
struct advice_kind {
    const char *name;
    /* The seconds that it may save, judged by the history alone. The kinds run in that order. */
    double (*promise)(struct advisor *advisor);
    void (*advise)(struct advisor *advisor);
};

extern const struct advice_kind advise_architectures, advise_causes, advise_critical_path, advise_debug_flags,
    advise_headers, advise_host_only, advise_merging, advise_repeated_kernels;

void advisor_init(struct advisor *advisor, struct prober *prober, struct build *build);
void advisor_fini(struct advisor *advisor);
/* Takes the advice, and keeps it if it saves enough to be worth a change. Returns whether it does. */
bool advisor_offer(struct advisor *advisor, struct advice *advice);
void advisor_note(struct advisor *advisor, const char *format, ...) PRINTF_LIKE(2);
/* Notes what was left untried, for want of time. */
void advisor_postpone(struct advisor *advisor, const char *format, ...) PRINTF_LIKE(2);
/* Less than this isn't worth a change. */
double advisor_least_s(const struct advisor *advisor);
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
/* Puts the advice's change before the judge, if it saves enough and that fits the time. */
void advisor_prove(struct advisor *advisor, struct advice *advice, recompile_list *recompiles);
/* Compiles them with the change, only to learn what they then cost. */
void advisor_time(struct advisor *advisor, const char *activity, const struct change *change,
                  const compile_list *compiles, recompile_list *recompiles);
/* The costliest compile's command on an empty file, at the present pace. */
const struct measurement *advisor_empty_compile(struct advisor *advisor);
/* Whether nvcc compiles one CUDA source to a host object. */
bool advisor_is_plain(const struct compile *compile);
/* Its source's first line of code. */
struct place advisor_place_of(struct advisor *advisor, const struct compile *compile);
