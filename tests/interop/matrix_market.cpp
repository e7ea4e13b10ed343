#include <perch/io.hpp>

#ifndef _WIN32
#include <sys/stat.h>
#endif
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <locale>
#include <map>
#include <thread>

#include "scratch_file.hpp"
#include "support.hpp"

namespace test {
namespace {

namespace io = perch::io;
using complex = std::complex<double>;
using perch::csr_arrays;

const std::string real_banner = "%%MatrixMarket matrix coordinate real general\n";

/// The elements of a dense matrix that has read `text`, row by row.
template <class T = double>
std::vector<T> dense_from(const std::string& text) {
  matrix<T> a;
  io::read_matrix_market_file(a, scratch_file(text).path());
  return values_of(a);
}

template <class T = double>
csr_arrays<T> csr_from(const std::string& path) {
  csr_arrays<T> a;
  io::read_matrix_market_file(a, path);
  return a;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(static_cast<const void*>(a.data()),
                                                           b.data(), a.size() * sizeof(T)) == 0);
}

/// Whether `text` is refused at `line` for `cause`, and leaves a sparse and a dense target alone.
bool refused(const std::string& text, size_t line, const std::string& cause) {
  const scratch_file file(text);
  const std::string place = file.path() + ":" + std::to_string(line) + ": ";
  const csr_arrays<double> before{1, 1, {0, 1}, {0}, {7}};
  csr_arrays<double> sparse = before;
  matrix<double> dense = to_matrix(host<double>(host<double>::Constant(2, 2, 7)));
  const auto refuses = [&](auto& target) {
    return throws<perch::parse_error>([&] { io::read_matrix_market_file(target, file.path()); },
                                      {place, cause});
  };
  return refuses(sparse) && refuses(dense) && sparse == before &&
         values_of(dense) == std::vector<double>(4, 7);
}

/// Any finite double, or a small whole number, or zero.
double any_value(io::field field) {
  const auto bits = std::bit_cast<double>(generator()());
  const double whole = static_cast<double>(between(0, 8)) - 4;
  return between(0, 2) == 0            ? 0
         : field == io::field::pattern ? 1
         : !std::isfinite(bits)        ? whole
         : field == io::field::integer ? (between(0, 1) == 0 ? whole : std::trunc(bits) + 0.0)
                                       : bits;
}

host<complex> any_matrix(io::field field, io::symmetry kind) {
  const bool general = kind == io::symmetry::general;
  const auto rows = static_cast<Eigen::Index>(between(0, 7));
  host<complex> a(rows, general ? static_cast<Eigen::Index>(between(0, 7)) : rows);
  for (complex& value : a.reshaped()) {
    value = {any_value(field), field == io::field::complex ? any_value(field) : 0};
  }
  for (Eigen::Index i = 0; i < rows && !general; ++i) {
    a(i, i) = kind == io::symmetry::skew_symmetric ? 0
              : kind == io::symmetry::hermitian    ? a(i, i).real()
                                                   : a(i, i);
    for (Eigen::Index j = 0; j < i; ++j) {
      a(j, i) = kind == io::symmetry::skew_symmetric ? -a(i, j)
                : kind == io::symmetry::hermitian    ? std::conj(a(i, j))
                                                     : a(i, j);
    }
  }
  return a;
}

/// The same file as another program, or a person, might have saved it.
std::string untidied(const std::string& text) {
  const std::string line_end = std::array{"\n", "\r\n", "\r"}.at(between(0, 2));
  const bool capitals = between(0, 1) == 0;
  std::string result = between(0, 3) == 0 ? "\xEF\xBB\xBF" : "";
  for (const char letter : text) {
    if (letter == '\n') {
      result += std::array{"", " ", "\t", " % a remark"}.at(between(0, 3)) + line_end;
      result += between(0, 4) == 0 ? std::array{"", "  ", "%"}.at(between(0, 2)) + line_end : "";
    } else if (letter == ' ') {
      result += std::array{" ", "   ", "\t"}.at(between(0, 2));
    } else {
      result += capitals ? static_cast<char>(std::toupper(letter)) : letter;
    }
  }
  return result.substr(0, result.size() - between(0, 1) * line_end.size());
}

struct decimal_comma : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] std::string do_grouping() const override { return "\1"; }
};

}  // namespace

TEST_SUITE("matrix_market") {
  TEST_CASE("every format, field and symmetry reads as the matrix that it stands for") {
    const std::string start = "%%MatrixMarket matrix ";
    using values = std::vector<double>;
    CHECK(dense_from(start + "array real general\n2 3\n1\n2\n3\n4\n5\n6\n") ==
          values{1, 3, 5, 2, 4, 6});
    CHECK(dense_from(start + "array integer symmetric\n2 2\n1\n2\n3\n") == values{1, 2, 2, 3});
    CHECK(dense_from(start + "array real skew-symmetric\n2 2\n5\n") == values{0, -5, 5, 0});
    CHECK(dense_from(start + "coordinate pattern symmetric\n2 2 2\n2 1\n1 1\n") ==
          values{1, 1, 1, 0});
    CHECK(dense_from<complex>(start + "coordinate complex hermitian\n2 2 1\n2 1 3 4\n") ==
          std::vector<complex>{0, {3, -4}, {3, 4}, 0});
    CHECK(dense_from("%%MatrixMarket vector coordinate double general\n3 1\n2 8\n") ==
          values{0, 8, 0});
    CHECK(dense_from<std::int64_t>(start + "array integer general\n1 2\n9007199254740993\n-2.0") ==
          std::vector<std::int64_t>{9007199254740993, -2});
  }

  TEST_CASE("harmless redundancy and other spellings of numbers are accepted") {
    using values = std::vector<double>;
    CHECK(dense_from(real_banner + "1 5 6\n1 1 +1.5D+01\n1 2 .5\n1 3 1e-400\n1.0 +4 2.%x\n"
                                   "1 5 1\n1 5 2\n") == values{15, 0.5, 0, 2, 3});
    const std::string start = "%%MatrixMarket matrix coordinate ";
    CHECK(dense_from(start + "real skew-symmetric\n2 2 2\n1 1 0\n1 2 4\n") == values{0, 4, -4, 0});
    CHECK(dense_from(start + "real symmetric\n3 3 3\n1 2 4\n2 1 4\n1 3 5\n") ==
          values{0, 4, 5, 4, 0, 0, 5, 0, 0});
    CHECK(csr_from(scratch_file(start + "pattern symmetric\n2 2 2\n1 2\n2 1\n").path()).values ==
          values{1, 1});
    CHECK(csr_from(scratch_file(real_banner + "2 2 1\n2 2 0\n").path()).nnz() == 1);
  }

  TEST_CASE("numbers beyond the precision or range of any type are read exactly, or refused") {
    const auto file_of = [](const std::string& number) {
      return real_banner + "1 1 1\n1 1 " + number;
    };
    const auto read = [&]<class T>(const std::string& number, T) {
      return csr_from<T>(scratch_file(file_of(number)).path()).values.at(0);
    };
    CHECK(read("9007199254740993.0", std::int64_t{}) == 9007199254740993);
    CHECK(read("-92233720368547758.08e2", std::int64_t{}) == INT64_MIN);
    CHECK(read("1844674407370955161500d-2", std::uint64_t{}) == UINT64_MAX);
    CHECK(read("-0.0e99999999999999999999", std::uint8_t{}) == 0);
    CHECK(read("1e-99999999999999999999", 0.0) == 0);
    CHECK(read("-1e-60", 0.F) == 0);
    CHECK(read("0." + std::string(400, '0') + "25e400", 0.0) == 0.25);
    CHECK(read("1.00000005960464477539062500000001", 0.F) == 1 + 0x1p-23F);
    CHECK(read("-Infinity", 0.0) == -std::numeric_limits<double>::infinity());
    CHECK(std::isnan(read("-nan(ind)", 0.0)));
    const auto refuses = [&](const std::string& number, auto type, const std::string& cause) {
      return throws<perch::parse_error>([&] { read(number, type); }, {cause});
    };
    CHECK(refuses("9223372036854775808.0", std::int64_t{}, "out of range"));
    CHECK(refuses("1.00000000000000000000001", 0, "whole number"));
    CHECK(refuses("nan", 0, "whole number"));
    CHECK(refuses("inf", 0, "out of range"));
    CHECK(refuses("3.5e38", 0.F, "out of range"));
    for (const char* const word :
         {".", "-", "1e", "1e+-2", "e5", "0x10", "1.2.3", "infinite", "--1"}) {
      CHECK(refuses(word, 0.0, "but found"));
    }
  }

  TEST_CASE("integers that a repeat or a mirror image takes out of range are refused") {
    const auto read = []<class T>(const std::string& rest, T) {
      return csr_from<T>(scratch_file("%%MatrixMarket matrix coordinate integer " + rest).path())
          .values;
    };
    using bytes = std::vector<std::int8_t>;
    CHECK(read("general\n1 2 4\n1 1 100\n1 1 27\n1 2 -100\n1 2 -28", std::int8_t{}) ==
          bytes{127, -128});
    CHECK(read("skew-symmetric\n2 2 1\n2 1 -127", std::int8_t{}) == bytes{127, -127});
    for (const char* const rest :
         {"general\n1 1 2\n1 1 100\n1 1 28", "general\n1 1 2\n1 1 -100\n1 1 -29",
          "skew-symmetric\n2 2 1\n2 1 -128"}) {
      CHECK_THROWS_AS(read(rest, std::int8_t{}), perch::parse_error);
    }
    CHECK_THROWS_AS(read("general\n1 1 2\n1 1 255\n1 1 1", std::uint8_t{}), perch::parse_error);
    CHECK_THROWS_AS(read("skew-symmetric\n2 2 1\n2 1 1", std::uint8_t{}), perch::parse_error);
  }

  TEST_CASE("indices beyond 31 bits are read and written") {
    const scratch_file file(real_banner + "1 4000000000 1\n1 3000000000 2\n");
    const csr_arrays<double> a = csr_from(file.path());
    CHECK(a.columns.at(0) == 2'999'999'999U);
    const scratch_file written;
    io::write_matrix_market_file(a, written.path());
    CHECK(written.content() == file.content());
  }

  TEST_CASE("a malformed file is refused with its line and cause, and changes nothing") {
    const std::string start = "%%MatrixMarket matrix ";
    CHECK(refused("", 1, "found nothing"));
    CHECK(refused("\x1f\x8b\x08", 1, "not compressed"));
    CHECK(refused(start + "coordinate quaternion general\n", 1, "complex or pattern"));
    CHECK(refused(start + "coordinate complex general\n1 1 1\n1 1 1 1\n", 1, "std::complex"));
    CHECK(refused(start + "array pattern general\n1 1\n", 1, "coordinate format"));
    CHECK(refused(start + "array real symmetric\n1 2\n", 1, "not square"));
    CHECK(refused(start + "array integer general\n1 1\n1.5\n", 3, "not whole"));
    CHECK(refused(start + "coordinate real skew-symmetric\n2 2 1\n1 1 3\n", 3, "must be zero"));
    CHECK(
        refused(start + "coordinate real symmetric\n2 2 2\n1 2 3\n2 1 4\n", 1, "row 2, column 1"));
    CHECK(refused(real_banner + "% only this\n", 3, "ends before the line with its sizes"));
    CHECK(refused(real_banner + "2 -2 0\n", 2, "\"-2\" is out of range"));
    CHECK(refused(real_banner + "2 2\n", 2, "ends before the number of entries"));
    CHECK(refused(real_banner + "2 2 2\n1 1 1", 3, "ends after 1 of the 2 entries"));
    CHECK(refused(real_banner + "2 2 1\n1 1 1\n\n2 2 2\n", 5, "more than the 1 entries"));
    CHECK(refused(real_banner + "2 2 1\r\n3 1 1\r\n", 3, "3 is out of range for a row of a 2x2"));
    CHECK(refused(real_banner + "2 2 1\r1 0 1\r", 3, "index_base of 0"));
    CHECK(refused(real_banner + "2 2 1\n1 1.5 1\n", 3, "whole number"));
    CHECK(refused(real_banner + "2 2 1\n1 1\n1\n", 3, "ends before a value"));
    CHECK(refused(real_banner + "2 2 1\n1 1 1,5\n", 3, "decimal point"));
    CHECK(refused(real_banner + "2 2 1\n1 1 1 2\n", 3, "but found \"2\""));
    CHECK(refused(real_banner + "2 2 1\n1 1 1e999\n", 3, "out of range"));
    CHECK(throws<perch::error>([] { csr_from("no/such.mtx"); }, {"no/such.mtx", "No such file"}));
    CHECK(throws<perch::error>([] { csr_from("."); }, {"Is a directory"}));
  }

  TEST_CASE("claims beyond the file or a limit are refused before anything is allocated") {
    CHECK(refused(real_banner + "9 9 1000000000000\n1 1 1\n", 2, "cannot hold"));
    CHECK(refused("%%MatrixMarket matrix array real general\n99999 99999\n1\n", 2, "cannot hold"));
    CHECK(refused(real_banner + "5000000000 1 0\n", 2, "at most 4294967294"));
    CHECK(refused(real_banner + "1000000000 1000000000 0\n", 2, "max_bytes"));
    CHECK(refused(real_banner + std::string(3 << 20, '%'), 2, "longer than the limit"));

    const scratch_file file(real_banner + "100 100 0\n");
    matrix<double> a;
    CHECK_THROWS_AS(io::read_matrix_market_file(a, file.path(), {.max_bytes = 79999}),
                    perch::parse_error);
    io::read_matrix_market_file(a, file.path(), {.max_bytes = 80000});
    CHECK(a.size() == 10000);
  }

  TEST_CASE("a shape that no memory holds is refused at once, in every sparse format") {
    const scratch_file hollow(real_banner + "260000000 260000000 1\n1 1 1\n");
    const auto refuses = [&]<class Matrix>(Matrix a) {
      constexpr size_t absurd = size_t{1} << 40;
      CHECK_THROWS_AS(Matrix(absurd, absurd), perch::out_of_memory);
      CHECK_THROWS_AS(a.resize(absurd << 22, 1), perch::out_of_memory);
      CHECK(throws<perch::shape_error>([] { Matrix(2, static_cast<size_t>(-2)); }, {"-2 columns"}));
      CHECK(throws<perch::parse_error>([&] { io::read_matrix_market_file(a, hollow.path()); },
                                       {"rows are empty", "max_bytes"}));
    };
    refuses(perch::compressed_matrix<double>());
    refuses(perch::coordinate_matrix<double>());
    refuses(perch::sliced_ell_matrix<double>());
    const std::vector<perch::triplet<double>> none;
    CHECK_THROWS_AS((void)perch::to_csr<std::uint64_t>(size_t{1} << 50, 1, none),
                    perch::out_of_memory);
  }

  TEST_CASE("a file larger than memory is refused" * needs(scratch_files_have_holes, "Linux")) {
    const scratch_file long_file(real_banner + "9 9 1000000000000\n");
    std::filesystem::resize_file(long_file.path(), size_t{1} << 43);
    CHECK_THROWS_AS(csr_from(long_file.path()), perch::out_of_memory);
  }

  TEST_CASE("a compressed or binary file is named as such, and none of its bytes is shown") {
    using namespace std::string_literals;
    const std::map<std::string, std::string> starts{
        {"gzip", "\x1f\x8b\x08\x08\n\xfe"},
        {"bzip2", "BZh91AY&SY\xe0"},
        {"xz", "\xfd\x37zXZ\0\0"s},
        {"zstd", "\x28\xb5\x2f\xfd"},
        {"zip archive", "PK\3\4\x14"},
        {"tar archive", "a.mtx" + std::string(252, '\0') + "ustar"},
        {"UTF-16", "\xff\xfe%\0%\0"s},
        {"UTF-16 text", "\0%\0%"s},
        {"read_npy_file", "\x93NUMPY\1\0"s},
        {"binary data", "\x7f\x45LF\2\1"}};
    for (const auto& [name, start] : starts) {
      CHECK(refused(start, 1, name));
      try {
        csr_from(scratch_file(start).path());
      } catch (const perch::parse_error& refusal) {
        std::string message = refusal.what();
        message.erase(message.find(refusal.file()),
                      refusal.file().size());  // It need not be ASCII.
        CHECK((message == perch::detail::printable(message) &&
               message.find('?') == std::string::npos));
      }
    }
  }

  TEST_CASE("random matrices of every kind come back exactly, however the file is laid out") {
    const std::locale before = std::locale::global({std::locale(), new decimal_comma});
    const scratch_file file;
    for (int trial = 0; trial < 600; ++trial) {
      const auto field = static_cast<io::field>(between(0, 3));
      const auto kind = static_cast<io::symmetry>(between(0, field == io::field::pattern ? 1 : 3));
      const auto format = static_cast<io::format>(between(0, field == io::field::pattern ? 0 : 1));
      const io::write_options options{format, field, kind, "two\nlines"};
      const host<complex> expected = any_matrix(field, kind);
      io::write_matrix_market_file(to_matrix(expected), file.path(), options);
      const scratch_file untidy(untidied(file.content()));
      INFO(untidy.content());
      CHECK(io::read_matrix_market_header(untidy.path()).field == field);

      matrix<complex, column_major> dense;
      io::write_matrix_market_file(csr_from<complex>(untidy.path()), file.path(), options);
      for (const std::string& path : {untidy.path(), file.path()}) {
        io::read_matrix_market_file(dense, path);
        CHECK(equals(dense, expected));
      }

      std::string damaged = file.content();
      damaged[between(0, damaged.size() - 1)] = static_cast<char>(between(0, 255));
      damaged.resize(damaged.size() - between(0, 3));
      try {
        const csr_arrays<complex> read = csr_from<complex>(scratch_file(damaged).path());
        CHECK(read.row_starts.back() == read.nnz());
      } catch (const perch::parse_error& refusal) {
        CHECK(refusal.line() <= damaged.size());
      }
    }
    std::locale::global(before);
  }

  TEST_CASE("the extremes of float keep their bits") {
    using limits = std::numeric_limits<float>;
    const std::vector<float> extremes{-0.F,         limits::denorm_min(), limits::max(),
                                      1 + 0x1p-23F, -limits::infinity(),  limits::quiet_NaN()};
    const scratch_file file;
    for (const io::format format : {io::format::array, io::format::coordinate}) {
      io::write_matrix_market_file(vector_of(extremes), file.path(), {format});
      vector<float> x;
      io::read_matrix_market_file(x, file.path());
      CHECK(same_bits(values_of(x), extremes));
    }
  }

#ifdef __SSE__
  TEST_CASE("a processor that flushes subnormal numbers loses none in a file") {
    constexpr unsigned flush_inputs_and_results = 0x8040;  // As -ffast-math sets at the start.
    const csr_arrays<double> tiny{1, 1, {0, 1}, {0}, {1e-320}};
    const scratch_file file;
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | flush_inputs_and_results);
    io::write_matrix_market_file(tiny, file.path(), {io::format::array});
    const csr_arrays<double> read = csr_from(file.path());
    _mm_setcsr(before);
    CHECK(same_bits(read.values, tiny.values));
  }
#endif

  TEST_CASE("a large file is read in pieces, and its first error keeps its line") {
    constexpr size_t count = 600'000;
    std::string text = real_banner + "1000 600 600000\r\n";
    for (size_t k = 0; k < count; ++k) {
      perch::detail::append(text, {k % 1000 + 1, " ", k / 1000 + 1, " ", k, ".25000000\r\n"});
    }
    const csr_arrays<double> a = csr_from(scratch_file(text).path());
    size_t wrong = a.nnz() == count ? 0 : 1;
    for (size_t k = 0; k < a.nnz(); ++k) {
      const size_t place = k % 600 * 1000 + k / 600;
      wrong += a.values[k] != static_cast<double>(place) + 0.25 || a.columns[k] != k % 600 ? 1 : 0;
    }
    CHECK(wrong == 0);
    text[text.find(" 599990.") + 1] = text[text.find(" 400000.") + 1] = 'x';
    CHECK(refused(text, 400'003, "\"x00000.25000000\""));
  }

  TEST_CASE("a target keeps its device and takes the shape, unless it is a view or a wrapper") {
    const scratch_file file(real_banner + "1 3 1\n0 2 9\n");
    const std::vector<double> expected{0, 0, 9};
    vector<double> x(5, real_device(1));
    CHECK(io::read_matrix_market_file(x, file.path(), 0) == 4);
    CHECK((values_of(x) == expected && x.device() == real_device(1)));

    matrix<double> a(2, 3);
    io::read_matrix_market_file(row(a, 1), file.path(), 0);
    CHECK(values_of(a) == std::vector<double>{0, 0, 0, 0, 0, 9});
    CHECK_THROWS_AS(io::read_matrix_market_file(column(a, 1), file.path(), 0), perch::shape_error);
    std::array<double, 2> own{};
    auto wrapper = vector<double>::wrap(own);
    CHECK_THROWS_AS(io::read_matrix_market_file(wrapper, file.path(), 0), perch::shape_error);

    io::write_matrix_market_file(a, file.path());
    CHECK(throws<perch::shape_error>([&] { io::read_matrix_market_file(x, file.path()); },
                                     {"2x3 matrix", file.path()}));
    std::vector<std::map<unsigned, double>> rows;
    io::read_matrix_market_file(rows, file.path());
    CHECK(rows == decltype(rows){{}, {{2, 9}}});
    io::write_matrix_market_file(rows, file.path(), 0);
    CHECK(file.content() == real_banner + "2 3 1\n1 2 9\n");
  }

  TEST_CASE("sparse matrices read and write as dense ones do") {
    const std::string text = real_banner + "2 3 3\n1 1 0\n1 3 0.1\n2 2 -4\n";
    const scratch_file file(text);
    perch::compressed_matrix<double> a(5, 5, real_device(1));
    io::read_matrix_market_file(a, file.path());
    CHECK_THROWS_AS(io::read_matrix_market_file(a, scratch_file(text + "1").path()),
                    perch::parse_error);
    CHECK((a.size1() == 2 && a.size2() == 3 && a.nnz() == 3 && a.device() == real_device(1)));
    const scratch_file written;
    io::write_matrix_market_file(a, written.path());
    CHECK(written.content() == text);
  }

  TEST_CASE("a write that is refused leaves the earlier file") {
    const scratch_folder folder;
    const csr_arrays<double> a{2, 2, {0, 1, 1}, {1}, {0.5}};
    io::write_matrix_market_file(a, folder / "a.mtx");
    const auto fails = [&](const io::write_options& options, const std::string& cause) {
      return throws<perch::numerical_error>(
          [&] { io::write_matrix_market_file(a, folder / "a.mtx", options); }, {cause, "(0, 1)"});
    };
    CHECK(fails({.symmetry = io::symmetry::symmetric}, "as symmetric"));
    CHECK(fails({.field = io::field::integer}, "as integer"));
    CHECK(csr_from(folder / "a.mtx") == a);
    CHECK(folder.files().size() == 1);
    CHECK(throws<perch::error>([&] { io::write_matrix_market_file(a, folder / "no/a.mtx"); },
                               {"cannot write", "no/a.mtx"}));
  }

#ifndef _WIN32
  TEST_CASE("a pipe can be written and read") {
    const scratch_folder folder;
    const csr_arrays<double> a{2, 2, {0, 1, 1}, {1}, {0.5}};
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    std::thread writer([&] { io::write_matrix_market_file(a, folder / "pipe"); });
    CHECK(csr_from(folder / "pipe") == a);
    writer.join();
  }
#endif

  TEST_CASE("public files load, equal their general twins, and survive a round trip" *
            needs_matrices()) {
    const char* const folder = matrices_folder();
    size_t twins = 0;
    const scratch_file file;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const std::string path = entry.path().string();
      if (!path.ends_with(".mtx")) {
        continue;
      }
      INFO(path);
      const io::matrix_market_header header = io::read_matrix_market_header(path);
      const csr_arrays<complex> a = csr_from<complex>(path);
      io::write_matrix_market_file(a, file.path(), {header.format, header.field, header.symmetry});
      CHECK(io::read_matrix_market_header(file.path()) == header);
      CHECK(csr_from<complex>(file.path()) == a);
      if (const std::string twin = path.substr(0, path.size() - 4) + "_general.mtx";
          std::filesystem::exists(twin)) {
        CHECK(csr_from<complex>(twin) == a);
        ++twins;
      }
    }
    CHECK(twins > 0);
  }
}

}  // namespace test
