/* What a file may keep to itself in another configuration. None of those can be compiled, so this goes by its text.
 */
#pragma once

#include "change/catalog.h"

/* Empty when zeroed. Owns its lists. */
struct other_configurations {
    struct strings headers; /* its own headers that have a static variable under an #if */
    struct strings names;  /* of its headers' static variables, and functions with one, that it uses under an #if */
    bool has_initialisers; /* under an #if */
};

struct header_state {
    bool has_conditional_variable;
    struct strings names; /* of its other static variables, and of its static functions that have one */
};

/* Keeps what is known of each header. Empty when zeroed. */
struct header_states {
    struct table by_path;
    VEC(struct header_state) all;
};

bool merge_configurations_has_conditional_code(const struct source *source);
void merge_configurations_read(struct catalog *catalog, const struct compile *compile, struct header_states *known,
                               struct other_configurations *other);
void other_configurations_fini(struct other_configurations *other);
void header_states_fini(struct header_states *known);
