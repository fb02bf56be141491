#pragma once
#include <cstdint>
#include <stdexcept>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace bags {

enum class dtype { f16, bf16, f32, f64, i32, i64 };

template <class T> struct tag {
    using type = T;
};

template <class F> void visit_real(dtype t, F &&f)
{
    switch (t) {
    case dtype::f16: return f(tag<__half>{});
    case dtype::bf16: return f(tag<__nv_bfloat16>{});
    case dtype::f32: return f(tag<float>{});
    case dtype::f64: return f(tag<double>{});
    default: throw std::invalid_argument("expected a floating-point tensor");
    }
}

template <class F> void visit_index(dtype t, F &&f)
{
    switch (t) {
    case dtype::i32: return f(tag<std::int32_t>{});
    case dtype::i64: return f(tag<std::int64_t>{});
    default: throw std::invalid_argument("expected an integer tensor");
    }
}

struct tensor {
    void *data;
    dtype type;
    int rows, columns;

    template <class T> T *as() const { return static_cast<T *>(data); }
};

}
