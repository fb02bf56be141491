/* `profile --build`: the sum of the profiles of a build's compiles. */
#pragma once

#include "change/build.h"

enum profile_effort { ONLY_WHAT_IS_KNOWN, WITH_MISSING_PROFILES };

json_t *build_profile_answer(const struct question *question, const struct build *build,
                             enum profile_effort effort);
