// The kernels are chosen as pointers, and launched elsewhere. Those of size 32 are stubs.
template <class T, int Size, bool Capped> __global__ void soften(T *p, float cap)
{
    if (Size == 32) {
        __trap();
        return;
    }
    float x = p[threadIdx.x], y = sinf(x * Size) + tgammaf(x) + powf(x, Size + 0.5f) + cosf(x + Size);
    constexpr bool is_plain = !Capped;
    p[threadIdx.x] = is_plain ? y : cap * tanhf(y / cap);
}

template <class T> using kernel_t = void (*)(T *, float);

template <class T, int Size> static kernel_t<T> by_cap(float cap)
{
    if (cap == 0) {
        constexpr bool capped = false;
        return soften<T, Size, capped>;
    } else {
        constexpr bool capped = true;
        return soften<T, Size, capped>;
    }
}

template <class T> void soften_all(int size, T *p, float cap)
{
    kernel_t<T> sizes[] = {by_cap<T, 4>(cap), by_cap<T, 8>(cap), by_cap<T, 16>(cap), by_cap<T, 32>(cap)};
    sizes[size]<<<1, 32>>>(p, cap);
}

template void soften_all(int, float *, float);
template void soften_all(int, double *, float);
