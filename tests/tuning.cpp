#include "scratch_folder.hpp"
#include "support.hpp"

#include <perch/backend/operations/tuning_file.hpp>

#include <filesystem>

namespace test {
TEST_SUITE_BEGIN("tuning");

namespace {

device named(device hardware, const char* name) {
  return simulated(hardware, [&](auto& can) { can.name = name; });
}

/// The source of a product on a new device whose tuning file has this text. The product is checked.
std::string product_source(device hardware, const std::string& text) {
  const device place = named(hardware, "test/device 1");
  const std::filesystem::path path = perch::detail::tuning_path(context_of(place).link.can);
  std::filesystem::create_directories(path.parent_path());
  overwrite(path, text);
  const host<float> b = whole_numbers<float>(70, 70);
  const matrix<float> B = to_matrix(b, place);
  CHECK(equals(prod(B, B), b * b));
  std::filesystem::remove(path);
  return explain(matrix<float>(place), prod(B, B)).kernels.at(0).source;
}

bool is_refused(const std::string& text, std::initializer_list<std::string> cause) {
  const auto& can = context_of(named(kernel_devices().back(), "gpu")).link.can;
  const scratch_folder folder;
  overwrite(folder / "file", text);
  const perch::detail::file_handle file = perch::detail::open_stream(folder / "file", "rb");
  perch::detail::stored_tuning stored{};
  const bool refused =
      throws<perch::parse_error>([&] { stored.read(file.get(), "file", can); }, cause);
  return refused && stored.values.float_tiles.empty();
}

}  // namespace

TEST_CASE("a tuning file of version 1 is used, however its lines end") {
  CHECK(product_source(kernel_devices().front(),
                       "perch-tuning 1\ndevice test_device_1\ncpu 5 2 128 65536 512\nend\n")
            .find("BLOCK_ROWS 5") != std::string::npos);
  CHECK(
      product_source(
          kernel_devices().back(),
          "\r\nPERCH-TUNING 1\r\nDevice TEST_DEVICE_1 \r\n\r\n\tFloat 64 32 32 4 4 100 0 0\r\nEnd")
          .find("DEPTH 32") != std::string::npos);
}

TEST_CASE("a damaged tuning file is ignored whole") {
  CHECK(product_source(kernel_devices().front(),
                       "perch-tuning 1\ndevice test_device_1\ncpu 5 2 128 65536 512\n")
            .find("BLOCK_ROWS 5") == std::string::npos);
}

TEST_CASE("damage is reported with its line and cause") {
  const std::string start = "perch-tuning 1\ndevice gpu\nfloat 64 64 16 4 4 100 0 0\n";
  CHECK(is_refused("perch-tuning 1\rdevice gpu\rend\r", {"file:1", "bare CR"}));
  CHECK(is_refused("\n", {"is empty"}));
  CHECK(is_refused("perch-tuning 2\n", {"file:1", "perch-tuning 1"}));
  CHECK(is_refused("perch-tuning 1\ndevice other\nend\n", {"file:2", "not for device gpu"}));
  CHECK(is_refused(start + "float 48 64 16 4 4 100 0 0\nend\n", {"file:4", "no shape"}));
  CHECK(is_refused(start + "float 64 64 16 0 -4 100 0 0\nend\n", {"file:4"}));
  CHECK(is_refused(start + "float 64 64 16\nend\n", {"file:4"}));
  CHECK(is_refused(start + "cpu 6 2 256 65536 512\nend\n", {"file:4"}));
  CHECK(is_refused(start + std::string(1000, '\n') + "end\n", {"first 256"}));
}

TEST_SUITE_END();
}  // namespace test
