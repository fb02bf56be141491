/* Getting a file's device code onto the GPU. */
#pragma once

#include "device/driver.h"
#include "nvcc/images.h"

/*
 * Replaces `images` by the cubins that this GPU runs, linking relocatable code or compiling PTX where it must, and
 * lists their kernels. `name` is the kernel that is wanted, or NULL.
 */
int module_prepare(const struct gpu *gpu, image_list *images, const char *name, kernel_list *kernels,
                   struct error *err);
/* Loads the one of those cubins that holds the kernel. The module lives until the process ends. */
int module_load(const struct gpu *gpu, const image_list *images, const char *symbol, CUmodule *module,
                CUfunction *function, struct error *err);
/* Finds a __device__ or __constant__ variable by its mangled or its C++ name. */
int module_find_variable(const struct gpu *gpu, CUmodule module, const char *name, CUdeviceptr *address,
                         size_t *bytes, struct error *err);
