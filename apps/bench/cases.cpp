#include "cases.hpp"

#include <fmt/format.h>

#include <numbers>

#include "kernos/device/runtime.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/diffusion/solver.hpp"
#include "kernos/diffusion/time_step.hpp"
#include "kernos/lbm/moments/border_tables.hpp"
#include "kernos/lbm/solver.hpp"
#include "kernos/lbm/storage/routes.hpp"
#include "kernos/lbm/two_fluids/solver.hpp"
#include "kernos/pairs/random_points.hpp"
#include "kernos/pairs/solver.hpp"

namespace kernos::bench {
namespace {

// mean + amplitude * sin(x + y * z): no two neighbours are alike, and none is zero.
Formula ripple(double mean, double amplitude) {
  using enum Operation;
  return Formula(std::vector<Instruction>{{x, 0},
                                          {y, 0},
                                          {z, 0},
                                          {multiply, 0},
                                          {add, 0},
                                          {sin, 0},
                                          {constant, amplitude},
                                          {multiply, 0},
                                          {constant, mean},
                                          {add, 0}});
}

Grid cube(std::int64_t side, int dimensions = 3) {
  return {.dimensions = dimensions, .cells = {side, side, dimensions == 3 ? side : 1}};
}

std::string size_of(const Grid& grid) {
  const std::int64_t times = grid.owned.extent(0) / grid.owned.extent(1);
  return fmt::format("{}{}^{}", times > 1 ? fmt::format("{}x", times) : "", grid.owned.extent(1),
                     grid.dimensions);
}

lbm::Settings periodic_box(const Grid& grid, Precision precision) {
  lbm::Settings settings;
  settings.grid = grid;
  settings.grid.periodic = {true, true, grid.dimensions == 3};
  settings.lattice = grid.dimensions == 3 ? lbm::LatticeKind::d3q19 : lbm::LatticeKind::d2q9;
  settings.precision = precision;
  settings.tau = 0.6;
  settings.viscosity = (settings.tau - 0.5) / 3;
  settings.initial_velocity = {ripple(0.04, 0.005), ripple(0, 0.005), ripple(0, 0.005)};
  return settings;
}

lbm::Settings sphere_in_channel(const Grid& grid, Precision precision) {
  lbm::Settings settings = periodic_box(grid, precision);
  settings.grid.periodic = {};
  settings.faces[0] = {lbm::FaceKind::velocity, {0.04, 0, 0}, 0};
  settings.faces[1].kind = lbm::FaceKind::pressure;
  const double side = grid.length(0);
  settings.bodies = {{{geometry::Sphere{{side / 3, side / 2, side / 2}, side / 8}}}};
  return settings;
}

lbm::Settings with_cumulant(lbm::Settings settings) {
  settings.lattice = lbm::LatticeKind::d3q27;
  settings.collision = lbm::CollisionKind::cumulant;
  return settings;
}

// Carreau's law with n = 1/2, which thins most at the shear rates of that ripple.
lbm::Settings with_carreau(lbm::Settings settings) {
  using enum Operation;
  // clang-format off
  settings.viscosity_law = Formula(std::vector<Instruction>{
      {x, 0}, {x, 0}, {multiply, 0}, {constant, 1e8}, {multiply, 0}, {constant, 1}, {add, 0},
      {constant, -0.25}, {power, 0}, {constant, 0.1}, {multiply, 0}, {constant, 0.01}, {add, 0}});
  // clang-format on
  return settings;
}

// As a deck would give it: a ramped inlet, an outflow, slip faces, a sphere and an eddy viscosity.
lbm::Settings wind_tunnel(Grid grid, Precision precision) {
  using enum Operation;
  const double side = grid.length(0);
  grid.cells[0] = grid.owned.high[0] *= 2;
  lbm::Settings settings = with_cumulant(periodic_box(grid, precision));
  settings.grid.periodic = {};
  settings.smagorinsky = 0.1;
  settings.faces.fill({lbm::FaceKind::slip, {}, 0});
  const Formula ramp(std::vector<Instruction>{
      {t, 0}, {constant, 1e-3}, {multiply, 0}, {tanh, 0}, {constant, 0.04}, {multiply, 0}});
  settings.faces[0] = {lbm::FaceKind::velocity, {ramp, 0, 0}, 0};
  settings.faces[1] = {lbm::FaceKind::pressure, {}, 0, grid.cells[0] / 10};
  settings.bodies = {{{geometry::Sphere{{side / 2, side / 2, side / 2}, side / 8}}}};
  return settings;
}

// That box amid others, whose messages are packed and staged but go nowhere.
Grid amid_others(Grid grid, int along_x = 3) {
  grid.cells = {along_x * grid.cells[0], 3 * grid.cells[1], 3 * grid.cells[2]};
  return share_of(grid, {along_x, 3, 3}, 9 * along_x / 2);
}

lbm::Settings as_one_rank(lbm::Settings settings, int along_x = 3) {
  settings.grid = amid_others(settings.grid, along_x);
  return settings;
}

template <class Solver>
Work stepping(std::unique_ptr<Solver> solver) {
  return [shared = std::shared_ptr<Solver>(std::move(solver))](std::int64_t steps) {
    shared->advance(steps);
  };
}

Case flow_case(std::string_view name, const lbm::Settings& settings) {
  const auto values = settings.stores_moments() ? lbm::stored_moment_count
                                                : std::ssize(lbm::directions_of(settings.lattice));
  return {fmt::format("{} {} {}", name_of(settings.lattice), name, name_of(settings.precision)),
          size_of(settings.grid),
          static_cast<double>(settings.grid.owned.size()),
          static_cast<double>(2 * values * bytes_of(settings.precision)),
          "MLUPS",
          1e6,
          [chosen = settings]() mutable {
            const lbm::Obstacles obstacles(chosen);
            chosen.is_sparse = lbm::prefers_sparse(chosen, obstacles.labels);
            return stepping(lbm::make_solver(chosen, obstacles));
          }};
}

Case halo_case(const lbm::Settings& settings) {
  const auto value_bytes = static_cast<int>(bytes_of(settings.precision));
  return {fmt::format("D3Q19 halo {}", name_of(settings.precision)),
          size_of(settings.grid),
          static_cast<double>(lbm::crossing_populations(settings) * value_bytes),
          0,
          "GB/s",
          1e9,
          [=] { return make_exchange(lbm::population_routes(settings), value_bytes); }};
}

// Overlapping spheres of a twentieth of the side, at random, that leave a fifth of the volume.
lbm::Settings packing(const Grid& grid, Precision precision) {
  lbm::Settings settings = periodic_box(grid, precision);
  const double side = grid.length(0);
  std::vector<geometry::Sphere> spheres(3073);
  for (std::size_t k = 0; k < spheres.size(); ++k) {
    const Vector3 at{random_unit(1, 3 * k), random_unit(1, 3 * k + 1), random_unit(1, 3 * k + 2)};
    spheres[k] = {times(at, side), side / 20};
  }
  settings.bodies = {{{std::make_shared<const geometry::Packing>(spheres, settings.grid)}}};
  return settings;
}

Case by_fluid_cells(Case counted, const lbm::Settings& settings) {
  counted.count_items = [settings] {
    return static_cast<double>(geometry::Labels(settings.grid, settings.shapes()).cells_with(0));
  };
  return counted;
}

Case packing_case(const lbm::Settings& settings) {
  return by_fluid_cells(flow_case("packing", settings), settings);
}

Case two_fluid_case(std::string_view name, lbm::Settings flow, two_fluids::SecondFluid second) {
  flow.initial_pressure = 0;
  flow.curved_walls = false;
  second.contact_angles.assign(face_count + flow.bodies.size(), 120);
  second.fractions.assign(face_count, Formula(1));
  Case made = flow_case(name, flow);
  made.bytes_per_item =
      static_cast<double>(22 * bytes_of(flow.precision));  // 11 values, read and written
  made.prepare = [settings = two_fluids::Settings{flow, second}]() mutable {
    const lbm::Obstacles obstacles(settings.flow);
    settings.flow.is_sparse = two_fluids::prefers_sparse(settings.flow.grid, obstacles.labels);
    auto solver = two_fluids::make_solver(settings, obstacles);
    solver->start();
    return stepping(std::move(solver));
  };
  return by_fluid_cells(made, flow);
}

// Of air in water, a third of the side across, within six walls.
Case bubble_case(const Grid& grid, Precision precision) {
  using enum Operation;
  lbm::Settings flow = periodic_box(grid, precision);
  flow.grid.periodic = {};
  flow.initial_velocity = {};
  flow.gravity = {0, 0, -1e-6};
  const double side = grid.length(0);
  std::vector<Instruction> inside{{constant, side / 6}};
  for (const Operation axis : {x, y, z})
    inside.insert(inside.end(),
                  {{axis, 0}, {constant, side / 2}, {subtract, 0}, {constant, 2}, {power, 0}});
  inside.insert(inside.end(), {{add, 0}, {add, 0}, {sqrt, 0}, {subtract, 0}});
  return two_fluid_case("bubble", flow, {1e-3, 0.1, 1e-3, Formula(inside)});
}

Case drainage_case(lbm::Settings flow) {
  flow.grid.periodic = {};
  flow.initial_velocity = {};
  flow.faces[0] = {lbm::FaceKind::pressure, {}, 0.01};
  flow.faces[1].kind = lbm::FaceKind::pressure;
  return two_fluid_case("drainage", flow, {1, 0.1, 0.01, ripple(0, 1)});
}

// Spheres of a sixteenth of the side on a skewed lattice, a third of the volume.
std::vector<geometry::Shape> grains(const Grid& grid) {
  std::vector<geometry::Sphere> spheres;
  const double period = grid.length(0) / 14;
  visit_cells({{}, {14, 14, 14}}, [&](const Index3& at) {
    const auto [x, y, z] = grid.centre(at);
    spheres.push_back(
        {times({x + std::sin(y) / 3, y + std::sin(z) / 3, z + std::sin(x) / 3}, period),
         grid.length(0) / 32});
  });
  return {{std::make_shared<const geometry::Packing>(spheres, grid)}};
}

diffusion::Settings closed_box(const Grid& grid, Precision precision) {
  diffusion::Settings settings;
  settings.grid = grid;
  settings.precision = precision;
  settings.initial_value = ripple(2, 1);
  return settings;
}

Case diffusion_case(const Grid& grid, Precision precision, const std::string& kind) {
  const bool is_implicit = kind == "implicit";
  const bool is_labelled = is_implicit || kind == "labelled" || kind == "cut";
  return {fmt::format("diffusion {} {}", kind, name_of(precision)),
          size_of(grid),
          static_cast<double>(grid.owned.size()),
          is_implicit ? 0 : static_cast<double>(2 * bytes_of(precision) + (is_labelled ? 2 : 0)),
          "GCell/s",
          1e9,
          [=] {
            diffusion::Settings settings = closed_box(grid, precision);
            if (kind == "held") settings.faces.fill({diffusion::FaceKind::value, 1});
            if (is_labelled) {
              settings.medium.materials.push_back({.conductivity = {9, 7, 5}, .capacity = 3});
              settings.medium.labels = std::make_shared<const geometry::Labels>(grid, grains(grid));
            }
            if (kind == "cut")
              settings.medium.network = diffusion::find_network(settings, grains(grid));
            settings.dt = diffusion::step_limits(settings).default_step();
            if (is_implicit) {
              settings.method = diffusion::Method::implicit_steps;
              settings.faces[0] = {diffusion::FaceKind::value, 9};
              settings.dt *= 1000;
            }
            return stepping(diffusion::make_solver(settings));
          }};
}

// From an inlet to an outlet, in a flow that swirls; perhaps between grains that insulate.
Case advection_case(const Grid& grid, Precision precision, const std::string& kind) {
  const bool has_grains = kind == "porous";
  // Each of a step's two stages reads three rates; the second reads the first one's start again.
  return {fmt::format("advection {} {}", kind, name_of(precision)),
          size_of(grid),
          static_cast<double>(grid.owned.size()),
          static_cast<double>(11 * bytes_of(precision) + (has_grains ? 4 : 0)),
          "GCell/s",
          1e9,
          [=] {
            diffusion::Settings settings = closed_box(grid, precision);
            settings.faces[0] = {diffusion::FaceKind::inflow, 1};
            settings.faces[1] = {diffusion::FaceKind::outflow};
            settings.advection.emplace().velocity = {1, ripple(0, 0.1), ripple(0, 0.1)};
            if (has_grains) {
              settings.medium.materials.push_back({.conductivity = {}});
              settings.medium.labels = std::make_shared<const geometry::Labels>(grid, grains(grid));
            }
            // Short enough to be taken whole, however the grains speed the flow up.
            settings.dt = diffusion::step_limits(settings).default_step() / 4;
            return stepping(diffusion::make_solver(settings));
          }};
}

// Calls work(solver, sample) on points that are loaded once.
template <class Use>
Work with_points(std::int64_t count, Precision precision, bool is_periodic, Use work) {
  const auto sample =
      std::make_shared<pairs::Sample>(pairs::Sample{pairs::random_points(count, 1)});
  sample->lattice.rank = is_periodic ? 3 : 0;
  const std::shared_ptr<pairs::Solver> solver = pairs::make_solver(precision);
  solver->load(*sample);
  return [=](std::int64_t times) {
    for (std::int64_t k = 0; k < times; ++k) work(*solver, *sample);
  };
}

Case pairs_case(std::int64_t count, Precision precision, const std::string& kind) {
  const auto work = [=](pairs::Solver& solver, const pairs::Sample& sample) {
    if (kind == "matrix") return solver.compute_matrix(sample.pairs(), {0, count});
    if (kind == "statistics") return void(solver.statistics({0, count}));
    solver.histogram({.count = 200, .high = kind == "histogram" ? std::numbers::sqrt3 : 0.5},
                     {0, count});
  };
  return {fmt::format("pairs {} {}", kind, name_of(precision)),
          std::to_string(count),
          static_cast<double>(pairs::PairSet::within(count).size()),
          kind == "matrix" ? static_cast<double>(bytes_of(precision)) : 0,
          "Gpair/s",
          1e9,
          [=] { return with_points(count, precision, kind == "periodic", work); }};
}

// Each time from the host's memory, with a new cell list, and 100 neighbours for each point.
Case near_case(std::int64_t count, Precision precision) {
  const double range = std::cbrt(100 / (4 * std::numbers::pi / 3 * static_cast<double>(count)));
  const auto work = [=](pairs::Solver& solver, const pairs::Sample& sample) {
    solver.load(sample);
    solver.near_histogram({.count = 200, .high = range}, {0, 1}, 1);
  };
  return {fmt::format("pairs near {}", name_of(precision)),
          std::to_string(count),
          static_cast<double>(count),
          0,
          "Mpoint/s",
          1e6,
          [=] { return with_points(count, precision, true, work); }};
}

std::int64_t pick_size(bool small, std::int64_t for_small, std::int64_t for_cpu,
                       std::int64_t for_gpu) {
  if (small) return for_small;
  return backend_is_gpu() ? for_gpu : for_cpu;
}

Case copy_case(const char* name, CopyMethod method, bool small) {
  const std::int64_t bytes = pick_size(small, 1, 512, 2048) << 20U;
  return {name, fmt::format("{} MiB", bytes >> 20U),     2 * static_cast<double>(bytes), 1, "GB/s",
          1e9,  [=] { return make_copy(bytes, method); }};
}

}  // namespace

std::vector<Case> copy_cases(bool small) {
  return {copy_case("copy kernel", CopyMethod::kernel, small),
          copy_case("copy deep_copy", CopyMethod::kokkos, small)};
}

std::vector<Case> solver_cases(bool small) {
  const Grid flow_grid = cube(pick_size(small, 16, 128, 256));
  const Grid plane = cube(pick_size(small, 32, 2048, 4096), 2);
  const Grid diffusion_grid = cube(pick_size(small, 16, 384, 512));
  const std::int64_t points = pick_size(small, 300, 24000, 24000);

  std::vector<Case> cases{
      {"fill single", "1024^2", 1024.0 * 1024, 4, "GCell/s", 1e9, [] { return make_fill(1024); }}};
  // Its stores bypass the cache, which no portable kernel's can.
  if (!backend_is_gpu()) cases.push_back(copy_case("memcpy", CopyMethod::memcpy, small));
  cases.push_back(flow_case("periodic", periodic_box(flow_grid, Precision::float16)));
  cases.push_back(flow_case("sphere", sphere_in_channel(flow_grid, Precision::float16)));
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    cases.push_back({fmt::format("arithmetic {}", name_of(precision)), "-", arithmetic_flops, 0,
                     "GFlop/s", 1e9, [=] { return make_arithmetic(precision); }});
    cases.push_back(flow_case("periodic", periodic_box(flow_grid, precision)));
    cases.push_back(flow_case("sphere", sphere_in_channel(flow_grid, precision)));
    cases.push_back(flow_case("cumulant", with_cumulant(periodic_box(flow_grid, precision))));
    cases.push_back(flow_case("Carreau", with_carreau(periodic_box(flow_grid, precision))));
    cases.push_back(
        flow_case("Carreau", with_carreau(with_cumulant(periodic_box(flow_grid, precision)))));
    cases.push_back(flow_case("tunnel", wind_tunnel(flow_grid, precision)));
    cases.push_back(flow_case("periodic", periodic_box(plane, precision)));
    cases.push_back(packing_case(packing(cube(pick_size(small, 24, 200, 400)), precision)));
    cases.push_back(bubble_case(flow_grid, precision));
    cases.push_back(drainage_case(packing(flow_grid, precision)));
    cases.push_back(flow_case("rank", as_one_rank(periodic_box(flow_grid, precision))));
    cases.push_back(flow_case("pencil", as_one_rank(periodic_box(flow_grid, precision), 1)));
    cases.push_back(
        flow_case("rank", as_one_rank(with_cumulant(periodic_box(flow_grid, precision)))));
    cases.push_back(
        flow_case("pencil", as_one_rank(with_cumulant(periodic_box(flow_grid, precision)), 1)));
    cases.push_back(halo_case(as_one_rank(periodic_box(flow_grid, precision))));
    cases.push_back(diffusion_case(amid_others(diffusion_grid), precision, "rank"));
    cases.push_back(diffusion_case(amid_others(diffusion_grid, 1), precision, "pencil"));
    for (const char* kind : {"closed", "held", "labelled", "cut"})
      cases.push_back(diffusion_case(diffusion_grid, precision, kind));
    for (const char* kind : {"open", "porous"})
      cases.push_back(advection_case(flow_grid, precision, kind));
    for (const char* kind : {"matrix", "statistics"})
      cases.push_back(pairs_case(points, precision, kind));
    for (const char* kind : {"histogram", "periodic"})
      cases.push_back(pairs_case(pick_size(small, 300, 24000, 262'144), precision, kind));
    cases.push_back(near_case(pick_size(small, 3000, 1'000'000, 10'000'000), precision));
  }
  cases.push_back(
      diffusion_case(cube(pick_size(small, 16, 96, 256)), Precision::float64, "implicit"));
  return cases;
}

}  // namespace kernos::bench
