#pragma once
#include "typelist.h"

template <int Id, int Bits, int MicroUnitsPerCount> struct Channel {
    static constexpr int id = Id, bits = Bits;
    static constexpr float scale = MicroUnitsPerCount * 1e-6f;
};

using Clock = Channel<0, 24, 1000>;
using BusVolts = Channel<1, 12, 9800>;
using BusAmps = Channel<2, 12, 2400>;
using CellTemp = Channel<3, 10, 125000>;
using Charge = Channel<4, 8, 392157>;
using RateX = Channel<5, 16, 61>;
using RateY = Channel<6, 16, 61>;
using RateZ = Channel<7, 16, 61>;
using WheelRpm = Channel<8, 14, 500000>;
using SunAngle = Channel<9, 12, 1534>;
using TankBar = Channel<10, 12, 7300>;
using NozzleTemp = Channel<11, 10, 900000>;
using Signal = Channel<12, 8, 500000>;

using Power = meta::list<Clock, BusVolts, BusAmps, CellTemp, Charge>;
using Attitude = meta::list<Clock, RateX, RateY, RateZ, WheelRpm, SunAngle>;
using Thruster = meta::list<Clock, TankBar, NozzleTemp>;
using Radio = meta::list<Clock, Signal, BusVolts>;

// A frame carries each channel of its subsystems once.
template <class First, class... Rest> struct Gather {
    using type = typename meta::join<First, typename Gather<Rest...>::type>::type;
};
template <class Last> struct Gather<Last> {
    using type = Last;
};
template <class... Subsystems> using Frame = typename meta::distinct<typename Gather<Subsystems...>::type>::type;
