#include "compare/writes.h"

#include <string.h>

/* A register or a name, with those that its value is computed from. */
struct value {
    struct piece *piece; /* NULL for a register */
    VEC(size_t) inputs;
    bool escapes; /* into a store, an atomic or a call */
};

struct flow {
    const struct table *by_name;
    struct table indexes;
    VEC(struct value) values;
    VEC(size_t) escaped; /* whose inputs are yet to be followed */
};

void writes_note(struct piece *piece)
{
    if (piece->kind == PIECE_CONSTANT && piece->name)
        piece->kind = PIECE_VARIABLE;
}

static size_t index_of(struct flow *flow, const char *word, size_t length)
{
    size_t index = table_get_index_or(&flow->indexes, word, length, flow->values.count);

    if (index >= flow->values.count || !flow->values.at) {
        table_set_index(&flow->indexes, word, length, (int)index);
        VEC_PUSH(&flow->values, (struct value){.piece = table_get(flow->by_name, word, length)});
    }
    return index;
}

static void escape(struct flow *flow, size_t index)
{
    if (!flow->values.at[index].escapes)
        VEC_PUSH(&flow->escaped, index);
    flow->values.at[index].escapes = true;
}

/* The results come first: one register, or several in braces. */
static void read_instruction(struct flow *flow, const struct ptx_item *item)
{
    const char *opcode = ptx_opcode(item), *end = item->text + item->length;
    size_t stem = ptx_name_length(opcode);
    bool lets_out = bytes_among(opcode, stem, "call") || memchr(item->text, '[', item->length);
    bool in_results = true, in_braces = false;
    VEC(size_t) results = {0};

    if (bytes_among(opcode, stem, "ld ldu prefetch setp"))
        return;
    for (const char *at = opcode + strcspn(opcode, " \t\n;"); at < end;) {
        size_t length = ptx_name_length(at), index = length ? index_of(flow, at, length) : 0;

        in_braces = *at == '{' || (in_braces && *at != '}');
        in_results &= *at != ',' || in_braces;
        if (length && lets_out)
            escape(flow, index);
        else if (length && in_results)
            VEC_PUSH(&results, index);
        for (size_t i = 0; length && !in_results && i < results.count; i++)
            VEC_PUSH(&flow->values.at[results.at[i]].inputs, index);
        at += length ? length : 1;
    }
    free(results.at);
}

void writes_find(struct ptx_reader body, const struct table *by_name)
{
    struct flow flow = {.by_name = by_name};
    struct ptx_item item;

    while (ptx_next(&body, &item) && item.kind != PTX_FUNCTION_END)
        if (item.kind == PTX_INSTRUCTION)
            read_instruction(&flow, &item);
    while (flow.escaped.count) {
        const struct value *value = &flow.values.at[flow.escaped.at[--flow.escaped.count]];

        VEC_EACH (input, &value->inputs)
            escape(&flow, *input);
        /* The device can't write to constant memory, and every launch has its dynamic shared memory anew. */
        if (value->piece && !strstr(text_string(&value->piece->bytes), ".const ") &&
            !starts_with(text_string(&value->piece->bytes), ".extern .shared "))
            writes_note(value->piece);
    }
    VEC_EACH (value, &flow.values)
        free(value->inputs.at);
    free(flow.values.at);
    free(flow.escaped.at);
    table_fini(&flow.indexes);
}
