#include "store/outdated.h"

#include "base/text.h"
#include "protocol/rpc.h"

#include <string.h>

#define UNCHECKED_KINDS "by_value initialiser"

/* A finding is named after its first edit, so one of several places may hold any kind. */
static bool is_doubtful(const json_t *finding)
{
    const char *patch = json_get_string(json_object_get(finding, "fix"), "patch");

    return json_get_present(json_object_get(finding, "fix"), "patch") &&
           (among(json_get_string(finding, "kind"), UNCHECKED_KINDS) ||
            (json_array_size(json_object_get(finding, "places")) > 1 &&
             (!patch || strchr(patch, '&') || strstr(patch, "static ") || strstr(patch, "this"))));
}

static bool drop_patches(json_t *findings)
{
    bool dropped = false;

    JSON_EACH (finding, findings) {
        if (!is_doubtful(finding))
            continue;
        AUTO_FREE char *said = json_get_bytes(finding, "explanation");
        AUTO_FREE char *explanation =
            xformat("%s An older release stored a patch for this, which is withheld: it may change the results.",
                    said ? said : "");

        json_object_set_new(finding, "explanation", json_of_string(explanation));
        json_object_set_new(finding, "fix", json_null());
        json_object_set_new(finding, "other_fixes", json_array());
        dropped = true;
    }
    return dropped;
}

void outdated_withhold(json_t *search)
{
    json_t *answer = outdated_without_patches(json_object_get(search, "answer"));

    if (answer)
        json_object_set_new(search, "answer", answer);
}

json_t *outdated_without_patches(const json_t *answer)
{
    json_auto_t *copy = json_get_integer(answer, "fix_rules") < RPC_FIX_RULES ? json_deep_copy(answer) : NULL;
    bool in_causes = drop_patches(json_object_get(copy, "causes"));
    bool in_advice = drop_patches(json_object_get(copy, "advice"));

    return in_causes || in_advice ? json_incref(copy) : NULL;
}
