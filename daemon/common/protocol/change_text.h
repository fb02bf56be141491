/* The one description of a change, from its JSON. The terminal, HTML and Markdown each lay it out in their own way.
 */
#pragma once

#include "base/json.h"

#define CHANGE_TEXT_UNJUDGED \
    "An earlier release stored this without proving it. Compile again and ask again, to have it judged."

/* Something to do beside the patch. Owns both. */
struct change_step {
    char *sentence;
    char *listing; /* the text of a new file, or NULL */
};

/* Owns everything in it. */
struct change_text {
    bool is_proven;
    char *patch; /* NULL for one that isn't proven, since only `--patch --unproven` prints that */
    VEC(struct change_step) steps;
    char *proof;   /* what it gives up, if anything; and what is proven, or else what to check first */
    char *warning; /* or NULL */
};

/* Paths below `folder` are given from there. A NULL change has no parts. */
void change_text_init(struct change_text *text, const json_t *change, const char *folder);
void change_text_fini(struct change_text *text);
#define AUTO_CHANGE_TEXT __attribute__((cleanup(change_text_fini)))

bool change_text_is_proven(const json_t *change);
/* The fix of a cause or an advice, or else its suggestion; or NULL. */
json_t *change_text_choose(const json_t *finding);
