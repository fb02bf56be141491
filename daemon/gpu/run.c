#include "gpu/run.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"
#include "gpu/module.h"
#include "gpu/signature.h"
#include "gpu/timing.h"
#include "nvcc/demangle.h"
#include "protocol/channel.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_TIME_S 30.0
#define SET_UP_S 120.0 /* for the driver's start, compiling PTX and copying buffers */
#define SAMPLING_S 0.25

struct run {
    const struct run_plan *plan;
    double time_s;
    struct channel parent;
    json_t *options; /* the launch as it is used */
    const char *arguments_from;
    struct launch launch;
    image_list images;
    kernel_list kernels;
};

/* Tells the parent how long the next step may take; 0 is for ever. */
static void allow(struct run *run, double seconds, const char *step)
{
    struct error err;

    channel_send(&run->parent, json_pack("{s:f,s:s}", "allow_s", seconds, "step", step), &err);
}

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

/* Mistakes that need no GPU to see are reported even where there is none. */
static int check_input(struct run *run, struct error *err)
{
    const char *file = run->plan->file, *name = json_get_string(run->options, "kernel");
    kernel_list kernels = {0};
    int rc = 0;

    if (launch_parse(&run->launch, run->options, err) < 0 ||
        images_load(file, IMAGE_CUBIN | IMAGE_PTX, &run->images, err) < 0)
        return err->code;
    if (!run->images.count)
        return error_set(err, -EINVAL, "%s holds no device code; give a cubin, fatbin, object file or PTX", file);
    VEC_EACH (image, &run->images)
        if (rc == 0 && image->kind == IMAGE_CUBIN &&
            cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, &kernels, err) < 0)
            rc = error_wrap(err, "%s", file);
    if (rc == 0 && kernels.count && !has_ptx_alone(&run->images)) {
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
    size_t changed = 0, nans = 0, size = buffer->type->bytes;

    for (size_t i = 0; device->written && i < buffer->count; i++) {
        if (memcmp(device->output + i * size, (const char *)buffer->input + i * size, size) != 0) {
            changed++;
            nans += isnan(values_get(buffer->type, device->output, i)) != 0;
        }
    }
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

static json_t *measure(struct run *run, struct bench *bench, const struct kernel *kernel, struct error *err)
{
    AUTO_FREE char *name = demangle(kernel->symbol);
    AUTO_FREE char *driver =
        xformat("%d.%d", bench->gpu->driver_version / 1000, bench->gpu->driver_version % 1000 / 10);
    json_auto_t *result =
        json_pack("{s:o,s:o,s:s,s:s,s:o,s:s,s:O,s:s,s:o,s:o,s:[],s:[]}", "kernel", json_of_string(name), "symbol",
                  json_of_string(kernel->symbol), "device", bench->gpu->name, "driver", driver, "file",
                  json_of_string(run->plan->file), "started_at", clock_timestamp().text, "launch", run->options,
                  "arguments_from", run->arguments_from, "grid", shape_json(run->launch.grid), "block",
                  shape_json(run->launch.block), "outputs", "races");

    allow(run, run->time_s, "kernel");
    double began = clock_steady_s();
    if (bench_first_launch(bench, err) < 0)
        return NULL;
    /* The limit is for one launch; the repeats get what they then need. */
    allow(run, run->time_s + SET_UP_S / 10 + 10 * (clock_steady_s() - began), "kernel");
    if (report_outputs(run, bench, json_object_get(result, "outputs"), err) < 0 ||
        bench_find_races(bench, json_object_get(result, "races"), err) < 0 ||
        timing_measure(bench, SAMPLING_S, result, err) < 0)
        return NULL;
    timing_add_occupancy(bench, result);
    return json_incref(result);
}

static json_t *run_here(struct run *run, struct error *err)
{
    const char *name = json_get_string(run->options, "kernel");
    struct gpu gpu = {0};

    if (!run->plan->file)
        return driver_open(&gpu, 0, err) < 0 ? NULL : json_true();
    if (check_input(run, err) < 0)
        return NULL;
    allow(run, 0, "queue");
    int lock = run->plan->lock ? open(run->plan->lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (lock >= 0)
        flock(lock, LOCK_EX); /* Held until this process ends. */
    allow(run, SET_UP_S, "driver");
    if (driver_open(&gpu, (int)run->launch.device, err) < 0 ||
        module_prepare(&gpu, &run->images, name, &run->kernels, err) < 0)
        return NULL;
    const struct kernel *kernel = signature_choose(&run->kernels, name, &run->launch, err);
    struct bench bench = {.gpu = &gpu, .launch = &run->launch, .kernel = kernel};
    bool ready = kernel && complete_arguments(run, kernel, err) == 0 &&
                 module_load(&gpu, &run->images, kernel->symbol, &bench.module, &bench.function, err) == 0 &&
                 bench_set_up(&bench, err) == 0;
    json_t *result = ready ? measure(run, &bench, kernel, err) : NULL;
    if (ready && !result && !equals(run->arguments_from, "given"))
        error_wrap(err, "with %s arguments (give your own with --arg)", run->arguments_from);
    bench_fini(&bench);
    return result;
}

static json_t *supervise(const struct run_plan *plan, struct channel *child, struct error *err)
{
    json_auto_t *message = json_pack("{s:f}", "allow_s", SET_UP_S);

    while (json_object_get(message, "allow_s")) {
        struct pollfd fds[] = {{child->fd, POLLIN, 0}, {plan->cancel_fd, POLLIN, 0}};
        double allowed_s = json_get_number(message, "allow_s");

        if (!child->input.length &&
            poll(fds, COUNT(fds), allowed_s > 0 ? (int)fmin(allowed_s * 1000 + 1, INT32_MAX) : -1) == 0) {
            if (equals(json_get_string(message, "step"), "kernel"))
                error_set(
                    err, RPC_KERNEL_FAILED,
                    "the kernel was still running after %s and was stopped; check its arguments, or raise --time",
                    units_duration(allowed_s).text);
            else
                error_set(err, RPC_KERNEL_FAILED, "loading the kernel and its buffers took over %s and was stopped",
                          units_duration(allowed_s).text);
            return NULL;
        }
        if (fds[1].revents) {
            error_set(err, RPC_BUSY, "the run was cancelled");
            return NULL;
        }
        json_decref(message);
        message = channel_receive(child, CHANNEL_FOREVER, err);
    }
    if (!message)
        error_set(err, RPC_KERNEL_FAILED,
                  "the process that ran the kernel died; the driver may have refused the file, or memory ran out");
    return message ? rpc_open_answer(message, err) : NULL;
}

json_t *run_kernel(const struct run_plan *plan, struct error *err)
{
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;

    if (pid < 0) {
        error_from_errno(err, "cannot start a process for the GPU");
        return NULL;
    }
    if (pid == 0) {
        struct run run = {
            .plan = plan,
            .time_s = plan->time_s > 0 ? plan->time_s : DEFAULT_TIME_S,
            .parent.fd = ends[1],
            .options = json_is_object(plan->launch) ? json_deep_copy(plan->launch) : json_object(),
            .arguments_from = "given",
        };

        prctl(PR_SET_PDEATHSIG, SIGKILL);
        channel_send(&run.parent, rpc_answer(NULL, run_here(&run, err), err), err);
        _exit(0);
    }
    struct channel child = {.fd = ends[0]};
    close(ends[1]);
    json_t *result = supervise(plan, &child, err);
    channel_close(&child);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return result;
}
