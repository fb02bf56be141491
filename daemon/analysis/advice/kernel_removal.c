#include "advice/kernel_removal.h"

#include "advice/advice.h"
#include "advice/thresholds.h"
#include "nvcc/demangle.h"
#include "source/program.h"

#include <string.h>

struct removal {
    const struct strings *names;
    struct workbench bench;
    struct evidence evidence;
    json_t *places;
    edit_list edits;
    bool are_own, has_library;
};

static bool is_named(const struct removal *removal, const char *symbol)
{
    AUTO_FREE char *name = demangle(symbol);

    return strings_contain(removal->names, name);
}

static void empty_definitions(struct removal *removal)
{
    const struct program *program = &removal->bench.subject.program;
    struct table seen = {0};

    VEC_EACH (kernel, &removal->bench.job.measured.kernels) {
        if (!is_named(removal, kernel->symbol))
            continue;
        AUTO_FREE char *name = demangle(kernel->symbol);
        struct node *node = program_find_kernel(program, kernel->symbol);
        bool is_own = node && !node->source->is_library && node->child && node->name != NO_TOKEN;
        removal->has_library |= !is_own;
        /* Only a template with a name of its own in every file can be instantiated in one for all. */
        removal->are_own &= is_own && token_is(node->source, node->first, "template") && !strstr(name, "lambda") &&
                            !strstr(name, "(anonymous") &&
                            tokens_find(node->source, node->first, node->name, "static") == NO_TOKEN;
        if (!is_own || table_get(&seen, &node, sizeof(struct node *)))
            continue;
        table_set(&seen, &node, sizeof(struct node *), node);
        json_array_append_new(removal->places, advice_place_json(node_place(node->source, node->name, node->name)));
        if (node->child->last - node->child->first > 1)
            edits_erase(&removal->edits, node->source, node->child->first + 1, node->child->last - 1);
    }
    table_fini(&seen);
}

/* A library's kernels go with the user's calls that make them, which the profile knows. */
static void erase_calls(struct removal *removal)
{
    struct subject *subject = &removal->bench.subject;
    const struct measurement *compile = &removal->bench.job.measured;
    struct profile profile = {0};

    evidence_collect(&removal->evidence, subject, compile, evidence_cap_s(compile));
    profile_build(&profile, subject, &removal->evidence, compile, &(struct measurement){0});
    VEC_EACH (entry, &profile.rows.all) {
        const struct row *row = *entry;
        double named_bytes = 0;

        VEC_EACH (part, &row->parts)
            named_bytes += part->symbol && is_named(removal, part->symbol) ? part->code_bytes : 0;
        if (row->kind != ROW_KERNELS || !row->is_library || named_bytes <= EMPTY_KERNEL_BYTES ||
            named_bytes < REPEATED_CODE_SHARE * row->code_bytes)
            continue;
        const struct node *call = node_enclosing(node_on_line(row->place.source, row->place.first), NODE_STATEMENT);
        json_array_append_new(removal->places, advice_place_json(row->place));
        if (!call)
            continue;
        /* What is assigned or declared stays, so that the lines after it compile. */
        int equal = tokens_find(call->source, call->first, call->last, "=");
        if (equal != NO_TOKEN && equal + 1 < call->last)
            edits_replace(&removal->edits, call->source, equal + 1, call->last - 1, "{}");
        else
            edits_replace(&removal->edits, call->source, call->first, call->last, ";");
    }
    profile_fini(&profile);
}

enum removal_depth { ONLY_LOCATE, ALSO_COMPILE };

static json_t *study(const struct question *question, const struct compile *compile, const struct strings *names,
                     enum removal_depth depth, struct error *err)
{
    struct removal removal = {.names = names, .are_own = true};
    AUTO_CHANGE struct change change = {0};
    json_t *result = NULL;

    if (workbench_init(&removal.bench, question, compile, NULL, NULL, err) == 0) {
        removal.places = json_array();
        if (depth == ONLY_LOCATE)
            program_parse(&removal.bench.subject.program, NULL);
        else
            evidence_ask(&removal.evidence, &removal.bench.subject, 0);
        empty_definitions(&removal);
        if (depth == ALSO_COMPILE && removal.has_library)
            erase_calls(&removal);
        change_add_edits(&change, &removal.edits);
        result = json_pack(
            "{s:o,s:b,s:o?}", "places", removal.places, "own", removal.are_own, "attempt",
            depth == ALSO_COMPILE && change.edits.count ? attempt_compile_again(&removal.bench, &change) : NULL);
    }
    edits_fini(&removal.edits);
    evidence_fini(&removal.evidence);
    workbench_fini(&removal.bench);
    return result;
}

json_t *kernel_removal_measure(const struct question *question, const struct compile *compile, const void *data,
                               struct error *err)
{
    return study(question, compile, data, ALSO_COMPILE, err);
}

json_t *kernel_removal_locate(const struct question *question, const struct compile *compile, const void *data,
                              struct error *err)
{
    return study(question, compile, data, ONLY_LOCATE, err);
}
