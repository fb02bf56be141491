/* The steps in which the compiles of a build are each looked at for a cut of their headers. */
#pragma once

#include "advice/advisor.h"
#include "includes/cut.h"

/* An #include that goes. Owns everything in it. */
struct costly_line {
    json_t *place;
    char *spelling;
    double cpu_s; /* that it is expected to cost the compile */
};

/* What one compile could do without, and how it gets by under the survey's cut. Owns everything but the compile. */
struct surveyed {
    const struct compile *compile;
    double proposed_share[2]; /* by enum scope, as is the next */
    struct cut proposed_cut[2];
    struct costly_line heaviest; /* of its lines to libraries, needed or not; zeroed if it has none */

    double share;               /* that it is expected to save */
    struct change source_edits; /* only its edits */
    VEC(struct costly_line) lines;
    struct strings added; /* spellings */
    bool is_settled;      /* it has compiled under the cut, or keeps all that it had */
    bool keeps_all;       /* the caller sets it for one that mustn't lose a header */
};

/* Empty when zeroed but for the advisor. Owns the rest. */
struct survey {
    struct advisor *advisor;
    VEC(struct surveyed) all;
    struct cut cut;
    struct change header_edits; /* the cut, and the #includes that the headers then need themselves */
};

/* Each step is for the compiles that `all` has when it is called. The first sets what is proposed. */
void survey_propose(struct survey *survey);
/* Plans each source under the cut, and makes the headers' edits anew. It compiles nothing. */
void survey_foresee(struct survey *survey);
/* Compiles each that isn't settled, and adds what the compiler misses. */
void survey_settle(struct survey *survey);
/* The edits of the headers and of all settled sources. Needs change_fini. */
struct change survey_change(const struct survey *survey);
void surveyed_fini(struct surveyed *surveyed);
void survey_fini(struct survey *survey);
