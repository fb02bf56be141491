#include "search/blocks.h"

#include "base/table.h"
#include "nvcc/demangle.h"
#include "nvcc/registers.h"
#include "source/constants.h"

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

/* The product of the comma-separated extents from `first` on, up to `end`; or UNKNOWN_COUNT. */
static int64_t multiply_extents(const struct program *program, const struct source *source, int first, int end)
{
    int64_t product = 1;

    while (first < end) {
        int comma = tokens_find(source, first, end - 1, ",");
        int64_t extent = constants_evaluate(program, source, first, (comma == NO_TOKEN ? end : comma) - 1);

        if (extent < 0 || extent > MOST_BLOCK_THREADS)
            return UNKNOWN_COUNT;
        product = product > MOST_BLOCK_THREADS ? product : product * extent;
        first = comma == NO_TOKEN ? end : comma + 1;
    }
    return product;
}

/* Of a launch's block, given as a number, as a dim3, or by the name of one; or UNKNOWN_COUNT. */
static int64_t count_threads(const struct program *program, const struct source *source, int first, int last)
{
    int name = token_is(source, first, "dim3") ? first : NO_TOKEN;

    for (int at = first - 1; first == last && name == NO_TOKEN && at > 0; at--)
        if (tokens_equal(source, at, source, first) && token_is(source, at + 1, "( {") &&
            token_is(source, at - 1, "dim3 ,"))
            name = at;
    return name == NO_TOKEN ? constants_evaluate(program, source, first, last)
                            : multiply_extents(program, source, name + 2, token_at(source, name + 1)->partner);
}

/* The most threads that a launch of the kernel in this file is seen to have. */
static int64_t largest_launch(const struct program *program, const struct source *source, const char *kernel)
{
    int64_t most = 0;

    for (int at = 0; at < source->code_count; at++) {
        int open = token_is(source, at, kernel) && !starts_with(token_text(source, at + 1), "<<<")
                       ? token_skip_angles(source, at + 1) + 1
                       : at + 1;

        if (!token_is(source, at, kernel) || !starts_with(token_text(source, open), "<<<"))
            continue;
        int first = tokens_find(source, open, source->code_count - 1, ", ;") + 1, end = first;
        while (end < source->code_count && !token_is(source, end, ", ;") &&
               !starts_with(token_text(source, end), ">>>"))
            end = token_after(source, end);
        int64_t threads = count_threads(program, source, first, end - 1);
        most = threads > most ? threads : most;
    }
    return most;
}

struct block_limit blocks_new_limit(const struct program *program, const kernel_list *before,
                                    const struct probe *after)
{
    struct table earlier = {0};
    kernel_list kernels = {0};
    struct block_limit limit = {0};

    VEC_EACH (kernel, before) {
        AUTO_FREE char *identity = identity_of(kernel);

        table_set(&earlier, identity, strlen(identity), kernel);
    }
    probe_read_kernels(after, &kernels);
    VEC_EACH (kernel, &kernels) {
        AUTO_FREE char *identity = identity_of(kernel);
        const struct kernel *old = table_get(&earlier, identity, strlen(identity));
        int threads = largest_block(kernel->registers, kernel->most_threads);

        if (!old || threads >= largest_block(old->registers, kernel->most_threads))
            continue;
        limit.threads = !limit.threads || threads < limit.threads ? threads : limit.threads;
        AUTO_FREE char *name = demangle(kernel->symbol), *plain = demangle_plain_name(name);
        VEC_EACH (source, &program->sources)
            limit.refuses_a_launch |= !(*source)->is_library && largest_launch(program, *source, plain) > threads;
    }
    cubin_free_kernels(&kernels);
    table_fini(&earlier);
    return limit;
}
