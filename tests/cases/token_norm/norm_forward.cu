#include "norm_kernel.cuh"
#include "switches.h"

template <int Width> static void forward(const norm_params &p, cudaStream_t stream)
{
    FLAG_SWITCH(p.residual != nullptr, Residual, [&] {
        FLAG_SWITCH(p.keep != nullptr, Dropout, [&] {
            FLAG_SWITCH(p.gate != nullptr, Gated, [&] {
                FLAG_SWITCH(p.centre, Centre, [&] {
                    FLAG_SWITCH(p.moments != nullptr, Moments, [&] {
                        // Dropout and saved moments are for training, which always has a residual and no gate.
                        if ((Dropout || Moments) && (!Residual || Gated))
                            reject("training needs a residual and no gate");
                        else
                            norm_rows<Width, Residual, Dropout, Gated, Centre, Moments><<<p.rows, 32, 0, stream>>>(p);
                    });
                });
            });
        });
    });
}

void norm_forward(const norm_params &p, cudaStream_t stream)
{
    if (p.width == 512)
        forward<512>(p, stream);
    else if (p.width == 768)
        forward<768>(p, stream);
    else
        reject("unsupported width");
}
