#include "io/models/pomdpx/composer.hpp"

#include <utility>

namespace pinch::pomdpx {

Composer::Composer(TextSink& sink, std::string_view description, double discount) : sink_(&sink) {
  sink.print(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<pomdpx version=\"1.0\" id=\"model\" "
      "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
      "xsi:noNamespaceSchemaLocation=\"pomdpx.xsd\">\n"
      "<Description>{}</Description>\n<Discount>{}</Discount>\n<Variable>\n"
      "  <RewardVar vname=\"reward_agent\"/>\n",
      description, discount);
}

void Composer::list_values(const Names& names) {
  if (!names.named()) return sink_->print("<NumValues>{}</NumValues>", names.size());
  for (Index index = 0; index < names.size(); ++index) {
    sink_->print("{}{}", index == 0 ? "<ValueEnum>" : " ", names[index]);
  }
  sink_->print("</ValueEnum>");
}

void Composer::state_variable(std::string_view name, const Names& values, bool visible) {
  sink_->print(R"(  <StateVar vnamePrev="{0}_0" vnameCurr="{0}_1" fullyObs="{1}">)", name, visible);
  list_values(values);
  sink_->print("</StateVar>\n");
}

void Composer::action_variable(std::string_view name, const Names& values) {
  sink_->print(R"(  <ActionVar vname="{}">)", name);
  list_values(values);
  sink_->print("</ActionVar>\n");
}

void Composer::observation_variable(std::string_view name, const Names& values) {
  sink_->print(R"(  <ObsVar vname="{}">)", name);
  list_values(values);
  sink_->print("</ObsVar>\n");
}

void Composer::reward_variable(std::string_view name) {
  sink_->print("  <RewardVar vname=\"{}\"/>\n", name);
}

void Composer::open_section(std::string_view name) {
  close_table();
  sink_->print("</{}>\n<{}>\n", std::exchange(section_, name), name);
}

void Composer::reward_section(std::string_view parents) {
  open_section("RewardFunction");
  table("reward_agent", parents);
}

void Composer::table(std::string_view variable, std::string_view parents) {
  close_table();
  in_table_ = true;
  sink_->print("  <{}>\n    <Var>{}</Var>\n    <Parent>{}</Parent>\n    <Parameter type=\"TBL\">\n",
               in_rewards() ? "Func" : "CondProb", variable, parents);
}

void Composer::close_table() {
  if (!std::exchange(in_table_, false)) return;
  sink_->print("    </Parameter>\n  </{}>\n", in_rewards() ? "Func" : "CondProb");
}

void Composer::entry(std::string_view instance, std::span<const double> numbers) {
  std::string text;
  append_entry(text, instance, numbers);
  sink_->print("{}", text);
}

void Composer::entries(std::size_t count, std::size_t numbers, const RecordPrinter& append) {
  constexpr std::size_t kTagBytes = 100;
  sink_->records(count, count * kTagBytes + numbers * kBytesPerValue, append);
}

void Composer::append_entry(std::string& out, std::string_view instance,
                            std::span<const double> numbers) const {
  (out += "      <Entry><Instance>") += instance;
  out += in_rewards() ? "</Instance><ValueTable>" : "</Instance><ProbTable>";
  if (numbers[0] == -kInfinity) {
    out += "-Inf";  // As Julia writes a forbidden action.
  } else {
    append_shortest(out, numbers[0]);
  }
  for (const double number : numbers.subspan(1)) append_shortest(out += ' ', number);
  out += in_rewards() ? "</ValueTable></Entry>\n" : "</ProbTable></Entry>\n";
}

void Composer::finish() {
  close_table();
  sink_->print("</{}>\n</pomdpx>\n", section_);
}

}  // namespace pinch::pomdpx
