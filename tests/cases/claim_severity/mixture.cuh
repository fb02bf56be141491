#pragma once
#include <cmath>

namespace actuary {

struct lognormal {
    double weight, mu, inverse_sigma;
};

struct mixture {
    static constexpr int perils = 3;
    lognormal parts[perils];
};

struct log_density {
    mixture model;

    __host__ __device__ double operator()(double amount) const
    {
        double x = log(amount), density = 0;
#pragma unroll
        for (int i = 0; i < mixture::perils; ++i) {
            const lognormal &b = model.parts[i];
            double z = (x - b.mu) * b.inverse_sigma;
            density += b.weight * exp(-0.5 * z * z);
        }
        return log(density) - x;
    }
};

}
