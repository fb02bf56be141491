#include "search/slimming_edits.h"

#include "base/path.h"

#include <ctype.h>
#include <string.h>

char *slimming_guard_name(const struct slimming *slimming)
{
    return slimming_guard_name_for(slimming->guarded.at[0]->source->path);
}

char *slimming_guard_name_for(const char *header_path)
{
    const char *header = path_base(header_path);
    char *name =
        xformat("%s%.*s_LEAN", isdigit((unsigned char)*header) ? "H" : "", (int)strcspn(header, "."), header);

    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return name;
}

static int by_place(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;

    return a->source != b->source ? strcmp(a->source->path, b->source->path) : a->first - b->first;
}

static bool has_directive_between(const struct source *source, int line, int end)
{
    for (size_t length; ++line < end;) {
        const char *text = source_line(source, line, &length);

        if (text[strspn(text, " \t")] == '#')
            return true;
    }
    return false;
}

/* Neighbours share one #ifndef. */
static void guard_declarations(const struct slimming *slimming, const char *opening, edit_list *edits)
{
    node_list nodes = {0};

    VEC_EACH (node, &slimming->guarded)
        VEC_PUSH(&nodes, *node);
    VEC_SORT(&nodes, by_place);
    for (size_t first = 0, last = 0; first < nodes.count; first = ++last) {
        const struct source *source = nodes.at[first]->source;

        while (last + 1 < nodes.count && nodes.at[last + 1]->source == source &&
               nodes.at[last + 1]->first == nodes.at[last]->last + 1 &&
               !has_directive_between(source, token_last_line(source, nodes.at[last]->last),
                                      token_at(source, nodes.at[last + 1]->first)->line))
            last++;
        edits_add_line(edits, source, token_at(source, nodes.at[first]->first)->line, opening);
        edits_add_line(edits, source, token_last_line(source, nodes.at[last]->last) + 1, "#endif");
    }
    free(nodes.at);
}

static void add_replacements(const struct slimming *slimming, struct place place, edit_list *edits)
{
    VEC_EACH (spelling, &slimming->added) {
        AUTO_FREE char *line = xformat("#include %s", *spelling);

        edits_add_line(edits, place.source, place.first, line);
    }
}

static const struct unit_include *first_line_gone(const struct slimming *slimming, const struct unit *unit)
{
    const struct unit_include *first = slimming->dropped.count ? slimming->dropped.at[0] : NULL;

    VEC_EACH (line, &slimming->removed)
        if (!slimming_drops(slimming, unit, (*line)->from) && (!first || *line < first))
            first = *line;
    return first;
}

void slimming_edit(const struct slimming *slimming, const struct header_costs *costs, edit_list *edits)
{
    const struct unit *unit = costs->unit;
    AUTO_FREE char *name = slimming->guarded.count ? slimming_guard_name(slimming) : NULL;
    AUTO_FREE char *opening = name ? xformat("#ifndef %s", name) : NULL,
                   *definition = name ? xformat("#define %s", name) : NULL;
    const struct unit_include *first = first_line_gone(slimming, unit);

    if (name)
        edits_add_line(edits, costs->main_source, unit_first_include_line(unit), definition);
    if (first)
        add_replacements(slimming, unit_place(unit, first), edits);
    VEC_EACH (line, &slimming->dropped) {
        struct place place = unit_place(unit, *line);

        edits_remove_line(edits, place.source, place.first);
    }
    VEC_EACH (line, &slimming->removed) {
        struct place place = unit_place(unit, *line);

        if (slimming_drops(slimming, unit, (*line)->from))
            continue;
        if (!name || place.source == costs->main_source) {
            edits_remove_line(edits, place.source, place.first);
            continue;
        }
        bool follows =
            line > slimming->removed.at && line[-1]->from == (*line)->from && line[-1]->line + 1 == place.first;
        bool leads = line + 1 < slimming->removed.at + slimming->removed.count && line[1]->from == (*line)->from &&
                     line[1]->line == place.first + 1;
        if (!follows)
            edits_add_line(edits, place.source, place.first, opening);
        if (!leads)
            edits_add_line(edits, place.source, place.first + 1, "#endif");
    }
    if (name)
        guard_declarations(slimming, opening, edits);
    edits_settle(edits);
}
