/* The ways into our stand-ins: by the symbols that we export, and by what our dlsym gives. */
#pragma once

#include "wrapped.h"

/* The call that a symbol stands for, or CALL_COUNT. */
enum call entries_call_named(const char *name);
/* What the name would have meant to the code at `caller` if we didn't export it, or NULL. */
void *entries_find_real(const char *name, const void *caller);
/* Our stand-in for that very function, or the function itself when we have none. */
void *entries_wrap(enum call call, void *real);
