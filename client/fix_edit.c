#include "fix_edit.h"

#include "base/path.h"
#include "build_edit.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* In a folder of its own, a pattern such as *.cu in another target or build system doesn't pick it up. */
static char *place_unity(const json_t *unit)
{
    AUTO_FREE char *first = json_bytes(json_array_get(json_object_get(unit, "sources"), 0)),
                   *folder = path_folder(first);

    return xformat("%s/unity/%s", folder, path_base(first));
}

static int edit_build(struct fix_checkout *checkout, struct build_edit edit, const json_t *sources,
                      const struct fix_build *before, struct error *err)
{
    AUTO_STRINGS struct strings paths = {0};
    json_auto_t *jobs = json_array();

    json_to_strings(sources, &paths);
    VEC_EACH (path, &paths)
        if (json_array_append(jobs, (json_t *)fix_build_find(before, *path)) < 0)
            return error_set(err, -ENOENT, "the history no longer has the compile of %s", *path);
    edit.jobs = jobs;
    return (build_edit_is_for_cmake(&edit) ? build_edit_cmake : build_edit_make)(checkout, &edit, err);
}

static int merge(struct fix_checkout *checkout, const json_t *unit, const struct fix_build *before,
                 char *const *build, struct error *err)
{
    const json_t *sources = json_object_get(unit, "sources");
    AUTO_FREE char *unity = place_unity(unit), *beside = json_get_bytes(unit, "text"),
                   *first = json_bytes(json_array_get(sources, 0));
    AUTO_TEXT struct text text = {0};

    text_add_replacing(&text, beside, "#include \"", "#include \"../");
    if (fix_checkout_create(checkout, unity, text.data, first, err) < 0)
        return err->code;
    return edit_build(checkout, (struct build_edit){.unity = unity, .build = build}, sources, before, err);
}

/* `ar` would keep the old members beside the new one. */
static void remove_archives(const struct fix_checkout *checkout, const json_t *units)
{
    AUTO_STRINGS struct strings products = {0};

    JSON_EACH (unit, units)
        json_to_strings(json_object_get(unit, "products"), &products);
    VEC_EACH (product, &products)
        if (ends_with(*product, ".a") && !fix_checkout_tracks(checkout, *product))
            unlink(*product);
}

int fix_edit_make(struct fix_checkout *checkout, const json_t *change, const struct fix_build *before,
                  char *const *build, struct error *err)
{
    AUTO_FREE char *patch = json_get_bytes(change, json_get_present(change, "units") ? "preparation" : "patch");
    AUTO_FREE char *folder = json_get_bytes(change, "patch_dir");
    AUTO_STRINGS struct strings flags = {0};

    if (json_array_size(json_object_get(change, "remove_flags")))
        return error_set(err, -ENOTSUP, "an option would have to go that the build system adds itself");
    if (patch && fix_checkout_apply(checkout, patch, folder, err) < 0)
        return err->code;
    JSON_EACH (unit, json_object_get(change, "units"))
        if (merge(checkout, unit, before, build, err) < 0)
            return err->code;
    remove_archives(checkout, json_object_get(change, "units"));
    json_to_strings(json_object_get(change, "flags"), &flags);
    return flags.count ? edit_build(checkout, (struct build_edit){.flags = &flags, .build = build},
                                    json_object_get(change, "sources"), before, err)
                       : 0;
}

static int check_flags(const json_t *change, const struct fix_build *after, struct error *err)
{
    AUTO_STRINGS struct strings sources = {0}, flags = {0};

    json_to_strings(json_object_get(change, "sources"), &sources);
    json_to_strings(json_object_get(change, "flags"), &flags);
    VEC_EACH (source, &sources) {
        AUTO_STRINGS struct strings argv = {0};

        json_to_strings(json_object_get(fix_build_find(after, *source), "argv"), &argv);
        VEC_EACH (flag, &flags)
            if (!strings_contain(&argv, *flag))
                return error_set(err, -EINVAL, "the build didn't then give %s to %s", *flag, path_base(*source));
    }
    return 0;
}

/* Appends the members to `merged`. */
static int check_unit(const json_t *unit, const struct fix_build *before, const struct fix_build *after,
                      struct strings *merged, struct error *err)
{
    AUTO_FREE char *unity = place_unity(unit),
                   *first = json_bytes(json_array_get(json_object_get(unit, "sources"), 0));

    json_to_strings(json_object_get(unit, "sources"), merged);
    if (!equals(json_get_string(fix_build_find(after, unity), "flags"),
                json_get_string(fix_build_find(before, first), "flags")))
        return error_set(err, -EINVAL, "the build didn't then compile unity/%s as it did %s", path_base(unity),
                         path_base(first));
    return 0;
}

int fix_edit_check(const json_t *change, const struct fix_build *before, const struct fix_build *after,
                   struct error *err)
{
    AUTO_STRINGS struct strings merged = {0};

    JSON_EACH (unit, json_object_get(change, "units"))
        if (check_unit(unit, before, after, &merged, err) < 0)
            return err->code;
    JSON_EACH (job, before->jobs) {
        AUTO_FREE char *source = json_get_bytes(job, "source");
        bool is_merged = source && strings_contain(&merged, source);

        /* A build system's own checks of the compiler come and go with their files. */
        if (source && access(source, F_OK) == 0 && !strstr(source, "/CMakeFiles/") &&
            is_merged != !fix_build_find(after, source))
            return error_set(err, -EINVAL, "the build then %s %s",
                             is_merged ? "still compiled" : "no longer compiled", path_base(source));
    }
    return check_flags(change, after, err);
}
