// Corrections to glslang's name lookup in GLSL. Its scanner resolves an identifier as soon as it is read,
// without the context that the grammar has.
#include "driver/compiler/glslang/glsl/scoping.h"

#include <glslang/MachineIndependent/ParseHelper.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

// The generated header depends on the declarations above.
#include <glslang/MachineIndependent/glslang_tab.cpp.h>

namespace trilife::compiler {

using namespace glslang;

namespace {

struct Token {
    int kind;
    YYSTYPE value;
};

struct ScannerState {
    std::optional<Token> lookahead;
    int previous_kind = 0;
    int parenthesis_depth = 0;
    /// The brace depth within an unbraced `do` body that is being enclosed in braces.
    std::optional<int> do_body_depth;
} scanner;

}  // namespace

void reset_scanner_state() {
    scanner = {};
}

int scan_token(YYSTYPE* value, TParseContext& parser) asm("__real_" SCAN_TOKEN);
int wrap_scan_token(YYSTYPE* value, TParseContext& parser) asm("__wrap_" SCAN_TOKEN);

namespace {

/// Returns true if a statement that starts with a token of `kind` ends at its first top-level semicolon.
bool starts_simple_statement(int kind) {
    constexpr std::array compound_kinds{LEFT_BRACE, LEFT_BRACKET, IF, SWITCH, FOR, WHILE, DO};
    return std::ranges::find(compound_kinds, kind) == compound_kinds.end();
}

/// In `do int i = 0; while (i < 1);` the body has a scope of its own, which glslang opens only for braces.
/// Returns the token to parse in place of `kind`, and queues the one that follows it.
int enclose_do_body(int kind, const YYSTYPE& value) {
    if (scanner.previous_kind == DO && starts_simple_statement(kind)) {
        scanner.lookahead = {kind, value};
        scanner.do_body_depth = 0;
        return LEFT_BRACE;
    }
    if (!scanner.do_body_depth) return kind;
    if (kind == LEFT_BRACE) ++*scanner.do_body_depth;
    if (kind == RIGHT_BRACE) --*scanner.do_body_depth;
    if (kind == SEMICOLON && scanner.do_body_depth == 0) {
        scanner.lookahead = {RIGHT_BRACE, value};
        scanner.do_body_depth.reset();
    }
    return kind;
}

}  // namespace

/// In `float a, S;` the name S declares a variable that hides a struct S, but the scanner reports a type.
int wrap_scan_token(YYSTYPE* value, TParseContext& parser) {
    const std::optional<Token> pending = std::exchange(scanner.lookahead, std::nullopt);
    if (pending) *value = pending->value;
    int kind = pending ? pending->kind : scan_token(value, parser);
    kind = enclose_do_body(kind, *value);
    if (kind == TYPE_NAME && scanner.previous_kind == COMMA) {
        Token& next = scanner.lookahead.emplace();
        next.kind = scan_token(&next.value, parser);
        // Between commas in a parameter list, it is the type of an unnamed parameter.
        if (next.kind == EQUAL || next.kind == SEMICOLON ||
            (next.kind == COMMA && scanner.parenthesis_depth == 0))
            kind = IDENTIFIER;
    }
    if (kind == LEFT_PAREN) ++scanner.parenthesis_depth;
    if (kind == RIGHT_PAREN) --scanner.parenthesis_depth;
    return scanner.previous_kind = kind;
}

TIntermTyped* handle_glsl_variable(TParseContext& parser, const TSourceLoc& location, TSymbol* symbol,
                                   const TString* name) asm("__real_" HANDLE_GLSL_VARIABLE);
TIntermTyped* wrap_handle_glsl_variable(TParseContext& parser, const TSourceLoc& location, TSymbol* symbol,
                                        const TString* name) asm("__wrap_" HANDLE_GLSL_VARIABLE);

/// In `for (int i; ...) if (c) f(); i = 1;` the last `i` is scanned, in search of an `else`, while the loop's
/// scope is still open. The name is therefore looked up again when it is used.
TIntermTyped* wrap_handle_glsl_variable(TParseContext& parser, const TSourceLoc& location,
                                        TSymbol* /*symbol*/, const TString* name) {
    return handle_glsl_variable(parser, location, parser.symbolTable.find(*name), name);
}

}  // namespace trilife::compiler
