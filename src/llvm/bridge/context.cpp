// Diagnostics and optimisation remarks of one context.
#include "support.h"

#include <llvm-c/Core.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/Support/ToolOutputFile.h>

using namespace llvm;
using namespace ingot;

struct IngotRemarks {
  LLVMRemarkFileHandle file;
};

namespace {

class Forwarder final : public DiagnosticHandler {
  IngotDiagnosticHandler handler;
  void *state;

  static LLVMDiagnosticSeverity translate(DiagnosticSeverity severity) {
    switch (severity) {
    case DS_Error:
      return LLVMDSError;
    case DS_Warning:
      return LLVMDSWarning;
    case DS_Remark:
      return LLVMDSRemark;
    case DS_Note:
      break;
    }
    return LLVMDSNote;
  }

public:
  Forwarder(IngotDiagnosticHandler handler, void *state) : handler(handler), state(state) {}

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    std::string text;
    raw_string_ostream stream(text);
    DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    handler(state, translate(info.getSeverity()), lend(text));
    return true;
  }
};

} // namespace

void ingot_context_configure(LLVMContextRef context, IngotDiagnosticHandler handler, void *state) {
  unwrap(context)->enableDebugTypeODRUniquing();
  unwrap(context)->setDiagnosticHandler(std::make_unique<Forwarder>(handler, state),
                                        /*RespectFilters=*/true);
}

LLVMErrorRef ingot_remarks_open(LLVMContextRef context, const IngotRemarkOptions *options,
                                IngotRemarks **out) {
  std::optional<uint64_t> threshold;
  if (options->has_threshold)
    threshold = options->threshold;
  auto file =
      setupLLVMOptimizationRemarks(*unwrap(context), view(options->file), view(options->passes),
                                   view(options->format), options->with_hotness, threshold);
  if (!file)
    return wrap(file.takeError());
  *out = new IngotRemarks{std::move(*file)};
  return nullptr;
}

LLVMErrorRef ingot_remarks_close(IngotRemarks *remarks) {
  const std::unique_ptr<IngotRemarks> owner(remarks);
  const std::unique_ptr<ToolOutputFile> file = remarks->file.releaseFile();
  if (!file)
    return nullptr;
  file->os().flush();
  const std::error_code error = file->os().error();
  file->os().clear_error();
  if (!error)
    file->keep();
  return wrap(errorCodeToError(error));
}

LLVMErrorRef ingot_remark_dead_function(LLVMValueRef function) {
  auto *dead = unwrap<Function>(function);
  if (Error error = dead->materialize())
    return wrap(std::move(error));
  OptimizationRemarkEmitter(dead, nullptr)
      .emit(OptimizationRemark("lto", "deadfunction", dead)
            << ore::NV("Function", dead) << " not added to the combined module ");
  return nullptr;
}
