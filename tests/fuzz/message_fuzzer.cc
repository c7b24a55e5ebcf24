#include "tests/fuzz/message_fuzzer.h"

#include <google/protobuf/stubs/logging.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>

#include "solvers/format/seal.h"
#include "tests/replay/files.h"

// A build without libFuzzer lacks it.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace sinew::fuzz {
namespace {

using InputPointer = std::unique_ptr<Target::Message>;

struct Stock {
  Stock() {
    for (const InputPointer& seed : seeds) {
      seed_bytes.push_back(SortedBytes(*seed));
      mutator.AddDonor(*seed);
    }
  }

  std::vector<InputPointer> seeds = TheTarget().make_seeds();
  std::vector<std::string> seed_bytes;
  Mutator mutator{LLVMFuzzerMutate};
};

Stock& TheStock() {
  static auto* const kStock = new Stock;
  return *kStock;
}

// Null if they are not a message.
InputPointer ParseInput(const void* data, size_t size) {
  InputPointer input(TheTarget().prototype.New());
  return input->ParseFromArray(data, static_cast<int>(size)) ? std::move(input) : nullptr;
}

// Returns the folder, which is beside the program.
std::string WriteSeeds(const std::string& program) {
  const std::filesystem::path folder = program + "-seeds";
  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& bytes : TheStock().seed_bytes) {
    test::WriteBytes(folder / std::to_string(number++), bytes);
  }
  return folder;
}

}  // namespace
}  // namespace sinew::fuzz

// Unless it is given files to run, it adds the seeds to its corpus, and makes room for them.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  google::protobuf::SetLogHandler(nullptr);
  const std::span given(*argv, *argc);
  const auto is_file = [](const char* word) { return std::filesystem::is_regular_file(word); };
  if (std::ranges::any_of(given.subspan(1), is_file)) return 0;

  static std::string seeds = sinew::fuzz::WriteSeeds(given[0]);
  static std::string length = "-max_len=65536";
  static std::vector<char*> words(given.begin(), given.end());
  words.insert(words.end(), {length.data(), seeds.data(), nullptr});
  *argc += 2;
  *argv = words.data();
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  using sinew::fuzz::ParseInput;
  auto& [seeds, seed_bytes, mutator] = sinew::fuzz::TheStock();
  mutator.Seed(seed);
  auto input = ParseInput(data, size);
  if (input == nullptr || size == 0) {
    const std::string& bytes = seed_bytes[mutator.Below(seed_bytes.size())];
    input = ParseInput(bytes.data(), bytes.size());
  }
  for (size_t changes = 1 + mutator.Below(2); changes > 0; --changes) {
    mutator.Mutate(*input, sinew::fuzz::TheTarget().choose_part(*input, mutator));
  }
  const std::string bytes = sinew::SortedBytes(*input);
  if (bytes.empty() || bytes.size() > most) return size;
  std::ranges::copy(bytes, data);
  return bytes.size();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const auto input = sinew::fuzz::ParseInput(data, size))
    sinew::fuzz::TheTarget().check(*input);
  return 0;
}
