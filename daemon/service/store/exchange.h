/* Moving a history to another database, as JSON Lines. Everything has a key, so importing it twice adds nothing. */
#pragma once

#include "store/store.h"

/* Writes what began at "since" or later, if that is given, to the absolute path "file". Gives the counts. */
store_task exchange_export;
/* Reads "file", checking all of it first, and then adds it in short transactions of its own. Gives the counts. */
store_task exchange_import;
