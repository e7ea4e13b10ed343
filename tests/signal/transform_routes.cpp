// Every way through the kernels. Most need a program of their own, so they are for thorough runs.
#include "signal_support.hpp"

namespace test {
TEST_SUITE_BEGIN("transform_routes");

TEST_CASE("routes: each radix" * needs_thorough()) {
  for (const device place : transform_devices()) {
    for (const size_t length : {1, 2, 7, 16, 31, 143, 1000, 1029, 2002}) {
      check_complex<float>(place, 11, length);
    }
  }
}

TEST_CASE("routes: lengths that fill local memory" * needs_thorough()) {
  for (const device place : transform_devices()) {
    check_complex<float>(place, 3, 2048);
    check_complex<float>(place, 3, 15625);
    check_complex<double>(place, 3, 8192);
  }
}

TEST_CASE("routes: long rows" * needs_thorough()) {
  for (const device place : transform_devices()) {
    check_complex<double>(place, 1, 30030);
    check_complex<double>(place, 1, is_cpu(place) ? 1 << 16 : 9 << 15);
  }
}

TEST_CASE("routes: large prime factors" * needs_thorough()) {
  for (const device place : transform_devices()) {
    check_complex<double>(place, 5, 257);
    check_complex<float>(place, 2, 131 * 97);
  }
}

TEST_CASE("routes: columns" * needs_thorough()) {
  for (const device place : transform_devices()) {
    check_complex<float, column_major>(place, 37, 60);
    check_complex<float, column_major>(place, 2, 60);
    check_complex<float, column_major>(place, 9, 139);
    check_complex<double, column_major>(place, 9, 5000);
  }
}

TEST_CASE("routes: short real rows" * needs_thorough()) {
  for (const device place : transform_devices()) {
    for (const size_t length : {1, 2, 45, 90, 262}) {
      check_real<float>(place, 9, length);
    }
  }
}

TEST_CASE("routes: long real rows, and real columns" * needs_thorough()) {
  for (const device place : transform_devices()) {
    check_real<float>(place, 2, 45000);
    check_real<double, column_major>(place, 9, 48);
  }
}

TEST_CASE("routes: views, and operands that are cut or padded" * needs_thorough()) {
  for (const device place : transform_devices()) {
    const auto a = random_matrix<cfloat>(20, 50, place);
    const auto part = project(a, slice(1, 2, 9), slice(3, 2, 20));
    const exact_rows values = rows_of(part);
    CHECK(error_of(fft(part, 48), spectra(resized(values, 48))) <= error_bound(48));
    CHECK(error_of(ifft(part, 12), spectra(resized(values, 12), true)) <= error_bound(12));
    CHECK(error_of(fft(part, perch::each_column), column_spectra(values)) <= error_bound(9));
    CHECK(error_of(trans(fft(part)), transposed(spectra(values))) <= error_bound(20));
    CHECK(error_of(fft(real(row(part, 2))), spectra(rows_of(real(row(part, 2))))) <=
          error_bound(20));

    matrix<cfloat> square = random_matrix<cfloat>(12, 12, place);
    const exact_rows before = rows_of(square);
    square = trans(fft(square));
    CHECK(error_of(square, transposed(spectra(before))) <= error_bound(12));
  }
}

TEST_CASE("routes: real matrices in two dimensions" * needs_thorough()) {
  for (const device place : transform_devices()) {
    const auto a = random_matrix<float>(15, 28, place);
    const matrix<cfloat> b = rfft2(a);
    CHECK(error_of(b, resized(column_spectra(spectra(rows_of(a))), 15)) <= error_bound(a.size()));
    CHECK(error_of(irfft2(b), rows_of(a)) <= 2 * error_bound(a.size()));
    const exact_rows cut = transposed(resized(transposed(resized(rows_of(a), 30)), 12));
    CHECK(error_of(ifft2(fft2(a, 12, 30)), cut) <= 2 * error_bound(a.size()));
  }
}

TEST_CASE("routes: complex filters" * needs_thorough()) {
  for (const device place : transform_devices()) {
    for (const size_t length : {8, 600, 131, 24000}) {
      CAPTURE(length);
      const auto a = random_matrix<cfloat>(5, length, place);
      matrix<cfloat> h = random_matrix<cfloat>(5, length, place);
      const exact_rows expected = filtered_rows(rows_of(a), rows_of(h));
      h = ifft(element_prod(h, fft(a)));
      CHECK(error_of(h, expected) <= 2 * error_bound(length));
    }
  }
}

TEST_CASE("routes: filters of columns, and filters with real elements" * needs_thorough()) {
  using perch::each_column;
  for (const device place : transform_devices()) {
    const auto a = random_matrix<cfloat>(40, 21, place);
    const auto h = random_vector<float>(40, place);
    const counter counted(place);
    const matrix<cfloat> b = ifft(
        element_prod(fft(a, each_column), as_columns(perch::element_cast<cfloat>(h))), each_column);
    CHECK(counted.launches() == 1);
    CHECK(error_of(trans(b), filtered_rows(transposed(rows_of(a)), rows_of(h))) <=
          2 * error_bound(40));
  }
}

TEST_CASE("routes: filters of real rows" * needs_thorough()) {
  for (const device place : transform_devices()) {
    for (const size_t length : {100, 45, 45000}) {
      CAPTURE(length);
      const auto a = random_matrix<double>(3, length, place);
      const auto taps = random_vector<double>(length, place);
      CHECK(error_of(irfft(element_prod(rfft(a), as_rows(rfft(taps))), length),
                     filtered_rows(rows_of(a), spectra(rows_of(taps)))) <= 3 * error_bound(length));
    }
  }
}

TEST_SUITE_END();
}  // namespace test
