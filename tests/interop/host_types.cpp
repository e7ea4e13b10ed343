// uBLAS derives from the deprecated std::iterator.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <boost/numeric/ublas/matrix.hpp>
#include <boost/numeric/ublas/matrix_proxy.hpp>
#include <boost/numeric/ublas/matrix_sparse.hpp>
#pragma GCC diagnostic pop

#include <perch/porting.hpp>
#include <perch/ublas.hpp>

#include <array>
#include <memory>
#include <span>

#include "scratch_file.hpp"
#include "support.hpp"

namespace test {
namespace {

namespace ublas = boost::numeric::ublas;

/// The uBLAS of Boost 1.74 calls two members that C++20 took from `std::allocator`.
template <class T>
struct classic_allocator : std::allocator<T> {
  static void construct(T* at, const T& value) { std::construct_at(at, value); }
  static void destroy(T* at) { std::destroy_at(at); }
};

template <class T>
using ublas_array = ublas::unbounded_array<T, classic_allocator<T>>;

template <class Layout>
using ublas_sparse =
    ublas::compressed_matrix<double, Layout, 0, ublas_array<size_t>, ublas_array<double>>;

using doubles = std::vector<double>;

}  // namespace

TEST_SUITE("host_types") {
  TEST_CASE("spans, arrays and Eigen's maps and blocks copy both ways") {
    std::array<double, 6> own{1, 2, 3, 4, 5, 6};
    vector<double> x;
    perch::copy(std::span(own).subspan(4), x);
    perch::copy(x, std::span(own).first<2>());
    CHECK(own == std::array<double, 6>{5, 6, 3, 4, 5, 6});

    Eigen::Map<Eigen::MatrixXd> mapped(own.data(), 2, 3);
    matrix<double> a;
    perch::copy(mapped.rightCols(2), a);
    CHECK(values_of(a) == doubles{3, 5, 4, 6});
    perch::copy(a, mapped.leftCols(2));
    CHECK(own == std::array<double, 6>{3, 4, 5, 6, 5, 6});
  }

  TEST_CASE("host elements of another type are converted, unless an integer does not fit") {
    vector<float> x;
    perch::copy(doubles{0.1, 2}, x);
    CHECK(values_of(x) == std::vector{0.1F, 2.F});
    std::vector<std::complex<double>> wide(2);
    perch::copy(x, wide);
    CHECK(wide[0] == double{0.1F});

    matrix<perch::half, column_major> a;
    perch::copy(std::vector<std::vector<int>>{{1, 2}, {3, 4}}, a);
    doubles flat(4);
    perch::copy(a, flat);
    CHECK(flat == doubles{1, 3, 2, 4});

    vector<std::int8_t> small = vector_of<std::int8_t>({7});
    CHECK(throws<perch::error>([&] { perch::copy(std::vector{300}, small); }, {"300"}));
    CHECK(small(0) == 7);
  }

  TEST_CASE("a copy of the wrong size says which side to size") {
    doubles none;
    matrix<double> unshaped;
    CHECK(throws<perch::shape_error>([&] { perch::copy(vector_of(doubles(3)), none); },
                                     {"a vector of size 3", "resize the host's side"}));
    CHECK(throws<perch::shape_error>([&] { perch::copy(doubles(4), unshaped); },
                                     {"4 elements", "give the container its shape"}));
  }

  TEST_CASE("uBLAS's vectors, matrices, views and expressions copy by index") {
    ublas::matrix<double, ublas::column_major, ublas_array<double>> host_a(2, 3);
    matrix<double> a(2, 3);
    perch::copy(doubles{1, 2, 3, 4, 5, 6}, a);
    perch::copy(a, host_a);
    CHECK((host_a(0, 2) == 3 && host_a(1, 0) == 4));

    vector<double> x;
    perch::copy(ublas::row(host_a, 1), x);
    perch::copy(x, ublas::row(host_a, 0));
    ublas::vector<double, ublas_array<double>> host_x(3);
    perch::copy(x.begin(), x.end(), host_x.begin());
    perch::copy(host_x.begin() + 1, host_x.end(), x.begin());
    CHECK(values_of(x) == doubles{5, 6, 6});
    matrix<double> b;
    perch::copy(ublas::trans(host_a), b);
    CHECK(values_of(b) == doubles{4, 4, 5, 5, 6, 6});
    CHECK_THROWS_AS(perch::copy(b, host_a), perch::shape_error);
  }

  TEST_CASE("uBLAS's sparse matrices copy their entries, in either orientation") {
    ublas_sparse<ublas::column_major> by_columns(3, 4);
    by_columns(2, 0) = 7;
    by_columns(0, 3) = 8;
    perch::compressed_matrix<double> a;
    perch::copy(by_columns, a);
    ublas_sparse<ublas::row_major> by_rows;
    perch::copy(a, by_rows);
    CHECK(by_rows.nnz() == 2);
    perch::copy(by_rows, a);
    perch::csr_arrays<double> rows;
    perch::copy(a, rows);
    CHECK(rows == perch::csr_arrays<double>{3, 4, {0, 1, 1, 2}, {3, 0}, {8, 7}});

    const scratch_file file;
    perch::io::write_matrix_market_file(by_rows, file.path());
    by_columns.clear();
    perch::io::read_matrix_market_file(by_columns, file.path());
    CHECK((by_columns.nnz() == 2 && by_columns(2, 0) == 7));
  }

  TEST_CASE("a generator's device is that of an unbound container, and of no other") {
    const vector<double> x = perch::zero_vector<double>(2, real_device(1));
    CHECK((x.device() == real_device(1) && values_of(x) == doubles{0, 0}));
    vector<double> y(real_device(0));
    y = perch::one_vector<double>(2, perch::traits::context(x));
    CHECK((y.device() == real_device(0) && values_of(y) == doubles{1, 1}));
  }
}

}  // namespace test
