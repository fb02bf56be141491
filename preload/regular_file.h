/* Reading a file that the program itself is about to read. */
#pragma once

#include <stddef.h>

/* Its bytes and a NUL, which the caller frees. NULL for anything else, such as a pipe that would lose them to us.
 */
char *regular_file_read(const char *path, size_t *length);
