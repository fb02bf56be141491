/* The functions that the files of schema/ call, to fill new columns of old rows. */
#pragma once

#include <sqlite3.h>

void functions_register(sqlite3 *db);
