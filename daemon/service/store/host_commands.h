/* The commands of the host's compilers, archivers and linkers that builds ran under `exec`. All are store_tasks. */
#pragma once

#include "store/store.h"

/*
 * Stores "commands", each with "started_at", "cwd" and "argv", for the build with that "key" on "host". Several
 * runs of `exec` may be one build, and a command then replaces its like from before "since". It belongs in a
 * transaction.
 */
store_task host_commands_add;
/* Those of the build "id", as {"cwd", "argv"} in the order of their starts. Mask them before they are shown. */
store_task host_commands_of_build;
