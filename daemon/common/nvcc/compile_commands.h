/* Finding a source's command in the compile_commands.json that CMake, Meson or Bear wrote. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/*
 * Looks in `folder`, in the source's folder and those above it, and in their build folders. Both paths are
 * absolute. Gives {"argv", "cwd"}, or NULL. The search ends at the first file that lists the source or is broken.
 */
json_t *compile_commands_find(const char *source, const char *folder, struct error *err);
/*
 * Every plain command of the file in which compile_commands_find finds `source`, as an array of {"argv", "cwd"}.
 * The array is empty when there is no such file, or it is broken.
 */
json_t *compile_commands_all(const char *source, const char *folder);
/*
 * Adds the words of an entry's "command". Only quotes and backslashes are special, and nothing is expanded. False
 * when a quote is left open, or when the line needs a shell because it joins or redirects commands.
 */
bool compile_commands_split(const char *line, struct strings *argv);
