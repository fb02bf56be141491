/* From findings to fixes that were compiled with the user's own command. */
#pragma once

#include "search/trial.h"

/* Asks for the compile of a change with the whole command. */
struct probe *fix_try(struct trial *trial, const struct change *change);
/* The same, and adds it to the finding. Takes the change. */
struct fix *fix_propose(struct trial *trial, struct finding *finding, struct change change);
/* The finding's edits as they stand, as a hint or as a suggestion, whichever their kinds say. */
struct change fix_change_of_sites(const struct search *search, const site_list *sites);
/*
 * The last step of every strategy. For a finding of sites it proposes the mildest form of their edits, or flags
 * where those only locate the cost, and fills in the places and the explanation. Then it weighs every fix by its
 * compile, and drops those that don't help.
 */
void fix_complete(struct trial *trial);
/* Sets the saving and the risk of a fix whose compile has ended, and warns of what it does to the kernels. */
void fix_weigh(const struct search *search, const struct finding *finding, struct fix *fix, double saving);
/* How much more local memory the kernels use than they did, in bytes. */
double fix_harm(const struct search *search, const struct measurement *after, const char *arch);
