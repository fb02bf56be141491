/* Lines of the user's headers that go, or that a source may opt out of. One cut may serve many compiles. */
#pragma once

#include "includes/slimming.h"
#include "source/edit.h"

struct cut_range {
    char *path;
    int first, last;
    bool is_include; /* and else a declaration that needs one */
};

/* Empty when zeroed. Owns everything in it. */
struct cut {
    VEC(struct cut_range) ranges; /* by place */
    char *macro;                  /* by which a source opts out; NULL when the lines go for all */
};

/* Adds what the slimming takes out of headers, but for an #include with less than `least_share` behind it. */
void cut_add_slimming(struct cut *cut, const struct study *study, const struct slimming *slimming,
                      double least_share);
void cut_add_cut(struct cut *cut, const struct cut *more);
bool cut_holds(const struct cut *cut, const char *path, int line);
/* Appends each of its headers, once. */
void cut_list_files(const struct cut *cut, struct strings *paths);
/* Gives it a macro, named after its header if it has only one, so that the headers stay as they are for every other
 * source. */
void cut_make_opt_in(struct cut *cut);
/* Appends the edits of those of its headers that the program has. */
void cut_edit(const struct cut *cut, const struct program *program, edit_list *edits);
void cut_fini(struct cut *cut);
