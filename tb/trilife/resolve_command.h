#pragma once

namespace trilife {

/// Implements `trilife resolve`, which lets the scripts parse YAML, numbers and configs exactly as the
/// programs do. Each input line is a JSON request and produces one response line, which is `{"error": CAUSE}`
/// for invalid input. Request keys and their responses:
///
///     file, or yaml and name   tree: [LINE, null or TEXT or [TREE...] or {KEY: [LINE, TREE]}]
///     number, key              number: in the unit of the parameter `key`, if that exists
///     defaults                 defaults: every parameter of the default preset
///     descriptions             descriptions: the description of every parameter, by key
///     scene, settings          queries: the names of the queries and timestamps of that scene
///     configs, settings        changed: the parameters that differ from the defaults; memory_bytes
int execute_resolve_command();

}  // namespace trilife
