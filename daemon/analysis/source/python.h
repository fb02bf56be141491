/* The statements of a Python file, by its brackets, strings and indentation. It never fails. */
#pragma once

#include "source/source.h"

/* The statement that a line is part of. A compound statement is its header alone. */
struct python_statement {
    int first, last; /* lines; 0 for a blank line or a comment */
    int indent;
    int outer; /* the first line of the statement whose body holds it, or 0 */
};

/* An array by line, from 0 to the last, which the caller frees. */
struct python_statement *python_outline(const struct source *source);
/* Whether the statement at the place begins with the word. */
bool python_starts_with(struct place place, const char *word);
/* Whether its lines hold one of the space-separated `texts`. */
bool python_mentions(struct place place, const char *texts);
