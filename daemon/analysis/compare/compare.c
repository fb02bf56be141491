#include "compare/compare.h"

#include "compare/initialisers.h"
#include "nvcc/demangle.h"

#include <elf.h>
#include <string.h>

#define STREAM_INITIALISER "_ZStL8__ioinit"

/* Two pieces that must be equal. `blamed` is the function, variable or kernel to name if they aren't. */
struct pair {
    const struct piece *before, *after, *blamed;
};

struct comparison {
    const struct pieces *before, *after;
    const line_move_list *moves;
    struct differences *differences;
    bool sets_kernel_attributes; /* which are kept for each copy of a kernel */
    VEC(struct pair) open;
    VEC(const struct piece *) lost_initialisers; /* of `before`, where `after` has none at all */
    struct table seen;                           /* the pairs */
    struct table reached;                        /* the pieces among them */
    struct table later_copies, earlier_copies;   /* each variable's counterpart on the other side */
};

static bool stands_for_kernel(const struct piece *piece)
{
    VEC_EACH (reference, &piece->references)
        if (reference->type == REFERENCE_TO_DEVICE)
            return reference->target->is_kernel;
    return false;
}

/* `what` completes a clause that begins with the piece's name. */
static void note(struct comparison *comparison, const struct piece *piece, const char *what)
{
    struct differences *differences = comparison->differences;
    AUTO_FREE char *title = differences->first ? NULL : differences_title(piece->name);

    if (title)
        differences->first = xformat("%s %s", title, what);
    (piece->arch[0] || stands_for_kernel(piece) ? differences_name_kernel : differences_name_host)(differences,
                                                                                                   piece->name);
}

static void note_earlier(struct comparison *comparison, const struct piece *piece, const char *what)
{
    note(comparison, piece, what);
    differences_note_object(comparison->differences, piece->object);
}

/* An external piece leads to its definition, if one of the objects has that. */
static struct reference follow(const struct pieces *pieces, struct reference reference)
{
    AUTO_FREE char *key = reference.target->kind == PIECE_EXTERNAL && reference.target->name
                              ? pieces_key(reference.target->name, reference.target->arch)
                              : NULL;
    const struct exported *definition = key ? pieces_find(pieces, key) : NULL;

    if (definition) {
        reference.target = definition->piece;
        reference.addend = (int64_t)((uint64_t)reference.addend + (uint64_t)definition->offset);
    }
    return reference;
}

/* A device function has no meaning to people but through its kernel, and a literal none but through its user. */
static void expect_equal(struct comparison *comparison, const struct piece *before, const struct piece *after,
                         const struct piece *user)
{
    const struct piece *key[] = {before, after};
    bool speaks_for_itself = before->name && before->kind != PIECE_EXTERNAL && !(user && user->arch[0]);

    if (table_get(&comparison->seen, key, sizeof(key)))
        return;
    table_set(&comparison->seen, key, sizeof(key), comparison);
    table_set(&comparison->reached, &before, sizeof(before), comparison);
    table_set(&comparison->reached, &after, sizeof(after), comparison);
    VEC_PUSH(&comparison->open, (struct pair){before, after, speaks_for_itself || !user ? before : user});
}

static bool have_one_name(const struct piece *before, const struct piece *after)
{
    AUTO_FREE char *old = pieces_key(before->name ? before->name : "", before->arch),
                   *new = pieces_key(after->name ? after->name : "", after->arch);

    return equals(old, new);
}

/* Gives the counterpart that the variable had before this one, or NULL. */
static const struct piece *other_copy(struct table *copies, const struct piece *variable, const struct piece *copy)
{
    const struct piece *known = table_get(copies, &variable, sizeof(variable));

    if (!known)
        table_set(copies, &variable, sizeof(variable), (void *)copy);
    return known == copy ? NULL : known;
}

static bool is_of_library(const struct piece *piece)
{
    AUTO_FREE char *name = demangle_comparable(piece->name), *plain = demangle_without_signature(name);

    return starts_with(plain, "cub::") || starts_with(plain, "thrust::") || starts_with(plain, "cuda::") ||
           starts_with(plain, "std::");
}

/* Whether a program could tell two copies of it apart, if only by their addresses. */
static bool has_identity(const struct comparison *comparison, const struct piece *piece)
{
    if (piece->kind == PIECE_VARIABLE || piece->kind == PIECE_EXTERNAL || piece->arch[0] || !piece->name ||
        piece->linkage != LINKAGE_LOCAL)
        return piece->kind == PIECE_VARIABLE;
    if (stands_for_kernel(piece))
        return comparison->sets_kernel_attributes;
    if (piece->kind == PIECE_CODE)
        return piece->is_pointed_to && !is_of_library(piece);
    bool is_tag = piece->kind == PIECE_CONSTANT && !piece->bytes.length && !piece->references.count;
    return starts_with(piece->name, "_ZTI") || (is_tag && !is_of_library(piece));
}

/* The linker makes one variable of all that have a global name. The others must correspond one to one. */
static void check_copies(struct comparison *comparison, const struct piece *before, const struct piece *after)
{
    if (harmless_to_share(before))
        return;
    if (before->linkage != LINKAGE_LOCAL || after->linkage != LINKAGE_LOCAL) {
        if (before->kind == PIECE_VARIABLE &&
            ((before->linkage == LINKAGE_LOCAL) != (after->linkage == LINKAGE_LOCAL) ||
             !have_one_name(before, after)))
            note_earlier(comparison, before, "is another variable");
    } else {
        const struct piece *twin = other_copy(&comparison->earlier_copies, after, before);

        if (twin)
            note_earlier(comparison, twin->object > before->object ? twin : before,
                         "is one where there were several");
        if (other_copy(&comparison->later_copies, before, after))
            note_earlier(comparison, before, "is several where there was one");
    }
}

static bool have_equal_bytes(const struct comparison *comparison, const struct piece *before,
                             const struct piece *after)
{
    return (before->bytes.length == after->bytes.length &&
            memcmp(text_string(&before->bytes), text_string(&after->bytes), before->bytes.length) == 0) ||
           harmless_bytes(before, after, comparison->moves);
}

static bool have_equal_references(const struct comparison *comparison, const struct piece *before,
                                  const struct piece *after)
{
    for (size_t i = 0; before->references.count == after->references.count && i < before->references.count; i++) {
        struct reference old = follow(comparison->before, before->references.at[i]),
                         new = follow(comparison->after, after->references.at[i]);

        if (old.offset != new.offset || old.type != new.type || old.addend != new.addend)
            return false;
    }
    return before->references.count == after->references.count;
}

static void compare_pair(struct comparison *comparison, struct pair pair)
{
    const struct piece *before = pair.before, *after = pair.after;

    if (before->kind != after->kind || before->size != after->size || before->layout != after->layout ||
        !equals(before->arch, after->arch) || (before->kind == PIECE_EXTERNAL && !have_one_name(before, after)) ||
        !have_equal_bytes(comparison, before, after) || !have_equal_references(comparison, before, after)) {
        note_earlier(comparison, pair.blamed,
                     stands_for_kernel(before) && !stands_for_kernel(after) ? "is launched, and has no kernel"
                                                                            : "is no longer the same");
        return;
    }
    if (has_identity(comparison, before))
        check_copies(comparison, before, after);
    for (size_t i = 0; i < before->references.count; i++)
        expect_equal(comparison, follow(comparison->before, before->references.at[i]).target,
                     follow(comparison->after, after->references.at[i]).target, pair.blamed);
}

static void compare_open_pairs(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->open.count; i++)
        compare_pair(comparison, comparison->open.at[i]);
    comparison->open.count = 0;
}

/*
 * A file that uses an inline function or an instantiation makes it for itself. But one that nothing in its object
 * uses was asked for explicitly, for other files; only the device's variables come unasked. A symbol that is
 * declared weak is for others too, unless it is hidden: that is how a C header, such as NVTX's, spells inline.
 */
static bool is_for_others(const struct exported *export)
{
    const struct piece *piece = export->piece;

    if (export->linkage == LINKAGE_STRONG)
        return true;
    if (!piece->is_inline || piece->kind != PIECE_CODE)
        return export->visibility != STV_HIDDEN && !piece->arch[0] && (!piece->is_inline || !piece->is_used_here);
    return !piece->is_used_here;
}

static void compare_exports(struct comparison *comparison)
{
    VEC_EACH (old, &comparison->before->exports) {
        const struct exported *new = pieces_find(comparison->after, old->key);
        const struct exported *chosen = pieces_find(comparison->before, old->key);

        if (!new &&is_for_others(old))
            note_earlier(comparison, old->piece, "is no longer defined");
        else if (new && (new->linkage != chosen->linkage || new->visibility != old->visibility ||
                         new->offset != old->offset))
            note_earlier(comparison, old->piece, "links in another way");
        else if (new)
            expect_equal(comparison, old->piece, new->piece, NULL);
    }
    VEC_EACH (new, &comparison->after->exports)
        if (new->linkage == LINKAGE_STRONG && !pieces_find(comparison->before, new->key))
            note(comparison, new->piece, "is newly defined");
}

/* Gives the first element of the section from `*index` on, and moves the index past it. */
static const struct piece *next_element(const struct pieces *pieces, const char *section, size_t *index)
{
    while (*index < pieces->elements.count)
        if (equals(pieces->elements.at[(*index)++].section, section))
            return pieces->elements.at[*index - 1].piece;
    return NULL;
}

/* An initialiser's element is a pointer with no name, so the function that it points to is named instead. */
static const struct piece *named_element(const struct piece *element)
{
    return !element->name && element->references.count ? element->references.at->target : element;
}

static void compare_section(struct comparison *comparison, const char *section)
{
    for (size_t old_index = 0, new_index = 0;;) {
        const struct piece *old = next_element(comparison->before, section, &old_index),
                           *new = next_element(comparison->after, section, &new_index);

        if (!old && !new)
            return;
        if (old && new)
            expect_equal(comparison, old, new, named_element(old));
        else if (old && equals(section, ".init_array") && !next_element(comparison->after, section, &(size_t){0}))
            VEC_PUSH(&comparison->lost_initialisers, named_element(old));
        else if (old)
            note_earlier(comparison, named_element(old), "is no longer the same");
        else
            note(comparison, named_element(new), "is no longer the same");
    }
}

static void compare_elements(struct comparison *comparison)
{
    const struct pieces *sides[] = {comparison->before, comparison->after};
    AUTO_STRINGS struct strings sections = {0};

    for (size_t i = 0; i < COUNT(sides); i++)
        VEC_EACH (element, &sides[i]->elements)
            strings_add_new(&sections, element->section);
    VEC_EACH (section, &sections)
        compare_section(comparison, *section);
}

/* The toolkit's headers leave kernels and tags in every file, which no program looks up. */
static bool can_be_looked_up(const struct piece *piece)
{
    if (!piece->arch[0] || !piece->name || piece->kind == PIECE_EXTERNAL ||
        (piece->kind == PIECE_CODE && !piece->is_kernel) || starts_with(piece->name, "__") ||
        strstr(piece->name, "_INTERNAL_"))
        return false;
    return !is_of_library(piece);
}

static char *template_of(const struct piece *kernel)
{
    AUTO_FREE char *name = demangle_comparable(kernel->name);

    return demangle_template(name);
}

/* Where the host code chooses among a template's instantiations, one that it never launches may go all the same. */
static void compare_by_name(struct comparison *comparison)
{
    struct table later = {0}, launched = {0};

    VEC_EACH (piece, &comparison->after->all) {
        AUTO_FREE char *key = can_be_looked_up(*piece) ? pieces_key((*piece)->name, (*piece)->arch) : NULL;

        if (key)
            table_set(&later, key, strlen(key), *piece);
    }
    VEC_EACH (piece, &comparison->before->all) {
        bool is_launched = (*piece)->is_kernel && table_get(&comparison->reached, piece, sizeof(*piece));
        AUTO_FREE char *template = is_launched && (*piece)->name ? template_of(*piece) : NULL;

        if (template)
            table_set(&launched, template, strlen(template), *piece);
    }
    VEC_EACH (piece, &comparison->before->all) {
        if (!can_be_looked_up(*piece))
            continue;
        AUTO_FREE char *key = pieces_key((*piece)->name, (*piece)->arch), *template = template_of(*piece);
        const struct piece *namesake = table_get(&later, key, strlen(key));
        if (namesake)
            expect_equal(comparison, *piece, namesake, NULL);
        else if (!table_get(&launched, template, strlen(template)))
            note_earlier(comparison, *piece, "is no longer defined");
    }
    table_fini(&later);
    table_fini(&launched);
}

static size_t count_named(const struct pieces *pieces, const char *prefix)
{
    size_t count = 0;

    VEC_EACH (piece, &pieces->all)
        count += starts_with((*piece)->name, prefix);
    return count;
}

/* Another initialiser of the file may write to a stream through a function of some other file. */
static void compare_streams(struct comparison *comparison, size_t needed)
{
    const struct piece *initialiser = next_element(comparison->after, ".init_array", &(size_t){0});

    if (initialiser && count_named(comparison->after, STREAM_INITIALISER) < needed)
        note(comparison, named_element(initialiser), "may need the streams that <iostream> sets up");
}

static struct comparison begin_comparison(const struct pieces *before, const struct pieces *after,
                                          const line_move_list *moves, struct differences *differences)
{
    return (struct comparison){before, after, moves, .differences = differences,
                               .sets_kernel_attributes = count_named(before, "cudaFuncSet")};
}

static void end_comparison(struct comparison *comparison)
{
    VEC_EACH (function, &comparison->lost_initialisers)
        if (!initialisers_is_unobserved(*function, &comparison->reached))
            note_earlier(comparison, *function, "is no longer the same");
    free(comparison->lost_initialisers.at);
    free(comparison->open.at);
    table_fini(&comparison->seen);
    table_fini(&comparison->reached);
    table_fini(&comparison->later_copies);
    table_fini(&comparison->earlier_copies);
}

void compare_programs(const struct pieces *before, const struct pieces *after, const line_move_list *moves,
                      enum kernel_access access, struct differences *differences)
{
    struct comparison comparison = begin_comparison(before, after, moves, differences);

    compare_streams(&comparison, count_named(before, STREAM_INITIALISER));
    compare_elements(&comparison);
    compare_exports(&comparison);
    compare_open_pairs(&comparison);
    if (access == KERNELS_BY_NAME)
        compare_by_name(&comparison);
    compare_open_pairs(&comparison);
    end_comparison(&comparison);
}

static bool is_observed(const struct comparison *comparison, const struct table_element *element)
{
    return !equals(element->section, ".init_array") ||
           !initialisers_is_unobserved(named_element(element->piece), &comparison->reached);
}

/* The elements of the first object must be those of the merged one. */
static void compare_first_elements(struct comparison *comparison)
{
    const struct pieces *all = comparison->before;
    struct pieces first = *all;

    while (first.elements.count && first.elements.at[first.elements.count - 1].piece->object > 0)
        first.elements.count--;
    comparison->before = &first;
    compare_streams(comparison, count_named(all, STREAM_INITIALISER) > 0);
    compare_elements(comparison);
    comparison->before = all;
    compare_open_pairs(comparison);
}

void compare_merged(const struct pieces *before, const struct pieces *after, const line_move_list *moves,
                    enum initialiser_room room, struct differences *differences)
{
    struct comparison comparison = begin_comparison(before, after, moves, differences);
    bool keeps_first = false;

    compare_exports(&comparison);
    compare_open_pairs(&comparison);
    VEC_EACH (element, &before->elements)
        keeps_first |= room == ROOM_FOR_FIRST && element->piece->object == 0 && is_observed(&comparison, element);
    if (keeps_first)
        compare_first_elements(&comparison);
    VEC_EACH (element, &before->elements)
        if ((!keeps_first || element->piece->object > 0) && is_observed(&comparison, element)) {
            note(&comparison, named_element(element->piece), "would run in another order");
            differences_note_object(differences, element->piece->object);
        }
    VEC_EACH (element, &after->elements)
        if (!keeps_first && is_observed(&comparison, element))
            note(&comparison, named_element(element->piece), "is no longer the same");
    end_comparison(&comparison);
}

/* Comparing an object with itself finds all that its exports reach. */
void compare_read_state(const struct pieces *object, struct file_state *state)
{
    struct differences none = {0};
    struct comparison comparison = begin_comparison(object, object, &(line_move_list){0}, &none);

    compare_exports(&comparison);
    compare_open_pairs(&comparison);
    VEC_EACH (element, &object->elements)
        state->has_initialisers |= is_observed(&comparison, element);
    VEC_EACH (piece, &object->all)
        if ((*piece)->name && (*piece)->kind == PIECE_VARIABLE && (*piece)->linkage == LINKAGE_LOCAL &&
            !harmless_to_share(*piece) && table_get(&comparison.reached, piece, sizeof(*piece)))
            strings_add_owned(&state->variables, demangle_comparable((*piece)->name));
    end_comparison(&comparison);
    differences_fini(&none);
}
