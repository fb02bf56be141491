/* The patterns of a rule's `match`, as people write them: globs, folders, lists, braces and `**`. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct pattern {
    char *text;
    bool is_expression, excludes;
};

/* Empty when zeroed. Owns its texts. */
typedef VEC(struct pattern) pattern_list;

/*
 * Adds what `value` stands for, and to `doubts` a sentence on each part that is no shell pattern. It refuses only
 * what every release has: an empty value, or one that begins with ../ or ~/.
 */
int patterns_add(pattern_list *patterns, const char *value, struct strings *doubts, struct error *err);
/* Whether the last pattern that matches the absolute `path`, or a folder above it, takes it in. */
bool patterns_match(const pattern_list *patterns, const char *path);
void patterns_fini(pattern_list *patterns);
