// The cache's files, with no driver: a binary here is any bytes.
#include <perch/backend/program/disk_cache.hpp>

#include <doctest/doctest.h>
#ifdef _WIN32
#include <windows.h>
// It needs the above.
#include <sddl.h>
#else
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "scratch.hpp"
#include "support.hpp"

namespace test {
namespace {

using perch::detail::disk_entry;
using perch::detail::disk_quota;

struct cache_folder : scratch_folder {
  explicit cache_folder(size_t bytes = 1 << 20) : quota(bytes) {}

  disk_entry operator[](const std::string& key) { return {path, key, quota}; }

  disk_quota quota;
};

#ifdef _WIN32

/// Windows has no `fork`, so a thread does the work of a child.
std::shared_future<bool> start_child(const std::function<bool()>& work) {
  return std::async(std::launch::async, work);
}

bool succeeds(const std::shared_future<bool>& child) { return child.get(); }

void let_everyone_write(const fs::path& path) {
  void* security = nullptr;
  REQUIRE(ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:(A;;FA;;;WD)", 1, &security,
                                                               nullptr));
  REQUIRE(SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, security));
  LocalFree(security);
}

#else

constexpr uid_t nobody = 65534;

pid_t start_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    _exit(work() ? 0 : 1);
  }
  return child;
}

bool succeeds(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

#endif

TEST_SUITE_BEGIN("cache_files");

TEST_CASE("a binary comes back for its own key alone") {
  cache_folder cache;
  const std::string binary("a\0\n\xff", 4);
  cache["key"].save(binary);
  const fs::path file = only_file(cache);
  CHECK(cache["key"].load() == binary);
  CHECK(cache["ke"].load().empty());

  // As if two keys had one hash.
  const std::string foreign = contents_of(file);
  fs::remove(file);
  cache["ke"].save("other");
  overwrite(only_file(cache), foreign);
  CHECK(cache["ke"].load().empty());
}

TEST_CASE("a file with any byte changed, missing or added has no binary, and is replaced") {
  cache_folder cache;
  cache["key"].save("binary");
  const fs::path file = only_file(cache);
  const std::string whole = contents_of(file);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, at), whole + whole[at]}) {
      overwrite(file, damaged);
      CHECK(cache["key"].load().empty());
    }
  }
  fs::resize_file(file, 1 << 24);
  CHECK(cache["key"].load().empty());
  cache["key"].save("binary");
  CHECK(contents_of(only_file(cache)) == whole);
}

TEST_CASE("a full cache drops what was used least recently, and no file that is not its own") {
  constexpr size_t limit = 1 << 20;
  cache_folder cache(limit);
  const std::string binary(limit / 10, 'x');
  overwrite(cache.path + "/notes.txt", std::string(2 * limit, 'x'));
  cache["favourite"].save(binary);
  for (int round = 0; round < 20; ++round) {
    size_t total = 0;
    for (const fs::path& file : cache.files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
      total += file.extension() == ".txt" ? 0 : fs::file_size(file);
    }
    CHECK(total <= limit);
    CHECK(cache["favourite"].load().size() == binary.size());
    cache[std::to_string(round)].save(binary);
  }
  for (int round = 0; round < 20; ++round) {
    CHECK(cache[std::to_string(round)].load().empty() == (round < 12));
  }

  for (int round = 0; round < 100; ++round) {
    cache["wanted " + std::to_string(round)].mark_as_wanted();
  }
  CHECK(cache.files().size() <= 1 + limit / disk_quota::least_file_bytes);
  CHECK(fs::exists(path_of(cache / "notes.txt")));
}

TEST_CASE("of those who want one program at once, one saves it") {
  cache_folder cache;
  cache["key"].mark_as_wanted();
  const disk_entry late = cache["key"];
  {
    const disk_entry first = cache["key"];
    CHECK(first.claim());
    CHECK(!late.claim());
    first.save("binary");
  }
  CHECK(!late.claim());
  late.mark_as_wanted();
  CHECK(cache["key"].load() == "binary");
}

TEST_CASE("processes and threads that save, load and trim at once find only whole binaries") {
  cache_folder cache;
  const auto churn = [&cache] {
    bool all_whole = true;
    for (int round = 0; round < 200; ++round) {
      const char letter = static_cast<char>('a' + round * round % 23);
      const std::string binary(100'000, letter);
      const disk_entry entry = cache[std::string(1, letter)];
      const std::string found = entry.load();
      all_whole = all_whole && (found.empty() || found == binary);
      entry.save(binary);
    }
    return all_whole;
  };
  const std::vector children{start_child(churn), start_child(churn), start_child(churn)};
  std::future<bool> thread = std::async(std::launch::async, churn);
  CHECK(churn());
  CHECK(thread.get());
  for (const auto& child : children) {
    CHECK(succeeds(child));
  }
  CHECK(!cache.files().empty());
  for (const fs::path& file : cache.files()) {
    CHECK(fs::file_size(file) > 100'000);
    CHECK(!file.filename().string().starts_with('.'));
  }
}

#ifdef _WIN32

TEST_CASE("the cache is where PERCH_CACHE_DIR says, or else among the user's local data") {
  const auto path_for = [](const char* own, const char* local) {
    const scoped_variable first("PERCH_CACHE_DIR", own);
    const scoped_variable second("LOCALAPPDATA", local);
    return perch::detail::disk_cache_path();
  };
  CHECK(path_for("é Ж 行", "C:\\local") == "é Ж 行");
  CHECK(path_for(std::string(1000, 'n').c_str(), nullptr) == std::string(1000, 'n'));
  CHECK(path_for("", "C:\\local").empty());
  CHECK(path_for(nullptr, "C:\\Ж") == "C:\\Ж/perch");
  CHECK(path_for(nullptr, nullptr).empty());
}

TEST_CASE("missing folders are created, and a device is no folder") {
  const scratch_folder root;
  disk_quota quota;
  for (const std::string& path : {root / "a/b/", std::string("NUL")}) {
    disk_entry(path, "key", quota).save("binary");
    CHECK(disk_entry(path, "key", quota).load() == (path == "NUL" ? "" : "binary"));
  }
}

TEST_CASE("a folder or a file that others can write is not trusted") {
  cache_folder cache;
  cache["key"].save("binary");
  let_everyone_write(only_file(cache));
  CHECK(cache["key"].load().empty());
  cache["key"].save("again");
  CHECK(cache["key"].load() == "again");

  let_everyone_write(path_of(cache.path));
  CHECK(cache["key"].load().empty());
  CHECK(!cache["new"].claim());
  cache["new"].mark_as_wanted();
  cache["new"].save("binary");
  CHECK(cache.files().size() == 1);
}

#else

TEST_CASE("the cache is where PERCH_CACHE_DIR says, or else in the user's cache folder") {
  const auto path_for = [](const char* own, const char* caches, const char* home) {
    const scoped_variable first("PERCH_CACHE_DIR", own);
    const scoped_variable second("XDG_CACHE_HOME", caches);
    const scoped_variable third("HOME", home);
    return perch::detail::disk_cache_path();
  };
  CHECK(path_for("own", "/caches", "/home") == "own");
  CHECK(path_for("", "/caches", "/home").empty());
  CHECK(path_for(nullptr, "/caches", "/home") == "/caches/perch");
  CHECK(path_for(nullptr, "relative", "/home") == "/home/.cache/perch");
  CHECK(path_for(nullptr, nullptr, "/home") == "/home/.cache/perch");
  CHECK(path_for(nullptr, "", nullptr).empty());
}

TEST_CASE("new folders and files are private whatever the umask") {
  const scratch_folder root;
  disk_quota quota;
  const mode_t earlier = umask(0);
  disk_entry(root.path + "/a/b/", "saved", quota).save("binary");
  disk_entry(root.path + "/a/b", "wanted", quota).mark_as_wanted();
  umask(earlier);
  size_t count = 0;
  for (const fs::directory_entry& made : fs::recursive_directory_iterator(root.path)) {
    CHECK(made.status().permissions() == fs::perms(made.is_directory() ? 0700 : 0600));
    ++count;
  }
  CHECK(count == 4);
}

TEST_CASE("a folder or a file that others can write is not trusted") {
  for (const fs::perms opening : {fs::perms::group_write, fs::perms::others_write}) {
    cache_folder cache;
    cache["key"].save("binary");
    fs::permissions(cache.path, opening, fs::perm_options::add);
    CHECK(cache["key"].load().empty());
    CHECK(!cache["new"].claim());
    cache["new"].mark_as_wanted();
    cache["new"].save("binary");

    fs::permissions(cache.path, opening, fs::perm_options::remove);
    fs::permissions(only_file(cache), opening, fs::perm_options::add);
    CHECK(cache["key"].load().empty());
    cache["key"].save("again");
    CHECK(cache["key"].load() == "again");
  }
}

TEST_CASE("a folder or a file of another user is not trusted" * needs(geteuid() == 0, "root")) {
  cache_folder cache;
  cache["key"].save("binary");
  for (const fs::path& given : {only_file(cache), fs::path(cache.path)}) {
    CHECK(cache["key"].load() == "binary");
    REQUIRE(chown(given.c_str(), nobody, nobody) == 0);
    CHECK(cache["key"].load().empty());
    disk_entry(given / "inner", "key", cache.quota).save("binary");
    CHECK(cache.files().size() == 1);
    REQUIRE(chown(given.c_str(), 0, 0) == 0);
  }
}

TEST_CASE("a link, a pipe or a folder in a file's place is neither read nor written through") {
  cache_folder cache;
  const scratch_folder elsewhere;
  cache["key"].save("binary");
  const fs::path file = only_file(cache);
  const fs::path target = elsewhere.path + "/target";
  fs::rename(file, target);
  const std::string before = contents_of(target);

  SUBCASE("link") { fs::create_symlink(target, file); }
  SUBCASE("pipe") { REQUIRE(mkfifo(file.c_str(), 0600) == 0); }
  SUBCASE("folder") { fs::create_directory(file); }
  CHECK(cache["key"].load().empty());
  cache["key"].save("other");
  cache["key"].mark_as_wanted();
  CHECK(contents_of(target) == before);
  CHECK(cache.files().size() == 1);
}

TEST_CASE("a read-only cache is still read, and asks for no binary") {
  const scratch_folder root;
  fs::permissions(root.path, fs::perms::all);
  CHECK(succeeds(start_child([&] {
    const bool is_ordinary = geteuid() != 0 || seteuid(nobody) == 0;
    const std::string path = root.path + "/cache";
    disk_quota quota;
    disk_entry(path, "key", quota).save("binary");
    chmod(path.c_str(), 0500);
    const bool is_read = disk_entry(path, "key", quota).load() == "binary";
    const bool is_claimed = disk_entry(path, "new", quota).claim();
    chmod(path.c_str(), 0700);
    return is_ordinary && is_read && !is_claimed;
  })));
}

TEST_CASE("a binary for which there is no room leaves no file") {
  cache_folder cache;
  cache["huge"].save(std::string(cache.quota.most_file_bytes(), 'x'));
  CHECK(succeeds(start_child([&] {
    const rlimit limit{100, 100};
    const bool is_limited = setrlimit(RLIMIT_FSIZE, &limit) == 0;
    cache["key"].save(std::string(100, 'x'));
    return is_limited;
  })));
  CHECK(cache.files().empty());
}

#endif

TEST_SUITE_END();

}  // namespace
}  // namespace test
