#include "charts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <map>
#include <utility>

namespace bench {
namespace {

constexpr double chart_width = 480;
constexpr double bar_pitch = 24;

/// The value of an attribute.
struct svg_value {
  svg_value(const char* given) : text(given) {}
  svg_value(std::string given) : text(std::move(given)) {}
  svg_value(double number) : text(rounded_text(number)) {}

  std::string text;
};

/// \param content Markup, which is not escaped again.
std::string svg_element(const std::string& name,
                        std::initializer_list<std::pair<const char*, svg_value>> attributes,
                        const std::string& content = "") {
  std::string text = "<" + name;
  for (const auto& [key, value] : attributes) {
    text.append(" ").append(key).append("=\"").append(escaped(value.text)).append("\"");
  }
  return text + ">" + content + "</" + name + ">\n";
}

std::string svg_text(double x, double y, const std::string& text, const char* anchor = "start",
                     const char* colour = "#343a40", const char* weight = "normal") {
  return svg_element(
      "text",
      {{"x", x}, {"y", y}, {"text-anchor", anchor}, {"fill", colour}, {"font-weight", weight}},
      escaped(text));
}

std::string svg_picture(double width, double height, const std::string& content) {
  return svg_element("svg",
                     {{"xmlns", "http://www.w3.org/2000/svg"},
                      {"viewBox", "0 0 " + rounded_text(width) + " " + rounded_text(height)},
                      {"font-family", "system-ui, Helvetica, Arial, sans-serif"},
                      {"font-size", "12"}},
                     content);
}

/// A library has the same colour in every chart.
const char* colour_of(const std::string& contender) {
  constexpr std::array<std::pair<const char*, const char*>, 7> colours{{{"Perch,", "#f59f00"},
                                                                        {"Perch", "#e8590c"},
                                                                        {"cu", "#2f9e44"},
                                                                        {"CLBlast", "#1c7ed6"},
                                                                        {"ViennaCL", "#7048e8"},
                                                                        {"OpenBLAS", "#0c8599"},
                                                                        {"Eigen", "#a61e4d"}}};
  for (const auto& [start, colour] : colours) {
    if (contender.starts_with(start)) {
      return colour;
    }
  }
  return "#868e96";
}

/// Cut between characters of UTF-8.
std::string shortened(std::string text, std::size_t most) {
  if (text.size() > most) {
    while (most > 1 && (static_cast<unsigned char>(text[most - 1]) & 0xC0U) == 0x80) {
      --most;
    }
    text.replace(most - 1, std::string::npos, "…");
  }
  return text;
}

std::string bars_of(const comparison& result) {
  constexpr double left = 165;
  constexpr double length = chart_width - left - 60;
  double largest = 0;
  for (const series& measured : result.contenders) {
    largest = std::max(largest, median_of(measured));
  }
  std::string bars;
  for (double top = 0; const series& measured : result.contenders) {
    const double width = largest > 0 ? length * (median_of(measured) / largest) : 0;
    const char* const weight = top == 0 ? "bold" : "normal";
    bars += svg_text(left - 8, top + 15, shortened(measured.name, 25), "end", "#343a40", weight);
    bars += svg_element("rect",
                        {{"x", left},
                         {"y", top + 3},
                         {"width", std::max(width, 1.0)},
                         {"height", bar_pitch - 7},
                         {"fill", colour_of(measured.name)}},
                        svg_element("title", {}, escaped(measured.name)));
    bars += svg_text(left + width + 6, top + 15, rounded_text(median_of(measured)), "start",
                     "#343a40", weight);
    top += bar_pitch;
  }
  return bars;
}

double height_of_bars(const comparison& result) {
  return bar_pitch * static_cast<double>(result.contenders.size());
}

/// A name cut into text and sizes by turns. A size is a word such as `4096`, `64x64` or `200^3`.
std::vector<std::string> split_at_sizes(const std::string& name) {
  std::vector<std::string> parts(1);
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::max(at + 1, std::min(name.find_first_of(" ,()", at), name.size()));
    const std::string word = name.substr(at, end - at);
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      parts.insert(parts.end(), {word, ""});
    } else {
      parts.back() += word;
    }
    at = end;
  }
  return parts;
}

/// `64x64x64` as `64³`.
std::string brief_size(const std::string& size) {
  const std::string side = size.substr(0, size.find('x'));
  return size == side + "x" + side                ? side + "²"
         : size == side + "x" + side + "x" + side ? side + "³"
                                                  : size;
}

void name_family(result_family& family) {
  std::vector<std::vector<std::string>> names;
  names.reserve(family.members.size());
  for (const comparison* const member : family.members) {
    names.push_back(split_at_sizes(member->work));
  }
  family.sizes.resize(names.size());
  for (std::size_t part = 0; part < names[0].size(); ++part) {
    const bool shared = std::all_of(names.begin(), names.end(),
                                    [&](const auto& name) { return name[part] == names[0][part]; });
    family.title += shared ? names[0][part] : "n";
    for (std::size_t member = 0; member < names.size() && !shared; ++member) {
      std::string& size = family.sizes[member];
      size = size.empty() ? brief_size(names[member][part]) : size;
    }
  }
}

/// 1, 2 or 5 times a power of ten, such that at most five steps reach `largest`.
double grid_step(double largest) {
  const double power = std::pow(10, std::floor(std::log10(largest / 5)));
  const double steps = largest / 5 / power;
  return power * (steps <= 1 ? 1 : steps <= 2 ? 2 : steps <= 5 ? 5 : 10);
}

/// One contender's medians, by the place of each size in its family.
struct plotted_line {
  std::string name;
  const char* colour;
  std::map<std::size_t, double> medians = {};
};

/// The contender's own colour, unless an earlier line has it.
const char* free_colour(const std::string& contender, const std::vector<plotted_line>& lines) {
  for (const char* const colour :
       {colour_of(contender), "#212529", "#e64980", "#82c91e", "#15aabf", "#8d6e63"}) {
    if (std::none_of(lines.begin(), lines.end(), [&](const plotted_line& line) {
          return std::string_view(line.colour) == colour;
        })) {
      return colour;
    }
  }
  return colour_of(contender);
}

std::vector<plotted_line> lines_of(const result_family& family) {
  std::vector<plotted_line> lines;
  for (std::size_t place = 0; place < family.members.size(); ++place) {
    for (const series& measured : family.members[place]->contenders) {
      const auto known = std::find_if(lines.begin(), lines.end(), [&](const plotted_line& line) {
        return line.name == measured.name;
      });
      plotted_line& line =
          known != lines.end()
              ? *known
              : lines.emplace_back(measured.name, free_colour(measured.name, lines));
      line.medians[place] = median_of(measured);
    }
  }
  return lines;
}

/// The area in which curves are drawn.
struct plot_area {
  static constexpr double left = 56;
  static constexpr double right = chart_width - 8;
  static constexpr double top = 10;
  static constexpr double bottom = 200;

  std::size_t places;
  double highest;

  [[nodiscard]] double x(std::size_t place) const {
    return left + (right - left) * (static_cast<double>(place) + 0.5) / static_cast<double>(places);
  }
  [[nodiscard]] double y(double value) const { return bottom - (bottom - top) * (value / highest); }

  [[nodiscard]] std::string level(double value, const char* colour, const char* dashes) const {
    return svg_element("line", {{"x1", left},
                                {"x2", right},
                                {"y1", y(value)},
                                {"y2", y(value)},
                                {"stroke", colour},
                                {"stroke-dasharray", dashes}});
  }

  [[nodiscard]] std::string curve(const plotted_line& line) const {
    const char* const colour = line.colour;
    std::string points;
    std::string dots;
    for (const auto& [place, value] : line.medians) {
      points += rounded_text(x(place)) + "," + rounded_text(y(value)) + " ";
      dots +=
          svg_element("circle", {{"cx", x(place)}, {"cy", y(value)}, {"r", "3"}, {"fill", colour}},
                      svg_element("title", {}, escaped(line.name + ": " + rounded_text(value))));
    }
    return svg_element("polyline", {{"points", points},
                                    {"fill", "none"},
                                    {"stroke", colour},
                                    {"stroke-width", line.name == "Perch" ? "3" : "1.5"}}) +
           dots;
  }
};

}  // namespace

std::vector<result_family> families_of(const std::vector<comparison>& results) {
  std::vector<result_family> families;
  std::map<std::vector<std::string>, std::size_t> known;
  for (const comparison& result : results) {
    std::vector<std::string> skeleton = split_at_sizes(result.work);
    for (std::size_t size = 1; size < skeleton.size(); size += 2) {
      skeleton[size].clear();
    }
    skeleton.push_back(result.unit);
    const auto [found, is_new] = known.try_emplace(skeleton, families.size());
    (is_new ? families.emplace_back() : families[found->second]).members.push_back(&result);
  }
  std::for_each(families.begin(), families.end(), name_family);
  return families;
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      safe += "&#" + std::to_string(letter) + ";";
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

std::string rounded_text(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), value >= 999.5 && value < 1e9 ? "%.0f" : "%.3g", value);
  return text.data();
}

std::string bar_chart(const comparison& result) {
  return svg_picture(chart_width, height_of_bars(result), bars_of(result));
}

std::string curve_chart(const result_family& family, const ceiling* limit) {
  const std::vector<plotted_line> lines = lines_of(family);
  double largest = std::max(limit != nullptr ? limit->rate : 0, 1e-9);
  for (const plotted_line& line : lines) {
    for (const auto& [place, value] : line.medians) {
      largest = std::max(largest, value);
    }
  }
  const double step = grid_step(largest);
  const auto steps = static_cast<int>(std::ceil(largest / step));
  const plot_area index_ranges{family.members.size(), steps * step};

  std::string drawn;
  for (int level = 0; level <= steps; ++level) {
    drawn += index_ranges.level(level * step, "#dee2e6", "none");
    drawn += svg_text(plot_area::left - 6, index_ranges.y(level * step) + 4,
                      rounded_text(level * step), "end");
  }
  for (std::size_t place = 0; place < index_ranges.places; place += (index_ranges.places + 5) / 6) {
    drawn += svg_text(index_ranges.x(place), plot_area::bottom + 17,
                      shortened(family.sizes[place], 12), "middle");
  }
  if (limit != nullptr) {
    drawn += index_ranges.level(limit->rate, "#343a40", "5 4");
    drawn +=
        svg_text(plot_area::left + 4, index_ranges.y(limit->rate) + 14, "ceiling: " + limit->name);
  }
  std::string curves;  // Perch's is drawn last, and so on top.
  for (const plotted_line& line : lines) {
    curves.insert(0, index_ranges.curve(line));
  }
  drawn += curves;
  double x = plot_area::left;
  double y = plot_area::bottom + 40;
  for (const plotted_line& line : lines) {
    const std::string label = "● " + shortened(line.name, 50);
    const double width = 7.5 * static_cast<double>(label.size());
    if (x + width > chart_width) {
      x = plot_area::left;
      y += 18;
    }
    drawn += svg_text(std::exchange(x, x + width), y, label, "start", line.colour, "bold");
  }
  return svg_picture(chart_width, y + 8, drawn);
}

std::string summary_chart(const saved_run& whole) {
  constexpr double margin = 16;
  constexpr double heading = 40;
  std::string drawn =
      svg_element("rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "#fff"}});
  double top = margin;
  for (std::size_t first = 0; first < whole.results.size(); first += 2) {
    double tallest = 0;
    for (std::size_t index = first; index < std::min(first + 2, whole.results.size()); ++index) {
      const comparison& result = whole.results[index];
      const double left = margin + (index == first ? 0 : chart_width);
      drawn += svg_text(left, top + 12, shortened(result.work, 66), "start", "#212529", "bold");
      drawn += svg_text(left, top + 29,
                        result.unit + (result.higher_is_better ? "" : ", less is better"));
      drawn += svg_element("g",
                           {{"transform", "translate(" + rounded_text(left) + " " +
                                              rounded_text(top + heading) + ")"}},
                           bars_of(result));
      tallest = std::max(tallest, height_of_bars(result));
    }
    top += heading + tallest + margin;
  }
  drawn += svg_text(margin, top + 6, whole.device + ", driver " + whole.driver, "start", "#868e96");
  return svg_picture(2 * (chart_width + margin), top + margin, drawn);
}

}  // namespace bench
