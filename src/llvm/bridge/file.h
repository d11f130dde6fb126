#pragma once

#include "support.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Object/IRObjectFile.h>

struct IngotFile {
  std::string name;
  llvm::object::IRSymtabFile table;

  [[nodiscard]] llvm::BitcodeModule module(size_t position, IngotStr identifier) const {
    llvm::BitcodeModule copy = table.Mods[position];
    copy.setModuleIdentifier(ingot::view(identifier));
    return copy;
  }
};
