/* -maxrregcount on the command line. The place is the kernel that suffers from it. */
#include "search/site.h"
#include "source/program.h"

static void find(const struct site_query *query, struct node *kernel, site_list *sites)
{
    bool pressed = query->metric == METRIC_SPILLS || query->failure == FAILURE_REGISTERS;

    if (!pressed || !query->has_register_cap || !program_is_kernel(query->program, kernel) ||
        kernel->weight < query->total_weight / 2)
        return;
    struct site site = site_on(&kind_register_cap, kernel, kernel->first, node_header_end(kernel));
    site.share = 1;
    site.preference = 1.1;
    site.is_offered = true;
    VEC_PUSH(sites, site);
}

static char *explain(const struct program *program, const struct site *site)
{
    AUTO_FREE char *kernel = node_name(site->node);

    (void)program;
    return xformat("The command's -maxrregcount leaves %s fewer registers than it has live values. Without that "
                   "cap fewer blocks fit a multiprocessor.",
                   kernel);
}

const struct kind kind_register_cap = {
    .name = "register_cap", .find = find, .explain = explain, .flags = "-maxrregcount=255"};
