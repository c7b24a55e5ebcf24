#include "tools/importers/urdf/xml.h"

#include <expat.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/encoding.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

class XmlTreeBuilder {
 public:
  XmlTreeBuilder(const File& file, const XmlLimits& limits) : file_(file), limits_(limits) {}

  absl::StatusOr<XmlElement> Build() {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), OnStart, OnEnd);
    XML_SetStartDoctypeDeclHandler(parser_.get(), OnDoctype);

    std::string_view text = file_.bytes;
    constexpr size_t kChunkBytes = size_t{1} << 24;
    do {
      const std::string_view chunk = text.substr(0, kChunkBytes);
      text.remove_prefix(chunk.size());
      if (XML_Parse(parser_.get(), chunk.data(), static_cast<int>(chunk.size()),
                    text.empty() ? XML_TRUE : XML_FALSE) != XML_STATUS_OK) {
        return refusal_.ok() ? SyntaxError() : refusal_;
      }
    } while (!text.empty());
    return std::move(open_.front().children.front());
  }

 private:
  static void OnStart(void* builder, const char* name, const char** attributes) {
    static_cast<XmlTreeBuilder*>(builder)->Open(name, attributes);
  }

  static void OnEnd(void* builder, const char* /*name*/) {
    std::vector<XmlElement>& open = static_cast<XmlTreeBuilder*>(builder)->open_;
    open[open.size() - 2].children.push_back(std::move(open.back()));
    open.pop_back();
  }

  static void OnDoctype(void* builder, const char* /*name*/, const char* system_id,
                        const char* /*public_id*/, int has_declarations) {
    if (system_id == nullptr && has_declarations == 0) return;
    static_cast<XmlTreeBuilder*>(builder)->Stop(
        code::kWrongFormat, "a DOCTYPE's declarations are not read; write its entities out");
  }

  void Open(const char* name, const char** attributes) {
    XmlElement& element = open_.emplace_back(XmlElement{.name = name, .line = Line()});
    for (; *attributes != nullptr; attributes += 2) {
      element.attributes.emplace(attributes[0], attributes[1]);
    }
    if (open_.size() > limits_.depth + 1) {
      Stop(code::kLimitExceeded,
           absl::StrCat("elements are nested over ", limits_.depth, " deep; flatten them"));
    } else if (++elements_ > limits_.elements) {
      Stop(code::kLimitExceeded,
           absl::StrCat("it has over ", limits_.elements, " elements; remove those not needed"));
    }
  }

  void Stop(ProblemCode code, std::string message) {
    refusal_ = Refusal(code, PlaceInFile(file_.name, Line()), std::move(message));
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  absl::Status SyntaxError() const {
    // Expat calls a byte that is not UTF-8 only an invalid token.
    if (const absl::StatusOr<File> text = DecodeText(file_); !text.ok()) return text.status();
    const std::string place = PlaceInFile(file_.name, Line());
    const XML_Error error = XML_GetErrorCode(parser_.get());
    const std::string inside =
        open_.size() == 1
            ? ""
            : absl::StrCat(" inside ", Quoted(open_.back().name), " of line ", open_.back().line);
    switch (error) {
      case XML_ERROR_NO_ELEMENTS:
      case XML_ERROR_UNCLOSED_TOKEN:
      case XML_ERROR_PARTIAL_CHAR:
      case XML_ERROR_UNCLOSED_CDATA_SECTION:
        return Refusal(code::kCutOff, place,
                       absl::StrCat("the XML ends too soon", inside, "; copy or export it again"));
      default:
        return Refusal(
            code::kMalformed, place,
            absl::StrCat("it is not XML at column ", XML_GetCurrentColumnNumber(parser_.get()) + 1,
                         inside, ": ", XML_ErrorString(error), "; mend it there"));
    }
  }

  int Line() const { return static_cast<int>(XML_GetCurrentLineNumber(parser_.get())); }

  const File& file_;
  const XmlLimits& limits_;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"),
                                                                        XML_ParserFree};
  std::vector<XmlElement> open_ = std::vector<XmlElement>(1);  // The first is the document.
  size_t elements_ = 0;
  absl::Status refusal_;
};

// Editors leave a declaration as it was when they save. So a byte order mark outranks it, and one
// of ASCII or of UTF-16, on bytes that are neither, is taken for UTF-8.
bool IsUtf8(std::string_view bytes, const std::string& declared) {
  std::string name = absl::AsciiStrToLower(declared);
  std::erase_if(name, [](unsigned char byte) { return !absl::ascii_isalnum(byte); });
  return bytes.starts_with(kUtf8Mark) || name.empty() || name.starts_with("utf") ||
         name.ends_with("ascii") || std::ranges::all_of(bytes, absl::ascii_isascii);
}

}  // namespace

const XmlElement* XmlElement::Find(std::string_view child_name) const {
  const auto child = std::ranges::find(children, child_name, &XmlElement::name);
  return child == children.end() ? nullptr : &*child;
}

std::string XmlElement::Attribute(const std::string& key) const {
  const auto attribute = attributes.find(key);
  return attribute == attributes.end() ? "" : attribute->second;
}

bool IsXml(const File& file) {
  const std::string extension = ExtensionOf(file.name);
  if (extension == ".urdf" || extension == ".xacro") return true;
  // Binary protobuf can start with a newline and a `<`, but no letter follows them there.
  const std::string_view start = SkipLeadingSpace(file.bytes);
  if (extension == ".pb" || start.size() < 2 || start[0] != '<') return false;
  const char next = start[1];
  return next == '?' || next == '!' || absl::ascii_isalpha(static_cast<unsigned char>(next));
}

absl::StatusOr<XmlElement> ParseXmlTree(File file, const std::string& encoding,
                                        const XmlLimits& limits) {
  if (!IsUtf8(file.bytes, encoding)) {
    std::optional<std::string> text = ConvertToUtf8(file.bytes, encoding);
    if (!text) {
      return Refusal(code::kWrongFormat, PlaceInFile(file.name, 1),
                     absl::StrCat("it cannot be read as ", Quoted(encoding),
                                  ", which it declares; save it as UTF-8, and declare that"));
    }
    file.bytes = *std::move(text);
  }
  return XmlTreeBuilder(file, limits).Build();
}

}  // namespace sinew
