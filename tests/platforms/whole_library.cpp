// The one unit that is compiled for every platform: all of the library's bodies, and a use of each
// module's templates. On Windows it comes after <windows.h>, with the macros that MSVC's has.
#ifdef _WIN32
#include <windows.h>
// These need the above. With them, every call that Perch declares is compared with the system's.
#include <sddl.h>
#include <shellapi.h>
#ifndef min
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#endif
#define small char
#endif

#include <perch/perch.hpp>

#if defined(_WIN32) && !(defined(min) && defined(max) && defined(near) && defined(small))
#error "Perch has taken away macros of <windows.h>"
#endif
#undef min
#undef max

#include <perch/backend/os/tools.hpp>

// Where long double is double, these integers lie just beside a tie of bfloat16.
static_assert(perch::bfloat16(0x4040'0000'0000'0001LL) == 0x1.02p62F);
static_assert(perch::bfloat16(-0x40bf'ffff'ffff'ffffLL) == -0x1.02p62F);
static_assert(perch::bfloat16(0x8080'0000'0000'0000ULL) == 0x1p63F);

#ifndef __cpp_lib_jthread
struct own_token {
  [[nodiscard]] bool stop_requested() const { return true; }
};
const perch::stream_options stopped{.stop = own_token()};
#endif

double use_every_module(const std::string& path) {
  perch::compressed_matrix<double> sparse;
  perch::matrix<double> dense;
  perch::vector<std::int64_t> integers;
  perch::io::read_matrix_market_file(sparse, path);
  perch::io::write_matrix_market_file(sparse, path);
  perch::io::read_matrix_market_file(integers, path);
  perch::io::read_npy_file(dense, path);
  perch::io::write_npy_file(dense, path);

  perch::vector<double> x = prod(dense, perch::iota<double>(dense.size2())) + 1;
  x = solve(dense, x);
  x = solve(sparse, x, perch::cg_tag());
  x = sort(x);
  const perch::vector<std::complex<double>> spectrum = rfft(x);
  transform_chunks(perch::row_source<float>::file(path, 2), perch::row_sink<float>::file(path, 2),
                   [](const auto& in, const auto& out) { out = 2 * in; });
  return norm_2(spectrum);
}
