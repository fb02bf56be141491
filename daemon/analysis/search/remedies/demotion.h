/* The edits that turn a parameter of a kernel's template into a value that it gets as it runs. */
#pragma once

#include "profile/parameters.h"
#include "source/edit.h"

/* Owns everything in it. */
struct demotion {
    edit_list edits; /* settled */
    char *
        derivation; /* where the kernel can't be given another argument: how it tells the value from those it has */
};

/*
 * The value is passed on to each of the user's functions that was given it. False where the text shows that it must
 * be a constant; the compiler judges the rest. Needs demotion_fini either way.
 */
bool demotion_plan(struct demotion *demotion, const struct node *kernel, const struct template_parameter *parameter,
                   const struct program *program);
void demotion_fini(struct demotion *demotion);
