/* Printing other people's text: file names and compiler output must not steer a terminal. */
#pragma once

#include "base/mem.h"

#include <stdio.h>

/* Where lines are broken. A line may begin with a short prefix of its own, and still stay within 200. */
enum { TERMINAL_COLUMNS = 180 };

/*
 * As fprintf, in one write, with control characters other than newline and tab shown as \xNN. Long lines are
 * broken, but on a stderr that goes to a log.
 */
void terminal_print(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
/* The same with whole lines, for source, patches and what programs read. */
void terminal_print_unbroken(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
/* One "ptxwatch: …" line on stderr. */
void terminal_complain(const char *format, ...) PRINTF_LIKE(1);
