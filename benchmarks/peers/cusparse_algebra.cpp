#include <cusparse.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "peers/cuda.hpp"
#include "peers/sparse_algebra.hpp"

namespace bench {
namespace {

void succeed(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
  }
}

/// From CUDA's pool, as Perch's memory is from its own.
template <class T>
std::shared_ptr<T> pooled(std::size_t size) {
  void* memory = nullptr;
  require(cudaMallocAsync(&memory, size * sizeof(T) + 1, nullptr));
  return {static_cast<T*>(memory), [](T* old) { cudaFreeAsync(old, nullptr); }};
}

struct cuda_rows {
  int size = 0;
  int nnz = 0;
  std::shared_ptr<int> starts;
  std::shared_ptr<int> columns;
  std::shared_ptr<double> values;

  static cuda_rows uploaded(const perch::csr_arrays<double>& a) {
    return {static_cast<int>(a.rows), static_cast<int>(a.nnz()),
            allocate(a.rows + 1, reinterpret_cast<const int*>(a.row_starts.data())),
            allocate(a.nnz(), reinterpret_cast<const int*>(a.columns.data())),
            allocate(a.nnz(), a.values.data())};
  }

  void make_room(int entries) {
    nnz = entries;
    columns = pooled<int>(static_cast<std::size_t>(entries));
    values = pooled<double>(static_cast<std::size_t>(entries));
  }

  [[nodiscard]] std::shared_ptr<cusparseSpMatDescr> described() const {
    cusparseSpMatDescr_t made = nullptr;
    succeed(cusparseCreateCsr(&made, size, size, nnz, starts.get(), columns.get(), values.get(),
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                              CUDA_R_64F));
    return {made, cusparseDestroySpMat};
  }
};

class cusparse_operands {
 public:
  explicit cusparse_operands(const algebra_problem& posed)
      : a_(cuda_rows::uploaded(posed.left)), b_(cuda_rows::uploaded(posed.right)) {
    int card = 0;
    std::uint64_t keep_all = UINT64_MAX;
    require(cudaGetDevice(&card));
    require(cudaDeviceGetDefaultMemPool(&pool_, card));
    require(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all));
    succeed(cusparseCreate(&handle_));
    succeed(cusparseCreateMatDescr(&general_));
  }

  cusparse_operands(const cusparse_operands&) = delete;
  cusparse_operands& operator=(const cusparse_operands&) = delete;

  ~cusparse_operands() {
    c_ = {};
    cudaDeviceSynchronize();
    cudaMemPoolTrimTo(pool_, 0);
    cusparseDestroyMatDescr(general_);
    cusparseDestroy(handle_);
  }

  void add() {
    begin_result();
    const auto call = [&](auto function, auto last) {
      const double one = 1;
      const double half = 0.5;
      succeed(function(handle_, a_.size, a_.size, &one, general_, a_.nnz, a_.values.get(),
                       a_.starts.get(), a_.columns.get(), &half, general_, b_.nnz, b_.values.get(),
                       b_.starts.get(), b_.columns.get(), general_, c_.values.get(),
                       c_.starts.get(), c_.columns.get(), last));
    };
    std::size_t bytes = 0;
    call(cusparseDcsrgeam2_bufferSizeExt, &bytes);
    const std::shared_ptr<char> room = pooled<char>(bytes);
    int entries = 0;
    succeed(cusparseXcsrgeam2Nnz(handle_, a_.size, a_.size, general_, a_.nnz, a_.starts.get(),
                                 a_.columns.get(), general_, b_.nnz, b_.starts.get(),
                                 b_.columns.get(), general_, c_.starts.get(), &entries,
                                 room.get()));
    c_.make_room(entries);
    call(cusparseDcsrgeam2, room.get());
  }

  void multiply() {
    begin_result();
    const auto a = a_.described();
    const auto b = b_.described();
    const auto c = c_.described();
    cusparseSpGEMMDescr_t plan = nullptr;
    succeed(cusparseSpGEMM_createDescr(&plan));
    const std::shared_ptr<cusparseSpGEMMDescr> owned(plan, cusparseSpGEMM_destroyDescr);
    const auto call = [&](auto function, auto... last) {
      const double one = 1;
      const double zero = 0;
      succeed(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,
                       &one, a.get(), b.get(), &zero, c.get(), CUDA_R_64F, CUSPARSE_SPGEMM_DEFAULT,
                       plan, last...));
    };
    const auto with_room = [&](auto function) {
      std::size_t bytes = 0;
      call(function, &bytes, nullptr);
      std::shared_ptr<char> room = pooled<char>(bytes);
      call(function, &bytes, room.get());
      return room;
    };
    const std::shared_ptr<char> first_room = with_room(cusparseSpGEMM_workEstimation);
    const std::shared_ptr<char> second_room = with_room(cusparseSpGEMM_compute);
    std::int64_t extent = 0;
    std::int64_t entries = 0;
    succeed(cusparseSpMatGetSize(c.get(), &extent, &extent, &entries));
    c_.make_room(static_cast<int>(entries));
    succeed(cusparseCsrSetPointers(c.get(), c_.starts.get(), c_.columns.get(), c_.values.get()));
    call(cusparseSpGEMM_copy);
  }

  [[nodiscard]] perch::csr_arrays<double> result() const {
    const auto size = static_cast<std::size_t>(c_.size);
    const auto nnz = static_cast<std::size_t>(c_.nnz);
    perch::csr_arrays<double> host{size, size, std::vector<std::uint32_t>(size + 1),
                                   std::vector<std::uint32_t>(nnz), std::vector<double>(nnz)};
    const auto fetch = [](auto& to, const auto& from) {
      require(cudaMemcpy(to.data(), from.get(), to.size() * sizeof to[0], cudaMemcpyDeviceToHost));
    };
    fetch(host.row_starts, c_.starts);
    fetch(host.columns, c_.columns);
    fetch(host.values, c_.values);
    return host;
  }

 private:
  void begin_result() {
    c_ = {};
    c_.size = a_.size;
    c_.starts = pooled<int>(static_cast<std::size_t>(a_.size) + 1);
  }

  cuda_rows a_;
  cuda_rows b_;
  cuda_rows c_;
  cudaMemPool_t pool_ = nullptr;
  cusparseHandle_t handle_ = nullptr;
  cusparseMatDescr_t general_ = nullptr;
};

}  // namespace

std::vector<algebra_peer> cusparse_algebra(const hardware& place, const algebra_problem& posed) {
  if (!select_card(place.device)) {
    return {};
  }
  const auto held = std::make_shared<cusparse_operands>(posed);
  const auto run = [held, kind = posed.kind] {
    kind == algebra_task::sum ? held->add() : held->multiply();
  };
  try {
    run();
  } catch (const std::runtime_error& refusal) {
    std::printf("\ncuSPARSE is left out: %s\n", refusal.what());
    return {};
  }
  // A step that prepares has each run timed alone, as Perch's are.
  return {{{"cuSPARSE", run, [] { require(cudaDeviceSynchronize()); }, [] {}},
           [held] { return held->result(); }}};
}

}  // namespace bench
