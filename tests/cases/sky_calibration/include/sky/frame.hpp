#ifndef SKY_FRAME_HPP
#define SKY_FRAME_HPP

#include <string>

#include "sky/angles.hpp"
#include "sky/cards.hpp"

namespace sky {

struct Frame {
    std::string target;
    Pointing centre;
    float *pixels;
    int width, height;
    float seconds;

    int size() const { return width * height; }
};

void calibrate(Frame &light, const Frame &dark, const Frame &flat);

}

#endif
