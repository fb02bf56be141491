#include "insight/renames.h"

#include "base/path.h"
#include "insight/pairing.h"
#include "nvcc/demangle.h"

static size_t count_shared_kernels(const json_t *old, const json_t *new)
{
    json_auto_t *pairs = pairing_kernels(json_object_get(old, "kernels"), json_object_get(new, "kernels"));
    size_t count = 0;

    JSON_EACH (pair, pairs)
        count += !json_is_null(json_array_get(pair, 0)) && !json_is_null(json_array_get(pair, 1));
    return count;
}

json_t *renames_find_compile(const json_t *orphans, const json_t *compile)
{
    json_t *best = NULL;
    size_t highest = 0;

    JSON_EACH (old, orphans) {
        size_t likeness =
            2 * count_shared_kernels(old, compile) +
            equals(path_base(json_get_string(old, "file")), path_base(json_get_string(compile, "file")));

        likeness += likeness && equals(json_get_string(old, "flags"), json_get_string(compile, "flags"));
        if (likeness > highest) {
            highest = likeness;
            best = old;
        }
    }
    return best;
}

/* These two give what a kernel keeps through a change, which the caller frees. */
static char *figures_of(const json_t *kernel)
{
    return xformat("%s %.0f %.0f %.0f", json_get_string(kernel, "arch"), json_get_number(kernel, "registers"),
                   json_get_number(kernel, "spill_count"), json_get_number(kernel, "code_bytes"));
}

static char *plain_name_of(const json_t *kernel)
{
    AUTO_FREE char *name = demangle_plain_name(pairing_kernel_name(kernel));

    return xformat("%s %s", json_get_string(kernel, "arch"), name);
}

static void pair_by(json_t *pairs, char *(*key_of)(const json_t *kernel))
{
    json_auto_t *removed = json_object();

    JSON_EACH (pair, pairs) {
        const json_t *old = json_array_get(pair, 0);
        AUTO_FREE char *key = !json_is_null(old) && json_is_null(json_array_get(pair, 1)) ? key_of(old) : NULL;

        if (key)
            pairing_index_under(removed, key, pair);
    }
    JSON_EACH (pair, pairs) {
        const json_t *new = json_array_get(pair, 1);
        AUTO_FREE char *key = !json_is_null(new) && json_is_null(json_array_get(pair, 0)) ? key_of(new) : NULL;
        json_t *alike = json_object_get(removed, key), *former = json_array_get(alike, 0);

        if (former) {
            json_array_set(pair, 0, json_array_get(former, 0));
            json_array_set(former, 0, json_null());
            json_array_remove(alike, 0);
        }
    }
}

void renames_pair_kernels(json_t *pairs)
{
    pair_by(pairs, figures_of);
    pair_by(pairs, plain_name_of);
}
