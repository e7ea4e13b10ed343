/// \file
/// A formula as OpenCL C, as part of a program's key, and as kernel arguments. The three walks
/// stand together because they must agree.
///
/// For the name `result` the source defines `RESULT`, the element type; `result_values`;
/// `RESULT_PARAMETERS` and `RESULT_ARGUMENTS`; `RESULT_CROSSING_LOADS`; `result_compute`; and
/// `result_store`. With sums, it also defines `RESULT_SUMS` and `result_store_sums`.
#pragma once

#include <perch/backend/launch.hpp>
#include <perch/backend/memory_pool.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/program_cache.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace perch::detail {

/// Strides of 0 and 1 along a row are compiled in, since they decide how loads vectorise.
constexpr std::uint64_t stride_class(const window& at) {
  return std::min<std::size_t>(at.across, 2);
}

[[gnu::cold]] inline void add_to_key(program_key& key, const formula& work) {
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
  for (const operand& output : work.outputs) {
    key.push_back(word(0, 0, output.type, stride_class(output.at)));
  }
}

inline void pass_window(launch& call, const window& at) {
  call.pass(std::array<cl_ulong, 3>{at.offset, at.down, at.across});
}

[[gnu::cold]] inline void pass_formula(launch& call, const formula& work,
                                       const sequence<lease>& slots) {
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
  for (const operand& output : work.outputs) {
    const allocation& target = *slots[output.slot];
    // Outputs of one formula never overlap, so those that share a slot add up.
    std::size_t written = 0;
    for (const operand& other : work.outputs) {
      written += other.slot == output.slot ? other.at.size() * facts(other.type).bytes : 0;
    }
    call.pass_buffer(target.memory,
                     written == target.bytes && !work.index ? access::overwrite : access::update);
    pass_window(call, output.at);
  }
}

class formula_writer {
 public:
  [[gnu::cold]] static void write(std::string& out, const formula& work, std::string_view name,
                                  std::string_view macro) {
    formula_writer writer(work, name);
    for (std::size_t index = 0; index < work.terms.size(); ++index) {
      writer.write_term(out, index);
    }
    writer.write_results();

    const std::string signature =
        join({"ulong i, ulong j, uint lanes ", macro, "_PARAMETERS) {\n"});
    append(out, {"#define ",
                 macro,
                 " ",
                 facts(work.type()).name,
                 "\n",  //
                 "#define ",
                 macro,
                 "_COUNT ",
                 work.values.size(),
                 "\n",  //
                 "#define ",
                 macro,
                 "_PARAMETERS ",
                 writer.parameters_,
                 "\n",  //
                 "#define ",
                 macro,
                 "_ARGUMENTS ",
                 writer.arguments_,
                 "\n",  //
                 "#define ",
                 macro,
                 "_CROSSING_LOADS(EACH) ",
                 writer.crossing_,
                 "\n",  //
                 "typedef struct { ",
                 macro,
                 " value[",
                 macro,
                 "_COUNT];",  //
                 work.index ? " u64 index;" : "",
                 " } ",
                 name,
                 "_values;\n",  //
                 "INLINE ",
                 name,
                 "_values ",
                 name,
                 "_compute(",
                 writer.fused_,
                 signature,
                 writer.compute_,
                 "}\n"});
    if (!work.outputs.empty()) {
      append(out, {"INLINE void ", name, "_store(", name, "_values out, ", signature, writer.store_,
                   "}\n"});
    }
    if (work.sums != 0) {
      append(out, {"#define ", macro, "_SUMS ", work.sums, "\nINLINE void ", name, "_store_sums(",
                   name, "_values out, ", signature, writer.store_sums_, "}\n"});
    }
  }

 private:
  formula_writer(const formula& work, std::string_view name) : work_(work), name_(name) {}

  [[gnu::cold]] void declare(phrases type, phrases variable) {
    append(parameters_, {", ", join(type), " ", join(variable)});
    append(arguments_, {", ", join(variable)});
  }

  /// The position of element (i, j), and the distance between lanes, as two arguments.
  [[gnu::cold]] static std::string walk(const std::string& variable, const window& at) {
    const std::string across = stride_class(at) < 2 ? join({at.across}) : variable + "_at.across";
    return join(
        {"(", variable, "_at.offset + i * ", variable, "_at.down + j * ", across, "), ", across});
  }

  [[gnu::cold]] void write_term(std::string& out, std::size_t index) {
    const term& each = work_.terms[index];
    const std::string_view type = facts(each.source.type).name;
    const std::string variable = join({name_, "_", index});
    if (each.reads()) {
      declare({"global const ", type, "_stored*"}, {variable});
    }
    if (each.reads() || each.walks()) {
      declare({"window"}, {variable, "_at"});
    }
    if (each.crosses()) {
      append(crossing_, {"EACH(", type, ", ", variable, ") "});
    }

    append(compute_, {"  const ", type, " t", index, " = "});
    switch (each.kind) {
      case term_kind::load:
        append(compute_,
               {type, "_load(", variable, " + ", walk(variable, each.source.walked()), ", lanes)"});
        break;
      case term_kind::gather:
        append(compute_, {type, "_load(", variable, " + ", variable, "_at.offset + t",
                          each.arguments[0], " * ", variable, "_at.down, 0, 1)"});
        break;
      case term_kind::position:
        append(compute_, {"positions(", walk(variable, each.source.walked()), ")"});
        break;
      case term_kind::constant:
        declare({type, "_one"}, {variable});
        append(compute_, {"(", type, ")(", variable, ")"});
        break;
      case term_kind::apply:
        write_call(out, each, variable);
        break;
      case term_kind::fused:
        fused_ = join({type, " fused, "});
        append(compute_, {"fused"});
        break;
    }
    append(compute_, {";\n"});
  }

  [[gnu::cold]] void write_call(std::string& out, const term& call, const std::string& variable) {
    const auto type_of = [&](std::size_t argument) {
      return facts(work_.terms[call.arguments[argument]].source.type).name;
    };
    append(out, {"#define T ", facts(call.source.type).name, "\n#define A ", type_of(0),
                 "\nINLINE T ", variable, "("});
    append(compute_, {variable, "("});
    for (std::size_t argument = 0; argument < call.arity; ++argument) {
      const char* const comma = argument == 0 ? "" : ", ";
      append(out,
             {comma, type_of(argument), " ", std::string_view("abcdefgh").substr(argument, 1)});
      append(compute_, {comma, "t", call.arguments[argument]});
    }
    append(out, {") { return ", call.applied->code, "; }\n#undef T\n#undef A\n"});
    append(compute_, {")"});
  }

  [[gnu::cold]] void write_results() {
    append(compute_, {"  ", name_, "_values out;\n"});
    for (std::size_t index = 0; index < work_.values.size(); ++index) {
      append(compute_, {"  out.value[", index, "] = t", work_.values[index], ";\n"});
    }
    if (work_.index) {
      append(compute_, {"  out.index = t", *work_.index, ";\n"});
    }
    append(compute_, {"  return out;\n"});

    for (std::size_t index = 0; index < work_.outputs.size(); ++index) {
      const std::string_view type = facts(work_.type()).name;
      const std::string variable = join({name_, "_out", index});
      declare({"global ", type, "_stored*"}, {variable});
      declare({"window"}, {variable, "_at"});
      const std::string where =
          work_.index ? join({variable, "_at.offset + out.index * ", variable, "_at.down, 0"})
                      : walk(variable, work_.outputs[index].at);
      append(
          index + work_.sums < work_.outputs.size() ? store_ : store_sums_,
          {"  ", type, "_store(out.value[", index, "], ", variable, " + ", where, ", lanes);\n"});
    }
  }

  const formula& work_;
  std::string_view name_;
  std::string parameters_;
  std::string arguments_;
  std::string crossing_;
  std::string fused_;
  std::string compute_;
  std::string store_;
  std::string store_sums_;
};

}  // namespace perch::detail
