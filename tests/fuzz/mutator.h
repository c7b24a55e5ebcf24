// Changes protobuf messages field by field, so that what it makes still parses, and mostly names
// things that exist.
#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace sinew::fuzz {

class Mutator {
 public:
  using Message = google::protobuf::Message;
  // Changes `size` bytes to at most `most`, and returns how many there are now.
  using MutateBytes = size_t (*)(uint8_t* data, size_t size, size_t most);

  // `mutate_bytes` may be null.
  explicit Mutator(MutateBytes mutate_bytes) : mutate_bytes_(mutate_bytes) {}

  // Its parts may be grafted into other messages. It must outlive the mutator.
  void AddDonor(Message& message);
  void Seed(uint32_t seed) { random_.seed(seed); }
  size_t Below(size_t count) { return random_() % count; }
  // Changes one field somewhere in `part`, which is `whole` or within it.
  void Mutate(Message& whole, Message& part);

 private:
  using Field = google::protobuf::FieldDescriptor;
  using PartsByType = std::map<std::string, std::vector<Message*>>;

  static void ListParts(Message& message, PartsByType& parts);
  void ListWords(const PartsByType& parts);

  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename Items>
  const auto& Pick(const Items& items) {
    return *std::next(std::begin(items), static_cast<ptrdiff_t>(Below(std::size(items))));
  }

  void MutateList(Message& message, const Field& field);
  // `index` is -1 for a field that is not repeated.
  void MutateValue(Message& message, const Field& field, int index);
  double NewNumber(double old);
  uint64_t NewInteger(uint64_t old);
  std::string NewText(const Field& field, std::string text);
  std::string NewBytes(std::string bytes);
  void Scramble(std::string& bytes);

  MutateBytes mutate_bytes_;
  std::minstd_rand random_;
  PartsByType donors_;
  std::map<std::string, std::vector<std::string>> words_;  // By the full name of their field.
};

}  // namespace sinew::fuzz
