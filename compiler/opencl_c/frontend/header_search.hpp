// The specification leaves most of the search for headers open. Where it matters, the driver is asked what it does.
#pragma once

#include <string>
#include <vector>

#include "compiler/opencl_c/frontend/inquiry.hpp"
#include "compiler/opencl_c/frontend/unit_files.hpp"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace clvet::compiler {

/// Lists the places that Clang searches, by their letters. A quoted name goes through both lists.
struct SearchOrder {
  std::string quoted{header_place::kEmbedded, header_place::kIncludeFolder, header_place::kWorkingDirectory};
  std::string angled = quoted;

  friend bool operator==(const SearchOrder&, const SearchOrder&) = default;
};

std::vector<std::string> search_arguments(const SearchOrder& order, const std::vector<std::string>& include_folders);

/// Compares each look-up with the driver's. The first difference becomes an obstacle, and changes `order` so that
/// another parse would get past it.
void watch_header_search(clang::Preprocessor& preprocessor, const std::vector<std::string>& include_folders,
                         UnitFiles& files, Inquiry& inquiry, SearchOrder& order);

}  // namespace clvet::compiler
