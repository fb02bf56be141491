#include "formats.def"
#include "scale.cuh"

namespace img {

#define INSTANTIATE(In, Out, Channels) template void scale<In, Out, Channels>(plane<const In>, plane<Out>, cudaStream_t);
#define EVERY_LAYOUT(In, Out) IMG_CHANNEL_COUNTS(INSTANTIATE, In, Out)
#define EVERY_TARGET(In) IMG_TARGET_TYPES(EVERY_LAYOUT, In)

IMG_SOURCE_TYPES(EVERY_TARGET)

}
