// One instantiation per feed product. Keep in step with the feed handler's table.
#include "book/top_levels.cuh"

namespace book {

// Equities, prices in ticks.
template __global__ void snapshot<int32_t, 4, Side::Bid>(const int32_t*, int32_t*, int);
template __global__ void snapshot<int32_t, 4, Side::Ask>(const int32_t*, int32_t*, int);
template __global__ void snapshot<int32_t, 20, Side::Bid>(const int32_t*, int32_t*, int);
template __global__ void snapshot<int32_t, 20, Side::Ask>(const int32_t*, int32_t*, int);

// Futures, prices in nano-units.
template __global__ void snapshot<int64_t, 10, Side::Bid>(const int64_t*, int64_t*, int);
template __global__ void snapshot<int64_t, 10, Side::Ask>(const int64_t*, int64_t*, int);

// Auction imbalance feed.
template __global__ void snapshot<int64_t, 96, Side::Bid>(const int64_t*, int64_t*, int);

// Spot currencies.
template __global__ void snapshot<double, 6, Side::Bid>(const double*, double*, int);
template __global__ void snapshot<double, 6, Side::Ask>(const double*, double*, int);

// Indicative quotes.
template __global__ void snapshot<float, 8, Side::Bid>(const float*, float*, int);
template __global__ void snapshot<float, 8, Side::Ask>(const float*, float*, int);
template __global__ void snapshot<float, 16, Side::Bid>(const float*, float*, int);

}  // namespace book
