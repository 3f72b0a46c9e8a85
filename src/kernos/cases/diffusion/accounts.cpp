#include "kernos/cases/diffusion/accounts.hpp"

#include <fmt/ranges.h>

namespace kernos::diffusion {
namespace {

cases::Json as_json(const BodyState& body) {
  const auto if_any = [&](double value) {
    return body.volume > 0 && std::isfinite(value) ? cases::Json(value) : cases::Json();
  };
  return {{"min", if_any(body.min)},
          {"max", if_any(body.max)},
          {"mean", if_any(body.mean)},
          {"volume", body.volume},
          {"area", body.area},
          {"flow", body.flow},
          {"surface_flow", body.surface_flow}};
}

double sum_of_flows(const cases::Json& results, const char* table) {
  double sum = 0;
  for (const cases::Json& entry : results.value(table, cases::Json::object()))
    sum += entry.value("flow", 0.0);
  return sum;
}

}  // namespace

void add_body_columns(const Problem& problem, Solver& solver, cases::Report& report) {
  const std::vector<BodyState> bodies = solver.measure_bodies();
  for (int label = 1; label < std::ssize(bodies); ++label) {
    if (!problem.settings.medium.materials[label].conducts()) continue;
    const std::string stem = "bodies." + problem.name_of(label);
    const BodyState& own = bodies[label];
    report.columns.insert(report.columns.end(),
                          {{stem + ".min", own.min, false},
                           {stem + ".max", own.max, false},
                           {stem + ".mean", own.mean, false},
                           {stem + ".surface_flow", own.surface_flow, false}});
  }
}

void add_accounts(const Problem& problem, Solver& solver, cases::Json& results) {
  if (problem.settings.has_axes() || problem.settings.raw_weights) return;
  if (!problem.bodies.names.empty() || problem.settings.medium.network) {
    const std::vector<BodyState> bodies = solver.measure_bodies();
    results["background"] = as_json(bodies[0]);
    for (int label = 1; label < std::ssize(bodies); ++label)
      results["bodies"][problem.name_of(label)] = as_json(bodies[label]);
  }
  const Gains gains = solver.measure_gains();
  cases::Json balance{{"sources", gains.sources},
                      {"decay", gains.decay},
                      {"faces", sum_of_flows(results, "faces")},
                      {"openings", sum_of_flows(results, "openings")},
                      {"surfaces", gains.surfaces},
                      {"held", gains.held}};
  double entering = 0;
  for (const cases::Json& term : balance) entering += term.is_number() ? term.get<double>() : 0;
  const double storage = problem.settings.is_transient() ? gains.stored : 0;
  balance.update({{"storage", storage}, {"error", entering - storage}});
  results["balance"] = balance;
  if (problem.settings.has_live_flow()) results["advection"]["restored"] = gains.restored;
}

std::vector<std::string> word_accounts(const Problem& problem, const cases::Json& results) {
  std::vector<std::string> lines;
  if (!results.contains("balance")) return lines;
  for (int label = 1; label <= std::ssize(problem.bodies.names) && problem.tracks_bodies; ++label) {
    if (!problem.settings.medium.materials[label].conducts()) continue;
    const std::string name = problem.name_of(label);
    const cases::Json& own = results["bodies"][name];
    // Among many, those that are heated matter most.
    if ((problem.bodies.names.size() > 10 && !problem.powers.contains(label)) ||
        !own["mean"].is_number() || !own["min"].is_number())
      continue;
    lines.push_back(fmt::format("'{}': from {:.6g} to {:.6g}, mean {:.6g}", name,
                                own["min"].get<double>(), own["max"].get<double>(),
                                own["mean"].get<double>()));
  }
  std::vector<std::string> terms;
  for (const auto& [name, term] : results["balance"].items()) {
    if (term != 0.0 && name != "error")
      terms.push_back(fmt::format("{} {:.6g}", name, term.get<double>()));
  }
  if (terms.size() > 1) {
    lines.push_back(fmt::format("balance for a unit of time: {}; off by {:.1e}",
                                fmt::join(terms, ", "), results["balance"]["error"].get<double>()));
  }
  return lines;
}

}  // namespace kernos::diffusion
