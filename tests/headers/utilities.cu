// The vocabulary types and numerics of libcu++, and thrust::complex.
// RUN: %emulate %s | FileCheck %s
// CHECK: {{^[1-9][0-9]*}} passed
#include <cstdio>

#include "../lower/Inputs/expect.h"
#include <cuda/std/bit>
#include <cuda/std/bitset>
#include <cuda/std/chrono>
#include <cuda/std/cmath>
#include <cuda/std/functional>
#include <cuda/std/mdspan>
#include <cuda/std/numeric>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/variant>
#include <thrust/complex.h>

namespace lib = cuda::std;

__device__ lib::optional<int> half_of(int number) { return number % 2 ? lib::nullopt : lib::optional<int>(number / 2); }

__device__ void vocabulary() {
    EXPECT(half_of(unknown(10)) == 5 && half_of(unknown(3)).value_or(-1) == -1);
    lib::variant<char, double, lib::pair<int, int>> choice = unknown(2.5);
    EXPECT(choice.index() == 1 && lib::visit([](auto held) { return (int)sizeof held; }, choice) == 8);
    choice = lib::make_pair(unknown(1), 2);
    EXPECT(lib::get<2>(choice).second == 2 && !lib::get_if<char>(&choice));
    int cells[12];
    lib::iota(cells, cells + 12, unknown(1));
    lib::mdspan<int, lib::extents<int, 3, lib::dynamic_extent>> grid(cells, unknown(4));
    lib::span<int> tail = lib::span<int>(cells).last(3);
    EXPECT(grid(2, 1) == 10 && lib::accumulate(tail.begin(), tail.end(), 1, lib::multiplies<>()) == 1320);
}

__device__ void numerics() {
    EXPECT(lib::popcount(unknown(0xf0f0u)) == 8 && lib::bit_ceil(unknown(100u)) == 128 && lib::gcd(unknown(84), 18) == 6);
    EXPECT(lib::bit_cast<unsigned>(unknown(1.0f)) == 0x3f800000 && (lib::bitset<70>(unknown(5)) << 66).test(68));
    EXPECT(lib::chrono::duration_cast<lib::chrono::minutes>(lib::chrono::seconds(unknown(185))).count() == 3);
    EXPECT(lib::hypot(unknown(3.0f), 4.0f) == 5 && lib::isnan(lib::sqrt(unknown(-1.0))) && lib::lerp(2.0, 4.0, 0.25) == 2.5);
    thrust::complex<double> a(unknown(3.0), 4), root = thrust::sqrt(a);
    EXPECT(thrust::abs(a) == 5 && thrust::norm(root - thrust::complex<float>(2, 1)) < 1e-28);
    EXPECT(thrust::abs(thrust::exp(thrust::log(a)) - a) < 1e-14 && thrust::abs(thrust::pow(a, 2.0) / a - a) < 1e-13);
}

__global__ void test() {
    vocabulary();
    numerics();
    finish();
}

int main() {
    test<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
