#pragma once
#include <thrust/device_vector.h>

// The last `depth` readings of every zone, kept on the device.
template <class T> class history {
public:
    history(int zones, int depth) : zones_(zones), depth_(depth), data_(zones * depth) {}

    T *next_row() { return thrust::raw_pointer_cast(data_.data()) + zones_ * (rows_++ % depth_); }

private:
    int zones_, depth_, rows_ = 0;
    thrust::device_vector<T> data_;
};
