// The page that --html writes.
#include <cstddef>
#include <string>

#include "charts.hpp"

namespace bench {
namespace {

constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px system-ui, sans-serif; color: #212529; background: #f1f3f5; margin: 0 auto;
       max-width: 1560px; padding: 8px 24px 32px; overflow-wrap: anywhere }
h1 { margin-bottom: 4px }
h3 { font-size: 15px; margin: 0 }
p { color: #495057; margin: 4px 0 10px }
div { display: grid; gap: 14px; align-items: start;
      grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
section { background: #fff; border-radius: 8px; padding: 14px 16px }
strong { font-size: 26px }
summary { color: #495057; cursor: pointer; font-size: 13px; margin-top: 6px }
table { border-collapse: collapse; font-size: 13px; width: 100% }
td, th { border-bottom: 1px solid #dee2e6; padding: 3px 6px; text-align: right }
td:nth-child(-n + 2), th:nth-child(-n + 2) { text-align: left }
</style>
)";

std::string html_text(const std::string& tag, const std::string& text) {
  return "<" + tag + ">" + escaped(text) + "</" + tag + ">";
}

std::string table_of(const result_family& family) {
  std::string table = "<details><summary>Figures</summary><table><tr>";
  for (const char* const title : {"", "", "median", "spread", "Perch / this", "error"}) {
    table += html_text("th", title);
  }
  for (std::size_t index = 0; index < family.members.size(); ++index) {
    const std::vector<series>& contenders = family.members[index]->contenders;
    for (const series& measured : contenders) {
      table += "\n<tr>";
      for (const std::string& cell :
           {family.sizes[index], measured.name, rounded_text(median_of(measured)),
            rounded_text(100 * spread_of(measured)) + "%",
            rounded_text(median_of(contenders.front()) / median_of(measured)),
            measured.error ? rounded_text(*measured.error) : ""}) {
        table += html_text("td", cell);
      }
    }
  }
  return table + "</table></details>";
}

/// The ceiling of work on the element type with which its name begins.
const ceiling* ceiling_over(const comparison& result, const std::vector<ceiling>& ceilings) {
  for (const ceiling& each : ceilings) {
    if (each.unit == result.unit &&
        result.work.find(each.name.substr(0, each.name.find(' '))) != std::string::npos) {
      return &each;
    }
  }
  return nullptr;
}

std::string section_of(const result_family& family, const std::string& chart) {
  const comparison& first = *family.members.front();
  return "<section>" + html_text("h3", family.title) +
         html_text("p", first.unit + (first.higher_is_better ? "" : ", less is better")) + chart +
         table_of(family) + "</section>\n";
}

}  // namespace

std::string page_of(const saved_run& whole) {
  std::string ceilings;
  for (const ceiling& each : whole.ceilings) {
    ceilings += "<section>" + html_text("p", each.name) +
                html_text("strong", rounded_text(each.rate) + " " + each.unit) + "</section>\n";
  }
  std::string curves;
  std::string bars;
  for (const result_family& family : families_of(whole.results)) {
    const comparison& first = *family.members.front();
    if (family.members.size() > 1) {
      curves += section_of(family, curve_chart(family, ceiling_over(first, whole.ceilings)));
    } else {
      bars += section_of(family, bar_chart(first));
    }
  }
  const auto chapter = [](const char* title, const std::string& sections) {
    return sections.empty() ? "" : html_text("h2", title) + "\n<div>\n" + sections + "</div>\n";
  };
  return page_head + html_text("title", "Perch on " + whole.device) +
         html_text("h1", "Perch on " + whole.device) +
         html_text("p", "Perch " + whole.perch + ", driver " + whole.driver +
                            ". Each figure is a median, and the contenders took turns.") +
         chapter("Ceilings in plain OpenCL, without tensor cores", ceilings) +
         chapter("Against size", curves) + chapter("At one size", bars) + "</html>\n";
}

}  // namespace bench
