#include "device/replay_once.h"

#include "base/clock.h"
#include "device/compare.h"
#include "device/module.h"
#include "device/restored.h"
#include "device/timing.h"
#include "nvcc/demangle.h"

#include <errno.h>
#include <string.h>

/* The outputs after the last timed launch are compared as well, which shows a race. */
static int judge_again(struct restored *restored, uint64_t first_digest, json_t *result, struct error *err)
{
    uint64_t digest;

    if (restored_digest(restored, &digest, err) < 0)
        return err->code;
    if (digest == first_digest)
        return 0;
    json_array_append_new(json_object_get(result, "races"), json_string("an output"));
    json_auto_t *second = restored_judge(restored, &digest, err);
    if (!second)
        return err->code;
    if (json_get_bool(result, "reproduces") && !regions_agree(&restored->regions)) {
        json_object_set_new(result, "reproduces", json_false());
        json_object_set_new(result, "verify",
                            compare_verdict("unverified",
                                            json_sprintf("in one of several identical launches, %s",
                                                         json_get_string(second, "reason")),
                                            json_get_number(second, "max_error")));
    }
    return 0;
}

static int measure(const struct replay *replay, struct restored *restored, const json_t *request, json_t *result,
                   struct error *err)
{
    const struct run_plan *plan = replay->plan;
    struct bench *bench = restored->bench;
    const struct gpu *gpu = bench->gpu;
    double began = clock_steady_s();
    uint64_t digest;

    runner_allow_launch(plan->time_s);
    if (bench_launch(bench, err) < 0 ||
        driver_check(gpu, gpu->cuStreamSynchronize(gpu->stream), "finish the kernel", err) < 0)
        return err->code;
    double launch_s = clock_steady_s() - began;
    runner_allow_set_up();
    if (json_object_set_new(result, "verify", restored_judge(restored, &digest, err)) < 0 ||
        (json_get_bool(request, "dump") && restored_dump(restored, plan->dump, err) < 0))
        return err->code;
    json_object_set_new(result, "reproduces", json_boolean(regions_agree(&restored->regions)));
    json_object_set_new(result, "outputs", regions_json(&restored->regions));
    runner_allow_repeats(plan->time_s, launch_s);
    if (timing_measure(bench, result, err) < 0)
        return err->code;
    timing_add_occupancy(bench, result);
    runner_allow_set_up();
    return judge_again(restored, digest, result, err);
}

static json_t *replay_with(struct replay *replay, const struct captured_launch *captured, const image_list *images,
                           const struct kernel *kernel, const json_t *request, struct error *err)
{
    const struct gpu *gpu = &replay->gpu;
    struct launch launch = replay->options;
    struct bench bench = {.gpu = gpu, .launch = &launch, .kernel = kernel};
    struct restored restored = {&bench, images, &replay->captured.reader, captured,
                                .is_flat = json_get_bool(request, "flat")};

    memcpy(launch.grid, captured->grid, sizeof(launch.grid));
    memcpy(launch.block, captured->block, sizeof(launch.block));
    memcpy(launch.cluster, captured->cluster, sizeof(launch.cluster));
    launch.shared_bytes = captured->shared_bytes;
    launch.is_cooperative = captured->is_cooperative;
    /* Each launch gets a module of its own, whose variables have their initial values. */
    if (module_load(gpu, images, kernel->symbol, &bench.module, &bench.function, err) < 0)
        return NULL;
    if (captured->carveout >= 0)
        gpu->cuFuncSetAttribute(bench.function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                captured->carveout);
    json_auto_t *result = run_describe(&bench, replay->plan, "captured");
    json_object_set_new(result, "code_hash", json_integer((json_int_t)kernel->code_hash));
    bool has_run = bench_allow_shape(&bench, err) == 0 && restored_set_up(&restored, err) == 0 &&
                   measure(replay, &restored, request, result, err) == 0;
    json_object_set_new(result, "inner_pointers", json_integer((json_int_t)restored.inner_pointers));
    restored_fini(&restored);
    bench_fini(&bench);
    gpu->cuModuleUnload(bench.module);
    return has_run ? json_incref(result) : NULL;
}

static json_t *replay_captured_code(struct replay *replay, const struct captured_launch *captured,
                                    const json_t *request, struct error *err)
{
    struct image image = {.kind = IMAGE_CUBIN};
    kernel_list kernels = {0};
    image_list images = {0};
    int rc = chunks_get_all(&replay->captured.reader, captured->code, &image.bytes, err);

    VEC_PUSH(&images, image);
    if (rc == 0 && module_prepare(&replay->gpu, &images, captured->symbol, &kernels, err) < 0)
        rc = error_wrap(err, "the captured code doesn't run here, so give `run` a file that does");
    const struct kernel *kernel = rc == 0 ? captured_find_kernel(captured, &kernels, err) : NULL;
    json_t *result = kernel ? replay_with(replay, captured, &images, kernel, request, err) : NULL;
    cubin_free_kernels(&kernels);
    images_free(&images);
    return result;
}

static json_t *replay_file_code(struct replay *replay, const struct captured_launch *captured,
                                const json_t *request, struct error *err)
{
    const struct kernel *kernel = captured_find_kernel(captured, &replay->kernels, err);

    if (!kernel)
        return json_pack("{s:b,s:o}", "absent", true, "reason", json_of_string(err->message));
    return replay_with(replay, captured, &replay->images, kernel, request, err);
}

/* A template's parameter has become a run-time one, so the kernel has another name, and may take one more argument.
 */
static json_t *replay_successor(struct replay *replay, const struct captured_launch *captured,
                                const json_t *successor, const json_t *request, struct error *err)
{
    struct captured_launch launch = *captured;
    int64_t value = json_get_integer(successor, "value"), bytes = json_get_integer(successor, "bytes");

    launch.symbol = json_get_string(successor, "symbol");
    memset(&launch.parameters, 0, sizeof(launch.parameters));
    VEC_EACH (parameter, &captured->parameters)
        VEC_PUSH(&launch.parameters, *parameter);
    if (bytes > 0 && bytes <= (int64_t)sizeof(value))
        VEC_PUSH(&launch.parameters, (struct text){(char *)&value, (size_t)bytes, sizeof(value)});
    json_t *result = replay_file_code(replay, &launch, request, err);
    free(launch.parameters.at);
    return result;
}

json_t *replay_once(void *context, const json_t *request, struct error *err)
{
    struct replay *replay = context;
    const struct captured_launch *captured = &replay->captured.launches.at[json_get_integer(request, "index")];

    if (!replay->gpu.arch) {
        runner_take_turn(replay->plan->lock);
        if (driver_open_for_replay(&replay->gpu, (int)replay->options.device, err) < 0)
            return NULL;
    }
    if (json_get_bool(request, "captured_code"))
        return replay_captured_code(replay, captured, request, err);
    if (!replay->is_prepared && module_prepare(&replay->gpu, &replay->images, NULL, &replay->kernels, err) < 0) {
        err->code = -EINVAL; /* Code that can't be loaded hasn't shown itself wrong. */
        return NULL;
    }
    replay->is_prepared = true;
    AUTO_FREE char *name = demangle_comparable(captured->symbol);
    const json_t *successor = json_object_get(json_object_get(replay->plan->launch, "successors"), name);
    return json_get_string(successor, "symbol") ? replay_successor(replay, captured, successor, request, err)
                                                : replay_file_code(replay, captured, request, err);
}
