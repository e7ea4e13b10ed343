// The snippets of the README and of docs/ that no example has.
#include <perch/io.hpp>
#include <perch/perch.hpp>

#include "scratch_folder.hpp"
#include "support.hpp"

// NOLINTBEGIN(readability-isolate-declaration)
namespace test {

TEST_SUITE("manual") {
  TEST_CASE("a product across two devices, and products with work fused in") {
    const size_t n = 2;
    const std::vector<float> host_b{1, 2, 3, 4}, host_c{1, 0, 0, 1};
    std::vector<float> host_a(4);

    perch::device gpu = perch::devices().front(), cpu = perch::devices().back();
    perch::matrix<float> A(n, n, gpu), B(n, n, gpu), C(n, n, cpu);
    perch::copy(host_b, B);
    perch::copy(host_c, C);
    A = 2.f * prod(trans(B), C) + A;
    perch::copy(A, host_a);
    CHECK(host_a == std::vector<float>{2, 6, 4, 8});

    const float alpha = 3, beta = -1;
    A = alpha * prod(trans(B), C) + beta * A;
    CHECK(values_of(A) == std::vector<float>{1, 3, 2, 4});

    const vector<float> bias = vector_of<float>({-101, -2});
    A = element_tanh(prod(B, C, perch::precision::split) + as_rows(bias));
    CHECK((A(0, 0) == doctest::Approx(-1) && A(0, 1) == 0));

    const perch::element_function<float(float, float)> leaky(
        "leaky", "float leaky(float x, float slope) { return x > 0 ? x : slope * x; }");
    A = leaky(prod(B, C) + as_rows(bias), 0.01f);
    CHECK((A(0, 0) == doctest::Approx(-1) && A(1, 1) == 2));
  }

  TEST_CASE("host memory, and a kernel of one's own") {
    const size_t n = 2;
    const device gpu = perch::devices().front(), cpu = perch::devices().back();
    vector<float> x(n, gpu);
    std::array<float, 2> own_array{};

    std::vector<float, perch::pinned_allocator<float>> fast(n, gpu);
    {
      auto elements = map_write(x);
      elements[0] = 1;
    }
    auto y = perch::vector<float>::wrap(own_array, cpu);

    const perch::custom_kernel reverse("reverse", R"(
      kernel void reverse(global float* out, global const float* in, ulong n) {
        out[get_global_id(0)] = in[n - 1 - get_global_id(0)];
      })");
    reverse(x.size(), writes(y), x, x.size());
    perch::copy(y, fast);
    CHECK((fast[0] == 0 && fast[1] == 1));
  }

  TEST_CASE("containers and views") {
    perch::matrix<float> A{{1, 2, 3}, {4, 5, 6}};
    perch::vector<float> x(3);
    perch::copy(std::vector<float>{7, 8, 9}, x);
    row(A, 0) = x;
    project(A, perch::range(0, 2), perch::range(1, 3)) *= 10;
    CHECK(values_of(A) == std::vector<float>{7, 80, 90, 4, 50, 60});
  }

  TEST_CASE("expressions") {
    const perch::vector<float> x{-1, 2, -3};
    perch::vector<float> y = 2 * element_abs(x) + 1;
    y = where(x > 0, y, 0.f);
    const float product = inner_prod(x, y);
    CHECK(values_of(y) == std::vector<float>{0, 5, 0});
    CHECK(product == 10);
  }

  TEST_CASE("migration") {
    const device gpu = discrete_device(0), cpu = discrete_device(1);
    const auto before = gpu.stats().migrations;

    const perch::vector<float> x({1, 2, 3}, cpu);
    perch::vector<float> y(3, gpu);
    y = 2 * x;
    y += x;
    CHECK(gpu.stats().migrations == before + 1);
    CHECK((x.device() == cpu && values_of(y) == std::vector<float>{3, 6, 9}));
  }

  TEST_CASE("a long sum") {
    const perch::vector<float> tenths = perch::scalar_vector<float>(1'000'000, 0.1f);
    const float total = sum(tenths);
    CHECK(std::abs(total - 1e6 * 0.1f) <= 10 * std::numeric_limits<float>::epsilon() * 1e5);
  }

  TEST_CASE("Eigen's matrices") {
    Eigen::MatrixXf M{{1, 2}, {3, 4}};
    perch::matrix<float> A;
    perch::copy(M, A);
    A = prod(A, A);
    perch::copy(A, M);
    CHECK(M == Eigen::MatrixXf{{7, 10}, {15, 22}});
  }

  TEST_CASE("a sparse matrix") {
    const std::vector<perch::triplet<double>> entries{{0, 0, 2}, {1, 0, -1}, {1, 1, 3}};
    const perch::compressed_matrix<double> A(2, 2, entries);
    const perch::vector<double> x{1, 2};
    const perch::vector<double> y = prod(A, x);
    CHECK(values_of(y) == std::vector<double>{2, 5});
  }

  TEST_CASE("files") {
    const scratch_folder folder;
    const std::string path = folder / "A.mtx", npy_path = folder / "B.npy";
    const device gpu = perch::devices().front();
    perch::io::write_matrix_market_file(perch::csr_arrays<double>{2, 2, {0, 1, 2}, {1, 0}, {3, 3}},
                                        path);

    perch::compressed_matrix<double> A(gpu);
    perch::io::read_matrix_market_file(A, path);
    perch::io::write_matrix_market_file(A, path, {.symmetry = perch::io::symmetry::symmetric});
    CHECK(perch::io::read_matrix_market_header(path).entries == 1);

    perch::matrix<double> B;
    perch::io::read_matrix_market_file(B, path);
    perch::io::write_npy_file(B, npy_path);
    perch::io::read_npy_file(B, npy_path);
    CHECK(values_of(B) == std::vector<double>{0, 3, 3, 0});
    CHECK(folder.files().size() == 2);
  }
}

}  // namespace test
// NOLINTEND(readability-isolate-declaration)
