# trilife-glslang is the helper executable that runs glslang and SPIRV-Tools for the compiler library. It starts with
# every simulation, so it links neither SystemC nor any trilife library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(trilife-glslang ${sources} ../frontend/message_socket.cpp)
set_target_properties(trilife-glslang PROPERTIES UNITY_BUILD_MODE GROUP
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/trilife)
list(FILTER sources EXCLUDE REGEX "/glslang/hlsl/")
set_source_files_properties(${sources} ../frontend/message_socket.cpp PROPERTIES UNITY_GROUP common)
target_include_directories(trilife-glslang PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trilife-glslang PRIVATE glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt
  fmt::fmt Boost::headers glm::glm Threads::Threads)
# Debian builds glslang with HLSL support and without RTTI.
target_compile_definitions(trilife-glslang PRIVATE ENABLE_HLSL)
target_compile_options(trilife-glslang PRIVATE -fno-rtti -fno-sanitize=vptr -ffp-contract=off)
target_link_options(trilife-glslang PRIVATE -no-pie) # This avoids relocating SPIRV-Tools' tables at each start.

# Redirects calls of the library function MANGLED_NAME to __wrap_MANGLED_NAME, and defines MACRO as that name. The
# linker redirects only the calls from object files other than the one that defines the function.
function(trilife_wrap_function macro mangled_name)
  target_compile_definitions(trilife-glslang PRIVATE "${macro}=\"${mangled_name}\"")
  target_link_options(trilife-glslang PRIVATE LINKER:--wrap=${mangled_name})
endfunction()

# Like trilife_wrap_function, but MACRO is defined only in SOURCE, which must not be in a unity group.
function(trilife_wrap_glslang_function source macro mangled_name)
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS "${macro}=\"${mangled_name}\"")
  target_link_options(trilife-glslang PRIVATE LINKER:--wrap=${mangled_name})
endfunction()

trilife_wrap_function(MAKE_BUILT_INS _ZN7glslang9TBuiltInsC1Ev)
trilife_wrap_function(GET_MACRO_TOKEN
  _ZN7glslang10TPpContext11TokenStream8getTokenERNS_17TParseContextBaseEPNS_8TPpTokenE)
set(string NSt7__cxx1112basic_stringIcSt11char_traitsIcENS_14pool_allocatorIcEEEE) # glslang::TString
trilife_wrap_function(CHECK_GLSL_STRUCT
  _ZN7glslang13TParseContext16structArrayCheckERKNS_10TSourceLocERKNS_5TTypeE)
trilife_wrap_function(ADD_TO_CALL_GRAPH
  _ZN7glslang13TIntermediate14addToCallGraphER9TInfoSinkRK${string}SB_)
trilife_wrap_function(FOLD_UNARY
  _ZNK7glslang20TIntermConstantUnion4foldENS_9TOperatorERKNS_5TTypeE)
trilife_wrap_function(FOLD_BINARY
  _ZNK7glslang20TIntermConstantUnion4foldENS_9TOperatorEPKNS_12TIntermTypedE)
trilife_wrap_function(FOLD_AGGREGATE
  _ZN7glslang13TIntermediate4foldEPNS_16TIntermAggregateE)
trilife_wrap_function(ADD_FLOAT_LITERAL
  _ZNK7glslang13TIntermediate16addConstantUnionEdNS_10TBasicTypeERKNS_10TSourceLocEb)
trilife_wrap_function(HANDLE_GLSL_CALL
  _ZN7glslang13TParseContext18handleFunctionCallERKNS_10TSourceLocEPNS_9TFunctionEP11TIntermNode)
trilife_wrap_function(MAKE_INTEGER _ZN3spv7Builder15makeIntConstantEjjb)
trilife_wrap_function(MAKE_FLOAT _ZN3spv7Builder17makeFloatConstantEfb)
trilife_wrap_function(MAKE_HALF _ZN3spv7Builder19makeFloat16ConstantEfb)
trilife_wrap_function(MAKE_COMPOSITE
  _ZN3spv7Builder21makeCompositeConstantEjRKSt6vectorIjSaIjEEb)
trilife_wrap_function(SCAN_TOKEN _Z5yylexP7YYSTYPERN7glslang13TParseContextE)
trilife_wrap_function(HANDLE_GLSL_VARIABLE
  _ZN7glslang13TParseContext14handleVariableERKNS_10TSourceLocEPNS_7TSymbolEPK${string})
set(block N8spvtools3val10BasicBlock)
set(const_block NK8spvtools3val10BasicBlock)
trilife_wrap_function(SET_DOMINATOR _Z${block}21SetImmediateDominatorEPS1_)
trilife_wrap_function(SET_STRUCTURAL_DOMINATOR _Z${block}31SetImmediateStructuralDominatorEPS1_)
trilife_wrap_function(SET_POSTDOMINATOR _Z${block}35SetImmediateStructuralPostDominatorEPS1_)
trilife_wrap_function(DOMINATES _Z${const_block}9dominatesERKS1_)
trilife_wrap_function(STRUCTURALLY_DOMINATES _Z${const_block}22structurally_dominatesERKS1_)
trilife_wrap_function(POSTDOMINATES _Z${const_block}26structurally_postdominatesERKS1_)
trilife_wrap_function(CHECK_CONTROL_FLOW _ZN8spvtools3val16PerformCfgChecksERNS0_17ValidationState_tE)
trilife_wrap_function(CHECK_DOMINANCE _ZN8spvtools3val28CheckIdDefinitionDominateUseERNS0_17ValidationState_tE)
include(hlsl/hlsl.cmake)

# This library gives the helper's path in the build tree. An installed package defines the symbol itself.
file(GENERATE OUTPUT glslang_path_$<CONFIG>.cpp CONTENT
  "namespace trilife { extern const char* const default_glslang_path = R\"($<TARGET_FILE:trilife-glslang>)\"; }\n")
add_library(trilife_location_glslang STATIC ${CMAKE_CURRENT_BINARY_DIR}/glslang_path_$<CONFIG>.cpp)
