#include "advice/merge_plan.h"

#include "advice/merge_names.h"
#include "advice/outlook.h"
#include "base/path.h"
#include "nvcc/demangle.h"

#include <math.h>
#include <string.h>

/* A unit in the making, or one file as such a unit. */
struct draft {
    compile_list members;
    char *key;
    struct strings variables;     /* that its headers give it */
    struct strings shared_arrays; /* see merge_names_list_shared_arrays */
    struct other_configurations other;
    bool has_initialisers; /* in any configuration; then they are its first member's */
};

static void draft_fini(struct draft *draft)
{
    compiles_fini(&draft->members);
    free(draft->key);
    other_configurations_fini(&draft->other);
    strings_fini(&draft->variables);
    strings_fini(&draft->shared_arrays);
}

void merge_plan_note_obstacle(struct merge_planner *planner, char *clause)
{
    if (planner->obstacle)
        free(clause);
    else
        planner->obstacle = clause;
}

static bool is_unit_already(const struct catalog *catalog, const struct compile *compile)
{
    size_t sources = 0;

    VEC_EACH (path, catalog_files_of(catalog, compile))
        sources += ends_with(*path, ".cu") && !equals(*path, compile->job.source);
    return sources > 1;
}

bool merge_plan_is_candidate(struct catalog *catalog, const struct compile *compile)
{
    const char *path = compile->job.source;

    return advisor_is_plain(compile) && !strpbrk(path, "\"\\\r\n") &&
           compile->shared_s >= MERGED_PARSING_SHARE * compile_cpu_s(compile) &&
           catalog_readers(catalog, path)->count == 1 && !is_unit_already(catalog, compile) &&
           catalog_program(catalog, path);
}

/* Equal for compiles with one command whose objects go into the same programs; NULL when those aren't known. */
static char *key_of(const struct catalog *catalog, const struct compile *compile)
{
    const struct command *command = &compile->command;
    AUTO_FREE char *destination = catalog_destination(catalog, compile);
    struct text key = {0};

    if (!destination)
        return NULL;
    text_printf(&key, "%s\n%s\n%s", command->cwd, command->words.at[command->compiler_word], destination);
    VEC_EACH (argument, &command->arguments) {
        enum role role = argument->role;
        bool is_own = role == ROLE_SOURCE || role == ROLE_OUTPUT || role == ROLE_DEPFILE ||
                      role == ROLE_SIDE_OUTPUT || strstr(command->words.at[argument->first], "-frandom-seed");

        for (size_t i = 0; !is_own && i < argument->count; i++)
            text_printf(&key, "\n%s", command->words.at[argument->first + i]);
    }
    return text_take(&key);
}

static const char *find_shared(const struct strings *some, const struct strings *others)
{
    VEC_EACH (string, some)
        if (strings_contain(others, *string))
            return *string;
    return NULL;
}

/* A name that one may use in another configuration, and that the other may too or does in this one. */
static const char *find_shared_name(const struct draft *one, const struct draft *other)
{
    VEC_EACH (name, &one->other.names)
        VEC_EACH (variable, &other->variables)
            if (strstr(*variable, *name))
                return *name;
    return find_shared(&one->other.names, &other->other.names);
}

/* All the kernels of a compile that declare one name for their dynamic shared memory must give it one type. */
static const char *find_retyped_array(const struct draft *unit, const struct draft *file)
{
    VEC_EACH (array, &file->shared_arrays)
        VEC_EACH (known, &unit->shared_arrays)
            if (strncmp(*array, *known, strcspn(*array, " ") + 1) == 0 &&
                !strings_contain(&unit->shared_arrays, *array))
                return *array;
    return NULL;
}

/* A clause on why the file can't join the unit, which the caller frees; or NULL. */
static char *find_obstacle(const struct draft *unit, const struct draft *file)
{
    const char *name = path_base(file->members.at[0]->job.source),
               *other = path_base(unit->members.at[0]->job.source);
    const char *header = find_shared(&unit->other.headers, &file->other.headers),
               *variable = find_shared(&unit->variables, &file->variables);
    const char *state = find_shared_name(unit, file);
    AUTO_FREE char *title = variable ? demangle_short(variable) : NULL;

    if (variable)
        return xformat("%s would share its own copy of the variable %s with another file", name, title);
    const char *array = find_retyped_array(unit, file);
    if (array)
        return xformat("%s gives its shared array %.*s another type than other files do", name,
                       (int)strcspn(array, " "), array);
    state = state ? state : find_shared_name(file, unit);
    if (state)
        return xformat("in another configuration, %s might share its own copy of %s with another file", name,
                       state);
    if (header)
        return xformat("%s has a static variable under an #if, of which each file may need its own copy",
                       path_base(header));
    return unit->has_initialisers && file->has_initialisers
               ? xformat("the static initialisers of %s and %s might run in another order", name, other)
               : NULL;
}

static bool can_join(struct merge_planner *planner, const struct draft *unit, const struct draft *file)
{
    if (unit->members.count == MOST_MERGED || !equals(unit->key, file->key))
        return false;
    char *obstacle = find_obstacle(unit, file);
    if (obstacle)
        merge_plan_note_obstacle(planner, obstacle);
    return !obstacle;
}

static void join(struct draft *unit, const struct draft *file)
{
    AUTO_COMPILES compile_list earlier = unit->members;

    unit->members = (compile_list){0};
    compiles_join(&unit->members, file->has_initialisers ? &file->members : &earlier);
    compiles_join(&unit->members, file->has_initialisers ? &earlier : &file->members);
    unit->has_initialisers |= file->has_initialisers;
    strings_add_all(&unit->other.headers, file->other.headers.at);
    strings_add_all(&unit->other.names, file->other.names.at);
    strings_add_all(&unit->variables, file->variables.at);
    strings_add_all(&unit->shared_arrays, file->shared_arrays.at);
}

/* Its key is NULL if it can't be merged at all. */
static struct draft draft_of(struct merge_planner *planner, const struct compile *compile)
{
    struct catalog *catalog = &planner->advisor->catalog;
    const struct file_state *state = merge_states_of(&planner->states, compile);
    struct draft file = {.has_initialisers = state->has_initialisers};
    AUTO_STRINGS struct strings products = {0};

    if (!merge_plan_is_candidate(catalog, compile))
        return file;
    const char *name = path_base(compile->job.source);
    AUTO_FREE char *stem = xstrndup(name, strcspn(name, "."));
    if (planner->advisor->request && strings_contain(planner->advisor->request->keep_apart, stem)) {
        merge_plan_note_obstacle(
            planner,
            xformat("the build's files single %s out, so another configuration or program may need it alone",
                    name));
        return file;
    }
    merge_configurations_read(catalog, compile, &planner->headers, &file.other);
    file.has_initialisers |= file.other.has_initialisers;
    if (file.has_initialisers) {
        catalog_list_products(catalog, compile, &products);
        if (unity_initialiser_room(&products) == ROOM_FOR_NONE) {
            merge_plan_note_obstacle(planner,
                                     xformat("%s has static initialisers, which would then run in programs "
                                             "that take any part of the unit from its library",
                                             path_base(compile->job.source)));
            return file;
        }
    }
    VEC_PUSH(&file.members, compile);
    file.key = key_of(catalog, compile);

    strings_add_all(&file.variables, state->variables.at);
    merge_names_list_shared_arrays(catalog, compile, &file.shared_arrays);
    return file;
}

/* Neighbours tend to share their headers, and to be edited together. A unit with no kernel may later become C++. */
static int by_kind_and_path(const void *first, const void *second)
{
    const struct compile *a = *(const struct compile *const *)first, *b = *(const struct compile *const *)second;
    int ahead = advisor_has_no_kernel(a) - advisor_has_no_kernel(b);

    return ahead ? ahead : strcmp(a->job.source, b->job.source);
}

void merge_plan_add(struct merge_planner *planner, const compile_list *compiles, merge_plan *plan)
{
    AUTO_COMPILES compile_list sorted = {0};
    VEC(struct draft) drafts = {0};

    VEC_EACH (compile, compiles)
        VEC_PUSH(&sorted, *compile);
    VEC_SORT(&sorted, by_kind_and_path);
    VEC_EACH (compile, &sorted) {
        struct draft file = draft_of(planner, *compile);
        size_t i = drafts.count > MOST_MERGED ? drafts.count - MOST_MERGED : 0;

        while (file.key && i < drafts.count && !can_join(planner, &drafts.at[i], &file))
            i++;
        if (file.key && i == drafts.count)
            VEC_PUSH(&drafts, (struct draft){.key = xstrdup(file.key)});
        if (file.key)
            join(&drafts.at[i], &file);
        draft_fini(&file);
    }
    VEC_EACH (draft, &drafts) {
        if (draft->members.count > 1) {
            VEC_PUSH(plan, draft->members);
            draft->members = (compile_list){0};
        }
        draft_fini(draft);
    }
    free(drafts.at);
}

double merge_plan_saving_s(const compile_list *members)
{
    double total_s = 0, most_s = 0;

    VEC_EACH (member, members) {
        total_s += (*member)->shared_s;
        most_s = fmax(most_s, (*member)->shared_s);
    }
    return total_s - most_s;
}

static double length_s(const compile_list *members)
{
    return compiles_cpu_s(members) - merge_plan_saving_s(members);
}

/* The build's compiles with the plan's units in place of their members. The caller frees `at`. */
static length_list list_lengths(const struct advisor *advisor, const merge_plan *plan)
{
    struct table merged = {0};
    length_list lengths = {0};

    VEC_EACH (members, plan) {
        VEC_PUSH(&lengths, length_s(members));
        VEC_EACH (member, members)
            table_set(&merged, member, sizeof(*member), &merged);
    }
    VEC_EACH (compile, &advisor->catalog.compiles)
        if (!table_get(&merged, compile, sizeof(*compile)))
            VEC_PUSH(&lengths, compile_cpu_s(*compile));
    table_fini(&merged);
    return lengths;
}

static double wall_s(const struct advisor *advisor, const merge_plan *plan)
{
    length_list lengths = list_lengths(advisor, plan);
    double total_s = outlook_wall_s(&lengths, advisor->cores);

    free(lengths.at);
    return total_s;
}

static bool fills_cores(const struct advisor *advisor, const merge_plan *plan)
{
    size_t count = advisor->catalog.compiles.count;

    VEC_EACH (members, plan)
        count -= members->count - 1;
    return count >= (size_t)advisor->cores;
}

/* Moves the members without kernels to a new unit at the plan's end. Returns whether that leaves two units. */
static bool divide_by_kind(merge_plan *plan, size_t index)
{
    compile_list with = {0}, without = {0};

    VEC_EACH (member, &plan->at[index]) {
        compile_list *kind = advisor_has_no_kernel(*member) ? &without : &with;

        VEC_PUSH(kind, *member);
    }
    if (with.count < 2 || without.count < 2) {
        compiles_fini(&with);
        compiles_fini(&without);
        return false;
    }
    compiles_fini(&plan->at[index]);
    plan->at[index] = with;
    VEC_PUSH(plan, without);
    return true;
}

/* Moves the later members to a new unit at the plan's end, so that both take about as long. */
static void divide_by_length(merge_plan *plan, size_t index)
{
    compile_list *members = &plan->at[index], later = {0};
    size_t best = members->count / 2;
    double least_s = INFINITY;

    for (size_t cut = 2; cut + 2 <= members->count; cut++) {
        double longer_s = fmax(length_s(&(compile_list){members->at, cut, 0}),
                               length_s(&(compile_list){members->at + cut, members->count - cut, 0}));

        best = longer_s < least_s ? cut : best;
        least_s = fmin(least_s, longer_s);
    }
    compiles_join(&later, &(compile_list){members->at + best, members->count - best, 0});
    members->count = best;
    VEC_PUSH(plan, later);
}

/* The index of the longest unit that would still be two, or the plan's count. */
static size_t find_divisible(const merge_plan *plan)
{
    size_t longest = plan->count;

    for (size_t i = 0; i < plan->count; i++)
        if (plan->at[i].count >= 4 &&
            (longest == plan->count || length_s(&plan->at[i]) > length_s(&plan->at[longest])))
            longest = i;
    return longest;
}

/* On many cores, dividing one unit shortens nothing while another is as long, so each is held to its fair share. */
static bool is_too_long(const struct advisor *advisor, const merge_plan *plan, const compile_list *members)
{
    length_list lengths = list_lengths(advisor, plan);
    double total_s = 0, longest_alone_s = 0;

    VEC_EACH (each_s, &lengths) {
        total_s += *each_s;
        longest_alone_s = each_s < lengths.at + plan->count ? 0 : fmax(longest_alone_s, *each_s);
    }
    free(lengths.at);
    return length_s(members) > LONGEST_UNIT_RATIO * fmax(total_s / advisor->cores, longest_alone_s);
}

void merge_plan_fill_cores(struct merge_planner *planner, merge_plan *plan)
{
    const struct advisor *advisor = planner->advisor;
    double before_s = wall_s(advisor, &(merge_plan){0});
    size_t kept = 0;

    for (size_t index; (index = find_divisible(plan)) < plan->count &&
                       (!fills_cores(advisor, plan) || (length_s(&plan->at[index]) > SHORT_UNIT_SHARE * before_s &&
                                                        is_too_long(advisor, plan, &plan->at[index])));)
        if (!divide_by_kind(plan, index))
            divide_by_length(plan, index);
    VEC_EACH (members, plan) {
        if (length_s(members) <= LONGEST_UNIT_RATIO * before_s) {
            plan->at[kept++] = *members;
            continue;
        }
        merge_plan_note_obstacle(planner,
                                 xformat("the build would wait for the unit with %s, and take longer on %d cores",
                                         path_base(members->at[0]->job.source), advisor->cores));
        compiles_fini(members);
    }
    plan->count = kept;
}

void merge_plan_fini(merge_plan *plan)
{
    VEC_EACH (members, plan)
        compiles_fini(members);
    free(plan->at);
    *plan = (merge_plan){0};
}

void merge_planner_fini(struct merge_planner *planner)
{
    merge_states_fini(&planner->states);
    header_states_fini(&planner->headers);
    free(planner->obstacle);
}
