#include "advice/merge_states.h"

#include "advice/merge_names.h"
#include "compare/object.h"

struct reading {
    struct merge_states *states;
    struct catalog *catalog;
};

static void keep_state(const struct reading *reading, const struct compile *compile, const struct text *object)
{
    const struct program *program = catalog_program(reading->catalog, compile->job.source);
    struct file_state whole = {0}, state = {0};
    struct pieces pieces = {0};

    if (object_read(&pieces, object, &(struct error){0}) == 0)
        compare_read_state(&pieces, &whole);
    state.has_initialisers = whole.has_initialisers;
    VEC_EACH (variable, &whole.variables)
        if (!merge_names_is_own(program, *variable))
            strings_add_new(&state.variables, *variable);
    table_set_index(&reading->states->by_compile, &compile, sizeof(compile), (int)reading->states->all.count);
    VEC_PUSH(&reading->states->all, state);
    strings_fini(&whole.variables);
    pieces_fini(&pieces);
}

static bool read_one(void *reading, size_t index, struct opened *opened, void **state)
{
    (void)index, (void)state;
    if (!recompile_compares(opened->subject, FORM_COMPARABLE))
        return true;
    const struct probe *probe = recompile_ask_original(opened->subject, opened->before, FORM_COMPARABLE);
    if (probe_compiled(probe))
        keep_state(reading, opened->compile, &probe->output);
    return probe->has_ended;
}

void merge_states_read(struct merge_states *states, struct advisor *advisor, const compile_list *compiles)
{
    batch_visit(advisor->prober, "reading what each file keeps to itself", compiles, read_one,
                &(struct reading){states, &advisor->catalog}, &advisor->trouble);
}

const struct file_state *merge_states_of(const struct merge_states *states, const struct compile *compile)
{
    static const struct file_state unknown;
    int index = table_get_index(&states->by_compile, &compile, sizeof(compile));

    return index < 0 ? &unknown : &states->all.at[index];
}

void merge_states_fini(struct merge_states *states)
{
    VEC_EACH (state, &states->all)
        strings_fini(&state->variables);
    free(states->all.at);
    table_fini(&states->by_compile);
}
