// Prices geometric Asian calls under a variance gamma clock by integrating over the clock.
#include <quant/quadrature.cuh>

namespace desk {

struct Contract {
    double spot, strike, vol, years;
};

__device__ inline double short_rate(double t)
{
    const double fit[] = {0.031, 0.004, -0.0006, 0.00002};
    return quant::horner(fit, t);
}

__global__ void discount_factors(const Contract *book, double *factor)
{
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    auto rate = [](double t) { return short_rate(t); };
    factor[id] = exp(-quant::Trapezoid<double, 16>::integrate(rate, 0.0, book[id].years));
}

__global__ void price_asians(const Contract *book, double *premium, double nu)
{
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const Contract c = book[id];
    const double shape = c.years / nu;
    const double scale = 1.0 / (tgamma(shape) * pow(nu, shape));

    auto given_clock = [=](double g) {
        const double spread = c.vol * sqrt(g / 3.0);
        const double d1 = log(c.spot / c.strike) / spread + 0.5 * spread;
        const double call = c.spot * normcdf(d1) - c.strike * normcdf(d1 - spread);
        return call * exp((shape - 1.0) * log(g) - g / nu);
    };
    const double value = quant::Midpoint<double, 384>::integrate(given_clock, 0.0, 8.0 * c.years);

    premium[id] = scale * value;
}

}  // namespace desk
