/*
 * The process of one errand: `ptxwatchd --errand NAME`. It reads {"params", "job", "background", "slots"} from the
 * daemon on WORKER_FD, sends progress notifications, and ends with one answer. The end of its input means wind up.
 */
#pragma once

int errand_main(const char *name);
