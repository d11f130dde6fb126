// LLVM's link-time pipelines, as lists whose entries can run in separate stretches.
#include "index.h"
#include "ingot-bridge-split.h"
#include "machine.h"
#include "version.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Plugins/PassPlugin.h>
#include <variant>

using namespace llvm;
using namespace ingot;

// Extensions that were built into LLVM, such as Polly. Weak, because builds differ.
#define HANDLE_EXTENSION(name) __attribute__((weak)) PassPluginLibraryInfo get##name##PluginInfo();
#include <llvm/Support/Extension.def>

struct IngotPassPlugin {
  PassPlugin plugin;
};

struct IngotPassList {
  PassBuilder &builder;
  std::variant<ModulePassManager *, CGSCCPassManager *, FunctionPassManager *, LoopPassManager *>
      passes;
};

namespace {

constexpr StringLiteral sparedMark = "ingot.spared";

// The function of a function or loop pass, if that is spared.
Function *findSpared(const Any &unit, unsigned mark) {
  const Function *function = nullptr;
  if (const auto *loop = any_cast<const Loop *>(&unit))
    function = (*loop)->getHeader()->getParent();
  else if (const auto *whole = any_cast<const Function *>(&unit))
    function = *whole;
  return function && function->hasMetadata(mark) ? const_cast<Function *>(function) : nullptr;
}

void registerSparing(PassInstrumentationCallbacks &callbacks, unsigned mark,
                     ArrayRef<IngotStr> unskippable_passes) {
  const auto names =
      map_to_vector(unskippable_passes, [](IngotStr name) { return view(name).str(); });
  callbacks.registerShouldRunOptionalPassCallback([=](StringRef pass, const Any &unit) {
    return !findSpared(unit, mark) || is_contained(names, pass);
  });
  if (!names.empty())
    callbacks.registerAfterPassCallback(
        [=](StringRef pass, const Any &unit, const PreservedAnalyses &preserved) {
          if (!preserved.areAllPreserved() && is_contained(names, pass))
            if (Function *function = findSpared(unit, mark))
              function->setMetadata(mark, nullptr);
        });
}

struct OpenPassManager : ModulePassManager {
  using ModulePassManager::Passes;
};

struct CallbackPass : PassInfoMixin<CallbackPass> {
  IngotCallback pass;

  [[nodiscard]] PreservedAnalyses call(Module *module, Function *function) const {
    return pass.call(pass.state, wrap(module), wrap(function)) ? PreservedAnalyses::none()
                                                               : PreservedAnalyses::all();
  }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) { return call(&module, nullptr); }
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    return call(function.getParent(), &function);
  }
};

struct ConditionalPass : PassInfoMixin<ConditionalPass> {
  IngotCallback accepts;
  FunctionPassManager passes;

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    return accepts.call(accepts.state, wrap(function.getParent()), wrap(&function))
               ? passes.run(function, analyses)
               : PreservedAnalyses::all();
  }
};

std::optional<PGOOptions> profileOptions(const IngotPipelineOptions &options) {
  const std::string file(view(options.profile_file));
  switch (options.profile) {
  case IngotSampleProfile:
    return PGOOptions(file, "", "", "", PGOOptions::SampleUse, PGOOptions::NoCSAction,
                      PGOOptions::ColdFuncOpt::Default, /*DebugInfoForProfiling=*/true);
  case IngotGenerateContextProfile:
    return PGOOptions("", file, "", "", PGOOptions::IRUse, PGOOptions::CSIRInstr);
  case IngotUseContextProfile:
    return PGOOptions(file, "", "", "", PGOOptions::IRUse, PGOOptions::CSIRUse);
  case IngotNoProfile:
    break;
  }
  return std::nullopt;
}

PipelineTuningOptions tuning(const IngotPipelineOptions &options) {
  PipelineTuningOptions result;
  result.LoopVectorization = result.SLPVectorization = options.vectorize;
  result.MergeFunctions = options.merge_functions;
  result.UnifiedLTO = options.unified;
  return result;
}

void forwardExtensionPoints(PassBuilder &builder, const IngotPipelineOptions &options) {
  auto at = [&](IngotExtensionPoint point) {
    return
        [&builder, point, extend = options.extend, state = options.state](auto &passes, auto...) {
          IngotPassList list{builder, &passes};
          extend(state, point, &list);
        };
  };
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(at(IngotAtFullEarly));
  builder.registerFullLinkTimeOptimizationLastEPCallback(at(IngotAtFullLast));
  builder.registerPipelineEarlySimplificationEPCallback(at(IngotAtEarlySimplification));
  builder.registerOptimizerEarlyEPCallback(at(IngotAtOptimizerEarly));
  builder.registerOptimizerLastEPCallback(at(IngotAtOptimizerLast));
  builder.registerPeepholeEPCallback(at(IngotAtPeephole));
  builder.registerVectorizerStartEPCallback(at(IngotAtVectorizerStart));
  builder.registerVectorizerEndEPCallback(at(IngotAtVectorizerEnd));
  builder.registerScalarOptimizerLateEPCallback(at(IngotAtScalarOptimizerLate));
  builder.registerCGSCCOptimizerLateEPCallback(at(IngotAtCgsccOptimizerLate));
  builder.registerLateLoopOptimizationsEPCallback(at(IngotAtLateLoopOptimizations));
  builder.registerLoopOptimizerEndEPCallback(at(IngotAtLoopOptimizerEnd));
}

} // namespace

// Members are declared in the order that their destructors need.
struct IngotPipeline {
  Module &module;
  TargetLibraryInfoImpl library;
  PassInstrumentationCallbacks callbacks;
  LoopAnalysisManager loopAnalyses;
  FunctionAnalysisManager functionAnalyses;
  CGSCCAnalysisManager sccAnalyses;
  ModuleAnalysisManager moduleAnalyses;
  StandardInstrumentations instrumentation;
  PassBuilder builder;
  OpenPassManager entries;

  IngotPipeline(Module &module, TargetMachine &machine, const IngotPipelineOptions &options)
      : module(module), library(machine.getTargetTriple(), machine.Options.VecLib),
        instrumentation(module.getContext(), options.log_passes),
        builder(&machine, tuning(options), profileOptions(options), &callbacks) {
    machine.setPGOOption(profileOptions(options));
    instrumentation.registerCallbacks(callbacks, &moduleAnalyses);
    registerSparing(callbacks, module.getMDKindID(sparedMark),
                    {options.unskippable_passes, options.unskippable_pass_count});
  }

  Error registerAnalyses(const IngotPipelineOptions &options) {
    // The first registration of an analysis wins.
    if (options.freestanding)
      library.disableAllFunctions();
    functionAnalyses.registerPass([&] { return TargetLibraryAnalysis(library); });
    if (options.alias_analyses.size != 0) {
      AAManager aliasAnalyses;
      if (Error error = builder.parseAAPipeline(aliasAnalyses, view(options.alias_analyses)))
        return error;
      functionAnalyses.registerPass([&] { return std::move(aliasAnalyses); });
    }
    builder.registerModuleAnalyses(moduleAnalyses);
    builder.registerCGSCCAnalyses(sccAnalyses);
    builder.registerFunctionAnalyses(functionAnalyses);
    builder.registerLoopAnalyses(loopAnalyses);
    builder.crossRegisterProxies(loopAnalyses, functionAnalyses, sccAnalyses, moduleAnalyses);
    return Error::success();
  }

  Error build(const IngotPipelineOptions &options) {
#define HANDLE_EXTENSION(name)                                                                     \
  if (get##name##PluginInfo)                                                                       \
    get##name##PluginInfo().RegisterPassBuilderCallbacks(builder);
#include <llvm/Support/Extension.def>
    for (const IngotPassPlugin *loaded : ArrayRef(options.plugins, options.plugin_count))
      loaded->plugin.registerPassBuilderCallbacks(builder);
    forwardExtensionPoints(builder, options);
    if (Error error = registerAnalyses(options))
      return error;

    if (options.passes.size != 0)
      return builder.parsePassPipeline(entries, view(options.passes));
    const OptimizationLevel levels[] = {OptimizationLevel::O0, OptimizationLevel::O1,
                                        OptimizationLevel::O2, OptimizationLevel::O3};
    ModuleSummaryIndex *index = options.index ? options.index->summaries.get() : nullptr;
    entries.addPass(options.thin ? builder.buildThinLTODefaultPipeline(levels[options.level], index)
                                 : builder.buildLTODefaultPipeline(levels[options.level], index));
    return Error::success();
  }
};

LLVMErrorRef ingot_pass_plugin_load(IngotStr path, const IngotPassPlugin **out) {
  auto plugin = PassPlugin::Load(view(path).str());
  if (!plugin)
    return wrap(plugin.takeError());
  *out = new IngotPassPlugin{std::move(*plugin)};
  return nullptr;
}

LLVMErrorRef ingot_passes_add_text(IngotPassList *list, IngotStr text) {
  return wrap(
      std::visit([&](auto *passes) { return list->builder.parsePassPipeline(*passes, view(text)); },
                 list->passes));
}

LLVMErrorRef ingot_passes_add_callback(IngotPassList *list, IngotCallback pass) {
  if (auto *passes = std::get_if<ModulePassManager *>(&list->passes))
    (*passes)->addPass(CallbackPass{{}, pass});
  else if (auto *passes = std::get_if<FunctionPassManager *>(&list->passes))
    (*passes)->addPass(CallbackPass{{}, pass});
  else
    return fail("only module and function extension points take a callback");
  return nullptr;
}

LLVMErrorRef ingot_passes_add_exemption(IngotPassList *list, IngotCallback accepts,
                                        IngotStr instead) {
  ConditionalPass pass{{}, accepts, FunctionPassManager()};
  if (instead.size != 0)
    if (Error error = list->builder.parsePassPipeline(pass.passes, view(instead)))
      return wrap(std::move(error));
  pass.passes.addPass(RequireAnalysisPass<ShouldNotRunFunctionPassesAnalysis, Function>());
  std::get<CGSCCPassManager *>(list->passes)
      ->addPass(createCGSCCToFunctionPassAdaptor(std::move(pass), /*EagerlyInvalidate=*/false,
                                                 /*NoRerun=*/true));
  return nullptr;
}

void ingot_passes_add_simplification(IngotPassList *list, IngotCallback accepts) {
  auto passes = list->builder.buildFunctionSimplificationPipeline(
      OptimizationLevel::O2, ThinOrFullLTOPhase::ThinLTOPostLink);
  std::get<ModulePassManager *>(list->passes)
      ->addPass(createModuleToFunctionPassAdaptor(ConditionalPass{{}, accepts, std::move(passes)}));
}

LLVMErrorRef ingot_pipeline_create(LLVMModuleRef module, IngotMachine *machine,
                                   const IngotPipelineOptions *options, IngotPipeline **out) {
  auto pipeline = std::make_unique<IngotPipeline>(*unwrap(module), *machine->target, *options);
  if (Error error = pipeline->build(*options))
    return wrap(std::move(error));
  *out = pipeline.release();
  return nullptr;
}

void ingot_pipeline_free(IngotPipeline *pipeline) { delete pipeline; }

size_t ingot_pipeline_length(const IngotPipeline *pipeline) {
  return pipeline->entries.Passes.size();
}

void ingot_pipeline_print(IngotPipeline *pipeline, size_t entry, bool class_names,
                          IngotSink bytes) {
  print(bytes, [&](raw_ostream &out) {
    pipeline->entries.Passes[entry]->printPipeline(out, [&](StringRef className) {
      const StringRef name =
          class_names ? "" : pipeline->callbacks.getPassNameForClassName(className);
      return name.empty() ? className : name;
    });
  });
}

bool ingot_pipeline_is_printed() { return isOn(PrintPipelinePasses); }

void ingot_pipeline_format(IngotStr text, IngotSink bytes) {
  print(bytes, [&](raw_ostream &out) { formatPipeline(out, view(text), PrintPipelinePasses); });
}

void ingot_pipeline_run(IngotPipeline *pipeline, size_t begin, size_t end) {
  OpenPassManager stretch;
  for (size_t entry = begin; entry < end; ++entry)
    stretch.Passes.push_back(std::move(pipeline->entries.Passes[entry]));
  stretch.run(pipeline->module, pipeline->moduleAnalyses);
  // Analyses may point into the passes that asked for them.
  std::move(stretch.Passes.begin(), stretch.Passes.end(),
            pipeline->entries.Passes.begin() + static_cast<ptrdiff_t>(begin));
}

void ingot_function_set_spared(LLVMValueRef function, bool spared) {
  auto *target = unwrap<Function>(function);
  target->setMetadata(sparedMark, spared ? MDNode::get(target->getContext(), {}) : nullptr);
}

void ingot_pipeline_load_profile_summary(IngotPipeline *pipeline) {
  pipeline->moduleAnalyses.getResult<ProfileSummaryAnalysis>(pipeline->module);
}

void ingot_pipeline_compute_globals_aa(IngotPipeline *pipeline) {
  pipeline->moduleAnalyses.getResult<GlobalsAA>(pipeline->module);
}

void ingot_pipeline_forget_analyses(IngotPipeline *pipeline) {
  pipeline->moduleAnalyses.invalidate(pipeline->module, PreservedAnalyses::none());
}
