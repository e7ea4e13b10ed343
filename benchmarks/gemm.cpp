// The subcommand gemm.
#include <perch/perch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "compete.hpp"
#include "drawn_sizes.hpp"
#include "gemm.hpp"

namespace bench {
namespace {

std::size_t random_shapes = 0;

// clang-format off
/// Squares from 64 to 8191, every transpose, thin and deep shapes, and batches.
constexpr std::array<product_shape, 22> suite{{
    {64, 64, 64}, {128, 128, 128}, {256, 256, 256}, {512, 512, 512}, {1000, 1000, 1000},
    {1024, 1024, 1024}, {2048, 2048, 2048}, {3001, 3001, 3001}, {4096, 4096, 4096}, {8191, 8191, 8191},
    {2048, 2048, 2048, {true, false}}, {2048, 2048, 2048, {false, true}}, {2048, 2048, 2048, {true, true}},
    {8192, 32, 8192}, {32, 8192, 8192}, {8192, 128, 1024}, {4096, 4096, 64}, {8192, 8192, 256},
    {64, 64, 65536, {true, false}}, {256, 256, 32768},
    {32, 32, 32, {false, false, 4096}}, {256, 256, 256, {false, false, 128}}}};
// clang-format on

/// The suite for a CPU, with what is above 1024 divided by 4.
product_shape shrunk(product_shape shape) {
  for (std::size_t* size : {&shape.rows, &shape.cols, &shape.depth}) {
    *size /= *size > 1024 ? 4 : 1;
  }
  shape.form.batches = perch::detail::divide_up(shape.form.batches, 4);
  return shape;
}

/// cuBLAS takes bytes only in fours, and there is no widening product of a batch.
product_shape for_bytes(product_shape shape) {
  for (std::size_t* size : {&shape.rows, &shape.cols, &shape.depth, &shape.form.offset}) {
    *size = perch::detail::round_up(*size, 4);
  }
  shape.rows *= std::exchange(shape.form.batches, 1);
  return shape;
}

/// Gives the data the distribution that was asked for, and rounds it to what will be stored.
template <class Stored, class T>
void distribute(std::vector<T>& values, const std::string& data) {
  std::minstd_rand engine(1);
  const int reach = sizeof(Stored) <= 2 ? 4 : 20;
  const bool is_byte = sizeof(Stored) == 1;
  std::uniform_int_distribution<int> exponent(-reach, is_byte ? 0 : reach);
  const bool is_positive = data == "positive";
  const bool is_scaled = data == "scaled";
  for (T& value : values) {
    value = is_positive ? std::abs(value) : is_scaled ? std::ldexp(value, exponent(engine)) : value;
    value = static_cast<perch::detail::real_of<Stored>>(is_byte ? 127 * value : value);
  }
}

/// A row-major matrix that starts `offset` elements into its memory.
template <class Stored, class T>
perch::matrix_view<const Stored> to_matrix(perch::device device, std::span<const T> values,
                                           std::size_t cols, std::size_t offset) {
  std::vector<Stored> stored(offset);
  if constexpr (perch::complex_element<Stored>) {
    for (std::size_t index = 0; index < values.size(); index += 2) {
      stored.emplace_back(values[index], values[index + 1]);
    }
  } else {
    stored.resize(offset + values.size());
    std::ranges::transform(values, stored.data() + offset,
                           [](T value) { return static_cast<Stored>(value); });
  }
  perch::matrix<Stored> whole(1, stored.size(), device);
  perch::copy(stored, whole);
  perch::detail::tensor part = tensor_of(whole);
  part.at = {offset, (stored.size() - offset) / cols, cols, cols, 1};
  return perch::matrix_view<const Stored>(part);
}

perch::precision precision_of(arithmetic numbers) {
  if (numbers == arithmetic::split) {
    return perch::precision::split;
  }
  return numbers == arithmetic::tf32 ? perch::precision::tf32 : perch::precision::ieee;
}

template <class Stored, class T>
solver solve_as(perch::device device, const problem<T>& posed, bool with_activation) {
  const product_form form = posed.form;
  const auto b = to_matrix<Stored>(device, posed.inputs[0], posed.left_pitch(), form.offset);
  const auto c = to_matrix<Stored>(device, posed.inputs[1], posed.right_pitch(), form.offset);
  using Result = std::conditional_t<sizeof(Stored) == 1, std::int32_t, Stored>;
  const perch::vector<Result> bias(posed.cols, device);
  perch::matrix<Result> made(form.batches * posed.rows, posed.cols, device);
  const perch::matrix_view<Result> a(made);
  const auto assigning = [&](const auto& value) -> std::function<void()> {
    if constexpr (sizeof(Stored) > 1) {
      if (with_activation) {
        return [a, activated = element_tanh(value + as_rows(bias))] { a = activated; };
      }
    }
    return [a, value] { a = value; };
  };
  const auto multiplying = [&](const auto& left, const auto& right) {
    if constexpr (sizeof(Stored) == 1) {
      return assigning(widening_prod(left, right));
    } else {
      return assigning(prod(left, right, precision_of(form.numbers)));
    }
  };
  std::function<void()> run =
      form.left_transposed
          ? (form.right_transposed ? multiplying(trans(b), trans(c)) : multiplying(trans(b), c))
          : (form.right_transposed ? multiplying(b, trans(c)) : multiplying(b, c));
  if constexpr (sizeof(Stored) > 1) {
    run = form.batches > 1 ? assigning(batched_prod(b, c, form.batches)) : run;
  }
  return {
      {with_activation ? "Perch, with bias and tanh" : "Perch", run, [device] { device.finish(); }},
      [a](void* to) {
        if constexpr (sizeof(Stored) <= 2) {
          perch::copy(perch::element_cast<T>(a), std::span(static_cast<T*>(to), a.size()));
        } else {
          perch::copy(a, std::span(static_cast<Stored*>(to), a.size()));
        }
      },
      [a] { a.clear(); }};
}

/// Races only the maker's own library, and nothing if that or else Perch is too quick to time well.
template <class T>
std::optional<comparison> race_if_long(const setting& bench, const workload& work,
                                       const problem<T>& posed, const solver& ours) {
  std::vector<solver> solvers =
      bench.chosen.no_peers ? std::vector<solver>() : vendor_solvers(bench.raw, posed);
  solvers.insert(solvers.begin(), ours);
  if (rough_seconds(solvers.back().runner) < (bench.device.is_gpu() ? 20e-6 : 1e-3)) {
    return std::nullopt;
  }
  comparison result = race(work, admitted(solvers, posed, work.name), bench.rules);
  bench.results.add(result);
  return result;
}

template <class Stored, class T>
std::optional<comparison> race_product(const setting& bench, const std::string& type,
                                       product_shape shape, arithmetic numbers) {
  shape.form.numbers = numbers;
  product_data<T> data(bench.device, shape);
  for (std::vector<T>& array : data.arrays) {
    distribute<Stored>(array, bench.chosen.data);
  }
  const product_form& form = shape.form;
  const auto number = [](std::size_t value) { return std::to_string(value); };
  const std::string name =
      "A = " + (form.batches > 1 ? number(form.batches) + " x " : "") + "prod(" +
      (form.left_transposed ? "trans(B), " : "B, ") +
      (form.right_transposed ? "trans(C)), " : "C), ") + type + " " + number(shape.rows) + "x" +
      number(shape.cols) + "x" + number(shape.depth) +
      (form.offset == 0 ? "" : ", from offset " + number(form.offset)) +
      (bench.chosen.data == "uniform" ? "" : ", " + bench.chosen.data + " data");
  const workload work{name, "GFLOP/s", shape.gigaflops()};
  const solver ours = solve_as<Stored>(bench.device, data.posed, false);
  if (random_shapes != 0) {
    return race_if_long(bench, work, data.posed, ours);
  }
  std::vector<contender> others;
  if (bench.chosen.activation && sizeof(Stored) > 1) {
    others.push_back(solve_as<Stored>(bench.device, data.posed, true).runner);
  }
  return compete(bench, work, data.posed, ours, others);
}

std::optional<comparison> race_product(const setting& bench, const std::string& type,
                                       const product_shape& shape) {
  if (type == "double" || type == "double-split") {
    return race_product<double, double>(bench, type, shape,
                                        type == "double" ? arithmetic::plain : arithmetic::split);
  }
  if (type == "int8") {
    return race_product<std::int8_t, float>(bench, type, for_bytes(shape), arithmetic::int8);
  }
  if (type == "complex") {
    return race_product<std::complex<double>, double>(bench, "complex double", shape,
                                                      arithmetic::complex);
  }
  if (type == "half") {
    return race_product<perch::half, float>(bench, type, shape, arithmetic::half);
  }
  if (type == "bfloat16") {
    return race_product<perch::bfloat16, float>(bench, type, shape, arithmetic::bfloat16);
  }
  return race_product<float, float>(bench, type, shape,
                                    type == "split"  ? arithmetic::split
                                    : type == "tf32" ? arithmetic::tf32
                                                     : arithmetic::plain);
}

/// Half of the shapes start at an offset. A CPU gets only those that it multiplies within seconds.
product_shape drawn_shape(const setting& bench, drawn_sizes& sizes) {
  for (;;) {
    const auto side = [&] { return sizes.between(8, 16384); };
    const auto coin = [&] { return sizes.below(2) == 1; };
    const product_shape shape{side(),
                              side(),
                              side(),
                              {.left_transposed = coin(),
                               .right_transposed = coin(),
                               .offset = coin() ? sizes.below(15) + 1 : 0}};
    const std::size_t elements = shape.depth * (shape.rows + shape.cols) + shape.rows * shape.cols;
    const bool fits = 4 * elements * sizeof(double) <= bench.device.memory_budget();
    // No device takes long for less than this.
    const double least = bench.device.is_gpu() ? 2e-3 : 1e-2;
    if (fits && shape.gigaflops() >= least && (bench.device.is_gpu() || shape.gigaflops() <= 50)) {
      return shape;
    }
  }
}

void race_shapes(const setting& bench, const std::string& type) {
  std::map<std::string, std::vector<double>> ratios;
  drawn_sizes sizes(bench.chosen.seed, "gemm");
  for (std::size_t done = 0; done < (bench.chosen.suite ? suite.size() : random_shapes);) {
    const product_shape shape = !bench.chosen.suite     ? drawn_shape(bench, sizes)
                                : bench.device.is_gpu() ? suite.at(done)
                                                        : shrunk(suite.at(done));
    if (const std::optional<comparison> result = race_product(bench, type, shape)) {
      ++done;
      for (const series& peer : std::span(result->contenders).subspan(1)) {
        ratios[peer.name].push_back(median_of(result->contenders[0]) / median_of(peer));
      }
    }
  }
  std::printf("\nPerch / this over these shapes, %s\n", type.c_str());
  for (const auto& [peer, each] : ratios) {
    double logarithms = 0;
    for (const double ratio : each) {
      logarithms += std::log(ratio);
    }
    std::printf("  %-26s geometric mean %.2f, least %.2f, of %zu shapes\n", peer.c_str(),
                std::exp(logarithms / static_cast<double>(each.size())), quantile(each, 0),
                each.size());
  }
}

}  // namespace

solver plain_product(perch::device device, const any_problem& posed) {
  return std::visit(
      [&]<class T>(const problem<T>& typed) { return solve_as<T>(device, typed, false); }, posed);
}

namespace {

void run_gemm(const setting& bench) {
  const bool roomy = bench.device.memory_budget() >= std::size_t{16} << 30;
  const std::size_t suitable = !bench.device.is_gpu() ? 1536 : roomy ? 8192 : 4096;
  for (const std::string& type : bench.types()) {
    if (bench.chosen.suite || random_shapes != 0) {
      race_shapes(bench, type);
      continue;
    }
    for (const std::size_t n : bench.sizes(suitable)) {
      race_product(bench, type, {n, n, n});
    }
  }
}

void add_gemm_options(CLI::App& gemm, options& chosen) {
  gemm.add_option("-n,--size", chosen.sizes, "Rows and columns, one or several")
      ->delimiter(',')
      ->check(CLI::Range(1, 46340));
  gemm.add_flag("--suite", chosen.suite,
                "22 fixed shapes: small, thin, deep, transposed and batched")
      ->excludes("--size");
  gemm.add_flag("--activation", chosen.activation, "Also time Perch with a bias and tanh fused in");
  gemm.add_option("--random", random_shapes,
                  "So many shapes from the seed, with sides of 8 to 16384")
      ->check(CLI::Range(1, 10000))
      ->excludes("--size", "--suite", "--activation");
  chosen.offer_seed(gemm);
  gemm.add_option("--data", chosen.data, "How the factors are distributed")
      ->check(CLI::IsMember({"uniform", "positive", "scaled"}));
  chosen.offer_types(gemm, {"float", "double", "split", "double-split", "tf32", "half", "bfloat16",
                            "int8", "complex"});
  chosen.offer_no_peers(gemm);
}

plan gemm_plan(perch::device device) {
  if (!device.is_gpu()) {
    return {"--size 128,256,512,1024"};
  }
  const std::string sizes = "--size 256,512,1024,2048,4096";
  return context_of(device).link.can.is_hopper() ? plan{sizes, sizes + " --type split,half"}
                                                 : plan{sizes};
}

const command gemm_command("gemm", "Products of matrices", run_gemm, add_gemm_options, gemm_plan);

}  // namespace
}  // namespace bench
