#include <perch/dense/cholesky.hpp>
#include <perch/dense/general/eigen.hpp>
#include <perch/dense/general/exponential.hpp>
#include <perch/dense/lu.hpp>
#include <perch/dense/qr.hpp>
#include <perch/dense/svd.hpp>
#include <perch/dense/symmetric_eigen.hpp>
#include <perch/dense/triangular.hpp>

#include <complex>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "operands.hpp"

namespace perch::python {
namespace {

statement load_of(const array& x, dtype type) {
  statement work;
  work.add(input_of(cast_to(x.held(), type)));
  return work;
}

statement matrix_in(const array& a, dtype type) {
  if (a->shape.rank != 2) {
    fail<shape_error>({"expected a matrix, but the shape is ", a->shape.text()});
  }
  return load_of(a, type);
}

statement matrix_in(const array& a) { return matrix_in(a, solver_type(a->type)); }

statement sides_in(const array& b, dtype type) {
  if (b->shape.rank == 0) {
    fail<shape_error>({"the right side must be a vector or a matrix"});
  }
  return load_of(b, type);
}

array result_with(std::uint8_t rank, tensor fresh) {
  fresh.type.rank = rank;
  return array(stored(std::move(fresh)));
}

template <std::invocable Plan>
array run_procedure(device_context& place, const Plan& plan) {
  return array(stored(run_algorithm([&] {
    statement work;
    work.add(plan());
    return evaluate_new(work, &place, false);
  })));
}

/// \param method Takes the statements of the matrix and the right sides.
template <class Method>
array solve_system(const array& a, const array& b, const Method& method) {
  const dtype type = solver_type(promote(a->type, b->type));
  const statement system = matrix_in(a, type);
  const statement sides = sides_in(b, type);
  return run_procedure(*a->device(), [&] { return method(system, sides); });
}

array solve_triangle(const array& a, const array& b, bool lower, bool has_unit_diagonal) {
  const auto use = has_unit_diagonal ? dense::triangle_use::unit : dense::triangle_use::whole;
  const auto wanted = lower ? dense::triangles{.lower = use} : dense::triangles{.upper = use};
  return solve_system(a, b, [&](const statement& system, const statement& sides) {
    return dense::triangular_solution(system, sides, wanted);
  });
}

array least_squares_of(const array& a, const array& b, double cutoff) {
  return solve_system(a, b, [&](const statement& system, const statement& sides) {
    return dense::svd_solution(system, sides, cutoff);
  });
}

struct factorization {
  dtype type;
  device_context* place;
  std::function<procedure_call(const statement&)> solution;

  template <auto Factorize>
  static factorization of(const array& a) {
    const statement system = matrix_in(a);
    device_context* const place = a->device();
    const auto factors = run_algorithm([&] { return Factorize(system, *place); });
    return {solver_type(a->type), place,
            [factors](const statement& sides) { return dense::solution(factors, sides); }};
  }

  [[nodiscard]] array solve(const array& b) const {
    const statement sides = sides_in(b, type);
    return run_procedure(*place, [&] { return solution(sides); });
  }
};

/// The determinant, its sign and the logarithm of its size.
std::tuple<nb::object, nb::object, double> determinant_parts(const array& a) {
  const statement system = matrix_in(a);
  const dense::long_product found =
      run_algorithm([&] { return dense::determinant_of(system, "a determinant"); });
  const auto number = [&](dense::wide z) {
    return nb::steal(a->type.kind() == category::complex ? PyComplex_FromDoubles(z.real(), z.imag())
                                                         : PyFloat_FromDouble(z.real()));
  };
  const signed_logarithm<dense::wide> parts = found.logarithm<dense::wide>();
  return {number(found.value<dense::wide>()), number(parts.sign), parts.log_abs};
}

array cholesky_factor(const array& a) {
  const statement system = matrix_in(a);
  return result_with(2, run_algorithm([&] {
                       return lower_factor(*dense::cholesky_of(system, system.leftmost_device()));
                     }));
}

std::pair<array, array> qr_factors_of(const array& a, bool is_complete) {
  const statement system = matrix_in(a);
  auto [q, r] = run_algorithm([&] {
    const auto factors = dense::qr_of(system, system.leftmost_device());
    return std::pair(unitary_factor(*factors, is_complete), upper_factor(*factors));
  });
  return {result_with(2, std::move(q)), result_with(2, std::move(r))};
}

/// The values, and those of the two matrices that were made.
template <std::invocable<const statement&> Method>
nb::tuple decomposed(const array& a, const Method& method) {
  const statement system = matrix_in(a);
  dense::decomposition parts = run_algorithm([&] { return method(system); });
  const auto matrix_or_none = [](const tensor& part) {
    return part.data ? nb::cast(result_with(2, part)) : nb::none();
  };
  return nb::make_tuple(matrix_or_none(parts.left), result_with(1, parts.values),
                        matrix_or_none(parts.right));
}

nb::tuple general_eigen_of(const array& a, bool with_vectors) {
  namespace general = dense::general;
  const general::goal wanted = with_vectors ? general::goal::vectors : general::goal::values;
  const bool is_complex = a->type.kind() == category::complex;
  return decomposed(a, [&](const statement& system) {
    return is_complex ? general::decompose<std::complex<double>>(system, wanted, {})
                      : general::decompose<double>(system, wanted, {});
  });
}

}  // namespace

void bind_dense(nb::module_& core) {
  nb::class_<factorization>(core, "Factors").def("solve", &factorization::solve);
  core.def("lu_factor", factorization::of<dense::solvable_lu>);
  core.def("cho_factor", factorization::of<dense::cholesky_of>);
  core.def("solve",
           [](const array& a, const array& b) { return solve_system(a, b, dense::lu_solution); });
  core.def("solve_triangular", solve_triangle);
  core.def("lstsq", least_squares_of);
  core.def("determinant", determinant_parts);
  core.def("cholesky", cholesky_factor);
  core.def("qr", qr_factors_of);
  core.def("svd", [](const array& a, bool with_vectors) {
    return decomposed(a, [&](const statement& m) { return dense::svd_of(m, with_vectors); });
  });
  core.def("eigh", [](const array& a, bool with_vectors) {
    return decomposed(
        a, [&](const statement& m) { return dense::decompose_hermitian(m, with_vectors); });
  });
  core.def("eig", general_eigen_of);
  core.def("expm", [](const array& a) {
    const statement system = matrix_in(a);
    return run_procedure(*a->device(), [&] { return dense::general::exponential(system); });
  });
}

}  // namespace perch::python
