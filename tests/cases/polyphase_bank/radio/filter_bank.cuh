// The filtering half of a polyphase channelizer.
#pragma once

namespace radio {

template <int Channels, int Taps>
struct BankStorage {
    static constexpr int frames = 8;
    float2 history[(frames + Taps - 1) * Channels];
};

template <int Channels, int Taps>
class FilterBank {
    using Storage = BankStorage<Channels, Taps>;

public:
    static __device__ void run(const float2* in, const float* prototype, float2* out)
    {
        __shared__ float window[Channels];
        const int c = threadIdx.x;
        window[c] = prototype[Taps * Channels + c];

        __shared__ Storage stage;
        for (int i = c; i < (Storage::frames + Taps - 1) * Channels; i += Channels)
            stage.history[i] = in[blockIdx.x * Storage::frames * Channels + i];
        __syncthreads();

        for (int f = 0; f < Storage::frames; ++f) {
            float2 acc{};
#pragma unroll
            for (int t = 0; t < Taps; ++t) {
                const float2 s = stage.history[(f + t) * Channels + (Channels - 1 - c)];
                acc.x += prototype[t * Channels + c] * s.x;
                acc.y += prototype[t * Channels + c] * s.y;
            }
            const float w = window[Channels - 1 - c];
            out[(blockIdx.x * Storage::frames + f) * Channels + c] = {w * acc.x, w * acc.y};
        }
    }
};

} // namespace radio
