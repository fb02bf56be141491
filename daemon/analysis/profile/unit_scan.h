/* Following the namespaces and declarations of a preprocessed unit, a line at a time. For unit.c. */
#pragma once

#include "profile/unit.h"

/* Set `unit`, and the rest to zero. */
struct unit_scan {
    struct unit *unit;
    int file, line;
    const char *marker;

    struct text scope;       /* "cub::", without inline namespaces */
    VEC(size_t) scope_ends;  /* its length before each brace that is open and is a namespace's or an extern's */
    int braces, parentheses; /* other open ones */
    struct text declared;    /* the name that the declaration under way seems to give */
    const char *word;        /* the last token, if that was a word */
    size_t word_length;
    const char *resume; /* the end of a raw string, which may be on a later line */
    bool is_qualified, is_inline, is_namespace, is_extern_block, is_class, is_kernel, is_using;
    bool is_template, is_device, is_noinline, is_merged; /* the last: it is inline, or for the host too */
};

void unit_scan_line(struct unit_scan *scan, const char *line, size_t length);
/* A definition outranks the declarations before it, and those a `using`. */
enum unit_mention { UNIT_BORROWS, UNIT_DECLARES, UNIT_DEFINES, UNIT_MENTIONS };
void unit_scan_name(struct unit_scan *scan, const char *scope, const char *name, size_t length,
                    enum unit_mention mention);
struct unit_lookup {
    int file, opener; /* where the name was entered, and where its namespace was opened for this key; or NO_FILE */
};
struct unit_lookup unit_scan_look_up(const struct unit *unit, const char *key);
void unit_scan_fini(struct unit_scan *scan);
