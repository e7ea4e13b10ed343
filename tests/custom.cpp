#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("custom");

using list = std::vector<float>;

TEST_CASE("an element function fuses like a built-in one") {
  const perch::element_function<float(float, int)> shifted(
      "shifted", "float shifted(float x, int n) { return ldexp(x, n); }");
  for (const device place : kernel_devices()) {
    const vector<float> x = vector_of<float>({1, 3}, place);
    const vector<int> n = vector_of<int>({2, -1}, place);
    const matrix<float> a(perch::identity_matrix<float>(2), place);
    vector<float> y(2, place);
    matrix<float> b(2, 2, place);
    const counter counted(place);
    y = shifted(x + 1, n) + shifted(x, 1);
    b = shifted(prod(a, a), 3);
    CHECK(counted.launches() == 2);
    CHECK(values_of(y) == list{10, 8});
    CHECK(values_of(b) == list{8, 0, 0, 8});
    CHECK(sum(shifted(x, 2)) == 16);
  }
}

TEST_CASE("element functions may share a name, and go before their expression does") {
  const vector<float> x = vector_of<float>({2});
  const auto sum_of_both = [&] {
    const perch::element_function<float(float)> square("f", "float f(float x) { return x * x; }");
    const perch::element_function<float(float)> cube(
        "f", "float f(float x) { return x * x * x; } // end");
    return square(x) + cube(x);
  }();
  CHECK(values_of(sum_of_both) == list{12});
}

TEST_CASE("element functions may share a source and its helpers") {
  const char* const source =
      "float sq(float x) { return x * x; } float f(float x) { return sq(x) + 1; }";
  const perch::element_function<float(float)> sq("sq", source);
  const perch::element_function<float(float)> f("f", source);
  CHECK(values_of(f(sq(f(vector_of<float>({1}))))) == list{17});
}

TEST_CASE("an element function may use the words of Perch's own kernels") {
  const perch::element_function<float(float)> f("f", R"(
    #define ZERO 5
    typedef float NUMBER;
    enum { ONE = 2, COMPLEX, KERNEL };
    NUMBER TIMES(NUMBER x) { return ONE * x; }
    float f(float x) { return TIMES(x) + COMPLEX + KERNEL + ZERO; })");
  CHECK(sum(f(vector_of<float>({1, 2}))) == 30);
}

TEST_CASE("a mistake in the user's code is a build_error with the log") {
  vector<float> x = vector_of<float>({1});
  const perch::element_function<float(float)> broken("f",
                                                     "float f(float x) { return no_such_thing; }");
  CHECK(throws<perch::build_error>([&] { x = broken(x); }, {"no_such_thing"}));
  const perch::custom_kernel bad("k", "kernel void k(global float* x) { x[0] = nor_this; }");
  CHECK(throws<perch::build_error>([&] { bad(1, writes(x)); }, {"nor_this"}));
  const perch::custom_kernel misnamed("other", "kernel void k(global float* x) {}");
  CHECK(throws<perch::build_error>([&] { misnamed(1, writes(x)); }, {"other"}));
  CHECK(throws<perch::error>([] { perch::element_function<float(float)>("f(a); g", ""); },
                             {"not a name"}));
  CHECK(x(0) == 1);
}

TEST_CASE("a custom kernel gets migration and ordering") {
  const perch::custom_kernel reverse("reverse", R"(
    kernel void reverse(global float* out, global const float* in, float factor, local float* held) {
      held[get_local_id(0)] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] += factor * held[get_local_size(0) - 1 - get_local_id(0)];
    })");
  vector<float> in = vector_of<float>({1, 2, 3, 4}, real_device(1));
  vector<float> out(4, discrete_device(0));
  vector<float> seen(out, real_device(2));
  in *= 2;
  const perch::local_memory pair{8};
  reverse({.global = {4}, .local = {2}}, writes(out), in, 10.F, pair);
  seen = out + 1;
  CHECK(values_of(seen) == list{41, 21, 81, 61});

  CHECK(throws<perch::device_error>([&] { reverse(4, writes(out), in); }, {"takes 4", "got 2"}));
  CHECK(throws<perch::device_error>([&] { reverse(4, writes(out), in, 10, pair); },
                                    {"argument 2", "float", "int"}));
  CHECK(throws<perch::device_error>([&] { reverse(4, writes(out), 1.0, 1.F, pair); },
                                    {"argument 1"}));
  CHECK(throws<perch::device_error>([&] { reverse(4, writes(out), writes(in), 1.F, pair); },
                                    {"migrate"}));
  vector<float> shapeless(real_device(0));
  CHECK(throws<perch::shape_error>([&] { reverse(4, writes(shapeless), in, 1.F, pair); }));
  reverse(0, writes(out), in, 10.F, pair);
  CHECK(values_of(out) == list{40, 20, 80, 60});
}

TEST_SUITE_END();
}  // namespace test
