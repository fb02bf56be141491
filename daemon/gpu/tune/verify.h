/* `why --verify`: each fix runs beside the original, and the fixes are ranked by what that shows. */
#pragma once

#include "search/why.h"

fix_runner verify_fixes;
