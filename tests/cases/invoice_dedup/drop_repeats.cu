#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "ledger/reference.cuh"

namespace ledger {

// `rows` is sorted so that resubmitted invoices are neighbours.
cudaError_t drop_repeats(void *temp, size_t &bytes, const reference *table, const int *rows, int *kept, int *count, int n, cudaStream_t stream)
{
    auto is_first = [table, rows] __device__(int position) {
        return position == 0 || !same_reference(table[rows[position - 1]], table[rows[position]]);
    };
    return cub::DeviceSelect::If(temp, bytes, thrust::counting_iterator<int>(0), kept, count, n, is_first, stream);
}

}
