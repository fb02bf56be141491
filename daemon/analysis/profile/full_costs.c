#include "profile/full_costs.h"

#include "source/program.h"

/* The host compiler's time for one kernel's stub and launch, as measured on ggml's files at -O3. */
#define HOST_STUB_S 0.04

typedef VEC(struct part *) kernel_parts;

static void add_passing(const kernel_parts *kernels, struct place lines, kernel_parts *owners)
{
    VEC_EACH (kernel, kernels)
        if (chains_pass_through((*kernel)->chain, lines))
            VEC_PUSH(owners, *kernel);
}

/* Beyond the line that asks for a kernel, only a template that is instantiated many times grows with their number.
 */
static void find_owners(const struct row *template, const kernel_parts *kernels, const struct program *program,
                        kernel_parts *owners)
{
    const struct node *node = node_on_line(template->place.source, template->place.first);
    const struct node *function = node_enclosing(node, NODE_FUNCTION);

    add_passing(kernels, template->place, owners);
    if (owners->count || template->count < 2)
        return;
    if (function && !program_is_device_code(program, node)) {
        if (!template->is_library)
            add_passing(kernels, node_place(function->source, function->first, function->last), owners);
        return;
    }
    VEC_EACH (kernel, kernels)
        if ((*kernel)->chain && (*kernel)->chain->definition.source && (*kernel)->chain->parameters.count)
            VEC_PUSH(owners, *kernel);
}

static void share_template(const struct row *template, const kernel_parts *kernels, const struct program *program)
{
    kernel_parts owners = {0};
    double owners_s = 0;

    find_owners(template, kernels, program, &owners);
    VEC_EACH (owner, &owners)
        owners_s += (*owner)->cpu_s;
    VEC_EACH (owner, &owners) {
        double share = owners_s > 0 ? (*owner)->cpu_s / owners_s : 1 / (double)owners.count;

        (*owner)->full_cpu_s += share * template->cpu_s;
        (*owner)->full_peak_bytes += share * template->peak_bytes;
    }
    free(owners.at);
}

/* The host compiler instantiates the launchers once more, and the rest of its time isn't the kernels'. */
static double most_host_s(const struct part *kernel)
{
    return kernel->is_function ? 0 : HOST_STUB_S + kernel->full_cpu_s - kernel->cpu_s;
}

void full_costs_count(struct rows *rows, const struct program *program)
{
    kernel_parts kernels = {0};
    double host_s = 0, wanted_s = 0;

    VEC_EACH (row, &rows->all) {
        host_s += (*row)->kind == ROW_HOST ? (*row)->cpu_s : 0;
        VEC_EACH (part, &(*row)->parts) {
            if (!part->symbol)
                continue;
            part->full_cpu_s = part->cpu_s;
            part->full_peak_bytes = (*row)->cpu_s > 0 ? (*row)->peak_bytes * part->cpu_s / (*row)->cpu_s : 0;
            VEC_PUSH(&kernels, part);
        }
    }
    VEC_EACH (row, &rows->all)
        if ((*row)->kind == ROW_TEMPLATE && (*row)->place.source)
            share_template(*row, &kernels, program);
    VEC_EACH (kernel, &kernels)
        wanted_s += most_host_s(*kernel);
    VEC_EACH (kernel, &kernels)
        (*kernel)->full_cpu_s += (wanted_s > host_s ? host_s / wanted_s : 1) * most_host_s(*kernel);
    free(kernels.at);
}

struct row full_costs_sum(const part_list *kernels)
{
    struct row sum = {ROW_KERNELS, .count = kernels->count};

    VEC_EACH (kernel, kernels) {
        sum.cpu_s += (*kernel)->full_cpu_s;
        sum.peak_bytes += (*kernel)->full_peak_bytes;
        sum.code_bytes += (*kernel)->code_bytes;
    }
    return sum;
}
