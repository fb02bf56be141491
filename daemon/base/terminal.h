/* Printing other people's text: file names and compiler output must not steer a terminal. */
#pragma once

#include "base/mem.h"

#include <stdio.h>

/* As fprintf, in one write, with control characters other than newline and tab shown as \xNN. */
void terminal_print(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
/* One "ptxwatch: …" line on stderr. */
void terminal_complain(const char *format, ...) PRINTF_LIKE(1);
