// The kernels that driver.c plays. Only their names, parameters, sizes and variables count.
#ifndef BIAS
#define BIAS 0
#endif
struct View {
    int count;
    float *in, *out;
};
struct Node;

// The stand-in has no place for variables that begin as zeros.
__constant__ int bias = BIAS;
__constant__ float weight = 1;
__constant__ float *target;
__device__ int calls = 1;
#ifdef TROUBLE
__device__ int TROUBLE = 1;
#endif

__global__ void plain(float *out, const float *in, float factor) { *out = *in * factor + bias + calls; }
__global__ void in_struct(View) {}
__global__ void by_table(float **) {}
__global__ void to_end(int *, int *) {}
__global__ void relink(Node *) {}
static __global__ void with_globals() { *target = weight; }
__global__ void textured(float *, cudaTextureObject_t) {}
__global__ void halve(long *) {}
__global__ void by_chance(long *) {}
__global__ void racing(float *) {}
__global__ void ranks(int *) {}
void launch() { with_globals<<<1, 1>>>(); }

template <int ROUNDS> __global__ void stretch(unsigned *keys)
{
    unsigned a = keys[threadIdx.x], b = a + 1;
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        a = __funnelshift_l(a + b, a + b, 7) ^ round;
        b = __funnelshift_l(b ^ a, b ^ a, 13) + a;
    }
    keys[threadIdx.x] = a ^ b;
}
template __global__ void stretch<256>(unsigned *);
template __global__ void stretch<1>(unsigned *);
