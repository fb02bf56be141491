/* The keeper: the process that owns one job from its admission to its record. See protocol/order.h. */
#pragma once

/* Returns the process's exit status, which says nothing about the job. */
int keeper_main(const char *order_text, char *const *argv);
