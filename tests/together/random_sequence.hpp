// Seeded random sequences of statements, on views that overlap, scalars and several devices.
// Unsigned arithmetic wraps alike everywhere, so results are exact in whatever order they are
// summed.
#pragma once

#include "support.hpp"

#include <functional>

namespace test {

class random_sequence {
 public:
  using number = std::uint32_t;

  /// The same seed gives the same containers and statements.
  random_sequence(size_t seed, device place, size_t length, bool spans_devices) {
    generator().seed(seed);
    rows_ = between(2, 40);
    cols_ = between(0, 2) == 0 ? rows_ : between(2, 70);
    size_ = between(0, 3) == 0 ? between(1000, 40'000) : cols_;
    const auto home = [&] {
      return spans_devices && between(0, 4) == 0 ? discrete_device(1) : place;
    };
    const auto values = [](size_t rows, size_t cols) {
      return drawn<number>(rows, cols, [] { return between(0, 1000); });
    };
    for (int index = 0; index < 3; ++index) {
      const size_t longest = std::max({rows_, cols_, size_});
      vectors_.push_back(to_vector(values(2 * longest + 2, 1), home()));
      matrices_.push_back(to_matrix(values(rows_, cols_), home()));
      scalars_.emplace_back(static_cast<number>(between(1, 9)), home());
    }
    for (size_t index = 0; index < length; ++index) {
      statements_.push_back(draw_statement());
    }
  }

  random_sequence(const random_sequence&) = delete;
  random_sequence& operator=(const random_sequence&) = delete;

  void operator()() const {
    for (const auto& statement : statements_) {
      statement();
    }
  }

  void check_equal_to(const random_sequence& expected) const {
    for (size_t index = 0; index < 3; ++index) {
      CHECK(equals(vectors_[index], fetch(expected.vectors_[index])));
      CHECK(equals(matrices_[index], fetch(expected.matrices_[index])));
      CHECK(number{scalars_[index]} == number{expected.scalars_[index]});
    }
  }

 private:
  /// Mostly a vector's start, so that statements are often in step.
  perch::vector_view<number> any_view(size_t size) {
    const size_t choice = between(0, 11);
    if (choice == 0 && size == cols_) {
      return row(matrices_[between(0, 2)], between(0, rows_ - 1));
    }
    return project(vectors_[between(0, 2)], slice(choice == 1 ? 1 : 0, choice == 2 ? 2 : 1, size));
  }

  std::function<void()> draw_statement() {
    scalar<number>* const s = &scalars_[between(0, 2)];
    scalar<number>* const t = &scalars_[between(0, 2)];
    const auto constant = static_cast<number>(between(2, 9));
    if (between(0, 3) == 0) {
      return draw_on_matrices(s);
    }
    auto x = any_view(size_);
    auto y = any_view(size_);
    auto z = any_view(size_);
    switch (between(0, 13)) {
      case 0:
      case 1:
        return [=]() mutable { x = y + constant * z; };
      case 2:
      case 3:
        return [=]() mutable { x += *s * y; };
      case 4:
        return [=]() mutable { x = reverse(y) + z; };
      case 5:
        return [=] { *s = inner_prod(x, y); };
      case 6:
        return [=] { *s = *t * sum(x) + max(y); };
      case 7:
        return [=] { *s = *s + constant * *t; };
      case 8:
        return [=] { *s = *t; };
      case 9:
        return [=]() mutable { x = y - sum(z); };
      case 10:
        return [=]() mutable {
          const vector<number> kept = x + z;
          x = y;
          y = kept;
        };
      case 11:
        return [=] { *s += min(x + y); };
      case 12:
        return [=] { *s = *s * *s + 1U; };
      default:
        return [=]() mutable { inclusive_scan(y, x); };
    }
  }

  std::function<void()> draw_on_matrices(scalar<number>* s) {
    matrix<number>* const A = &matrices_[between(0, 2)];
    matrix<number>* const B = &matrices_[between(0, 2)];
    auto tall = any_view(rows_);
    auto wide = any_view(cols_);
    switch (between(0, 7)) {
      case 0:
        return [=]() mutable { tall += prod(*A, wide); };
      case 1:
        return [=]() mutable { wide = prod(trans(*A), tall); };
      case 2:
        return [=] { *A = *s * *B + as_rows(wide); };
      case 3:
        return [=] { *s += sum(*A); };
      case 4:
        return [=]() mutable { wide = column_sum(*A); };
      case 5:
        return [=] { *A += prod(prod(*B, trans(*A)), *B); };
      default:
        return [=]() mutable {
          tall = max(*B, perch::each_row);
          *A = *B - as_columns(tall);
        };
    }
  }

  size_t rows_;
  size_t cols_;
  size_t size_;
  std::vector<vector<number>> vectors_;
  std::vector<matrix<number>> matrices_;
  std::vector<scalar<number>> scalars_;
  std::vector<std::function<void()>> statements_;
};

inline void check_sequence(size_t seed, device place, size_t length) {
  INFO("seed ", seed, " on ", place.name());
  const bool spans_devices = seed % 3 == 0;
  const random_sequence plain(seed, place, length, spans_devices);
  const random_sequence fused(seed, place, length, spans_devices);
  const random_sequence replayed(seed, place, length, spans_devices);
  const perch::recording step = perch::record(replayed);
  for (int turn = 0; turn < 3; ++turn) {
    plain();
    perch::fuse(fused);
    step();
  }
  fused.check_equal_to(plain);
  replayed.check_equal_to(plain);
}

}  // namespace test
