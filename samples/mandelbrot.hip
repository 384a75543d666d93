// Draws the Mandelbrot set. Usage: mandelbrot [PICTURE.png]
#include <cmath>

#include "common.h"
#include "png.h"

constexpr int width = 960, height = 720, max_steps = 256;

// The steps until the point escapes, with a fraction that smooths the colours; negative inside the set.
__host__ __device__ float escape_time(int column, int row) {
  const float real = (column - 0.72f * width) / 300, imaginary = (row - 0.5f * height) / 300;
  float x = 0, y = 0;
  for (int step = 0; step < max_steps; step++) {
    const float size = x * x + y * y;
    if (size > 256) return step + 3 - log2f(log2f(size));
    const float next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return -1;
}

__host__ __device__ unsigned char shade(float time, int channel) {
  return time < 0 ? 0 : 127.5f - 127 * cosf(0.75f * sqrtf(time) - 0.9f + 0.6f * channel);
}

__global__ void draw(unsigned char* pixels) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  const float time = escape_time(column, row);
  for (int channel = 0; channel < 3; channel++) pixels[3 * (row * width + column) + channel] = shade(time, channel);
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "mandelbrot.png";
  unsigned char* device_pixels;
  HIP_CHECK(hipMalloc(&device_pixels, 3 * width * height));
  draw<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(device_pixels);
  HIP_CHECK(hipGetLastError());
  const auto pixels = to_host(device_pixels, 3 * width * height);
  HIP_CHECK(hipFree(device_pixels));
  if (!write_png(path, pixels.data(), width, height)) {
    std::perror(path);
    return 2;
  }

  // Points that escape late are chaotic, so rounding decides their colour. A few others on the set's edge do escape.
  size_t wrong = 0, escaped = 0;
  for (int pixel = 0; pixel < width * height; pixel += 7) {
    const float time = escape_time(pixel % width, pixel / width);
    for (int channel = 0; channel < 3; channel++) {
      const bool differs = std::abs(pixels[3 * pixel + channel] - shade(time, channel)) > 2;
      if (time < 0) escaped += differs;
      else if (time < 24) wrong += differs;
    }
  }
  std::printf("drew %s\n", path);
  return verdict("Mandelbrot set of 960 x 720 pixels", wrong + (escaped > 300 ? escaped : 0));
}
