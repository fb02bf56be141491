/* Finding a source's command in the compile_commands.json that CMake, Meson or Bear wrote. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/*
 * Looks in `folder`, in the source's folder and those above it, and in their build folders. Both paths are
 * absolute. Gives {"argv", "cwd"}, or NULL.
 */
json_t *compile_commands_find(const char *source, const char *folder, struct error *err);
