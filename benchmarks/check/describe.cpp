// The text of outcomes, and of the report.
#include <perch/backend/device/device_context.hpp>
#include <perch/backend/program/compiler.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <cstdio>

#include "check.hpp"

namespace checks {
namespace {

void add_field(std::string& out, std::string_view key, perch::detail::phrase value) {
  perch::detail::append(out, {key, ": ", value, "\n"});
}

void add_driver(std::string& out, const cl::Device& raw) {
  using perch::detail::platform_text;
  const auto text = [&](cl_device_info name) { return perch::detail::device_text(raw, name); };
  add_field(out, "device", text(CL_DEVICE_NAME));
  add_field(out, "vendor", text(CL_DEVICE_VENDOR));
  add_field(out, "device version", text(CL_DEVICE_VERSION));
  add_field(out, "language", text(CL_DEVICE_OPENCL_C_VERSION));
  add_field(out, "driver", text(CL_DRIVER_VERSION));
  add_field(out, "platform", platform_text(raw, CL_PLATFORM_NAME));
  add_field(out, "platform version", platform_text(raw, CL_PLATFORM_VERSION));
  add_field(out, "extensions", text(CL_DEVICE_EXTENSIONS));
}

void add_limits(std::string& out, const perch::detail::capabilities& can) {
  const auto yes_if = [](bool is_so) { return is_so ? "yes" : "no"; };
  add_field(out, "kernels for", can.is_cpu ? "CPU" : "GPU");
  add_field(out, "double", yes_if(can.has_double));
  add_field(out, "sub-groups", yes_if(can.has_sub_groups));
  add_field(out, "host memory", yes_if(can.host_memory));
  add_field(out, "integrated", yes_if(can.is_integrated));
  add_field(out, "watchdog", yes_if(can.has_watchdog));
  add_field(out, "compute units", can.compute_units);
  add_field(out, "work-items in a group", can.group_size);
  add_field(out, "local bytes", can.local_bytes);
  add_field(out, "parameter bytes", can.parameter_bytes);
  add_field(out, "buffer bytes", can.buffer_bytes);
  add_field(out, "memory bytes", can.memory_bytes);
}

}  // namespace

std::string text_of(const outcome& result) {
  constexpr std::array words{"UNFINISHED", "right", "WRONG", "FAILED", "skipped"};
  std::array<char, 64> start{};
  std::snprintf(start.data(), start.size(), "%-10s %6.2f s %3u programs  ",
                words.at(static_cast<std::size_t>(result.found)), result.seconds,
                static_cast<unsigned>(result.programs));
  std::string text = start.data() + result.title + "\n";
  for (std::string_view rest = result.cause; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    perch::detail::append(text, {"    ", line, "\n"});
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return text;
}

std::string report_of(perch::device place, std::string_view perch_version,
                      std::span<const outcome> outcomes) {
  const perch::detail::connection& link = context_of(place).link;
  std::string report = "perch-check 1\n";
  add_field(report, "perch", perch_version);
  add_driver(report, link.device());
  add_limits(report, link.can);
  add_field(report, "cases", outcomes.size());
  add_field(report, "failures", count_failures(outcomes));
  report += "\n";
  for (const outcome& each : outcomes) {
    report += text_of(each);
  }
  return report;
}

}  // namespace checks
