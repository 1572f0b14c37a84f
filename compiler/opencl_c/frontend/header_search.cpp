#include "compiler/opencl_c/frontend/header_search.hpp"

#include <clang/Basic/Version.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

#include <memory>
#include <set>

#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {
namespace {

constexpr char kNowhere = '-';

std::vector<std::string> folders_of(char place, const std::vector<std::string>& include_folders) {
  if (place == header_place::kEmbedded) return {std::string(kEmbeddedFolder)};
  if (place == header_place::kWorkingDirectory) return {"."};
  return include_folders;
}

std::string path_in(llvm::StringRef folder, llvm::StringRef name) {
  llvm::SmallString<256> path(folder);
  llvm::sys::path::append(path, name);
  return path.str().str();
}

class HeaderWatcher : public clang::PPCallbacks {
  // The name of this type changes with Clang's version.
  using FoundFile = decltype(std::declval<clang::FileManager&>().getOptionalFileRef(""));

 public:
  HeaderWatcher(const clang::SourceManager& sources, const std::vector<std::string>& include_folders, UnitFiles& files,
                Inquiry& inquiry, SearchOrder& order)
      : sources_(sources), include_folders_(include_folders), files_(files), inquiry_(inquiry), order_(order) {}

  void InclusionDirective(clang::SourceLocation location, const clang::Token& directive, llvm::StringRef name,
                          bool is_angled, clang::CharSourceRange, FoundFile, llvm::StringRef, llvm::StringRef,
                          const clang::Module*,
#if CLANG_VERSION_MAJOR >= 19
                          bool,
#endif
                          clang::SrcMgr::CharacteristicKind) override {
    const clang::IdentifierInfo* word = directive.getIdentifierInfo();
    const Purpose purpose = word != nullptr && word->isStr("include_next") ? Purpose::include_next : Purpose::include;
    check({location, name.str(), is_angled, purpose});
  }

  void HasInclude(clang::SourceLocation location, llvm::StringRef name, bool is_angled, FoundFile found,
                  clang::SrcMgr::CharacteristicKind) override {
    check({sources_.getExpansionLoc(location), name.str(), is_angled, Purpose::test});
    if (found && std::string_view(found->getName()).starts_with(kSystemFolder)) {
      inquiry_.refuse(place_prefix(location, sources_) + "it tests for a header of the compiler's own");
    }
  }

  // The rest of the helper takes all that is in a system header for the compiler's own.
  void FileChanged(clang::SourceLocation location, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    if (kind == clang::SrcMgr::C_User || is_compilers_file(location)) return;
    inquiry_.refuse(place_prefix(location, sources_) + "it marks its own code as a system header");
  }

 private:
  enum class Purpose : uint8_t { include, include_next, test };

  struct Lookup {
    clang::SourceLocation location;
    std::string name;
    bool is_angled = false;
    Purpose purpose = Purpose::include;
  };

  struct Candidates {
    std::string places;
    std::set<llvm::sys::fs::UniqueID> files;  // Only the first file of each place counts.
  };

  bool is_compilers_file(clang::SourceLocation location) const {
    const std::string_view file = sources_.getBufferName(location);
    return file.starts_with(kSystemFolder) || file == "<built-in>";
  }

  char form_of(const Lookup& lookup) const {
    const std::string_view includer = sources_.getBufferName(lookup.location);
    if (lookup.is_angled) return include_form::kAngled;
    if (includer.starts_with(kProgramFolder)) return include_form::kQuotedInSource;
    return includer.starts_with(kEmbeddedFolder) ? include_form::kQuotedInEmbedded : include_form::kQuotedInFile;
  }

  Candidates find_candidates(const Lookup& lookup) {
    Candidates candidates;
    for (const char place : SearchOrder().angled) {
      for (const std::string& folder : folders_of(place, include_folders_)) {
        const auto file = files_.find(path_in(folder, lookup.name));
        if (!file || candidates.places.ends_with(place)) continue;
        candidates.places += place;
        candidates.files.insert(*file);
      }
    }
    return candidates;
  }

  void check(const Lookup& lookup) {
    if (is_compilers_file(lookup.location)) return;
    if (llvm::sys::path::is_absolute(lookup.name)) {
      files_.find(lookup.name);
      return;
    }
    // Every compiler looks beside the including file first.
    const llvm::StringRef includer = sources_.getBufferName(lookup.location);
    const bool is_beside = !lookup.is_angled && lookup.purpose != Purpose::include_next &&
                           files_.find(path_in(llvm::sys::path::parent_path(includer), lookup.name));
    // The later -I folders are noted too, since #include_next may come to them.
    const Candidates candidates = find_candidates(lookup);
    if (is_beside) return;

    const bool is_test = lookup.purpose == Purpose::test;
    // The driver's build succeeded, so it found the one file that there is. A test may also find nothing.
    const bool only_in_working_directory = candidates.places == std::string{header_place::kWorkingDirectory};
    if (candidates.files.size() > 1 || (is_test && only_in_working_directory)) {
      compare_with_driver(lookup, candidates.places);
    } else if (is_test && candidates.files.empty()) {
      const Answer* answer = inquiry_.ask(Question::Kind::own_header, "<" + lookup.name + ">");
      if (answer != nullptr && *answer) refuse(lookup, "is one of the driver's own");
    }
  }

  void compare_with_driver(const Lookup& lookup, const std::string& places) {
    if (lookup.purpose == Purpose::include_next ||
        std::string_view(sources_.getBufferName(lookup.location)) == kOptionsFile) {
      return refuse(lookup, "is in several places, and drivers differ on which of them they take");
    }
    const Answer* answer = inquiry_.ask(Question::Kind::search, form_of(lookup) + places);
    if (answer == nullptr || has_differed_) return;
    const char drivers = *answer && !(*answer)->empty() ? (*answer)->front() : kNowhere;
    const std::string searched = lookup.is_angled ? order_.angled : order_.quoted + order_.angled;
    const size_t first = searched.find_first_of(places);
    const char ours = first != std::string::npos ? searched[first] : kNowhere;
    if (ours == drivers) return;

    has_differed_ = true;
    refuse(lookup, "is not where the driver finds it");
    std::string& list = lookup.is_angled ? order_.angled : order_.quoted;
    if (drivers == kNowhere) {
      std::erase(list, ours);
      std::erase(order_.angled, ours);
    } else {
      std::erase(list, drivers);
      list.insert(std::min(list.find(ours), list.size()), 1, drivers);
    }
  }

  void refuse(const Lookup& lookup, const char* why) {
    inquiry_.refuse(place_prefix(lookup.location, sources_) + "the header '" + lookup.name + "' " + why);
  }

  const clang::SourceManager& sources_;
  const std::vector<std::string>& include_folders_;
  UnitFiles& files_;
  Inquiry& inquiry_;
  SearchOrder& order_;
  bool has_differed_ = false;
};

}  // namespace

std::vector<std::string> search_arguments(const SearchOrder& order, const std::vector<std::string>& include_folders) {
  std::vector<std::string> arguments;
  const auto add = [&](const char* flag, const std::string& places) {
    for (const char place : places) {
      for (const std::string& folder : folders_of(place, include_folders)) {
        arguments.insert(arguments.end(), {flag, folder});
      }
    }
  };
  if (order.quoted != order.angled) add("-iquote", order.quoted);
  add("-I", order.angled);
  return arguments;
}

void watch_header_search(clang::Preprocessor& preprocessor, const std::vector<std::string>& include_folders,
                         UnitFiles& files, Inquiry& inquiry, SearchOrder& order) {
  preprocessor.addPPCallbacks(
      std::make_unique<HeaderWatcher>(preprocessor.getSourceManager(), include_folders, files, inquiry, order));
}

}  // namespace clvet::compiler
