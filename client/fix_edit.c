#include "fix_edit.h"

#include "base/path.h"
#include "build_edit.h"
#include "fix_build_files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Its target, or the program or library that it goes into, or else its first source. The caller frees the name. */
static char *name_unity(const json_t *unit, const char *first, const struct fix_build *before)
{
    AUTO_FREE char *target = build_edit_name_cmake_target(fix_build_find(before, first));
    AUTO_STRINGS struct strings products = {0};
    const char *name = path_base(first);

    json_to_strings(json_object_get(unit, "products"), &products);
    VEC_EACH (product, &products)
        name = ends_with(*product, ".o") ? name : path_base(*product);
    name = target ? target : name;
    name += starts_with(name, "lib") && (strstr(name, ".so") || ends_with(name, ".a")) ? strlen("lib") : 0;
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
    return length ? xstrndup(name, length) : xstrdup("part");
}

/* In a folder of its own, a pattern such as *.cu in another target or build system doesn't pick it up. */
static char *place_unity(const json_t *unit, const char *first, size_t number, const struct fix_build *before)
{
    AUTO_FREE char *folder = path_folder(first), *name = name_unity(unit, first, before);

    for (;; number++) {
        AUTO_FREE char *path = xformat("%s/unity/%s_%zu.cu", folder, name, number);

        if (access(path, F_OK) != 0)
            return xstrdup(path);
    }
}

/* The caller frees it. NULL if the checkout has none, as when the build generates its Makefile. */
static char *find_build_file(const struct fix_checkout *checkout, const json_t *job, char *const *command)
{
    AUTO_FREE char *list = build_edit_find_cmake_list(job),
                   *path = list ? xstrdup(list) : build_edit_find_makefile(job, command);

    return path && fix_checkout_tracks(checkout, path) ? xstrdup(path) : NULL;
}

bool fix_edit_knows_build(const struct fix_checkout *checkout, const struct fix_build *build, char *const *command)
{
    json_auto_t *by_folder = json_object();
    const char *folder;
    json_t *example;

    JSON_EACH (job, build->jobs)
        if (json_get_present(job, "source") && json_get_string(job, "cwd"))
            json_object_set(by_folder, json_get_string(job, "cwd"), job);
    json_object_foreach (by_folder, folder, example) {
        AUTO_FREE char *path = find_build_file(checkout, example, command);

        if (path)
            return true;
    }
    return false;
}

/* Each build file gets the edit for its own sources. */
static int edit_build(struct fix_checkout *checkout, struct build_edit edit, const json_t *sources,
                      const struct fix_build *before, struct error *err)
{
    AUTO_STRINGS struct strings files = {0};
    json_auto_t *groups = json_array();

    JSON_EACH (source, sources) {
        AUTO_FREE char *path = json_bytes(source);
        const json_t *job = fix_build_find(before, path);
        AUTO_FREE char *file = job ? find_build_file(checkout, job, edit.build) : NULL;
        size_t group = 0;

        if (!file)
            return error_set(
                err, -ENOENT,
                "no CMakeLists.txt or Makefile of this checkout compiles %s, so its build can't be edited",
                path_base(path));
        while (group < files.count && !equals(files.at[group], file))
            group++;
        if (group == files.count) {
            strings_add(&files, file);
            json_array_append_new(groups, json_array());
        }
        json_array_append(json_array_get(groups, group), (json_t *)job);
    }
    VEC_EACH (file, &files) {
        edit.products = &before->products;
        edit.jobs = json_array_get(groups, (size_t)(file - files.at));
        if ((ends_with(*file, ".txt") ? build_edit_cmake : build_edit_make)(checkout, *file, &edit, err) < 0)
            return err->code;
    }
    return 0;
}

static int merge(struct fix_checkout *checkout, json_t *unit, size_t number, const struct fix_build *before,
                 char *const *build, struct error *err)
{
    const json_t *sources = json_object_get(unit, "sources");
    AUTO_FREE char *first = json_bytes(json_array_get(sources, 0)),
                   *unity = place_unity(unit, first, number, before), *beside = json_get_bytes(unit, "text");
    AUTO_TEXT struct text text = {0};

    json_set_string(unit, "placed", unity);
    text_add_replacing(&text, beside, "#include \"", "#include \"../");
    if (fix_checkout_create(checkout, unity, text.data, first, err) < 0)
        return err->code;
    return edit_build(checkout, (struct build_edit){.unity = unity, .build = build}, sources, before, err);
}

bool fix_edit_hands_over(const json_t *change, const struct fix_build *before)
{
    AUTO_FREE char *first = json_bytes(json_array_get(json_object_get(change, "sources"), 0));
    AUTO_FREE char *list = first ? build_edit_find_cmake_list(fix_build_find(before, first)) : NULL;

    return list && equals(json_string_value(json_array_get(json_object_get(change, "flags"), 0)), "-x");
}

int fix_edit_make(struct fix_checkout *checkout, json_t *change, const struct fix_build *before, char *const *build,
                  struct error *err)
{
    AUTO_FREE char *patch = json_get_bytes(change, json_get_present(change, "units") ? "preparation" : "patch");
    AUTO_FREE char *folder = json_get_bytes(change, "patch_dir");
    AUTO_STRINGS struct strings flags = {0};

    bool hands_over = fix_edit_hands_over(change, before);
    if (json_array_size(json_object_get(change, "remove_flags")) && !hands_over)
        return error_set(err, -ENOTSUP, "an option would have to go from their commands, which takes a person");
    if (hands_over && fix_build_files_check_languages(checkout, err) < 0)
        return err->code;
    if (patch && fix_checkout_apply(checkout, patch, folder, err) < 0)
        return err->code;
    JSON_EACH (unit, json_object_get(change, "units"))
        if (merge(checkout, unit, unit_index + 1, before, build, err) < 0)
            return err->code;
    json_auto_t *split = json_pack("[O?]", json_object_get(change, "split_source"));
    JSON_EACH (source, json_object_get(change, "new_sources")) {
        AUTO_FREE char *part = json_bytes(source);

        if (edit_build(checkout, (struct build_edit){.part = part, .build = build}, split, before, err) < 0)
            return err->code;
    }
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

static bool has_flag(const struct fix_build *build, const char *word)
{
    JSON_EACH (job, build->jobs)
        if (json_get_string(job, "flags") && strstr(json_get_string(job, "flags"), word))
            return true;
    return false;
}

/* But for a definition that each build gives a new value in all its files, such as the commit's hash. */
static bool have_same_flags(const json_t *old_job, const json_t *new_job, const struct fix_build *before,
                            const struct fix_build *after)
{
    AUTO_STRINGS struct strings old = {0}, new = {0};

    if (!json_get_string(old_job, "flags") || !json_get_string(new_job, "flags"))
        return false;
    strings_add_split(&old, json_get_string(old_job, "flags"), ' ');
    strings_add_split(&new, json_get_string(new_job, "flags"), ' ');
    for (size_t i = 0; i < old.count && old.count == new.count; i++) {
        bool is_same_macro =
            strstr(old.at[i], "-D") && strncmp(old.at[i], new.at[i], strcspn(old.at[i], "=") + 1) == 0;

        if (!equals(old.at[i], new.at[i]) &&
            (!is_same_macro || has_flag(after, old.at[i]) || has_flag(before, new.at[i])))
            return false;
    }
    return old.count == new.count;
}

static int check_new_source(const json_t *new, const json_t *model, const struct fix_build *before,
                            const struct fix_build *after, struct error *err)
{
    AUTO_FREE char *path = json_bytes(new), *old = json_bytes(model);

    return have_same_flags(fix_build_find(before, old), fix_build_find(after, path), before, after)
               ? 0
               : error_set(err, -EINVAL, "the build didn't then compile %s as it did %s", path_base(path),
                           path_base(old));
}

int fix_edit_check(const json_t *change, const struct fix_build *before, const struct fix_build *after,
                   struct error *err)
{
    AUTO_STRINGS struct strings gone = {0};
    bool hands_over = fix_edit_hands_over(change, before);

    if (hands_over)
        json_to_strings(json_object_get(change, "sources"), &gone);
    JSON_EACH (unit, json_object_get(change, "units")) {
        const json_t *members = json_object_get(unit, "sources");

        json_to_strings(members, &gone);
        if (check_new_source(json_object_get(unit, "placed"), json_array_get(members, 0), before, after, err) < 0)
            return err->code;
    }
    JSON_EACH (part, json_object_get(change, "new_sources"))
        if (check_new_source(part, json_object_get(change, "split_source"), before, after, err) < 0)
            return err->code;
    JSON_EACH (job, before->jobs) {
        AUTO_FREE char *source = json_get_bytes(job, "source");
        bool is_gone = source && strings_contain(&gone, source);

        /* A build system's own checks of the compiler come and go with their files. */
        if (source && access(source, F_OK) == 0 && !strstr(source, "/CMakeFiles/") &&
            is_gone != !fix_build_find(after, source))
            return error_set(err, -EINVAL, "the build then %s %s",
                             is_gone ? "still compiled" : "no longer compiled", path_base(source));
    }
    return hands_over ? 0 : check_flags(change, after, err);
}
