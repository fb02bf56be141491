#include "search/remedies/dispatch_macros.h"

#include "search/thresholds.h"
#include "source/conditionals.h"

#include <string.h>

/* The declarations that lead to the kernels, and every name that their text depends on. */
struct dispatch {
    const struct program *program;
    place_list places;
    struct table nodes, names;
};

static void add_names(struct dispatch *dispatch, const struct source *source, int first, int last)
{
    for (int at = first; at <= last; at++) {
        if (!token_is_word(source, at) || token_lookup(&dispatch->names, source, at))
            continue;
        const struct node *macro = token_lookup(&dispatch->program->macros, source, at);
        const struct constant *constant = token_lookup(&dispatch->program->constants, source, at);

        table_set(&dispatch->names, token_text(source, at), token_at(source, at)->length, dispatch);
        for (; macro; macro = macro->namesake)
            if (!macro->source->is_library)
                add_names(dispatch, macro->source, macro->body, macro->last);
        if (constant && !constant->source->is_library)
            add_names(dispatch, constant->source, constant->first, constant->last);
    }
}

static void add_step(struct dispatch *dispatch, const struct step *step)
{
    const struct node *node = node_outermost(node_on_line(step->place.source, step->place.first));

    if (!node || table_get(&dispatch->nodes, (const void *)&node, sizeof(void *)))
        return;
    table_set(&dispatch->nodes, (const void *)&node, sizeof(void *), dispatch);
    VEC_PUSH(&dispatch->places, node_place(node->source, node->first, node->last));
    add_names(dispatch, node->source, node->first, node->last);
}

static bool is_within(const struct source *source, int token, const struct branch *branch)
{
    return token_at(source, token)->line > branch->first_line && token_at(source, token)->line < branch->last_line;
}

/* It holds a part of the dispatch, or defines a macro, a constant or a type that the dispatch uses. */
static bool bears_on(const struct dispatch *dispatch, const struct source *source, const struct branch *branch)
{
    VEC_EACH (place, &dispatch->places)
        if (place->source == source && place->first <= branch->last_line && branch->first_line <= place->last)
            return true;
    VEC_EACH (name, &source->macros)
        if (is_within(source, *name, branch) && token_lookup(&dispatch->names, source, *name))
            return true;
    for (int at = 0; at < source->code_count && token_at(source, at)->line < branch->last_line; at++)
        if (is_within(source, at, branch) && token_is(source, at + 1, "=") &&
            token_lookup(&dispatch->names, source, at) &&
            !node_enclosing(token_at(source, at)->owner, NODE_FUNCTION))
            return true;
    return false;
}

/* Whether a branch of the conditional that tests the word does. */
static bool chooses_for(const struct dispatch *dispatch, const struct source *source, const struct token *tested)
{
    const struct branch *own = NULL;

    VEC_EACH (branch, &source->branches)
        if (branch->first_line >= tested->line && (!own || branch->first_line < own->first_line))
            own = branch;
    VEC_EACH (branch, &source->branches)
        if (own && branch->if_line == own->if_line && bears_on(dispatch, source, branch))
            return true;
    return false;
}

/* The compiler's own, and those that choose another vendor's toolchain. */
static bool is_platform(const char *name)
{
    AUTO_STRINGS struct strings words = {0};

    strings_add_split(&words, name, '_');
    VEC_EACH (word, &words)
        if (among(*word, "HIP ROCM MUSA WIN32 NDEBUG"))
            return true;
    return name[0] == '_';
}

static const struct argument *definition_in(const struct command *command, const char *name)
{
    VEC_EACH (argument, &command->arguments)
        if (equals(argument->name, "-D") && bytes_among(argument->value, strcspn(argument->value, "="), name))
            return argument;
    return NULL;
}

/* A default of 1 is turned off, one of 0 on, and a limit is halved. The caller frees it. */
static char *flag_against_default(const struct node *macro, const char *name)
{
    const struct source *source = macro->source;
    long value = strtol(token_text(source, macro->body), NULL, 0);

    if (macro->body != macro->last || !conditionals_around(source, token_at(source, macro->name)->line))
        return NULL;
    if (token_is(source, macro->body, "true false"))
        return xformat("-D%s=%s", name, token_is(source, macro->body, "true") ? "false" : "true");
    return token_at(source, macro->body)->kind == TOKEN_NUMBER ? xformat("-D%s=%ld", name, value ? value / 2 : 1)
                                                               : NULL;
}

static void add_macro(dispatch_macro_list *macros, const struct subject *subject, const struct unit *unit,
                      const char *name, struct place place)
{
    const struct argument *given = definition_in(subject->command, name);
    const struct node *defined = table_get(&subject->program.macros, name, strlen(name));
    struct dispatch_macro macro = {.place = place};

    if (given)
        macro.removed = recipe_spelling(subject->command, given);
    else if (defined)
        macro.flag = flag_against_default(defined, name);
    else if (unit_find_definition(unit, name) == NO_FILE)
        macro.flag = xformat("-D%s", name);
    if (!macro.flag && !macro.removed)
        return;
    macro.name = xstrdup(name);
    VEC_PUSH(macros, macro);
}

void dispatch_macros_find(const struct family *family, const struct subject *subject, const struct unit *unit,
                          dispatch_macro_list *macros)
{
    struct dispatch dispatch = {.program = &subject->program};
    AUTO_STRINGS struct strings seen = {0};

    VEC_EACH (kernel, &family->kernels)
        VEC_EACH (step, &(*kernel)->chain->steps)
            add_step(&dispatch, step);
    VEC_EACH (entry, &subject->program.sources) {
        const struct source *source = *entry;

        for (size_t i = 0; !source->is_library && i < source->tested.count && macros->count < MOST_PROJECT_SWITCHES;
             i++) {
            const struct token *tested = &source->tested.at[i];
            AUTO_FREE char *name = xstrndup(source->text + tested->offset, tested->length);

            if (is_platform(name) || strings_contain(&seen, name) || !chooses_for(&dispatch, source, tested))
                continue;
            strings_add(&seen, name);
            add_macro(macros, subject, unit, name, (struct place){source, tested->line, tested->line, 1});
        }
    }
    free(dispatch.places.at);
    table_fini(&dispatch.nodes);
    table_fini(&dispatch.names);
}

void dispatch_macros_fini(dispatch_macro_list *macros)
{
    VEC_EACH (macro, macros) {
        free(macro->name);
        free(macro->flag);
        free(macro->removed);
    }
    free(macros->at);
}
