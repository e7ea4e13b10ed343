/// \file
/// The file in which `perch-bench tune` leaves a device's best shapes. `docs/products.md` gives its
/// format.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/operations/tuning.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/environment.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <cctype>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

namespace perch::detail {

inline constexpr std::size_t tuning_format_version = 1;

/// A device's name as one word that is safe in a path.
inline std::string tuning_name(const capabilities& can) {
  std::string word = can.name.substr(0, 100);
  for (char& letter : word) {
    letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  }
  return word;
}

inline std::string tuning_path(const capabilities& can) {
  const std::string folder =
      environment_variable("PERCH_TUNING_DIR").value_or(user_settings_path() + "/perch");
  return join({folder, "/", tuning_name(can), ".tuning"});
}

/// The defaults, with a file's shapes in their place.
struct stored_tuning {
  static constexpr std::size_t most_lines = 256;

  tuning values;
  std::vector<tile_shape> float_tiles = {};
  std::vector<tile_shape> double_tiles = {};

  /// \throws parse_error with `values` unchanged.
  void read(std::FILE* file, const std::string& path, const capabilities& can) {
    packed_shape packed = values.packed;
    std::size_t entries = 0;
    std::size_t number = 0;
    std::array<char, 256> line{};
    const auto refuse = [&](phrases cause) { throw parse_error(path, number, join(cause)); };
    while (++number <= most_lines && std::fgets(line.data(), line.size(), file) != nullptr) {
      std::array<char, 128> key{};
      std::array<char, 128> word{};
      std::array<std::size_t, 8> n{};
      if (std::sscanf(line.data(), "%127s %127s", key.data(), word.data()) < 1) {
        continue;
      }
      if (const char* const end = std::strchr(line.data(), '\r');
          end != nullptr && end[std::strspn(end, "\r\n")] != '\0') {
        refuse({"lines must end in LF or CRLF, not in a bare CR"});
      }
      const int numbers = std::sscanf(line.data(), "%*s %zu %zu %zu %zu %zu %zu %zu %zu", n.data(),
                                      &n[1], &n[2], &n[3], &n[4], &n[5], &n[6], &n[7]);
      const auto is = [&](const char* name) { return lower_case(key.data()) == name; };
      const tile_shape tile{n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]};
      if (++entries == 1) {
        if (!is("perch-tuning") || n[0] != tuning_format_version) {
          refuse({"expected the ASCII text \"perch-tuning ", tuning_format_version, "\""});
        }
      } else if (entries == 2) {
        if (!is("device") || lower_case(word.data()) != lower_case(tuning_name(can))) {
          refuse({"this is not for device ", tuning_name(can)});
        }
      } else if (is("end")) {
        adopt(packed);
        return;
      } else if ((is("float") || is("double")) && numbers == 8 &&
                 is_valid(tile, is("double"), can)) {
        (is("float") ? float_tiles : double_tiles).push_back(tile);
      } else if (packed = {n[0], n[1], n[2], n[3], n[4]};
                 !is("cpu") || numbers != 5 || !is_valid(packed, can)) {
        refuse({"this is no shape that the device's kernels can use"});
      }
    }
    if (entries == 0) {
      refuse({"the file is empty"});
    }
    refuse({"there is no \"end\" line within the first ", most_lines});
  }

 private:
  void adopt(const packed_shape& packed) {
    values.packed = packed;
    if (!float_tiles.empty()) {
      values.float_tiles = float_tiles;
    }
    if (!double_tiles.empty()) {
      values.double_tiles = double_tiles;
    }
  }
};

/// A file that cannot be used is reported on stderr, and ignored.
inline const tuning& load_tuning(device_context& device) {
  const std::lock_guard lock(this_process().mutex);
  if (device.tuned == nullptr) {
    const capabilities& can = device.link.can;
    auto* const stored = new stored_tuning{tuning_for(can)};
    const std::string path = tuning_path(can);
    if (const file_handle file = open_stream(path, "rb")) {
      try {
        stored->read(file.get(), path, can);
      } catch (const parse_error& damage) {
        std::fprintf(stderr, "perch: ignoring %s\n", damage.what());
      }
    } else if (errno != ENOENT) {
      std::fprintf(stderr, "perch: ignoring %s: %s\n", path.c_str(), std::strerror(errno));
    }
    device.tuned = &stored->values;
  }
  return *device.tuned;
}

inline const tuning& tuning_of(device_context& device) {
  const tuning* const known = device.tuned;
  return known != nullptr ? *known : load_tuning(device);
}

}  // namespace perch::detail
