#include "kernos/cases/heat/heat.hpp"

#include "kernos/diffusion/probes.hpp"

namespace kernos::heat {
namespace {

constexpr const char* field_name = "temperature";

cases::Context context_for_heat(const cases::Context& flow) {
  return {flow.precision, std::nullopt, flow.saved != nullptr ? &flow.saved->at("heat") : nullptr,
          false};
}

}  // namespace

class Heat::JoinedFields final : public cases::Fields {
 public:
  JoinedFields(Heat& heat, std::unique_ptr<Fields> others)
      : heat_(heat), own_(heat.run_->fields()), others_(std::move(others)) {}

  std::vector<std::string> names() const override {
    std::vector<std::string> list = others_->names();
    list.emplace_back(field_name);
    return list;
  }
  Shape shape(const std::string& name) const override { return holder(name).shape(key(name)); }
  Element element(const std::string& name) const override {
    return holder(name).element(key(name));
  }

  void read(const std::string& name, Element element, void* target) const override {
    holder(name).read(key(name), element, target);
  }

  // Both then go on from the flow's present step.
  void write(const std::string& name, Element element, const void* source) override {
    holder(name).write(key(name), element, source);
    heat_.is_ahead_ = heat_.has_caught_up_ = false;
    heat_.give_buoyancy();
  }

 private:
  static std::string key(const std::string& name) { return name == field_name ? "value" : name; }
  Fields& holder(const std::string& name) const {
    if (std::ranges::count(names(), name) == 0) refuse_unknown(name);
    return name == field_name ? *own_ : *others_;
  }

  Heat& heat_;
  std::unique_ptr<Fields> own_, others_;
};

Heat::Heat(deck::Deck& deck, const lbm::Keys& keys, const lbm::Problem& flow,
           const cases::Context& context)
    : flow_problem_(flow),
      first_step_(
          context.saved != nullptr ? context.saved->at("heat").at("step").get<std::int64_t>() : 0),
      run_(diffusion::make_run(deck, read_problem(deck, keys, flow, context_for_heat(context)),
                               context_for_heat(context))),
      coupling_(read_coupling(deck, keys.heat, run_->problem())) {}

void Heat::add_to(cases::Plan& plan) {
  cases::Plan own = run_->plan(HUGE_VAL);
  plan.memory += own.memory;
  plan.driven_until = std::max(plan.driven_until, own.driven_until);
  describe(flow_problem_, run_->problem().settings, coupling_, plan);
  for (const std::string& line : own.description) plan.description.push_back("heat: " + line);
  for (const std::string& warning : own.warnings) {
    if (std::ranges::count(plan.warnings, warning) == 0) plan.warnings.push_back(warning);
  }
}

void Heat::start(lbm::Solver& flow) {
  flow_ = &flow;
  run_->start(first_step_);
}

void Heat::give_buoyancy() {
  has_given_ = true;
  if (!flow_problem_.settings.is_buoyant) return;
  flow_->set_buoyancy({carried().field_on_device(), coupling_.reference,
                       times(flow_problem_.settings.gravity, -coupling_.expansion)});
}

void Heat::take_velocity() {
  if (!has_given_) give_buoyancy();
  flow_->copy_velocity(carried().velocity());
  carried().take_velocity();
}

void Heat::step_to_flow() {
  run_->advance(flow_->step() - run_->solver().step());
  give_buoyancy();
}

void Heat::go_back() {
  has_caught_up_ = false;
  if (!std::exchange(is_ahead_, false)) return;
  carried().return_to_kept();
  give_buoyancy();
}

void Heat::advance(std::int64_t steps) {
  go_back();
  if (!has_given_) give_buoyancy();
  for (const std::int64_t end = flow_->step() + steps; flow_->step() < end;) {
    flow_->advance(
        std::min(end - flow_->step(), coupling_.every - flow_->step() % coupling_.every));
    if (flow_->step() % coupling_.every != 0) return;
    take_velocity();
    step_to_flow();
  }
}

void Heat::catch_up() {
  if (std::exchange(has_caught_up_, true)) return;
  take_velocity();
  if (run_->solver().step() == flow_->step()) return;
  carried().keep_state();
  is_ahead_ = true;
  step_to_flow();
}

void Heat::add_to(cases::Report& report) {
  cases::Report own = run_->report();
  const std::vector<std::string>& probes = flow_problem_.probes.names;
  // After the time come the total, the extremes and the probes.
  constexpr std::size_t first_probe = 4;
  for (std::size_t k = 1; k < own.columns.size(); ++k) {
    io::Column& column = own.columns[k];
    const bool is_probe = k >= first_probe && k < first_probe + probes.size();
    column.name = is_probe ? probes[k - first_probe] + "." + field_name : "heat." + column.name;
    if (k < first_probe && !flow_problem_.bodies.names.empty()) column.is_logged = false;
    report.columns.push_back(column);
  }
  // The whole field's extremes may lie in an insulator, and then never change.
  if (!flow_problem_.bodies.names.empty()) {
    const diffusion::BodyState fluid = run_->solver().measure_bodies()[0];
    report.columns.insert(report.columns.end(), {{"heat.background.min", fluid.min},
                                                 {"heat.background.max", fluid.max},
                                                 {"heat.background.mean", fluid.mean}});
  }
  own.results.erase("probes");
  const diffusion::Settings& settings = run_->problem().settings;
  own.results["prandtl"] = prandtl_number(flow_problem_, settings);
  if (coupling_.expansion != 0) {
    const double range = own.results["max"].get<double>() - own.results["min"].get<double>();
    own.results["rayleigh"] = rayleigh_number(flow_problem_, settings, coupling_.expansion) *
                              (coupling_.span > 0 ? coupling_.span : range);
  }
  report.results["heat"] = own.results;
  if (!report.divergence) report.divergence = own.divergence;
}

void Heat::complete(cases::Json& results) const {
  cases::Json& own = results["heat"];
  own["probes"] = cases::Json::object();
  run_->complete(own);
  auto probe = results["probes"].begin();
  for (const cases::Json& reading : own["probes"]) (*probe++)[field_name] = reading["value"];
  own.erase("probes");
}

void Heat::conclude(cases::Report& report) {
  cases::Report own;
  own.results = report.results["heat"];
  run_->conclude(own);
  for (const std::string& line : own.conclusions) report.conclusions.push_back("heat: " + line);
  report.warnings.merge(own.warnings);
}

FieldAccess Heat::temperature() const {
  FieldAccess field = run_->solver().value();
  field.name = field_name;
  return field;
}

FieldAccess Heat::without_conductors(FieldAccess labels) const {
  labels.read = [this, read = labels.read](const Box& box, void* target) {
    read(box, target);
    for (std::uint8_t& label : std::span(static_cast<std::uint8_t*>(target), box.size())) {
      if (!run_->problem().settings.medium.materials[label].insulates()) label = 0;
    }
  };
  return labels;
}

std::vector<double> Heat::read_at(const std::vector<Vector3>& points) const {
  return diffusion::Probes(run_->problem().settings, points).read(run_->solver());
}

std::unique_ptr<cases::Fields> Heat::fields(std::unique_ptr<cases::Fields> others) {
  catch_up();
  return std::make_unique<JoinedFields>(*this, std::move(others));
}

std::vector<FieldAccess> Heat::state_fields() {
  go_back();
  std::vector<FieldAccess> list = run_->state_fields();
  for (FieldAccess& field : list) field.name = "heat_" + field.name;
  return list;
}

cases::Json Heat::save() {
  go_back();
  cases::Json saved = run_->save();
  saved["step"] = run_->solver().step();
  return saved;
}

}  // namespace kernos::heat
