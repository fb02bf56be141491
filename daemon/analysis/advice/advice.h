/* One piece of advice on a build: what to change, and what that saves in which compile. */
#pragma once

#include "change/ranking.h"
#include "change/recompile.h"

struct saving {
    const struct compile *compile;
    double phase_s[PHASE_COUNT];
    double peak_bytes; /* by which its peak falls */
};

/* Owns everything in it. Its places and files are absolute. */
struct advice {
    char *kind, *summary, *explanation;
    const char *proposer; /* the name of the advice_kind; a cause has a kind of its own */
    json_t *places;
    enum risk risk;
    enum effort effort;
    struct change change; /* empty where only the user can make it */
    struct strings
        new_sources; /* that the change makes, and that the build must compile as it does the first saving's */
    char *arch;      /* that it leaves out, or NULL */

    VEC(struct saving) savings;
    size_t tried;     /* compiles that were measured with the change */
    bool is_measured; /* those are enough to speak for the rest */
    double saves_wall_s;
    json_t *verification; /* what the GPU showed of a hint, or NULL; see hint_pricing.h */
    double saves_s;       /* on top of the advice before it; set by overlap_rank */
};

typedef VEC(struct advice) advice_list;

struct advice advice_new(const char *kind, enum risk risk, enum effort effort);
/* Appends a sentence to the explanation. */
void advice_say(struct advice *advice, const char *format, ...) PRINTF_LIKE(2);
/* A place that is no place, or is there already, or is one too many, is passed over. */
void advice_add_place(struct advice *advice, struct place place);
/* The same for one from advice_place_json, which outlives its compile. */
void advice_add_place_json(struct advice *advice, json_t *place);
json_t *advice_place_json(struct place place);

/* Counts what a compile saved. `pace` is how much longer the same work takes now than it did in the build. */
void advice_add_saving(struct advice *advice, const struct compile *compile, const struct measurement *after,
                       double pace);
/* Each of the compiles that has no saving yet saves, in each phase, the share that those with one do. */
void advice_extrapolate(struct advice *advice, const compile_list *compiles);
double saving_total_s(const struct saving *saving);
/* What it saves when nothing else is changed. */
double advice_alone_s(const struct advice *advice);
/* By how much it lowers the peak of the largest compile that it was measured on. */
double advice_peak_saving(const struct advice *advice);
/* Whether it has a change that isn't proven. */
bool advice_is_suggestion(const struct advice *advice);
void advice_fini(struct advice *advice);
