#include "compiler/opencl_c/frontend/unit_files.hpp"

#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {

UnitFiles::UnitFiles(const TranslationUnit& unit)
    : memory_(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()) {
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk(llvm::vfs::createPhysicalFileSystem().release());
  const std::string& directory = unit.working_directory;
  uses_disk_ = !unit.files && (directory.empty() || !disk->setCurrentWorkingDirectory(directory));
  if (uses_disk_) {
    overlay_ = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(disk);
    overlay_->pushOverlay(memory_);
  } else {
    static_cast<void>(memory_->setCurrentWorkingDirectory(directory.empty() ? "/" : directory));
    // Clang crashes if the working directory does not exist.
    memory_->addFile(directory + "/.clvet", 0, llvm::MemoryBuffer::getMemBuffer(""));
    overlay_ = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(memory_);
  }

  add(std::string(kProgramFile), unit.source);
  for (const EmbeddedHeader& header : unit.headers) add(std::string(kEmbeddedFolder) + header.name, header.source);
  if (!unit.files) return;
  for (const SearchedFile& file : *unit.files) {
    if (!file.exists()) continue;
    // The links keep a file that has two paths one file, as #pragma once needs.
    add(file.real_path, file.contents);
    memory_->addHardLink(file.path, file.real_path);
  }
  for (const SearchedFile& file : *unit.files) {
    const auto buffer = memory_->getBufferForFile(file.path);
    if (file.exists() && (!buffer || (*buffer)->getBuffer() != file.contents)) is_faithful_ = false;
  }
}

void UnitFiles::add(const std::string& path, std::string_view contents) {
  memory_->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(contents, path));
}

std::optional<llvm::sys::fs::UniqueID> UnitFiles::find(const std::string& path) {
  const llvm::ErrorOr<llvm::vfs::Status> status = overlay_->status(path);
  const bool is_file = status && status->isRegularFile();
  llvm::SmallString<256> absolute(path);
  static_cast<void>(overlay_->makeAbsolute(absolute));
  if (uses_disk_ && !path.starts_with(kVirtualRoot) && !searched_.contains(absolute.str().str())) {
    SearchedFile file{.path = absolute.str().str()};
    llvm::SmallString<256> real_path;
    if (is_file && !llvm::sys::fs::real_path(absolute, real_path)) {
      file.real_path = real_path.str();
      if (const auto buffer = overlay_->getBufferForFile(path)) file.contents = (*buffer)->getBuffer();
    }
    searched_.emplace(absolute.str(), std::move(file));
  }
  return is_file ? std::optional(status->getUniqueID()) : std::nullopt;
}

std::vector<SearchedFile> UnitFiles::searched() const {
  std::vector<SearchedFile> files;
  files.reserve(searched_.size());
  for (const auto& [path, file] : searched_) files.push_back(file);
  return files;
}

}  // namespace clvet::compiler
