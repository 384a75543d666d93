// Four of the kernels as a C programmer would write them. Each inner loop is vectorised.
#include <math.h>
#include <string.h>

void triad(float* restrict a, const float* b, const float* c, float scale, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) a[i] = b[i] + scale * c[i];
}

void matmul_tiled(float* restrict c, const float* a, const float* b, int n) {
#pragma omp parallel for collapse(2)
  for (int top = 0; top < n; top += 16)
    for (int left = 0; left < n; left += 16) {
      float sums[16][16] = {{0}};
      for (int start = 0; start < n; start += 16)
        for (int y = 0; y < 16; y++)
          for (int k = start; k < start + 16; k++)
#pragma omp simd
            for (int x = 0; x < 16; x++) sums[y][x] += a[(top + y) * n + k] * b[k * n + left + x];
      for (int y = 0; y < 16; y++) memcpy(&c[(top + y) * n + left], sums[y], sizeof sums[y]);
    }
}

void reduce(float* restrict sums, const float* in, int blocks) {
#pragma omp parallel for
  for (int block = 0; block < blocks; block++) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < 256; i++) sum += in[block * 256 + i];
    sums[block] = sum;
  }
}

void nbody(float* restrict pull, const float* bodies, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const float* me = &bodies[4 * i];
    float x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
    for (int j = 0; j < n; j++) {
      float dx = bodies[4 * j] - me[0], dy = bodies[4 * j + 1] - me[1], dz = bodies[4 * j + 2] - me[2];
      float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float scale = bodies[4 * j + 3] * inverse * inverse * inverse;
      x += dx * scale, y += dy * scale, z += dz * scale;
    }
    pull[4 * i] = x, pull[4 * i + 1] = y, pull[4 * i + 2] = z, pull[4 * i + 3] = 0;
  }
}
