// The subcommand gemm.
#include <perch/perch.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "commands.hpp"
#include "compete.hpp"
#include "gemm.hpp"

namespace bench {
namespace {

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

/// Gives the data the distribution that was asked for, and rounds it to what will be stored.
template <class Stored, class T>
void distribute(std::vector<T>& values, const std::string& data) {
  std::minstd_rand engine(1);
  std::uniform_int_distribution<int> exponent(sizeof(Stored) == 2 ? -4 : -20,
                                              sizeof(Stored) == 2 ? 4 : 20);
  for (T& value : values) {
    value = data == "positive" ? std::abs(value)
            : data == "scaled" ? std::ldexp(value, exponent(engine))
                               : value;
    value = static_cast<perch::detail::real_of<Stored>>(value);
  }
}

template <class Stored, class T>
perch::matrix<Stored> to_matrix(perch::device device, std::span<const T> values, std::size_t cols) {
  std::vector<Stored> stored;
  if constexpr (perch::complex_element<Stored>) {
    for (std::size_t index = 0; index < values.size(); index += 2) {
      stored.emplace_back(values[index], values[index + 1]);
    }
  } else {
    stored.assign(values.begin(), values.end());
  }
  perch::matrix<Stored> made(stored.size() / cols, cols, device);
  perch::copy(stored, made);
  return made;
}

template <class Stored, class T>
solver solve_as(perch::device device, const problem<T>& posed, bool with_activation) {
  const product_form form = posed.form;
  const auto b = to_matrix<Stored>(device, posed.inputs[0], posed.left_pitch());
  const auto c = to_matrix<Stored>(device, posed.inputs[1], posed.right_pitch());
  const perch::vector<Stored> bias(posed.cols, device);
  perch::matrix<Stored> made(form.batches * posed.rows, posed.cols, device);
  const perch::matrix_view<Stored> a(made);
  const auto assigning = [&](const auto& value) -> std::function<void()> {
    if (with_activation) {
      return [a, activated = element_tanh(value + as_rows(bias))] { a = activated; };
    }
    return [a, value] { a = value; };
  };
  const perch::precision how = form.numbers == arithmetic::split  ? perch::precision::split
                               : form.numbers == arithmetic::tf32 ? perch::precision::tf32
                                                                  : perch::precision::ieee;
  const std::function<void()> run =
      form.batches > 1       ? assigning(batched_prod(b, c, form.batches))
      : form.left_transposed ? (form.right_transposed ? assigning(prod(trans(b), trans(c), how))
                                                      : assigning(prod(trans(b), c, how)))
                             : (form.right_transposed ? assigning(prod(b, trans(c), how))
                                                      : assigning(prod(b, c, how)));
  return {
      {with_activation ? "Perch, with bias and tanh" : "Perch", run, [device] { device.finish(); }},
      [a](void* to) {
        if constexpr (sizeof(Stored) == 2) {
          perch::copy(perch::element_cast<T>(a), std::span(static_cast<T*>(to), a.size()));
        } else {
          perch::copy(a, std::span(static_cast<Stored*>(to), a.size()));
        }
      },
      [a] { a.clear(); }};
}

template <class Stored, class T>
comparison race_product(const setting& bench, const std::string& type, product_shape shape,
                        arithmetic numbers) {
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
      (bench.chosen.data == "uniform" ? "" : ", " + bench.chosen.data + " data");
  std::vector<contender> others;
  if (bench.chosen.activation) {
    others.push_back(solve_as<Stored>(bench.device, data.posed, true).runner);
  }
  return compete(bench, {name, "GFLOP/s", shape.gigaflops()}, data.posed,
                 solve_as<Stored>(bench.device, data.posed, false), others);
}

comparison race_product(const setting& bench, const std::string& type, const product_shape& shape) {
  if (type == "double") {
    return race_product<double, double>(bench, type, shape, arithmetic::plain);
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

void race_suite(const setting& bench, const std::string& type) {
  std::map<std::string, std::vector<double>> ratios;
  for (const product_shape& shape : suite) {
    const comparison result =
        race_product(bench, type, bench.device.is_gpu() ? shape : shrunk(shape));
    for (const series& peer : std::span(result.contenders).subspan(1)) {
      ratios[peer.name].push_back(quantile(result.contenders[0].samples, 0.5) /
                                  quantile(peer.samples, 0.5));
    }
  }
  std::printf("\nPerch / this over the suite, %s\n", type.c_str());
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
    if (bench.chosen.suite) {
      race_suite(bench, type);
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
  gemm.add_option("--data", chosen.data, "How the factors are distributed")
      ->check(CLI::IsMember({"uniform", "positive", "scaled"}));
  chosen.offer_types(gemm, {"float", "double", "split", "tf32", "half", "bfloat16", "complex"});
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
