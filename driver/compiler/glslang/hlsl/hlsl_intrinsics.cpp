#include "driver/compiler/glslang/hlsl/hlsl_intrinsics.h"

#include <cmath>
#include <map>
#include <numbers>

#include "driver/compiler/glslang/hlsl/hlsl_operators.h"

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

using Builder = ExpressionBuilder;
using Function = std::function<Node(Builder&, const Nodes&)>;

struct Intrinsic {
    std::size_t argument_count;
    Function build;
};

Node create_float(Builder& builder, double value) {
    return builder.create_constant(value, {EbtFloat});
}

Node convert_to_basic_type(Builder& builder, Node value, TBasicType basic_type) {
    return builder.convert(value, get_numeric_type(value).with_basic_type(basic_type));
}

/// Applies `op` to scalars or vectors of one type, which is also the result's.
Node apply_operation(Builder& builder, TOperator op, const Nodes& operands) {
    return builder.create_operation(op, operands, get_numeric_type(operands[0]));
}

Function make_operation(TOperator op) {
    return [op](Builder& builder, const Nodes& operands) { return apply_operation(builder, op, operands); };
}

/// Returns a function whose result has the dimensions of its operand and the basic type `result_type`.
Function make_operation(TOperator op, TBasicType result_type) {
    return [=](Builder& builder, const Nodes& operands) {
        return builder.create_operation(op, operands,
                                        get_numeric_type(operands[0]).with_basic_type(result_type));
    };
}

/// Converts the arguments to their common type, and applies `function` to scalars, vectors or matrix rows.
Function make_componentwise(TBasicType min_basic_type, const Function& function) {
    return [=](Builder& builder, const Nodes& arguments) {
        return builder.map_rows(
            convert_operands(builder, arguments, get_common_type(arguments, min_basic_type)),
            [&](const Nodes& rows) { return function(builder, rows); });
    };
}

Function make_float_function(TOperator op) {
    return make_componentwise(EbtFloat, make_operation(op));
}

/// Returns a component-wise function that converts its argument to `basic_type`, even from a higher rank.
Function make_typed_function(TBasicType basic_type, const Function& function) {
    return make_componentwise(EbtBool, [=](Builder& builder, const Nodes& rows) {
        return function(builder, {convert_to_basic_type(builder, rows[0], basic_type)});
    });
}

void check_pixel_stage(const Builder& builder) {
    if (builder.parser.language != EShLangFragment)
        throw SourceError("derivatives and clip() are available only in a pixel shader");
}

Function make_derivative(TOperator op) {
    return [op](Builder& builder, const Nodes& arguments) {
        check_pixel_stage(builder);
        return make_float_function(op)(builder, arguments);
    };
}

Function make_bit_scan(TOperator op) {
    return make_componentwise(EbtInt, [op](Builder& builder, const Nodes& rows) {
        return apply_operation(
            builder, op,
            {rows[0]->getBasicType() == EbtFloat ? convert_to_basic_type(builder, rows[0], EbtInt)
                                                 : rows[0]});
    });
}

Function make_bit_cast(TBasicType target) {
    return make_componentwise(EbtInt, [target](Builder& builder, const Nodes& rows) {
        const TBasicType source = rows[0]->getBasicType();
        if ((source == EbtFloat) == (target == EbtFloat))
            return convert_to_basic_type(builder, rows[0], target);
        const TOperator op = source == EbtInt    ? EOpIntBitsToFloat
                             : source == EbtUint ? EOpUintBitsToFloat
                             : target == EbtInt  ? EOpFloatBitsToInt
                                                 : EOpFloatBitsToUint;
        return make_operation(op, target)(builder, rows);
    });
}

/// Applies `function` to each component of a scalar or vector.
Node map_components(Builder& builder, Node vector, const std::function<Node(Node)>& function) {
    Nodes scalars;
    builder.append_scalars(vector, scalars);
    for (Node& scalar : scalars) scalar = function(scalar);
    return builder.create_composite(TType(scalars[0]->getBasicType(), EvqTemporary, vector->getVectorSize()),
                                    scalars);
}

/// Combines all scalars of `value` with the binary operator `op`.
Node reduce_scalars(Builder& builder, TOperator op, Node value) {
    Nodes scalars;
    builder.append_scalars(value, scalars);
    Node result = scalars[0];
    for (const Node scalar : std::span(scalars).subspan(1))
        result = build_binary(builder, op, result, scalar);
    return result;
}

Function make_logical_reduction(TOperator op) {
    return [op](Builder& builder, const Nodes& arguments) {
        return reduce_scalars(builder, op, convert_to_basic_type(builder, arguments[0], EbtBool));
    };
}

Nodes convert_to_vectors(Builder& builder, const Nodes& arguments, TBasicType min_basic_type) {
    const NumericType type = get_common_type(arguments, min_basic_type);
    if (type.row_count > 1 && type.column_count > 1)
        throw SourceError("the function takes vectors, not " + type.get_name());
    return convert_operands(builder, arguments, {type.basic_type, type.get_scalar_count()});
}

Function make_vector_function(TOperator op, bool has_scalar_result = false) {
    return [=](Builder& builder, const Nodes& arguments) {
        const Nodes vectors = convert_to_vectors(builder, arguments, EbtFloat);
        return builder.create_operation(op, vectors,
                                        {EbtFloat, has_scalar_result ? 1 : vectors[0]->getVectorSize()});
    };
}

Node build_dot(Builder& builder, const Nodes& arguments) {
    const Nodes vectors = convert_to_vectors(builder, arguments, EbtInt);
    if (vectors[0]->getBasicType() == EbtFloat && vectors[0]->getVectorSize() > 1)
        return builder.create_operation(EOpDot, vectors, {EbtFloat});
    return reduce_scalars(builder, EOpAdd, build_binary(builder, EOpMul, vectors[0], vectors[1]));
}

Node build_transpose(Builder& builder, const Nodes& arguments) {
    const NumericType type = get_numeric_type(arguments[0]);
    if (!type.is_matrix()) throw SourceError("transpose() takes a matrix, not " + type.get_name());
    Nodes scalars, transposed;
    builder.append_scalars(arguments[0], scalars);
    for (int i = 0; i < type.get_scalar_count(); ++i)
        transposed.push_back(scalars[i % type.row_count * type.column_count + i / type.row_count]);
    std::span<const Node> remaining = transposed;
    return builder.assemble_scalars(
        NumericType{type.basic_type, type.row_count, type.column_count}.create_glslang_type(), remaining);
}

/// Returns the rows of a matrix, or a vector as a single row.
Nodes split_into_rows(Builder& builder, Node value) {
    value = builder.evaluate_once(value);
    if (!value->isMatrix()) return {value};
    Nodes rows;
    for (int i = 0; i < get_numeric_type(value).row_count; ++i) rows.push_back(builder.get_element(value, i));
    return rows;
}

/// If the inner dimensions differ, the larger is truncated.
Node build_mul(Builder& builder, const Nodes& arguments) {
    const Node left = arguments[0], right = arguments[1];
    if (get_numeric_type(left).get_scalar_count() == 1 || get_numeric_type(right).get_scalar_count() == 1)
        return build_binary(builder, EOpMul, left, right);
    const Nodes rows = split_into_rows(builder, left);
    const Nodes columns =
        split_into_rows(builder, right->isMatrix() ? build_transpose(builder, {right}) : right);
    const int inner_size = std::min(rows[0]->getVectorSize(), columns[0]->getVectorSize());
    const auto truncate_vector = [&](Node vector) {
        return builder.convert(vector, {vector->getBasicType(), inner_size});
    };
    Nodes products;
    for (const Node row : rows)
        for (const Node column : columns)
            products.push_back(build_dot(builder, {truncate_vector(row), truncate_vector(column)}));
    NumericType type{products[0]->getBasicType(), static_cast<int>(products.size())};
    if (left->isMatrix() && right->isMatrix())
        type = {type.basic_type, static_cast<int>(columns.size()), static_cast<int>(rows.size())};
    std::span<const Node> remaining = products;
    return builder.assemble_scalars(type.create_glslang_type(), remaining);
}

Node build_determinant(Builder& builder, const Nodes& arguments) {
    const NumericType type = get_numeric_type(arguments[0]);
    if (type.row_count != type.column_count)
        throw SourceError("determinant() takes a square matrix, not " + type.get_name());
    if (type.row_count == 1) return builder.convert(arguments[0], NumericType{EbtFloat});
    return builder.create_operation(EOpDeterminant, {convert_to_basic_type(builder, arguments[0], EbtFloat)},
                                    {EbtFloat});
}

Node build_abs(Builder& builder, const Nodes& rows) {
    return rows[0]->getBasicType() == EbtUint ? rows[0] : apply_operation(builder, EOpAbs, rows);
}

Node build_sign(Builder& builder, const Nodes& rows) {
    const bool is_unsigned = rows[0]->getBasicType() == EbtUint;
    return convert_to_basic_type(builder,
                                 is_unsigned ? convert_to_basic_type(builder, rows[0], EbtBool)
                                             : apply_operation(builder, EOpSign, rows),
                                 EbtInt);
}

Node build_saturate(Builder& builder, const Nodes& rows) {
    const NumericType type = get_numeric_type(rows[0]);
    return apply_operation(builder, EOpClamp,
                           {rows[0], builder.create_constant(0, type), builder.create_constant(1, type)});
}

Node build_mad(Builder& builder, const Nodes& rows) {
    const bool is_constant =
        std::ranges::all_of(rows, [](Node row) { return row->getAsConstantUnion() != nullptr; });
    if (rows[0]->getBasicType() == EbtFloat && !is_constant) return apply_operation(builder, EOpFma, rows);
    return build_binary(builder, EOpAdd, build_binary(builder, EOpMul, rows[0], rows[1]), rows[2]);
}

Node build_log10(Builder& builder, const Nodes& rows) {
    return build_binary(builder, EOpMul, apply_operation(builder, EOpLog2, rows),
                        create_float(builder, std::numbers::ln2 / std::numbers::ln10));
}

Node build_ldexp(Builder& builder, const Nodes& rows) {
    return build_binary(builder, EOpMul, rows[0], apply_operation(builder, EOpExp2, {rows[1]}));
}

Node build_isfinite(Builder& builder, const Nodes& rows) {
    return build_binary(builder, EOpLessThan, apply_operation(builder, EOpAbs, rows),
                        create_float(builder, INFINITY));
}

Node build_f16tof32(Builder& builder, const Nodes& rows) {
    return map_components(builder, rows[0], [&](Node bits) {
        const Node pair = builder.create_operation(EOpUnpackHalf2x16, {bits}, {EbtFloat, 2});
        return builder.reinterpret_value(builder.get_element(pair, 0), TType(EbtFloat), EpqHigh);
    });
}

Node build_f32tof16(Builder& builder, const Nodes& rows) {
    return map_components(builder, rows[0], [&](Node value) {
        const Node pair =
            builder.create_composite(TType(EbtFloat, EvqTemporary, 2), {value, create_float(builder, 0)});
        return builder.create_operation(EOpPackHalf2x16, {pair}, {EbtUint});
    });
}

void store_output(Builder& builder, Node target, Node value) {
    builder.add_statement(build_assignment(builder, EOpAssign, prepare_lvalue(builder, target), value));
}

/// The input is copied first, because an output argument may be the same variable.
Node copy_float_input(Builder& builder, Node input) {
    return builder.copy_to_temporary(convert_to_basic_type(builder, input, EbtFloat));
}

Node build_sincos(Builder& builder, const Nodes& arguments) {
    const Node angle = copy_float_input(builder, arguments[0]);
    store_output(builder, arguments[1], make_float_function(EOpSin)(builder, {angle}));
    store_output(builder, arguments[2], make_float_function(EOpCos)(builder, {angle}));
    return builder.create_void();
}

Node build_modf(Builder& builder, const Nodes& arguments) {
    const Node value = copy_float_input(builder, arguments[0]);
    const Node integer_part = builder.evaluate_once(make_float_function(EOpTrunc)(builder, {value}));
    store_output(builder, arguments[1], integer_part);
    return build_binary(builder, EOpSub, value, integer_part);
}

Node build_frexp(Builder& builder, const Nodes& arguments) {
    const Node value = copy_float_input(builder, arguments[0]);
    const Node exponents =
        builder.create_temporary(get_numeric_type(value).with_basic_type(EbtInt).create_glslang_type());
    const Node mantissas = builder.copy_to_temporary(builder.map_rows(
        {value, exponents}, [&](const Nodes& rows) { return apply_operation(builder, EOpFrexp, rows); }));
    store_output(builder, arguments[1], exponents);
    return mantissas;
}

Node build_clip(Builder& builder, const Nodes& arguments) {
    check_pixel_stage(builder);
    const Node is_negative =
        build_binary(builder, EOpLessThan, arguments[0], builder.create_constant(0, {EbtInt}));
    auto* selection =
        new TIntermSelection(reduce_scalars(builder, EOpLogicalOr, is_negative),
                             builder.parser.intermediate.addBranch(EOpKill, builder.location), nullptr);
    return builder.initialize_node(selection, TType(EbtVoid), {});
}

Nodes evaluate_floats(Builder& builder, Nodes arguments, int size) {
    for (Node& argument : arguments)
        argument = builder.evaluate_once(builder.convert(argument, {EbtFloat, size}));
    return arguments;
}

Node build_lit(Builder& builder, const Nodes& arguments) {
    const Nodes inputs = evaluate_floats(builder, arguments, 1);
    const Node zero = create_float(builder, 0), one = create_float(builder, 1);
    const Node is_unlit =
        build_binary(builder, EOpLessThan, apply_operation(builder, EOpMin, {inputs[0], inputs[1]}), zero);
    const Node specular =
        build_selection(builder, is_unlit, zero, apply_operation(builder, EOpPow, {inputs[1], inputs[2]}));
    return builder.create_composite(
        TType(EbtFloat, EvqTemporary, 4),
        {one, apply_operation(builder, EOpMax, {inputs[0], zero}), specular, one});
}

Node build_dst(Builder& builder, const Nodes& arguments) {
    const Nodes inputs = evaluate_floats(builder, arguments, 4);
    const Node product =
        build_binary(builder, EOpMul, builder.get_element(inputs[0], 1), builder.get_element(inputs[1], 1));
    return builder.create_composite(TType(EbtFloat, EvqTemporary, 4),
                                    {create_float(builder, 1), product, builder.get_element(inputs[0], 2),
                                     builder.get_element(inputs[1], 3)});
}

Node build_cross(Builder& builder, const Nodes& arguments) {
    return apply_operation(builder, EOpCross, convert_operands(builder, arguments, {EbtFloat, 3}));
}

Node build_refract(Builder& builder, const Nodes& arguments) {
    Nodes operands = convert_to_vectors(builder, {arguments[0], arguments[1]}, EbtFloat);
    operands.push_back(builder.convert(arguments[2], NumericType{EbtFloat}));
    return apply_operation(builder, EOpRefract, operands);
}

Node build_color_to_bytes(Builder& builder, const Nodes& arguments) {
    const Node color = builder.create_swizzle(builder.convert(arguments[0], {EbtFloat, 4}), {2, 1, 0, 3});
    return convert_to_basic_type(
        builder, build_binary(builder, EOpMul, color, create_float(builder, 255.001953)), EbtInt);
}

Function make_binary(TOperator op) {
    return [op](Builder& builder, const Nodes& operands) {
        return build_binary(builder, op, operands[0], operands[1]);
    };
}

Node build_rcp(Builder& builder, const Nodes& arguments) {
    return build_binary(builder, EOpDiv, create_float(builder, 1), arguments[0]);
}

Node build_select(Builder& builder, const Nodes& arguments) {
    return build_selection(builder, arguments[0], arguments[1], arguments[2]);
}

std::map<std::string_view, Intrinsic> create_intrinsic_table() {
    return {
        {"abs", {1, make_componentwise(EbtInt, build_abs)}},
        {"acos", {1, make_float_function(EOpAcos)}},
        {"all", {1, make_logical_reduction(EOpLogicalAnd)}},
        {"and", {2, make_binary(EOpLogicalAnd)}},
        {"any", {1, make_logical_reduction(EOpLogicalOr)}},
        {"asfloat", {1, make_bit_cast(EbtFloat)}},
        {"asin", {1, make_float_function(EOpAsin)}},
        {"asint", {1, make_bit_cast(EbtInt)}},
        {"asuint", {1, make_bit_cast(EbtUint)}},
        {"atan", {1, make_float_function(EOpAtan)}},
        {"atan2", {2, make_float_function(EOpAtan)}},
        {"ceil", {1, make_float_function(EOpCeil)}},
        {"clamp", {3, make_componentwise(EbtInt, make_operation(EOpClamp))}},
        {"clip", {1, build_clip}},
        {"cos", {1, make_float_function(EOpCos)}},
        {"cosh", {1, make_float_function(EOpCosh)}},
        {"countbits", {1, make_typed_function(EbtUint, make_operation(EOpBitCount))}},
        {"cross", {2, build_cross}},
        {"D3DCOLORtoUBYTE4", {1, build_color_to_bytes}},
        {"ddx", {1, make_derivative(EOpDPdx)}},
        {"ddx_coarse", {1, make_derivative(EOpDPdxCoarse)}},
        {"ddx_fine", {1, make_derivative(EOpDPdxFine)}},
        {"ddy", {1, make_derivative(EOpDPdy)}},
        {"ddy_coarse", {1, make_derivative(EOpDPdyCoarse)}},
        {"ddy_fine", {1, make_derivative(EOpDPdyFine)}},
        {"degrees", {1, make_float_function(EOpDegrees)}},
        {"determinant", {1, build_determinant}},
        {"distance", {2, make_vector_function(EOpDistance, true)}},
        {"dot", {2, build_dot}},
        {"dst", {2, build_dst}},
        {"exp", {1, make_float_function(EOpExp)}},
        {"exp2", {1, make_float_function(EOpExp2)}},
        {"f16tof32", {1, make_typed_function(EbtUint, build_f16tof32)}},
        {"f32tof16", {1, make_componentwise(EbtFloat, build_f32tof16)}},
        {"faceforward", {3, make_vector_function(EOpFaceForward)}},
        {"firstbithigh", {1, make_bit_scan(EOpFindMSB)}},
        {"firstbitlow", {1, make_bit_scan(EOpFindLSB)}},
        {"floor", {1, make_float_function(EOpFloor)}},
        {"fma", {3, make_componentwise(EbtFloat, build_mad)}},
        {"fmod", {2, make_componentwise(EbtFloat, make_binary(EOpMod))}},
        {"frac", {1, make_float_function(EOpFract)}},
        {"frexp", {2, build_frexp}},
        {"fwidth", {1, make_derivative(EOpFwidth)}},
        {"isfinite", {1, make_componentwise(EbtFloat, build_isfinite)}},
        {"isinf", {1, make_componentwise(EbtFloat, make_operation(EOpIsInf, EbtBool))}},
        {"isnan", {1, make_componentwise(EbtFloat, make_operation(EOpIsNan, EbtBool))}},
        {"ldexp", {2, make_componentwise(EbtFloat, build_ldexp)}},
        {"length", {1, make_vector_function(EOpLength, true)}},
        {"lerp", {3, make_float_function(EOpMix)}},
        {"lit", {3, build_lit}},
        {"log", {1, make_float_function(EOpLog)}},
        {"log10", {1, make_componentwise(EbtFloat, build_log10)}},
        {"log2", {1, make_float_function(EOpLog2)}},
        {"mad", {3, make_componentwise(EbtInt, build_mad)}},
        {"max", {2, make_componentwise(EbtInt, make_operation(EOpMax))}},
        {"min", {2, make_componentwise(EbtInt, make_operation(EOpMin))}},
        {"modf", {2, build_modf}},
        {"mul", {2, build_mul}},
        {"normalize", {1, make_vector_function(EOpNormalize)}},
        {"or", {2, make_binary(EOpLogicalOr)}},
        {"pow", {2, make_float_function(EOpPow)}},
        {"radians", {1, make_float_function(EOpRadians)}},
        {"rcp", {1, build_rcp}},
        {"reflect", {2, make_vector_function(EOpReflect)}},
        {"refract", {3, build_refract}},
        {"reversebits", {1, make_typed_function(EbtUint, make_operation(EOpBitFieldReverse))}},
        {"round", {1, make_float_function(EOpRoundEven)}},
        {"rsqrt", {1, make_float_function(EOpInverseSqrt)}},
        {"saturate", {1, make_componentwise(EbtFloat, build_saturate)}},
        {"select", {3, build_select}},
        {"sign", {1, make_componentwise(EbtInt, build_sign)}},
        {"sin", {1, make_float_function(EOpSin)}},
        {"sincos", {3, build_sincos}},
        {"sinh", {1, make_float_function(EOpSinh)}},
        {"smoothstep", {3, make_float_function(EOpSmoothStep)}},
        {"sqrt", {1, make_float_function(EOpSqrt)}},
        {"step", {2, make_float_function(EOpStep)}},
        {"tan", {1, make_float_function(EOpTan)}},
        {"tanh", {1, make_float_function(EOpTanh)}},
        {"transpose", {1, build_transpose}},
        {"trunc", {1, make_float_function(EOpTrunc)}},
    };
}

}  // namespace

Node build_intrinsic(ExpressionBuilder& builder, std::string_view name, const Nodes& arguments) {
    static const std::map<std::string_view, Intrinsic> intrinsics = create_intrinsic_table();
    const auto it = intrinsics.find(name);
    if (it == intrinsics.end() || it->second.argument_count != arguments.size() || !are_numeric(arguments))
        return nullptr;
    return it->second.build(builder, arguments);
}

}  // namespace trilife::compiler::hlsl
