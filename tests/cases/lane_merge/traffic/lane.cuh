#pragma once

namespace traffic {

struct lane {
    float *position, *speed;
    float length;
    int count;
};

}
