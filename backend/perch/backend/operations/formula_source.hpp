/// \file
/// A formula as OpenCL C, as part of a program's key, and as kernel arguments. The three walks
/// stand together because they must agree.
#pragma once

#include <perch/backend/device/launch.hpp>
#include <perch/backend/memory/memory_pool.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/parameter.hpp>
#include <perch/backend/operations/source_template.hpp>
#include <perch/backend/program/program_cache.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

/// Strides of 0 and 1 along a row are compiled in, since they decide how loads vectorise.
constexpr std::uint64_t stride_class(const window& at) {
  return std::min<std::size_t>(at.across, 2);
}

inline void add_to_key(program_key& key, const formula& work) {
  const auto word = [](auto a, auto b, auto c, auto d) {
    return static_cast<std::uint64_t>(a) << 48 | static_cast<std::uint64_t>(b) << 32 |
           static_cast<std::uint64_t>(c) << 16 | static_cast<std::uint64_t>(d);
  };
  key.push_back(word(work.terms.size(), work.values.size(), work.outputs.size() - work.sums,
                     work.index ? *work.index + 1 : 0));
  for (const term& each : work.terms) {
    const std::uint64_t strides = stride_class(each.source.walked()) + (each.crosses() ? 3 : 0);
    key.push_back(word(each.kind, each.source.type, each.arity, each.walks() ? strides : 0));
    for (const term_index argument : std::span(each.arguments).first(each.arity)) {
      key.push_back(argument);
    }
    if (each.kind == term_kind::apply) {
      key.push_back(each.applied->id);
    }
  }
  for (const term_index value : work.values) {
    key.push_back(value);
  }
  for (const array_ref& output : work.outputs) {
    key.push_back(word(0, 0, output.type, stride_class(output.at)));
  }
}

inline void pass_formula(launch& call, const formula& work, const std::vector<lease>& slots) {
  for (const term& each : work.terms) {
    if (each.reads()) {
      call.pass_buffer(slots[each.source.slot]->memory, access::read);
    }
    if (each.reads() || each.walks()) {
      pass_window(call, each.source.walked());
    } else if (each.kind == term_kind::constant) {
      call.pass_bytes(each.value.bytes.data(), facts(each.source.type).working_bytes);
    }
  }
  for (const array_ref& output : work.outputs) {
    const allocation& target = *slots[output.slot];
    // Outputs of one formula never overlap, so those that share a slot add up.
    std::size_t written = 0;
    for (const array_ref& other : work.outputs) {
      written += other.slot == output.slot ? other.at.size() * facts(other.type).bytes : 0;
    }
    call.pass_buffer(target.memory,
                     written == target.bytes && !work.index ? access::overwrite : access::update);
    pass_window(call, output.at);
  }
}

/// The text of a formula. `name` is `body` or `result`, and `NAME` is the same in capitals.
namespace formula_templates {

inline constexpr const char* definitions = R"(
#define ${NAME} ${type}
#define ${NAME}_COUNT ${count}
#define ${NAME}_PARAMETERS ${parameters}
#define ${NAME}_ARGUMENTS ${arguments}
#define ${NAME}_CROSSING_LOADS(EACH) ${crossing}
typedef struct { ${NAME} value[${NAME}_COUNT];${fields} } ${name}_values;
INLINE ${name}_values ${name}_compute(${fused}ulong i, ulong j, uint lanes ${NAME}_PARAMETERS) {
${compute}  return out;
}
)";

inline constexpr const char* store = R"(
INLINE void ${name}_${store}(${name}_values out, ulong i, ulong j, uint lanes ${NAME}_PARAMETERS) {
${statements}}
)";

inline constexpr const char* function = R"(
#define T ${type}
#define A ${first_type}
INLINE T ${function}(${parameters}) { return ${code}; }
#undef T
#undef A
)";

}  // namespace formula_templates

class formula_writer {
 public:
  static void write(std::string& out, const formula& work, std::string_view name,
                    std::string_view macro) {
    formula_writer writer(work, name);
    for (std::size_t index = 0; index < work.terms.size(); ++index) {
      writer.write_term(out, index);
    }
    writer.write_values();
    writer.write_outputs();

    fill(out, formula_templates::definitions,
         {{"name", name},
          {"NAME", macro},
          {"type", facts(work.type()).name},
          {"count", work.values.size()},
          {"parameters", writer.parameters_},
          {"arguments", writer.arguments_},
          {"crossing", writer.crossing_},
          {"fields", writer.fields_},
          {"fused", writer.fused_},
          {"compute", writer.compute_}});
    const auto write_store = [&](std::string_view store, const std::string& statements) {
      fill(out, formula_templates::store,
           {{"name", name}, {"NAME", macro}, {"store", store}, {"statements", statements}});
    };
    if (!work.outputs.empty()) {
      write_store("store", writer.store_);
    }
    if (work.sums != 0) {
      fill(out, "#define ${NAME}_SUMS ${sums}\n", {{"NAME", macro}, {"sums", work.sums}});
      write_store("store_sums", writer.store_sums_);
    }
  }

 private:
  formula_writer(const formula& work, std::string_view name) : work_(work), name_(name) {}

  void declare(phrases type, phrases variable) {
    append(parameters_, {", ", join(type), " ", join(variable)});
    append(arguments_, {", ", join(variable)});
  }

  /// The position of element (i, j), and the distance between lanes, as two arguments.
  static std::string walk(const std::string& variable, const window& at, const char* row = "i") {
    const std::string across = stride_class(at) < 2 ? join({at.across}) : variable + "_at.across";
    std::string both;
    fill(both, "(${x}_at.offset + ${row} * ${x}_at.down + j * ${across}), ${across}",
         {{"x", variable}, {"row", row}, {"across", across}});
    return both;
  }

  static constexpr const char* value_template(term_kind kind) {
    switch (kind) {
      case term_kind::load:
        return "${type}_load(${x} + ${walk}, lanes)";
      case term_kind::gather:
        return "${type}_load(${x} + ${x}_at.offset + ${arguments}, 0, 1)";
      case term_kind::position:
        return "positions(${walk})";
      case term_kind::constant:
        return "(${type})(${x})";
      case term_kind::apply:
        return "${x}(${arguments})";
      case term_kind::fused:
        break;
    }
    return "${x}";
  }

  /// The arguments of a function, or the offset that those of a gather stand for.
  static std::string arguments_of(const term& call, const std::string& variable) {
    std::string text = join({"t", call.arguments[0]});
    if (call.kind == term_kind::gather) {
      append(text, {" * ", variable, "_at.down"});
      if (call.arity == 2) {
        append(text, {" + t", call.arguments[1], " * ", variable, "_at.across"});
      }
      return text;
    }
    for (std::size_t argument = 1; argument < call.arity; ++argument) {
      append(text, {", t", call.arguments[argument]});
    }
    return text;
  }

  [[nodiscard]] bool has_own_type(std::size_t value) const {
    return value < work_.outputs.size() && work_.outputs[value].type != work_.type();
  }

  /// Where a value stands among the formula's values.
  [[nodiscard]] std::string field_of(std::size_t value) const {
    return has_own_type(value) ? join({"value_", value}) : join({"value[", value, "]"});
  }

  void write_term(std::string& out, std::size_t index) {
    const term& each = work_.terms[index];
    const std::string_view type = facts(each.source.type).name;
    const std::string variable = join({name_, "_", index});
    if (each.reads()) {
      declare({"global const ", type, "_stored*"}, {variable});
    }
    if (each.reads() || each.walks()) {
      declare({"window"}, {variable, "_at"});
    } else if (each.kind == term_kind::constant) {
      declare({type, "_one"}, {variable});
    } else if (each.kind == term_kind::apply) {
      write_function(out, each, variable);
    } else {
      append(fused_, {type, " ", variable, ", "});
    }
    if (each.crosses()) {
      fill(crossing_, "EACH(${type}, ${x}) ", {{"type", type}, {"x", variable}});
    }
    fill(compute_, join({"  const ${type} t${index} = ", value_template(each.kind), ";\n"}),
         {{"type", type},
          {"index", index},
          {"x", variable},
          {"walk", walk(variable, each.source.walked())},
          {"arguments", arguments_of(each, variable)}});
  }

  void write_function(std::string& out, const term& call, const std::string& function) const {
    constexpr std::string_view letters = "abcdefgh";
    const auto type_of = [&](std::size_t argument) {
      return facts(work_.terms[call.arguments[argument]].source.type).name;
    };
    std::string parameters;
    for (std::size_t argument = 0; argument < call.arity; ++argument) {
      append(parameters,
             {argument == 0 ? "" : ", ", type_of(argument), " ", letters.substr(argument, 1)});
    }
    fill(out, formula_templates::function,
         {{"type", facts(call.source.type).name},
          {"first_type", type_of(0)},
          {"function", function},
          {"parameters", parameters},
          {"code", call.applied->code}});
  }

  void write_values() {
    fill(compute_, "  ${name}_values out;\n", {{"name", name_}});
    for (std::size_t index = 0; index < work_.values.size(); ++index) {
      if (has_own_type(index)) {
        append(fields_, {" ", facts(work_.outputs[index].type).name, " ", field_of(index), ";"});
      }
      fill(compute_, "  out.${field} = t${term};\n",
           {{"field", field_of(index)}, {"term", work_.values[index]}});
    }
    if (work_.index) {
      fields_ += " u64 index;";
      fill(compute_, "  out.index = t${term};\n", {{"term", *work_.index}});
    }
  }

  void write_outputs() {
    const char* const statement = "  ${type}_store(out.${field}, ${x} + ${walk}, lanes);\n";
    for (std::size_t index = 0; index < work_.outputs.size(); ++index) {
      const std::string_view type = facts(work_.outputs[index].type).name;
      const std::string variable = join({name_, "_out", index});
      declare({"global ", type, "_stored*"}, {variable});
      declare({"window"}, {variable, "_at"});
      const bool is_sum = index + work_.sums >= work_.outputs.size();
      fill(is_sum ? store_sums_ : store_, statement,
           {{"type", type},
            {"field", field_of(index)},
            {"x", variable},
            {"walk", walk(variable, work_.outputs[index].at, work_.index ? "out.index" : "i")}});
    }
  }

  const formula& work_;
  std::string_view name_;
  std::string parameters_;
  std::string arguments_;
  std::string crossing_;
  std::string fields_;
  std::string fused_;
  std::string compute_;
  std::string store_;
  std::string store_sums_;
};

}  // namespace perch::detail
