#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/transform_reduce.h>

#include "wet_day_law.cuh"

namespace rain {

double log_likelihood(const day_likelihood &model, const float *wet_days, int count)
{
    return thrust::transform_reduce(thrust::device, wet_days, wet_days + count, model, 0.0, cuda::std::plus<double>{});
}

double information_criterion(const day_likelihood &model, const float *wet_days, int count)
{
    constexpr int free_parameters = 2;
    return free_parameters * std::log(count) - 2.0 * log_likelihood(model, wet_days, count);
}

}
