#ifndef OPTICS_RAY_H
#define OPTICS_RAY_H

#include "optics/config.h"

namespace optics {

struct Surface { float gap, curvature, eta, aperture; };

class Ray {
public:
  OPT_FN Ray(float x, float y) : x_(x), y_(y), z_(0), l_(0), m_(0), n_(1), power_(1) {}

  OPT_FN void cross(const Surface& s) {
    const float c = s.curvature, t = (s.gap - z_) / n_;
    x_ += t * l_;
    y_ += t * m_;
    const float f = c * (x_ * x_ + y_ * y_), g = n_ - c * (l_ * x_ + m_ * y_);
    const float cosIn = sqrtf(fabsf(g * g - c * f)), d = f / (g + cosIn);
    x_ += d * l_;
    y_ += d * m_;
    z_ = d * n_;
    const float cosOut = sqrtf(fabsf(1 - s.eta * s.eta * (1 - cosIn * cosIn)));
    const float k = cosOut - s.eta * cosIn, r = k / (cosOut + s.eta * cosIn);
    l_ = s.eta * l_ - k * c * x_;
    m_ = s.eta * m_ - k * c * y_;
    n_ = s.eta * n_ + k * (1 - c * z_);
    power_ *= x_ * x_ + y_ * y_ < s.aperture ? 1 - r * r : 0;
  }

  OPT_FN void traverse(const Surface* train) {
    OPT_HOT_LOOP
    for (int i = 0; i < OPT_SURFACES; ++i)
      cross(train[i]);
  }

  OPT_FN float4 hit() const { return make_float4(x_, y_, z_, power_); }

private:
  float x_, y_, z_, l_, m_, n_, power_;
};

}  // namespace optics
#endif
