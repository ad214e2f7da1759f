// What device code may call of the host's C++ library, whichever of a function's names is looked up first.
// RUN: %emulate --expt-relaxed-constexpr %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <tuple>

#include "../lower/Inputs/expect.h"

__global__ void test() {
    float infinity = unknown(std::numeric_limits<float>::infinity());
    EXPECT(std::isnan(infinity - infinity) && isnan(infinity * 0) && std::signbit(-infinity) && !signbit(infinity));
    EXPECT(isinf(infinity) && std::isinf(infinity) && !isfinite(infinity) && std::isfinite(1 / infinity));
    EXPECT(std::sqrt(unknown(16.0)) == 4 && std::pow(unknown(2.0f), 3) == 8 && std::abs(unknown(-3L)) == 3);
    std::array<int, 2> pair = {unknown(7), 2};
    EXPECT(std::clamp(pair[0], 0, 5) == 5 && std::get<1>(std::make_tuple(0.5, std::min(pair[0], pair[1]))) == 2);
    finish();
}

int main() {
    test<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
