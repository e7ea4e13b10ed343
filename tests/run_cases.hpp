// Runs doctest so that only a case that ran, and asserted something, counts as passed.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace test {

/// The exit status by which CTest knows a skip.
inline constexpr int all_skipped = 77;

using case_list = std::vector<const doctest::TestCaseData*>;

/// Notes what doctest's summary leaves out.
struct case_listener : doctest::IReporter {
  /// The cases of the latest listing.
  static inline case_list listed;
  static inline bool has_run_case = false;
  static inline bool has_idle_case = false;

  explicit case_listener(const doctest::ContextOptions& /*options*/) {}

  void report_query(const doctest::QueryData& query) override {
    listed.assign(query.data, query.data + query.num_data);
  }
  void test_case_start(const doctest::TestCaseData& started) override { name_ = started.m_name; }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    has_run_case = true;
    if (stats.testCaseSuccess && stats.numAssertsCurrentTest == 0) {
      std::cout << "[doctest] asserts nothing, and so fails: " << name_ << '\n';
      has_idle_case = true;
    }
  }

  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*data*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*failure*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*data*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*signature*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*data*/) override {}
  void log_message(const doctest::MessageData& /*data*/) override {}

 private:
  const char* name_ = "";
};

/// The cases that a command line selects, with some more options.
inline case_list listed_cases(int argc, char** argv, std::vector<const char*> options) {
  options.insert(options.end(), {"--list-test-cases", "--quiet"});
  doctest::Context listing(argc, argv);
  listing.applyCommandLine(static_cast<int>(options.size()), options.data());
  listing.run();
  return case_listener::listed;
}

/// Runs the selected cases and names the skipped ones. Selecting none is a failure.
inline int run_cases(int argc, char** argv) {
  doctest::registerReporter<case_listener>("cases", 0, false);
  const case_list selected = listed_cases(argc, argv, {"--no-skip"});
  const case_list runnable = listed_cases(argc, argv, {});
  doctest::Context context(argc, argv);
  const bool is_query = context.shouldExit();
  if (selected.empty() && !is_query) {
    std::cout << "[doctest] no test case matches the filters\n";
    return EXIT_FAILURE;
  }

  for (const doctest::TestCaseData* each : selected) {
    if (std::ranges::count(runnable, each) == 0) {
      std::cout << "[doctest] skipped: " << each->m_test_suite << ": " << each->m_name << " (needs "
                << (each->m_description != nullptr ? each->m_description : "--no-skip") << ")\n";
    }
  }

  if (context.run() != EXIT_SUCCESS || case_listener::has_idle_case) {
    return EXIT_FAILURE;
  }
  return case_listener::has_run_case || is_query ? EXIT_SUCCESS : all_skipped;
}

}  // namespace test
