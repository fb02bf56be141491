#pragma once

constexpr int kFixings = 52; // weekly, for a year

struct contract {
    double spot, strike, drift, volatility; // drift and volatility are per fixing
};
