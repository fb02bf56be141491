/*
 * An answer's id must be its request's, digit for digit, but jansson holds a number as a double or in 64 bits. So
 * any other number than a small whole one passes through the daemon as a marked string.
 */
#pragma once

#include "base/text.h"

/* Writes the line with such ids as strings to `quoted`, which stays empty when there are none. */
void ids_quote(const char *line, size_t length, struct text *quoted);
/* Makes them numbers again in a line of compact JSON. */
void ids_unquote(char *line);
