#include "signal_support.hpp"

namespace test {
TEST_SUITE_BEGIN("transforms");

TEST_CASE("a spectrum has NumPy's sign and scaling") {
  const device place = transform_devices().front();
  const vector<cfloat> x = vector_of<cfloat>({1, 2, 3, 4}, place);
  const vector<cfloat> spectrum = fft(x);
  CHECK(values_of(spectrum) == std::vector<cfloat>{{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}});
  CHECK(values_of(ifft(spectrum)) == values_of(x));
}

TEST_CASE("a CPU transforms rows of every short length") {
  for (size_t length = 1; length <= 130; ++length) {
    check_complex<float>(transform_devices().front(), 9, length);
  }
}

TEST_CASE("rows of smooth, prime and long lengths are transformed") {
  for (const device place : transform_devices()) {
    check_complex<float>(place, 9, 360);
    check_complex<float>(place, 9, 131);
    check_complex<float>(place, 2, is_cpu(place) ? 18000 : 4096);
  }
}

TEST_CASE("a real signal has half a spectrum") {
  for (const device place : transform_devices()) {
    check_real<double>(place, 9, 96);
  }
}

TEST_CASE("a transform in two dimensions is one of the rows and one of the columns") {
  for (const device place : transform_devices()) {
    const auto a = random_matrix<cfloat>(24, 360, place);
    const counter counted(place);
    const matrix<cfloat> b = fft2(a);
    CHECK(counted.launches() == 2);
    CHECK(error_of(b, column_spectra(spectra(rows_of(a)))) <= error_bound(a.size()));
  }
}

TEST_CASE("a filter between two transforms is one launch, with the work around them") {
  for (const device place : transform_devices()) {
    const auto a = random_matrix<cfloat>(9, 64, place);
    const auto h = random_vector<cfloat>(64, place);
    matrix<cfloat> b = random_matrix<cfloat>(9, 64, place);

    const exact_rows before = rows_of(b);
    exact_rows expected = filtered_rows(rows_of(a), rows_of(h));
    for (size_t i = 0; i < expected.size(); ++i) {
      std::ranges::transform(expected[i], before[i], expected[i].begin(),
                             [](exact filtered, exact old) { return old - filtered; });
    }

    const counter counted(place);
    b += ifft(element_prod(fft(-a), as_rows(h)));
    CHECK(counted.launches() == 1);
    CHECK(error_of(b, expected) <= 2 * error_bound(64));
  }
}

TEST_CASE("a recording repeats a transform on fresh values") {
  const device place = transform_devices().front();
  matrix<cfloat> a = random_matrix<cfloat>(9, 30, place);
  const exact_rows before = rows_of(a);
  const auto step = perch::record([&] { a = fft(a, 30); });
  step();
  step();
  CHECK(error_of(a, spectra(spectra(before))) <= 2 * error_bound(30));
}

TEST_CASE("a transform runs on the device of its left side") {
  const device place = transform_devices().front();
  const auto a = random_matrix<cfloat>(9, 30, discrete_device(0));
  matrix<cfloat> b(9, 30, place);
  const counter there(a.device());
  const counter here(place);
  b = fft(a);
  CHECK(there.launches() == 0);
  CHECK(here.launches() == 1);
  CHECK(error_of(b, spectra(rows_of(a))) <= error_bound(30));
}

TEST_CASE("long rows go in batches whose scratch fits the budget") {
  const device place = transform_devices().front();
  const auto a = random_matrix<cfloat>(8, 18000, place);
  const size_t bytes = a.size() * sizeof(cfloat);
  matrix<cfloat> b(8, 18000, place);
  b = fft(a);
  b.clear();
  const size_t budget = place.memory_budget();
  place.finish();
  place.trim_memory();
  place.set_memory_budget(place.stats().bytes_in_use + bytes / 2);
  CHECK_NOTHROW(b = fft(a));
  place.set_memory_budget(budget);
  CHECK(error_of(b, spectra(rows_of(a))) <= error_bound(18000));
}

TEST_CASE("length 0 and mismatched shapes are errors that leave the left side alone") {
  const device place = transform_devices().front();
  vector<cfloat> x = vector_of<cfloat>({1, 2, 3, 4}, place);
  const vector<cfloat> none(0, place);
  const vector<cfloat> one(1, place);
  using perch::shape_error;
  CHECK(throws<shape_error>([&] { x = fft(none); }, {"fft needs a length from 1", "got 0"}));
  CHECK(throws<shape_error>([&] { x = ifft(x, 0); }, {"ifft needs a length"}));
  CHECK(throws<shape_error>([&] { x = fft(x, size_t(-1)); }, {"fft needs a length"}));
  CHECK(throws<shape_error>([&] { (void)vector<float>(irfft(one)); }, {"irfft needs a length"}));
  CHECK(throws<shape_error>([&] { x = fft(x, 5); }, {"4", "5"}));
  CHECK(throws<shape_error>([&] { x = ifft(element_prod(fft(x), one)); }, {"4", "1"}));
  CHECK(throws<shape_error>([&] { (void)perch::fftfreq(0); }, {"length of 0"}));
  CHECK(values_of(x) == std::vector<cfloat>{1, 2, 3, 4});

  const matrix<cfloat> no_rows = fft(matrix<cfloat>(0, 8, place));
  CHECK(no_rows.size1() == 0);
  CHECK(no_rows.size2() == 8);
}

TEST_SUITE_END();
}  // namespace test
