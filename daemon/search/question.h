/* What a search is asked, and what it may use. All of it is borrowed. */
#pragma once

#include "base/json.h"
#include "protocol/home.h"

struct question {
    const json_t *params; /* of the socket's method */
    const json_t *job;    /* from the history; NULL when `params` holds a command */
    const struct home *home;
    double budget_s;
    int slots;
    bool background;
    int cancel_fd; /* readable means wind up */
    void (*progress)(const char *text);

    /* The history's answers, as new references or NULL. */
    json_t *(*earlier_jobs)(const char *source, int64_t before_id);
    json_t *(*producer_of)(const char *output);
    json_t *(*last_launch)(const char *symbol);
};
