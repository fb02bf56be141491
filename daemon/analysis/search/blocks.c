#include "search/blocks.h"

#include "base/table.h"
#include "nvcc/demangle.h"
#include "nvcc/registers.h"

#include <string.h>

static int largest_block(int64_t registers, int64_t bound)
{
    int threads = WARP_THREADS * registers_most_warps(registers, MOST_BLOCK_THREADS / WARP_THREADS);

    return bound > 0 && bound < threads ? (int)bound : threads;
}

static char *identity_of(const struct kernel *kernel)
{
    AUTO_FREE char *name = demangle_comparable(kernel->symbol);

    return xformat("%s %s", kernel->arch, name);
}

int blocks_new_limit(const kernel_list *before, const struct probe *after)
{
    struct table earlier = {0};
    kernel_list kernels = {0};
    int limit = 0;

    VEC_EACH (kernel, before) {
        AUTO_FREE char *identity = identity_of(kernel);

        table_set(&earlier, identity, strlen(identity), kernel);
    }
    probe_read_kernels(after, &kernels);
    VEC_EACH (kernel, &kernels) {
        AUTO_FREE char *identity = identity_of(kernel);
        const struct kernel *old = table_get(&earlier, identity, strlen(identity));
        int threads = largest_block(kernel->registers, kernel->most_threads);

        if (old && threads < largest_block(old->registers, kernel->most_threads) && (!limit || threads < limit))
            limit = threads;
    }
    cubin_free_kernels(&kernels);
    table_fini(&earlier);
    return limit;
}
