#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("ptxwatch: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xrealloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *xstrdup(const char *string)
{
    return checked(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
    return checked(strndup(string, length));
}

char *xformat(const char *format, ...)
{
    char *string;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&string, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : string);
}

void free_pointer_at(void *address)
{
    free(*(void **)address);
}

void *vec_make_room(void *at, size_t count, size_t *capacity, size_t element_size)
{
    if (count < *capacity)
        return at;
    *capacity = count ? count * 2 : 8;
    return xrealloc(at, *capacity * element_size);
}
