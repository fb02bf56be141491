/* Our own SQL functions. The files of schema/ call them to fill new columns of old rows. No view may, since other
 * programs read those. */
#pragma once

#include <sqlite3.h>

void functions_register(sqlite3 *db);
