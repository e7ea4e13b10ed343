#include <perch/io.hpp>
#include <perch/streaming/mapped_file.hpp>

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>

#include "support.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

class scratch_folder {
 public:
  scratch_folder() { fs::create_directory(path_); }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { fs::remove_all(path_); }

  fs::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] auto files() const { return std::distance(fs::directory_iterator(path_), {}); }

 private:
  fs::path path_ = fs::temp_directory_path() / ("perch-output-" + std::to_string(getpid()));
};

/// Makes writes fail beyond a file's first page, as on a disk that is nearly full.
class small_disk {
 public:
  small_disk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit page{4096, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &page);
  }
  small_disk(const small_disk&) = delete;
  small_disk& operator=(const small_disk&) = delete;
  ~small_disk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

std::string text_of(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

using file_writer = std::function<void(const std::string&)>;

/// Each writes more than a page.
std::vector<file_writer> file_writers() {
  const vector<float> x = vector_of(std::vector<float>(4000, 0.5F));
  return {[x](const std::string& path) { perch::io::write_matrix_market_file(x, path); },
          [x](const std::string& path) { perch::io::write_npy_file(x, path); },
          [](const std::string& path) {
            using perch::detail::mapped_file;
            mapped_file file(path, mapped_file::purpose::replace);
            *file.map<char>(0, 16000) = 'x';
            file.commit();
          }};
}

}  // namespace

TEST_SUITE("output_files") {
  TEST_CASE("a file is replaced through its links, and keeps its permissions") {
    for (const file_writer& write : file_writers()) {
      const scratch_folder folder;
      fs::create_directory(folder / "inner");
      fs::create_symlink("inner/second", folder / "first");
      fs::create_symlink("../file", folder / "inner/second");
      write(folder / "first");
      const std::string whole = text_of(folder / "file");
      CHECK(whole.size() >= 16000);

      std::ofstream(folder / "file") << "old";
      fs::permissions(folder / "file", fs::perms{0640});
      write(folder / "first");
      CHECK(text_of(folder / "file") == whole);
      CHECK(fs::status(folder / "file").permissions() == fs::perms{0640});
      CHECK((fs::is_symlink(folder / "first") && fs::is_symlink(folder / "inner/second")));
      CHECK(folder.files() == 3);
    }
  }

  TEST_CASE("a disk that fills leaves the old file whole, and nothing else") {
    for (const file_writer& write : file_writers()) {
      const scratch_folder folder;
      std::ofstream(folder / "file") << "old";
      fs::create_symlink("file", folder / "link");
      for (const char* name : {"file", "link", "new"}) {
        const small_disk full;
        CHECK(throws<perch::error>([&] { write(folder / name); }, {name, "too large"}));
      }
      CHECK(text_of(folder / "file") == "old");
      CHECK(folder.files() == 2);
    }
  }

  TEST_CASE("the longest name is written, and a path that leads nowhere is refused by cause") {
    for (const file_writer& write : file_writers()) {
      const scratch_folder folder;
      write(folder / std::string(255, 'n'));
      CHECK(fs::file_size(folder / std::string(255, 'n')) >= 16000);
      fs::create_symlink("loop", folder / "loop");
      CHECK(throws<perch::error>([&] { write(folder / std::string(256, 'n')); }, {"too long"}));
      CHECK(throws<perch::error>([&] { write(folder / "loop"); }, {"symbolic links"}));
      CHECK(throws<perch::error>([&] { write(folder / "none/"); }, {"No such file"}));
      CHECK(throws<perch::error>([&] { write(""); }, {"No such file"}));
      CHECK(folder.files() == 2);
    }
  }

  TEST_CASE("devices are written directly, and standard output goes on where it was") {
    const file_writer write = file_writers().front();
    write("/dev/null");
    CHECK(fs::is_character_file("/dev/null"));
    CHECK(throws<perch::error>([&] { write("/dev/full"); }, {"No space"}));

    const scratch_folder folder;
    write(folder / "expected");
    std::fflush(stdout);
    const perch::detail::descriptor terminal(dup(STDOUT_FILENO));
    const perch::detail::descriptor log(open((folder / "log").c_str(), O_WRONLY | O_CREAT, 0600));
    dup2(log.number(), STDOUT_FILENO);
    std::fputs("before ", stdout);
    const auto failure = perch::detail::failure_of([&] { write("/dev/stdout"); });
    std::fputs("after", stdout);
    std::fflush(stdout);
    dup2(terminal.number(), STDOUT_FILENO);
    CHECK(!failure);
    CHECK(text_of(folder / "log") == "before " + text_of(folder / "expected") + "after");
  }
}

}  // namespace test
