/* Tables of kernels, in which the instantiations of a template stand together. */
#pragma once

#include "base/json.h"

/*
 * A new array of arrays, one for each "template", "arch" and "change", in the order of their first kernels.
 * A kernel without a template is alone in its own.
 */
json_t *kernel_groups_new(const json_t *kernels);
/* Of a group's figures, which stand under `key` unless that is NULL: a new object with the sum of the code and the
 * highest of the rest. */
json_t *kernel_groups_totals(const json_t *group, const char *key);

enum listing { LIST_FIRST_FEW, LIST_ALL };

/* How many of a group get a row of their own. */
size_t kernel_groups_listed(const json_t *group, enum listing listing);
/* The caller frees these: the last cell of the group's own row, and of the row of one of its kernels. */
char *kernel_groups_title(const json_t *group, enum listing listing);
char *kernel_groups_member(const json_t *group, const json_t *kernel);
