#pragma once

#include <glslang/Public/ShaderLang.h>

#include <deque>
#include <map>
#include <string>

#include "driver/compiler/frontend/message_socket.h"

namespace trilife::compiler {

/// Requests included files from the client process, which owns the search path and all file access.
class ClientIncluder : public glslang::TShader::Includer {
public:
    explicit ClientIncluder(std::string main_path) : main_path_(std::move(main_path)) {}

    IncludeResult* includeLocal(const char* name, const char* includer, std::size_t depth) override;
    /// glslang calls this for `<name>`, and for a `"name"` that includeLocal did not find.
    IncludeResult* includeSystem(const char* name, const char* includer, std::size_t depth) override {
        return includeLocal(name, includer, depth);
    }
    void releaseInclude(IncludeResult* /*result*/) override {}

private:
    IncludeResult* create_result(const Message& response);

    const std::string main_path_;
    std::map<Message, Message> responses_;  ///< The client's response to each request, cached by request.
    std::deque<IncludeResult> results_;
    std::size_t scanned_bytes_ = 0;
    bool is_too_deep_ = false;
};

}  // namespace trilife::compiler
