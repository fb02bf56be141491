#include "device/choice.h"

#include <string.h>

/* `name` follows "sm_". */
static void take_target(struct image *image, const char *name)
{
    char *rest;
    unsigned arch = (unsigned)strtoul(name, &rest, 10);

    if (!image->arch)
        image->arch = arch;
    if (!image->suffix && (*rest == 'a' || *rest == 'f'))
        image->suffix = *rest;
}

void choice_read_targets(image_list *images)
{
    static const char directive[] = "\n.target sm_";

    VEC_EACH (image, images) {
        const char *target = image->kind == IMAGE_PTX ? strstr(text_string(&image->bytes), directive) : NULL;
        kernel_list kernels = {0};
        struct error err;

        if (target)
            take_target(image, target + strlen(directive));
        if (image->kind == IMAGE_CUBIN)
            cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, &kernels, &err);
        if (kernels.count)
            take_target(image, kernels.at[0].arch + strlen("sm_"));
        cubin_free_kernels(&kernels);
    }
}

/* Code for sm_90a runs on sm_90 alone. Other cubins, and PTX for a family, also run on later GPUs of their
 * generation. */
bool choice_fits(const struct image *image, unsigned gpu_arch)
{
    if (image->suffix == 'a')
        return image->arch == gpu_arch;
    if (image->kind == IMAGE_CUBIN || image->suffix == 'f')
        return image->arch <= gpu_arch && image->arch / 10 == gpu_arch / 10;
    return image->arch <= gpu_arch;
}

static int specificity(const struct image *image)
{
    return image->suffix == 'a' ? 2 : image->suffix == 'f';
}

static bool is_preferred(const struct image *image, const struct image *other)
{
    if (image->kind != other->kind)
        return image->kind == IMAGE_CUBIN;
    return image->arch != other->arch ? image->arch > other->arch : specificity(image) > specificity(other);
}

bool choice_is_best(const image_list *images, const struct image *image, unsigned gpu_arch)
{
    VEC_EACH (other, images)
        if (other->unit == image->unit && choice_fits(other, gpu_arch) && is_preferred(other, image))
            return false;
    return choice_fits(image, gpu_arch);
}
