#include "blend.cuh"
#include "switches.h"

template <int kChannels> static cudaError_t render_channels(const BlendParams &p, dim3 tiles, cudaStream_t stream)
{
    cudaError_t status = cudaErrorNotSupported;
    FLAG_SWITCH(p.antialias, kAntialias, [&] {
        FLAG_SWITCH(p.fisheye, kFisheye, [&] {
            FLAG_SWITCH(p.depth != nullptr, kDepth, [&] {
                FLAG_SWITCH(p.normals != nullptr, kNormals, [&] {
                    FLAG_SWITCH(p.spread != nullptr, kSpread, [&] {
                        // Surface outputs need the depth pass and a pinhole camera.
                        if ((kDepth && !kFisheye) || !(kNormals || kSpread)) {
                            auto kernel = blend_tile<kChannels, kAntialias, kFisheye, kDepth, kNormals, kSpread>;
                            kernel<<<tiles, dim3(16, 16), 0, stream>>>(p);
                            status = cudaGetLastError();
                        }
                    });
                });
            });
        });
    });
    return status;
}

cudaError_t render(const BlendParams &p, dim3 tiles, cudaStream_t stream)
{
    if (p.channels == 3)
        return render_channels<3>(p, tiles, stream);
    if (p.channels == 8)
        return render_channels<8>(p, tiles, stream);
    if (p.channels == 16)
        return render_channels<16>(p, tiles, stream);
    return cudaErrorInvalidValue;
}
