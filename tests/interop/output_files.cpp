#include <perch/io.hpp>
#include <perch/streaming/mapped_file.hpp>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <csignal>
#include <functional>

#include "scratch_folder.hpp"
#include "support.hpp"

namespace test {
namespace {

#ifndef _WIN32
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
#endif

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
  TEST_CASE("a path may hold any characters, and be longer than the 260 of Windows") {
    for (const file_writer& write : file_writers()) {
      const scratch_folder folder;
      write(folder / "ß 𝑥 שלום.data");
      CHECK(folder.files().at(0).filename().u8string() == u8"ß 𝑥 שלום.data");
      const std::string long_path = folder / std::string(250, 'n');
      write(long_path);
      std::string read_back;
      perch::detail::input_file(long_path).read(read_back, SIZE_MAX);
      CHECK(read_back == contents_of(folder / "ß 𝑥 שלום.data"));
    }
  }

  TEST_CASE("a file is replaced while it is mapped, and a draft that is dropped leaves nothing") {
    using perch::detail::mapped_file;
    const scratch_folder folder;
    overwrite(folder / "file", std::string(70'000, ' ') + "old");
    perch::detail::output_file(folder / "file").write("dropped");
    {
      const auto old =
          mapped_file(folder / "file", mapped_file::purpose::read).map<const char>(70'000, 3);
      mapped_file next(folder / "file", mapped_file::purpose::replace);
      *next.map<char>(70'001, 1) = 'b';
      *next.map<char>(0, 1) = 'a';
      next.commit();
      CHECK(std::string_view(old.get(), 3) == "old");
    }
    CHECK(contents_of(folder / "file") == 'a' + std::string(70'000, '\0') + 'b');
    CHECK(folder.files().size() == 1);
  }

#ifdef _WIN32
  TEST_CASE("a device is written directly, and a path that leads to no file is refused by cause") {
    const file_writer write = file_writers().front();
    const scratch_folder folder;
    write("NUL");
    CHECK(throws<perch::error>([] { file_writers().back()("NUL"); }, {"not a regular file"}));
    CHECK(throws<perch::error>([&] { write(folder.path); }, {"Is a directory"}));
    CHECK(throws<perch::error>([&] { write(folder / "none/"); }, {"No such file"}));
    CHECK(throws<perch::error>([&] { write(""); }, {"No such file"}));
    CHECK(throws<perch::error>([&] { write(folder / "\xe9"); }, {"not in UTF-8"}));
    CHECK(folder.files().empty());
  }
#else
  TEST_CASE("a file is replaced through its links, and keeps its permissions") {
    for (const file_writer& write : file_writers()) {
      const scratch_folder folder;
      fs::create_directory(folder / "inner");
      fs::create_symlink("inner/second", folder / "first");
      fs::create_symlink("../file", folder / "inner/second");
      write(folder / "first");
      const std::string whole = contents_of(folder / "file");
      CHECK(whole.size() >= 16000);

      overwrite(folder / "file", "old");
      fs::permissions(folder / "file", fs::perms{0640});
      write(folder / "first");
      CHECK(contents_of(folder / "file") == whole);
      CHECK(fs::status(folder / "file").permissions() == fs::perms{0640});
      CHECK((fs::is_symlink(folder / "first") && fs::is_symlink(folder / "inner/second")));
      CHECK(folder.files().size() == 3);
    }
  }

  TEST_CASE("a disk that fills leaves the old file whole, and nothing else") {
    for (const file_writer& write : file_writers()) {
      const scratch_folder folder;
      overwrite(folder / "file", "old");
      fs::create_symlink("file", folder / "link");
      for (const char* name : {"file", "link", "new"}) {
        const small_disk full;
        CHECK(throws<perch::error>([&] { write(folder / name); }, {name, "too large"}));
      }
      CHECK(contents_of(folder / "file") == "old");
      CHECK(folder.files().size() == 2);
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
      CHECK(folder.files().size() == 2);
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
    CHECK(contents_of(folder / "log") == "before " + contents_of(folder / "expected") + "after");
  }
#endif
}

}  // namespace test
