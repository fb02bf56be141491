#pragma once

namespace market {

constexpr int Currencies = 12;
constexpr int Tenors = 72;

struct Snapshot {
    float zeroRate[Currencies][Tenors];
    float spot[Currencies];
};

struct Bond {
    int currency, tenor;
    float coupon;
};

}
