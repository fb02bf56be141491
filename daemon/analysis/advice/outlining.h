/* Moving the bodies of a header's functions to a source, together with the library that only they need. */
#pragma once

#include "source/edit.h"

/* Empty when zeroed. Owns all but the header and its nodes. */
struct outlining {
    const struct source *header;
    char *library;  /* its folder, which is also its namespace, as with thrust */
    VEC(int) lines; /* that include it */
    node_list functions;
};

/* For a program of one header. False if it includes no library that only such bodies use. Needs outlining_fini. */
bool outlining_find(struct outlining *outlining, const struct program *program);
/* Appends the edits that give a source the library's #includes. */
void outlining_add_includes(const struct outlining *outlining, const struct source *source, edit_list *edits);
/* Appends those that leave declarations in the header, and put the definitions at the end of `home`. */
void outlining_edit(const struct outlining *outlining, const struct source *home, edit_list *edits);
void outlining_fini(struct outlining *outlining);
