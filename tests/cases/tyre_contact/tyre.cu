// Brush model of a tyre: forces and heat over the contact patch.
namespace tyre {

template <int I> struct Index { static constexpr int value = I; };

template <int Begin, int End, class F>
__device__ __forceinline__ void static_for(F&& f) {
  if constexpr (End - Begin == 1) {
    f(Index<Begin>{});
  } else {
    static_for<Begin, (Begin + End) / 2>(f);
    static_for<(Begin + End) / 2, End>(f);
  }
}

struct Wheel { float slip, camber, load, speed, temperature; };

template <int Bristles>
struct Patch {
  const float* stiffness;

  __device__ __noinline__ float grip(const Wheel& w) const {
    float force = 0.f;
#pragma unroll
    for (int b = 0; b < Bristles; ++b) {
      const float s = stiffness[b] * w.slip;
      force += w.load * sinf(1.6f * atanf(s - 0.97f * (s - atanf(s))));
    }
    return force / Bristles;
  }

  __device__ float footprint(const Wheel& w) const {
    float area = 0.f;
    static_for<0, 8>([&](auto rib) {
      area += fmaxf(0.f, w.load + w.camber * (decltype(rib)::value - 3.5f)) * stiffness[decltype(rib)::value];
    });
    return area;
  }

  __device__ __noinline__ float wear(const Wheel& w) const {
    float lost = 0.f, heat = w.temperature;
#pragma unroll
    for (int b = 0; b < Bristles; ++b) {
      const float slide = fabsf(stiffness[b] * w.slip * w.speed);
      heat += 0.01f * sqrtf(slide);
      lost += slide * expf(-40.f / heat) * fabsf(cosf(w.camber + slide));
    }
    return lost;
  }
};

}  // namespace tyre

__global__ void integrate_speed(tyre::Wheel* wheels, const float3* result, float dt, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) wheels[i].speed += dt * result[i].x / wheels[i].load;
}

__global__ void contact(const tyre::Wheel* wheels, const float* stiffness, float3* result, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const tyre::Patch<128> patch{stiffness};
  const tyre::Wheel w = wheels[i];
  result[i] = make_float3(patch.grip(w), patch.footprint(w), patch.wear(w));
}
