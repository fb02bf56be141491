#include "insight/moves.h"

#include "insight/pairing.h"
#include "insight/renames.h"

void moves_note_departed(json_t *departed, const json_t *old, const json_t *now)
{
    json_auto_t *pairs = pairing_kernels(json_object_get(old, "kernels"), json_object_get(now, "kernels"));

    renames_pair_kernels(pairs); /* One that stayed under a new name keeps its debt there. */
    JSON_EACH (pair, pairs) {
        if (json_is_null(json_array_get(pair, 0)) || !json_is_null(json_array_get(pair, 1)))
            continue;
        AUTO_FREE char *key = pairing_kernel_key(json_array_get(pair, 0));
        json_auto_t *departure = json_pack("{s:O}", "kernel", json_array_get(pair, 0));

        json_copy_keys(departure, old, "file flags");
        pairing_index_under(departed, key, departure);
    }
}

/* Lends the kernel that left another file, if possible one that was compiled with the same flags; or NULL.
 * No other file can then claim it. */
static json_t *former_self(const json_t *departures, const json_t *compile)
{
    const char *file = json_get_string(compile, "file");
    json_t *found = NULL;

    JSON_EACH (departure, departures)
        if (!equals(json_get_string(departure, "file"), file) &&
            (!json_get_string(departure, "moved_to") || equals(json_get_string(departure, "moved_to"), file)) &&
            (!found || equals(json_get_string(departure, "flags"), json_get_string(compile, "flags"))))
            found = departure;
    if (found)
        json_set_string(found, "moved_to", file);
    return json_object_get(found, "kernel");
}

double moves_pair_kernels(json_t *departed, const json_t *compile, json_t *pairs)
{
    double bytes = 0;

    JSON_EACH (pair, pairs) {
        if (!json_is_null(json_array_get(pair, 0)))
            continue;
        AUTO_FREE char *key = pairing_kernel_key(json_array_get(pair, 1));
        json_t *former = former_self(json_object_get(departed, key), compile);

        if (former)
            json_array_set(pair, 0, former);
        bytes += json_get_number(former, "code_bytes");
    }
    return bytes;
}
