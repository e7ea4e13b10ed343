/// \file
/// The results of a run, which are printed and saved as they come.
#pragma once

#include <cstddef>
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

/// What plain OpenCL gets from the device.
struct ceiling {
  std::string name;
  std::string unit;
  double rate = 0;
};

struct saved_run {
  std::string perch;  ///< Its version.
  std::string device;
  std::string driver;
  std::vector<ceiling> ceilings = {};
  std::vector<comparison> results = {};
};

/// The sample below which the given fraction of them lie.
double quantile(std::vector<double> samples, double fraction);

double median_of(const series& measured);

/// The range of the samples, relative to their median.
double spread_of(const series& measured);

/// Such as `[####......] 2 of 5`.
std::string progress_bar(std::size_t done, std::size_t total);

void print_run(const saved_run& whole);

/// Prints how Perch's figures have changed.
void print_change(const saved_run& before, const saved_run& after);

class report {
 public:
  /// Each path is where to save, or empty. It is tried at once, and not changed before `add`.
  report(std::string device, std::string driver, std::string json_path, std::string html_path);

  void print_heading() const;

  /// Each prints its argument, and saves all so far.
  void add(comparison finished);
  void add_ceiling(ceiling measured);

  /// Shows a line of progress on stderr. On a terminal it stays below the results, until replaced.
  void show_status(std::string line);

 private:
  void erase_status() const;
  void save() const;

  saved_run run_;
  std::string json_path_;
  std::string html_path_;
  std::string status_;
};

}  // namespace bench
