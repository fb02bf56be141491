/* `why --verify`: each fix runs beside the original, and the fixes are ranked by what that shows. */
#pragma once

#include "search/why.h"

fix_judge verify_fixes;
