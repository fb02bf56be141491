/* The state that the steps of `why` share, and the judging of probes against the blown compile. */
#pragma once

#include "search/subject.h"
#include "search/symptom.h"

/* More places than this are no longer "a few lines". */
#define MOST_PLACES 4

/* A change that compiled with the user's whole command. Owns `verification`, which is NULL unless it was run. */
struct fix {
    struct probe *probe;
    json_t *verification;
};

/* Sites that remove the cost together, and the probe that showed it. */
struct finding {
    site_list sites;
    struct probe *cure;    /* NULL when the compiler itself named the place */
    VEC(struct fix) fixes; /* best first */
};

struct search {
    struct subject subject;
    struct symptom symptom;
    json_t *baseline; /* the blown compile's record */
    enum depth depth; /* of ordinary probes */
    const char *stage;
    double stage_peak_bytes;
    char *kernel; /* the symbol of the one that pays, or NULL */

    /* Figures of the metric, for ordinary probes. */
    double before;
    double empty;      /* an empty file's */
    double front_end;  /* what no edit of the code can remove; at least `empty` */
    bool stopped;      /* `before` is a lower bound */
    bool is_front_end; /* parsing and instantiating take half of it or more */
    bool is_last_try;  /* no longer baseline will follow, so a partial cure counts */

    bool keeps_outputs; /* the fixes will be run, so all that work are wanted, with their device code */
    double total_weight;
    VEC(struct finding) findings; /* best first */
};

/* The highest cost that still counts as a cure: about half of the excess gone, or nearly all of it. */
double search_works(const struct search *search);
double search_cures(const struct search *search);
/* The highest cost that comes near that of the probe `cheapest`. */
double search_near(const struct search *search, const struct probe *cheapest);

/* Submits a probe that is stopped as soon as it has clearly passed `threshold`. Takes the variant's edits. */
struct probe *search_try_variant(struct search *search, struct variant variant, double threshold);
struct probe *search_try(struct search *search, const struct site *sites, size_t count, double threshold);
/* Both wait for the probe. */
double search_cost(struct search *search, struct probe *probe);
bool search_is_cured(struct search *search, struct probe *probe, double threshold);
/* The index of the first that cures, or -1. The rest are abandoned. */
int search_first_cure(struct search *search, struct probe **probes, size_t count, double threshold);

/* Weighs the nodes, from the PTX if there is any and `by_estimate` isn't set, and gives what the kinds look at. */
struct site_query search_weigh(struct search *search, bool by_estimate);
/* Copies the sites. */
void search_add_finding(struct search *search, const struct site *sites, size_t count, struct probe *cure);
/* Whether the code is spread over many kernels, none of them large. */
bool search_is_spread(const struct search *search);
