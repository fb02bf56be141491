#include "probe/mirror.h"

#include "base/files.h"
#include "base/path.h"
#include "nvcc/snapshot.h"

#include <string.h>

static int write_source(const struct mirror *mirror, const struct source *source, const edit_list *edits,
                        struct error *err)
{
    AUTO_FREE char *tree = xformat("%s/tree/", mirror->folder);
    AUTO_FREE char *path = xformat("%s%s", tree, source->path + 1);
    AUTO_FREE char *folder = path_folder(path);
    AUTO_TEXT struct text content = {0}, copy = {0};

    edits_apply(edits, source, 0, source->length, &content);
    snapshot_add_copy(&copy, source->file, &content, "/", tree);
    return files_make_folders(folder, 0777, err) < 0 ? err->code : files_write(path, copy.data, copy.length, err);
}

int mirror_update(struct mirror *mirror, const struct program *program, const edit_list *edits, struct error *err)
{
    AUTO_FREE char *out = xformat("%s/out", mirror->folder);

    files_remove_tree(out);
    if (files_make_folders(out, 0777, err) < 0)
        return err->code;
    if (!mirror->is_filled)
        VEC_EACH (source, &program->sources)
            VEC_PUSH(&mirror->edited, *source);
    VEC_EACH (source, &mirror->edited)
        if (write_source(mirror, *source, edits, err) < 0)
            return err->code;
    mirror->is_filled = true;
    mirror->edited.count = 0;
    VEC_EACH (edit, edits) {
        if (edit > edits->at && edit[-1].source == edit->source)
            continue;
        VEC_PUSH(&mirror->edited, edit->source);
        if (write_source(mirror, edit->source, edits, err) < 0)
            return err->code;
    }
    return 0;
}

void mirror_clear(struct mirror *mirror)
{
    files_remove_tree(mirror->folder);
    mirror->is_filled = false;
    mirror->edited.count = 0;
}

/* Between quotes each tool escapes unusual bytes in its own way,
 * so only what follows the last of them is certain. */
static const char *plain_tail(const char *path)
{
    const char *tail = path + strlen(path);

    while (tail > path && tail[-1] >= ' ' && tail[-1] <= '~' && !strchr("\"\\", tail[-1]))
        tail--;
    return tail;
}

void mirror_restore_paths(const struct mirror *mirror, struct text *output)
{
    AUTO_FREE char *prefix = xformat("%s/tree", mirror->folder);
    struct text restored = {0};
    const char *at = text_string(output), *end = at + output->length, *tail = plain_tail(prefix);
    size_t head = (size_t)(tail - prefix);

    for (const char *found; (found = memmem(at, (size_t)(end - at), tail, strlen(tail)));
         at = found + strlen(tail)) {
        bool is_plain = (size_t)(found - at) >= head && memcmp(found - head, prefix, head) == 0;
        const char *quote = is_plain ? NULL : memrchr(at, '"', (size_t)(found - at));

        text_add(&restored, at, (size_t)((is_plain ? found - head : quote ? quote + 1 : found) - at));
    }
    text_add(&restored, at, (size_t)(end - at));
    text_fini(output);
    *output = restored;
}

void mirror_fini(struct mirror *mirror)
{
    free(mirror->folder);
    free(mirror->edited.at);
}
