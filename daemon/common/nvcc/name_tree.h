/* A demangled name as a tree of its arguments, and ways to write it shorter. */
#pragma once

#include "base/text.h"

/* Stands for one argument in a pattern. */
#define NAME_SLOT "\1"

/* Borrows `text`, and owns the rest. */
struct name_tree {
    const char *text;
    size_t length;
    char *pattern; /* the text with a NAME_SLOT for each argument */
    VEC(struct name_tree) arguments;
};

/* Never fails: what isn't bracketed properly stays text. */
void name_tree_init(struct name_tree *tree, const char *name);
void name_tree_fini(struct name_tree *tree);

/* Adds the name with `depth` levels of arguments, and with ... for each one that takes over `most_bytes`. */
void name_tree_write(const struct name_tree *tree, int depth, size_t most_bytes, struct text *out);

/* Which arguments stay, from the most to the fewest. */
enum name_contrast {
    CONTRAST_DIFFERING, /* all that differ */
    CONTRAST_NEEDED,    /* the shortest of them that tell the names apart */
    CONTRAST_INNERMOST, /* those, without the types around them that all share */
};

/* Adds each of `count` names to its own text in `outs`, with ... for what they share. */
void name_tree_contrast(const struct name_tree *trees, size_t count, enum name_contrast contrast,
                        struct text *outs);
