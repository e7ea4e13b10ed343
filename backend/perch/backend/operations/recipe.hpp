/// \file
/// Everything that determines a program, from which follow both its key and its source.
#pragma once

#include <perch/backend/capabilities.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/program_cache.hpp>
#include <perch/backend/sequence.hpp>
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

struct recipe {
  const kernel_family& family;
  const job& work;
  std::size_t lanes;
  std::initializer_list<setting> settings;
  std::size_t nvidia_registers = 0;  ///< A limit for each work-item, or 0 for none.

  [[nodiscard]] program_key key() const {
    program_key key;
    for (const std::uint64_t word :
         std::array<std::uint64_t, 3>{family.id, lanes, nvidia_registers}) {
      key.push_back(word);
    }
    for (const operand& array : work.arrays) {
      key.push_back(static_cast<std::uint64_t>(array.type));
    }
    for (const setting& macro : settings) {
      key.push_back(macro.value);
    }
    add_to_key(key, work.body);
    add_to_key(key, work.result);
    return key;
  }

  [[nodiscard, gnu::cold, gnu::noinline]] program_source source() const {
    program_source made;
    made.edit_ptx = family.edit_ptx;
    std::string& out = made.text;
    append(out, {"#define LANES ", lanes, "\n"});
    for (const setting& macro : settings) {
      append(out, {"#define ", macro.name, " ", macro.value, "\n"});
    }
    append(out, {sources::elements});
    define_elements(out);
    include_libraries(out);
    if (!work.body.terms.empty()) {
      formula_writer::write(out, work.body, "body", "BODY");
    }
    formula_writer::write(out, work.result, "result", "RESULT");
    if (!work.arrays.empty()) {
      append(out, {"#define FIRST_ARRAY ", facts(work.arrays.front().type).name, "\n"});
    }
    for (const char* const file : family.files) {
      append(out, {file != nullptr ? file : ""});
    }

    // PoCL prints a count of warnings, some about its own headers, to the application's stderr.
    made.options =
        nvidia_registers != 0 ? join({"-w -cl-nv-maxrregcount=", nvidia_registers}) : "-w";
    for (const std::string_view name : family.kernels) {
      if (!name.empty()) {
        made.kernel_names.push_back(name);
      }
    }
    return made;
  }

 private:
  /// Only the types in use are defined, so a float kernel builds on a device without double.
  [[gnu::cold]] void define_elements(std::string& out) const {
    std::array<bool, element_table.size()> used{};
    const auto note = [&](element_type type) { used[static_cast<std::size_t>(type)] = true; };
    for (const formula* part : {&work.body, &work.result}) {
      for (const term& each : part->terms) {
        note(each.source.type);
      }
    }
    note(work.result.type());
    for (std::size_t index = 0; index < used.size(); ++index) {
      const element_facts& type = element_table[index];
      if (used[index] && static_cast<element_type>(index) != element_type::u64) {
        append(out, {"DEFINE_ELEMENT(", type.name, ")\n"});
      }
      if (used[index] && type.kind == number_kind::complex) {
        append(out, {"#define T ", type.name, "\n", sources::complex, sources::complex_functions,
                     "#undef T\n"});
      }
    }
  }

  [[gnu::cold]] void include_libraries(std::string& out) const {
    for (const formula* part : {&work.body, &work.result}) {
      for (const term& each : part->terms) {
        if (each.kind == term_kind::apply && out.find(each.applied->library) == std::string::npos) {
          append(out, {each.applied->library});
        }
      }
    }
  }
};

}  // namespace perch::detail
