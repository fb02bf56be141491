/* The user's command, rewritten to compile a copy of the sources and to write nowhere else. */
#pragma once

#include "nvcc/command.h"
#include "source/edit.h"

/* How far a probe goes. All but the last are for one architecture, with no host compile. */
enum depth { DEPTH_PREPROCESS, DEPTH_PTX, DEPTH_CUBIN, DEPTH_WHOLE };

/* What one probe compiles. Borrows its strings. */
struct variant {
    enum depth depth;
    edit_list edits;   /* settled */
    const char *flags; /* to add, separated by spaces; they replace the user's options of the same names */
    bool wants_output; /* the output's bytes are kept for the caller */
};

/* Whether the command can be cut down to one architecture's device code. */
bool recipe_can_narrow(const struct command *command);
/* The deepest narrow compile that the command asks for with this architecture, which may be NULL. */
enum depth recipe_narrow_depth(const struct command *command, const char *arch);
/* The sources are under `folder`/tree, by their absolute paths. Returns the output's path, which the caller frees.
 */
char *recipe_command(const struct command *command, const char *arch, const struct variant *variant,
                     const char *folder, struct strings *argv);
