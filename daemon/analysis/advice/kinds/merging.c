/* Files that each pay for the same headers, or the same empty compile, and could be compiled as one. */
#include "advice/advisor.h"
#include "advice/merge_units.h"
#include "base/path.h"

#include <math.h>
#include <string.h>

/* What a task needs to find its unit. */
struct merging {
    struct advisor *advisor;
    merge_unit_list units;
};

static double expected_saving_s(const struct merge_unit *unit)
{
    double total_s = 0, most_s = 0;

    VEC_EACH (member, &unit->members) {
        total_s += (*member)->shared_s;
        most_s = fmax(most_s, (*member)->shared_s);
    }
    return total_s - most_s;
}

static double promise(struct advisor *advisor)
{
    merge_unit_list units = {0};
    double total_s = 0;

    merge_units_plan(advisor, &units);
    VEC_EACH (unit, &units)
        total_s += expected_saving_s(unit);
    merge_units_fini(&units);
    return total_s;
}

static struct merge_unit *unit_led_by(const merge_unit_list *units, const struct compile *leader)
{
    VEC_EACH (unit, units)
        if (unit->members.at[0] == leader)
            return unit;
    return NULL;
}

static void gather_kernels(const struct build_question *question, const struct merge_unit *unit,
                           struct measurement *before)
{
    *before = (struct measurement){.result = RESULT_OK};
    VEC_EACH (member, &unit->members) {
        struct job job;

        question->read_job((*member)->job.id, &job);
        VEC_EACH (kernel, &job.measured.kernels)
            VEC_PUSH(&before->kernels, *kernel);
        job.measured.kernels.count = 0;
        job_fini(&job);
    }
}

static json_t *compile_unit(const struct question *question, const struct compile *compile, const void *data,
                            struct error *err)
{
    const struct merging *merging = data;
    const struct merge_unit *unit = unit_led_by(&merging->units, compile);
    AUTO_CHANGE struct change change = {0};
    struct measurement before;
    struct workbench bench;

    merge_unit_edit(&merging->advisor->catalog, unit, &change);
    gather_kernels(merging->advisor->question, unit, &before);
    json_t *result = workbench_init(&bench, question, compile, NULL, &unit->members, err) < 0
                         ? NULL
                         : attempt_compile(&bench, &change, &before, 10 + 2 * compiles_cpu_s(&unit->members));
    workbench_fini(&bench);
    measurement_fini(&before);
    return result;
}

/* The file that the first error's line begins with, as in "/a/b.h(4): error" or "/a/b.h:4:1: error". Free it. */
static char *file_of_error(const char *messages)
{
    const char *error = strstr(messages, ": error"), *start = error;

    if (!error)
        return xstrdup("");
    while (start > messages && start[-1] != '\n')
        start--;
    while (error > start && strchr("0123456789():", error[-1]))
        error--;
    AUTO_FREE char *path = xstrndup(start, (size_t)(error - start));
    return path_absolute("/", path);
}

/* The member that the error lies in; or for a header, such as one with no guard, all its readers but the first. */
static bool leave_out_culprits(const struct catalog *catalog, struct merge_unit *unit)
{
    AUTO_FREE char *path = file_of_error(unit->attempt.after.messages);
    const compile_list *readers = catalog_readers(catalog, path);
    AUTO_COMPILES compile_list kept = {0};
    size_t reading = 0;

    VEC_EACH (member, &unit->members)
        reading += compiles_hold(readers, *member);
    bool spares_next = reading > 1;
    VEC_EACH (member, &unit->members) {
        bool reads = compiles_hold(readers, *member);

        if (!reads || spares_next || member == unit->members.at)
            VEC_PUSH(&kept, *member);
        spares_next &= !reads;
    }
    if (kept.count < 2 || kept.count == unit->members.count)
        return false;
    memcpy(unit->members.at, kept.at, kept.count * sizeof(struct compile *));
    unit->members.count = kept.count;
    return true;
}

static void compile_units(struct merging *merging, const compile_list *leaders)
{
    struct task_plan plan = {.activity = "compiling files as one", .run = compile_unit, .data = merging};
    AUTO_COMPILES compile_list open = {0};

    VEC_EACH (leader, leaders)
        VEC_PUSH(&open, *leader);
    for (int round = 0; round < MOST_MERGE_ROUNDS && open.count; round++) {
        json_auto_t *results = tasks_collect(&merging->advisor->tasks, &plan, &open);

        open.count = 0;
        JSON_EACH (result, results) {
            const struct compile *leader = open.at[result_index];
            struct merge_unit *unit = unit_led_by(&merging->units, leader);

            measurement_fini(&unit->attempt.after);
            unit->attempt = attempt_read(leader, result);
            if (unit->attempt.after.result == RESULT_FAILED && leave_out_culprits(&merging->advisor->catalog, unit))
                open.at[open.count++] = leader;
        }
    }
}

/* All of them if they fit the time, and else a sample. */
static void choose_leaders(const struct merging *merging, compile_list *leaders, double *cpu_s)
{
    size_t count = merging->units.count, size = count;

    for (;; size = size > MOST_SAMPLE ? MOST_SAMPLE : size - 1) {
        leaders->count = 0;
        *cpu_s = 0;
        for (size_t i = 0; i < size; i++) {
            const struct merge_unit *unit = &merging->units.at[(2 * i + 1) * count / (2 * size)];

            VEC_PUSH(leaders, unit->members.at[0]);
            *cpu_s += compiles_cpu_s(&unit->members) - expected_saving_s(unit);
        }
        if (size <= 1 || tasks_would_fit(&merging->advisor->tasks, *cpu_s, size))
            return;
    }
}

static void add_savings(struct advice *advice, const struct merge_unit *unit, double pace)
{
    double after_s[PHASE_COUNT], before_s[PHASE_COUNT] = {0};

    build_phases(&unit->attempt.after, after_s);
    VEC_EACH (member, &unit->members)
        for (int i = 0; i < PHASE_COUNT; i++)
            before_s[i] += (*member)->phase_s[i];
    VEC_EACH (member, &unit->members) {
        struct saving saving = {.compile = *member};

        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] = before_s[i] > 0 ? (*member)->phase_s[i] * (1 - after_s[i] / pace / before_s[i]) : 0;
        VEC_PUSH(&advice->savings, saving);
        advice->tried++;
    }
}

static bool is_advised(const struct merge_unit *unit)
{
    return attempt_compiled(&unit->attempt) || unit->attempt.after.result == RESULT_UNKNOWN;
}

/* A patch leaves the build as it is, so each file that it empties still costs an empty compile. */
static void offer_patch(struct merging *merging, struct advice *advice, size_t emptied)
{
    struct advisor *advisor = merging->advisor;
    const struct measurement *floor = advisor_floor(advisor);
    double floor_s[PHASE_COUNT], pace = advisor_pace(advisor), left_s = (double)emptied * floor->cpu_s / pace;

    if (floor->result != RESULT_OK || left_s > MOST_FLOOR_SHARE * advice_alone_s(advice)) {
        advice_say(advice, "There is no patch, as most of the gain needs the files to be taken out of the build.");
        return;
    }
    build_phases(floor, floor_s);
    VEC_EACH (saving, &advice->savings)
        for (int i = 0; i < PHASE_COUNT; i++)
            saving->phase_s[i] -= floor_s[i] / pace * (double)emptied / (double)advice->savings.count;
    VEC_EACH (unit, &merging->units)
        if (is_advised(unit))
            merge_unit_edit(&advisor->catalog, unit, &advice->change);
    advice_say(
        advice,
        "The patch needs no change to the build: one file includes the others, which are empty when compiled "
        "alone. Taking those out of the build saves %s more.",
        units_duration(left_s).text);
}

static void describe(struct merging *merging, struct advice *advice, const compile_list *members)
{
    struct advisor *advisor = merging->advisor;
    json_t *units = json_array();
    double longest_s = 0, longest_before_s = 0;

    VEC_EACH (unit, &merging->units) {
        if (!is_advised(unit))
            continue;
        AUTO_FREE char *lines = merge_unit_lines(&advisor->catalog, unit);
        json_array_append_new(units,
                              json_pack("{s:o,s:o,s:b}", "sources", advice_sources_json(&unit->members), "append",
                                        json_of_string(lines), "compiled", attempt_compiled(&unit->attempt)));
        longest_s = fmax(longest_s, unit->attempt.after.cpu_s / advisor_pace(advisor));
    }
    VEC_EACH (member, members) {
        longest_before_s = fmax(longest_before_s, compile_cpu_s(*member));
        advice_add_place(advice, advisor_place_of(advisor, *member));
    }
    size_t count = json_array_size(units);
    AUTO_FREE char *names = advice_list_sources(members);
    advice->summary = count == 1 ? xformat("Compile %zu files as one", members->count)
                                 : xformat("Compile %zu files as %zu", members->count, count);
    advice_say(
        advice,
        "%s spend most of their %s before they reach their own code, in nvcc's start and in the same headers. "
        "Merged, they pay for that %s, and take %s.",
        names, units_duration(compiles_cpu_s(members)).text, count == 1 ? "once" : "once in each file",
        units_duration(compiles_cpu_s(members) - advice_alone_s(advice)).text);
    advice->warning =
        xformat("The objects of a merged file must go into the same program or library, and an edit to one "
                "part recompiles all, which needs a build that tracks includes. The longest of these "
                "compiles goes from %s to %s.%s",
                units_duration(longest_before_s).text, units_duration(longest_s).text,
                advice->risk == ADVICE_SAME_CODE ? "" : " The machine code of a kernel changes.");
    advice_set_fix(advice, "units", units);
    if (advice->tried == members->count)
        offer_patch(merging, advice, members->count - count);
    else
        advice_say(advice, "Only some were compiled in the time, so there is no patch; raise --budget for one.");
}

static void conclude(struct merging *merging)
{
    struct advisor *advisor = merging->advisor;
    struct advice advice = advice_new("merge", ADVICE_SAME_CODE, EFFORT_REGROUPING);
    AUTO_COMPILES compile_list members = {0};
    size_t compiled = 0, advised = 0;

    VEC_EACH (unit, &merging->units) {
        if (attempt_compiled(&unit->attempt)) {
            add_savings(&advice, unit, advisor_pace(advisor));
            advice.risk = unit->attempt.same_code ? advice.risk : ADVICE_HARMLESS_EDIT;
            compiled++;
        }
        for (size_t i = 0; is_advised(unit) && i < unit->members.count; i++)
            VEC_PUSH(&members, unit->members.at[i]);
        advised += is_advised(unit);
        if (!is_advised(unit)) {
            AUTO_FREE char *names = advice_list_sources(&unit->members), *error = attempt_error(&unit->attempt);

            advisor_note(advisor, "%s can't be compiled as one: %s.", names, error);
        }
    }
    advice_extrapolate(&advice, &members);
    advice.is_measured = advisor_sample_suffices(compiled, advised);
    if (compiled)
        describe(merging, &advice, &members);
    advisor->left_something |= compiled < advised;
    advisor_offer(advisor, &advice);
}

static void advise(struct advisor *advisor)
{
    struct merging merging = {.advisor = advisor};
    AUTO_COMPILES compile_list leaders = {0};
    double cpu_s;

    merge_units_plan(advisor, &merging.units);
    choose_leaders(&merging, &leaders, &cpu_s);
    if (advisor_may_spend(advisor, cpu_s, "compiling several files as one")) {
        advisor_pace(advisor);
        advisor_floor(advisor);
        compile_units(&merging, &leaders);
        conclude(&merging);
    }
    merge_units_fini(&merging.units);
}

const struct advice_kind advise_merging = {promise, advise};
