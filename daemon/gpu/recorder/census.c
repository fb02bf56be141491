#include "recorder/census.h"

#include "device/signature.h"

#include <string.h>

struct census_kernel *census_enter(struct census *census, const char *symbol, size_t length)
{
    struct census_kernel *kernel = table_get(&census->by_symbol, symbol, length);

    if (kernel)
        return kernel;
    kernel = xcalloc(1, sizeof(*kernel));
    kernel->symbol = xstrndup(symbol, length);
    kernel->is_chosen = !census->names->count;
    VEC_EACH (name, census->names)
        kernel->is_chosen |= signature_matches_part(kernel->symbol, *name);
    table_set(&census->by_symbol, symbol, length, kernel);
    VEC_PUSH(&census->kernels, kernel);
    return kernel;
}

void census_narrow_choice(struct census *census)
{
    VEC_EACH (kernel, &census->kernels)
        (*kernel)->is_chosen = !census->names->count;
    VEC_EACH (name, census->names) {
        bool is_whole = false;

        VEC_EACH (kernel, &census->kernels)
            is_whole |= signature_matches((*kernel)->symbol, *name);
        VEC_EACH (kernel, &census->kernels)
            (*kernel)->is_chosen |=
                (is_whole ? signature_matches : signature_matches_part)((*kernel)->symbol, *name);
    }
}

static int by_cost(const void *left, const void *right)
{
    const struct census_kernel *a = *(struct census_kernel *const *)left,
                               *b = *(struct census_kernel *const *)right;

    if (a->nanoseconds != b->nanoseconds)
        return a->nanoseconds > b->nanoseconds ? -1 : 1;
    return strcmp(a->symbol, b->symbol);
}

uint64_t census_sort(struct census *census)
{
    uint64_t nanoseconds = 0;

    VEC_SORT(&census->kernels, by_cost);
    VEC_EACH (kernel, &census->kernels)
        nanoseconds += (*kernel)->nanoseconds;
    return nanoseconds;
}

void census_fini(struct census *census)
{
    VEC_EACH (kernel, &census->kernels) {
        free((*kernel)->symbol);
        free((*kernel)->trouble);
        json_decref((*kernel)->launch);
        free(*kernel);
    }
    free(census->kernels.at);
    table_fini(&census->by_symbol);
    free(census->trouble);
}
