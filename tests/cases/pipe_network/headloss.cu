// Head loss along the branches of a water network.
namespace hydraulics {

enum class Fitting : int {
#define FITTING(name, k, size, roughness) name,
#include "hydraulics/fittings.def"
#undef FITTING
};

__device__ inline double reynolds(double speed, double bore) { return fabs(speed) * bore * 1.0e6 + 1.0; }

// Swamee-Jain friction factor blended with the laminar law.
__device__ __forceinline__ double friction(double re, double relative_roughness) {
  const double t = log10(relative_roughness / 3.7 + 5.74 / pow(re, 0.9));
  const double blend = tanh(re * relative_roughness * 0.25);
  return blend * 0.25 / (t * t) + (1.0 - blend) * 64.0 / re;
}

__device__ float bore_of(Fitting f) {
  switch (f) {
#define FITTING(name, k, size, roughness) case Fitting::name: return size;
#include "hydraulics/fittings.def"
#undef FITTING
  }
  return 1.f;
}

__device__ double loss_coefficient(Fitting f, double speed) {
  switch (f) {
#define FITTING(name, k, size, roughness) \
  case Fitting::name:                     \
    return k * friction(reynolds(speed, size), roughness / size);
#include "hydraulics/fittings.def"
#undef FITTING
  }
  return 0.0;
}

}  // namespace hydraulics

using hydraulics::Fitting;

__global__ void speeds(const Fitting* parts, const double* flow, double* speed, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double d = hydraulics::bore_of(parts[i]);
  speed[i] = flow[i] / (0.785398163 * d * d);
}

__global__ void branch_loss(const int* first, const Fitting* parts, const double* speed, double* head, int n) {
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  if (b >= n) return;
  double h = 0.0;
  for (int i = first[b]; i < first[b + 1]; ++i)
    h += hydraulics::loss_coefficient(parts[i], speed[i]) * speed[i] * speed[i];
  head[b] = h / 19.62;
}
