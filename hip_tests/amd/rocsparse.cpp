// AMD's own rocSPARSE binary, against dense arithmetic on the host.
#include <rocsparse/rocsparse.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "check.h"

#define SPARSE(call) EXPECT((call) == rocsparse_status_success)

constexpr int n = 300;
constexpr auto plain = rocsparse_operation_none;
constexpr auto from_zero = rocsparse_index_base_zero;
const double one = 1, zero = 0;
rocsparse_handle handle;
rocsparse_mat_descr general;

using Vector = std::vector<double>;
using Dense = std::vector<Vector>;

template <class T> T* upload(const std::vector<T>& values) {
  T* copy = device_zeros<T>(values.size());
  OK(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

struct Csr {
  int count, *starts, *columns;
  double* values;

  static Csr with_room(int count, int* starts = device_zeros<int>(n + 1)) {
    return {count, starts, device_zeros<int>(count), device_zeros<double>(count)};
  }

  static Csr of(const Dense& dense) {
    std::vector<int> starts{0}, columns;
    Vector values;
    for (const Vector& row : dense) {
      for (int column = 0; column < n; column++)
        if (row[column] != 0) columns.push_back(column), values.push_back(row[column]);
      starts.push_back(columns.size());
    }
    return {starts.back(), upload(starts), upload(columns), upload(values)};
  }

  Dense dense() const {
    const auto row_starts = download(starts, n + 1), at = download(columns, count);
    const auto entries = download(values, count);
    Dense result(n, Vector(n));
    for (int row = 0; row < n; row++)
      for (int i = row_starts[row]; i < row_starts[row + 1]; i++) result[row].at(at.at(i)) = entries[i];
    return result;
  }
};

void expect_close(const Vector& got, const Vector& wanted) {
  for (size_t i = 0; i < wanted.size(); i++) EXPECT(std::abs(got[i] - wanted[i]) <= 1e-9 * (1 + std::abs(wanted[i])));
}

Vector times(const Dense& matrix, const Vector& x) {
  Vector y;
  for (const Vector& row : matrix) y.push_back(std::inner_product(row.begin(), row.end(), x.begin(), 0.0));
  return y;
}

Dense transposed(Dense matrix) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < row; column++) std::swap(matrix[row][column], matrix[column][row]);
  return matrix;
}

// Once in the plain way, and once after the analysis that picks the adaptive kernel.
void vector_product(const Dense& dense, const Csr& a, const Vector& x) {
  rocsparse_mat_info info;
  SPARSE(rocsparse_create_mat_info(&info));
  SPARSE(rocsparse_dcsrmv_analysis(handle, plain, n, n, a.count, general, a.values, a.starts, a.columns, info));
  for (rocsparse_mat_info used : {rocsparse_mat_info(), info}) {
    double* y = device_zeros<double>(n);
    SPARSE(rocsparse_dcsrmv(handle, plain, n, n, a.count, &one, general, a.values, a.starts, a.columns, used, upload(x), &zero, y));
    expect_close(download(y, n), times(dense, x));
  }
}

void matrix_product(const Dense& dense, const Csr& a) {
  rocsparse_mat_info info;
  size_t bytes;
  int count, *starts = device_zeros<int>(n + 1);
  SPARSE(rocsparse_create_mat_info(&info));
  SPARSE(rocsparse_dcsrgemm_buffer_size(handle, plain, plain, n, n, n, &one, general, a.count, a.starts, a.columns, general,
                                        a.count, a.starts, a.columns, nullptr, nullptr, 0, nullptr, nullptr, info, &bytes));
  char* buffer = device_zeros<char>(bytes);
  SPARSE(rocsparse_csrgemm_nnz(handle, plain, plain, n, n, n, general, a.count, a.starts, a.columns, general, a.count, a.starts,
                               a.columns, nullptr, 0, nullptr, nullptr, general, starts, &count, info, buffer));
  const Csr c = Csr::with_room(count, starts);
  SPARSE(rocsparse_dcsrgemm(handle, plain, plain, n, n, n, &one, general, a.count, a.values, a.starts, a.columns, general, a.count,
                            a.values, a.starts, a.columns, nullptr, nullptr, 0, nullptr, nullptr, nullptr, general, c.values,
                            c.starts, c.columns, info, buffer));
  const Dense got = c.dense(), columns = transposed(dense);
  for (int row = 0; row < n; row++) expect_close(got[row], times(columns, dense[row]));
}

void transposition(const Dense& dense, const Csr& a) {
  size_t bytes;
  const Csr t = Csr::with_room(a.count);
  SPARSE(rocsparse_csr2csc_buffer_size(handle, n, n, a.count, a.starts, a.columns, rocsparse_action_numeric, &bytes));
  SPARSE(rocsparse_dcsr2csc(handle, n, n, a.count, a.values, a.starts, a.columns, t.values, t.columns, t.starts,
                            rocsparse_action_numeric, from_zero, device_zeros<char>(bytes)));
  EXPECT(t.dense() == transposed(dense));
}

void sorting(const Csr& a) {
  const auto starts = download(a.starts, n + 1), sorted = download(a.columns, a.count);
  auto reversed = sorted;
  for (int row = 0; row < n; row++) std::reverse(reversed.begin() + starts[row], reversed.begin() + starts[row + 1]);
  int* columns = upload(reversed);
  size_t bytes;
  SPARSE(rocsparse_csrsort_buffer_size(handle, n, n, a.count, a.starts, columns, &bytes));
  SPARSE(rocsparse_csrsort(handle, n, n, a.count, general, a.starts, columns, nullptr, device_zeros<char>(bytes)));
  EXPECT(download(columns, a.count) == sorted);
}

void conversions(const Dense& dense, const Csr& a) {
  int *rows = device_zeros<int>(a.count), *starts = device_zeros<int>(n + 1);
  SPARSE(rocsparse_csr2coo(handle, a.starts, a.count, n, rows, from_zero));
  SPARSE(rocsparse_coo2csr(handle, rows, a.count, n, starts, from_zero));
  EXPECT(download(starts, n + 1) == download(a.starts, n + 1));
  double* by_columns = device_zeros<double>(n * n);
  SPARSE(rocsparse_dcsr2dense(handle, n, n, general, a.values, a.starts, a.columns, by_columns, n));
  const Dense columns = transposed(dense);
  for (int column = 0; column < n; column++) EXPECT(download(by_columns + column * n, n) == columns[column]);
}

// Each row's warp spins until the rows that it needs are done.
void triangular_solve(Dense dense, const Vector& x) {
  for (int row = 0; row < n; row++) std::fill(dense[row].begin() + row + 1, dense[row].end(), 0);
  const Csr a = Csr::of(dense);
  constexpr auto policy = rocsparse_solve_policy_auto;
  rocsparse_mat_info info;
  size_t bytes;
  SPARSE(rocsparse_create_mat_info(&info));
  SPARSE(rocsparse_dcsrsv_buffer_size(handle, plain, n, a.count, general, a.values, a.starts, a.columns, info, &bytes));
  char* buffer = device_zeros<char>(bytes);
  SPARSE(rocsparse_dcsrsv_analysis(handle, plain, n, a.count, general, a.values, a.starts, a.columns, info,
                                   rocsparse_analysis_policy_force, policy, buffer));
  double* solution = device_zeros<double>(n);
  SPARSE(rocsparse_dcsrsv_solve(handle, plain, n, a.count, &one, general, a.values, a.starts, a.columns, info,
                                upload(times(dense, x)), solution, policy, buffer));
  expect_close(download(solution, n), x);
}

int main() {
  std::minstd_rand random;
  Dense dense(n, Vector(n));
  Vector x(n);
  for (int row = 0; row < n; row++) {
    for (int entries = random() % 12; entries > 0; entries--) dense[row][random() % n] = 1 + random() % 100 / 100.0;
    dense[row][row] = 30, x[row] = random() % 100 / 10.0;
  }
  SPARSE(rocsparse_create_handle(&handle));
  SPARSE(rocsparse_create_mat_descr(&general));
  const Csr a = Csr::of(dense);
  vector_product(dense, a, x);
  conversions(dense, a);
  transposition(dense, a);
  sorting(a);
  matrix_product(dense, a);
  triangular_solve(dense, x);
}
