#include "solvers/weights/weight_chain.h"

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/weights/typed_message.h"

namespace sinew {
namespace {

class InactiveProcessor final : public Processor {
 public:
  explicit InactiveProcessor(std::string label)
      : Processor({.label = std::move(label), .works = false}) {}

  void Evaluate(BatchView&, LaneMask, const Rows<float>&, Rows<float>&) const override {}
};

// A long list or a deep tree would otherwise swell every explained result.
std::string Shortened(const std::string& label) {
  size_t end = 200;
  if (label.size() <= end) return label;
  while (end > 0 && (static_cast<unsigned char>(label[end]) & 0xC0) == 0x80) --end;  // UTF-8.
  return label.substr(0, end) + "...";
}

// The label, made short enough for a name, and unique if two processors are alike.
std::string NameFromLabel(std::string label, const NameTable& taken, const Limits& limits) {
  if (label.empty() || label.size() + 8 > limits.name_bytes) label = "processor";
  return taken.Find(label) ? absl::StrCat(label, " #", taken.size()) : label;
}

}  // namespace

WeightChain::WeightChain(const v1::IkSet& set, const Path& path, Compiler& compiler,
                         NamedControls& controls) {
  const std::string set_scope = compiler.scope;
  for (int i = 0; i < set.processors_size(); ++i) {
    const v1::WeightProcessor& message = set.processors(i);
    const Path at = path.Item("processors", i);
    // Its label is not known yet, so an unnamed one keeps its own columns under its index.
    const std::string key = message.name().substr(0, compiler.limits().name_bytes);
    compiler.scope = set_scope + (key.empty() ? ColumnKey(KindOf(message), absl::StrCat(i))
                                              : ColumnKey("processor", key));

    Link link;
    link.processor = CompileKind(compiler.options().types->processors, message, at, compiler);
    if (link.processor == nullptr) link.processor = std::make_unique<InactiveProcessor>("broken");
    const Processor::Traits& traits = link.processor->traits();
    link.label = Shortened(traits.label) + (message.invert() ? " (inverted)" : "");
    link.name = controls.names[controls.names.Declare(
        key.empty() ? NameFromLabel(link.label, controls.names, compiler.limits()) : message.name(),
        compiler.limits(), at.Field("name"), compiler.problems())];
    link.rule = {.invert = message.invert(),
                 .caps = message.combine() == v1::WeightProcessor::COMBINE_DEFAULT
                             ? traits.caps
                             : message.combine() == v1::WeightProcessor::CAP};

    compiler.scope = set_scope + ColumnKey("link", link.name);
    link.control = controls.controls.emplace_back(DeclareControl(message, at, compiler));
    link.record = compiler.AddScratch<Record>();
    links_.push_back(std::move(link));
  }
  compiler.scope = set_scope;
}

LaneMask WeightChain::Evaluate(BatchView& batch, LaneMask lanes, Rows<float>& chain) const {
  const LaneMask active = lanes;
  chain.Fill(1);
  for (const Link& link : links_) {
    if (link.processor->traits().observes) {
      link.processor->Observe(batch, active & AboveZero(batch[link.control.active]));
    }
    Record& record = batch[link.record];
    const bool may_run = lanes.any() && link.processor->traits().works;
    record.evaluated = may_run ? lanes & AboveZero(batch[link.control.active]) : LaneMask();
    if (record.evaluated.any()) {
      link.processor->Evaluate(batch, record.evaluated, chain, record.result);
      lanes &= CombineResult(link.rule, record.evaluated, batch[link.control.weight], record.result,
                             chain);
    }
    if (batch.explained.any()) record.running = chain;
  }
  return lanes;
}

void WeightChain::Explain(const BatchView& batch, size_t lane, v1::SetDiagnostics& out) const {
  for (const Link& link : links_) {
    const Record& record = batch[link.record];
    v1::ProcessorDiagnostics& processor = *out.add_processors();
    processor.set_name(link.name);
    processor.set_label(link.label);
    processor.set_running(record.running.Get(lane));
    if (record.evaluated.Has(lane)) {
      processor.set_state(v1::ProcessorDiagnostics::EVALUATED);
      processor.set_result(record.result.Get(lane));
      if (processor.running() == 0) out.set_held_by(link.name);
    } else if (link.processor->traits().works && batch[link.control.active].Get(lane) > 0) {
      processor.set_state(v1::ProcessorDiagnostics::SKIPPED);
    } else {
      processor.set_state(v1::ProcessorDiagnostics::INACTIVE);
    }
  }
}

void WeightChain::Draw(const BatchView& batch, size_t lane, Canvas& canvas) const {
  for (const Link& link : links_) {
    if (batch[link.control.active].Get(lane) > 0) link.processor->Draw(batch, lane, canvas);
  }
}

std::unique_ptr<Processor> MakeInactiveProcessor(std::string label, const Obstacle& obstacle,
                                                 Compiler& compiler) {
  compiler.problems().Warning(
      code::kProcessorInactive, obstacle.where.path(),
      absl::StrCat("the processor ", Quoted(label), " is inactive: ", obstacle.why));
  return std::make_unique<InactiveProcessor>(std::move(label));
}

}  // namespace sinew
