/* The macros by which libraries let their users ask for less. */
#pragma once

#include <stddef.h>

enum switch_effect {
    SWITCH_SHRINKS_CODE,  /* of the library's functions that the user calls */
    SWITCH_TRIMS_HEADERS, /* whatever the user calls */
};

/* Each list has spaces between its entries. */
struct library_switch {
    enum switch_effect effect;
    const char *definitions; /* as after -D */
    const char *headers;     /* parts of their paths; it is for a compile in which one of these has a part */
    const char *unless;      /* it isn't for code that has one of these in its text; or NULL */
    const char *explanation;
    const char *check_first; /* NULL for one that the judge may prove */
};

extern const struct library_switch library_switches[];
enum { LIBRARY_SWITCH_COUNT = 6 };
