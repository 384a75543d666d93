// The benchmark's kernels, written as their users would write them. cases.h has their launch shapes.
#include "dialect.h"

KERNEL triad(GLOBAL float* a, GLOBAL const float* b, GLOBAL const float* c, float scale, int n) {
  int i = INDEX_X;
  if (i < n) a[i] = b[i] + scale * c[i];
}

KERNEL scale4(GLOBAL float4* out, GLOBAL const float4* in, float scale, int n) {
  for (int i = INDEX_X; i < n; i += GRID_SIZE_X * BLOCK_SIZE_X) {
    float4 v = in[i];
    v.x *= scale, v.y *= scale, v.z *= scale, v.w *= scale;
    out[i] = v;
  }
}

KERNEL stencil2d(GLOBAL float* out, GLOBAL const float* in, int n) {
  int x = INDEX_X, y = INDEX_Y, at = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}

KERNEL stencil3d(GLOBAL float* out, GLOBAL const float* in, int n) {
  int x = INDEX_X, y = INDEX_Y, plane = n * n;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  for (int at = plane + y * n + x, z = 1; z < n - 1; z++, at += plane)
    out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - plane] + in[at + plane] - 5 * in[at];
}

KERNEL transpose(GLOBAL float* out, GLOBAL const float* in, int n) {
  SHARED float tile[32][33];
  int x = THREAD_X, y = THREAD_Y, left = BLOCK_X * 32, top = BLOCK_Y * 32;
  for (int row = 0; row < 32; row += 8) tile[y + row][x] = in[(top + y + row) * n + left + x];
  BARRIER();
  for (int row = 0; row < 32; row += 8) out[(left + y + row) * n + top + x] = tile[x][y + row];
}

KERNEL matmul_tiled(GLOBAL float* c, GLOBAL const float* a, GLOBAL const float* b, int n) {
  SHARED float a_tile[16][16], b_tile[16][16];
  int x = THREAD_X, y = THREAD_Y, row = BLOCK_Y * 16 + y, column = BLOCK_X * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    BARRIER();
    for (int k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
    BARRIER();
  }
  c[row * n + column] = sum;
}

KERNEL matmul_registers(GLOBAL float* c, GLOBAL const float* a, GLOBAL const float* b, int n) {
  SHARED float a_tile[64][16], b_tile[16][64];
  int x = THREAD_X, y = THREAD_Y, top = BLOCK_Y * 64, left = BLOCK_X * 64;
  float sums[4][4] = {{0}};
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < 4; i++) {
      a_tile[y + 16 * i][x] = a[(top + y + 16 * i) * n + start + x];
      b_tile[y][x + 16 * i] = b[(start + y) * n + left + x + 16 * i];
    }
    BARRIER();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += a_tile[y + 16 * i][k] * b_tile[k][x + 16 * j];
    BARRIER();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
}

// One element for each thread, so that the shuffles are most of the work.
WARP_KERNEL reduce_shuffle(GLOBAL float* sums, GLOBAL const float* in) {
  SHARED float partial[8];
  float value = in[INDEX_X];
  for (int bits = 16; bits > 0; bits /= 2) value += SHUFFLE_XOR(value, bits);
  if (THREAD_X % 32 == 0) partial[THREAD_X / 32] = value;
  BARRIER();
  if (THREAD_X == 0) {
    for (int warp = 1; warp < 8; warp++) value += partial[warp];
    sums[BLOCK_X] = value;
  }
}

KERNEL reduce_tree(GLOBAL float* sums, GLOBAL const float* in) {
  SHARED float cells[256];
  int t = THREAD_X;
  cells[t] = in[INDEX_X];
  BARRIER();
  for (int reach = BLOCK_SIZE_X / 2; reach > 0; reach /= 2) {
    if (t < reach) cells[t] += cells[t + reach];
    BARRIER();
  }
  if (t == 0) sums[BLOCK_X] = cells[0];
}

KERNEL scan(GLOBAL int* out, GLOBAL const int* in) {
  SHARED int cells[2][256];
  int t = THREAD_X, side = 0;
  cells[0][t] = in[INDEX_X];
  BARRIER();
  for (int reach = 1; reach < 256; reach *= 2, side ^= 1) {
    cells[side ^ 1][t] = t >= reach ? cells[side][t] + cells[side][t - reach] : cells[side][t];
    BARRIER();
  }
  out[INDEX_X] = cells[side][t];
}

KERNEL bitonic_sort(GLOBAL int* out, GLOBAL const int* in) {
  SHARED int keys[256];
  int t = THREAD_X;
  keys[t] = in[INDEX_X];
  BARRIER();
  for (int run = 2; run <= 256; run *= 2)
    for (int reach = run / 2; reach > 0; reach /= 2) {
      int other = t ^ reach;
      if (other > t) {
        int mine = keys[t], theirs = keys[other];
        if ((mine > theirs) == ((t & run) == 0)) keys[t] = theirs, keys[other] = mine;
      }
      BARRIER();
    }
  out[INDEX_X] = keys[t];
}

KERNEL histogram(GLOBAL int* counts, GLOBAL const int* in, int n) {
  SHARED int bins[256];
  bins[THREAD_X] = 0;
  BARRIER();
  for (int i = INDEX_X; i < n; i += GRID_SIZE_X * BLOCK_SIZE_X) ATOMIC_ADD(&bins[in[i] & 255], 1);
  BARRIER();
  counts[INDEX_X] = bins[THREAD_X];
}

KERNEL sparse_product(GLOBAL float* y, GLOBAL const int* starts, GLOBAL const int* columns, GLOBAL const float* values,
                      GLOBAL const float* x) {
  int row = INDEX_X;
  float sum = 0;
  for (int at = starts[row], end = starts[row + 1]; at < end; at++) sum += values[at] * x[columns[at]];
  y[row] = sum;
}

KERNEL nbody(GLOBAL float4* pull, GLOBAL const float4* bodies, int n) {
  float4 me = bodies[INDEX_X], sum = {0, 0, 0, 0};
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), scale = other.w * inverse * inverse * inverse;
    sum.x += dx * scale, sum.y += dy * scale, sum.z += dz * scale;
  }
  pull[INDEX_X] = sum;
}

// Stockham's transform of 512 points in each block.
KERNEL fft(GLOBAL float2* out, GLOBAL const float2* in) {
  SHARED float2 cells[2][512];
  int t = THREAD_X, first = BLOCK_X * 512, side = 0;
  cells[0][t] = in[first + t], cells[0][t + 256] = in[first + t + 256];
  BARRIER();
  for (int done = 1; done < 512; done *= 2, side ^= 1) {
    int k = t & (done - 1), to = 2 * t - k;
    float angle = -3.14159265f * k / done, c = cosf(angle), s = sinf(angle);
    float2 even = cells[side][t], odd = cells[side][t + 256];
    float re = c * odd.x - s * odd.y, im = s * odd.x + c * odd.y;
    float2 sum = {even.x + re, even.y + im}, difference = {even.x - re, even.y - im};
    cells[side ^ 1][to] = sum, cells[side ^ 1][to + done] = difference;
    BARRIER();
  }
  out[first + t] = cells[side][t], out[first + t + 256] = cells[side][t + 256];
}

FUNCTION unsigned next_random(unsigned state) {
  state ^= state << 13, state ^= state >> 17;
  return state ^ state << 5;
}

// The mean payoff of an option over random paths.
KERNEL monte_carlo(GLOBAL float* prices, int paths) {
  unsigned state = INDEX_X * 2654435761u | 1;
  float sum = 0;
  for (int path = 0; path < paths; path++) {
    float u = ((state = next_random(state)) / 256 + 1) * 0x1p-24f, v = (state = next_random(state)) / 256 * 0x1p-24f;
    float normal = sqrtf(-2 * logf(u)) * cosf(6.2831853f * v);
    sum += fmaxf(100 * expf(0.03f + 0.2f * normal) - 100, 0.0f);
  }
  prices[INDEX_X] = sum / paths;
}

KERNEL binary_search(GLOBAL int* places, GLOBAL const int* keys, GLOBAL const int* sorted, int n) {
  int key = keys[INDEX_X], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1; else high = middle;
  }
  places[INDEX_X] = low;
}

KERNEL collatz(GLOBAL int* steps) {
  unsigned value = INDEX_X % 100000 + 1;
  int count = 0;
  for (; value != 1; count++) value = value % 2 ? 3 * value + 1 : value / 2;
  steps[INDEX_X] = count;
}

KERNEL black_scholes(GLOBAL double* calls, GLOBAL const double* spots, GLOBAL const double* years) {
  int i = INDEX_X;
  double spread = 0.3 * sqrt(years[i]), d = (log(spots[i]) + 0.065 * years[i]) / spread;
  calls[i] = 0.5 * (spots[i] * erfc(-d * M_SQRT1_2) - exp(-0.02 * years[i]) * erfc((spread - d) * M_SQRT1_2));
}
