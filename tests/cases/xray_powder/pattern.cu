// The calculated pattern of a powder diffraction refinement.

struct Trial { double wavelength, strain, scale; };

__device__ static double background(double x)
{
	double b0 = 0, b1 = 0, b2;
#define TERM(c) b2 = b1; b1 = b0; b0 = 2 * x * b1 - b2 + (c);
#include "background.def"
#undef TERM
	return b0 - x * b1;
}

__device__ static double bragg(double theta, Trial t)
{
	double counts = 0;
#define PEAK(d, height, width) { \
	double u = (theta - asin(t.wavelength / (2 * (d) * (1 + t.strain)))) * (1 / (width)); \
	counts += (height) * (0.6 * exp(-0.693147 * u * u) + 0.4 / (1 + u * u)); }
#include "reflections.def"
#undef PEAK
	return counts;
}

__global__ void powder_pattern(const Trial *trials, double step, double *pattern)
{
	int channel = blockIdx.x * blockDim.x + threadIdx.x, channels = gridDim.x * blockDim.x;
	Trial t = trials[blockIdx.y];
	double peaks = bragg(channel * step, t);
	double base = background(2.0 * channel / channels - 1);

	pattern[blockIdx.y * channels + channel] = t.scale * peaks + base;
}
