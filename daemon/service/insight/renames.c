#include "insight/renames.h"

#include "base/path.h"
#include "insight/pairing.h"
#include "nvcc/demangle.h"

/* Kernels are sorted, so equal sets give equal text. The caller frees it. */
static char *kernel_names(const json_t *compile)
{
    struct text names = {0};

    JSON_EACH (kernel, json_object_get(compile, "kernels"))
        text_printf(&names, "%s\n", pairing_kernel_name(kernel));
    return text_take(&names);
}

void renames_add_orphan(json_t *orphans, json_t *compile)
{
    AUTO_FREE char *names = kernel_names(compile);

    if (names[0])
        pairing_index_under(orphans, names, compile);
}

json_t *renames_take_orphan(json_t *orphans, const json_t *compile)
{
    AUTO_FREE char *names = kernel_names(compile);
    const char *base = path_base(json_get_string(compile, "file"));
    json_t *alike = json_object_get(orphans, names);
    size_t best = 0;
    int highest = 0;

    JSON_EACH (old, alike) {
        int likeness = 2 * equals(path_base(json_get_string(old, "file")), base) +
                       equals(json_get_string(old, "flags"), json_get_string(compile, "flags"));

        if (likeness > highest) {
            highest = likeness;
            best = old_index;
        }
    }
    json_t *taken = json_array_get(alike, best);
    json_array_remove(alike, best);
    return taken;
}

/* A renamed kernel keeps its figures, and one with a new signature its plain name. The caller frees both. */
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

static void pair_by(json_t *pairs, char *(*key_of)(const json_t *kernel), size_t most_alike)
{
    json_auto_t *removed = json_object(), *added = json_object();
    const char *key;
    json_t *news;

    JSON_EACH (pair, pairs) {
        const json_t *old = json_array_get(pair, 0), *new = json_array_get(pair, 1);
        AUTO_FREE char *own = json_is_null(old) != json_is_null(new) ? key_of(json_is_null(old) ? new : old) : NULL;

        if (own)
            pairing_index_under(json_is_null(old) ? added : removed, own, pair);
    }
    json_object_foreach (added, key, news) {
        const json_t *olds = json_object_get(removed, key);

        JSON_EACH (former,
                   json_array_size(olds) <= most_alike && json_array_size(news) <= most_alike ? olds : NULL) {
            json_array_set(json_array_get(news, former_index), 0, json_array_get(former, 0));
            json_array_set(former, 0, json_null());
        }
    }
}

void renames_pair_kernels(json_t *pairs)
{
    pair_by(pairs, figures_of, SIZE_MAX);
    pair_by(pairs, plain_name_of, 1); /* Among several instantiations, any choice would be a guess. */
}
