/* The keeper: the process that owns one job from its admission to its record. See protocol/order.h. */
#pragma once

/* Returns the job's exit status, for an owner that didn't get the record. */
int keeper_main(const char *order_text, char *const *argv);
