#pragma once

namespace symplectic {

// Raises a symmetric method by two orders: forwards, backwards, forwards.
template <class Method>
struct TripleJump {
    Method inner;
    double outer_weight;

    template <class State>
    __device__ __forceinline__ void operator()(State& s, double h) const {
        inner(s, outer_weight * h);
        inner(s, (1 - 2 * outer_weight) * h);
        inner(s, outer_weight * h);
    }
};

template <class Method>
__device__ TripleJump<Method> raise(Method m, double weight) { return {m, weight}; }

}  // namespace symplectic
