/* A plain `if` on a template's parameters. Both of its sides are instantiated, though only one can ever run. */
#pragma once

#include "search/forks.h"
#include "source/edit.h"

struct constant_branch {
    const struct source *source;
    int keyword; /* the `if` */
    int split;   /* the && after which the condition is a run-time one, or NO_TOKEN */
    int last;    /* of the whole branch */
};

typedef VEC(struct constant_branch) constant_branch_list;

/* Appends those around the lines that instantiate the family's kernels. It leaves out one whose value another
 * configuration may choose, and the compiler says whether the rest are constant. */
void constant_branches_find(const struct family *family, const struct subject *subject,
                            constant_branch_list *branches);
/* Whether one of the lines that instantiate the kernel lies in the branch. */
bool constant_branches_guard(const struct constant_branch *branch, const struct part *kernel);
struct place constant_branches_place(const struct constant_branch *branch);
/* Makes it `if constexpr`, which runs the same side. */
void constant_branches_edit(const struct constant_branch *branch, edit_list *edits);
