#include "support.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numeric>

namespace test {
TEST_SUITE_BEGIN("out_of_core");

namespace {

using source = perch::row_source<float>;
using sink = perch::row_sink<float>;

constexpr size_t budget = 1 << 20;

device small_device() {
  static const device place = fresh_discrete_device();
  place.set_memory_budget(budget);
  return place;
}

std::vector<float> counting(size_t size) {
  std::vector<float> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0.F);
  return numbers;
}

std::vector<float> doubled(std::vector<float> numbers) {
  for (float& number : numbers) {
    number *= 2;
  }
  return numbers;
}

void twice(const perch::matrix_view<const float>& in, const perch::matrix_view<float>& out) {
  out = 2 * in;
}

/// A file in a folder of its own, which goes with this object.
class number_file {
 public:
  explicit number_file(const std::vector<float>& numbers)
      : folder_(std::filesystem::temp_directory_path() /
                ("perch-rows-" + std::to_string(getpid()))) {
    std::filesystem::create_directory(folder_);
    std::ofstream(path(), std::ios::binary)
        .write(reinterpret_cast<const char*>(numbers.data()), std::ssize(numbers) * 4);
  }
  number_file(const number_file&) = delete;
  number_file& operator=(const number_file&) = delete;
  ~number_file() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path() const { return folder_ / "rows"; }

  [[nodiscard]] bool is_alone() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {}) == 1;
  }

  [[nodiscard]] std::vector<float> numbers() const {
    std::vector<float> read(std::filesystem::file_size(path()) / 4);
    std::ifstream(path(), std::ios::binary)
        .read(reinterpret_cast<char*>(read.data()), std::ssize(read) * 4);
    return read;
  }

 private:
  std::filesystem::path folder_;
};

/// The bytes of a file that this process has mapped.
size_t mapped_bytes(const std::string& path) {
  std::ifstream maps("/proc/self/maps");
  size_t total = 0;
  for (std::string line; std::getline(maps, line);) {
    if (line.find(path) != std::string::npos) {
      total +=
          std::stoul(line.substr(line.find('-') + 1), nullptr, 16) - std::stoul(line, nullptr, 16);
    }
  }
  return total;
}

std::vector<float> by_rows(const host<float>& values) {
  const host<float> turned = values.transpose();
  return {turned.data(), turned.data() + turned.size()};
}

}  // namespace

TEST_CASE("rows ten times the budget stream through two devices") {
  const std::vector<float> in = counting(10 * budget / sizeof(float) + 20);
  std::vector<float> out(in.size());
  const size_t rows = in.size() / 10;
  std::vector<size_t> starts;
  size_t reported = 0;
  const perch::stream_report report =
      transform_chunks(source::memory(in, 10), sink::memory(out, 10),
                       [&](const auto& chunk, const auto& result, size_t first_row) {
                         starts.push_back(first_row);
                         twice(chunk, result);
                       },
                       {.devices = {small_device(), discrete_device(1)},
                        .progress = [&](const perch::stream_report& so_far) {
                          CHECK((so_far.done > reported && so_far.total == rows));
                          reported = so_far.done;
                        }});
  CHECK(out == doubled(in));
  CHECK((report.done == rows && reported == rows && !report.cancelled));
  CHECK((starts.size() > 60 && std::is_sorted(starts.begin(), starts.end())));
}

TEST_CASE("a file streams onto itself, and little of it is mapped at once") {
  const std::vector<float> in = counting(10 * budget / sizeof(float));
  const number_file file(in);
  size_t most_mapped = 0;
  transform_chunks(source::file(file.path(), 4), sink::file(file.path(), 4), twice,
                   {.devices = {small_device()}, .progress = [&](const auto&) {
                      most_mapped = std::max(most_mapped, mapped_bytes(file.path()));
                    }});
  CHECK(most_mapped <= budget);
  CHECK(file.numbers() == doubled(in));
  CHECK(file.is_alone());
}

TEST_CASE("a replaced file keeps its permissions and links, and is read anew") {
  namespace fs = std::filesystem;
  const number_file file({1, 2});
  const std::string link = file.path() + "-link";
  fs::create_symlink(file.path(), link);
  fs::permissions(file.path(), fs::perms::owner_read | fs::perms::owner_write);
  const source rows = source::file(link, 1);
  for (int pass = 0; pass < 2; ++pass) {
    transform_chunks(rows, sink::file(link, 1), twice, {.devices = {small_device()}});
  }
  CHECK(file.numbers() == std::vector{4.F, 8.F});
  CHECK(fs::status(file.path()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("callbacks produce any number of rows, and receive them in order") {
  size_t made = 0;
  const auto fill = [&](std::span<float> room) {
    const size_t rows = std::min({room.size() / 2, 1000 - made, made % 7 + 1});
    std::iota(room.begin(), room.end(), 2.F * static_cast<float>(made));
    made += rows;
    return rows;
  };
  std::vector<float> received;
  const auto receive = [&](std::span<const float> rows) {
    received.insert(received.end(), rows.begin(), rows.end());
  };
  const perch::stream_report report =
      transform_chunks(source::callback(2, fill), sink::callback(2, receive), twice,
                       {.devices = {small_device(), discrete_device(1)}, .chunk_rows = 5});
  CHECK((report.done == 1000 && !report.total));
  CHECK(received == doubled(counting(2000)));
}

TEST_CASE("chunks can add to a container instead of a sink") {
  const host<float> a = whole_numbers<float>(5000, 8);
  const std::vector<float> in = by_rows(a);
  vector<float> sums(8, small_device());
  for_each_chunk(source::memory(in, 8), [&](const auto& chunk) { sums += column_sum(chunk); },
                 {.devices = {small_device()}, .chunk_rows = 700});
  CHECK(equals(sums, a.colwise().sum().transpose()));
}

TEST_CASE("cancelling finishes the chunks under way, and leaves a file as it was") {
  const std::vector<float> in = counting(1000);
  std::vector<float> out(in.size(), -1);
  std::stop_source stopper;
  const perch::stream_options options{.devices = {small_device()},
                                      .chunk_rows = 10,
                                      .progress = [&](const auto&) { stopper.request_stop(); },
                                      .stop = stopper.get_token()};
  const perch::stream_report report =
      transform_chunks(source::memory(in, 1), sink::memory(out, 1), twice, options);
  CHECK((report.cancelled && report.done >= 10 && report.done <= 30));
  std::vector<float> expected = doubled(counting(report.done));
  expected.resize(in.size(), -1);
  CHECK(out == expected);

  const number_file file({7});
  CHECK(transform_chunks(source::memory(in, 1), sink::file(file.path(), 1), twice, options)
            .cancelled);
  CHECK((file.numbers() == std::vector{7.F} && file.is_alone()));
}

TEST_CASE("an exception in any stage reaches the caller") {
  for (int failing = 0; failing < 4; ++failing) {
    std::array<int, 4> calls{};
    const auto stage = [&](int number) {
      if (++calls.at(number) == 5 && number == failing) {
        throw std::logic_error("stage " + std::to_string(number));
      }
    };
    const auto endless =
        source::callback(1, [&](std::span<float>) -> size_t { return stage(0), 1; });
    const auto run = [&] {
      transform_chunks(endless, sink::callback(1, [&](auto) { stage(1); }),
                       [&](const auto& in, const auto& out) { stage(2), twice(in, out); },
                       {.devices = {small_device()}, .chunk_rows = 1, .progress = [&](const auto&) {
                          stage(3);
                        }});
    };
    CHECK(throws<std::logic_error>(run, {"stage " + std::to_string(failing)}));
    CHECK(calls.at(failing) == 5);
  }
  CHECK(small_device().stats().bytes_in_use == 0);
}

TEST_CASE("rows that do not fit together are refused by cause") {
  std::vector<float> numbers = counting(12);
  std::vector<float> few(3);
  const number_file file(numbers);
  const auto run = [](const source& from, const sink& to) {
    transform_chunks(from, to, twice, {.devices = {small_device()}});
  };
  using perch::error;
  using perch::shape_error;
  CHECK(throws<shape_error>([&] { (void)source::memory(numbers, 5); }, {"whole rows of 5"}));
  CHECK(throws<shape_error>([&] { (void)source::memory(numbers, 0); }, {"one column"}));
  CHECK(throws<shape_error>([&] { (void)source::file(file.path(), 3, 4); }, {"48 bytes"}));
  CHECK(throws<error>([&] { (void)source::file("no/such", 3); }, {"no/such", "No such file"}));
  CHECK(throws<error>([&] { run(source::memory(numbers, 1), sink::file(".", 1)); }, {"regular"}));
  CHECK(throws<shape_error>([&] { run(source::memory(numbers, 1), sink::memory(few, 1)); },
                            {"12 rows"}));
  CHECK(throws<error>([&] { run(source::memory(numbers, 1), sink::memory(numbers, 1)); },
                      {"overlaps"}));
  CHECK(throws<shape_error>(
      [&] { run(source::callback(1, [](auto) { return 2; }), sink::memory(few, 1)); },
      {"more rows"}));
  const perch::detail::mapped_file shrinking(file.path(),
                                             perch::detail::mapped_file::purpose::read);
  std::filesystem::resize_file(file.path(), 8);
  CHECK(throws<error>([&] { (void)shrinking.map<const float>(0, 48); }, {"cut short"}));
  run(source::memory({}, 2), sink::file(file.path(), 2));
  CHECK(file.numbers().empty());
}

TEST_CASE("a product is tiled to fit the budget") {
  const host<float> a = whole_numbers<float>(530, 610);
  const host<float> b = whole_numbers<float>(610, 470);
  const std::vector<float> left = by_rows(a);
  const std::vector<float> expected = by_rows(a * b);
  const number_file right(by_rows(b));
  const device roomy = real_device(1);
  for (const std::vector<device>& devices : {std::vector{small_device()}, {roomy, roomy}}) {
    if (is_cpu(devices[0]) && context_of(devices[0]).link.can.compute_units > 2) {
      small_device().set_memory_budget(budget * context_of(devices[0]).link.can.compute_units);
    }
    std::vector<float> c(expected.size(), not_a_number<float>);
    const perch::stream_report report =
        streamed_prod(source::memory(left, 610), source::file(right.path(), 470),
                      sink::memory(c, 470), {devices});
    CHECK((report.done > 1 && report.done == report.total));
    CHECK(c == expected);
  }
  streamed_prod(source::memory(left, 610), source::file(right.path(), 470),
                sink::file(right.path(), 470), {.devices = {roomy}, .chunk_rows = 300});
  CHECK(right.numbers() == expected);
  CHECK(throws<perch::shape_error>(
      [&] {
        streamed_prod(source::memory(left, 610), source::memory(left, 610),
                      sink::file(right.path(), 610));
      },
      {"530x610 matrix by a 530x610"}));
}

TEST_SUITE_END();
}  // namespace test
