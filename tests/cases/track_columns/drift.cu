#include "track.cuh"

namespace trk {

__global__ void drift_to_plane(tracks t, float plane)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= t.rows)
        return;
    float step = (plane - t.at<z>(i)) / t.at<pz>(i);
    t.at<x>(i) += step * t.at<px>(i);
    t.at<y>(i) += step * t.at<py>(i);
    t.at<z>(i) = plane;
    t.at<flight_time>(i) += step * norm4df(t.at<px>(i), t.at<py>(i), t.at<pz>(i), t.at<mass>(i)) / 29.98;
}

void drift(const tracks &t, float plane, cudaStream_t stream)
{
    drift_to_plane<<<(t.rows + 255) / 256, 256, 0, stream>>>(t, plane);
}

}
