#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <optional>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "base/config/yaml_node.h"
#include "base/text.h"

namespace trilife {

/// Builds a YamlValue from parser events, because yaml-cpp's node tree accepts duplicate keys silently, does
/// not support merge keys, and allows recursive aliases.
class YamlValue::Builder : public YAML::EventHandler {
public:
    Builder(const std::string& source, const Origin& origin, bool has_line_numbers)
        : source_(source),
          file_(std::make_shared<std::string>(origin.file)),
          fixed_line_(has_line_numbers ? std::nullopt : std::optional(origin.line)) {}

    YamlValue build() {
        check_brackets();
        try {
            std::istringstream stream(source_);
            YAML::Parser parser(stream);
            while (parser.HandleNextDocument(*this)) {
            }
        } catch (const YAML::Exception& error) {
            throw InputError({*file_, get_line_number(error.mark)},
                             "not valid YAML: " + error.msg + format_whitespace_hint(error.mark));
        }
        return root_ ? *root_ : YamlValue(create_node(Node::Kind::Null, YAML::Mark()));
    }

private:
    struct OpenCollection {
        std::shared_ptr<Node> node;
        YAML::anchor_t anchor;
    };

    /// Rejects extreme nesting, because yaml-cpp scans to the closing bracket before it reports an opening
    /// one. Comments and strings may contain unbalanced brackets, so the limit is loose.
    void check_brackets() const {
        constexpr int max_bracket_depth = 10'000;
        YAML::Mark mark;
        int depth = 0;
        for (const char character : source_) {
            mark.line += character == '\n';
            depth = std::max(
                0, depth + (character == '[' || character == '{') - (character == ']' || character == '}'));
            if (depth > max_bracket_depth) throw_error(mark, format_depth_error());
        }
    }

    /// Returns a hint about a tab or no-break space on the line of `mark` or the previous line, or an empty
    /// string.
    std::string format_whitespace_hint(const YAML::Mark& mark) const {
        std::istringstream lines(source_);
        std::string line;
        for (int line_index = 0; line_index <= mark.line && std::getline(lines, line); ++line_index) {
            if (line_index < mark.line - 1) continue;
            if (line.find('\t') < line.find_first_not_of(" \t"))
                return fmt::format("; line {} is indented with a tab, and YAML needs spaces", line_index + 1);
            if (line.find(no_break_space) != std::string::npos)
                return fmt::format("; line {} has a no-break space, but YAML requires ASCII spaces",
                                   line_index + 1);
        }
        return "";
    }

    // At a stray comma, yaml-cpp starts empty documents in an infinite loop.
    void OnDocumentStart(const YAML::Mark& mark) override {
        if (std::exchange(document_start_, mark.pos) == mark.pos)
            throw_error(mark, "not valid YAML: a value cannot start here");
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        auto node = create_node(Node::Kind::Null, mark);
        // The parser gives an empty value the position of the next token, so use the line of its key.
        if (!open_collections_.empty() && open_collections_.back().node->kind == Node::Kind::Map &&
            open_collections_.back().node->items.size() % 2)
            node->line = open_collections_.back().node->items.back().node_->line;
        finish_node(std::move(node), anchor);
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto it = anchors_.find(anchor);
        if (it == anchors_.end()) throw_error(mark, "an alias is nested inside the value that it refers to");
        aliased_value_count_ += it->second->value_count;
        if (aliased_value_count_ > max_aliased_values)
            throw_error(
                mark, fmt::format("aliases expand to more than the limit of {} values", max_aliased_values));
        finish_node(it->second, YAML::NullAnchor);
    }
    void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  const std::string& text) override {
        auto node = create_node(Node::Kind::Scalar, mark);
        node->text = text;
        if (text.find('\n') != std::string::npos) {
            const std::size_t indicator_index =
                source_.find_first_of("|>\"'", static_cast<std::size_t>(mark.pos));
            node->is_block_scalar = indicator_index != std::string::npos &&
                                    (source_[indicator_index] == '|' || source_[indicator_index] == '>');
        }
        finish_node(std::move(node), anchor);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open_collection(Node::Kind::List, mark, anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open_collection(Node::Kind::Map, mark, anchor);
    }
    void OnSequenceEnd() override { close_collection(); }
    void OnMapEnd() override {
        build_map_entries(*open_collections_.back().node);
        close_collection();
    }

    int get_line_number(const YAML::Mark& mark) const { return fixed_line_.value_or(mark.line + 1); }
    [[noreturn]] void throw_error(const YAML::Mark& mark, const std::string& reason) const {
        throw InputError({*file_, get_line_number(mark)}, reason);
    }
    static std::string format_depth_error() {
        return fmt::format("values nest deeper than the limit of {}", max_depth);
    }

    std::shared_ptr<Node> create_node(Node::Kind kind, const YAML::Mark& mark) const {
        auto node = std::make_shared<Node>();
        node->kind = kind;
        node->line = get_line_number(mark);
        node->file = file_;
        return node;
    }

    void open_collection(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (open_collections_.size() >= max_depth) throw_error(mark, format_depth_error());
        open_collections_.push_back({create_node(kind, mark), anchor});
    }

    void close_collection() {
        OpenCollection closed = std::move(open_collections_.back());
        open_collections_.pop_back();
        finish_node(std::move(closed.node), closed.anchor);
    }

    void finish_node(std::shared_ptr<const Node> node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
        YamlValue value(std::move(node));
        if (value.node_->depth > max_depth) value.throw_error(format_depth_error());
        if (open_collections_.empty()) {
            if (value.is_null()) return;
            if (root_)
                value.throw_error("a second YAML document starts here, but a file must contain only one");
            root_ = std::move(value);
            return;
        }
        Node& parent = *open_collections_.back().node;
        parent.depth = std::max(parent.depth, value.node_->depth + 1);
        parent.value_count += value.node_->value_count;
        parent.items.push_back(std::move(value));
    }

    static void build_map_entries(Node& map) {
        const std::vector<YamlValue> items = std::exchange(map.items, {});
        std::unordered_map<std::string_view, int> key_line_numbers;
        std::span<const YamlValue> merge_sources;
        for (std::size_t i = 0; i < items.size(); i += 2) {
            const YamlValue &key = items[i], &value = items[i + 1];
            if (const auto [first, is_new] = key_line_numbers.emplace(key.get_text(), key.node_->line);
                !is_new)
                key.throw_error(
                    fmt::format("duplicate key '{}', first given on line {}", key.get_text(), first->second));
            if (key.get_text() == "<<")
                merge_sources = value.is_list() ? value.get_items() : std::span(&value, 1);
            else
                map.entries.push_back({key, value});
        }
        for (const YamlValue& source : merge_sources)
            for (const Entry& entry : source.get_entries())
                if (key_line_numbers.emplace(entry.key.get_text(), 0).second) map.entries.push_back(entry);
    }

    const std::string& source_;
    std::shared_ptr<const std::string> file_;
    std::optional<int> fixed_line_;
    std::vector<OpenCollection> open_collections_;
    std::unordered_map<YAML::anchor_t, std::shared_ptr<const Node>> anchors_;
    std::int64_t aliased_value_count_ = 0;
    int document_start_ = -1;
    std::optional<YamlValue> root_;
};

YamlValue YamlValue::load(const std::filesystem::path& path) {
    std::string text = read_file(path, max_file_bytes);
    if (text.find('\n') == std::string::npos)
        std::ranges::replace(text, '\r', '\n');  // yaml-cpp does not accept CR alone as a line ending.
    return Builder(text, {path.string()}, true).build();
}

YamlValue YamlValue::parse(const std::string& text, const Origin& origin) {
    return Builder(text, origin, false).build();
}

}  // namespace trilife
