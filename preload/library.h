/* Finding the real calls that a caller would have reached without us. */
#pragma once

#include "wrapped.h"

/* How a caller comes by its calls: from `dlsym` with that handle, or with RTLD_DEFAULT also by being linked. */
struct scope {
    void *handle;
    const void *caller;
};

enum { MOST_LIBRARIES = 64 };
/* Filled from the front. */
extern struct library *_Atomic libraries[MOST_LIBRARIES];

/* The call that a symbol stands for, or CALL_COUNT. */
enum call library_call_named(const char *symbol);
/* Whether the function is in one of NVIDIA's shared libraries. */
bool library_is_nvidias(const void *function);
/* What the symbol would mean to the linked code at `caller` if we didn't export it, or NULL. */
void *library_find_linked(const char *symbol, const void *caller);
/* The same in any scope. */
void *library_find(struct scope scope, const char *symbol);
/* The index in `libraries` of the calls that go with `real`, which `symbol` means in the scope; or -1. */
int library_adopt(struct scope scope, const char *symbol, const void *real);
