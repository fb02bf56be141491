/* The #if branches of a file. Only one configuration can be compiled, so an edit must leave the others alone. */
#pragma once

#include "source/source.h"

/* The innermost branch that holds the line, or NULL. An include guard is none. */
const struct branch *conditionals_around(const struct source *source, int line);
/* The line itself, or the #if of the outermost conditional that holds it. */
int conditionals_line_outside(const struct source *source, int line);
/* Whether a branch begins or ends between these lines. */
bool conditionals_divide(const struct source *source, int first_line, int last_line);
/* Whether a branch that this compile skips may define a variable, or include a file of the user's that does. */
bool conditionals_skip_variable(const struct source *source);
/* Whether an #if holds a variable of the file's own. The file must be parsed with every branch. */
bool conditionals_hold_static_variable(const struct program *program);
/* Whether the value of these tokens may be another in another configuration: by a macro of the command or of the
 * compiler, or by a definition that an #if chooses. `defined` has the names that the command defines. */
bool conditionals_choose_value(const struct program *program, const struct strings *defined,
                               const struct source *source, int first, int last);
