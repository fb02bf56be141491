#include <cuda/std/complex>

using cplx = cuda::std::complex<double>;

constexpr int kLayers = 14;

struct coating {
    cplx permittivity[kLayers + 1];
    double thickness[kLayers];
};

__device__ double lamp_spectrum(const double *coefficient, double x)
{
    double v = 0;
#pragma unroll
    for (int k = 0; k < 48; ++k)
        v = v * x + coefficient[k];
    return v;
}

__device__ cplx amplitude(const coating &c, double k0, double sin2)
{
    cplx below = cuda::std::sqrt(c.permittivity[kLayers] - sin2), r = 0;
#pragma unroll
    for (int k = kLayers - 1; k >= 0; --k) {
        cplx q = cuda::std::sqrt(c.permittivity[k] - sin2);
        cplx fresnel = (q - below) / (q + below);
        r = (fresnel + r) / (1.0 + fresnel * r) * cuda::std::exp(cplx(0, 2 * k0 * c.thickness[k]) * q);
        below = q;
    }
    return r;
}

__global__ void reflectance(const coating *designs, const double *wavelength, const double *lamp, double sin2, double *out)
{
    double lambda = wavelength[threadIdx.x];
    cplx r = amplitude(designs[blockIdx.x], 6.283185307179586 / lambda, sin2);
    out[blockIdx.x * blockDim.x + threadIdx.x] = cuda::std::norm(r) * lamp_spectrum(lamp, lambda);
}
