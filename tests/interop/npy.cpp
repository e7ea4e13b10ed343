#include <perch/io.hpp>

#include <cstring>
#include <filesystem>

#include "scratch_file.hpp"
#include "support.hpp"

namespace test {
namespace {

using namespace std::string_literals;

/// A file of version 1, laid out as `numpy.save` does.
template <class T>
std::string npy_file(const std::string& type, const std::string& order, const std::string& shape,
                     const std::vector<T>& values) {
  std::string text = "\x93NUMPY\1\0\x76\0{'descr': "s + type + ", 'fortran_order': " + order +
                     ", 'shape': " + shape + ", }";
  text.resize(127, ' ');
  return text + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

const std::vector<double> one_to_six{1, 2, 3, 4, 5, 6};

}  // namespace

TEST_SUITE("npy") {
  using perch::io::read_npy_file;
  using perch::io::write_npy_file;

  TEST_CASE("either order reads into either layout, and is written back as NumPy would") {
    const std::string by_rows = npy_file("'<f8'", "False", "(2, 3)", one_to_six);
    const std::string by_columns =
        npy_file("'<f8'", "True", "(2, 3)", std::vector<double>{1, 4, 2, 5, 3, 6});
    for (const std::string& given : {by_rows, by_columns}) {
      const scratch_file file(given);
      matrix<double> a(7, 7);
      matrix<double, column_major> b;
      read_npy_file(a, file.path());
      read_npy_file(b, file.path());
      write_npy_file(a, file.path());
      CHECK(file.content() == by_rows);
      write_npy_file(b, file.path());
      CHECK(file.content() == by_columns);
    }
  }

  TEST_CASE("vectors, scalars, views, empty arrays and the other byte order") {
    const scratch_file file(
        npy_file("'>i2'", "False", "(2,)", std::vector<std::int8_t>{1, 2, -1, -2}));
    vector<std::int16_t> x(real_device(1));
    read_npy_file(x, file.path());
    CHECK((values_of(x) == std::vector<std::int16_t>{258, -2} && x.device() == real_device(1)));

    write_npy_file(project(vector_of(one_to_six), slice(1, 2, 2)), file.path());
    CHECK(file.content() == npy_file("'<f8'", "False", "(2,)", std::vector<double>{2, 4}));

    const std::string one = npy_file("'<f8'", "False", "()", std::vector<double>{2.5});
    scalar<double> s;
    read_npy_file(s, scratch_file(one).path());
    write_npy_file(s, file.path());
    CHECK(file.content() == one);

    write_npy_file(matrix<double>(0, 4), file.path());
    matrix<double> none;
    read_npy_file(none, file.path());
    CHECK((none.size1() == 0 && none.size2() == 4));
  }

  TEST_CASE("other types, other shapes and damage are named, and change nothing") {
    vector<double> x = vector_of(one_to_six);
    const auto refuses = [&]<class Error = perch::parse_error>(const std::string& content,
                                                               const std::string& cause) {
      const scratch_file file(content);
      return throws<Error>([&] { read_npy_file(x, file.path()); }, {file.path(), cause});
    };
    const auto with = [](const std::string& type, const std::string& shape) {
      return npy_file(type, "False", shape, one_to_six);
    };
    CHECK(refuses(with("'<f4'", "(6,)"), "are float32, but the target's are float64"));
    CHECK(refuses(with("'|O'", "(6,)"), "are \"|O\""));
    CHECK(refuses(with("[('a', '<f8')]", "(6,)"), "records"));
    CHECK(refuses(with("'<f8'", "(-6,)"), "tuple of sizes"));
    CHECK(refuses(with("'<f8'", "(7,)"), "truncated"));
    CHECK(refuses(with("'<f8'", "(1000000000000,)"), "truncated"));
    CHECK(refuses(with("'<f8'", "(2305843009213693952,)"), "no file can hold"));
    CHECK(refuses("PK\3\4 and so on", "unzipped"));
    CHECK(refuses("\x1f\x8b\x08 and so on", "gzip"));
    CHECK(refuses.operator()<perch::shape_error>(with("'<f8'", "(1, 2, 3)"), "ndim 3"));
    CHECK(refuses.operator()<perch::shape_error>(with("'<f8'", "(2, 3)"), "2x3 matrix"));
    const std::string whole = with("'<f8'", "(6,)");
    for (size_t size = 0; size < whole.size(); ++size) {
      CHECK(refuses(whole.substr(0, size), size < 6 ? "no .npy" : size < 128 ? "ends" : "trunc"));
    }
    CHECK(values_of(x) == one_to_six);
  }

  TEST_CASE("a file larger than memory is refused" * needs(scratch_files_have_holes, "Linux")) {
    const scratch_file hollow(npy_file("'<f8'", "False", "(1000000000000,)", one_to_six));
    std::filesystem::resize_file(hollow.path(), size_t{1} << 43);
    vector<double> x = vector_of(one_to_six);
    CHECK_THROWS_AS(read_npy_file(x, hollow.path()), perch::out_of_memory);
    CHECK(values_of(x) == one_to_six);
  }
}

}  // namespace test
