/* Putting text for people together. The caller frees the results. */
#pragma once

#include "base/text.h"

#include <stdarg.h>

/* Appends a sentence to `*text`, which may be NULL, unless it is there already. */
void sentences_add(char **text, const char *format, va_list arguments);
/* "a", "a and b", "a, b and c", or "a, b, c and 3 more". */
char *sentences_list(const struct strings *names);
char *sentences_join(const struct strings *parts, const char *separator);
