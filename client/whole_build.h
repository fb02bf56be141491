/* `profile --build` and `why --build`. Both return the exit status. */
#pragma once

#include "cli.h"

#define BUILD_HELP "  --build BUILD    ask about a whole build: an id, a name or `last`\n"

/* Gives the answer in `profile`, for the caller to release; NULL when there is none. */
int whole_build_profile(const struct invocation *invocation, json_t **profile);
int whole_build_why(const struct invocation *invocation);
