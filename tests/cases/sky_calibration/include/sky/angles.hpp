#ifndef SKY_ANGLES_HPP
#define SKY_ANGLES_HPP

#include <cmath>

namespace sky {

struct Pointing {
    double ascension, declination;
};

inline double separation(Pointing a, Pointing b)
{
    return std::acos(std::sin(a.declination) * std::sin(b.declination) +
                     std::cos(a.declination) * std::cos(b.declination) * std::cos(a.ascension - b.ascension));
}

}

#endif
