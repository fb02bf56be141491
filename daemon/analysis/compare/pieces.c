#include "compare/pieces.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* nvcc gives unnamed namespaces and file-local names a hash of the file, which differs from compile to compile. */
static const char *const file_marks[] = {"_GLOBAL__N_", "_INTERNAL_", "__nv_static_"};

static const char *find_file_mark(const char *text)
{
    const char *first = NULL;

    for (size_t i = 0; i < COUNT(file_marks); i++) {
        const char *at = strstr(text, file_marks[i]);

        first = at && (!first || at < first) ? at : first;
    }
    return first;
}

/* In a mangled name the mark's length stands before it, and in plain text it ends with its word. */
static void add_without_file_marks(struct text *out, const char *text)
{
    for (const char *mark; (mark = find_file_mark(text));) {
        const char *digits = mark;
        size_t word = 0;

        while (digits > text && mark - digits < 3 && isdigit((unsigned char)digits[-1]))
            digits--;
        while (isalnum((unsigned char)mark[word]) || mark[word] == '_')
            word++;
        while (digits < mark && (strtoul(digits, NULL, 10) > word || *digits == '0'))
            digits++;
        text_printf(out, "%.*s(file)", (int)(digits - text), text);
        text = mark + (digits < mark ? strtoul(digits, NULL, 10) : word);
    }
    text_puts(out, text);
}

struct piece *pieces_add(struct pieces *pieces, enum piece_kind kind, const char *name, const char *arch)
{
    struct piece *piece = xcalloc(1, sizeof(*piece));

    *piece = (struct piece){.name = name ? xstrdup(name) : NULL, .kind = kind, .object = pieces->objects};
    snprintf(piece->arch, sizeof(piece->arch), "%s", arch);
    VEC_PUSH(&pieces->all, piece);
    return piece;
}

char *pieces_key(const char *symbol, const char *arch)
{
    struct text key = {0};

    text_printf(&key, "%s ", arch);
    add_without_file_marks(&key, symbol);
    return text_take(&key);
}

const struct exported *pieces_find(const struct pieces *pieces, const char *key)
{
    int index = table_get_index(&pieces->export_by_key, key, strlen(key));

    return index < 0 ? NULL : &pieces->exports.at[index];
}

void pieces_export(struct pieces *pieces, const char *symbol, struct exported export)
{
    if (export.linkage == LINKAGE_LOCAL || find_file_mark(symbol))
        return;
    export.key = pieces_key(symbol, export.piece->arch);
    const struct exported *known = pieces_find(pieces, export.key);
    if (!known || known->linkage < export.linkage)
        table_set_index(&pieces->export_by_key, export.key, strlen(export.key), (int)pieces->exports.count);
    if (export.piece->linkage < export.linkage)
        export.piece->linkage = export.linkage;
    VEC_PUSH(&pieces->exports, export);
}

void pieces_fini(struct pieces *pieces)
{
    VEC_EACH (piece, &pieces->all) {
        free((*piece)->name);
        text_fini(&(*piece)->bytes);
        free((*piece)->references.at);
        free(*piece);
    }
    VEC_EACH (export, &pieces->exports)
        free(export->key);
    VEC_EACH (element, &pieces->elements)
        free(element->section);
    free(pieces->all.at);
    free(pieces->exports.at);
    free(pieces->elements.at);
    table_fini(&pieces->export_by_key);
    *pieces = (struct pieces){0};
}

void piece_set_data(struct piece *piece, const char *bytes, size_t length)
{
    while (bytes && length && !bytes[length - 1])
        length--;
    text_add(&piece->bytes, bytes ? bytes : "", bytes ? length : 0);
    if (strlen(piece->bytes.data) < piece->bytes.length || !find_file_mark(piece->bytes.data))
        return;
    AUTO_FREE char *marked = text_take(&piece->bytes);
    add_without_file_marks(&piece->bytes, marked);
    piece->size = 0;
}
