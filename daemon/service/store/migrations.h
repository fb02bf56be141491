/* The files of schema/ in order, built into the program. Number N takes the format from version N - 1 to N. */
#pragma once

/* Ends in NULL. */
extern const char *const migrations[];
