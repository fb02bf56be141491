/* The names of demangle.h that are for people. */
#include "nvcc/demangle.h"

#include "base/table.h"
#include "nvcc/name_tree.h"

#include <string.h>

/* A name this short keeps its signature. Each leaves room for a number. */
enum { WHOLE_BYTES = 60, FITTING_BYTES = DEMANGLE_SHORT_BYTES - 6 };

static char *without_result(const char *name)
{
    return demangle_unversioned(name + (starts_with(name, "void ") || starts_with(name, "auto ") ? 5 : 0));
}

static char *bare_name(const char *name)
{
    AUTO_FREE char *plain = without_result(name);

    return demangle_without_signature(plain);
}

/* Both ends stay: one names the library, and the other is where names tend to differ. */
static char *clip(const char *name, size_t most_bytes)
{
    size_t length = strlen(name), head = (most_bytes - 3) / 2;

    if (length <= most_bytes)
        return xstrdup(name);
    const char *tail = name + length - head;
    while (head && (name[head] & 0xc0) == 0x80)
        head--;
    while ((*tail & 0xc0) == 0x80)
        tail++;
    return xformat("%.*s...%s", (int)head, name, tail);
}

static char *fold(const char *name)
{
    static const struct {
        int depth;
        size_t argument_bytes;
    } forms[] = {{3, SIZE_MAX}, {2, SIZE_MAX}, {1, SIZE_MAX}, {1, 32}, {1, 20}, {1, 12}, {1, 6}, {0, 0}};
    AUTO_TEXT struct text folded = {0};
    struct name_tree tree;

    if (strlen(name) <= FITTING_BYTES)
        return xstrdup(name);
    name_tree_init(&tree, name);
    for (size_t i = 0; i < COUNT(forms) && (i == 0 || folded.length > FITTING_BYTES); i++) {
        text_fini(&folded);
        name_tree_write(&tree, forms[i].depth, forms[i].argument_bytes, &folded);
    }
    name_tree_fini(&tree);
    return clip(text_string(&folded), FITTING_BYTES);
}

char *demangle_short(const char *name)
{
    AUTO_FREE char *bare = bare_name(name);

    return fold(bare);
}

char *demangle_template(const char *name)
{
    AUTO_FREE char *bare = bare_name(name);
    AUTO_TEXT struct text folded = {0};
    struct name_tree tree;

    name_tree_init(&tree, bare);
    name_tree_write(&tree, 0, 0, &folded);
    name_tree_fini(&tree);
    if (ends_with(folded.data, "<...>"))
        folded.data[folded.length - strlen("<...>")] = '\0';
    return clip(text_string(&folded), FITTING_BYTES);
}

static bool are_distinct(const struct strings *names)
{
    struct table seen = {0};

    VEC_EACH (name, names)
        table_set_index(&seen, *name, strlen(*name), 0);
    bool distinct = seen.count == names->count;
    table_fini(&seen);
    return distinct;
}

static bool all_fit(const struct strings *names, size_t most_bytes)
{
    VEC_EACH (name, names)
        if (strlen(*name) > most_bytes)
            return false;
    return true;
}

static void contrast_names(const struct strings *names, struct strings *shorts)
{
    AUTO_FREE struct name_tree *trees = xcalloc(names->count, sizeof(*trees));
    AUTO_FREE struct text *outs = xcalloc(names->count, sizeof(*outs));

    for (size_t i = 0; i < names->count; i++)
        name_tree_init(&trees[i], names->at[i]);
    for (int contrast = 0; contrast <= CONTRAST_INNERMOST && (!contrast || !all_fit(shorts, FITTING_BYTES));
         contrast++) {
        strings_fini(shorts);
        name_tree_contrast(trees, names->count, (enum name_contrast)contrast, outs);
        for (size_t i = 0; i < names->count; i++)
            strings_add_owned(shorts, text_take(&outs[i]));
    }
    for (size_t i = 0; i < names->count; i++)
        name_tree_fini(&trees[i]);
}

/* `names` are different instantiations or overloads of one template. */
static void shorten_group(const json_t *names, struct strings *shorts)
{
    AUTO_STRINGS struct strings whole = {0}, bare = {0};

    JSON_EACH (name, names) {
        strings_add_owned(&whole, without_result(json_string_value(name)));
        strings_add_owned(&bare, demangle_without_signature(whole.at[name_index]));
    }
    const struct strings *chosen = all_fit(&whole, WHOLE_BYTES) || !are_distinct(&bare) ? &whole : &bare;
    if (all_fit(chosen, FITTING_BYTES))
        strings_add_all(shorts, chosen->at);
    else if (chosen->count == 1)
        strings_add_owned(shorts, fold(chosen->at[0]));
    else
        contrast_names(chosen, shorts);
}

/* Sets `short_key` in each name's entry of `known`. Names that still look alike are numbered. */
static void name_group(const json_t *names, json_t *known, json_t *uses, const char *short_key)
{
    AUTO_STRINGS struct strings shorts = {0};

    shorten_group(names, &shorts);
    JSON_EACH (name, names) {
        AUTO_FREE char *fitted = clip(shorts.at[name_index], FITTING_BYTES);
        int number = (int)json_get_integer(uses, fitted) + 1;

        json_object_set_new(uses, fitted, json_integer(number));
        json_object_set_new(json_object_get(known, json_string_value(name)), short_key,
                            number > 1 ? json_sprintf("%s #%d", fitted, number) : json_string(fitted));
    }
}

void demangle_shorten_all(json_t *objects, const char *key)
{
    json_auto_t *known = json_object(), *groups = json_object(), *uses = json_object();
    AUTO_FREE char *short_key = xformat("short_%s", key);
    const char *template;
    json_t *names;

    JSON_EACH (object, objects) {
        const char *name = json_get_string(object, key);

        if (!name || json_object_get(known, name))
            continue;
        AUTO_FREE char *group = demangle_template(name);
        json_object_set_new(known, name, json_pack("{s:n,s:s}", short_key, "template", group));
        if (!json_object_get(groups, group))
            json_object_set_new(groups, group, json_array());
        json_array_append(json_object_get(groups, group), json_object_get(object, key));
    }
    json_object_foreach (groups, template, names)
        name_group(names, known, uses, short_key);
    JSON_EACH (object, objects)
        if (json_get_string(object, key))
            json_object_update(object, json_object_get(known, json_get_string(object, key)));
}
