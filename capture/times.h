/* Each kernel's time on the GPU, from CUPTI's activity records. */
#pragma once

#include <stdint.h>

void times_start(void);
/* Has this one launch's time reported as well. */
void times_single_out(uint32_t launch_id);
