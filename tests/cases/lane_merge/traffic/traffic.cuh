// Everything in the traffic library.
#pragma once

#include "driver.cuh"
#include "lane.cuh"
#include "reorder.cuh"
