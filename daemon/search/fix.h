/* From a cause to a fix that was compiled with the user's own command. */
#pragma once

#include "search/search.h"

/* Softens the best finding's edits, or looks for flags when they keep no behaviour, and submits each confirmation.
 */
void fix_prepare(struct search *search);
/* Waits for the confirmations, and drops a fix that didn't hold. */
void fix_confirm(struct search *search);
/* What the fix does to a kernel's results, speed or launches; or NULL. The caller frees it. */
char *fix_warning(const struct search *search, const struct finding *finding, const struct fix *fix);
bool fix_changes_numerics(const char *flags);
