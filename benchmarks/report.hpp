/// \file
/// The results of a run: printed as they come, and saved as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

/// The samples of one contender.
struct series {
  std::string name;
  std::vector<double> samples;
  std::optional<double> error = {};  ///< Of its result, relative to one in double.
};

/// One piece of work. Perch is the first series.
struct comparison {
  std::string work;
  std::string unit;
  bool higher_is_better = true;
  std::vector<series> contenders;
};

/// The sample below which the given fraction of them lie.
double quantile(std::vector<double> samples, double fraction);

class report {
 public:
  /// The version of the JSON format, which `docs/benchmark.md` describes.
  static constexpr int format_version = 1;

  /// \param json_path Where to save, or empty. It is tried at once, and not changed before `add`.
  report(std::string device, std::string driver, std::string json_path);

  /// Prints a comparison, and saves all so far.
  void add(comparison finished);

 private:
  void save() const;

  std::string device_;
  std::string driver_;
  std::string json_path_;
  std::vector<comparison> comparisons_;
};

}  // namespace bench
