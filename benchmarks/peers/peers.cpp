#include "peers/peers.hpp"

#include <utility>

namespace bench {

std::vector<solver> peer_solvers(const hardware& place, const any_problem& posed) {
  using peer = std::optional<solver> (*)(const hardware&, const any_problem&);
  const std::vector<peer> installed{
#ifdef PERCH_WITH_CUBLAS
      cublas_solver,
#endif
#ifdef PERCH_WITH_OPENBLAS
      openblas_solver,
#endif
#ifdef PERCH_WITH_CLBLAST
      clblast_solver,
#endif
#ifdef PERCH_WITH_VIENNACL
      viennacl_solver,
#endif
  };
  std::vector<solver> able;
  for (const peer offer : installed) {
    if (std::optional<solver> offered = offer(place, posed)) {
      able.push_back(std::move(*offered));
    }
  }
  return able;
}

}  // namespace bench
