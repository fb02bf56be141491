#include "search/remedies/split_plan.h"

#include "base/path.h"
#include "source/conditionals.h"
#include "source/macros.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define EVERY_PART (-1)

/* What moves as one: a declaration of the source, or else one instantiation of a function that launches. */
struct portion {
    const struct node *declaration;
    const char *instance; /* borrowed from a chain */
    double cpu_s;
    int part; /* 0 is the source itself */
};

struct division {
    VEC(struct portion) portions;
    int parts;
    double longest_s;
};

static const struct node *declaration_at(const struct step *step)
{
    return node_outermost(node_on_line(step->place.source, step->place.first));
}

/* Only a function with external linkage can be defined in another file than its callers. */
static bool can_move(const struct program *program, const struct step *step)
{
    const char *name = strrchr(step->callee, ':') ? strrchr(step->callee, ':') + 1 : step->callee;
    const struct node *function = table_get(&program->functions, name, strlen(name));

    return step->instance && function && !function->namesake && !function->parent &&
           !function->source->is_library &&
           macros_find_mention(program, function->source, function->first, function->name,
                               "static inline constexpr auto __forceinline__ __global__") == NO_TOKEN;
}

/* At depth -1 the portions are the source's declarations. */
static struct portion portion_of(const struct part *kernel, int depth, const struct subject *subject)
{
    const struct chain *chain = kernel->chain;

    if (depth < 0 && chain->steps.at->place.source == subject->main_source)
        return (struct portion){.declaration = declaration_at(chain->steps.at)};
    if (depth >= 0 && (size_t)depth < chain->steps.count && chain->steps.at->place.source == subject->main_source &&
        can_move(&subject->program, &chain->steps.at[depth]))
        return (struct portion){.instance = chain->steps.at[depth].instance};
    return (struct portion){0};
}

static int costliest_first(const void *first, const void *second)
{
    const struct portion *a = first, *b = second;

    return (a->cpu_s < b->cpu_s) - (a->cpu_s > b->cpu_s);
}

/* Each portion goes to the part that has least so far. Every part pays `fixed_s` again. */
static void deal(struct division *division, int parts, double fixed_s)
{
    double loads[MOST_SPLIT_FILES] = {0};

    division->parts = parts;
    division->longest_s = 0;
    VEC_EACH (portion, &division->portions) {
        portion->part = 0;
        for (int part = 1; part < parts; part++)
            portion->part = loads[part] < loads[portion->part] ? part : portion->part;
        loads[portion->part] += portion->cpu_s;
        division->longest_s = fmax(division->longest_s, fixed_s + loads[portion->part]);
    }
}

static struct division divide_at(int depth, const struct family *family, const struct search *search)
{
    double whole_s = search->baseline->cpu_s, fixed_s = whole_s;
    struct division division = {.longest_s = whole_s};

    VEC_EACH (kernel, &family->kernels) {
        struct portion portion = portion_of(*kernel, depth, &search->subject);
        size_t index = 0;

        if (!portion.declaration && !portion.instance)
            continue;
        while (index < division.portions.count &&
               !(portion.instance ? equals(portion.instance, division.portions.at[index].instance)
                                  : portion.declaration == division.portions.at[index].declaration))
            index++;
        if (index == division.portions.count)
            VEC_PUSH(&division.portions, portion);
        division.portions.at[index].cpu_s += (*kernel)->full_cpu_s;
        fixed_s -= (*kernel)->full_cpu_s;
    }
    VEC_SORT(&division.portions, costliest_first);
    for (int parts = 2; parts <= MOST_SPLIT_FILES && (!search->cores || parts <= search->cores) &&
                        (size_t)parts <= division.portions.count && division.longest_s > SPLIT_AIM_SHARE * whole_s;
         parts++)
        deal(&division, parts, fixed_s);
    return division;
}

/* Templates, types and what has no symbol of its own may be compiled by every part. */
static bool may_repeat(const struct program *program, const struct node *node)
{
    const struct source *source = node->source;
    int head_end = node->kind == NODE_FUNCTION ? node->name : tokens_find(source, node->first, node->last, "= ( ;");

    if (token_is(source, node->first, "template"))
        return token_is(source, node->first + 1, "<") &&
               (node->kind == NODE_CLASS || !token_is(source, node->first + 2, ">"));
    return node->kind == NODE_CLASS || token_is(source, node->first, "using typedef enum static_assert ;") ||
           (node->kind == NODE_DECLARATION && node->name != NO_TOKEN) ||
           macros_find_mention(program, source, node->first, head_end, "static inline constexpr __forceinline__") !=
               NO_TOKEN ||
           (node->kind == NODE_DECLARATION && token_is(source, node->first, "extern const"));
}

static int part_of(const struct program *program, const struct division *division, const struct node *node)
{
    VEC_EACH (portion, &division->portions)
        if (portion->declaration == node)
            return portion->part;
    return may_repeat(program, node) ? EVERY_PART : 0;
}

static bool has_directive(const struct source *source, int first_line, int last_line)
{
    for (int line = first_line; line <= last_line; line++) {
        const char *text = source->text + source->lines.at[line - 1];

        if (text[strspn(text, " \t")] == '#')
            return true;
    }
    return false;
}

/* Each is declared for all, and defined by one. The source's own stay as they are. */
static void declare_instances(const struct division *division, const char *macro, struct text *lines)
{
    for (int part = 1; part < division->parts && division->portions.at->instance; part++) {
        AUTO_TEXT struct text defined = {0}, declared = {0};

        VEC_EACH (portion, &division->portions) {
            if (portion->part == part) {
                text_printf(&defined, "template decltype(%s) %s;\n", portion->instance, portion->instance);
                text_printf(&declared, "extern template decltype(%s) %s;\n", portion->instance, portion->instance);
            }
        }
        text_printf(lines, "#if %s == %d\n%s#else\n%s#endif\n", macro, part, text_string(&defined),
                    text_string(&declared));
    }
}

struct writer {
    const struct source *source;
    const char *macro;
    edit_list *edits;
    const struct node *open; /* the last declaration of the #if that is open, or NULL */
    int open_part, first_line;
};

static void close_run(struct writer *writer)
{
    if (writer->open)
        edits_add_line(writer->edits, writer->source, token_last_line(writer->source, writer->open->last) + 1,
                       "#endif");
    writer->open = NULL;
}

/* Returns false for a declaration that shares a line with another part's. `before` goes ahead of its #if. */
static bool write_declaration(struct writer *writer, const struct node *node, int part, const char *before)
{
    const struct source *source = writer->source;
    struct place lines = node_place(source, node->first, node->last);
    bool continues = writer->open && part == writer->open_part && writer->open->last + 1 == node->first &&
                     !before[0] && !has_directive(source, token_last_line(source, writer->open->last), lines.first);
    AUTO_FREE char *opening = xformat("%s#if %s == %d", before, writer->macro, part);

    if (!continues && (writer->open || part != EVERY_PART) && node->first > 0 &&
        token_last_line(source, node->first - 1) == lines.first)
        return false;
    if (!continues)
        close_run(writer);
    if (!continues && part != EVERY_PART)
        edits_add_lines(writer->edits, source, lines.first, opening);
    if (part != EVERY_PART) {
        writer->open = node;
        writer->open_part = part;
        writer->first_line = writer->first_line ? writer->first_line : lines.first;
    }
    return true;
}

static bool asks_for_kernels(const struct family *family, const struct node *node)
{
    VEC_EACH (kernel, &family->kernels)
        if (declaration_at((*kernel)->chain->steps.at) == node)
            return true;
    return false;
}

static bool edit_source(struct split_plan *plan, const struct division *division, const struct family *family,
                        const struct subject *subject, const char *macro)
{
    const struct source *source = subject->main_source;
    AUTO_EDITS edit_list guards = {0};
    struct writer writer = {source, macro, .edits = &guards};
    bool has_declared = false;

    VEC_EACH (entry, &subject->program.nodes) {
        const struct node *node = *entry;
        AUTO_TEXT struct text before = {0};

        if (node->source != source || node->parent || node->kind == NODE_MACRO)
            continue;
        bool asks = asks_for_kernels(family, node);
        int part = part_of(&subject->program, division, node);
        /* An instance would be named outside the #if that may switch it off. */
        if (asks && division->portions.at->instance &&
            conditionals_divide(source, token_at(source, node->first)->line, token_last_line(source, node->last)))
            return false;
        if (asks && !has_declared)
            declare_instances(division, macro, &before);
        has_declared |= asks;
        if (!write_declaration(&writer, node, asks && part == EVERY_PART ? 0 : part, text_string(&before)))
            return false;
    }
    close_run(&writer);
    AUTO_FREE char *heading =
        xformat("// This file is compiled in %d parts, side by side. The others define %s and include it.\n"
                "#ifndef %s\n#define %s 0\n#endif\n",
                division->parts, macro, macro, macro);
    edits_add_lines(&plan->edits, source, conditionals_line_outside(source, writer.first_line), heading);
    edits_copy(&plan->edits, &guards);
    edits_settle(&plan->edits);
    return true;
}

static bool write_plan(struct split_plan *plan, const struct division *division, const struct family *family,
                       const struct subject *subject)
{
    const struct source *source = subject->main_source;
    const char *suffix = path_suffix(source->path), *end = source_line_end(source, 1);
    AUTO_FREE char *stem = xstrndup(source->path, strlen(source->path) - strlen(suffix));
    AUTO_FREE char *macro = source_macro_name(path_base(stem), "PART");

    for (int part = 1; part < division->parts; part++) {
        strings_add_owned(&plan->files, xformat("%s_part%d%s", stem, part, suffix));
        strings_add_owned(&plan->texts, xformat("#define %s %d%s#include \"%s\"%s", macro, part, end,
                                                path_base(source->path), end));
        if (access(plan->files.at[part - 1], F_OK) == 0)
            return false;
    }
    return edit_source(plan, division, family, subject, macro);
}

/* The outermost division that is good enough is the easiest to read. */
bool split_plan_make(struct split_plan *plan, const struct family *family, const struct search *search)
{
    double whole_s = search->baseline->cpu_s;
    struct division best = {.longest_s = SPLIT_WORTH_SHARE * whole_s};

    *plan = (struct split_plan){0};
    for (int depth = -1;
         depth < (int)family->kernels.at[0]->chain->steps.count && best.longest_s > SPLIT_AIM_SHARE * whole_s;
         depth++) {
        struct division division = divide_at(depth, family, search);
        bool is_better = division.longest_s < best.longest_s;

        free(is_better ? best.portions.at : division.portions.at);
        best = is_better ? division : best;
    }
    bool is_made = best.parts && write_plan(plan, &best, family, &search->subject);
    free(best.portions.at);
    return is_made;
}

void split_plan_fini(struct split_plan *plan)
{
    edits_fini(&plan->edits);
    strings_fini(&plan->files);
    strings_fini(&plan->texts);
}
