/*
 * What we know of a program or a link. The caller holds the real library's handle, so that we can make the real
 * call at any time. As with that handle, one thread uses it at a time.
 */
#pragma once

#include "session.h"

/* A lowered name that the caller has been given, and may keep until it destroys the program. */
struct lent_name {
    struct lent_name *next;
    char text[];
};

struct tracked {
    const void *handle;
    struct library *library;
    struct jit_message given;   /* what the caller has put in */
    struct jit_message results; /* the keeper's replies; while it is empty, the real handle has the results */
    bool is_local;              /* its work is done in this process from now on */

    flow_callback *callback;
    void *payload;
    struct lent_name *lent_names;
    struct session *session;    /* of a link that isn't complete */
    struct jit_message *inputs; /* a link's calls so far, for making them again in this process */
    size_t input_count;

    struct tracked *next;
};

/* NULL if the handle is tracked already, or memory has run out. */
struct tracked *tracked_new(struct library *library, const void *handle);
struct tracked *tracked_find(const void *handle);
/* The field of the latest reply that has one, or NULL. */
const struct jit_field *tracked_result(const void *handle, enum jit_tag tag);
