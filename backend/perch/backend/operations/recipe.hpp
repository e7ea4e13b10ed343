/// \file
/// Everything that determines a program, from which follow both its key and its source.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/formula_writer.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/kernel_family.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/source_template.hpp>
#include <perch/backend/program/program_cache.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace perch::detail {

/// A macro of the kernel. A family always gets the same names in the same order.
struct setting {
  template <std::integral Number>
  constexpr setting(const char* macro, Number number)
      : name(macro), value(static_cast<std::size_t>(number)) {}

  const char* name;
  std::size_t value;
};

/// How many neighbouring elements of a row the job's formulas take at once.
inline std::size_t lanes_for(const job& work, const capabilities& can) {
  if (!can.is_cpu || work.result.index) {
    return 1;
  }
  for (const formula* part : {&work.body, &work.result}) {
    for (const term& each : part->terms) {
      if (is_complex(each.source.type) || each.kind == term_kind::gather ||
          (each.kind == term_kind::apply && each.applied->scalar_only)) {
        return 1;
      }
    }
  }
  return can.vector_bytes / sizeof(float);
}

/// What a program computes with: the formulas of a job, or else elements of one type.
struct program_subject {
  constexpr program_subject() = default;
  constexpr program_subject(const job& formulas) : work(&formulas) {}
  constexpr program_subject(element_type elements) : type_(elements) {}

  const job* work = nullptr;

  /// `NUMBER` in `kernels/prelude.cl`.
  [[nodiscard]] element_type number() const {
    if (work == nullptr) {
      return type_;
    }
    return work->body.terms.empty() ? work->result.type() : work->body.type();
  }

 private:
  element_type type_ = element_type::f32;
};

/// The source has the settings, `elements.cl`, the formulas, `prelude.cl` and the family's files.
struct recipe {
  const kernel_family& family;
  program_subject subject = {};
  std::size_t lanes = 1;
  std::initializer_list<setting> settings = {};
  std::size_t nvidia_registers = 0;  ///< A limit for each work-item, or 0 for none.

  /// Each device has its own programs, so the key says nothing of the device.
  [[nodiscard]] program_key key() const {
    program_key key;
    key.reserve(64);
    key.push_back(fingerprint_of_settings());
    if (subject.work == nullptr) {
      key.push_back(static_cast<std::uint64_t>(subject.number()));
      return key;
    }
    for (const array_ref& array : subject.work->arrays) {
      key.push_back(static_cast<std::uint64_t>(array.type));
    }
    add_to_key(key, subject.work->body);
    add_to_key(key, subject.work->result);
    return key;
  }

  [[nodiscard]] program_source source(const capabilities& can) const {
    // PoCL prints a count of warnings, some about its own headers, to the application's stderr.
    program_source made{{}, "-w", {}, family.edit_ptx};
    if (!family.options.empty()) {
      append(made.options, {" ", family.options});
    }
    if (nvidia_registers != 0) {
      append(made.options, {" -cl-nv-maxrregcount=", nvidia_registers});
    }
    if (family.has_prelude) {
      write_prelude(made.text, can);
    }
    if (takes_sub_groups(can)) {
      made.text += sources::sub_groups;
      made.options += sub_group_options(can);
    }
    for (const char* const file : family.files) {
      made.text += file != nullptr ? file : "";
    }
    for (const std::string_view name : family.kernels) {
      if (!name.empty()) {
        made.kernel_names.push_back(name);
      }
    }
    return made;
  }

 private:
  [[nodiscard]] std::uint64_t fingerprint_of_settings() const {
    std::uint64_t hash = mixed(mixed(family.id, lanes), nvidia_registers);
    for (const setting& macro : settings) {
      hash = mixed(hash, macro.value);
    }
    return hash;
  }

  /// NVIDIA's kernels have warps instead, and the built-in totals take no complex numbers.
  [[nodiscard]] bool takes_sub_groups(const capabilities& can) const {
    if (!can.has_sub_groups || can.is_cpu || can.nvidia_sm != 0 || !family.has_prelude) {
      return false;
    }
    if (subject.work != nullptr &&
        (is_complex(subject.number()) || is_complex(subject.work->result.type()))) {
      return false;
    }
    for (const char* const file : family.files) {
      if (file != nullptr && std::string_view(file).find("SUB_GROUPS") != std::string_view::npos) {
        return true;
      }
    }
    return false;
  }

  /// Only Intel's extension is part of OpenCL C 1.2, which is what a driver compiles by default.
  static const char* sub_group_options(const capabilities& can) {
    if (can.vendor == vendor::intel || can.opencl_major < 2) {
      return "";
    }
    return can.opencl_major == 2 ? " -cl-std=CL2.0" : " -cl-std=CL3.0";
  }

  static void define(std::string& out, std::string_view macro, phrase value) {
    fill(out, "#define ${macro} ${value}\n", {{"macro", macro}, {"value", value}});
  }

  void write_prelude(std::string& out, const capabilities& can) const {
    if (can.has_watchdog) {
      out += sources::slices;
    }
    define(out, "LANES", lanes);
    for (const setting& macro : settings) {
      define(out, macro.name, macro.value);
    }
    out += sources::elements;
    define_elements(out);
    if (subject.work != nullptr) {
      write_formulas(out, *subject.work);
    }
    const element_facts& number = facts(subject.number());
    define(out, "NUMBER", number.name);
    define(out, "COMPLEX", number.kind == number_kind::complex);
    define(out, "INTEGER", number.kind == number_kind::integer);
    define(out, "ON_CPU", can.is_cpu && !can.is_gpu);
    define(out, "ON_GPU", can.is_gpu && !can.is_cpu);
    out += sources::prelude;
  }

  /// Only the types in use are defined, so a float kernel builds on a device without double.
  void define_elements(std::string& out) const {
    std::array<bool, element_table.size()> used{};
    const auto note = [&](element_type type) { used[static_cast<std::size_t>(type)] = true; };
    note(subject.number());
    if (subject.work != nullptr) {
      for (const formula* part : {&subject.work->body, &subject.work->result}) {
        for (const term& each : part->terms) {
          note(each.source.type);
        }
      }
      for (const array_ref& array : subject.work->arrays) {
        note(array.type);
      }
      note(subject.work->result.type());
      subject.work->result.for_each_output([&](const array_ref& output) { note(output.type); });
    }
    for (std::size_t index = 0; index < used.size(); ++index) {
      const element_facts& type = element_table[index];
      if (used[index] && static_cast<element_type>(index) != element_type::u64) {
        fill(out, "DEFINE_ELEMENT(${type})\n", {{"type", type.name}});
      }
      if (used[index] && type.kind == number_kind::complex) {
        fill(out, "#define T ${type}\n${arithmetic}${functions}#undef T\n",
             {{"type", type.name},
              {"arithmetic", sources::complex},
              {"functions", subject.work != nullptr ? sources::complex_functions : ""}});
      }
    }
  }

  static void write_formulas(std::string& out, const job& work) {
    for (const formula* part : {&work.body, &work.result}) {
      for (const term& each : part->terms) {
        if (each.kind == term_kind::apply && out.find(each.applied->library) == std::string::npos) {
          out += each.applied->library;
        }
      }
    }
    if (!work.body.terms.empty()) {
      formula_writer::write_body(out, work.body);
    }
    formula_writer::write_result(out, work.result);
    if (!work.arrays.empty()) {
      define(out, "FIRST_ARRAY", facts(work.arrays.front().type).name);
    }
  }
};

}  // namespace perch::detail
