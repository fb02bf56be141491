/* The ratchet: what got worse since a baseline. */
#pragma once

#include "store/store.h"

/* Takes the parameters of the socket's `check`. */
store_task check_baseline;
