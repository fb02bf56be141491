#pragma once

namespace agro {

struct extent {
    int width, height;
    double west, north, metres_per_pixel;
};

}
