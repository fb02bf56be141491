/*
 * Slots for compiles that have no daemon to ask, so that a wide build doesn't start all of them at once. They are
 * locks on the bytes of one file, which end with their holders.
 */
#pragma once

#include "protocol/home.h"

/* For a machine whose daemon has said nothing: its cores, as far as its memory goes. `job_bytes` may be 0. */
int64_t standby_usual_slots(int64_t job_bytes);
/* Gives a descriptor, or -1. Closing it gives back the slot that was taken through it. */
int standby_open(const struct home *home);
/* Adds one for each holder that it is no use to wait for: one that is stopped, or that we run inside. */
int64_t standby_widen(int fd, int64_t slots);
/* Whether the job may start now, as it also may where locks don't work. It never waits. */
bool standby_take(int fd, int64_t slots);
