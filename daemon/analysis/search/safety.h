/* Whether an edit that does away with a copy is known to keep the program's results. When in doubt, it isn't. */
#pragma once

#include "source/variables.h"

/* The parameter named at `name`, of the function or lambda with this body, may be a const reference. */
bool safety_of_parameter(const struct program *program, const struct node *body, int name);
/* The variable that the statement declares at `name` may be a const reference. */
bool safety_of_copy(const struct program *program, const struct node *statement, int name);
/* The statement's first lambda, whose captures begin at `open`, may capture by reference. */
bool safety_of_capture(const struct program *program, const struct node *statement, int open);
/* The function, which returns a stored object, may return a const reference to it. */
bool safety_of_result(const struct program *program, const struct node *function);
/* The local table that the statement fills from the braces at `brace` may be static and const. */
bool safety_of_table(const struct program *program, const struct node *statement, int brace);
