/* Leaving a note for `exec`, which reads them all when its command has ended. launch_wire.h has the format. */
#pragma once

#include "protocol/launch_wire.h"

#include <stdio.h>

/* A note is put together in memory, so that it is appended in one piece. */
struct note {
    FILE *stream;
    char *bytes;
    size_t length;
};

/* False when there is no memory for it. */
bool note_begin(struct note *note, enum launch_field kind, const char *value);
void note_add(struct note *note, enum launch_field kind, const char *value);
/* Appends it to the file at `path`, and frees it. A note that can't be written is lost, and nothing else happens.
 */
void note_finish(struct note *note, const char *path);
