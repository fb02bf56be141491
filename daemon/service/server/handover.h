/*
 * The options of a daemon that was run by hand, kept for the one that its launchers start if it ends in mid-build.
 * Without them the rest of that build would have no pool.
 */
#pragma once

#include "protocol/home.h"

/* Adds the options that were left behind. */
void handover_take(const struct home *home, json_t *options);
/* Leaves these behind; NULL leaves none. */
void handover_leave(const struct home *home, const json_t *options);
