/* The ratchet: what got worse since a baseline. */
#pragma once

#include "store/store.h"

/* Takes the parameters of the socket's `check`. `snapshots` is their folder. */
json_t *check_baseline(struct store *store, const char *snapshots, const json_t *input, struct error *err);
