/* `why --verify`: each fix runs beside the original, and the fixes are ranked by what that shows. */
#pragma once

#include "search/why.h"

/* Refuses a launch that can't be read, before any work is spent. NULL will do. */
int verify_check_launch(const json_t *launch, struct error *err);
fix_judge verify_fixes;
