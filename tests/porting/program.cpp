// A program in ViennaCL's terms. Only its includes know which library it is built against.
#ifdef WITH_VIENNACL
#include <viennacl/compressed_compressed_matrix.hpp>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/coordinate_matrix.hpp>
#include <viennacl/ell_matrix.hpp>
#include <viennacl/fft.hpp>
#include <viennacl/hyb_matrix.hpp>
#include <viennacl/io/matrix_market.hpp>
#include <viennacl/linalg/amg.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/bisect.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/linalg/ichol.hpp>
#include <viennacl/linalg/ilu.hpp>
#include <viennacl/linalg/jacobi_precond.hpp>
#include <viennacl/linalg/lanczos.hpp>
#include <viennacl/linalg/lu.hpp>
#include <viennacl/linalg/maxmin.hpp>
#include <viennacl/linalg/nmf.hpp>
#include <viennacl/linalg/norm_1.hpp>
#include <viennacl/linalg/norm_frobenius.hpp>
#include <viennacl/linalg/norm_inf.hpp>
#include <viennacl/linalg/power_iter.hpp>
#include <viennacl/linalg/qr-method.hpp>
#include <viennacl/linalg/qr.hpp>
#include <viennacl/linalg/row_scaling.hpp>
#include <viennacl/linalg/sum.hpp>
#include <viennacl/linalg/tql2.hpp>
#include <viennacl/matrix_proxy.hpp>
#include <viennacl/sliced_ell_matrix.hpp>
#include <viennacl/tools/matrix_generation.hpp>
#include <viennacl/tools/random.hpp>
#include <viennacl/tools/timer.hpp>
#include <viennacl/vector_proxy.hpp>
#else
#include <perch/perch.hpp>
namespace viennacl = perch;
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

namespace {

namespace linalg = viennacl::linalg;
using dense_vector = viennacl::vector<double>;
using dense_matrix = viennacl::matrix<double>;
using sparse_matrix = viennacl::compressed_matrix<double>;
using host_rows = std::vector<std::vector<double>>;
using host_maps = std::vector<std::map<unsigned int, double>>;

void show_host(const char* label, const std::vector<double>& values) {
  std::cout << label;
  for (const double value : values) {
    std::cout << ' ' << value;
  }
  std::cout << '\n';
}

void show(const char* label, const dense_vector& x) {
  std::vector<double> values(x.size());
  viennacl::copy(x, values);
  show_host(label, values);
}

void show(const char* label, const dense_matrix& a) {
  host_rows rows(a.size1(), std::vector<double>(a.size2()));
  viennacl::copy(a, rows);
  for (const std::vector<double>& row : rows) {
    show_host(label, row);
  }
}

std::vector<double> waves(std::size_t size, double step) {
  std::vector<double> values(size);
  for (std::size_t i = 0; i < size; ++i) {
    values[i] = std::sin(step * static_cast<double>(i + 1));
  }
  return values;
}

dense_vector wave_vector(std::size_t size, double step) {
  const std::vector<double> values = waves(size, step);
  dense_vector x(size);
  viennacl::copy(values.begin(), values.end(), x.begin());
  return x;
}

/// With a large diagonal, so that it needs no pivoting.
dense_matrix wave_matrix(std::size_t size, double step) {
  host_rows rows;
  for (std::size_t i = 0; i < size; ++i) {
    rows.push_back(waves(size, step + static_cast<double>(i)));
    rows[i][i] += 5;
  }
  dense_matrix a;
  viennacl::copy(rows, a);
  return a;
}

/// Diffusion on a square grid, with a drift that makes it unsymmetric.
host_maps diffusion(unsigned side, double drift) {
  host_maps rows(std::size_t{side} * side);
  for (unsigned i = 0; i < side * side; ++i) {
    rows[i][i] = i == 3 ? 12 : 4.5;
    if (i % side > 0) {
      rows[i][i - 1] = -1 - drift;
      rows[i - 1][i] = -1 + drift;
    }
    if (i >= side) {
      rows[i][i - side] = rows[i - side][i] = -1;
    }
  }
  return rows;
}

void vectors() {
  const viennacl::context place(viennacl::MAIN_MEMORY);
  dense_vector x = wave_vector(8, 0.7);
  dense_vector y(8, viennacl::traits::context(x));
  const std::vector<float> narrow{1, 2, 3, 4, 5, 6, 7, 8};
  viennacl::copy(narrow, y);
  const viennacl::scalar<double> s = linalg::inner_prod(x, y);
  dense_vector z = viennacl::scalar_vector<double>(8, 0.5, place);
  z += s * x - y / 3.0;
  z[1] = 4;
  z(2) += z(3);
  show("sum", z);
  z = linalg::element_div(linalg::element_exp(x), linalg::element_prod(y, y));
  show("elementwise", z);
  show_host("reductions",
            {s, linalg::norm_1(x), linalg::norm_2(x), linalg::norm_inf(x), linalg::min(x),
             linalg::sum(x), static_cast<double>(linalg::index_norm_inf(x))});

  viennacl::vector_range<dense_vector> front(x, viennacl::range(0, 4));
  const viennacl::vector_slice<dense_vector> odd(y, viennacl::slice(1, 2, 4));
  front = odd;
  viennacl::project(y, viennacl::range(4, 8)) = front;
  linalg::plane_rotation(x, y, 0.6, 0.8);
  viennacl::fast_swap(x, y);
  x.resize(9);
  std::vector<double> host(9);
  viennacl::fast_copy(x.begin(), x.end(), host.begin());
  viennacl::fast_copy(host.begin(), host.begin() + 3, y.begin() + 5);
  viennacl::switch_memory_context(y, place);
  viennacl::backend::finish();
  show_host("views", host);
  show("copies", y);

  std::ostringstream text;
  text << dense_vector(viennacl::unit_vector<double>(3, 1));
  std::cout << text.str() << " 0\n";
}

void matrices() {
  dense_matrix a = wave_matrix(5, 0.3);
  const dense_matrix b = wave_matrix(5, 1.1);
  const dense_vector x = wave_vector(5, 0.4);
  dense_matrix c = viennacl::identity_matrix<double>(5);
  c += 2.0 * linalg::prod(viennacl::trans(a), b);
  c += linalg::outer_prod(x, x);
  c(1, 3) = 7;
  viennacl::matrix_range<dense_matrix> corner(c, viennacl::range(0, 2), viennacl::range(3, 5));
  corner = viennacl::project(a, viennacl::slice(0, 2, 2), viennacl::slice(1, 3, 2));
  viennacl::matrix_slice<dense_matrix> lattice(c, viennacl::slice(2, 2, 2),
                                               viennacl::slice(0, 2, 2));
  lattice = corner;
  const viennacl::matrix_base<double>& base = c;
  show_host("base", {static_cast<double>(base.size1()), base.internal_size1() >= 5 ? 1.0 : 0.0});
  show("matrix", c);
  show("times", dense_vector(linalg::prod(a, x)));
  show("row", dense_vector(viennacl::row(c, 1)));
  show("diagonal", dense_vector(viennacl::diag(c, -1)));
  show_host("frobenius", {linalg::norm_frobenius(c)});

  std::vector<double> padded(c.internal_size());
  viennacl::fast_copy(c, padded.data());
  padded[2 * c.internal_size2() + 1] = 9;
  viennacl::fast_copy(padded.data(), padded.data() + padded.size(), c);
  show_host("padded", {c(2, 1), c(4, 4)});

  show("upper", dense_vector(linalg::solve(a, x, linalg::upper_tag())));
  dense_vector solution = x;
  linalg::lu_factorize(a);
  linalg::lu_substitute(a, solution);
  show("lu", solution);
}

template <class Matrix>
void sparse_product(const char* label) {
  Matrix a;
  viennacl::copy(diffusion(3, 0.25), a);
  show(label, dense_vector(linalg::prod(a, wave_vector(9, 0.9))));
}

void sparse_matrices() {
  sparse_product<sparse_matrix>("compressed");
  sparse_product<viennacl::coordinate_matrix<double>>("coordinate");
  sparse_product<viennacl::sliced_ell_matrix<double>>("sliced_ell");
  sparse_product<viennacl::ell_matrix<double>>("ell");
  sparse_product<viennacl::hyb_matrix<double>>("hyb");
  sparse_product<viennacl::compressed_compressed_matrix<double>>("twice_compressed");

  const char* const path = "ported.mtx";
  host_maps rows;
  viennacl::io::write_matrix_market_file(diffusion(3, 0.25), path);
  if (viennacl::io::read_matrix_market_file(rows, path) != 0) {
    sparse_matrix a(9, 9);
    viennacl::copy(rows, a);
    a(0, 8) = 2;
    host_maps back(9);
    viennacl::copy(a, back);
    show_host("file", {back[0][8], back[4][3], static_cast<double>(a.nnz())});
  }
  std::remove(path);
}

/// A matrix that exists only as its product.
class doubling {
 public:
  static void apply(const viennacl::vector_base<double>& x, viennacl::vector_base<double>& y) {
    y = 2.0 * x;
  }
  [[nodiscard]] static std::size_t size1() { return 36; }
};

void solvers() {
  sparse_matrix a;
  sparse_matrix drifting;
  viennacl::copy(diffusion(6, 0), a);
  viennacl::copy(diffusion(6, 0.25), drifting);
  const dense_vector b = wave_vector(36, 0.2);
  const linalg::cg_tag cg(1e-12, 200);
  const linalg::bicgstab_tag bicgstab(1e-12, 200);

  show("cg", dense_vector(linalg::solve(a, b, cg)));
  show_host("converged", {cg.iters() > 5 && cg.error() <= cg.tolerance() ? 1.0 : 0.0});
  const linalg::jacobi_precond<sparse_matrix> jacobi(a, linalg::jacobi_tag());
  show("jacobi", dense_vector(linalg::solve(a, b, cg, jacobi)));
  const linalg::ichol0_tag no_fill;
  const linalg::ichol0_precond<sparse_matrix> cholesky(a, no_fill);
  show("ichol0", dense_vector(linalg::solve(a, b, cg, cholesky)));
  linalg::amg_tag multigrid;
  multigrid.set_coarsening_method(linalg::AMG_COARSENING_METHOD_MIS2_AGGREGATION);
  multigrid.set_interpolation_method(linalg::AMG_INTERPOLATION_METHOD_AGGREGATION);
  multigrid.set_strong_connection_threshold(0.2);
  multigrid.set_jacobi_weight(0.67);
  multigrid.set_presmooth_steps(1);
  multigrid.set_postsmooth_steps(1);
  multigrid.set_coarse_levels(0);
  multigrid.set_coarsening_cutoff(50);
  multigrid.set_setup_context(viennacl::traits::context(b));
  multigrid.set_target_context(viennacl::traits::context(b));
  linalg::amg_precond<sparse_matrix> amg(a, multigrid);
  amg.setup();
  show("amg", dense_vector(linalg::solve(a, b, cg, amg)));

  const linalg::ilu0_tag levels(true);
  const linalg::ilu0_precond<sparse_matrix> ilu0(drifting, levels);
  dense_vector applied = b;
  ilu0.apply(applied);
  show("ilu0", applied);
  linalg::ilut_tag dropping;
  dropping.set_entries_per_row(10);
  dropping.set_drop_tolerance(1e-3);
  const linalg::ilut_precond<sparse_matrix> ilut(drifting, dropping);
  show("ilut", dense_vector(linalg::solve(drifting, b, bicgstab, ilut)));
  const linalg::row_scaling<sparse_matrix> scaling(drifting, linalg::row_scaling_tag(1));
  show("scaling", dense_vector(linalg::solve(drifting, b, bicgstab, scaling)));
  show("gmres", dense_vector(linalg::solve(drifting, b, linalg::gmres_tag(1e-12, 200, 15))));

  linalg::cg_solver<dense_vector> from_guess(cg);
  from_guess.set_initial_guess(b);
  show("guess", from_guess(a, b));
  show("bicgstab_solver", linalg::bicgstab_solver<dense_vector>(bicgstab)(drifting, b, ilut));
  show("gmres_solver",
       linalg::gmres_solver<dense_vector>(linalg::gmres_tag(1e-12, 200, 15))(drifting, b));
  show("matrix_free", dense_vector(linalg::solve(doubling(), b, cg)));
  show_host("eigenvalue", {linalg::eig(a, linalg::power_iter_tag(1e-13))});
}

void tools() {
  viennacl::tools::timer watch;
  watch.start();
  const viennacl::tools::uniform_random_numbers<double> uniform;
  const double drawn = uniform();
  show_host("tools", {drawn >= 0 && drawn <= 1 ? 1.0 : 0.0, watch.get() >= 0 ? 1.0 : 0.0});

  static_assert(std::is_same_v<viennacl::result_of::cpu_value_type<dense_vector>::type, double>);
  static_assert(std::is_same_v<viennacl::result_of::value_type<std::vector<float>>::type, float>);
  dense_vector x = wave_vector(8, 0.7);
  dense_vector y = wave_vector(8, 0.2);
  viennacl::entry_proxy<double> entry = x[2];
  entry += 3;
  viennacl::swap(x, y);
  viennacl::scalar<double> first = linalg::sum(x);
  viennacl::scalar<double> second = linalg::sum(y);
  linalg::swap(first, second);
  show_host("swapped", {first, second});
  const viennacl::vector_tuple<double> both(x, y);
  show("tuple", dense_vector(linalg::inner_prod(y, both)));
  viennacl::traits::resize(x, 5);
  show_host("traits", {static_cast<double>(viennacl::traits::size(x))});

  std::vector<double> own = waves(8, 0.1);
  {
    dense_vector wrapped(own.data(), viennacl::MAIN_MEMORY, own.size());
    wrapped = y;
  }
  show_host("wrapped", own);

  host_maps rows(2);
  viennacl::tools::sparse_matrix_adapter<double> adapter(rows, 2, 8);
  adapter(0, 7) = 2;
  adapter(1, 1) = 3;
  sparse_matrix wide;
  viennacl::copy(adapter, wide);
  show("adapter", dense_vector(linalg::prod(wide, y)));
  sparse_matrix laplacian;
  viennacl::tools::generate_fdm_laplace(laplacian, 4, 2);
  show("laplacian", dense_vector(linalg::prod(laplacian, y)));
}

/// The libraries may differ in the signs of vectors and in the order of values.
void show_sorted(const char* label, std::vector<double> values) {
  std::sort(values.begin(), values.end());
  show_host(label, values);
}

void decompositions() {
  dense_matrix a = wave_matrix(5, 0.3);
  dense_matrix q(5, 5);
  dense_matrix r(5, 5);
  dense_vector b = wave_vector(5, 0.4);
  const std::vector<double> betas = linalg::inplace_qr(a);
  linalg::recoverQ(a, betas, q, r);
  show("qr", dense_matrix(linalg::prod(q, r)));
  linalg::inplace_qr_apply_trans_Q(a, betas, b);
  linalg::inplace_solve(a, b, linalg::upper_tag());
  show("qr_solution", b);

  dense_matrix symmetric = linalg::prod(viennacl::trans(r), r);
  std::vector<double> values(5);
  linalg::qr_method_sym(symmetric, q, values);
  show_sorted("qr_method_sym", values);

  dense_matrix general = wave_matrix(5, 0.3);
  std::vector<double> imaginary(5);
  linalg::qr_method_nsm(general, q, values, imaginary);
  show_sorted("nsm_real", values);
  show_sorted("nsm_imaginary", imaginary);

  std::vector<double> diagonal = waves(5, 0.9);
  std::vector<double> beside{0, 1, 2, 1, 3};
  std::vector<double> rough = linalg::bisect(diagonal, beside);
  for (double& value : rough) {
    value = std::round(1e3 * value);  // ViennaCL bisects only to about 1e-6.
  }
  show_sorted("bisect", rough);
  q = viennacl::identity_matrix<double>(5);
  linalg::tql2(q, diagonal, beside);
  show_sorted("tql2", diagonal);

  dense_matrix v;
  dense_matrix w;
  dense_matrix h;
  viennacl::copy(host_rows{{1, 2, 3}, {4, 5, 7}, {2, 1, 1}}, v);
  viennacl::copy(host_rows{{1, 2}, {3, 1}, {1, 1}}, w);
  viennacl::copy(host_rows{{1, 2, 1}, {2, 1, 3}}, h);
  linalg::nmf_config config;
  config.max_iterations(5);
  linalg::nmf(v, w, h, config);
  show("nmf_w", w);
  show("nmf_h", h);
}

void transforms() {
  dense_vector x = wave_vector(16, 0.7);
  dense_vector y = wave_vector(16, 0.2);
  dense_vector z(16);
  linalg::convolve(x, y, z);
  show("convolve", z);
  viennacl::fft(x, z);
  show("fft", z);
  viennacl::inplace_ifft(z);
  show("ifft", z);
}

}  // namespace

int main() {
  std::cout.precision(15);
  vectors();
  matrices();
  sparse_matrices();
  solvers();
  tools();
  decompositions();
  transforms();
}
