// Quality control of weather station records: one kernel for each quantity and check.
#include "temperature.cuh"
#include "pressure.cuh"
#include "wind.cuh"
#include "water.cuh"
