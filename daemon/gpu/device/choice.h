/* Which of a fatbin's images a GPU runs, by the rules of the CUDA runtime. */
#pragma once

#include "nvcc/images.h"

/* Fills in the architectures that no fatbin gave, from the code itself. */
void choice_read_targets(image_list *images);
/* Whether a GPU of this architecture (90 for sm_90) can run the image at all. */
bool choice_fits(const struct image *image, unsigned gpu_arch);
/* Whether the image fits, and no other of its fatbin fits better. */
bool choice_is_best(const image_list *images, const struct image *image, unsigned gpu_arch);
