// The compiler's chain of instantiations stops at a constexpr function.
template <int Rows, int Bits, bool Wide> __global__ void mul(float *p) { *p = sinf(*p * Rows) + Bits * p[Wide]; }
using kernel_t = void (*)(float *);

template <int rows> struct Picker {
    static constexpr kernel_t pick(int bits, bool wide)
    {
        if (wide) {
            switch (bits) {
            case 2: return mul<rows, 2, true>;
            case 4: return mul<rows, 4, true>;
            }
        } else {
            switch (bits) {
            case 2: return mul<rows, 2, false>;
            case 4: return mul<rows, 4, false>;
            }
        }
        return nullptr;
    }
};

kernel_t pick(int rows, int bits, bool wide)
{
    if (rows < 1)
        return nullptr;
    if (rows == 1) return Picker<1>::pick(bits, wide);
    if (rows == 2) return Picker<2>::pick(bits, wide);
    return nullptr;
}
