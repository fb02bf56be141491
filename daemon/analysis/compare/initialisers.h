/* Static initialisers that a program can do without, such as that of a std::string which nothing reads. */
#pragma once

#include "compare/pieces.h"

/*
 * Whether the function only fills variables of its own, with the standard library's maths, strings and containers.
 * `reached` has the pieces that the rest of the program gets at, by their addresses.
 */
bool initialisers_is_unobserved(const struct piece *function, const struct table *reached);
