/* Sectional aerosol model: Brownian coagulation within one grid column. */

template <int NLEV_, int NBIN_, int NQUAD_>
struct Scheme {
   static constexpr int NLEV  = NLEV_;    /* levels per thread            */
   static constexpr int NBIN  = NBIN_;    /* size sections                */
   static constexpr int NQUAD = NQUAD_;   /* quadrature nodes per section */
};

typedef Scheme<2, 72, 3> Operational;

static __device__ inline float slip(float knudsen)
{
   return 1.0f + knudsen * (1.257f + 0.4f * __expf(-1.1f / knudsen));
}

static __device__ inline float brownian(float ra, float rb, float path, float kT_mu)
{
   return kT_mu * (ra + rb) * (slip(path / ra) / ra + slip(path / rb) / rb);
}

template <class S>
__device__ void sink(const float *edge, const float *number, const float *temp,
                     float radius, float (&loss)[S::NLEV])
{
#pragma unroll
   for (int lev = 0; lev < S::NLEV; lev++) {
      const float t     = temp[lev];
      const float mu    = 1.458e-6f * t * sqrtf(t) / (t + 110.4f);
      const float path  = 2.2e-10f * t;
      const float kT_mu = 9.2e-24f * t / mu;
      const float *n    = number + lev * S::NBIN;

      float rate = 0.0f;
#pragma unroll
      for (int bin = 0; bin < S::NBIN; bin++) {
         const float lo = edge[bin], width = edge[bin + 1] - lo;
         float k = 0.0f;
#pragma unroll
         for (int q = 0; q < S::NQUAD; q++)
            k += brownian(radius, lo + width * ((q + 0.5f) / S::NQUAD), path, kT_mu);
         rate += k * n[bin];
      }
      loss[lev] = rate / S::NQUAD;
   }
}

template <class S>
__global__ void coagulate(const float *edge, const float *number, const float *temp,
                          float *fresh, float radius, float dt, int ncol)
{
   const int col = blockIdx.x * blockDim.x + threadIdx.x;
   if (col >= ncol) return;

   float loss[S::NLEV];
   sink<S>(edge, number + col * S::NLEV * S::NBIN, temp + col * S::NLEV, radius, loss);

#pragma unroll
   for (int lev = 0; lev < S::NLEV; lev++)
      fresh[col * S::NLEV + lev] /= 1.0f + dt * loss[lev];
}

void step_coagulation(const float *edge, const float *number, const float *temp,
                      float *fresh, float radius, float dt, int ncol)
{
   coagulate<Operational><<<(ncol + 127) / 128, 128>>>(edge, number, temp, fresh, radius, dt, ncol);
}
