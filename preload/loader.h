/* Asking the dynamic loader, past our own dlsym. */
#pragma once

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

typedef void *dlsym_call(void *handle, const char *name);

/* The dlsym that the program would have called without us. Safe before any other library is initialised. */
dlsym_call *loader_dlsym(void);
/* As safe, since it calls nothing that a sanitizer intercepts. */
bool loader_starts_with(const char *string, const char *prefix);
/* The path of the object that holds the address: "" for the program, NULL for none. The loader owns it. */
const char *loader_path_of(const void *address);
bool loader_is_ours(const void *address);
/* Whether this process runs as the user of `exec`, who owns the link by which we were loaded. Another user can't
 * use that one's daemon or history. */
bool loader_is_for_this_user(void);
/* Whether the object that holds the address comes before us in the search for a symbol. */
bool loader_precedes_us(const void *address);
/* What the name means to that object and the libraries that it links; NULL if nothing, or if it means ours. */
void *loader_find_from(const void *address, const char *name);
/* The same for the first loaded object whose file name has the prefix. */
void *loader_find_in_any(const char *prefix, const char *name);
