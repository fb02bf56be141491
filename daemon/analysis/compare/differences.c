#include "compare/differences.h"

#include "nvcc/demangle.h"

#include <string.h>

enum { MOST_NAMES = 32 };

char *differences_title(const char *symbol)
{
    if (!symbol || starts_with(symbol, "_GLOBAL__") || strstr(symbol, "__static_initialization_and_destruction") ||
        starts_with(symbol, "__cxx_global_var_init"))
        return xstrdup("the static initialisation");
    AUTO_FREE char *name = demangle_comparable(symbol);
    return demangle_short(name);
}

static void add_name(struct strings *names, const char *name)
{
    if (names->count < MOST_NAMES && !strings_contain(names, name))
        strings_add(names, name);
}

static void add_symbol(struct strings *names, const char *symbol)
{
    AUTO_FREE char *title = names->count < MOST_NAMES ? differences_title(symbol) : NULL;

    if (title)
        add_name(names, title);
}

void differences_name_kernel(struct differences *differences, const char *symbol)
{
    add_symbol(&differences->kernels, symbol);
}

void differences_name_host(struct differences *differences, const char *symbol)
{
    add_symbol(&differences->host, symbol);
}

void differences_note_object(struct differences *differences, size_t object)
{
    VEC_EACH (known, &differences->objects)
        if (*known == object)
            return;
    VEC_PUSH(&differences->objects, object);
}

void differences_add(struct differences *differences, const struct differences *more)
{
    VEC_EACH (name, &more->kernels)
        add_name(&differences->kernels, *name);
    VEC_EACH (name, &more->host)
        add_name(&differences->host, *name);
}

void differences_fini(struct differences *differences)
{
    strings_fini(&differences->kernels);
    strings_fini(&differences->host);
    free(differences->first);
    free(differences->objects.at);
    *differences = (struct differences){0};
}
