/* Asking the dynamic loader, past our own dlsym. */
#pragma once

#define EXPORTED __attribute__((visibility("default")))

typedef void *dlsym_call(void *handle, const char *name);

/* The dlsym that the program would have called without us. Safe before any other library is initialised. */
dlsym_call *loader_dlsym(void);
