#include "base/key.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* The time comes first, so that new keys land together in an index. */
struct key key_new(void)
{
    uint64_t random = (uint64_t)getpid() << 24 ^ (uint64_t)clock();
    struct key key;

    (void)!getrandom(&random, sizeof(random), GRND_NONBLOCK);
    snprintf(key.text, sizeof(key.text), "%08x%012llx", (uint32_t)time(NULL),
             (unsigned long long)(random & 0xffffffffffff));
    return key;
}
