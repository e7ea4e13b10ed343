// Devices, memory, partitions, streams, other libraries' types, and ViennaCL's names.
#include <perch/device.hpp>
#include <perch/eigen.hpp>
#include <perch/host_memory.hpp>
#include <perch/lend.hpp>
#include <perch/multi_device.hpp>
#include <perch/perch.hpp>
#include <perch/porting.hpp>
#include <perch/ublas.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <boost/numeric/ublas/vector.hpp>

#include <algorithm>
#include <cstdio>
#include <span>
#include <stop_token>
#include <thread>

#include "expect.hpp"

namespace viennacl = perch;
using perch::device;
using perch::matrix;
using perch::vector;

void migration(device first, device last) {
  EXPECT(!first.name().empty() && first.supports_double() && (first.is_gpu() || !last.is_gpu()));
  vector<float> x(2, first);
  vector<float> y(2, last);
  perch::copy(floats{1, 2}, x);
  const perch::device_stats before = last.stats();
  bool arrived = false;
  const perch::completion done = x.prefetch(last).then([&] { arrived = true; });
  done.wait();
  EXPECT(done.ready() && arrived && x.resident_on(last) && x.device() == first);
  std::thread([&] { y = x + x; }).join();
  y = on(first, x + y);
  x.migrate(last);
  EXPECT(values(y) == floats{3, 6} && y.device() == last && x.device() == last);

  last.finish();
  const perch::device_stats after = last.stats();
  EXPECT(after.kernel_launches > before.kernel_launches && after.programs_built > 0);
  EXPECT(after.allocations > 0 && after.bytes_in_use > 0 && after.migrations >= before.migrations);
  EXPECT(after.bytes_uploaded + after.bytes_downloaded + after.bytes_migrated > 0);

  const std::size_t budget = last.memory_budget();
  last.trim_memory();
  last.set_memory_budget(1 << 20);
  EXPECT(throws<perch::out_of_memory>([&] { vector<float>(1 << 20, last); }));
  last.set_memory_budget(budget);
  EXPECT(perch::open_in_shared_context({last}).at(0).name() == last.name());
}

void host_memory(device place) {
  std::vector<float, perch::pinned_allocator<float>> pinned(2, 5, place);
  vector<float> x(2, place);
  async_copy(pinned, x).wait();
  auto elements = map_write(x);
  elements[0] = 1;
  elements.unmap();
  async_copy(x, pinned).wait();
  EXPECT(pinned[0] == 1 && map_read(x)[1] == 5);

  floats own{1, 2};
  {
    auto wrapped = vector<float>::wrap(own, place);
    wrapped = x + wrapped;
  }
  EXPECT(own == floats{2, 7} && matrix<float>::wrap(own, 1, 2, place)(0, 1) == 7);
}

void own_buffers(device place) {
  const cl::Context context = place.context();
  const cl::CommandQueue queue(context, place.queue().getInfo<CL_QUEUE_DEVICE>());
  floats host{1, 2};
  const cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR, 8, host.data());
  auto x = vector<float>::wrap(buffer, 2, device::adopt(queue));
  perch::lent_buffer out = lend_write(x);
  out.queue().enqueueWriteBuffer(out.buffer(), CL_TRUE, 0, 4, &host[1]);
  out.give_back();
  const perch::lent_buffer in = lend_read(x);
  in.queue().enqueueReadBuffer(in.buffer(), CL_TRUE, 0, 8, host.data());
  EXPECT(host == floats{2, 2});
}

void partitions(device first, device last) {
  const perch::partition shares({first, last}, {1, 1});
  perch::partitioned_matrix<float> A(2, 2, shares);
  perch::partitioned_vector<float> x(2, shares);
  perch::copy(floats{1, 2, 3, 4}, A);
  perch::copy(floats{1, 1}, x);
  x = prod(A, x);
  EXPECT(values(x) == floats{3, 7} && sum(x) == 10 && x.device() == first);
  EXPECT(A.part_count() == 2 && A.part_rows(1).start() == 1 && A.part(1)(0, 1) == 4);

  const std::vector<perch::triplet<float>> entries{{0, 1, 1}, {1, 0, 2}};
  const perch::partitioned_compressed_matrix<float> S(perch::to_csr(2, 2, entries), x.partition());
  x = prod(S, x);
  x.rebalance(perch::partition_by_speed({last}, [](device each) { each.finish(); }));
  EXPECT(values(x) == floats{7, 6} && x.part_count() == 1);
}

void streams(device place) {
  using source = perch::row_source<float>;
  using sink = perch::row_sink<float>;
  const floats samples{1, 2, 3, 4};
  floats results(4);
  const auto doubled = [](const auto& in, const auto& out) { out = in + in; };
  std::size_t reports = 0;
  const perch::stream_options options{.devices = {place},
                                      .chunk_rows = 1,
                                      .progress = [&](const perch::stream_report&) { ++reports; },
                                      .stop = std::stop_token()};
  const perch::stream_report report = perch::transform_chunks(
      source::memory(samples, 2), sink::file("rows.bin", 2), doubled, options);
  EXPECT(report.done == 2 && report.total == 2 && !report.cancelled && reports == 2);

  perch::streamed_prod(source::memory(samples, 2), source::file("rows.bin", 2),
                       sink::memory(results, 2), {.devices = {place}}, perch::precision::ieee);
  EXPECT(results == floats{14, 20, 30, 44});
  std::remove("rows.bin");

  std::size_t rows_left = 2;
  const auto ones = source::callback(2, [&](std::span<float> room) -> std::size_t {
    std::ranges::fill(room, 1.f);
    return rows_left == 0 ? 0 : (--rows_left, 1);
  });
  results.clear();
  const auto keep = sink::callback(2, [&](std::span<const float> rows) {
    results.insert(results.end(), rows.begin(), rows.end());
  });
  perch::transform_chunks(ones, keep, doubled, options);
  EXPECT(results == floats(4, 2));

  std::size_t rows = 0;
  perch::for_each_chunk(source::memory(samples, 2), [&](const auto& in) { rows += in.size1(); });
  EXPECT(rows == 2);

  results.clear();
  const auto collect = [&](const perch::ingest_batch<float, float>& batch) {
    EXPECT(batch.first_number == results.size() && batch.records.size() == batch.count);
    results.insert(results.end(), batch.results.begin(), batch.results.end());
  };
  perch::ingest<float, float> stream({.record_size = 1,
                                      .result_size = 1,
                                      .batch_size = 4,
                                      .batches = 4,
                                      .deadline = std::chrono::microseconds(100),
                                      .device = place},
                                     doubled, collect);
  EXPECT(stream.push(samples) == 0 && !stream.ring().empty());
  stream.flush();
  {
    auto room = stream.reserve(1);
    room.elements()[0] = 5;
    EXPECT(room.first_number() == 4);
  }
  stream.close();
  EXPECT(results == floats{2, 4, 6, 8, 10});
}

void host_types() {
  Eigen::MatrixXd dense{{1, 2}, {0, 4}};
  matrix<double> A;
  perch::copy(dense, A);
  EXPECT(values(A) == doubles{1, 2, 0, 4});
  perch::compressed_matrix<double> S;
  perch::copy(Eigen::SparseMatrix<double>(dense.sparseView()), S);
  dense.setZero();
  perch::copy(A, dense);
  EXPECT(S.nnz() == 3 && dense(0, 1) == 2);

  boost::numeric::ublas::vector<double, doubles> small(2);
  perch::copy(row(A, 0), small);
  perch::copy(small, row(A, 1));
  EXPECT(A(1, 1) == 2);
}

void viennacl_names() {
  static_assert(std::is_same_v<viennacl::hyb_matrix<float>, perch::compressed_matrix<float>>);
  static_assert(std::is_same_v<viennacl::compressed_compressed_matrix<float>::value_type, float>);
  static_assert(std::is_same_v<viennacl::ell_matrix<float>::value_type, float>);
  static_assert(std::is_same_v<viennacl::matrix_base<float>, matrix<float>>);
  static_assert(std::is_signed_v<viennacl::vcl_ptrdiff_t> &&
                !std::is_signed_v<viennacl::vcl_size_t>);

  viennacl::vector<float> x(2, viennacl::context(viennacl::MAIN_MEMORY));
  viennacl::vector<float> y(2, viennacl::traits::context(x));
  floats host{1, 2};
  viennacl::fast_copy(host.begin(), host.end(), x.begin());
  viennacl::fast_swap(x, y);
  viennacl::switch_memory_context(y, viennacl::context(viennacl::OPENCL_MEMORY));
  viennacl::backend::finish();
  const viennacl::vector_base<float>& base = y;
  EXPECT(values(base) == host && y.device() == perch::default_device());
}

int main() {
  const device first = perch::devices().front();
  const device last = perch::devices().back();
  migration(first, last);
  host_memory(first);
  own_buffers(first);
  partitions(first, last);
  streams(first);
  host_types();
  viennacl_names();
  return failures != 0;
}
