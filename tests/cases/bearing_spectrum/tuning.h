// Launch shapes, shared with the host code.
#pragma once

#define DETREND_KERNEL __global__ void __launch_bounds__(1024, 2)
#define ORDERS_KERNEL __global__ void __launch_bounds__(1024)
#define RANKING_KERNEL __global__ void __launch_bounds__(64)

const int kOrders = 40;
const int kFaults = 4;
