#include "times.h"

#include "nvidia.h"
#include "tally.h"
#include "wire.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally singled_out;

void times_single_out(uint32_t launch_id)
{
    pthread_mutex_lock(&lock);
    tally_enter(&singled_out, launch_id);
    pthread_mutex_unlock(&lock);
}

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

/* A dependent launch may start early, and then waits inside its kernel for the one before it. */
static uint64_t own_start(const CUpti_ActivityKernel9 *record)
{
    static uint64_t last_start, last_end;
    static uint32_t last_stream;
    bool overlaps = record->streamId == last_stream && last_start < record->start && record->start < last_end &&
                    last_end < record->end;
    uint64_t start = overlaps ? last_end : record->start;

    last_stream = record->streamId;
    last_start = record->start;
    last_end = record->end;
    return start;
}

/* Later versions of the record only add to its end. All records of a kernel share one copy of its name. */
static void add_record(struct tally *by_name, const CUpti_ActivityKernel9 *record)
{
    struct tally_entry *kernel = record->name ? tally_enter(by_name, (uintptr_t)record->name) : NULL;
    uint64_t start = own_start(record), nanoseconds = start && record->end > start ? record->end - start : 0;

    if (!kernel)
        return;
    kernel->launches++;
    kernel->graph_launches += record->graphId != 0;
    kernel->nanoseconds += nanoseconds;
    if (tally_find(&singled_out, record->correlationId))
        wire_send(WIRE_LAUNCH_TIME, record->correlationId, &nanoseconds, sizeof(nanoseconds));
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used_bytes)
{
    CUpti_Activity *record = NULL;
    struct tally by_name = {0};

    (void)context, (void)stream, (void)bytes;
    pthread_mutex_lock(&lock);
    while (nvidia.cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS)
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            add_record(&by_name, (const CUpti_ActivityKernel9 *)record);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < by_name.capacity; i++) {
        const struct tally_entry *kernel = &by_name.slots[i];
        const char *name = (const char *)kernel->key; /* NOLINT(performance-no-int-to-ptr) */
        struct wire_kernel_time time = {kernel->launches, kernel->graph_launches, kernel->nanoseconds};

        if (name)
            wire_send_parts(WIRE_KERNEL_TIME, 0, &time, sizeof(time), name, strlen(name));
    }
    tally_clear(&by_name);
    free(buffer);
}

void times_report_finished(void)
{
    nvidia.cuptiActivityFlushAll(0);
}

static void flush(void)
{
    if (wire_is_open())
        nvidia.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void times_start(void)
{
    if (nvidia.cuptiActivityRegisterCallbacks(give_buffer, take_buffer) == CUPTI_SUCCESS &&
        nvidia.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS)
        atexit(flush);
}
