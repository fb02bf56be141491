/* What each parameter of a kernel's template multiplies its instantiations by, and what its values cost. */
#pragma once

#include "search/finding.h"
#include "search/forks.h"

/* Says it, and gives it as [{"name", "factor", "values": [{"value", "count", "cpu_s"}]}]. */
json_t *parameters_explain(const struct family *family, struct finding *finding);
