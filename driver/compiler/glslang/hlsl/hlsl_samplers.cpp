#include "driver/compiler/glslang/hlsl/hlsl_samplers.h"

#include <algorithm>

#include "driver/compiler/glslang/hlsl/hlsl_operators.h"

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

const TType& create_sampler_type(TSamplerDim dimension) {
    TSampler sampler;
    sampler.set(EbtFloat, dimension);
    return *new TType(sampler, EvqUniform);
}

Node build_texture_read(ExpressionBuilder& builder, const SamplerType& type, std::string_view variant,
                        const Nodes& arguments) {
    const NumericType coordinate_type{EbtFloat, type.coordinate_count};
    Nodes operands(arguments.begin() + 1, arguments.end());
    const bool has_gradients = operands.size() == 3 && (variant.empty() || variant == "grad");
    if (!are_numeric(operands) || (!has_gradients && (operands.size() != 1 || variant == "grad")))
        throw SourceError("the arguments do not match the parameters of the texture function");
    if (has_gradients || variant.empty()) {
        operands = convert_operands(builder, operands, coordinate_type);
    } else {
        // The fourth component is the bias, the level of detail or the divisor.
        const Node vector = builder.evaluate_once(builder.convert(operands[0], {EbtFloat, 4}));
        operands = {builder.convert(vector, coordinate_type), builder.get_element(vector, 3)};
        if (variant == "proj") operands = {build_binary(builder, EOpDiv, operands[0], operands[1])};
    }
    operands.insert(operands.begin(), convert_sampler(builder, arguments[0], type.dimension));
    const TOperator op = has_gradients ? EOpTextureGrad : variant == "lod" ? EOpTextureLod : EOpTexture;
    const Node texture_read = builder.create_operation(op, operands, {EbtFloat, 4});
    texture_read->getQualifier().precision = EpqHigh;
    return texture_read;
}

}  // namespace

TString* SamplerType::create_typedef_name() const {
    return NewPoolTString(("@sampler" + std::string(suffix)).c_str());
}

void declare_sampler_types(HlslParseContext& parser) {
    for (const SamplerType& type : sampler_types)
        parser.declareTypedef(parser.getCurrentLoc(), *type.create_typedef_name(),
                              create_sampler_type(type.dimension));
}

Node convert_sampler(ExpressionBuilder& builder, Node sampler, TSamplerDim dimension) {
    const TType& type = create_sampler_type(dimension);
    if (sampler->getType() == type) return sampler;
    const TIntermSymbol* symbol = sampler->getAsSymbolNode();
    if (symbol != nullptr && symbol->getBasicType() == EbtSampler && !symbol->isArray() &&
        symbol->getType().getSampler().isPureSampler() && symbol->getQualifier().storage == EvqUniform)
        return builder.create_variable(symbol->getName(), type);  // Textures are bound by name.
    throw SourceError(
        "the argument must be a sampler" +
        std::string(std::ranges::find(sampler_types, dimension, &SamplerType::dimension)->suffix));
}

Node convert_to_sampler_state(ExpressionBuilder& builder, Node sampler) {
    if (sampler->getBasicType() != EbtSampler || sampler->isArray() ||
        !sampler->getType().getSampler().isCombined())
        return sampler;
    TSampler state;
    state.setPureSampler(false);
    return builder.create_variable("@sampler", TType(state, EvqUniform));
}

Node build_sampler_function(ExpressionBuilder& builder, std::string_view name, const Nodes& arguments) {
    if (!name.starts_with("tex") || arguments.empty()) return nullptr;
    for (const SamplerType& type : sampler_types)
        for (const char* variant : {"", "bias", "grad", "lod", "proj"})
            if (name == "tex" + std::string(type.suffix) + variant)
                return build_texture_read(builder, type, variant, arguments);
    return nullptr;
}

}  // namespace trilife::compiler::hlsl
