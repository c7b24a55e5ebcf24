#include "tools/importers/urdf/xml.h"

#include <expat.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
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
    XML_SetXmlDeclHandler(parser_.get(), OnDeclaration);
    XML_SetStartDoctypeDeclHandler(parser_.get(), OnDoctype);

    // Strictly, nothing may come before the declaration, but robots' own tools allow it.
    std::string_view text = SkipLeadingSpace(file_.bytes);
    const auto skipped = std::string_view(file_.bytes).substr(0, file_.bytes.size() - text.size());
    lines_skipped_ = static_cast<int>(std::ranges::count(skipped, '\n'));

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

  static void OnDeclaration(void* builder, const char* /*version*/, const char* encoding,
                            int /*standalone*/) {
    if (encoding != nullptr) static_cast<XmlTreeBuilder*>(builder)->encoding_ = encoding;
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
    if (absl::EqualsIgnoreCase(encoding_, "UTF-8")) {
      if (const absl::StatusOr<File> text = DecodeText(file_); !text.ok()) return text.status();
    }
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
      case XML_ERROR_UNKNOWN_ENCODING:  // XML allows only letters, digits and ._- in the name.
        return Refusal(
            code::kWrongFormat, place,
            absl::StrCat("Sinew does not read the encoding that it declares; convert the file with "
                         "`iconv -f ",
                         encoding_,
                         " -t UTF-8 FILE > NEW_FILE`, and declare encoding=\"UTF-8\" there"));
      case XML_ERROR_INCORRECT_ENCODING:
        return Refusal(
            code::kWrongFormat, place,
            "it is not in the encoding that it declares; save it as UTF-8, and declare that");
      default:
        return Refusal(
            code::kMalformed, place,
            absl::StrCat("it is not XML at column ", XML_GetCurrentColumnNumber(parser_.get()) + 1,
                         inside, ": ", XML_ErrorString(error), "; mend it there"));
    }
  }

  int Line() const {
    return lines_skipped_ + static_cast<int>(XML_GetCurrentLineNumber(parser_.get()));
  }

  const File& file_;
  const XmlLimits& limits_;
  // A byte order mark outranks the declaration, which editors leave as it was.
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{
      XML_ParserCreate(file_.bytes.starts_with(kUtf8Mark) ? "UTF-8" : nullptr), XML_ParserFree};
  std::vector<XmlElement> open_ = std::vector<XmlElement>(1);  // The first is the document.
  std::string encoding_ = "UTF-8";                             // As declared.
  size_t elements_ = 0;
  int lines_skipped_ = 0;
  absl::Status refusal_;
};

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

absl::StatusOr<XmlElement> ParseXmlTree(const File& file, const XmlLimits& limits) {
  return XmlTreeBuilder(file, limits).Build();
}

}  // namespace sinew
