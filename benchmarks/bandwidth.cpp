// The subcommands that memory limits: gemv and stream.
#include <perch/perch.hpp>

#include <algorithm>
#include <cmath>

#include <memory>

#include <string>
#include <vector>

#include "commands.hpp"
#include "compete.hpp"
#include "peers/raw.hpp"

namespace bench {
namespace {

template <class T>
constexpr const char* type_name = sizeof(T) == 4 ? "float" : "double";

/// Perch's side of every task.
template <class T>
solver perch_solver(perch::device device, const problem<T>& posed) {
  const auto vector = [&](std::size_t input) {
    perch::vector<T> made(device);
    perch::copy(posed.inputs[input], made);
    return perch::vector_view<const T>(made);
  };
  const auto matrix = [&](std::size_t input, std::size_t cols) {
    perch::matrix<T> made(posed.inputs[input].size() / cols, cols, device);
    perch::copy(posed.inputs[input], made);
    return perch::matrix_view<const T>(made);
  };
  const auto solver_of = [&](const auto& result, auto statement) {
    return solver{{"Perch", statement, [device] { device.finish(); }}, [result](void* to) {
                    perch::copy(result, std::span(static_cast<T*>(to), result.size()));
                  }};
  };
  const auto into_vector = [&](const auto& expression) {
    perch::vector<T> made(posed.result_size, device);
    const perch::vector_view<T> result(made);
    return solver_of(result, [=] { result = expression; });
  };
  const auto into_matrix = [&](const auto& expression) {
    perch::matrix<T> made(posed.rows, posed.cols, device);
    const perch::matrix_view<T> result(made);
    return solver_of(result, [=] { result = expression; });
  };
  const auto into_scalar = [&](auto reduce) {
    const auto result = std::make_shared<perch::scalar<T>>();
    return solver{{"Perch", [=, a = vector(0), b = vector(1)] { *result = reduce(a, b); },
                   [device] { device.finish(); }},
                  [result](void* to) { *static_cast<T*>(to) = *result; }};
  };

  const std::size_t n = posed.cols;
  switch (posed.kind) {
    case task::gemv:
      return into_vector(prod(matrix(0, n), vector(1)));
    case task::gemv_transposed:
      return into_vector(prod(trans(matrix(0, n)), vector(1)));
    case task::row_sums:
      return into_vector(row_sum(matrix(0, n)));
    case task::column_sums:
      return into_vector(column_sum(matrix(0, n)));
    case task::transposed_sum:
      return into_matrix(trans(matrix(0, n)) + matrix(1, n));
    case task::fused:
      return into_vector(2 * vector(0) + element_prod(vector(1), vector(2)) -
                         element_exp(vector(3)));
    case task::dot:
      return into_scalar([](const auto& a, const auto& b) { return inner_prod(a, b); });
    case task::distance:
      return into_scalar([](const auto& a, const auto& b) { return norm_2(a - b); });
    default:
      break;
  }
  const perch::range rest(1, posed.rows);
  perch::vector<T> made(posed.result_size, device);
  return solver_of(perch::vector_view<T>(made),
                   [result = project(made, rest),
                    sum = project(vector(0), rest) + project(vector(1), rest)] { result = sum; });
}

/// Races work that memory limits beside the triad. Its rate counts each array once.
template <class T>
class bandwidth_races {
 public:
  bandwidth_races(const setting& bench, std::size_t arrays, std::size_t default_mib)
      : size(bench.bytes(default_mib) / sizeof(T)),
        side(static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(size)) / 64)) * 64),
        bench_(bench),
        arrays_(random_arrays<T>(bench.device, arrays, side * side)),
        triad_(raw_triad(bench.raw, size * sizeof(T), arrays_[0].data())) {}

  /// \param inputs The size of each.
  void run(const std::string& name, task kind, std::size_t result_size,
           const std::vector<std::size_t>& inputs) const {
    const bool square = kind < task::fused;
    problem<T> posed{kind, square ? side : size, square ? side : 1, 1, result_size, {}};
    std::size_t elements = result_size;
    for (const std::size_t input : inputs) {
      posed.inputs.emplace_back(arrays_[posed.inputs.size()].data(), input);
      elements += input;
    }
    contender triad = triad_;
    triad.share = 3 * static_cast<double>(size) / static_cast<double>(elements);
    const std::string shape =
        square ? std::to_string(side) + "x" + std::to_string(side) : std::to_string(size);
    compete(bench_,
            {name + ", " + type_name<T> + " " + shape, "GB/s",
             static_cast<double>(elements * sizeof(T)) * 1e-9},
            posed, perch_solver(bench_.device, posed), {triad});
  }

  const std::size_t size;  ///< Of a vector.
  const std::size_t side;  ///< Of a square matrix that is at least as large.

 private:
  const setting& bench_;
  std::vector<std::vector<T>> arrays_;
  contender triad_;
};

template <class Command>
void for_each_type(const setting& bench, const Command& command) {
  for (const std::string& type : bench.types()) {
    type == "float" ? command(float()) : command(double());
  }
}

void run_gemv(const setting& bench) {
  for_each_type(bench, [&]<class T>(T) {
    const bandwidth_races<T> races(bench, 2, 1024);
    const std::size_t n = races.side;
    races.run("y = prod(A, x), row-major", task::gemv, n, {n * n, n});
    races.run("y = prod(A, x), column-major", task::gemv_transposed, n, {n * n, n});
    races.run("y = row_sum(A)", task::row_sums, n, {n * n});
    races.run("y = column_sum(A)", task::column_sums, n, {n * n});
  });
}

void run_stream(const setting& bench) {
  for_each_type(bench, [&]<class T>(T) {
    const bandwidth_races<T> races(bench, 4, bench.device.is_gpu() ? 1024 : 512);
    const std::size_t n = races.size;
    const std::size_t index_ranges = races.side * races.side;
    races.run("y = 2 * a + element_prod(b, c) - element_exp(d)", task::fused, n, {n, n, n, n});
    races.run("inner_prod(a, b)", task::dot, 1, {n, n});
    races.run("norm_2(a - b)", task::distance, 1, {n, n});
    races.run("A = trans(B) + C", task::transposed_sum, index_ranges, {index_ranges, index_ranges});
    races.run("y = a + b, from offset 1", task::shifted_sum, n, {n, n});
  });
}

void add_bandwidth_options(CLI::App& app, options& chosen) {
  chosen.offer_types(app, {"float", "double"});
  chosen.offer_no_peers(app);
  chosen.offer_mib(app);
}

plan bandwidth_plan(perch::device device) {
  return device.is_gpu()
             ? plan{"--type float --mib 4", "--type float --mib 32", "--type float --mib 256"}
             : plan{"--type float --mib 32"};
}

const command gemv_command("gemv", "Matrix-vector products, and row and column sums", run_gemv,
                           add_bandwidth_options, bandwidth_plan);
const command stream_command("stream", "Element-wise statements and reductions", run_stream,
                             add_bandwidth_options, bandwidth_plan);

}  // namespace
}  // namespace bench
