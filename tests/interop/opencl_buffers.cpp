#include <perch/lend.hpp>

#include "support.hpp"

namespace test {
namespace {

using floats = std::vector<float>;

/// An application with a context, a queue and a buffer of its own.
struct application {
  cl::Device hardware = context_of(real_device(0)).link.device();
  cl::Context context{hardware};
  cl::CommandQueue queue{context, hardware};
  floats start{1, 2, 3, 4, 5, 6};
  cl::Buffer buffer{context, CL_MEM_COPY_HOST_PTR, 6 * sizeof(float), start.data()};

  [[nodiscard]] floats read() const {
    floats values(6);
    REQUIRE(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, 24, values.data()) == CL_SUCCESS);
    return values;
  }
};

/// Enqueues a kernel that dawdles, and then adds 10 to the first element. Whatever is not ordered
/// after it sees the old value.
void add_ten_slowly(const cl::CommandQueue& queue, const cl::Buffer& buffer) {
  const cl::Program program(queue.getInfo<CL_QUEUE_CONTEXT>(), R"(
    kernel void slow(global float* x, uint steps) {
      uint state = 1;
      for (uint step = 0; step < steps; ++step) state = state * state + 2;
      x[0] += state % 2 == 1 ? 10 : 0;
    })");
  REQUIRE(program.build() == CL_SUCCESS);
  cl::Kernel slow(program, "slow");
  slow.setArg(0, buffer);
  slow.setArg(1, cl_uint{20'000'000});
  REQUIRE(queue.enqueueNDRangeKernel(slow, cl::NullRange, 1) == CL_SUCCESS);
}

}  // namespace

TEST_SUITE("opencl_buffers") {
  TEST_CASE("a wrapped buffer is used in place, after the application's earlier commands") {
    const application own;
    const cl::CommandQueue& queue = own.queue;
    const cl::Buffer& buffer = own.buffer;
    add_ten_slowly(queue, buffer);
    std::optional<perch::vector_view<float>> outliving;
    {
      const perch::device gpu = perch::device::adopt(queue);
      auto A = perch::matrix<float>::wrap(buffer, 2, 3, gpu);
      CHECK(values_of(A) == floats{11, 2, 3, 4, 5, 6});
      A *= 2;
      CHECK((gpu.stats().bytes_in_use == 0 && gpu.stats().bytes_uploaded == 0));
      CHECK(lend_read(A).buffer()() == buffer());
      CHECK(values_of(matrix<float>(A, real_device(1))) == floats{22, 4, 6, 8, 10, 12});
      CHECK_THROWS_AS(A.resize(3, 3), perch::shape_error);
      outliving.emplace(row(A, 0));
    }
    CHECK(own.read() == floats{22, 4, 6, 8, 10, 12});
    CHECK(throws<perch::error>([&] { values_of(*outliving); }, {"outlived"}));
  }

  TEST_CASE("a wrapper that has migrated keeps the buffer current when lent, and at its end") {
    const application own;
    {
      auto x = vector<float>::wrap(own.buffer(), 2, device::adopt(own.queue));
      x.migrate(real_device(1));
      x(1) = 7;
      {
        const perch::lent_buffer lent = lend_write(x);
        CHECK(own.read() == floats{1, 7, 3, 4, 5, 6});
        add_ten_slowly(lent.queue(), lent.buffer());
      }
      CHECK(values_of(x) == floats{11, 7});
      x(1) = 8;
    }
    CHECK(own.read() == floats{11, 8, 3, 4, 5, 6});
  }

  TEST_CASE("a buffer that Perch cannot use is refused") {
    const application own;
    const device adopted = device::adopt(own.queue);
    const auto refuses = [](cl_mem buffer, size_t size, device place, const std::string& cause) {
      return throws<perch::error>([&] { (void)vector<float>::wrap(buffer, size, place); }, {cause});
    };
    CHECK(refuses(own.buffer(), 7, adopted, "28 bytes of a buffer that has 24"));
    CHECK(refuses(own.buffer(), 6, real_device(0), "device::adopt"));
    CHECK(refuses(nullptr, 6, adopted, "not a buffer"));
    CHECK(refuses(cl::Buffer(own.context, CL_MEM_READ_ONLY, 24)(), 6, adopted, "READ_WRITE"));
  }

  TEST_CASE("a loan counts as a read or a write, and the borrower's commands keep their order") {
    vector<float> x = vector_of(floats{1, 2}, real_device(0));
    vector<float> elsewhere(x, real_device(1));
    {
      const perch::lent_buffer lent = lend_read(x);
      CHECK(values_of(x) == floats{1, 2});
      CHECK(throws<perch::error>([&] { x(0) = 5; }, {"lent or mapped for reading"}));
      CHECK_THROWS_AS((void)lend_write(x), perch::error);
    }
    perch::lent_buffer lent = lend_write(x);
    CHECK(throws<perch::error>([&] { elsewhere = x; }, {"lent or mapped for writing"}));
    add_ten_slowly(lent.queue(), lent.buffer());
    lent.give_back();
    elsewhere = x;
    CHECK(values_of(elsewhere) == floats{11, 2});
    CHECK(throws<perch::error>([&] { (void)lent.buffer(); }, {"given back"}));
    CHECK_THROWS_AS((void)lend_read(vector<float>()), perch::error);
  }
}

}  // namespace test
