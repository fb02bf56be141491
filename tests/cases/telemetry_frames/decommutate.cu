// Unpacks recorded downlink frames into one column of engineering units per channel.
#include "channels.h"

using BeaconFrame = Frame<Power, Radio>;
using PointingFrame = Frame<Attitude, Radio>;
using BurnFrame = Frame<Attitude, Thruster>;
using DumpFrame = Frame<Power, Attitude, Thruster>;
using SafeFrame = Frame<Power>;

static_assert(meta::total_bits<BeaconFrame>::value <= 128, "a beacon has to fit one codeword");

template <class C, class F> __device__ float field(const unsigned *words)
{
    constexpr int at = meta::offset_of<C, F>::value;
    return (__funnelshift_r(words[at / 32], words[at / 32 + 1], at % 32) & ((1u << C::bits) - 1)) * C::scale;
}

template <class... Cs> __device__ void unpack(meta::list<Cs...>, const unsigned *words, float *row, int pitch)
{
    ((row[Cs::id * pitch] = field<Cs, meta::list<Cs...>>(words)), ...);
}

__global__ void decommutate(const unsigned *stream, float *columns, int frames)
{
    int f = blockIdx.x * blockDim.x + threadIdx.x;
    if (f >= frames) return;
    const unsigned *words = stream + 8 * f;
    switch (words[0] & 7) {
    case 0: unpack(BeaconFrame{}, words + 1, columns + f, frames); break;
    case 1: unpack(PointingFrame{}, words + 1, columns + f, frames); break;
    case 2: unpack(BurnFrame{}, words + 1, columns + f, frames); break;
    case 3: unpack(DumpFrame{}, words + 1, columns + f, frames); break;
    default: unpack(SafeFrame{}, words + 1, columns + f, frames); break;
    }
}
