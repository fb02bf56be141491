/* The kernel that a cause ends up in, and the calls that lead there. */
#pragma once

#include "search/search.h"

/* The definition of the kernel with this symbol, or NULL. */
struct node *origin_definition_of(const struct program *program, const char *symbol);
/* Sets search->kernel if nothing has yet, and gives that kernel's definition, or NULL. */
struct node *origin_find_kernel(struct search *search);
/* [{"file", "line", "column", "note"}], from the site outwards: the calls that inline it, or what its PTX came
 * from. */
json_t *origin_chain(const struct search *search, const struct site *site);
/* {"file", "first", "last", "column", "lines"}: the lines are its text, or the start of it. */
json_t *origin_place(const struct search *search, const struct source *source, int first, int last);
json_t *origin_place_of_lines(const struct search *search, const struct source *source, int first_line,
                              int last_line, int column);
