// Draws the Mandelbrot set, with a thread for each character.
//
//     briskcc -arch=native -run mandelbrot.cu     on a GPU
//     briskcc -deviceemu -run mandelbrot.cu       on the CPU
#include <iostream>
#include <string>

constexpr int width = 80, height = 24;
__constant__ char shades[] = " .:-=+*#%@";

template <class Real> __device__ int escape_time(Real x, Real y, int limit) {
    Real real = 0, imaginary = 0;
    int steps = 0;
    for (; steps < limit && real * real + imaginary * imaginary < 4; steps++) {
        Real next = real * real - imaginary * imaginary + x;
        imaginary = 2 * real * imaginary + y;
        real = next;
    }
    return steps;
}

template <class Real> __global__ void draw(char *picture) {
    int column = threadIdx.x, row = blockIdx.x;
    Real x = Real(-2.25) + Real(3.25) * column / width, y = Real(2.5) * (row + Real(0.5)) / height - Real(1.25);
    picture[row * width + column] = shades[escape_time(x, y, 36) / 4];
}

int main() {
    std::string picture(width * height, ' ');
    char *device_picture;
    cudaMalloc(&device_picture, picture.size());
    draw<float><<<height, width>>>(device_picture);
    cudaMemcpy(picture.data(), device_picture, picture.size(), cudaMemcpyDeviceToHost);
    cudaFree(device_picture);
    if (cudaError_t error = cudaGetLastError()) {
        std::cerr << "CUDA failed: " << cudaGetErrorString(error) << '\n';
        return 1;
    }
    for (int row = 0; row < height; row++) std::cout << picture.substr(row * width, width) << '\n';
}
