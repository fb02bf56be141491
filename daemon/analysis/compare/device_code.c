#include "compare/device_code.h"

#include "compare/writes.h"
#include "nvcc/ptx.h"

#include <ctype.h>
#include <string.h>

struct reader {
    struct pieces *pieces;
    const char *arch;
    struct table *by_name;
    struct text heading; /* the module's version and target, which bear on every function */
};

static size_t word_length(const char *at, const char *end)
{
    size_t length = 0;

    while (at + length < end && (isalnum((unsigned char)at[length]) || strchr("_$%.", at[length])))
        length++;
    return length;
}

/* Its first word that is neither a directive nor a number, outside parentheses. The caller frees it. */
static char *declared_name(const struct ptx_item *item)
{
    const char *end = item->text + item->length;
    int depth = 0;

    for (const char *at = item->text; at < end;) {
        size_t length = word_length(at, end);

        if (length && !depth && *at != '.' && !isdigit((unsigned char)*at))
            return xstrndup(at, length);
        depth += (*at == '(') - (*at == ')');
        at += length ? length : 1;
    }
    return NULL;
}

static bool has_directive(const struct ptx_item *item, const char *directive)
{
    size_t length = strcspn(item->text, "=[{;");

    return memmem(item->text, length < item->length ? length : item->length, directive, strlen(directive));
}

static bool is_literal(const char *name)
{
    return starts_with(name, "$str") || starts_with(name, "__unnamed_");
}

/* A function's prototype comes before its body, which then takes its place. */
static void declare(struct reader *reader, const struct ptx_item *item)
{
    AUTO_FREE char *name = declared_name(item);

    if (!name)
        return;
    struct piece *piece = table_get(reader->by_name, name, strlen(name));
    if (!piece) {
        piece = pieces_add(reader->pieces, PIECE_EXTERNAL, is_literal(name) ? NULL : name, reader->arch);
        table_set(reader->by_name, name, strlen(name), piece);
    }
    bool is_function = has_directive(item, ".func") || has_directive(item, ".entry");
    bool is_dynamic_shared = has_directive(item, ".extern") && has_directive(item, ".shared");
    if (item->kind != PTX_FUNCTION && (is_function || has_directive(item, ".extern")) && !is_dynamic_shared)
        return;
    /* A variable is taken for a constant until something is seen that may write to it. */
    piece->kind = is_function                                            ? PIECE_CODE
                  : has_directive(item, ".shared") && !is_dynamic_shared ? PIECE_VARIABLE
                                                                         : PIECE_CONSTANT;
    piece->is_kernel = has_directive(item, ".entry");
    piece->is_inline = has_directive(item, ".weak");
    /* Every kernel is visible, to the driver. Other files launch it through the host's symbols. */
    pieces_export(reader->pieces, name,
                  (struct exported){.piece = piece,
                                    .linkage = piece->is_kernel                  ? LINKAGE_LOCAL
                                               : has_directive(item, ".visible") ? LINKAGE_STRONG
                                               : has_directive(item, ".weak")    ? LINKAGE_WEAK
                                                                                 : LINKAGE_LOCAL});
}

/* Labels, parameters and a function's own variables are numbered by the function's place in its file, or named
 * after its symbol. */
static bool is_private_name(const char *word, size_t length)
{
    return *word == '$' || (*word == '_' && length > 1) || starts_with(word, "prototype_") ||
           memmem(word, length, "_param_", strlen("_param_"));
}

/* Adds the item's words, with one space between them. A reference to another piece becomes an @. */
static void add_item(const struct reader *reader, struct piece *piece, const struct ptx_item *item,
                     struct table *private_names)
{
    const char *end = item->text + item->length;

    for (const char *at = item->text; at < end;) {
        size_t length = word_length(at, end);
        struct piece *target = length && *at != '%' && *at != '.' ? table_get(reader->by_name, at, length) : NULL;

        if (starts_with(at, "//") || isspace((unsigned char)*at)) {
            at += *at == '/' ? strcspn(at, "\n") : 1;
            continue;
        }
        if (target) {
            VEC_PUSH(&piece->references, (struct reference){target, .type = REFERENCE_IN_PTX});
            text_puts(&piece->bytes, "@");
        } else if (length && is_private_name(at, length)) {
            size_t number = table_get_index_or(private_names, at, length, private_names->count);

            table_set_index(private_names, at, length, (int)number);
            text_printf(&piece->bytes, "$%zu", number);
        } else {
            text_add(&piece->bytes, at, length ? length : 1);
        }
        text_puts(&piece->bytes, " ");
        at += length ? length : 1;
    }
}

/* As text, so that a file's name or a line number in it can be recognised. */
static bool read_literal(struct piece *piece, const struct ptx_item *item)
{
    const char *values = memchr(item->text, '{', item->length);
    AUTO_TEXT struct text bytes = {0};
    char *at = (char *)values;

    if (piece->name || !has_directive(item, ".b8"))
        return false;
    while (at && (*at == '{' || *at == ','))
        text_add(&bytes, &(char){(char)strtol(at + 1, &at, 10)}, 1);
    piece_set_data(piece, text_string(&bytes), bytes.length);
    return true;
}

/* Whoever reads the table that holds a variable's address may write to the variable. */
static void read_variable(const struct reader *reader, struct piece *piece, const struct ptx_item *item)
{
    struct table private_names = {0};

    if (!read_literal(piece, item))
        add_item(reader, piece, item, &private_names);
    VEC_EACH (reference, &piece->references)
        if (reference->target != piece)
            writes_note(reference->target);
    table_fini(&private_names);
}

static bool is_debug_label(const struct ptx_item *item)
{
    return item->kind == PTX_LABEL && (starts_with(item->text, "$L__tmp") || starts_with(item->text, "$L__func_"));
}

static void read_function(const struct reader *reader, struct piece *piece, struct ptx_reader *ptx,
                          struct ptx_item item)
{
    struct table private_names = {0};
    struct ptx_reader body = *ptx;
    bool names_data = false;

    text_puts(&piece->bytes, text_string(&reader->heading));
    do {
        if (item.kind != PTX_LINE && !is_debug_label(&item))
            add_item(reader, piece, &item, &private_names);
    } while (item.kind != PTX_FUNCTION_END && ptx_next(ptx, &item));
    VEC_EACH (reference, &piece->references)
        names_data |= reference->target->kind == PIECE_CONSTANT && reference->target->name;
    if (names_data)
        writes_find(body, reader->by_name);
    table_fini(&private_names);
}

static bool is_outermost(const struct ptx_reader *ptx, const struct ptx_item *item)
{
    return item->kind == PTX_FUNCTION || (item->kind == PTX_DECLARATION && !ptx->in_function && !ptx->depth);
}

void device_code_read(struct pieces *pieces, const char *text, const char *arch, struct table *by_name)
{
    struct reader reader = {pieces, arch, by_name, {0}};
    struct ptx_reader ptx = {.at = text};
    struct ptx_item item;

    while (ptx_next(&ptx, &item)) {
        if (is_outermost(&ptx, &item))
            declare(&reader, &item);
        else if (starts_with(item.text, ".target") || starts_with(item.text, ".address_size"))
            text_add(&reader.heading, item.text, item.length);
    }
    for (ptx = (struct ptx_reader){.at = text}; ptx_next(&ptx, &item);) {
        AUTO_FREE char *name = is_outermost(&ptx, &item) ? declared_name(&item) : NULL;
        struct piece *piece = name ? table_get(by_name, name, strlen(name)) : NULL;

        if (piece && item.kind == PTX_FUNCTION)
            read_function(&reader, piece, &ptx, item);
        else if (piece && (piece->kind == PIECE_CONSTANT || piece->kind == PIECE_VARIABLE))
            read_variable(&reader, piece, &item);
    }
    text_fini(&reader.heading);
}
