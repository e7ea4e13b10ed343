/// \file
/// Lending a container's buffer to other OpenCL code.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/container.hpp>
#include <perch/device.hpp>
#include <perch/evaluation/buffer_access.hpp>

#include <memory>
#include <utility>

namespace perch {

/// A container's buffer, whose elements start at offset 0 and have no padding. Commands that go on
/// `queue()` while this is open run after earlier statements, and before later ones. Meanwhile a
/// statement that conflicts with it throws.
class lent_buffer {
 public:
  /// \cond
  lent_buffer(const detail::tensor& whole, const detail::ownership& owned, bool writing)
      : loan_(detail::open_loan(whole, owned, writing)) {}
  /// \endcond

  [[nodiscard]] const cl::Buffer& buffer() const { return open().buffer(); }
  [[nodiscard]] const cl::CommandQueue& queue() const { return device(open().device()).queue(); }

  /// Ends the scope early, and throws if that fails. The destructor does the same, but leaves a
  /// failure for the next read of the container. Neither waits for the commands.
  void give_back() {
    if (const std::unique_ptr<detail::loan> ending = std::move(loan_)) {
      ending->close();
    }
  }

 private:
  [[nodiscard]] const detail::loan& open() const {
    if (!loan_) {
      detail::fail<error>({"this buffer has been given back"});
    }
    return *loan_;
  }

  std::unique_ptr<detail::loan> loan_;
};

/// Lends the buffer of `x` for reading. Statements may go on reading it.
template <element T, int Rank, layout Layout>
[[nodiscard]] lent_buffer lend_read(const detail::container<T, Rank, Layout>& x) {
  return {tensor_of(x), ownership_of(x), false};
}

/// The same for reading and writing. No statement may use `x` meanwhile.
template <element T, int Rank, layout Layout>
[[nodiscard]] lent_buffer lend_write(detail::container<T, Rank, Layout>& x) {
  return {tensor_of(x), ownership_of(x), true};
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
