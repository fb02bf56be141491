/* From a set of sites that cures to the few of them that are needed. */
#pragma once

#include "search/trial.h"

/*
 * `sites` are ranked, likeliest first, and `*cure` is their probe. Leaves in them a subset that comes near that
 * probe's cost and has no site to spare, with its probe in `*cure`. Returns false if that takes over MOST_PLACES.
 */
bool bisect_minimise(struct trial *trial, site_list *sites, struct probe **cure);
