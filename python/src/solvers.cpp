#include <perch/solvers/krylov/lsqr.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/multigrid/amg.hpp>
#include <perch/solvers/preconditioners/ilu.hpp>
#include <perch/solvers/preconditioners/scaling.hpp>

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "operands.hpp"
#include "sparse.hpp"

namespace perch::python {
namespace {

using iterative::any_expression;
using iterative::any_operator;
using iterative::any_preconditioner;
using iterative::any_vector;

/// A typed object, together with the run-time interface that refers to it.
template <class Interface, class Adapter, class Object>
std::shared_ptr<const Interface> behind_interface(Object object) {
  struct both {
    explicit both(Object given) : kept(std::move(given)) {}
    Object kept;
    Adapter adapter{kept};
  };
  const auto made = std::make_shared<const both>(std::move(object));
  return {made, &made->adapter};
}

template <class T, class Matrix>
auto as_operator(Matrix a) {
  return behind_interface<any_operator, iterative::operator_of<Matrix, vector<T>>>(std::move(a));
}

template <class T, class M>
auto as_preconditioner(M m) {
  return behind_interface<any_preconditioner, iterative::preconditioner_of<M, vector<T>>>(
      std::move(m));
}

any_vector solver_vector(const tensor& elements) {
  return with_solver_type(elements.type.element,
                          [&]<class T>() { return any_vector::owning(as_vector<T>(elements)); });
}

/// Calls Python with a copy of a solver's vector, which the user is free to keep. It has no GIL.
/// \param y Gets the result, unless it is null.
void call_back(nb::handle function, const any_vector& x, any_vector* y) {
  const tensor argument = iterative::evaluated(x).elements();
  tensor result({});
  with_gil([&] {
    const nb::object returned = function(array(stored(argument)));
    if (y != nullptr) {
      result = input_of(value_from(returned, &x.device(), dtype{x.type()}));
    }
  });
  if (y != nullptr) {
    *y = any_expression(result);
  }
}

class python_operator final : public any_operator {
 public:
  explicit python_operator(nb::handle function) : function_(function) {}

  std::optional<any_expression> multiply(const any_vector& x, any_vector& y) const override {
    call_back(function_, x, &y);
    return std::nullopt;
  }

 private:
  nb::handle function_;
};

class python_preconditioner final : public any_preconditioner {
 public:
  explicit python_preconditioner(nb::handle function) : function_(function) {}

  void apply(any_vector& x) const override { call_back(function_, x, &x); }
  void apply(const any_vector& x, any_vector& y) const override { call_back(function_, x, &y); }

 private:
  nb::handle function_;
};

/// One of Perch's own.
struct preconditioner {
  dtype type;
  std::size_t size;
  std::shared_ptr<const any_preconditioner> steps;

  void require_fit(const value& x) const {
    if (x.type != type) {
      raise(PyExc_TypeError, {"the preconditioner is for ", type.name(), ", not ", x.type.name()});
    }
    if (x.shape != extents{1, size}) {
      fail<shape_error>({"the preconditioner is for ", size, " rows, not ", x.shape.text()});
    }
  }

  [[nodiscard]] array apply(const array& x) const {
    const value_ptr result = computed_on(cast_to(x.held(), type), x->device());
    require_fit(*result);
    const tensor& elements = result->elements();
    run_algorithm([&] {
      any_vector changed = solver_vector(elements);
      steps->apply(changed);
    });
    return array(result);
  }
};

/// \param build Takes a typed sparse matrix, and gives a preconditioner for it.
template <class Build>
preconditioner built_for(const pattern& of, const array& entries, const Build& build) {
  require_square(of.rows->rows, of.rows->cols, "a preconditioner");
  const sparse_input a(of, entries.held());
  return {entries->type, of.rows->rows, run_algorithm([&] {
            return with_solver_type(a.entries.type.element, [&]<class T>() {
              return as_preconditioner<T>(build(a.typed<T>()));
            });
          })};
}

/// \param a An array, a pattern with its entries, or a function. The caller keeps it alive.
std::shared_ptr<const any_operator> operator_from(nb::handle a, dtype type, std::size_t rows,
                                                  std::size_t cols) {
  const auto require_shape = [&](const extents& shape) {
    if (shape != extents{2, rows, cols}) {
      fail<shape_error>({"the matrix has the shape ", shape.text(), ", but the vectors need ",
                         extents{2, rows, cols}.text()});
    }
  };
  if (const array* const known = as_array(a)) {
    require_shape((*known)->shape);
    const tensor elements = input_of(cast_to(known->held(), type));
    return with_solver_type(type.element, [&]<class T>() {
      return as_operator<T>(as_expression<T, 2>(leaf_tree(elements)));
    });
  }
  if (nb::isinstance<nb::tuple>(a)) {
    const sparse_input matrix(nb::cast<pattern>(a[0]), value_from(a[1], nullptr, type));
    require_shape({2, matrix.rows->rows, matrix.rows->cols});
    return with_solver_type(type.element,
                            [&]<class T>() { return as_operator<T>(matrix.typed<T>()); });
  }
  return std::make_shared<const python_operator>(a);
}

/// \param m None, one of Perch's own, or a function. The caller keeps it alive.
std::shared_ptr<const any_preconditioner> preconditioner_from(nb::handle m, const value& x) {
  if (m.is_none()) {
    return with_solver_type(x.type.element,
                            []<class T>() { return as_preconditioner<T>(no_precond()); });
  }
  if (nb::isinstance<preconditioner>(m)) {
    const auto& own = nb::cast<const preconditioner&>(m);
    own.require_fit(x);
    return own.steps;
  }
  return std::make_shared<const python_preconditioner>(m);
}

/// The vectors of a solve, as copies on the device of the guess.
struct system_vectors {
  system_vectors(const array& right, const array& guess)
      : x(computed_on(guess.held(), guess->device())),
        b(computed_on(cast_to(right.held(), x->type), x->device())) {
    if (x->shape.rank != 1 || b->shape.rank != 1) {
      fail<shape_error>({"the right side and the guess must be vectors"});
    }
  }

  value_ptr x;
  value_ptr b;
};

using solve_result = std::pair<array, std::tuple<const char*, std::size_t, double>>;

solve_result result_from(const value_ptr& x, const solve_report& report) {
  return {array(x), std::tuple(to_string(report.status), report.iterations, report.residual)};
}

struct stopping_rule {
  double rtol;
  double atol;
  std::size_t most_iterations;

  template <class Tag, class... Options>
  [[nodiscard]] Tag tag(Options... options) const {
    Tag made(rtol, most_iterations, options...);
    made.abs_tolerance(atol);
    return made;
  }
};

solve_report run_named(const std::string& method, const stopping_rule& rule, std::size_t restart,
                       const iterative::problem& posed) {
  if (method == "cg") {
    return run_method(rule.tag<cg_tag>(), posed);
  }
  if (method == "minres") {
    return run_method(rule.tag<minres_tag>(), posed);
  }
  return method == "bicgstab" ? run_method(rule.tag<bicgstab_tag>(), posed)
                              : run_method(rule.tag<gmres_tag>(restart), posed);
}

solve_result iterate(const std::string& method, nb::handle a, const array& right,
                     const array& guess, bool is_zero, double rtol, double atol,
                     std::size_t most_iterations, std::size_t restart, nb::handle m,
                     nb::handle callback) {
  const system_vectors given(right, guess);
  const std::size_t size = given.b->shape.rows;
  const auto matrix = operator_from(a, given.x->type, size, size);
  if (given.x->shape != given.b->shape) {
    fail<shape_error>({"the guess has the shape ", given.x->shape.text(), ", but the right side ",
                       given.b->shape.text()});
  }
  const auto steps = preconditioner_from(m, *given.x);
  const any_vector b = solver_vector(given.b->elements());
  any_vector x = solver_vector(given.x->elements());
  monitor_function monitor;
  if (!callback.is_none()) {
    monitor = [&](std::size_t /*iterations*/, double /*residual*/) {
      call_back(callback, x, nullptr);
      return false;
    };
  }
  const auto start = is_zero ? iterative::starting_point::zero : iterative::starting_point::guess;
  return result_from(given.x, run_algorithm([&] {
                       return run_named(method, {rtol, atol, most_iterations}, restart,
                                        {*matrix, *steps, b, x, start, monitor});
                     }));
}

solve_result fit_least_squares(nb::handle a, nb::handle adjoint, const array& right,
                               const array& guess, double rtol, std::size_t most_iterations,
                               double damping) {
  const system_vectors given(right, guess);
  const std::size_t rows = given.b->shape.rows;
  const std::size_t cols = given.x->shape.rows;
  const auto forward = operator_from(a, given.x->type, rows, cols);
  const auto backward = operator_from(adjoint, given.x->type, cols, rows);
  const any_vector b = solver_vector(given.b->elements());
  any_vector x = solver_vector(given.x->elements());
  return result_from(given.x, run_algorithm([&] {
                       return run_lsqr(lsqr_tag(rtol, most_iterations, damping), *forward,
                                       *backward, b, x, {});
                     }));
}

}  // namespace

void bind_solvers(nb::module_& core) {
  nb::class_<preconditioner>(core, "PreconditionerSteps").def("apply", &preconditioner::apply);
  core.def("jacobi", [](const pattern& of, const array& entries) {
    return built_for(of, entries, [](const auto& a) { return jacobi_precond(a); });
  });
  core.def("ilu0", [](const pattern& of, const array& entries) {
    return built_for(of, entries, [](const auto& a) { return ilu0_precond(a); });
  });
  core.def("ichol0", [](const pattern& of, const array& entries) {
    return built_for(of, entries, [](const auto& a) { return ichol0_precond(a); });
  });
  core.def("ilut", [](const pattern& of, const array& entries, std::size_t kept, double dropped) {
    const ilut_tag tag(kept, dropped);
    return built_for(of, entries, [&](const auto& a) { return ilut_precond(a, tag); });
  });
  core.def("amg", [](const pattern& of, const array& entries, std::size_t block_size) {
    amg_tag tag;
    tag.set_block_size(block_size);
    return built_for(of, entries, [&](const auto& a) { return amg_precond(a, tag); });
  });
  core.def("iterate", iterate, "method"_a, "a"_a, "b"_a, "guess"_a, "is_zero"_a, "rtol"_a, "atol"_a,
           "maxiter"_a, "restart"_a, "m"_a.none(), "callback"_a.none());
  core.def("lsqr", fit_least_squares);
}

}  // namespace perch::python
