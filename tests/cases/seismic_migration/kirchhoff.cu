/* Kirchhoff migration through flat strata, with two-point ray tracing. */
#include "survey.h"

static __device__ float
resample(const float *samples, float at)
{
  int base = (int) at - SINC_TAPS / 2 + 1, k;
  float sum = 0.f;
#pragma unroll
  for (k = 0; k < SINC_TAPS; k++)
    {
      float x = 3.14159265f * (at - (base + k)) + 1e-6f;
      sum += samples[base + k] * __fdividef (__sinf (x), x);
    }
  return sum;
}

extern "C" __global__ void
migrate (const earth_t *earth, const trace_t *traces, int count,
         const float *samples, float rate, float spacing, float *image)
{
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  float stack = 0.f;

  for (int t = 0; t < count; t++)
    {
      float delay = 0.f;
#pragma unroll
      for (int leg = 0; leg < RAY_LEGS; leg++)
        {
          float offset = fabsf (traces[t].station[leg] - cell * spacing);
          float slowness = 1e-5f, travel = 0.f;
          int shot = 0;
#pragma unroll
          do
            {
              float reach = 0.f, slope = 0.f;
              travel = 0.f;
#pragma unroll
              for (int s = 0; s < STRATA; s++)
                {
                  float h = earth->thickness[s], v = earth->velocity[s];
                  float sine = fminf (slowness * v, 0.999f);
                  float cosine = sqrtf (1.f - sine * sine);
                  reach += h * sine / cosine;
                  slope += h * v / (cosine * cosine * cosine);
                  travel += h / (v * cosine);
                }
              slowness += (offset - reach) / slope;
            }
          while (++shot < SHOTS_PER_RAY);
          delay += travel;
        }
      stack += resample (samples + traces[t].first_sample, delay * rate);
    }
  image[cell] = stack;
}
