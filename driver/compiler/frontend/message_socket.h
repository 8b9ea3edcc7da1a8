#pragma once

#include <optional>
#include <string>
#include <vector>

namespace trilife::compiler {

/// A list of byte strings that is sent between two processes over a stream socket.
using Message = std::vector<std::string>;

/// Returns false if the peer has closed `socket`.
bool send_message(int socket, const Message& message);

/// Blocks until a complete message arrives. Returns nothing if the peer has closed `socket`.
std::optional<Message> receive_message(int socket);

}  // namespace trilife::compiler
