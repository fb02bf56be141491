/* Large objects that are passed, returned or copied by value. */
#include "base/units.h"
#include "search/site.h"
#include "source/constants.h"
#include "source/program.h"

#include <math.h>

#define COPY_INSTRUCTIONS_PER_BYTE 0.5

#define CHECK_FIRST \
    "Check that nothing writes to the original while the copy is in use: through another argument, a pointer or " \
    "another thread, in any caller. A function's other declarations must change too."

enum { IN_PLACE = 1 }; /* a site's factor: the copy is changed, so its edit changes the original */

/* Whether the variable named at `name` is assigned to, as a whole or in part, before `last`. */
static bool is_written(const struct source *source, int name, int last)
{
    for (int at = name + 2; at <= last; at++) {
        if (!tokens_equal(source, at, source, name) || token_is(source, at - 1, ". ->"))
            continue;
        int after = at + 1;
        while (token_is(source, after, ". ["))
            after = token_is(source, after, ".") ? after + 2 : token_after(source, after);
        if (token_is(source, after, "= += -= *= /= %= &= |= ^= ++ --"))
            return true;
    }
    return false;
}

/* Whether a method is called on it, or it is passed on. Only the compiler knows if that changes it. */
static bool is_lent(const struct source *source, int name, int last)
{
    for (int at = name + 2; at <= last; at++)
        if (tokens_equal(source, at, source, name) &&
            ((token_is(source, at + 1, ".") && token_is(source, at + 3, "(")) ||
             (token_is(source, at - 1, "( , &") && token_is(source, at + 1, ", )"))))
            return true;
    return false;
}

/* The function's or the lambda's, for a site on a parameter. */
static const struct node *body_of(const struct site *site)
{
    const struct node *body = site->node->child;

    while (body->next && body->first < site->last)
        body = body->next;
    return body;
}

static double weight_of_calls(const struct program *program, const struct source *home, int name, int *calls)
{
    double weight = 0;

    VEC_EACH (entry, &program->sources) {
        const struct source *source = *entry;

        for (int at = 0; at < source->code_count; at++) {
            const struct node *owner = token_at(source, at)->owner;

            if (owner && owner->kind == NODE_STATEMENT && tokens_equal(source, at, home, name)) {
                weight += owner->own_weight;
                ++*calls;
            }
        }
    }
    return weight;
}

/* Fills in a site on the declaration `first` to `name`, if that is of a large object. */
static bool is_large(const struct site_query *query, struct site *site, int name, int scope_end)
{
    const struct source *source = site->node->source;

    if (name <= site->first || !token_is_word(source, name) ||
        !(token_is_word(source, name - 1) || token_is(source, name - 1, ">")) ||
        tokens_find(source, site->first, name, "* & && . -> return static constexpr using else") != NO_TOKEN)
        return false;
    struct size_guess size = constants_size(query->program, source, site->first, name - 1);
    site->detail = name;
    site->check_first = CHECK_FIRST;
    site->amount = size.exact ? size.bytes : 0;
    site->factor = is_written(source, name, scope_end) ? IN_PLACE : 0;
    site->preference = site->factor == IN_PLACE ? 0.8 : 1.1;
    site->share = size.bytes;
    return size.bytes >= LARGE_BYTES;
}

static void add_site(struct site site, int scope_end, site_list *sites)
{
    VEC_PUSH(sites, site);
    if (site.factor == IN_PLACE || !is_lent(site.node->source, site.detail, scope_end) ||
        tokens_find(site.node->source, site.first, site.detail, "const") != NO_TOKEN)
        return;
    site.is_offered = false;
    site.factor = IN_PLACE;
    site.preference = 0.8;
    VEC_PUSH(sites, site);
}

/* `called_as` is the name of the function or the lambda, or NO_TOKEN. */
static void add_parameter(const struct site_query *query, struct site site, int called_as, site_list *sites)
{
    const struct node *function = site.node;
    int equal = tokens_find(function->source, site.first, site.last, "="), calls = 0;
    bool is_kernel = program_is_kernel(query->program, function);
    bool large = is_large(query, &site, equal == NO_TOKEN ? site.last : equal - 1, body_of(&site)->last);
    double bytes = site.share;

    if (query->failure == FAILURE_PARAMETER_SPACE) {
        /* A template parameter's size can't be guessed, so any parameter that isn't a plain number is a suspect. */
        if (is_kernel && site.detail && (large || site.amount == 0)) {
            site.share = bytes / (bytes + 4096);
            VEC_PUSH(sites, site);
        }
        return;
    }
    if (!large || !query_is_about_code(query))
        return;
    double copying = is_kernel               ? bytes * COPY_INSTRUCTIONS_PER_BYTE
                     : called_as == NO_TOKEN ? function->weight
                                             : weight_of_calls(query->program, function->source, called_as, &calls);
    if (function->weight <= 0 && copying <= 0)
        return;
    copying = fmax(copying, bytes * COPY_INSTRUCTIONS_PER_BYTE * fmax(calls, function->copies) / 4);
    site.share = fmin(1, copying / query->total_weight);
    /* A kernel can't take a reference to the host's memory. */
    site.is_offered = !is_kernel && site.factor != IN_PLACE;
    if (is_kernel)
        VEC_PUSH(sites, site);
    else
        add_site(site, body_of(&site)->last, sites);
}

static void add_parameters(const struct site_query *query, struct node *node, int open, int called_as,
                           site_list *sites)
{
    const struct source *source = node->source;
    int close = token_at(source, open)->partner, first = open + 1;

    for (int at = first; at <= close; at = token_after(source, at)) {
        at = token_skip_angles(source, at);
        if (at == close || token_is(source, at, ",")) {
            add_parameter(query, site_on(&kind_by_value, node, first, at - 1), called_as, sites);
            first = at + 1;
        }
    }
}

static void find_parameters(const struct site_query *query, struct node *node, site_list *sites)
{
    const struct source *source = node->source;

    if ((node->kind != NODE_FUNCTION && node->kind != NODE_STATEMENT) || !node->child ||
        !program_is_device_code(query->program, node))
        return;
    if (node->kind == NODE_FUNCTION) {
        add_parameters(query, node, node->open, node->name, sites);
        return;
    }
    int from = node->first;
    NODE_EACH_CHILD (body, node) {
        int open = body->first;

        while (open > from && !(token_is(source, open, "(") && token_is(source, open - 1, "] __device__ __host__")))
            open--;
        int equal = tokens_find(source, from, open, "=");
        if (open > from)
            add_parameters(query, node, open, equal == NO_TOKEN ? NO_TOKEN : equal - 1, sites);
        from = body->last;
    }
}

static void find_copy(const struct site_query *query, struct node *statement, site_list *sites)
{
    const struct source *source = statement->source;

    if (statement->kind != NODE_STATEMENT || statement->weight <= 0 || !query_is_about_code(query))
        return;
    int equal = tokens_find(source, statement->first, statement->last, "=");
    struct site site = site_on(&kind_copy, statement, statement->first, statement->last);
    if (equal == NO_TOKEN || token_is(source, equal + 1, "{") ||
        tokens_find(source, equal + 2, statement->last, "( ,") != NO_TOKEN)
        return;
    bool large = is_large(query, &site, equal - 1, statement->parent->last);
    /* With auto the size is unknown, but a plain copy that makes this much code can only be a large one. */
    if (!large && !(site.detail && token_is(source, equal - 2, "auto") && statement->own_weight > 4 * LARGE_BYTES))
        return;
    site.share = fmin(1, fmax(statement->weight, site.share * COPY_INSTRUCTIONS_PER_BYTE) / query->total_weight);
    site.is_offered = site.factor != IN_PLACE;
    add_site(site, statement->parent->last, sites);
}

/* Writes the reference as the file does: "T &x" unless it has more of "T& x". */
static void make_reference(const struct source *source, int name, edit_list *edits)
{
    int leaning_left = 0;

    for (int at = 1; at < source->code_count; at++)
        if (token_is(source, at, "& *") && token_is_word(source, at + 1))
            leaning_left += (token_text(source, at)[1] == ' ') - (token_text(source, at)[-1] == ' ');
    if (leaning_left > 0)
        edits_insert_after(edits, source, name - 1, "&");
    else
        edits_insert_before(edits, source, name, "&");
}

static void edit_declaration(const struct source *source, int first, int name, bool constant, edit_list *edits)
{
    int grid_constant = tokens_find(source, first, name, "__grid_constant__");

    if (constant && tokens_find(source, first, name, "const") == NO_TOKEN)
        edits_insert_before(edits, source, first, "const ");
    if (grid_constant != NO_TOKEN)
        edits_replace(edits, source, grid_constant, grid_constant, "");
    make_reference(source, name, edits);
}

/* A prototype that kept the old parameter would make every call ambiguous. */
static void edit_prototypes(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct node *function = site->node;
    int length = token_after(function->source, function->open) - function->open;

    VEC_EACH (entry, &program->nodes) {
        const struct node *other = *entry;
        int shift = other->open - function->open;

        if (other->kind == NODE_DECLARATION && other->name != NO_TOKEN &&
            tokens_equal(other->source, other->name, function->source, function->name) &&
            token_after(other->source, other->open) - other->open == length &&
            tokens_equal(other->source, site->first + shift, function->source, site->first))
            edit_declaration(other->source, site->first + shift, site->detail + shift, true, edits);
    }
}

/* A copy that is written to becomes the original, written in place. That shows the cost, and is no fix. */
static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct node *node = site->node;
    const struct source *source = node->source;
    AUTO_FREE char *type = tokens_text(source, site->first, site->detail - 1);
    AUTO_FREE char *name = tokens_text(source, site->detail, site->detail);

    edit_declaration(source, site->first, site->detail, site->factor != IN_PLACE || site->kind == &kind_by_value,
                     edits);
    if (node->kind == NODE_FUNCTION)
        edit_prototypes(program, site, edits);
    if (site->factor != IN_PLACE)
        return;
    if (site->kind == &kind_copy) {
        edits_add(edits, source, token_at(source, site->detail + 2)->offset, 0, xformat("(%s &)", type));
        return;
    }
    edits_replace(edits, source, site->detail, site->detail, "ptxwatch_original");
    edits_add(edits, source, token_at(source, body_of(site)->first)->offset + 1, 0,
              xformat(" %s &%s = (%s &)ptxwatch_original;", type, name, type));
    if (node->kind == NODE_FUNCTION && tokens_equal(source, node->name - 1, source, site->detail - 1))
        make_reference(source, node->name, edits); /* Big step(Big state) copies on the way out too. */
}

static char *explain(const struct program *program, const struct site *site)
{
    AUTO_FREE char *name = tokens_text(site->node->source, site->detail, site->detail);
    AUTO_FREE char *function = site->node->kind == NODE_FUNCTION ? node_title(site->node) : xstrdup("The lambda");
    AUTO_FREE char *size =
        site->amount > 0 ? xformat("about %s", units_size((int64_t)site->amount).text) : xstrdup("a large object");
    const char *advice = site->factor == IN_PLACE
                             ? " It is changed afterwards, so no patch is safe: update one object in place."
                             : "";

    if (site->kind == &kind_copy)
        return xformat("%s is a copy of %s, made word by word.%s", name, size, advice);
    if (program_is_kernel(program, site->node))
        return xformat("The kernel %s takes %s, %s, by value. Keep it in device memory and pass a pointer.",
                       function, name, size);
    return xformat("%s takes %s, %s, by value, so each call copies it word by word.%s", function, name, size,
                   advice);
}

const struct kind kind_by_value = {
    .name = "by_value", .find = find_parameters, .edit = edit, .explain = explain, .is_benign = site_always};
const struct kind kind_copy = {.name = "by_value", .find = find_copy, .edit = edit, .explain = explain};
