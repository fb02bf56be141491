#include "gram.cuh"

// Positions and colours
template void cluster_gram<float, 2>(const float *, const int *, int, float *);
template void cluster_gram<float, 3>(const float *, const int *, int, float *);
template void cluster_gram<float, 4>(const float *, const int *, int, float *);
template void cluster_gram<float, 6>(const float *, const int *, int, float *);

// Texture and shape descriptors
template void cluster_gram<float, 8>(const float *, const int *, int, float *);
template void cluster_gram<float, 9>(const float *, const int *, int, float *);
template void cluster_gram<float, 64>(const float *, const int *, int, float *);
template void cluster_gram<float, 13>(const float *, const int *, int, float *);
template void cluster_gram<float, 16>(const float *, const int *, int, float *);

// Poses and moments
template void cluster_gram<double, 2>(const double *, const int *, int, double *);
template void cluster_gram<double, 3>(const double *, const int *, int, double *);
template void cluster_gram<double, 6>(const double *, const int *, int, double *);
template void cluster_gram<double, 7>(const double *, const int *, int, double *);
template void cluster_gram<double, 12>(const double *, const int *, int, double *);
