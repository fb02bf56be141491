#include <thrust/execution_policy.h>
#include <thrust/transform_reduce.h>

#include "mixture.cuh"

namespace actuary {

double log_likelihood(const mixture &model, const double *amounts, int claims)
{
    return thrust::transform_reduce(thrust::device, amounts, amounts + claims, log_density{model}, 0.0, cuda::std::plus<double>{});
}

}
