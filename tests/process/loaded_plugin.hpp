// A shared library that is closed when this object goes.
#pragma once

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <stdexcept>
#include <string>

namespace test {

class loaded_plugin {
 public:
  explicit loaded_plugin(const char* path) : library_(open(path)) {
    if (library_ == nullptr) {
      throw std::runtime_error(std::string("cannot load ") + path);
    }
  }
  loaded_plugin(const loaded_plugin&) = delete;
  loaded_plugin& operator=(const loaded_plugin&) = delete;
  ~loaded_plugin() { close(library_); }

  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(find(library_, name));
  }

 private:
#ifdef _WIN32
  static inline const auto open = LoadLibraryA;
  static inline const auto find = GetProcAddress;
  static inline const auto close = FreeLibrary;
  HMODULE library_;
#else
  static void* open(const char* path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }
  static constexpr auto find = dlsym;
  static constexpr auto close = dlclose;
  void* library_;
#endif
};

}  // namespace test
