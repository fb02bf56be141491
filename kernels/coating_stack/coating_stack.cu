// Reflectance of a multilayer optical coating, one wavelength per thread.
constexpr int LAYERS = 96;

struct Layer {
    float index, thickness, absorption, dispersion;
};

struct Coating {
    Layer layer[LAYERS];
};

__device__ __forceinline__ float bounce(Coating coating, int at, float wavelength, float r)
{
    Layer &layer = coating.layer[at % LAYERS];
    layer.index += layer.dispersion * wavelength;
    const Layer &below = coating.layer[(at + 1) % LAYERS];
    float step = __fdividef(layer.index - below.index, layer.index + below.index);
    return (step + r * __cosf(layer.thickness * wavelength)) * (1.0f - 0.1f * layer.absorption);
}

__device__ __forceinline__ float pair(const Coating &coating, int at, float wavelength, float r)
{
    return bounce(coating, at + 1, wavelength, bounce(coating, at, wavelength, r));
}

__device__ __forceinline__ float period(const Coating &coating, int at, float wavelength, float r)
{
    r = pair(coating, at, wavelength, r);
    r = pair(coating, at + 2, wavelength, r);
    return pair(coating, at + 4, wavelength, r);
}

__global__ void reflect(const Coating *coating, float *reflectance, int first)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float wavelength = 0.4f + 1e-5f * i, r = 0.0f;
    r = period(*coating, first, wavelength, r);
    r = period(*coating, first + 6, wavelength, r);
    r = period(*coating, first + 12, wavelength, r);
    r = period(*coating, first + 18, wavelength, r);
    reflectance[i] = r * r;
}
