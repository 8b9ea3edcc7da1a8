#pragma once

#include <map>
#include <set>

#include "driver/compiler/glslang/hlsl/hlsl_builder.h"

namespace trilife::compiler::hlsl {

/// The name of the member that TokenFilter substitutes for a struct's base clause.
inline constexpr const char* base_member_name = "@base";

/// Implements name lookup in namespaces, and struct inheritance. glslang's symbol table has each member of a
/// namespace, and each method, under its qualified name.
class Scopes {
public:
    explicit Scopes(glslang::HlslParseContext& parser) : parser_(parser) {}

    void enter_namespace(const glslang::TString& name);
    void leave_namespace();
    /// Returns true if `name` is the unqualified name of any namespace.
    bool is_namespace(const glslang::TString& name) const { return namespace_names_.contains(name); }

    /// Returns the symbol table's name for `name`, which is used in the current scope.
    glslang::TString resolve_name(const glslang::TString& name, const glslang::TSourceLoc& location) const;
    /// Like resolve_name(), but also finds inherited methods. Prepends an implicit `this` to `arguments`.
    glslang::TString resolve_function(const glslang::TString& name, Nodes& arguments,
                                      const glslang::TSourceLoc& location) const;

    /// Qualifies the name of a struct that is about to be declared, and inserts its inherited members. For a
    /// `cbuffer`, it makes the members visible in the current namespace.
    void prepare_struct(glslang::TType& type, const glslang::TSourceLoc& location);
    bool is_derived_from(const glslang::TType& type, const glslang::TType& base) const;

private:
    bool is_declared(const glslang::TString& name, bool is_global) const;
    const glslang::TType* find_base(const glslang::TString& struct_name) const;
    /// Returns the qualified name of `method` in the struct or its nearest base, or an empty string.
    glslang::TString find_method(glslang::TString struct_name, const glslang::TString& method) const;
    void inherit_members(glslang::TType& type, const glslang::TSourceLoc& location);

    glslang::HlslParseContext& parser_;
    std::vector<glslang::TString> prefixes_;  ///< The enclosing namespaces, such as `A::` and `A::B::`.
    std::set<glslang::TString> namespace_names_;
    /// Maps the qualified name of a `cbuffer` member to its name in the symbol table, which is unqualified.
    std::map<glslang::TString, glslang::TString> buffer_members_;
    std::map<glslang::TString, const glslang::TType*> bases_;
    /// The members of each struct with their semantics, which glslang removes from the declared type.
    std::map<const glslang::TTypeList*, std::vector<glslang::TTypeLoc>> declared_members_;
};

/// Returns the leading members of the struct `value` as a value of its base type `base`.
Node convert_to_base(ExpressionBuilder& builder, Node value, const glslang::TType& base);

}  // namespace trilife::compiler::hlsl
