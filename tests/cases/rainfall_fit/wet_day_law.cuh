#pragma once
#include <cmath>

namespace rain {

// The log-likelihood of one wet day's total under a gamma law.
struct day_likelihood {
    double shape, scale;

    __device__ double operator()(float millimetres) const
    {
        double x = millimetres / scale;
        double density = pow(x, shape - 1.0) * exp(-x) / (scale * tgamma(shape));
        return log(density);
    }
};

}
