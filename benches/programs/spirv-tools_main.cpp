// Assembles a generated shader, then validates, optimises and disassembles it.
#include "checksum.h"
#include "spirv-tools/libspirv.hpp"
#include "spirv-tools/optimizer.hpp"
#include <cstdio>

static const char header[] = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%pair = OpTypeStruct %float %int
%main_type = OpTypeFunction %void
%step_type = OpTypeFunction %float %float
%in_ptr = OpTypePointer Input %float
%out_ptr = OpTypePointer Output %float
%pair_ptr = OpTypePointer Function %pair
%float_ptr = OpTypePointer Function %float
%int_ptr = OpTypePointer Function %int
%in = OpVariable %in_ptr Input
%out = OpVariable %out_ptr Output
%zero = OpConstant %int 0
%one = OpConstant %int 1
%four = OpConstant %int 4
)";

// In these templates, # stands for the number of the step.
static const char step[] = R"(
%step# = OpFunction %float None %step_type
%x# = OpFunctionParameter %float
%entry# = OpLabel
%state# = OpVariable %pair_ptr Function
%sum# = OpAccessChain %float_ptr %state# %zero
%count# = OpAccessChain %int_ptr %state# %one
OpStore %sum# %x#
OpStore %count# %zero
OpBranch %loop#
%loop# = OpLabel
%i# = OpLoad %int %count#
%more# = OpSLessThan %bool %i# %four
OpLoopMerge %done# %next# Unroll
OpBranchConditional %more# %body# %done#
%body# = OpLabel
%old# = OpLoad %float %sum#
%square# = OpFMul %float %k# %k#
%small# = OpFOrdLessThan %bool %old# %square#
OpSelectionMerge %joined# None
OpBranchConditional %small# %grow# %joined#
%grow# = OpLabel
%new# = OpFAdd %float %old# %square#
OpStore %sum# %new#
OpBranch %joined#
%joined# = OpLabel
OpBranch %next#
%next# = OpLabel
%j# = OpIAdd %int %i# %one
OpStore %count# %j#
OpBranch %loop#
%done# = OpLabel
%result# = OpLoad %float %sum#
OpReturnValue %result#
OpFunctionEnd
)";

static const char call[] = R"(
%before# = OpLoad %float %value
%after# = OpFunctionCall %float %step# %before#
OpStore %value %after#
)";

static std::string for_each_step(const std::string &pattern) {
  std::string text;
  for (int number = 0; number < 50; number++)
    for (char c : pattern)
      text += c == '#' ? std::to_string(number) : std::string(1, c);
  return text;
}

static std::string shader() {
  return header + for_each_step("%k# = OpConstant %float #.5\n") + for_each_step(step) +
         "%main = OpFunction %void None %main_type\n%start = OpLabel\n"
         "%value = OpVariable %float_ptr Function\n"
         "%first = OpLoad %float %in\nOpStore %value %first\n" +
         for_each_step(call) +
         "%last = OpLoad %float %value\nOpStore %out %last\nOpReturn\nOpFunctionEnd\n";
}

static void complain(spv_message_level_t, const char *, const spv_position_t &, const char *what) {
  std::fprintf(stderr, "%s\n", what);
}

int main() {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  tools.SetMessageConsumer(complain);
  std::vector<uint32_t> binary;
  if (!tools.Assemble(shader(), &binary))
    return 1;
  for (bool for_size : {false, true}) {
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_1);
    optimizer.SetMessageConsumer(complain);
    for_size ? optimizer.RegisterSizePasses() : optimizer.RegisterPerformancePasses();
    std::vector<uint32_t> optimized;
    std::string text;
    if (!optimizer.Run(binary.data(), binary.size(), &optimized) || !tools.Validate(optimized) ||
        !tools.Disassemble(optimized, &text))
      return 2;
    std::printf("%zu words to %zu, %08x\n", binary.size(), optimized.size(),
                checksum(1, text.data(), text.size()));
  }
  return 0;
}
