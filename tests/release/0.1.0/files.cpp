// Opens the files that the release saved: `files FOLDER`, and `files FOLDER tuning`. The release
// wrote the matrices with `files FOLDER write`.
#include <perch/io.hpp>
#include <perch/perch.hpp>

#include <cctype>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "expect.hpp"

namespace io = perch::io;
using complex = std::complex<double>;
using perch::matrix;
using perch::vector;

std::string folder;
bool is_writing = false;

const doubles awkward{0.1, -1. / 3, 1e300, 2.5e-300, 0, 123456789};

template <class X, class T>
void expect_npy(const std::string& name, X x, const std::vector<T>& host) {
  if (is_writing) {
    perch::copy(host, x);
    io::write_npy_file(x, folder + name);
  }
  X read;
  io::read_npy_file(read, folder + name);
  EXPECT(values(read) == host);
  if constexpr (perch::matrix_operand<X>) {
    EXPECT(read.size1() == x.size1());
  }
}

/// The elements are those of a matrix, row by row.
template <class T>
void expect_market(const std::string& name, std::size_t rows, const std::vector<T>& host,
                   const io::write_options& options) {
  matrix<T> A(rows, host.size() / rows);
  if (is_writing) {
    perch::copy(host, A);
    io::write_matrix_market_file(A, folder + name, options);
  }
  io::read_matrix_market_file(A, folder + name,
                              {.index_base = options.index_base, .max_bytes = 999});
  EXPECT(A.size1() == rows && values(A) == host);
}

void matrices() {
  expect_npy("rows.npy", matrix<double>(2, 3), awkward);
  expect_npy("columns.npy", matrix<double, perch::column_major>(2, 3), awkward);
  expect_npy("complex.npy", vector<std::complex<float>>(1), std::vector{std::complex(1.f, -0.1f)});
  expect_npy("integers.npy", vector<std::int16_t>(2), std::vector<std::int16_t>{-32768, 7});
  expect_npy("half.npy", vector<perch::half>(1), std::vector{perch::half(1.5f)});

  const auto listed = io::format::coordinate;
  expect_market("array.mtx", 2, awkward, {.comment = "Two lines\nof comment"});
  expect_market("from_zero.mtx", 3, awkward, {.format = listed, .index_base = 0});
  expect_market("skew.mtx", 2, doubles{0, -2, 2, 0},
                {.field = io::field::integer, .symmetry = io::symmetry::skew_symmetric});
  expect_market("pattern.mtx", 2, doubles{1, 0, 1, 1},
                {.format = listed, .field = io::field::pattern});
  expect_market("hermitian.mtx", 2, std::vector<complex>{1, {2, -3}, {2, 3}, 4},
                {.format = listed, .symmetry = io::symmetry::hermitian});

  const std::string path = folder + "symmetric.mtx";
  if (is_writing) {
    const std::vector<perch::triplet<double>> entries{{0, 0, 4}, {0, 1, .1}, {1, 0, .1}, {1, 1, 3}};
    io::write_matrix_market_file(perch::compressed_matrix<double>(2, 2, entries), path,
                                 {.symmetry = io::symmetry::symmetric});
  }
  perch::compressed_matrix<double> S;
  EXPECT(io::read_matrix_market_file(S, path, 1) > 0 && S.nnz() == 4 && S(0, 1) == 0.1);
  const io::matrix_market_header header = io::read_matrix_market_header(path);
  EXPECT(header.format == listed && header.field == io::field::real && header.entries == 3);
  EXPECT(header.symmetry == io::symmetry::symmetric && header.rows == 2 && header.cols == 2);

  try {
    io::read_matrix_market_file(S, folder + "rows.npy");
    EXPECT(false);
  } catch (const perch::parse_error& failure) {
    EXPECT(failure.file() == folder + "rows.npy" && failure.line() <= 1);
  }
}

/// What Perch says on stderr during a product on a new device that has the saved tuning, whole or
/// without its last line. A tuning file names its device, so this one's name goes into the copy.
std::string complaint(perch::device hardware, bool is_whole) {
  std::string name = hardware.name().substr(0, 100);
  for (char& letter : name) {
    letter = std::isalnum(static_cast<unsigned char>(letter)) ? letter : '_';
  }
  std::filesystem::create_directories("tuned");
  setenv("PERCH_TUNING_DIR", "tuned", 1);
  std::ifstream saved(folder + "cpu.tuning");
  std::ofstream copy("tuned/" + name + ".tuning");
  for (std::string line; std::getline(saved, line) && (is_whole || line != "end");) {
    copy << (line.starts_with("device ") ? "device " + name : line) << std::endl;
  }

  EXPECT(std::freopen("tuned/said", "w", stderr) != nullptr);
  matrix<float> A(2, 2, perch::open_in_shared_context({hardware}).at(0));
  perch::copy(floats{1, 2, 3, 4}, A);
  EXPECT(values(matrix<float>(prod(A, A))) == floats{7, 10, 15, 22});
  std::fflush(stderr);
  std::ifstream said("tuned/said");
  return {std::istreambuf_iterator<char>(said), {}};
}

void tuning(perch::device hardware) {
  EXPECT(complaint(hardware, true).find(".tuning") == std::string::npos);
  EXPECT(complaint(hardware, false).find(".tuning") != std::string::npos);
}

int main(int argc, char** argv) {
  folder = std::string(argv[1]) + '/';
  is_writing = argc > 2 && argv[2] == std::string("write");
  if (argc > 2 && argv[2] == std::string("tuning")) {
    if (perch::devices().back().is_gpu()) {
      return 77;  // Skipped, since the file is for a CPU.
    }
    tuning(perch::devices().back());
  } else {
    matrices();
  }
  return failures != 0;
}
