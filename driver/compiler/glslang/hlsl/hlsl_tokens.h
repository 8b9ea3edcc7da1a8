#pragma once

#include <glslang/HLSL/hlslScanContext.h>

#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "driver/compiler/glslang/hlsl/hlsl_scopes.h"

namespace trilife::compiler::hlsl {

/// glslang's scanner rejects `unsigned` as a reserved word, so it receives this name instead.
inline constexpr std::string_view unsigned_identifier = "@unsigned";

/// Corrects the tokens between glslang's scanner and its grammar, one global declaration at a time.
///
/// The grammar drops the initializer of a uniform. This class rewrites such a declaration as `static`, so
/// that the grammar passes its initializer to declareVariable(). `is_uniform_declaration` distinguishes it
/// from a real static variable.
class TokenFilter {
public:
    using Scanner = std::function<void(glslang::HlslToken&)>;

    TokenFilter(glslang::HlslParseContext& parser, Scopes& scopes) : parser_(parser), scopes_(scopes) {}

    glslang::HlslToken read_token(const Scanner& scan);
    /// Returns true if the last token belongs to a declaration of uniforms with initialisers.
    bool is_uniform_declaration() const { return is_uniform_declaration_; }

private:
    struct Declaration;

    glslang::HlslToken scan_token(const Scanner& scan);
    const glslang::HlslToken& peek_input(const Scanner& scan, std::size_t index = 0);
    glslang::HlslToken pop_input(const Scanner& scan);
    /// Returns the next token. A name that is qualified with a namespace is a single identifier.
    glslang::HlslToken read_input(const Scanner& scan);
    /// Rewrites the `: Base {` that follows a struct's name as `{ Base @base;`.
    void rewrite_base_clause(const Scanner& scan);
    void check_declaration(const Declaration& declaration);
    Declaration read_declaration(const Scanner& scan);
    void queue_declaration(const Declaration& declaration);

    glslang::HlslParseContext& parser_;
    Scopes& scopes_;
    std::deque<glslang::HlslToken> input_, output_;
    glslang::EHlslTokenClass previous_class_ = glslang::EHTokNone;
    bool follows_identifier_ = false;
    bool is_uniform_declaration_ = false;
};

}  // namespace trilife::compiler::hlsl
