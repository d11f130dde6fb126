// Conversions between the bridge's C types and LLVM's, and the handles that files share.
#pragma once

#include "ingot-bridge.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace ingot {

inline llvm::StringRef view(IngotStr text) { return {text.data, text.size}; }
inline IngotStr lend(llvm::StringRef text) { return {text.data(), text.size()}; }
inline llvm::SmallVector<llvm::GlobalValue *> toGlobals(IngotValues values) {
  return llvm::map_to_vector(llvm::ArrayRef(values.data, values.size), [](LLVMValueRef value) {
    return llvm::unwrap<llvm::GlobalValue>(value);
  });
}
inline llvm::DenseSet<uint64_t> toSet(IngotGuids guids) {
  return {guids.data, guids.data + guids.size};
}

template <class T> void put(IngotSink sink, const T &item) { sink.append(sink.state, &item, 1); }
inline void putBytes(IngotSink sink, llvm::StringRef bytes) {
  sink.append(sink.state, bytes.data(), bytes.size());
}

// Sends to the sink what `write` prints.
template <class Write> void print(IngotSink sink, Write write) {
  llvm::SmallVector<char, 0> buffer;
  llvm::raw_svector_ostream stream(buffer);
  write(stream);
  putBytes(sink, stream.str());
}

inline LLVMErrorRef fail(const llvm::Twine &message) {
  return llvm::wrap(llvm::createStringError(message));
}

} // namespace ingot
