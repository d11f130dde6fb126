// A hash of all that function passes can learn about a function.
#include "constants.h"
#include "support.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;
using namespace ingot;

namespace {

// Types, attributes and plain constants live as long as the context, so addresses identify them.
struct Fingerprint {
  const IngotCalleeFacts &facts;
  uint64_t hash;
  // Values by their first mention, since their addresses may change or be reused.
  DenseMap<const Value *, unsigned> numbers;

  void mix(uint64_t word) { hash = (rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15; }
  void mix(const void *address) { mix(reinterpret_cast<uintptr_t>(address)); }
  void mix(AttributeSet known, IngotAttributeKinds kinds) {
    for (const unsigned kind : ArrayRef(kinds.data, kinds.size))
      mix(known.getAttribute(static_cast<Attribute::AttrKind>(kind)).getRawPointer());
  }

  void mixIdentity(const Value *value) {
    mix(numbers.try_emplace(value, numbers.size()).first->second);
  }

  // What an instruction holds beside its opcode, flags and operands.
  void mixFields(const Instruction &instruction) {
    if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
      mix(comparison->getPredicate());
    else if (isa<LoadInst, StoreInst>(instruction))
      mix(getLoadStoreAlignment(&instruction).value() << 2 | instruction.isVolatile() << 1 |
          instruction.isAtomic());
    else if (const auto *phi = dyn_cast<PHINode>(&instruction))
      for (const BasicBlock *block : phi->blocks())
        mixIdentity(block);
    else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      mix(shuffle->getShuffleMaskForBitcode());
  }

  void mixArguments(const Function &function) {
    const AttributeList attributes = function.getAttributes();
    for (unsigned index = 0; index < function.arg_size(); ++index)
      mix(DenseMapInfo<AttributeSet>::getHashValue(attributes.getParamAttrs(index)));
  }

  void mixCallee(const Function &callee) {
    mix(callee.getMemoryEffects().toIntValue());
    mix(callee.getAttributes().getFnAttrs(), facts.of_function);
    mix(DenseMapInfo<AttributeSet>::getHashValue(callee.getAttributes().getRetAttrs()));
  }

  void mixPassedPointers(const CallBase &call) {
    const Function *callee = call.getCalledFunction();
    if (!callee || callee->isIntrinsic())
      return;
    const bool sparesOtherMemory =
        !isModAndRefSet(callee->getMemoryEffects().getModRef(IRMemLocation::Other));
    for (const Argument &parameter : callee->args()) {
      const AttributeSet known = callee->getAttributes().getParamAttrs(parameter.getArgNo());
      mix(known, facts.of_parameter);
      if (sparesOtherMemory ||
          isIdentifiedFunctionLocal(getUnderlyingObject(call.getArgOperand(parameter.getArgNo()))))
        mix(known, facts.of_distinct_pointer);
    }
  }

  void mixGlobal(const Constant *global) {
    if (const auto *callee = dyn_cast<Function>(global))
      mixCallee(*callee);
    else if (const auto *variable = dyn_cast<GlobalVariable>(global))
      mix(variable->isConstant() ? 2 + variable->hasDefinitiveInitializer()
                                 : variable->hasLocalLinkage());
  }
};

} // namespace

LLVMErrorRef ingot_function_fingerprint(LLVMValueRef function, const IngotCalleeFacts *facts,
                                        IngotFingerprint *out) {
  Function &source = *unwrap<Function>(function);
  if (Error error = source.materialize())
    return wrap(std::move(error));
  *out = {};
  Fingerprint print{
      *facts, hash_value(source.getName()),
      DenseMap<const Value *, unsigned>(source.getInstructionCount() + source.size())};
  for (const Argument &argument : source.args())
    print.mixIdentity(&argument);
  ConstantWalker walker([&](Constant *global) { print.mixGlobal(global); });
  print.mixArguments(source);
  for (const Instruction &instruction : instructions(source)) {
    print.mixIdentity(&instruction);
    print.mixFields(instruction);
    print.mix(instruction.getType());
    print.mix(instruction.getOpcode() << 8 | instruction.getRawSubclassOptionalData());
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      print.mix(call->getAttributes().getRawPointer());
      print.mixPassedPointers(*call);
      ++out->calls;
      out->tail_calls += call->isTailCall() && !call->isMustTailCall() ? 1 : 0;
    } else if (MDNode *loop = instruction.isTerminator()
                                  ? instruction.getMetadata(LLVMContext::MD_loop)
                                  : nullptr) {
      ++out->loops;
      out->rolled_loops += findOptionMDForLoopID(loop, "llvm.loop.unroll.disable") ? 1 : 0;
      out->vectorized_loops += findOptionMDForLoopID(loop, "llvm.loop.isvectorized") ? 1 : 0;
    }
    for (Value *operand : instruction.operands()) {
      if (isa<ConstantInt, ConstantFP>(operand))
        print.mix(operand);
      else
        print.mixIdentity(operand);
      print.mix(operand->getValueID());
      walker.walk(operand);
    }
  }
  out->hash = print.hash;
  return nullptr;
}
