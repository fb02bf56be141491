/* Each kernel's time on the GPU, from CUPTI's activity records. */
#pragma once

#include <stdint.h>

void times_start(void);
/* Has this one launch's time reported as well. */
void times_single_out(uint32_t launch_id);
/* Reports the kernels that have ended, in case the program is killed before it exits. */
void times_report_finished(void);
