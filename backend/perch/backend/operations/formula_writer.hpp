/// \file
/// A formula as OpenCL C.
#pragma once

#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/source_template.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

/// `name` is `body` or `result`, and `NAME` is the same in capitals.
namespace formula_templates {

inline constexpr const char* definitions = R"(
#define ${NAME} ${type}
#define ${NAME}_COUNT ${count}
#define ${NAME}_PARAMETERS ${parameters}
#define ${NAME}_ARGUMENTS ${arguments}
#define ${NAME}_COPIED_LOADS(EACH) ${copied}
#define ${NAME}_MOVING_LOADS(EACH) ${moving}
typedef struct { ${NAME} value[${NAME}_COUNT];${members} } ${name}_values;
)";

inline constexpr const char* load = R"(
typedef struct { char nothing;${members} } result_loaded;
INLINE result_loaded result_load(ulong i, ulong j, uint lanes RESULT_PARAMETERS) {
  result_loaded in;
${statements}  return in;
}
)";

inline constexpr const char* compute = R"(
INLINE ${name}_values ${name}_compute(${given}ulong i, ulong j, uint lanes ${NAME}_PARAMETERS) {
  ${name}_values out;
${statements}  return out;
}
)";

inline constexpr const char* totals = R"(
#define RESULT_SUMS ${count}
#define RESULT_COMBINATION(n) (${combinations}0)
#define RESULT_PASS(n) (${passes}0)
)";

inline constexpr const char* finish_row = R"(
INLINE void result_finish_row(result_values totals, ulong i RESULT_PARAMETERS) {
  const ulong j = 0;
  const uint lanes = 1;
${statements}}
)";

inline constexpr const char* store = R"(
INLINE void result_store(result_values out, ulong i, ulong j, uint lanes RESULT_PARAMETERS) {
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
  static void write_body(std::string& out, const formula& work) {
    formula_writer(out, work, "body", "BODY").write_values();
  }

  static void write_result(std::string& out, const formula& work) {
    const formula_writer writer(out, work, "result", "RESULT");
    if (work.by_rows) {
      writer.write_load();
    }
    writer.write_values();
    if (work.sums != 0) {
      writer.write_totals();
    }
    if (work.sums != 0 || work.by_rows || !work.row_outputs.empty()) {
      writer.write_finish_row();
    }
    writer.write_store();
  }

 private:
  /// Writes the functions that the terms apply, and the formula's macros and type.
  formula_writer(std::string& out, const formula& work, std::string_view name,
                 std::string_view macro)
      : out_(out), work_(work), name_(name), macro_(macro) {
    std::string copied;
    std::string moving;
    for (std::size_t index = 0; index < work.terms.size(); ++index) {
      declare_term(index);
      if (work.terms[index].is_copied) {
        append(copied, {"EACH(", type_of(index), ", ", variable(index), ") "});
      }
      if (work.terms[index].kind == term_kind::load &&
          stride_class(work.terms[index].source.walked()) != 0) {
        append(moving, {"EACH(", variable(index), ") "});
      }
    }
    std::size_t outputs = 0;
    work.for_each_output([&](const array_ref& output) {
      declare({"global ", facts(output.type).name, "_stored*"}, {"result_out", outputs});
      declare({"window"}, {"result_out", outputs++, "_at"});
    });
    std::string members = work.index ? " u64 index;" : "";
    for (std::size_t number = 0; number < work.outputs.size(); ++number) {
      if (has_own_type(number)) {
        append(members, {" ", facts(work.outputs[number].type).name, " ", member(number), ";"});
      }
    }
    fill(out, formula_templates::definitions,
         {{"name", name},
          {"NAME", macro},
          {"type", facts(work.type()).name},
          {"count", work.values.size()},
          {"parameters", parameters_},
          {"arguments", arguments_},
          {"copied", copied},
          {"moving", moving},
          {"members", members}});
  }

  [[nodiscard]] std::string variable(std::size_t index) const { return join({name_, "_", index}); }

  [[nodiscard]] std::string_view type_of(std::size_t index) const {
    return facts(work_.terms[index].source.type).name;
  }

  [[nodiscard]] bool has_own_type(std::size_t value) const {
    return value < work_.outputs.size() &&
           working_type(work_.outputs[value].type) != working_type(work_.type());
  }

  /// Where a value is in the formula's struct.
  [[nodiscard]] std::string member(std::size_t value) const {
    return has_own_type(value) ? join({"other", value}) : join({"value[", value, "]"});
  }

  void declare(phrases type, phrases variable) {
    append(parameters_, {", ", join(type), " ", join(variable)});
    append(arguments_, {", ", join(variable)});
  }

  void declare_term(std::size_t index) {
    const term& each = work_.terms[index];
    if (each.reads()) {
      declare({"global const ", type_of(index), "_stored*"}, {variable(index)});
    }
    if (each.reads() || each.walks()) {
      declare({"window"}, {variable(index), "_at"});
    } else if (each.kind == term_kind::constant) {
      declare({type_of(index), "_one"}, {variable(index)});
    } else if (each.kind == term_kind::apply) {
      write_function(index);
    } else if (each.kind == term_kind::fused) {
      append(given_, {type_of(index), " ", variable(index), ", "});
    }
  }

  void write_function(std::size_t index) const {
    constexpr std::string_view letters = "abcdefgh";
    const term& call = work_.terms[index];
    std::string parameters;
    for (std::size_t n = 0; n < call.arity; ++n) {
      append(parameters,
             {n == 0 ? "" : ", ", type_of(call.arguments[n]), " ", letters.substr(n, 1)});
    }
    fill(out_, formula_templates::function,
         {{"type", type_of(index)},
          {"first_type", type_of(call.arguments[0])},
          {"function", variable(index)},
          {"parameters", parameters},
          {"code", call.applied->code}});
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
      case term_kind::total:
        return "totals.value[${total}]";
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
    for (std::size_t n = 1; n < call.arity; ++n) {
      append(text, {", t", call.arguments[n]});
    }
    return text;
  }

  [[nodiscard]] std::string value_of(std::size_t index) const {
    const term& each = work_.terms[index];
    std::size_t total = work_.values.size() - work_.sums;
    for (std::size_t before = 0; each.kind == term_kind::total && before < index; ++before) {
      total += work_.terms[before].kind == term_kind::total ? 1U : 0U;
    }
    std::string text;
    fill(text, value_template(each.kind),
         {{"type", type_of(index)},
          {"x", variable(index)},
          {"walk",
           walk(variable(index), each.is_copied ? window{.across = 1} : each.source.walked())},
          {"arguments", arguments_of(each, variable(index))},
          {"total", total}});
    return text;
  }

  /// Whether a kernel that passes along a row several times may keep the term from the first.
  [[nodiscard]] bool is_preloaded(const term& each) const {
    return work_.by_rows && each.kind == term_kind::load && each.source.at.across != 0;
  }

  /// A variable for each term that is `wanted`, and for those that they need.
  [[nodiscard]] std::string variables(std::vector<bool> wanted, bool has_loaded) const {
    work_.mark_needed(wanted, false);
    std::string text;
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      if (wanted[index]) {
        const bool is_loaded = has_loaded && is_preloaded(work_.terms[index]);
        append(text, {"  const ", type_of(index), " t", index, " = ",
                      is_loaded ? join({"in.t", index}) : value_of(index), ";\n"});
      }
    }
    return text;
  }

  void write_load() const {
    std::string members;
    std::string statements;
    for (std::size_t index = 0; index < work_.terms.size(); ++index) {
      if (is_preloaded(work_.terms[index])) {
        append(members, {" ", type_of(index), " t", index, ";"});
        append(statements, {"  in.t", index, " = ", value_of(index), ";\n"});
      }
    }
    fill(out_, formula_templates::load, {{"members", members}, {"statements", statements}});
  }

  void write_values() const {
    std::vector<bool> wanted(work_.terms.size());
    std::string results;
    for (std::size_t number = 0; const term_index value : work_.values) {
      wanted[value] = true;
      append(results, {"  out.", member(number++), " = t", value, ";\n"});
    }
    if (work_.index) {
      wanted[*work_.index] = true;
      append(results, {"  out.index = t", *work_.index, ";\n"});
    }
    fill(out_, formula_templates::compute,
         {{"name", name_},
          {"NAME", macro_},
          {"given", work_.by_rows ? "result_loaded in, result_values totals, " : given_},
          {"statements", variables(std::move(wanted), true) + results}});
  }

  void write_totals() const {
    const std::vector<std::size_t> passes_before = work_.passes_before();
    std::string combinations;
    std::string passes;
    std::size_t value = work_.values.size() - work_.sums;
    for (const term& each : work_.terms) {
      if (each.kind == term_kind::total) {
        append(combinations, {"n == ", value, " ? ", static_cast<int>(each.combined_by), " : "});
        append(passes, {"n == ", value++, " ? ", passes_before[each.arguments[0]], " : "});
      }
    }
    fill(out_, formula_templates::totals,
         {{"count", work_.sums}, {"combinations", combinations}, {"passes", passes}});
  }

  static void add_store(std::string& text, std::size_t number, const array_ref& output,
                        const std::string& value, const std::string& position) {
    append(text, {"  ", facts(output.type).name, "_store(", value, ", result_out", number, " + ",
                  position, ", lanes);\n"});
  }

  /// All the loads come before the first store, which may be to one of them.
  void write_finish_row() const {
    std::vector<bool> wanted(work_.terms.size());
    std::string stores;
    for (std::size_t number = work_.outputs.size(); const row_output& output : work_.row_outputs) {
      wanted[output.value] = true;
      add_store(stores, number, output.to, join({"t", output.value}),
                walk(join({"result_out", number}), {}));
      ++number;
    }
    fill(out_, formula_templates::finish_row,
         {{"statements", variables(std::move(wanted), false) + stores}});
  }

  /// Without totals to wait for, whoever has the first element finishes the row too.
  void write_store() const {
    std::string stores;
    for (std::size_t number = 0; number < work_.outputs.size(); ++number) {
      const array_ref& output = work_.outputs[number];
      const std::string x = join({"result_out", number});
      add_store(stores, number, output, "out." + member(number),
                walk(x, output.at, work_.index ? "out.index" : "i"));
    }
    if (work_.sums == 0 && !work_.by_rows && !work_.row_outputs.empty()) {
      stores += "  if (i == 0 && j == 0) {\n    result_finish_row(out, 0 RESULT_ARGUMENTS);\n  }\n";
    }
    fill(out_, formula_templates::store, {{"statements", stores}});
  }

  std::string& out_;
  const formula& work_;
  std::string_view name_;
  std::string_view macro_;
  std::string parameters_;
  std::string arguments_;
  std::string given_;  ///< The parameters for what the job's own operation gives.
};

}  // namespace perch::detail
