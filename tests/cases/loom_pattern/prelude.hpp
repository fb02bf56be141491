#pragma once
#include <cassert>
#include <cstdint>

#if defined(__GNUC__) && !defined(_LIBCPP_VERSION)
#include <bits/stdc++.h>
#endif

#define WEAVE_VERSION 3
