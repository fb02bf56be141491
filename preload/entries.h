/* The ways into our stand-ins: by the symbols that we export, and by what our dlsym gives. */
#pragma once

#include "library.h"

/* Our stand-in for `real`, which `symbol` means in the scope; or `real` itself when we have none. */
void *entries_wrap(struct scope scope, const char *symbol, void *real);
/* The reverse for a stand-in that isn't exported; NULL for any other address. */
void *entries_unwrap(const void *address);
