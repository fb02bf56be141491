#pragma once
#include <cstdint>
#include <utility>

template <class Body, int... I>
__device__ __forceinline__ void for_each_index(std::integer_sequence<int, I...>, Body body) {
  (body(I), ...);
}

template <typename Pixel, int Radius>
class Window {
 public:
  static constexpr int kSide = 2 * Radius + 1;
  static constexpr int kCount = kSide * kSide;

  __device__ Window(const Pixel* centre, int pitch) : centre_(centre), pitch_(pitch) {}
  __device__ Pixel operator[](int k) const {
    return centre_[(k / kSide - Radius) * pitch_ + k % kSide - Radius];
  }

  // The pixel with the least summed distance to a checkerboard of the others.
  __device__ Pixel medoid() const {
    Pixel best = *centre_;
    float least = 3.4e38f;
    for_each_index(std::make_integer_sequence<int, kCount>{}, [&](int a) {
      const Pixel p = (*this)[a];
      float sum = 0.f;
#pragma unroll
      for (int b = 0; b < kCount; b += 2) sum += sqrtf(fabsf(float(p) - float((*this)[b])));
      if (sum < least) { least = sum; best = p; }
    });
    return best;
  }

 private:
  const Pixel* centre_;
  int pitch_;
};
