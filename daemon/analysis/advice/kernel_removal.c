#include "advice/kernel_removal.h"

#include "advice/thresholds.h"
#include "nvcc/demangle.h"
#include "source/program.h"

#include <string.h>

struct removal {
    const struct strings *names;
    struct subject *subject;
    struct evidence evidence;
    struct advice *advice;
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
    const struct program *program = &removal->subject->program;
    struct table seen = {0};

    VEC_EACH (kernel, &removal->subject->job->measured.kernels) {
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
        advice_add_place(removal->advice, node_place(node->source, node->name, node->name));
        if (node->child->last - node->child->first > 1)
            edits_erase(&removal->edits, node->source, node->child->first + 1, node->child->last - 1);
    }
    table_fini(&seen);
}

/* A library's kernels go with the user's calls that make them, which the profile knows. */
static void erase_calls(struct removal *removal)
{
    struct subject *subject = removal->subject;
    const struct measurement *compile = &removal->subject->job->measured;
    struct profile profile = {0};

    evidence_collect(&removal->evidence, subject, compile, evidence_cap_s(compile));
    profile_make(&profile, subject, &removal->evidence, compile, &(struct measurement){0});
    VEC_EACH (entry, &profile.rows.all) {
        const struct row *row = *entry;
        double named_bytes = 0;

        VEC_EACH (part, &row->parts)
            named_bytes += part->symbol && is_named(removal, part->symbol) ? part->code_bytes : 0;
        if (row->kind != ROW_KERNELS || !row->is_library || named_bytes <= EMPTY_KERNEL_BYTES ||
            named_bytes < REPEATED_CODE_SHARE * row->code_bytes)
            continue;
        const struct node *call = node_enclosing(node_on_line(row->place.source, row->place.first), NODE_STATEMENT);
        advice_add_place(removal->advice, row->place);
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

bool kernel_removal_plan(struct prober *prober, const struct compile *compile, const struct strings *names,
                         enum removal_depth depth, struct advice *advice, struct change *change)
{
    struct opened *opened = opened_new(prober, compile);
    struct removal removal = {names, opened->subject, .advice = advice, .are_own = opened->subject != NULL};

    if (removal.subject && depth == ONLY_OWN_KERNELS)
        program_parse(&removal.subject->program, NULL);
    else if (removal.subject)
        evidence_ask(&removal.evidence, removal.subject, 0);
    if (removal.subject)
        empty_definitions(&removal);
    if (removal.subject && depth == WITH_LIBRARY_CALLS && removal.has_library)
        erase_calls(&removal);
    change_add_edits(change, &removal.edits);
    edits_fini(&removal.edits);
    evidence_fini(&removal.evidence);
    opened_free(opened);
    return removal.are_own;
}
