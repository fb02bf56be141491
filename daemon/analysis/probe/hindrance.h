/* Telling a compile that the compiler refused from one that the machine didn't let finish. */
#pragma once

#include "base/json.h"

/*
 * A clause such as "the disk was full" for a probe that says nothing about its sources, or else NULL. `record` is
 * its keeper's, or NULL if that left none, and `folder` is where it wrote.
 */
const char *hindrance_find(const json_t *record, const char *messages, const char *folder);
