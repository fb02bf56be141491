#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "harmonics.cuh"

struct to_chart_datum {
    double calibration[6];
    __device__ float operator()(double level) const
    {
        double v = 0;
#pragma unroll
        for (int k = 5; k >= 0; --k)
            v = v * level + calibration[k];
        return static_cast<float>(v);
    }
};

void forecast(const station *s, const double *hours, double *level, int n)
{
    thrust::transform(thrust::device, hours, hours + n, level, water_level{s});
}

void publish(const double *level, float *chart, int n, to_chart_datum datum)
{
    thrust::transform(thrust::device, level, level + n, chart, datum);
}
