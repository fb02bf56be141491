#include <cub/device/device_select.cuh>

#include "geofence.h"

// With a null `scratch`, only sets `scratch_bytes`.
cudaError_t FindIntrusions(void *scratch, size_t &scratch_bytes, const Fix *fixes, int count, const Zone *zones, Fix *intrusions,
                           int *found, cudaStream_t stream)
{
    if (count < 0 || zones == nullptr)
        return cudaErrorInvalidValue;
    return cub::DeviceSelect::If(scratch, scratch_bytes, fixes, intrusions, found, count, InsideAnyZone(zones), stream);
}
