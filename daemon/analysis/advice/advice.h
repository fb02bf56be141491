/* One piece of advice on a build: what to change, and what that saves in which compile. */
#pragma once

#include "advice/attempt.h"

/* Least first. */
enum advice_risk {
    ADVICE_SAME_CODE,
    ADVICE_HARMLESS_EDIT,
    ADVICE_EDIT,
    ADVICE_TRADE /* it gives something up: an architecture, debugging or optimisation */
};

/* How much there is to change, least first. */
enum advice_effort { EFFORT_PATCH, EFFORT_FLAGS, EFFORT_REGROUPING };

struct saving {
    const struct compile *compile;
    double phase_s[PHASE_COUNT];
};

/* Owns everything in it. Its places and files are absolute. */
struct advice {
    char *kind, *summary, *warning;
    struct text explanation;
    json_t *places;
    enum advice_risk risk;
    enum advice_effort effort;

    bool has_fix;
    struct change change; /* its edits are the patch */
    json_t *fix_details;  /* more keys for the fix, such as its "flags"; or NULL */

    VEC(struct saving) savings;
    size_t tried;     /* compiles that were measured with the change */
    bool is_measured; /* those are enough to speak for the rest */
    double saves_wall_s;
    double saves_s; /* on top of the advice before it; set by the ranking */
};

typedef VEC(struct advice) advice_list;

struct advice advice_new(const char *kind, enum advice_risk risk, enum advice_effort effort);
/* Appends a sentence to the explanation. */
void advice_say(struct advice *advice, const char *format, ...) PRINTF_LIKE(2);
/* A place that is no place, or is there already, or is one too many, is passed over. */
void advice_add_place(struct advice *advice, struct place place);
/* The same for one of a task's, from advice_place_json. */
void advice_add_place_json(struct advice *advice, json_t *place);
json_t *advice_place_json(struct place place);
/* Gives it a fix, with this key. Takes the reference to `value`. */
void advice_set_fix(struct advice *advice, const char *key, json_t *value);
/* Gives it a fix that adds the space-separated flags to the commands of these compiles. */
void advice_set_flags(struct advice *advice, const char *flags, const compile_list *compiles);

/* Counts what an attempt saved. `pace` is how much longer the same work takes now than it did in the build. */
void advice_add_attempt(struct advice *advice, const struct attempt *attempt, double pace);
/* Each of the compiles that has no saving yet saves, in each phase, the share that those with one do. */
void advice_extrapolate(struct advice *advice, const compile_list *compiles);
double saving_total_s(const struct saving *saving);
/* What it saves when nothing else is changed. */
double advice_alone_s(const struct advice *advice);
void advice_fini(struct advice *advice);

/* The sources, as an array. */
json_t *advice_sources_json(const compile_list *compiles);
/* "a.cu, b.cu and 3 more", of names and of compiles' sources. The caller frees them. */
char *advice_list_names(const struct strings *names);
char *advice_list_sources(const compile_list *compiles);
