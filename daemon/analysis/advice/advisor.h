/* What the kinds of advice share: the build's files, the budget, and what has been advised so far. */
#pragma once

#include "advice/advice.h"
#include "advice/catalog.h"
#include "advice/thresholds.h"
#include "base/units.h"

/* Owns everything but the question. */
struct advisor {
    const struct build_question *question;
    struct catalog catalog;
    struct tasks tasks;
    advice_list advice;
    struct strings notes; /* on what was tried and isn't advised, or wasn't tried */
    double cpu_s;         /* of the catalog's compiles */
    double allowed_s;     /* of CPU time, for all tasks */
    double pace;          /* 0 until it is measured */
    struct measurement floor;
    bool left_something; /* untried, for want of time */
};

/* One entry of the table in advice_answer.c, and one file in kinds/. */
struct advice_kind {
    /* The seconds that it may save, judged by the history alone. The kinds run in that order. */
    double (*promise)(struct advisor *advisor);
    void (*advise)(struct advisor *advisor);
};

extern const struct advice_kind advise_architectures, advise_causes, advise_critical_path, advise_debug_flags,
    advise_headers, advise_host_only, advise_merging, advise_repeated_kernels;

void advisor_init(struct advisor *advisor, const struct build_question *question);
void advisor_fini(struct advisor *advisor);
/* Takes the advice, and keeps it if it saves enough to be worth a change. Returns whether it does. */
bool advisor_offer(struct advisor *advisor, struct advice *advice);
void advisor_note(struct advisor *advisor, const char *format, ...) PRINTF_LIKE(2);
/* Less than this isn't worth a change. */
double advisor_least_s(const struct advisor *advisor);
/* Whether that much more CPU time is allowed. If not, it notes that `what` wasn't tried. */
bool advisor_may_spend(struct advisor *advisor, double cpu_s, const char *what);
/* Appends a few of the compiles, spread evenly from the costliest to the cheapest, as far as they fit the time. */
void advisor_sample(const struct advisor *advisor, const compile_list *compiles, compile_list *sample);
/* Whether that many measured compiles speak for `count`. */
bool advisor_sample_suffices(size_t tried, size_t count);
/* How much longer the same work takes now than it did in the build. The first call measures it. */
double advisor_pace(struct advisor *advisor);
/* The costliest compile's command on an empty file, at the present pace. */
const struct measurement *advisor_floor(struct advisor *advisor);
/* Whether nvcc compiles one CUDA source to a host object. */
bool advisor_is_plain(const struct advisor *advisor, const struct compile *compile);
/* Its source's first line of code. */
struct place advisor_place_of(struct advisor *advisor, const struct compile *compile);
