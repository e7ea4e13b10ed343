// A libFuzzer target for the file readers. Any bytes must give a parse_error, or a matrix that is
// the same dense and sparse, and that survives being written and read again.
#include <perch/io.hpp>

#include <algorithm>
#include <cassert>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "scratch_file.hpp"

namespace {

namespace detail = perch::detail;
namespace io = perch::io;

const io::read_options small{.max_bytes = 1 << 16};

template <class T>
std::vector<T> read_dense(const std::string& path) {
  detail::market_parser file(path);
  check_claim(file, small, file.header().rows * file.header().cols, sizeof(T));
  return dense_values(file, detail::distinct_entries<T>(file), false);
}

template <class T>
void check_sparse(const std::string& path) {
  const auto same = [](T a, T b) { return a == b || (a != a && b != b); };
  perch::csr_arrays<T> a;
  io::read_matrix_market_file(a, path, small);

  const test::scratch_file written;
  io::write_matrix_market_file(a, written.path());
  perch::csr_arrays<T> b;
  io::read_matrix_market_file(b, written.path(), small);
  assert(a.cols == b.cols && a.row_starts == b.row_starts && a.columns == b.columns);
  assert(std::equal(a.values.begin(), a.values.end(), b.values.begin(), same));

  const std::vector<T> dense = read_dense<T>(path);
  for (std::size_t at = 0; at < dense.size(); ++at) {
    const detail::sparse_listing<T, std::uint32_t> listed{a};
    assert(same(dense[at], listed.find(at / a.cols, at % a.cols).value_or(T{})));
  }
}

void check_npy(const std::string& path) {
  detail::input_file file(path);
  const detail::npy_header header = read_npy_header(file);
  assert(!detail::npy_type_name(header.type).empty());
  const std::size_t bytes = header.shape.empty() ? 1 : header.shape[0];
  assert(read_npy_elements(file, bytes).size() == bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const test::scratch_file file({reinterpret_cast<const char*>(data), size});
  const auto attempt = [&](auto read) {
    try {
      read(file.path());
    } catch (const perch::parse_error& refusal) {
      assert(refusal.file() == file.path() && refusal.line() >= 1 && refusal.line() <= size + 1);
    }
  };
  attempt(check_sparse<double>);
  attempt(check_sparse<std::complex<float>>);
  attempt(read_dense<std::int8_t>);
  attempt(read_dense<std::uint64_t>);
  attempt(read_dense<perch::half>);
  attempt(check_npy);
  return 0;
}
