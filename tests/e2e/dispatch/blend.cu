#include "blend.cuh"

void run(int taps, float *out, const float *in, float gain, float bias)
{
    switch (taps) {
    case 1: return launch<1>(out, in, gain, bias);
    case 2: return launch<2>(out, in, gain, bias);
    case 3: return launch<3>(out, in, gain, bias);
    case 4: return launch<4>(out, in, gain, bias);
    }
}
