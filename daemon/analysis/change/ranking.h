/* The one rule by which causes and advice are put in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A safer change comes first if it saves this much of the most that any does. */
#define RIVAL_SHARE 0.5

/* How likely a change is to slow a kernel, least first. */
enum risk {
    RISK_SAME_CODE,
    RISK_HARMLESS_EDIT, /* it adds no spill and no stack */
    RISK_EDIT,
    RISK_TRADE, /* it gives something up: optimisation, precision, debugging or an architecture */
};

/* How much there is to change, least first. */
enum effort { EFFORT_PATCH, EFFORT_FLAGS, EFFORT_REGROUPING };

struct standing {
    int tier; /* a lower one comes first, whatever the others would save */
    enum risk risk;
    enum effort effort;
    double saving;
    bool is_last_resort; /* it yields to any other that saves about as much */
};

/* The index of the one that comes first; of equals, the earliest. `count` is above 0. */
size_t ranking_first(const struct standing *standings, size_t count);
