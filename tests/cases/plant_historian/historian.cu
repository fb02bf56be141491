/* Converts raw samples of a process historian to engineering units. */
#include "curves.h"

enum tag_id {
#define TAG(number, name, curve, span, shape) name = number,
#include "tags.def"
#undef TAG
    TAG_COUNT
};

typedef struct {
    unsigned short tag, counts;
    unsigned stamp;
} sample_t;

static __device__ float alarm_limit(int tag)
{
    switch (tag) {
#define TAG(number, name, curve, span, shape) case name: return (float)(0.9 * (span));
#include "tags.def"
#undef TAG
    }
    return 0.0f;
}

static __device__ double to_units(int tag, double x)
{
    switch (tag) {
#define TAG(number, name, curve, span, shape) case name: return CURVE_##curve(x, span, shape);
#include "tags.def"
#undef TAG
    }
    return 0.0;
}

__global__ void convert_samples(const sample_t *samples, double *values, unsigned *alarms, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    sample_t s = samples[i];
    double x = LOOP_FRACTION(s.counts);
    double value = to_units(s.tag, SATURATE(x, 0.0, 1.0));
    if (value > alarm_limit(s.tag))
        atomicAdd(&alarms[s.tag], 1u);
    values[i] = value;
}
