/* The lists of sources that a CMakeLists.txt gives to its targets. */
#pragma once

#include "base/text.h"

/*
 * Puts `new` in the place of the sources, whose paths are absolute, if one command gives them all to a target and
 * no other such command names the first. Returns whether it did. `folder` is the file's own.
 */
bool cmake_list_swap(struct text *list, const char *folder, const struct strings *sources, const char *new);

/* Appends the stem of each source that it names twice, or anywhere but in a list. */
void cmake_list_singled_out(const char *text, struct strings *stems);
/* Whether it has options for one language that depend on the configuration, or may. */
bool cmake_list_varies_by_language(const char *text);
