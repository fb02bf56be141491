#include "search/sample.h"

#include "search/search.h"
#include "source/program.h"

#include <math.h>

/* The compiler hashes each instantiation's name, so every probe picks the same ones. It takes C++17. */
#define PICK \
    " if constexpr ([](const char *name) { unsigned hash = 0; for (; *name; name++) hash = (hash ^ *name) * " \
    "16777619u; return hash >> 12; }(__PRETTY_FUNCTION__) %% %d == %d) {"

static void add_pick(const struct sample *sample, int remainder, edit_list *edits)
{
    const struct node *body = sample->kernel->child;
    AUTO_FREE char *opening = xformat(PICK, sample->stride, remainder);
    edit_list all = {0};

    edits_insert_after(&all, body->source, body->first, opening);
    edits_copy(&all, edits);
    edits_insert_before(&all, body->source, body->last, "}");
    edits_settle(&all);
    edits_fini(edits);
    *edits = all;
}

static struct probe *ask(const struct sample *sample, struct subject *subject, int remainder, double cpu_s)
{
    struct variant variant = {.depth = recipe_narrow_depth(&subject->recipe)};

    add_pick(sample, remainder, &variant.edits);
    struct probe *probe = subject_ask(subject, variant, cpu_s);
    probe->is_kept = true;
    return probe;
}

struct instantiations {
    const struct node *kernel;
    double count, code_bytes, most_bytes;
};

static struct instantiations largest_family(const struct program *program, const struct gauge *narrow)
{
    VEC(struct instantiations) families = {0};
    struct instantiations largest = {0};

    VEC_EACH (kernel, &narrow->compile->kernels) {
        const struct node *node =
            measurement_is_for(kernel, narrow->arch) ? program_find_kernel(program, kernel->symbol) : NULL;
        size_t index = 0;

        while (index < families.count && families.at[index].kernel != node)
            index++;
        if (index == families.count)
            VEC_PUSH(&families, (struct instantiations){.kernel = node});
        struct instantiations *family = &families.at[index];
        family->count++;
        family->code_bytes += (double)kernel->code_bytes;
        family->most_bytes = fmax(family->most_bytes, (double)kernel->code_bytes);
        if (node && node->child && family->code_bytes > largest.code_bytes)
            largest = *family;
    }
    free(families.at);
    return largest;
}

void sample_start(struct sample *sample, struct subject *subject, const struct gauge *narrow)
{
    if (sample->kernel || narrow->before < LEAST_SAMPLED_CPU_S || narrow->compile->result != RESULT_OK)
        return;
    struct instantiations family = largest_family(&subject->program, narrow);
    if (family.count < LEAST_SAMPLED_KERNELS || family.most_bytes > SPREAD_SHARE * family.code_bytes ||
        family.code_bytes < SAMPLED_CODE_SHARE * symptom_figure(METRIC_CODE, narrow->compile, narrow->arch))
        return;
    *sample = (struct sample){family.kernel, .stride = 1};
    sample->none = ask(sample, subject, 1, SAMPLE_COST_SHARE * narrow->before);
    if (!probe_compiled(prober_wait(&subject->prober, sample->none)))
        return;
    /* The kernels that are picked must cost as much as all the rest, or noise would pass for a cure. */
    double none_s = sample->none->measured.cpu_s, most = fmin(sqrt(family.count), narrow->before / none_s - 1);
    while (2 * sample->stride <= most)
        sample->stride *= 2;
    if (sample->stride > 1)
        sample->some = ask(sample, subject, 0, SAMPLE_COST_SHARE * narrow->before);
}

void sample_adopt(struct sample *sample, struct subject *subject, struct gauge *narrow)
{
    if (!sample->some || sample->is_in_use || !probe_compiled(prober_wait(&subject->prober, sample->some)))
        return;
    double some_s = sample->some->measured.cpu_s, none_s = sample->none->measured.cpu_s;
    double scale = (some_s - none_s) / (narrow->before - none_s);

    if (some_s - none_s < SAMPLE_SIGNAL_SHARE * some_s)
        return;
    sample->is_in_use = true;
    narrow->compile = &sample->some->measured;
    narrow->before = some_s;
    narrow->least = none_s + scale * (fmax(narrow->least, none_s) - none_s);
    narrow->empty = none_s + scale * (narrow->empty - none_s);
}

void sample_apply(const struct sample *sample, edit_list *edits)
{
    if (sample->is_in_use)
        add_pick(sample, 0, edits);
}
