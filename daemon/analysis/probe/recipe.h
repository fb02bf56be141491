/* The one reading of the user's command, which can replay it, or a part of it, on a copy of the sources. */
#pragma once

#include "probe/targets.h"
#include "source/edit.h"

/* What a traced probe leaves in its out/. */
#define RECIPE_UNIT "unit.cu"
#define RECIPE_TRACE "trace"
#define RECIPE_MESSAGES "messages"

/* How far a probe goes. All but the last are for one architecture, with no host compile. */
enum depth { DEPTH_PREPROCESS, DEPTH_PTX, DEPTH_CUBIN, DEPTH_WHOLE };

/* What one probe compiles. Borrows its strings. */
struct variant {
    enum depth depth;
    edit_list edits;         /* settled */
    const char *flags;       /* to add, separated by spaces; they replace the user's options of the same names */
    bool wants_output;       /* the output's bytes are kept for the caller */
    const struct text *unit; /* a preprocessed source to compile instead, with all its warnings */
    bool is_traced;          /* only with a unit, and where the recipe can trace */
};

/* Owns its command. */
struct recipe {
    struct command command; /* with the flags of options files and of nvcc's variables */
    bool can_trace;
    struct target target; /* of narrow probes; the caller may set it at any time */
};

/* How one probe is started. Owns everything in it. */
struct replay {
    struct strings argv, folders; /* the folders must be made first */
    char *cwd, *output;
};

/* Moves nvcc's variables of flags out of this process's environment. `toolkit` is its release, or NULL. */
void recipe_init(struct recipe *recipe, const struct strings *words, const char *cwd, const char *toolkit);
void recipe_fini(struct recipe *recipe);
/* Whether the command can be cut down to one architecture's device code. */
bool recipe_can_narrow(const struct recipe *recipe);
/* The deepest narrow compile that the command asks for with its target. */
enum depth recipe_narrow_depth(const struct recipe *recipe);
/* The sources are under `folder`/tree, by their absolute paths, and nothing is written outside `folder`. */
void recipe_replay(const struct recipe *recipe, const struct variant *variant, const char *folder,
                   struct replay *replay);
void replay_fini(struct replay *replay);
