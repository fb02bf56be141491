/*
 * Triton's PTX, in the lines of its Python. The program has ended, so the Python can't be compiled again; a probe
 * stands for a rolled loop or a smaller block by leaving only the first copies of each instruction in the PTX.
 */
#include "nvcc/ptx.h"
#include "search/flags.h"
#include "search/kinds/ptx_region.h"
#include "search/strategy.h"
#include "source/python.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { WARP_THREADS = 32, MOST_LINKS = 3 };

#define BLOCK_SHAPES "arange( zeros( full( make_block_ptr( make_tensor_descriptor( BLOCK:"

enum suspect { SUSPECT_CAP, SUSPECT_LOOP, SUSPECT_LINES, SUSPECT_BLOCK };

struct candidate {
    enum suspect suspect;
    int lines[MOST_PLACES]; /* what makes the code; none for the whole kernel */
    size_t count;
    edit_list edits;
};

struct plan {
    const struct python_map *map;
    int *ranked;
    int *copy, *copies; /* by token: which copy of its statement's instruction it is, and of how many */
    int values;         /* the most that one statement loads or stores in each thread, outside unrolled loops */
    VEC(struct candidate) candidates;
};

/* What a candidate's lines make. */
struct tally {
    int instructions;
    double weight;
    int heaviest; /* the token whose copies weigh most */
};

static struct ptx_item item_at(const struct python_map *map, int token)
{
    return (struct ptx_item){PTX_INSTRUCTION, token_text(map->ptx, token), token_at(map->ptx, token)->length, 0};
}

static const char *opcode_at(const struct python_map *map, int token, int *length)
{
    struct ptx_item item = item_at(map, token);

    *length = (int)strcspn(ptx_opcode(&item), " \t\r\n;");
    return ptx_opcode(&item);
}

static void count_copies(struct plan *plan)
{
    const struct python_map *map = plan->map;
    AUTO_FREE int *first_copy = xcalloc(map->ptx->tokens.count, sizeof(int));
    struct table firsts = {0};
    int length;

    plan->copy = xcalloc(map->ptx->tokens.count, sizeof(int));
    plan->copies = xcalloc(map->ptx->tokens.count, sizeof(int));
    for (int at = map->body->first; at <= map->body->last; at++) {
        if (map->by_token[at] < 0)
            continue;
        const char *opcode = opcode_at(map, at, &length);
        uint64_t key = XXH3_64bits_withSeed(opcode, (size_t)length, (uint64_t)map->by_token[at]);
        if ((first_copy[at] = table_get_index(&firsts, &key, sizeof(key))) < 0)
            table_set_index(&firsts, &key, sizeof(key), first_copy[at] = at);
        plan->copy[at] = plan->copies[first_copy[at]]++;
    }
    for (int at = map->body->first; at <= map->body->last; at++)
        plan->copies[at] = map->by_token[at] < 0 ? 0 : plan->copies[first_copy[at]];
    table_fini(&firsts);
}

static bool is_in_unrolled_loop(const struct python_map *map, int frame)
{
    while (frame >= 0 && !map->lines.at[map->frames.at[frame].line].is_unrolled)
        frame = map->frames.at[frame].parent;
    return frame >= 0;
}

static void count_values(struct plan *plan)
{
    const struct python_map *map = plan->map;
    int length;

    plan->values = 1;
    for (int at = map->body->first; at <= map->body->last; at++) {
        if (map->by_token[at] < 0 || plan->copy[at] || is_in_unrolled_loop(map, map->by_token[at]))
            continue;
        const char *opcode = opcode_at(map, at, &length), *vector = memmem(opcode, (size_t)length, ".v", 2);
        int width = vector && vector[2] >= '2' && vector[2] <= '8' ? vector[2] - '0' : 1;
        if (starts_with(opcode, "ld.global") || starts_with(opcode, "st.global"))
            plan->values = (int)fmax(plan->values, width * plan->copies[at]);
    }
}

static bool is_made_by(const struct python_map *map, const struct candidate *candidate, int token)
{
    bool is_made = map->by_token[token] >= 0 && !candidate->count;

    for (size_t i = 0; i < candidate->count && map->by_token[token] >= 0; i++)
        is_made |= candidate->suspect == SUSPECT_LOOP
                       ? python_map_is_within(map, token, candidate->lines[i])
                       : map->frames.at[map->by_token[token]].line == candidate->lines[i];
    return is_made;
}

static struct tally tally_of(const struct plan *plan, const struct candidate *candidate)
{
    struct tally tally = {0};
    double most = 0;

    for (int at = plan->map->body->first; at <= plan->map->body->last; at++) {
        if (!is_made_by(plan->map, candidate, at))
            continue;
        struct ptx_item item = item_at(plan->map, at);
        tally.instructions++;
        tally.weight += ptx_cost(&item);
        if (ptx_cost(&item) * plan->copies[at] > most) {
            most = ptx_cost(&item) * plan->copies[at];
            tally.heaviest = at;
        }
    }
    return tally;
}

static void propose(struct plan *plan, struct candidate candidate)
{
    const struct python_map *map = plan->map;
    AUTO_FREE bool *is_removed = xcalloc(map->ptx->tokens.count, sizeof(bool));

    for (int at = map->body->first; at <= map->body->last; at++)
        is_removed[at] = is_made_by(map, &candidate, at) && plan->copy[at] * THINNING >= plan->copies[at];
    ptx_region_thin_out(map->body, is_removed, &candidate.edits);
    edits_settle(&candidate.edits);
    VEC_PUSH(&plan->candidates, candidate);
}

/* The directive in the kernel's header, or NULL. */
static const char *find_directive(const struct python_map *map, const char *name)
{
    return memmem(token_text(map->ptx, map->body->first), token_at(map->ptx, map->body->first)->length, name,
                  strlen(name));
}

static long read_directive(const struct python_map *map, const char *name)
{
    return find_directive(map, name) ? strtol(find_directive(map, name) + strlen(name), NULL, 10) : 0;
}

static void propose_cap(struct plan *plan)
{
    const struct source *ptx = plan->map->ptx;
    const char *cap = find_directive(plan->map, ".maxnreg");
    struct candidate candidate = {.suspect = SUSPECT_CAP};

    if (!cap)
        return;
    size_t length = strlen(".maxnreg") + strspn(cap + strlen(".maxnreg"), " \t0123456789");
    edits_add(&candidate.edits, ptx, (uint32_t)(cap - ptx->text), (uint32_t)length, xstrdup(""));
    edits_settle(&candidate.edits);
    VEC_PUSH(&plan->candidates, candidate);
}

/* The heaviest, until they hold most of the code. A loop within another that is taken is named with it. */
static void propose_loops(struct plan *plan)
{
    const struct python_map *map = plan->map;
    struct candidate candidate = {.suspect = SUSPECT_LOOP};

    for (int i = 0; i < (int)map->lines.count && candidate.count < MOST_PLACES; i++)
        if (map->lines.at[i].is_unrolled && map->lines.at[i].weight >= map->weight / (MOST_PLACES + 1))
            candidate.lines[candidate.count++] = i;
    struct tally tally = tally_of(plan, &candidate);
    if (candidate.count && tally.weight >= CAUSE_SHARE * map->weight &&
        plan->copies[tally.heaviest] >= LEAST_TRIPS * plan->values)
        propose(plan, candidate);
}

static void propose_lines(struct plan *plan, size_t most)
{
    const struct python_map *map = plan->map;
    struct candidate candidate = {.suspect = SUSPECT_LINES};
    double weight = 0;

    for (; weight < PROMISING_SHARE * map->weight && candidate.count < most; candidate.count++) {
        candidate.lines[candidate.count] = plan->ranked[candidate.count];
        weight += map->lines.at[plan->ranked[candidate.count]].own_weight;
    }
    if (weight >= PROMISING_SHARE * map->weight && (most == 1 || candidate.count > 1))
        propose(plan, candidate);
}

static void *make_plan(struct search *search)
{
    struct plan *plan = xcalloc(1, sizeof(*plan));

    plan->map = &search->evidence.python_map;
    plan->ranked = python_map_rank(plan->map);
    count_copies(plan);
    count_values(plan);
    if (search->symptom.metric == METRIC_SPILLS)
        propose_cap(plan);
    propose_loops(plan);
    propose_lines(plan, 1);
    if (plan->values >= LARGE_BLOCK_VALUES)
        propose(plan, (struct candidate){.suspect = SUSPECT_BLOCK});
    propose_lines(plan, MOST_PLACES);
    return plan;
}

static void free_plan(void *data)
{
    struct plan *plan = data;

    VEC_EACH (candidate, &plan->candidates)
        edits_fini(&candidate->edits);
    free(plan->candidates.at);
    free(plan->ranked);
    free(plan->copy);
    free(plan->copies);
    free(plan);
}

/* Gives how many of the kernel's statements, up to MOST_PLACES, set the shape of a block. */
static size_t find_shapes(const struct python_map *map, struct place shapes[MOST_PLACES])
{
    size_t count = 0;

    for (int line = map->kernel.first + 1; line <= map->kernel.last && count < MOST_PLACES; line++) {
        size_t length;
        const char *text = source_line(map->kernel.source, line, &length);
        struct place place = {map->kernel.source, line, line, 1 + (int)strspn(text, " \t")};

        if (python_mentions(place, BLOCK_SHAPES))
            shapes[count++] = place;
    }
    return count;
}

static void link_heaviest(const struct plan *plan, const struct candidate *candidate, struct finding *finding)
{
    const struct python_map *map = plan->map;

    for (size_t i = 0; i < map->lines.count && i < MOST_LINKS; i++) {
        const struct python_line *line = &map->lines.at[plan->ranked[i]];

        if (line->own_weight >= ADVICE_SHARE * map->weight &&
            (candidate->suspect == SUSPECT_BLOCK || is_in_unrolled_loop(map, line->frame)))
            finding_add_link(finding, line->place,
                             xformat("makes %.0f%% of the code", 100 * line->own_weight / map->weight));
    }
}

static void link_callers(const struct python_map *map, int line, struct finding *finding)
{
    for (int at = map->lines.at[line].frame; (at = map->frames.at[at].parent) >= 0;) {
        const struct python_line *outer = &map->lines.at[map->frames.at[at].line];

        finding_add_link(finding, outer->place,
                         xstrdup(outer->is_unrolled ? "in this unrolled loop" : "called from here"));
    }
}

static void say_block(const struct plan *plan, struct finding *finding)
{
    /* Triton up to 3.1 has .maxntid. */
    long warps = (read_directive(plan->map, ".reqntid") + read_directive(plan->map, ".maxntid")) / WARP_THREADS;

    finding_say(finding, "Triton writes each operation out for every element that a thread holds.");
    if (plan->values >= LARGE_BLOCK_VALUES)
        finding_say(finding, "Here a thread loads or stores %d values at a time.", plan->values);
    finding_say(finding, "Use a smaller block, in a loop if need be, or more warps than num_warps=%ld.", warps);
}

static void describe(const struct plan *plan, const struct candidate *candidate, struct finding *finding)
{
    const struct python_map *map = plan->map;
    struct tally tally = tally_of(plan, candidate);
    struct place shapes[MOST_PLACES];
    size_t shape_count = find_shapes(map, shapes);
    int length;
    const char *opcode = opcode_at(map, tally.heaviest, &length);
    struct place heaviest = map->lines.at[map->frames.at[map->by_token[tally.heaviest]].line].place;
    bool is_loop = candidate->suspect == SUSPECT_LOOP, is_one = candidate->count == 1;

    for (size_t i = 0; i < candidate->count; i++)
        VEC_PUSH(&finding->places, map->lines.at[candidate->lines[i]].place);
    for (size_t i = 0; i < shape_count && candidate->suspect == SUSPECT_BLOCK; i++)
        VEC_PUSH(&finding->places, shapes[i]);
    if (!finding->places.count)
        VEC_PUSH(&finding->places, map->lines.at[0].place);
    if (candidate->suspect == SUSPECT_CAP) {
        finding_say(finding, "It is launched with maxnreg=%ld, which is too few. Raise that, or leave it out.",
                    read_directive(map, ".maxnreg"));
        return;
    }
    if (candidate->count)
        finding_say(finding, "%s %d PTX instructions, %.0f%% of the kernel, among them %d of %.*s.",
                    is_loop ? (is_one ? "Unrolled, this loop makes" : "Unrolled, these loops make")
                            : (is_one ? "This line makes" : "These lines make"),
                    tally.instructions, 100 * tally.weight / map->weight, plan->copies[tally.heaviest], length,
                    opcode);
    else
        finding_say(finding, "With blocks of this size the kernel has %d PTX instructions, among them %d of %.*s.",
                    tally.instructions, plan->copies[tally.heaviest], length, opcode);
    if (is_loop)
        finding_say(finding,
                    "Write a plain `range` where the body needs no constant index, or unroll fewer trips.");
    else if (starts_with(opcode, "fma") && python_mentions(heaviest, "dot("))
        finding_say(finding,
                    "The tl.dot on line %d uses no tensor cores; with other rounding, fp16 or bf16 inputs or "
                    "input_precision=\"tf32\" let it.",
                    heaviest.first);
    if (!is_loop)
        say_block(plan, finding);
    if (candidate->suspect != SUSPECT_LINES) {
        link_heaviest(plan, candidate, finding);
        return;
    }
    link_callers(map, candidate->lines[0], finding);
    for (size_t i = 0; i < shape_count; i++)
        finding_add_link(finding, shapes[i], xstrdup("sets a block's size"));
}

static void say_measured(const struct candidate *candidate, const struct measurement *after,
                         struct finding *finding)
{
    const struct kernel *kernel = symptom_worst_kernel(METRIC_SPILLS, after);
    AUTO_FREE char *thinned = xformat("With one in %d of those instructions left", THINNING);

    finding_say(finding, "%s, ptxas takes %s of CPU and %s, and makes %lld spill instructions.",
                candidate->suspect == SUSPECT_CAP ? "Without the cap" : thinned, units_duration(after->cpu_s).text,
                units_size((int64_t)after->peak_bytes).text,
                kernel ? (long long)fmax(0, (double)kernel->spill_count) : 0);
}

static void run(struct trial *trial, void *data)
{
    static const char *const kinds[] = {[SUSPECT_CAP] = "register_cap",
                                        [SUSPECT_LOOP] = "unroll",
                                        [SUSPECT_LINES] = "straight_line",
                                        [SUSPECT_BLOCK] = "block_size"};
    const struct plan *plan = data;
    const struct search *search = trial->search;
    double threshold = search->is_last_try ? search_works(search) : search_cures(search);

    VEC_EACH (candidate, &plan->candidates) {
        struct variant variant = {0};

        if (!trial->waiting)
            edits_copy(&variant.edits, &candidate->edits);
        struct probe *probe = trial_try_variant(trial, variant, threshold);
        if (!trial_is_cured(trial, probe, threshold))
            continue;
        struct finding *finding = trial_add(trial, kinds[candidate->suspect], trial_saving(trial, probe));
        struct ptx_item header = item_at(plan->map, plan->map->body->first);
        finding->cure = probe;
        finding->kernel = ptx_function_name(&header);
        describe(plan, candidate, finding);
        say_measured(candidate, &probe->measured, finding);
        if (symptom_is_cost(&search->symptom))
            flags_propose(trial, finding);
        return;
    }
}

static double gain(const struct search *search)
{
    return search->evidence.python_map.weight > 0 && search->symptom.metric != METRIC_ERROR;
}

const struct strategy strategy_python_lines = {
    "thinning out the code of Python lines", COST_CODE, COST_ANY, gain, make_plan, free_plan, .run = run};
