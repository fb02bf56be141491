#include "compare/object.h"

#include "compare/device_code.h"
#include "compare/host_code.h"
#include "compare/writes.h"
#include "nvcc/images.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

/* The pieces of each architecture, by name. */
typedef VEC(struct table) module_list;

static int read_modules(struct pieces *pieces, const struct text *output, module_list *modules, struct error *err)
{
    image_list images = {0};
    int rc = images_unpack(text_string(output), output->length, IMAGE_PTX | IMAGE_CUBIN, &images, err);

    VEC_EACH (image, &images) {
        AUTO_FREE char *arch = xformat("sm_%u%.1s", image->arch, &image->suffix);
        bool has_ptx = false;

        VEC_EACH (other, &images)
            has_ptx |= other->kind == IMAGE_PTX && other->arch == image->arch;
        if (!has_ptx)
            rc = error_set(err, -EINVAL, "it has no PTX for %s to compare", arch);
        if (image->kind != IMAGE_PTX)
            continue;
        VEC_PUSH(modules, (struct table){0});
        device_code_read(pieces, text_string(&image->bytes), arch, &modules->at[modules->count - 1]);
    }
    images_free(&images);
    return rc;
}

/* The generated code that hands the device code to the runtime. What it says becomes references instead. */
static bool is_registration(const struct piece *piece)
{
    return piece->name &&
           (strstr(piece->name, "__cudaRegisterAll") || strstr(piece->name, "__nv_cudaEntityRegisterCallback"));
}

/* Before each call of the runtime, it loads the name of a kernel or a variable, and the host's stand-in for it. */
static void read_registrations(const struct piece *callback, const module_list *modules, struct table *stand_ins)
{
    struct piece *stand_in = NULL;
    const char *name = NULL;

    VEC_EACH (reference, &callback->references) {
        struct piece *target = reference->target;

        if (!target->name)
            name = text_string(&target->bytes);
        else if (!starts_with(target->name, "__cudaRegister"))
            stand_in = target;
        else if (stand_in && name)
            VEC_EACH (module, modules) {
                struct piece *device = table_get(module, name, strlen(name));

                table_set(stand_ins, &stand_in, sizeof(stand_in), stand_in);
                if (device)
                    VEC_PUSH(&stand_in->references, (struct reference){device, .type = REFERENCE_TO_DEVICE});
            }
    }
}

/* Host code that names a device variable may copy to it. */
static void note_host_writes(const struct piece *piece, const struct table *stand_ins)
{
    VEC_EACH (reference, &piece->references) {
        const struct piece *stand_in = table_get(stand_ins, &reference->target, sizeof(reference->target));

        for (size_t i = 0; stand_in && stand_in->kind != PIECE_CODE && i < stand_in->references.count; i++)
            writes_note(stand_in->references.at[i].target);
    }
}

static void join_sides(struct pieces *pieces, size_t first_piece, const module_list *modules)
{
    struct table stand_ins = {0};
    size_t kept = 0;

    for (size_t i = first_piece; i < pieces->all.count; i++)
        if (is_registration(pieces->all.at[i]))
            read_registrations(pieces->all.at[i], modules, &stand_ins);
    for (size_t i = first_piece; i < pieces->all.count; i++)
        if (!is_registration(pieces->all.at[i]))
            note_host_writes(pieces->all.at[i], &stand_ins);
    VEC_EACH (element, &pieces->elements) {
        if (element->piece->references.count == 1 && is_registration(element->piece->references.at->target))
            free(element->section);
        else
            pieces->elements.at[kept++] = *element;
    }
    pieces->elements.count = kept;
    table_fini(&stand_ins);
}

/* Unoptimised, even a file-local function that nothing calls is compiled, with all that it uses. */
static void mark_used_here(const struct pieces *pieces, size_t first_piece)
{
    VEC(struct piece *) open = {0};

    for (size_t i = first_piece; i < pieces->all.count; i++)
        if (!pieces->all.at[i]->is_inline)
            VEC_PUSH(&open, pieces->all.at[i]);
    while (open.count) {
        struct piece *piece = open.at[--open.count];

        if (!piece || piece->is_used_here)
            continue;
        piece->is_used_here = true;
        VEC_PUSH(&open, piece->twin);
        VEC_EACH (reference, &piece->references)
            VEC_PUSH(&open, reference->target);
    }
    free(open.at);
}

int object_read(struct pieces *pieces, const struct text *output, struct error *err)
{
    size_t first_piece = pieces->all.count;
    module_list modules = {0};
    int rc = starts_with(output->data, ELFMAG) ? host_code_read(pieces, output, err) : 0;

    if (rc == 0)
        rc = read_modules(pieces, output, &modules, err);
    if (rc == 0 && !starts_with(output->data, ELFMAG) && !modules.count)
        rc = error_set(err, -EINVAL, "its output is neither an object nor PTX");
    join_sides(pieces, first_piece, &modules);
    mark_used_here(pieces, first_piece);
    pieces->objects++;
    VEC_EACH (module, &modules)
        table_fini(module);
    free(modules.at);
    return rc;
}
