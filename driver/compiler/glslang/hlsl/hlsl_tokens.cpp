#include "driver/compiler/glslang/hlsl/hlsl_tokens.h"

#include <algorithm>
#include <climits>
#include <set>

#include "driver/compiler/glslang/hlsl/hlsl_samplers.h"

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

/// Returns the unsigned counterpart of an `int` scalar, vector or matrix type, and otherwise EHTokNone.
EHlslTokenClass get_unsigned_type(EHlslTokenClass type) {
    if (type >= EHTokInt1 && type <= EHTokInt4)
        return static_cast<EHlslTokenClass>(type - EHTokInt1 + EHTokUint1);
    if (type >= EHTokInt1x1 && type <= EHTokInt4x4)
        return static_cast<EHlslTokenClass>(type - EHTokInt1x1 + EHTokUint1x1);
    return type == EHTokInt ? EHTokUint : EHTokNone;
}

bool is_identifier(const HlslToken& token) {
    return token.tokenClass == EHTokIdentifier;
}

}  // namespace

struct TokenFilter::Declaration {
    std::vector<HlslToken> tokens;
    std::vector<bool> is_top_level;  ///< For each token, true if it is outside all brackets.
    std::set<EHlslTokenClass> top_level_classes;
    bool has_nested_assignment = false, is_specialization_constant = false;

    bool has_token(EHlslTokenClass token_class) const { return top_level_classes.contains(token_class); }
};

HlslToken TokenFilter::scan_token(const Scanner& scan) {
    HlslToken token;
    scan(token);
    if (token.tokenClass == EHTokDword) token.tokenClass = EHTokUint;
    if (token.tokenClass == EHTokFloat16Constant) token.tokenClass = EHTokFloatConstant;  // `half` is fp32.
    if (token.tokenClass == EHTokFloatConstant) token.d = static_cast<float>(token.d);
    // A literal above INT_MAX is unsigned, except in -2147483648.
    if (token.tokenClass == EHTokIntConstant && token.i < 0 &&
        (token.i != INT_MIN || previous_class_ != EHTokDash))
        token.tokenClass = EHTokUintConstant;
    if (const auto* type = std::ranges::find(sampler_types, token.tokenClass, &SamplerType::keyword);
        type != sampler_types.end()) {
        token.tokenClass = EHTokIdentifier;
        token.string = type->create_typedef_name();
    }
    previous_class_ = token.tokenClass;
    return token;
}

const HlslToken& TokenFilter::peek_input(const Scanner& scan, std::size_t index) {
    while (input_.size() <= index) {
        const bool is_at_end = !input_.empty() && input_.back().tokenClass == EHTokNone;
        input_.push_back(is_at_end ? input_.back() : scan_token(scan));
    }
    return input_[index];
}

HlslToken TokenFilter::pop_input(const Scanner& scan) {
    const HlslToken token = peek_input(scan);
    input_.pop_front();
    return token;
}

HlslToken TokenFilter::read_input(const Scanner& scan) {
    HlslToken token = pop_input(scan);
    if (is_identifier(token) && *token.string == unsigned_identifier) {
        const EHlslTokenClass type = get_unsigned_type(peek_input(scan).tokenClass);
        if (type != EHTokNone) input_.pop_front();
        token.tokenClass = type != EHTokNone ? type : EHTokUint;
    }
    if (token.tokenClass == EHTokColonColon && !follows_identifier_ && is_identifier(peek_input(scan))) {
        token = pop_input(scan);
        token.string = NewPoolTString(("::" + *token.string).c_str());
    }
    if (is_identifier(token) && (token.string->starts_with("::") || scopes_.is_namespace(*token.string)))
        while (peek_input(scan).tokenClass == EHTokColonColon && is_identifier(peek_input(scan, 1))) {
            input_.pop_front();
            token.string->append("::" + *pop_input(scan).string);
        }
    follows_identifier_ = is_identifier(token);
    return token;
}

void TokenFilter::rewrite_base_clause(const Scanner& scan) {
    input_.pop_front();
    follows_identifier_ = false;
    const HlslToken base = read_input(scan), brace = read_input(scan);
    if (!is_identifier(base) || brace.tokenClass != EHTokLeftBrace)
        return parser_.error(base.loc, "a struct can have only a single struct as its base", "", "");
    HlslToken name = base, semicolon = base;
    name.string = NewPoolTString(base_member_name);
    semicolon.tokenClass = EHTokSemicolon;
    input_.insert(input_.begin(), {brace, base, name, semicolon});
}

TokenFilter::Declaration TokenFilter::read_declaration(const Scanner& scan) {
    Declaration declaration;
    // Angle brackets enclose template arguments and annotations, which precede any initialiser.
    for (int depth = 0, angle_depth = 0;;) {
        const HlslToken& token = declaration.tokens.emplace_back(read_input(scan));
        const EHlslTokenClass type = token.tokenClass;
        if (type == EHTokIdentifier && declaration.tokens.size() > 1) {
            const EHlslTokenClass keyword = declaration.tokens.end()[-2].tokenClass;
            if ((keyword == EHTokStruct || keyword == EHTokClass) &&
                peek_input(scan).tokenClass == EHTokColon)
                rewrite_base_clause(scan);
        }
        if (type == EHTokLeftParen || type == EHTokLeftBracket || type == EHTokLeftBrace) ++depth;
        const bool is_top_level = depth == 0 && angle_depth == 0;
        if (type == EHTokRightParen || type == EHTokRightBracket || type == EHTokRightBrace) --depth;
        if (depth == 0 && !declaration.has_token(EHTokAssign))
            angle_depth += type == EHTokLeftAngle ? 1 : type == EHTokRightAngle ? -1 : 0;

        declaration.is_top_level.push_back(is_top_level);
        if (is_top_level) declaration.top_level_classes.insert(type);
        if (type == EHTokAssign && depth == 1) declaration.has_nested_assignment = true;
        if (type == EHTokIdentifier && *token.string == "constant_id")
            declaration.is_specialization_constant = true;

        const bool ends_body = type == EHTokRightBrace && depth <= 0 && angle_depth == 0 &&
                               !declaration.has_token(EHTokAssign) && !declaration.has_token(EHTokStruct) &&
                               !declaration.has_token(EHTokClass);
        const bool opens_namespace = type == EHTokLeftBrace && declaration.has_token(EHTokNamespace);
        if (type == EHTokNone || (type == EHTokSemicolon && is_top_level) || ends_body || opens_namespace)
            return declaration;
    }
}

void TokenFilter::check_declaration(const Declaration& declaration) {
    const std::vector<HlslToken>& tokens = declaration.tokens;
    const auto reject_effect = [&](const HlslToken& token, const char* keyword) {
        parser_.error(token.loc, "effect syntax is not supported", keyword, "");
    };
    if (is_identifier(tokens[0]) && tokens.back().tokenClass == EHTokRightBrace && tokens.size() > 2 &&
        tokens[2].tokenClass != EHTokLeftParen && tokens[0].string->starts_with("technique"))
        reject_effect(tokens[0], tokens[0].string->c_str());
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (!declaration.is_top_level[i]) continue;
        if (tokens[i].tokenClass == EHTokTexture) reject_effect(tokens[i], "texture");
        if (tokens[i].tokenClass == EHTokAssign && tokens[i + 1].tokenClass == EHTokSamplerState)
            reject_effect(tokens[i + 1], "sampler_state");
        if (is_identifier(tokens[i]) && tokens[i + 1].tokenClass == EHTokLeftParen &&
            !declaration.has_token(EHTokAssign) && tokens[i].string->find("::") != TString::npos)
            parser_.error(tokens[i].loc, "a function must be defined inside its namespace",
                          tokens[i].string->c_str(), "");
    }
}

void TokenFilter::queue_declaration(const Declaration& declaration) {
    const std::vector<HlslToken>& tokens = declaration.tokens;
    check_declaration(declaration);
    if (tokens[0].tokenClass == EHTokRightBrace) scopes_.leave_namespace();
    if (tokens[0].tokenClass == EHTokNamespace) {
        if (!is_identifier(tokens[1]) || tokens[1].string->find("::") != TString::npos)
            parser_.error(tokens[0].loc, "a namespace needs an unqualified name", "", "");
        else
            scopes_.enter_namespace(*tokens[1].string);
    }
    if (declaration.has_token(EHTokCBuffer) && declaration.has_nested_assignment &&
        tokens.back().tokenClass == EHTokRightBrace) {
        // Only loose uniforms can have initialisers, so the members are read again as global declarations.
        const auto body = std::ranges::find(tokens, EHTokLeftBrace, &HlslToken::tokenClass);
        input_.insert(input_.begin(), std::min(body + 1, tokens.end() - 1), tokens.end() - 1);
        return;
    }
    // A global variable without `static` is a uniform, even if it is `const`.
    const bool is_uniform = !declaration.has_token(EHTokStatic) && !declaration.has_token(EHTokTypedef) &&
                            !declaration.has_token(EHTokGroupShared) &&
                            !declaration.is_specialization_constant;
    is_uniform_declaration_ = is_uniform && declaration.has_token(EHTokAssign);
    bool needs_static = is_uniform_declaration_;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const EHlslTokenClass type = tokens[i].tokenClass;
        if (declaration.is_top_level[i]) {
            if (std::exchange(needs_static, false)) output_.emplace_back(tokens[i]).tokenClass = EHTokStatic;
            if (is_uniform && (type == EHTokConst || type == EHTokUniform)) continue;
            // The grammar keeps only the last storage qualifier of `const static`.
            if (type == EHTokStatic && declaration.has_token(EHTokConst)) continue;
        }
        output_.push_back(tokens[i]);
    }
}

HlslToken TokenFilter::read_token(const Scanner& scan) {
    while (output_.empty()) queue_declaration(read_declaration(scan));
    const HlslToken token = output_.front();
    output_.pop_front();
    return token;
}

}  // namespace trilife::compiler::hlsl
