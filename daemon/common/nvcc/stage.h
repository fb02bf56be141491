/* Telling the stages of a compile from its processes. */
#pragma once

#include "base/text.h"

/* Whether a program only starts others, as shells and compiler drivers do. */
bool stage_is_driver(const char *program);
/* "sm_90" when a tool's arguments target sm_90 or compute_90, else NULL. The caller frees it. */
char *stage_arch(char *const *argv);
/* Whether two names of architectures have one number, as sm_100 and sm_100f do. */
bool stage_same_number(const char *arch, const char *other);
