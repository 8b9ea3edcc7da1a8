#include "driver/compiler/glslang/hlsl/hlsl_scopes.h"

#include <algorithm>

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

TTypeLoc copy_member(const TTypeLoc& member) {
    auto* type = new TType;
    type->shallowCopy(*member.type);
    return {type, member.loc};
}

}  // namespace

void Scopes::enter_namespace(const TString& name) {
    namespace_names_.insert(name);
    prefixes_.push_back((prefixes_.empty() ? name : prefixes_.back() + name) + "::");
}

void Scopes::leave_namespace() {
    if (!prefixes_.empty()) prefixes_.pop_back();
}

bool Scopes::is_declared(const TString& name, bool is_global) const {
    const TSymbolTable& symbols = parser_.symbolTable;
    bool is_variable = false;
    if (is_global)
        return symbols.table[TSymbolTable::globalLevel]->findFunctionVariableName(name, is_variable);
    for (int level = symbols.currentLevel(); level > TSymbolTable::globalLevel; --level)
        if (symbols.table[level]->findFunctionVariableName(name, is_variable)) return true;
    return false;
}

TString Scopes::resolve_name(const TString& name, const TSourceLoc& location) const {
    const bool is_absolute = name.starts_with("::");
    if (!is_absolute && (namespace_names_.empty() || is_declared(name, false))) return name;
    TString result = is_absolute ? name.substr(2) : name;
    for (auto prefix = prefixes_.rbegin(); !is_absolute && prefix != prefixes_.rend(); ++prefix)
        if (const TString candidate = *prefix + name;
            is_declared(candidate, true) || buffer_members_.contains(candidate)) {
            result = candidate;
            break;
        }
    if (const auto it = buffer_members_.find(result); it != buffer_members_.end()) result = it->second;
    if (is_declared(result, false))
        parser_.error(location, "a global name that is hidden by a local one is not supported", name.c_str(),
                      "");
    return result;
}

const TType* Scopes::find_base(const TString& struct_name) const {
    const auto it = bases_.find(struct_name);
    return it != bases_.end() ? it->second : nullptr;
}

TString Scopes::find_method(TString struct_name, const TString& method) const {
    for (;;) {
        TString name = struct_name + "::" + method;
        if (is_declared(name, true)) return name;
        const TType* base = find_base(struct_name);
        if (base == nullptr) return {};
        struct_name = base->getTypeName();
    }
}

TString Scopes::resolve_function(const TString& name, Nodes& arguments, const TSourceLoc& location) const {
    // The grammar passes `object.f()` as `Type::f(object)`.
    if (!arguments.empty() && arguments[0]->getBasicType() == EbtStruct) {
        const TString& struct_name = arguments[0]->getType().getTypeName();
        if (name.starts_with(struct_name + "::")) {
            const TString method = find_method(struct_name, name.substr(struct_name.size() + 2));
            return method.empty() ? name : method;
        }
    }
    // Inside a method, glslang's innermost prefix is the struct's name and `::`.
    if (parser_.currentTypePrefix.size() <= prefixes_.size()) return resolve_name(name, location);
    const TString& prefix = parser_.currentTypePrefix.back();
    const TString method = find_method(prefix.substr(0, prefix.size() - 2), name);
    TString result = method.empty() ? resolve_name(name, location) : method;
    TVector<const TFunction*> overloads;
    bool is_built_in = false;
    if (result.find("::") != TString::npos)
        parser_.symbolTable.findFunctionNameList(result + "(", overloads, is_built_in);
    if (!overloads.empty() && overloads[0]->hasImplicitThis())
        arguments.insert(
            arguments.begin(),
            parser_.handleVariable(location, NewPoolTString(parser_.intermediate.implicitThisName)));
    return result;
}

void Scopes::inherit_members(TType& type, const TSourceLoc& location) {
    TTypeList& members = *type.getWritableStruct();
    const TType* base = members.front().type;
    members.erase(members.begin());
    const auto inherited = declared_members_.find(base->getStruct());
    if (inherited == declared_members_.end() || base->isArray())
        return parser_.error(location, "the base type must be a struct", type.getTypeName().c_str(), "");
    // A local struct can have the name of one of its bases, which would make `bases_` cyclic.
    for (const TType* ancestor = base; ancestor != nullptr; ancestor = find_base(ancestor->getTypeName()))
        if (ancestor->getTypeName() == type.getTypeName())
            return parser_.error(location, "a struct cannot have the name of its base",
                                 type.getTypeName().c_str(), "");
    bases_[type.getTypeName()] = base;
    std::set<TString> own_names;
    for (const TTypeLoc& member : members) own_names.insert(member.type->getFieldName());
    members.insert(members.begin(), inherited->second.begin(), inherited->second.end());
    for (TTypeLoc& member : std::span(members).first(inherited->second.size())) {
        member = copy_member(member);
        if (own_names.contains(member.type->getFieldName()))
            member.type->setFieldName(base->getTypeName() + "::" + member.type->getFieldName());
    }
}

void Scopes::prepare_struct(TType& type, const TSourceLoc& location) {
    const TTypeList& members = *type.getStruct();
    const bool is_in_namespace = !prefixes_.empty() && parser_.symbolTable.atGlobalLevel();
    if (type.getBasicType() == EbtBlock) {
        if (!is_in_namespace) return;
        for (const TTypeLoc& member : members)
            buffer_members_[prefixes_.back() + member.type->getFieldName()] = member.type->getFieldName();
        return;
    }
    if (is_in_namespace && !type.getTypeName().empty())
        type.typeName = NewPoolTString((prefixes_.back() + type.getTypeName()).c_str());
    if (!members.empty() && members.front().type->getFieldName() == base_member_name)
        inherit_members(type, location);
    std::ranges::transform(members, std::back_inserter(declared_members_[&members]), copy_member);
}

bool Scopes::is_derived_from(const TType& type, const TType& base) const {
    if (type.getBasicType() != EbtStruct || type.isArray() || !base.isStruct() ||
        type.getStruct()->size() < base.getStruct()->size())
        return false;
    const TType* ancestor = find_base(type.getTypeName());
    while (ancestor != nullptr && *ancestor != base) ancestor = find_base(ancestor->getTypeName());
    return ancestor != nullptr;
}

Node convert_to_base(ExpressionBuilder& builder, Node value, const TType& base) {
    value = builder.evaluate_once(value);
    Nodes members;
    for (int i = 0; i < std::ssize(*base.getStruct()); ++i) members.push_back(builder.get_element(value, i));
    return builder.create_composite(base, members);
}

}  // namespace trilife::compiler::hlsl
