// State that LLVM keeps for the whole process: targets, options, statistics and the time trace.
#include "support.h"

#include <dlfcn.h>
#include <llvm/ADT/Statistic.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IR/PassTimingInfo.h>
#include <llvm/Pass.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/TimeProfiler.h>

using namespace llvm;
using namespace ingot;

namespace {

// By name, so that the library still loads on a build of LLVM that lacks some targets.
void initializeAllTargets(std::initializer_list<const char *> parts) {
  const char *const targets[] = {
#define LLVM_TARGET(name) #name,
#include <llvm/Config/Targets.def>
      // An experimental target, which the library may have although the headers' build did not.
      "CSKY",
  };
  for (const std::string target : targets)
    for (const char *part : parts)
      if (void *initialize = dlsym(RTLD_DEFAULT, ("LLVMInitialize" + target + part).c_str()))
        reinterpret_cast<void (*)()>(initialize)();
}

} // namespace

void ingot_initialize() {
  static const codegen::RegisterCodeGenFlags flags;
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
}

void ingot_initialize_all_targets() {
  initializeAllTargets({"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"});
}

void ingot_initialize_disassemblers() {
  InitializeNativeTargetDisassembler();
  initializeAllTargets({"Disassembler"});
}

bool ingot_parse_options(const char *const *argv, int argc, IngotSink complaint) {
  bool parsed = false;
  print(complaint,
        [&](raw_ostream &out) { parsed = cl::ParseCommandLineOptions(argc, argv, "", &out); });
  return parsed;
}

bool ingot_option_is_on(IngotStr name) {
  cl::Option *option = cl::getRegisteredOptions().lookup(view(name));
  return option != nullptr && static_cast<cl::opt<bool> *>(option)->getValue();
}

void ingot_statistics_enable() { EnableStatistics(/*DoPrintOnExit=*/false); }

void ingot_statistics_json(IngotSink bytes) {
  print(bytes, [](raw_ostream &out) { PrintStatisticsJSON(out); });
}

void ingot_flush_reports() {
  if (TimePassesIsEnabled)
    reportAndResetTimings();
  outs().flush();
}

void ingot_trace_start_thread(unsigned granularity_us) {
  timeTraceProfilerInitialize(granularity_us, "ingot");
}

void ingot_trace_finish_thread() { timeTraceProfilerFinishThread(); }

void ingot_trace_begin(IngotStr name, IngotStr detail) {
  timeTraceProfilerBegin(view(name), view(detail));
}

void ingot_trace_end() { timeTraceProfilerEnd(); }

void ingot_trace_json(IngotSink bytes) {
  print(bytes, [](raw_pwrite_stream &out) { timeTraceProfilerWrite(out); });
  timeTraceProfilerCleanup();
}
