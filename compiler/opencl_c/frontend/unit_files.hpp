// Gives Clang the files of a unit, and notes each path on the disk that the reading depends on.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/kernel/build_inputs.hpp"

namespace clvet::compiler {

class UnitFiles {
 public:
  /// A unit that has its own `files` never touches the disk.
  explicit UnitFiles(const TranslationUnit& unit);

  /// The first file of a path stays.
  void add(const std::string& path, std::string_view contents);
  const llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem>& file_system() const { return overlay_; }
  /// This is false when two of the unit's own `files` have paths that only links on the disk told apart.
  bool is_faithful() const { return is_faithful_; }

  /// Gives the identity of the file at a path, if there is one.
  std::optional<llvm::sys::fs::UniqueID> find(const std::string& path);
  std::vector<SearchedFile> searched() const;

 private:
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem> overlay_;
  bool uses_disk_ = false;
  bool is_faithful_ = true;
  std::map<std::string, SearchedFile> searched_;
};

}  // namespace clvet::compiler
