/* Whoever watches the process that makes a call tells its stages by the name of that process. */
#pragma once

/* Any thread may call it. Under the name "nvrtc", the process renames itself "ptxas" when NVRTC gets that far. */
void stage_name_set(const char *name);
