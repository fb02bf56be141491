/* Runs of statements: where the weight of a function lies, and the parts of a run. */
#pragma once

#include "search/site.h"

/* The siblings from `first` to `last`, as a site that takes them out. */
struct site regions_site(struct node *first, struct node *last);
size_t regions_length(const struct site *region);
/* `count` of a region's statements, from the one at `from`. */
struct site regions_part(const struct site *region, size_t from, size_t count);
/* The smallest run that holds most of a function's weight, or all of its body. False when the body is empty. */
bool regions_heaviest(const struct node *function, struct site *region);
bool regions_whole(const struct node *function, struct site *region);
/* Whether it is long in the way of generated code, as opposed to a long loop of ordinary code. */
bool regions_is_generated(const struct site *region);
/* Appends the bodies nested directly in a region of one statement. */
void regions_inner(const struct site *region, site_list *inner);
