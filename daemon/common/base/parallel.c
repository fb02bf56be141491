#include "base/parallel.h"

#include "base/machine.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_THREADS = 8 };

struct loop {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void *take_turns(void *shared)
{
    struct loop *loop = shared;

    for (size_t index; (index = loop->next++) < loop->count;)
        loop->work(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct loop loop = {work, context, count, 0};
    size_t cores = count > 1 ? (size_t)machine_cores() : 1, started = 0;
    pthread_t helpers[MOST_THREADS];

    while (started + 1 < MOST_THREADS && started + 1 < cores && started + 1 < count &&
           pthread_create(&helpers[started], NULL, take_turns, &loop) == 0)
        started++;
    take_turns(&loop);
    while (started)
        pthread_join(helpers[--started], NULL);
}
