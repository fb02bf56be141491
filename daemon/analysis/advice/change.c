#include "advice/change.h"

#include "nvcc/snapshot.h"
#include "source/program.h"

#include <stdio.h>
#include <string.h>

static struct digest version_of(const struct source *source)
{
    return blobs_digest(text_string(&source->file->content), source->file->content.length);
}

/* Takes the edit's strings. */
static void add(struct change *change, struct file_edit edit)
{
    VEC_EACH (known, &change->edits) {
        if (known->offset == edit.offset && known->length == edit.length && equals(known->path, edit.path) &&
            equals(known->text, edit.text)) {
            free(edit.path);
            free(edit.text);
            return;
        }
    }
    VEC_PUSH(&change->edits, edit);
}

void change_add_edits(struct change *change, const edit_list *edits)
{
    json_auto_t *json = change_edits_json(edits);

    change_read_edits(change, json);
}

void change_add_change(struct change *change, const struct change *more)
{
    VEC_EACH (edit, &more->edits)
        add(change, (struct file_edit){xstrdup(edit->path), xstrdup(edit->text), edit->version, edit->offset,
                                       edit->length});
}

json_t *change_edits_json(const edit_list *edits)
{
    json_t *list = json_array();

    VEC_EACH (edit, edits)
        json_array_append_new(list,
                              json_pack("{s:o,s:o,s:s,s:I,s:I}", "path", json_of_string(edit->source->path), "text",
                                        json_of_string(edit->text), "version", version_of(edit->source).hex,
                                        "offset", (json_int_t)edit->offset, "length", (json_int_t)edit->length));
    return list;
}

void change_read_edits(struct change *change, const json_t *json)
{
    JSON_EACH (entry, json) {
        struct file_edit edit = {.path = json_get_bytes(entry, "path"),
                                 .text = json_get_bytes(entry, "text"),
                                 .offset = (uint32_t)json_get_integer(entry, "offset"),
                                 .length = (uint32_t)json_get_integer(entry, "length")};

        snprintf(edit.version.hex, sizeof(edit.version.hex), "%s", json_get_string(entry, "version"));
        add(change, edit);
    }
}

bool change_edits_for(const struct change *change, const struct program *program, edit_list *edits)
{
    VEC_EACH (edit, &change->edits) {
        const struct source *source = program_find(program, edit->path);

        if (source && !equals(version_of(source).hex, edit->version.hex))
            return false;
        if (source)
            edits_add(edits, source, edit->offset, edit->length, xstrdup(edit->text));
    }
    edits_settle(edits);
    return true;
}

void change_list_files(const struct change *change, struct strings *paths)
{
    VEC_EACH (edit, &change->edits)
        if (!strings_contain(paths, edit->path))
            strings_add(paths, edit->path);
}

void change_append_line(edit_list *edits, const struct source *source, const char *text)
{
    bool has_last_end = source->lines.at[source->lines.count - 1] == source->length;
    AUTO_TEXT struct text lines = {0};

    text_add_replacing(&lines, text, "\n", source_line_end(source, 1));
    edits_add_line(edits, source, (int)source->lines.count + !has_last_end, text_string(&lines));
}

void change_fini(struct change *change)
{
    VEC_EACH (edit, &change->edits) {
        free(edit->path);
        free(edit->text);
    }
    free(change->edits.at);
    *change = (struct change){0};
}
