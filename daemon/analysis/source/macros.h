/* Looking through the user's macros. */
#pragma once

#include "source/source.h"

/* The macro that this token names, or NULL. */
struct node *macros_find(const struct program *program, const struct source *source, int index);
/* The last token of a macro's use, or of a _Pragma: the name itself, or the parenthesis after its arguments. */
int macros_use_end(const struct program *program, const struct source *source, int index);
/* The text that a use stands for, with nested macros expanded too. The caller frees it. */
char *macros_expand(const struct program *program, const struct source *source, int index);
/* Whether the token is one of `words`, or a macro that leads to one. */
bool macros_mention(const struct program *program, const struct source *source, int index, const char *words);
/* The first such token from `first` to `last`, outside brackets; or NO_TOKEN. */
int macros_find_mention(const struct program *program, const struct source *source, int first, int last,
                        const char *words);
/* Whether the token begins an unroll pragma in any spelling. */
bool macros_is_unroll(const struct program *program, const struct source *source, int index);
/* Whether a use brings its own semicolon or closing brace. */
bool macros_is_complete(const struct program *program, const struct source *source, int index);
