// Solves Poisson's equation on a square grid by conjugate gradients. All device code is that of AMD's rocSPARSE binary.
//
//   g++ -D__HIP_PLATFORM_AMD__ conjugate_gradient.cpp -lrocsparse -lamdhip64 -o conjugate_gradient
//   hipze run ./conjugate_gradient [side]
#include <hip/hip_runtime_api.h>
#include <rocsparse/rocsparse.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

// Both libraries give 0 for success.
#define CHECK(call)                                                    \
  do {                                                                 \
    if (const int status = (call)) {                                   \
      std::fprintf(stderr, "%s failed with %d\n", #call, status);      \
      std::exit(1);                                                    \
    }                                                                  \
  } while (0)

template <class T> static T* upload(const std::vector<T>& values) {
  T* copy;
  CHECK(hipMalloc((void**)&copy, values.size() * sizeof(T)));
  CHECK(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

// The five-point stencil, in compressed rows.
struct Matrix {
  std::vector<int> starts{0}, columns;
  std::vector<double> values;

  explicit Matrix(int side) {
    for (int row = 0; row < side * side; row++) {
      const int x = row % side, y = row / side;
      if (y > 0) put(row - side, -1);
      if (x > 0) put(row - 1, -1);
      put(row, 4);
      if (x < side - 1) put(row + 1, -1);
      if (y < side - 1) put(row + side, -1);
      starts.push_back(columns.size());
    }
  }

  void put(int column, double value) { columns.push_back(column), values.push_back(value); }
};

int main(int count, char** words) {
  const int side = count > 1 ? std::atoi(words[1]) : 128;
  if (side < 1 || side > 10000) return std::fprintf(stderr, "the side must be from 1 to 10000\n"), 2;
  const int n = side * side;
  hipDeviceProp_t device;
  CHECK(hipGetDeviceProperties(&device, 0));
  rocsparse_handle handle;
  rocsparse_mat_descr general;
  CHECK(rocsparse_create_handle(&handle));
  CHECK(rocsparse_create_mat_descr(&general));

  const Matrix matrix(side);
  std::vector<int> all(n);
  std::iota(all.begin(), all.end(), 0);
  const int *starts = upload(matrix.starts), *columns = upload(matrix.columns), *places = upload(all);
  const double* values = upload(matrix.values);
  std::vector<double> solution(n), ones(n, 1);
  double *x = upload(solution), *residual = upload(ones), *direction = upload(ones), *product = upload(solution);

  // A sparse vector that has every place serves as a dense one.
  auto dot = [&](const double* a, const double* b) {
    double sum;
    CHECK(rocsparse_ddoti(handle, n, a, places, b, &sum, rocsparse_index_base_zero));
    return sum;
  };
  auto add = [&](double* to, double factor, const double* from) {
    CHECK(rocsparse_daxpyi(handle, n, &factor, from, places, to, rocsparse_index_base_zero));
  };
  int steps = 0;
  for (double square = n, one = 1, zero = 0; square > 1e-20 * n && steps < 10 * side; steps++) {
    CHECK(rocsparse_dcsrmv(handle, rocsparse_operation_none, n, n, matrix.values.size(), &one, general, values, starts,
                           columns, nullptr, direction, &zero, product));
    const double length = square / dot(direction, product), earlier = square;
    add(x, length, direction);
    add(residual, -length, product);
    square = dot(residual, residual);
    CHECK(hipMemcpy(product, residual, n * sizeof(double), hipMemcpyDeviceToDevice));
    add(product, square / earlier, direction);
    std::swap(direction, product);
  }

  CHECK(hipMemcpy(solution.data(), x, n * sizeof(double), hipMemcpyDeviceToHost));
  double square = 0;
  for (int row = 0; row < n; row++) {
    double rest = 1;
    for (int at = matrix.starts[row]; at < matrix.starts[row + 1]; at++) rest -= matrix.values[at] * solution[matrix.columns[at]];
    square += rest * rest;
  }
  const double error = std::sqrt(square / n);
  std::printf("%d unknowns in %d steps on %s; the host finds a residual of %.1e\n", n, steps, device.name, error);
  return !(error < 1e-8);
}
