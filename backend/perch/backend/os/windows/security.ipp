/// \file
/// Access lists: who may write a file, and how a new one is kept to the user.
#pragma once

#include <perch/backend/os/windows/api.ipp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace perch::detail::windows {

inline constexpr DWORD_ owner_part = 1;
inline constexpr DWORD_ access_list_part = 4;

/// An account's identifier in the form `S-1-5-18`.
inline std::wstring account_name(void* account) {
  wchar_t* name = nullptr;
  if (ConvertSidToStringSidW(account, &name) == 0) {
    return {};
  }
  return local_memory<wchar_t>(name).get();
}

inline std::wstring user_account() {
  constexpr DWORD_ to_query = 8;
  constexpr int about_user = 1;
  using query = BOOL_(BOOST_WINAPI_WINAPI_CC*)(HANDLE_, int, void*, DWORD_, DWORD_*);
  const auto ask = function_of<query>(L"advapi32.dll", "GetTokenInformation");
  HANDLE_ token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), to_query, &token) == 0) {
    return {};
  }
  const owned_handle closed_later(token);
  std::array<void*, 32> answer{};  // It starts with a pointer to the account, which follows.
  DWORD_ bytes = sizeof answer;
  return ask(token, about_user, answer.data(), bytes, &bytes) != 0 ? account_name(answer[0]) : L"";
}

/// What keeps a new file or folder to the user.
class user_only {
 public:
  user_only() {
    const std::wstring all_rights_for_user = L"D:P(A;;FA;;;" + user_account() + L")";
    ConvertStringSecurityDescriptorToSecurityDescriptorW(
        all_rights_for_user.c_str(), 1, &attributes_.lpSecurityDescriptor, nullptr);
  }
  user_only(const user_only&) = delete;
  user_only& operator=(const user_only&) = delete;
  ~user_only() { LocalFree(attributes_.lpSecurityDescriptor); }

  SECURITY_ATTRIBUTES_* attributes() { return &attributes_; }

 private:
  SECURITY_ATTRIBUTES_ attributes_{sizeof(SECURITY_ATTRIBUTES_), nullptr, 0};
};

/// A file's owner and access list. Empty if they cannot be read.
inline std::vector<std::byte> security_of(HANDLE_ file) {
  constexpr DWORD_ parts = owner_part | access_list_part;
  DWORD_ bytes = 0;
  GetKernelObjectSecurity(file, parts, nullptr, 0, &bytes);
  std::vector<std::byte> security(bytes);
  if (GetKernelObjectSecurity(file, parts, security.data(), bytes, &bytes) == 0) {
    security.clear();
  }
  return security;
}

/// The start of an entry in an access list.
struct access_entry {
  enum class kind : BYTE_ { allows, denies };

  kind what;
  BYTE_ flags;
  WORD_ bytes;
  DWORD_ rights;
  DWORD_ account;  ///< The first of its words.

  [[nodiscard]] bool lets_write() const {
    constexpr BYTE_ only_for_children = 8;
    constexpr DWORD_ write_append_or_remove_child = 0x46;
    constexpr DWORD_ writing =
        write_append_or_remove_child | WRITE_DAC_ | WRITE_OWNER_ | GENERIC_WRITE_ | GENERIC_ALL_;
    return what != kind::denies && (flags & only_for_children) == 0 && (rights & writing) != 0;
  }
};

/// Whether only the user owns a file and can write it, besides those who can do anything anyway.
inline bool is_private(HANDLE_ file) {
  const auto is_trusted = [user = user_account()](void* account) {
    const std::wstring name = account_name(account);
    const bool is_system_or_administrators = name == L"S-1-5-18" || name == L"S-1-5-32-544";
    const bool is_owner = name == L"S-1-3-4";
    return !name.empty() && (name == user || is_system_or_administrators || is_owner);
  };
  std::vector<std::byte> security = security_of(file);
  void* owner = nullptr;
  ::_ACL* list = nullptr;  // A file without one is open to all.
  if (BOOL_ unused = 0; security.empty() ||
                        GetSecurityDescriptorOwner(security.data(), &owner, &unused) == 0 ||
                        GetSecurityDescriptorDacl(security.data(), &unused, &list, &unused) == 0 ||
                        owner == nullptr || list == nullptr || !is_trusted(owner)) {
    return false;
  }
  void* found = nullptr;
  for (DWORD_ index = 0; GetAce(list, index, &found) != 0; ++index) {
    auto& entry = *static_cast<access_entry*>(found);
    if (entry.lets_write() &&
        (entry.what != access_entry::kind::allows || !is_trusted(&entry.account))) {
      return false;
    }
  }
  return true;
}

}  // namespace perch::detail::windows
