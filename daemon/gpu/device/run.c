#include "device/run.h"

#include "base/clock.h"
#include "base/files.h"
#include "device/module.h"
#include "device/runner.h"
#include "device/signature.h"
#include "device/timing.h"
#include "nvcc/demangle.h"

#include <errno.h>

struct run {
    const struct run_plan *plan;
    json_t *options; /* the launch as it is used */
    const char *arguments_from;
    struct launch launch;
    image_list images;
    kernel_list kernels;
};

/* The kernels of an object that has only PTX are unknown until the driver has compiled it. */
static bool has_ptx_alone(const image_list *images)
{
    VEC_EACH (image, images) {
        bool has_cubin = false;

        VEC_EACH (other, images)
            has_cubin |= other->unit == image->unit && other->kind == IMAGE_CUBIN;
        if (!has_cubin)
            return true;
    }
    return false;
}

int run_read_code(const char *file, image_list *images, kernel_list *kernels, struct error *err)
{
    int rc = 0;

    if (images_load(file, IMAGE_CUBIN | IMAGE_PTX, images, err) < 0)
        return err->code;
    if (!images->count)
        return error_set(
            err, -EINVAL,
            "%s holds no device code; give a cubin, fatbin, object file or PTX, or a capture with --launch", file);
    VEC_EACH (image, images)
        if (rc == 0 && image->kind == IMAGE_CUBIN &&
            cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, kernels, err) < 0)
            rc = error_wrap(err, "%s", file);
    if (rc < 0 || has_ptx_alone(images))
        cubin_free_kernels(kernels);
    return rc;
}

/* Mistakes that need no GPU to see are reported even where there is none. */
static int check_input(struct run *run, struct error *err)
{
    const char *name = json_get_string(run->options, "kernel");
    kernel_list kernels = {0};
    int rc = 0;

    if (launch_parse(&run->launch, run->options, err) < 0 ||
        run_read_code(run->plan->file, &run->images, &kernels, err) < 0)
        return err->code;
    if (kernels.count) {
        const struct kernel *kernel = signature_choose(&kernels, name, &run->launch, err);

        if (kernel && run->launch.parameters.count)
            rc = launch_fit(&run->launch, kernel, err);
        else if (!kernel && name)
            rc = err->code;
    }
    cubin_free_kernels(&kernels);
    return rc;
}

static int complete_arguments(struct run *run, const struct kernel *kernel, struct error *err)
{
    if (!run->launch.parameters.count) {
        json_auto_t *remembered = run->plan->recall ? run->plan->recall(kernel->symbol) : NULL;

        json_object_del(remembered, "cold");
        json_object_del(remembered, "device");
        if (kernel->required_block[0])
            json_object_del(remembered, "block");
        if (kernel->required_cluster[0])
            json_object_del(remembered, "cluster");
        json_object_del(run->options, "args");
        json_object_update_missing(run->options, remembered);
        run->arguments_from = !kernel->parameter_bytes.count ? "given" : remembered ? "remembered" : "derived";
        if (!remembered && launch_fit_shape(&run->launch, run->options, kernel, err) < 0)
            return err->code;
        if (!remembered)
            json_object_set_new(run->options, "args", signature_derive_arguments(kernel, &run->launch));
        launch_fini(&run->launch);
        if (launch_parse(&run->launch, run->options, err) < 0)
            return err->code;
    }
    if (launch_fit_shape(&run->launch, run->options, kernel, err) < 0)
        return err->code;
    return launch_fit(&run->launch, kernel, err);
}

static json_t *describe_output(const struct buffer *buffer, const struct device_buffer *device)
{
    uint64_t nans = 0,
             changed = values_count_changes(buffer->type, buffer->input, device->output, buffer->count, &nans);

    return json_pack("{s:o,s:s,s:I,s:I,s:I}", "name", json_of_string(buffer->name), "type", buffer->type->name,
                     "count", (json_int_t)buffer->count, "written", (json_int_t)changed, "nans", (json_int_t)nans);
}

static int report_outputs(const struct run *run, const struct bench *bench, json_t *outputs, struct error *err)
{
    const char *dump = run->plan->dump;

    if (dump && files_make_folders(dump, 0777, err) < 0)
        return err->code;
    for (size_t i = 0; i < run->launch.buffers.count; i++) {
        const struct buffer *buffer = &run->launch.buffers.at[i];
        AUTO_FREE char *path = dump ? xformat("%s/%s.bin", dump, buffer->name) : NULL;

        json_array_append_new(outputs, describe_output(buffer, &bench->buffers[i]));
        if (path && files_write(path, bench->buffers[i].output, buffer_bytes(buffer), err) < 0)
            return err->code;
    }
    return 0;
}

static json_t *shape_json(const unsigned shape[3])
{
    return json_pack("[i,i,i]", shape[0], shape[1], shape[2]);
}

json_t *run_describe(const struct bench *bench, const struct run_plan *plan, const char *arguments_from)
{
    AUTO_FREE char *name = demangle(bench->kernel->symbol);
    AUTO_FREE char *driver =
        xformat("%d.%d", bench->gpu->driver_version / 1000, bench->gpu->driver_version % 1000 / 10);

    return json_pack("{s:o,s:o,s:s,s:s,s:o,s:s,s:s,s:o,s:o,s:[],s:[]}", "kernel", json_of_string(name), "symbol",
                     json_of_string(bench->kernel->symbol), "device", bench->gpu->name, "driver", driver, "file",
                     json_of_string(plan->file), "started_at", clock_timestamp().text, "arguments_from",
                     arguments_from, "grid", shape_json(bench->launch->grid), "block",
                     shape_json(bench->launch->block), "outputs", "races");
}

static json_t *measure(struct run *run, struct bench *bench, struct error *err)
{
    json_auto_t *result = run_describe(bench, run->plan, run->arguments_from);

    json_object_set(result, "launch", run->options);
    runner_allow_launch(run->plan->time_s);
    double began = clock_steady_s();
    if (bench_first_launch(bench, err) < 0)
        return NULL;
    runner_allow_repeats(run->plan->time_s, clock_steady_s() - began);
    if (report_outputs(run, bench, json_object_get(result, "outputs"), err) < 0 ||
        bench_find_races(bench, json_object_get(result, "races"), err) < 0 ||
        timing_measure(bench, result, err) < 0)
        return NULL;
    timing_add_occupancy(bench, result);
    return json_incref(result);
}

/* The runner's process ends after this, and with it all that `run` holds. */
static json_t *run_here(void *context, const json_t *options, struct error *err)
{
    struct run *run = context;
    const char *name = json_get_string(options, "kernel");
    struct gpu gpu = {0};

    run->options = (json_t *)options;
    if (!run->plan->file)
        return driver_open(&gpu, 0, err) < 0 ? NULL : json_true();
    if (check_input(run, err) < 0)
        return NULL;
    runner_take_turn(run->plan->lock);
    if (driver_open(&gpu, (int)run->launch.device, err) < 0 ||
        module_prepare(&gpu, &run->images, name, &run->kernels, err) < 0)
        return NULL;
    const struct kernel *kernel = signature_choose(&run->kernels, name, &run->launch, err);
    struct bench bench = {.gpu = &gpu, .launch = &run->launch, .kernel = kernel};
    bool ready = kernel && complete_arguments(run, kernel, err) == 0 &&
                 module_load(&gpu, &run->images, kernel->symbol, &bench.module, &bench.function, err) == 0 &&
                 bench_set_up(&bench, err) == 0;
    json_t *result = ready ? measure(run, &bench, err) : NULL;
    if (ready && !result && !equals(run->arguments_from, "given"))
        error_wrap(err, "with %s arguments (give your own with --arg)", run->arguments_from);
    bench_fini(&bench);
    return result;
}

json_t *run_kernel(const struct run_plan *plan, struct error *err)
{
    struct run run = {.plan = plan, .arguments_from = "given"};
    struct runner runner = {run_here, &run, .cancel_fd = plan->cancel_fd};
    json_t *result =
        runner_ask(&runner, json_is_object(plan->launch) ? json_deep_copy(plan->launch) : json_object(), err);

    runner_stop(&runner);
    return result;
}
