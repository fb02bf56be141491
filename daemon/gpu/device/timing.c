#include "device/timing.h"

#include "base/clock.h"

#include <math.h>

enum { ROUND = 50, LEAST_SAMPLES = 200, MOST_SAMPLES = 5000, FEWEST_SAMPLES = 3 };

#define WARM_UP_S 0.03
#define SAMPLING_S 0.25
#define STABLE_DRIFT 0.002

struct timer {
    const struct bench *bench;
    CUevent start, stop;
    volatile uint32_t *gate;
    CUdeviceptr gate_address, eviction;
    size_t eviction_bytes;
};

static int timer_init(struct timer *timer, struct error *err)
{
    static CUdeviceptr eviction; /* A runner may time many launches, and ends with its context. */
    const struct gpu *gpu = timer->bench->gpu;

    if (driver_check(gpu, gpu->cuEventCreate(&timer->start, 0), "make an event", err) < 0 ||
        driver_check(gpu, gpu->cuEventCreate(&timer->stop, 0), "make an event", err) < 0 ||
        driver_check(gpu, gpu->cuMemHostAlloc((void **)&timer->gate, sizeof(uint32_t), CU_MEMHOSTALLOC_DEVICEMAP),
                     "pin memory", err) < 0 ||
        driver_check(gpu, gpu->cuMemHostGetDevicePointer_v2(&timer->gate_address, (void *)timer->gate, 0),
                     "map memory", err) < 0)
        return err->code;
    *timer->gate = 0;
    if (!timer->bench->launch->cold)
        return 0;
    timer->eviction_bytes = 2 * (size_t)driver_attribute(gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    CUresult result = eviction ? CUDA_SUCCESS : gpu->cuMemAlloc_v2(&eviction, timer->eviction_bytes);
    timer->eviction = eviction;
    return driver_check(gpu, result, "allocate memory to flush the cache", err);
}

/* The stream waits at a gate until both events and the launch are queued, so the host's own delays stay out. */
static int take_sample(const struct timer *timer, double *microseconds, struct error *err)
{
    const struct bench *bench = timer->bench;
    const struct gpu *gpu = bench->gpu;
    uint32_t ticket = *timer->gate + 1;
    float milliseconds = 0;

    if (bench_restore(bench, err) < 0)
        return err->code;
    if (timer->eviction)
        gpu->cuMemsetD8Async(timer->eviction, 0, timer->eviction_bytes, gpu->stream);
    gpu->cuStreamWaitValue32_v2(gpu->stream, timer->gate_address, ticket, CU_STREAM_WAIT_VALUE_GEQ);
    gpu->cuEventRecord(timer->start, gpu->stream);
    int rc = bench_launch(bench, err);
    gpu->cuEventRecord(timer->stop, gpu->stream);
    *timer->gate = ticket;
    if (rc < 0 || bench_wait(bench, err) < 0 ||
        driver_check(gpu, gpu->cuEventElapsedTime(&milliseconds, timer->start, timer->stop), "read the events",
                     err) < 0)
        return err->code;
    *microseconds = milliseconds * 1000.0;
    return 0;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static json_t *rounded(double value)
{
    return json_real(round(value * 1e4) / 1e4);
}

int timing_measure(const struct bench *bench, json_t *result, struct error *err)
{
    static double samples[MOST_SAMPLES];
    struct timer timer = {.bench = bench};
    double median = 0;
    size_t count = 0;

    if (timer_init(&timer, err) < 0)
        return err->code;
    for (double until = clock_steady_s() + WARM_UP_S; clock_steady_s() < until;)
        if (take_sample(&timer, &samples[0], err) < 0)
            return err->code;
    for (double until = clock_steady_s() + SAMPLING_S;
         count < MOST_SAMPLES && (count < FEWEST_SAMPLES || clock_steady_s() < until);) {
        if (take_sample(&timer, &samples[count++], err) < 0)
            return err->code;
        if (count % ROUND)
            continue;
        qsort(samples, count, sizeof(double), by_value);
        if (count >= LEAST_SAMPLES && fabs(samples[count / 2] - median) <= STABLE_DRIFT * median)
            break;
        median = samples[count / 2];
    }
    qsort(samples, count, sizeof(double), by_value);
    median = samples[count / 2];
    json_object_update_new(
        result,
        json_pack("{s:o,s:o,s:o,s:I}", "median_us", rounded(median), "min_us", rounded(samples[0]), "spread",
                  rounded(median > 0 ? (samples[count * 3 / 4] - samples[count / 4]) / median : 0), "samples",
                  (json_int_t)count));
    return 0;
}

static int round_up(int value, int step)
{
    return (value + step - 1) / step * step;
}

void timing_add_occupancy(const struct bench *bench, json_t *result)
{
    const struct gpu *gpu = bench->gpu;
    const struct launch *launch = bench->launch;
    int threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]), warps = round_up(threads, 32) / 32;
    int registers = driver_function_attribute(gpu, bench->function, CU_FUNC_ATTRIBUTE_NUM_REGS);
    int shared = driver_function_attribute(gpu, bench->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) +
                 (int)launch->shared_bytes;
    int most_warps = driver_attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32, blocks = 0;

    gpu->cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bench->function, threads,
                                                     (size_t)launch->shared_bytes);
    /* Each quarter of a multiprocessor hands its registers to whole warps, in steps of 256. */
    int register_warps = driver_attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR) / 4 /
                         round_up(registers ? registers * 32 : 1, 256) * 4;
    const char *limit = blocks * warps >= most_warps ? "nothing"
                        : blocks >= most_warps / warps ||
                                blocks >= driver_attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)
                            ? "block size"
                        : blocks >= register_warps / warps ? "registers"
                                                           : "shared memory";
    json_object_update_new(
        result, json_pack("{s:i,s:i,s:i,s:o,s:s}", "registers", registers, "local_bytes",
                          driver_function_attribute(gpu, bench->function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                          "shared_bytes", shared, "occupancy", rounded((double)(blocks * warps) / most_warps),
                          "occupancy_limit", limit));
}
