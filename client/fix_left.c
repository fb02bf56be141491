#include "fix_left.h"

#include "protocol/change_text.h"
#include "render.h"

/* Takes the entry. The same saving may have been seen before an earlier commit. */
static void add(json_t *left, json_t *entry)
{
    for (size_t i = json_array_size(left); i-- > 0;)
        if (json_equal(json_object_get(json_array_get(left, i), "summary"), json_object_get(entry, "summary")))
            json_array_remove(left, i);
    json_array_append_new(left, entry);
}

void fix_left_add(json_t *left, const json_t *advice, const char *reason)
{
    json_t *entry = json_pack("{s:o,s:O?,s:O}", "reason", json_of_string(reason), "change",
                              change_text_choose(advice), "saves_cpu_s", json_object_get(advice, "alone_cpu_s"));

    json_copy_keys(entry, advice, "kind summary places");
    add(left, entry);
}

bool fix_left_unless_proven(json_t *left, const json_t *advice)
{
    const json_t *change = change_text_choose(advice), *on_gpu = json_get_present(change, "verify");

    if (json_get_bool(change, "same_code") || json_get_bool(on_gpu, "passed"))
        return true;
    AUTO_FREE char *reason =
        on_gpu ? json_get_bytes(on_gpu, "summary")
        : json_get_bool(advice, "needs_launch")
            ? xstrdup(
                  "it changes how kernels are optimised. To have it run on the GPU and made, record your program "
                  "with `ptxwatch capture`, and give that file to --launch")
            : xformat("it is for a person to make. %s",
                      render_text(change ? change : advice, change ? "check_first" : "explanation"));
    fix_left_add(left, advice, reason);
    return false;
}

void fix_left_add_listed(json_t *left, const json_t *answer)
{
    JSON_EACH (listed, json_object_get(answer, "left")) {
        json_t *entry = json_copy(listed);

        json_object_set_new(entry, "change", json_null());
        add(left, entry);
    }
}

void fix_left_forget_headers(json_t *left)
{
    for (size_t i = json_array_size(left); i-- > 0;)
        if (equals(json_get_string(json_array_get(left, i), "kind"), "include") &&
            !json_get_present(json_array_get(left, i), "change"))
            json_array_remove(left, i);
}
