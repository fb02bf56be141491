/*
 * `ptxwatchd --recorder`: the process that `capture` runs beside the program, and that writes the file.
 *
 * On WORKER_FD it gets {"file", "kernels", "skip", "top", "max_bytes"}, and answers with its {"socket"}. The next
 * message says that the program has ended, and is answered with what was captured. A hang-up writes nothing.
 * With "used", the file is a list of kernels to add to.
 */
#pragma once

/* Returns the exit status. */
int recorder_main(void);
