/* A user's library that wraps the call WRAPPED. It fetches the real one from the handle FROM. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#define QUOTE(name) #name
#define NAME(name) QUOTE(name)

/* No call has more than six arguments, and all go in registers. */
int WRAPPED(void *a, void *b, void *c, void *d, void *e, void *f)
{
    int (*real)(void *, void *, void *, void *, void *, void *) = dlsym(FROM, NAME(WRAPPED));
    int status = real(a, b, c, d, e, f);

    printf("%s gave %d\n", NAME(WRAPPED), status);
    return status;
}
