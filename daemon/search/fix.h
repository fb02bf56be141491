/* From a cause to a fix that was compiled with the user's own command. */
#pragma once

#include "search/search.h"

/* Softens the best finding's edits, or looks for flags when they keep no behaviour, and submits each confirmation.
 */
void fix_prepare(struct search *search);
/* Waits for the confirmations, and drops a fix that didn't hold. */
void fix_confirm(struct search *search);
/* What the flags do to a kernel's results or speed, or NULL. */
const char *fix_warning(const char *flags);
bool fix_changes_numerics(const char *flags);
