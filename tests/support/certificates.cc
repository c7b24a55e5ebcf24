#include "tests/support/certificates.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "tests/support/process.h"

namespace sinew::test {
namespace {

void MakeCertificate(const Identity& identity, const std::string& name, int days,
                     std::vector<std::string> command) {
  command.insert(command.begin(),
                 {"openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
                  "ec_paramgen_curve:prime256v1", "-subj", "/CN=" + name, "-days",
                  std::to_string(days), "-keyout", identity.key, "-out", identity.certificate});
  const ProcessResult result = RunProcess(command);
  if (result.exit_code != 0) throw std::runtime_error("openssl failed: " + result.err);
}

}  // namespace

Authority::Authority() : folder_(std::filesystem::temp_directory_path() / "sinew-tls-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  own_ = PathsOf("authority");
  MakeCertificate(own_, std::filesystem::path(folder_).filename(), 2, {});
}

Authority::~Authority() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Identity Authority::Issue(const std::string& name, int days) const {
  Identity identity = PathsOf(name);
  MakeCertificate(
      identity, name, days,
      {"-CA", own_.certificate, "-CAkey", own_.key, "-addext",
       "subjectAltName=IP:127.0.0.1,DNS:localhost", "-addext", "basicConstraints=CA:FALSE"});
  return identity;
}

std::string Authority::Write(const std::string& name, const std::string& contents) const {
  std::string path = folder_ + "/" + name;
  std::ofstream(path + ".new", std::ios::binary) << contents;
  std::filesystem::rename(path + ".new", path);
  return path;
}

Identity Authority::PathsOf(const std::string& name) const {
  return {.certificate = folder_ + "/" + name + ".crt", .key = folder_ + "/" + name + ".key"};
}

std::string ContentsOfFile(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace sinew::test
