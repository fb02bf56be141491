/* Putting one word in the place of several in a build file's list, as a person would. */
#pragma once

#include "base/text.h"

struct word {
    size_t offset, length;
};

/* Its owner frees `at`. */
typedef VEC(struct word) word_list;

/* The first word becomes `new`, and the others go with their space, or with their line if they were alone on it. */
void word_swap(struct text *text, const word_list *words, const char *new);

/* Appends the name of the CUDA source or the object that the word ends in, without folder or suffix; or nothing. */
void word_add_stem(const char *text, struct word word, struct strings *stems);
