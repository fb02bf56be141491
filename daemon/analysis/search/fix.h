/* From findings to fixes that were compiled with the user's own command. */
#pragma once

#include "search/trial.h"

/* Asks for the whole compile of a change. Takes the variant's edits. `warning` is borrowed, and may be NULL. */
struct fix *fix_propose(struct trial *trial, struct finding *finding, struct variant variant, const char *warning);
/*
 * The last step of every strategy. For a finding of sites it proposes the mildest form of their edits, or flags
 * where those keep no behaviour, and fills in the places and the explanation. Then it judges every fix by its
 * compile, and drops those that don't help.
 */
void fix_complete(struct trial *trial);
/* What the fix does to a kernel's results, speed or launches; or NULL. The caller frees it. */
char *fix_warning(const struct search *search, const struct finding *finding, const struct fix *fix);
/* How much more local memory the kernels use than they did, in bytes. */
double fix_harm(const struct search *search, const struct measurement *after, const char *arch);
