// sinew-ports ticks RECORDING OUT      writes its scene and its ticks
// sinew-ports crowd OUT                writes a snapshot of the benchmark's crowd, and its tick
// sinew-ports judge RECORDING FRAMES   prints the checksum of the frames, or where they differ
//
// The players of this folder have no protobuf library. So their files are lists of binary messages,
// each after its size in four bytes.
#include <cstring>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "sinew/recording/difference.h"
#include "sinew/recording/recording.h"
#include "tests/benchmarks/scenes.h"
#include "tests/replay/files.h"

namespace sinew::test {
namespace {

constexpr int kCrowdSize = 1000;

std::string Sized(const std::string& bytes) {
  const auto size = static_cast<uint32_t>(bytes.size());
  return std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + bytes;
}

std::string TicksFile(const v1::Scenario& scenario) {
  std::string file = Sized(scenario.scene().SerializeAsString());
  for (const v1::Tick& tick : scenario.ticks()) file += Sized(tick.SerializeAsString());
  return file;
}

std::string CrowdFile() {
  const bench::Body body = bench::FullBody();
  const auto crowd = bench::StartCrowd(body, bench::RandomCharacters(body, kCrowdSize));
  return Sized(Required(crowd->scene().Snapshot())) + Sized(crowd->tick.SerializeAsString());
}

std::string Judge(const Recording& recording, std::string_view file) {
  RunChecksum checksum;
  for (const std::optional<v1::Frame>& recorded : recording.frames) {
    uint32_t size = 0;
    if (file.size() >= sizeof(size)) std::memcpy(&size, file.data(), sizeof(size));
    v1::Frame frame;
    if (file.size() < sizeof(size) + size ||
        !frame.ParseFromArray(file.data() + sizeof(size), static_cast<int>(size))) {
      throw std::runtime_error("the frames are cut off");
    }
    file.remove_prefix(sizeof(size) + size);
    if (const auto found = FirstDifference(recorded.value_or(v1::Frame()), frame)) {
      throw std::runtime_error(absl::StrFormat("tick %d, session %d differs in its %s: %s, not %s",
                                               frame.number(), found->session, found->part,
                                               found->replayed, found->recorded));
    }
    checksum.Add(frame);
  }
  return checksum.ToString();
}

void Run(const std::vector<std::string>& words) {
  const auto is = [&](std::string_view command, size_t files) {
    return words.size() == 1 + files && words[0] == command;
  };
  const auto recording = [&] { return Required(ParseRecording(ReadBytes(words[1]))); };
  if (is("ticks", 2)) {
    WriteBytes(words[2], TicksFile(recording().scenario));
  } else if (is("crowd", 1)) {
    WriteBytes(words[1], CrowdFile());
  } else if (is("judge", 2)) {
    std::cout << Judge(recording(), ReadBytes(words[2])) << '\n';
  } else {
    throw std::runtime_error("usage: ticks RECORDING OUT, crowd OUT, or judge RECORDING FRAMES");
  }
}

}  // namespace
}  // namespace sinew::test

int main(int argc, char** argv) {
  try {
    sinew::test::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
