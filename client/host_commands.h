/* The commands of the host's compilers, archivers and linkers that a build ran under `exec`. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Whether it compiles, archives or links, and doesn't merely ask the tool something. */
bool host_command_builds(char *const *argv);
/* Has the daemon store the array of commands for the build with that key. */
int host_commands_hand_over(const char *build, const json_t *commands, struct error *err);
