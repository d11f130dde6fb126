#pragma once

#include "support.h"

#include <llvm/Bitcode/BitcodeWriter.h>

namespace ingot {

// Sends the module to the sink as bitcode with no wrapper and no symbol table.
inline void writeBareBitcode(const llvm::Module &module, bool withUseLists, IngotSink bytes) {
  llvm::SmallVector<char, 0> bitcode;
  {
    llvm::BitcodeWriter writer(bitcode);
    writer.writeModule(module, withUseLists);
    writer.writeStrtab();
  }
  putBytes(bytes, llvm::StringRef(bitcode.data(), bitcode.size()));
}

} // namespace ingot
