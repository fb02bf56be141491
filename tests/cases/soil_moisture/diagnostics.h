#pragma once
#include <thrust/reduce.h>

// For end-of-run reports.
template <class Vector> typename Vector::value_type mean_of(const Vector &values)
{
    return thrust::reduce(values.begin(), values.end()) / values.size();
}
