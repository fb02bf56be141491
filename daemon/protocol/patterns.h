/* The patterns of a rule's `match`, as people write them: globs, folders, lists, braces and `**`. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Adds what `value` stands for, in the form that patterns_match takes. Refuses what could never match. */
int patterns_add(struct strings *patterns, const char *value, struct error *err);
/* Whether any matches the absolute `path`, or a folder above it. */
bool patterns_match(const struct strings *patterns, const char *path);
