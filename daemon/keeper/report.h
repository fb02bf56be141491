/* A keeper's dealings with the daemon. None of them can fail the job: with no daemon, it runs anyway. */
#pragma once

#include "keeper/watch.h"
#include "protocol/home.h"
#include "protocol/order.h"

/*
 * Waits for the job's turn, and may lower its memory limit to the daemon's pool. `daemon` then holds the slot until
 * it is closed. Returns early when the job is cancelled.
 */
void report_ask_for_slot(struct channel *daemon, const struct home *home, const struct order *order, json_t *record,
                         struct watch *watch);
/* Hands over the record and adds its id to it, or else leaves it in the spool for the next daemon. */
void report_record(struct channel *daemon, const struct home *home, json_t *record);
