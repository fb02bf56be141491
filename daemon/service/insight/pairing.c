#include "insight/pairing.h"

#include "base/table.h"

#include <string.h>

/* The compiles of one file that have a flag, by their positions. */
typedef VEC(size_t) holder_list;

/* The compiles of one file. Their flags are only split once some compile has no exact match. */
struct variants {
    json_t *compiles, *by_flags;
    struct table by_word; /* indexes into `holders` */
    VEC(holder_list) holders;
    VEC(long) word_counts;
};

struct pairing_index {
    struct table by_file; /* indexes into `files` */
    VEC(struct variants) files;
};

void pairing_index_under(json_t *index, const char *key, json_t *item)
{
    if (!json_object_get(index, key))
        json_object_set_new(index, key, json_array());
    json_array_append(json_object_get(index, key), item);
}

static const char *flags_of(const json_t *compile)
{
    return json_get_string(compile, "flags") ? json_get_string(compile, "flags") : "";
}

static struct variants *variants_of(const struct pairing_index *index, const json_t *compile)
{
    const char *file = json_get_string(compile, "file");
    int position = file ? table_get_index(&index->by_file, file, strlen(file)) : -1;

    return position < 0 ? NULL : &index->files.at[position];
}

struct pairing_index *pairing_index_new(const json_t *compiles)
{
    struct pairing_index *index = xcalloc(1, sizeof(*index));

    JSON_EACH (compile, compiles) {
        const char *file = json_get_string(compile, "file");

        if (!file)
            continue;
        struct variants *variants = variants_of(index, compile);
        if (!variants) {
            table_set_index(&index->by_file, file, strlen(file), (int)index->files.count);
            VEC_PUSH(&index->files, {.compiles = json_array(), .by_flags = json_object()});
            variants = &index->files.at[index->files.count - 1];
        }
        json_array_append(variants->compiles, compile);
        pairing_index_under(variants->by_flags, flags_of(compile), compile);
    }
    return index;
}

void pairing_index_free_at(struct pairing_index **index)
{
    VEC_EACH (variants, &(*index)->files) {
        json_decref(variants->compiles);
        json_decref(variants->by_flags);
        table_fini(&variants->by_word);
        VEC_EACH (holders, &variants->holders)
            free(holders->at);
        free(variants->holders.at);
        free(variants->word_counts.at);
    }
    free((*index)->files.at);
    table_fini(&(*index)->by_file);
    free(*index);
}

/* A new object, with each word as a key. */
static json_t *word_set(const char *flags)
{
    AUTO_STRINGS struct strings words = {0};
    json_t *set = json_object();

    strings_add_shell_words(&words, flags);
    VEC_EACH (word, &words)
        json_object_set_new_nocheck(set, *word, json_true());
    return set;
}

json_t *pairing_extra_flags(const char *flags, const char *others)
{
    AUTO_STRINGS struct strings words = {0};
    json_auto_t *other_words = word_set(others ? others : "");
    json_t *extra = json_array();

    strings_add_shell_words(&words, flags ? flags : "");
    VEC_EACH (word, &words)
        if (!json_object_get(other_words, *word))
            json_array_append_new(extra, json_of_string(*word));
    return extra;
}

static void index_words(struct variants *variants)
{
    const char *word;
    json_t *unused;

    JSON_EACH (compile, variants->compiles) {
        json_auto_t *words = word_set(flags_of(compile));

        VEC_PUSH(&variants->word_counts, (long)json_object_size(words));
        json_object_foreach (words, word, unused) {
            int position = table_get_index(&variants->by_word, word, strlen(word));

            if (position < 0) {
                position = (int)variants->holders.count;
                table_set_index(&variants->by_word, word, strlen(word), position);
                VEC_PUSH(&variants->holders, {0});
            }
            VEC_PUSH(&variants->holders.at[position], compile_index);
        }
    }
}

/* The first compile whose flags differ from `flags` in the fewest words. A word that all of them have is skipped.
 */
static json_t *nearest_variant(struct variants *variants, const char *flags)
{
    size_t count = json_array_size(variants->compiles), nearest = 0;
    AUTO_FREE long *shared = xcalloc(count, sizeof(*shared));
    json_auto_t *words = word_set(flags);
    const char *word;
    json_t *unused;

    if (!variants->word_counts.count)
        index_words(variants);
    json_object_foreach (words, word, unused) {
        int position = table_get_index(&variants->by_word, word, strlen(word));

        if (position >= 0 && variants->holders.at[position].count < count)
            VEC_EACH (holder, &variants->holders.at[position])
                shared[*holder]++;
    }
    for (size_t i = 1; i < variants->word_counts.count; i++)
        if (variants->word_counts.at[i] - 2 * shared[i] < variants->word_counts.at[nearest] - 2 * shared[nearest])
            nearest = i;
    return json_array_get(variants->compiles, nearest);
}

bool pairing_has_file(const struct pairing_index *index, const json_t *compile)
{
    return variants_of(index, compile);
}

json_t *pairing_same_compiles(const struct pairing_index *index, const json_t *compile)
{
    const struct variants *variants = variants_of(index, compile);

    return variants ? json_object_get(variants->by_flags, flags_of(compile)) : NULL;
}

json_t *pairing_find_compile(struct pairing_index *index, const json_t *compile)
{
    struct variants *variants = variants_of(index, compile);
    const json_t *same = pairing_same_compiles(index, compile);

    if (same)
        return json_array_get(same, json_array_size(same) - 1);
    return variants ? nearest_variant(variants, flags_of(compile)) : NULL;
}

const char *pairing_kernel_name(const json_t *kernel)
{
    const char *name = json_get_string(kernel, json_object_get(kernel, "kernel") ? "kernel" : "name");

    return name ? name : "";
}

char *pairing_kernel_key(const json_t *kernel)
{
    const char *arch = json_get_string(kernel, "arch");

    return xformat("%s %s", arch ? arch : "", pairing_kernel_name(kernel));
}

json_t *pairing_kernels(const json_t *old_kernels, const json_t *new_kernels)
{
    json_auto_t *unpaired = json_object();
    json_t *pairs = json_array(), *namesakes;
    const char *name;

    JSON_EACH (kernel, old_kernels) {
        AUTO_FREE char *key = pairing_kernel_key(kernel);

        pairing_index_under(unpaired, key, kernel);
    }
    JSON_EACH (kernel, new_kernels) {
        AUTO_FREE char *key = pairing_kernel_key(kernel);

        namesakes = json_object_get(unpaired, key);
        json_array_append_new(pairs, json_pack("[O?,O]", json_array_get(namesakes, 0), kernel));
        json_array_remove(namesakes, 0);
    }
    json_object_foreach (unpaired, name, namesakes)
        JSON_EACH (kernel, namesakes)
            json_array_append_new(pairs, json_pack("[O,n]", kernel));
    return pairs;
}
