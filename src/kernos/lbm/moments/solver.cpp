// The solver that stores moments: it owns the arrays and orders the kernels.
#include "kernos/lbm/moments/solver.hpp"

#include "kernos/core/errors.hpp"
#include "kernos/lbm/flow_solver.hpp"
#include "kernos/lbm/moments/moment_step.hpp"
#include "kernos/lbm/moments/moment_view.hpp"

namespace kernos::lbm {

template <class Real>
class MomentSolver final : public FlowSolver<MomentView<Real>> {
 public:
  MomentSolver(const Settings& settings, const Obstacles& obstacles)
      : MomentSolver(settings, obstacles, BorderTables(settings, obstacles)) {}

  // Public only because nvcc wants that of a function with a kernel in it.
  static FieldAccess moment_field(const MomentView<Real>& flow) {
    const auto get = KOKKOS_LAMBDA(const Index3& cell, Real* values) {
      for (const Real value : flow.now.load(flow.offset_of(cell))) *values++ = value;
    };
    const auto set = KOKKOS_LAMBDA(const Index3& cell, const Real* values) {
      StoredCell<Real> given{};
      for (Real& value : given) value = *values++;
      if (flow.label(cell) == 0) flow.now.store(flow.offset_of(cell), given);
    };
    return field_of<Real>("moments", stored_moment_count, get, set);
  }

  void set_buoyancy(const Buoyancy& buoyancy) override {
    lift_.buoyancy = buoyancy;
    lift_.buoyancy.per_unit = times(buoyancy.per_unit, 1 / this->units().acceleration);
  }

  bool knows_stresses() const override { return origin_ != Origin::given; }

 private:
  // Where the moments come from, which tells how to find the populations.
  enum class Origin { equilibrium, step, given };

  MomentSolver(const Settings& settings, const Obstacles& obstacles, const BorderTables& tables)
      : FlowSolver<MomentView<Real>>(settings, obstacles),
        owned_(settings.grid.owned),
        layout_(settings.grid, sizeof(Real)),
        stride_(array_stride(layout_.size, sizeof(Real))),
        copies_(allocate_zeros<Real>("kernos::lbm::moments", 2 * stored_moment_count * stride_)),
        rule_{this->fluid(), {settings, this->fluid()}},
        marks_(to_device("kernos::lbm::marks", tables.marks)),
        cells_(to_device("kernos::lbm::border_cells", tables.cells)),
        first_links_(to_device("kernos::lbm::first_links", tables.first_links)),
        link_places_(to_device("kernos::lbm::link_places", tables.links)),
        sums_(allocate<BorderSum<Real>>("kernos::lbm::border_sums", std::ssize(cells_))),
        zones_(zones_in_tiles(settings.grid)),
        halo_(routes(settings.grid), sizeof(Real)) {
    this->start(settings);
  }

  // A thinner rim would leave most of a tile idle.
  static Zones zones_in_tiles(const Grid& grid) {
    return zones_of(extents_of(grid.owned), grid.sides_with_ghosts(), {32, on_gpu ? 12 : 8, 4});
  }

  std::int64_t take_steps(std::int64_t /*most*/) override {
    if (lift_.is_used()) {
      lift_.add_to(arrays_of(now_), layout_, owned_, this->labels());
      fill_ghosts();
    }
    sum_borders(borders_of(now_), [&] { this->faces().share_incoming(Borders<Real>::sending); });
    const MomentStep<Real> step{layout_,       rule_,    arrays_of(now_), arrays_of(1 - now_),
                                border_sums(), layers(), layer_count()};
    for (const Box& part : zones_.rim) step_part(step, part);
    now_ = 1 - now_;
    halo_.fill_ghosts(arrays_of(now_).values, [&] { step_part(step, zones_.core); });
    set_origin(Origin::step);
    return 1;
  }

  void forget_last_step() override { set_origin(Origin::equilibrium); }

  void set_origin(Origin origin) {
    origin_ = origin;
    given_populations_ = std::vector<Real>();
  }

  void fill_ghosts() override { halo_.fill_ghosts(arrays_of(now_).values); }

  void share_momentum() override { fill_ghosts(); }

  // Either field restores the flow. The moments do so to the bit, so they come second.
  std::vector<FieldAccess> stored_fields() override {
    const auto share = [this] { fill_ghosts(); };
    return {{"populations", element_of<Real>(), D3Q27::size,
             std::bind_front(&MomentSolver::read_distributions, this),
             std::bind_front(&MomentSolver::write_distributions, this), share},
            {"moments", element_of<Real>(), stored_moment_count,
             [this](const Box& box, void* target) { moment_field(flow()).read(box, target); },
             [this](const Box& box, const void* source) {
               moment_field(flow()).write(box, source);
               origin_ = Origin::given;
             },
             share}};
  }

  void read_distributions(const Box& box, void* target) const {
    if (origin_ != Origin::given) return read_populations(flow(), box, target);
    if (given_populations_.empty()) {
      throw InputError(
          "this flow was restored from its moments, so it has 'populations' only after its next "
          "step");
    }
    for_each_row(box, [&](std::int64_t kept, std::int64_t place, std::int64_t bytes) {
      copy_beside_kernels(&given_populations_[kept], bytes, static_cast<Real*>(target) + place);
    });
  }

  // The moments cannot give them back, so the host keeps them until the next step.
  void write_distributions(const Box& box, const void* source) {
    write_populations(flow(), box, source);
    origin_ = Origin::given;
    given_populations_.resize(D3Q27::size * owned_.size());
    for_each_row(box, [&](std::int64_t kept, std::int64_t place, std::int64_t bytes) {
      copy_beside_kernels(static_cast<const Real*>(source) + place, bytes,
                          &given_populations_[kept]);
    });
  }

  // Calls copy(entry among those kept, entry in the box, bytes).
  template <class Copy>
  void for_each_row(const Box& box, const Copy& copy) const {
    visit_rows(box, [&](const Index3& first, std::int64_t length) {
      copy(D3Q27::size * owned_.offset_of(first), D3Q27::size * box.offset_of(first),
           D3Q27::size * length * std::int64_t{sizeof(Real)});
    });
  }

  MomentArrays<Real> arrays_of(int copy) const {
    return {copies_.data() + copy * stored_moment_count * stride_, stride_};
  }

  std::vector<Route> routes(const Grid& grid) const {
    const MomentArrays<Real> arrays = arrays_of(0);
    const auto entries_of = [&](const Box& box) {
      std::vector<std::int64_t> entries;
      for (int k = 0; k < stored_moment_count; ++k) {
        visit_cells(box, [&](const Index3& cell) {
          entries.push_back(&arrays(k, static_cast<Offset>(layout_.offset_of(cell))) -
                            arrays.values);
        });
      }
      return entries;
    };
    std::vector<Route> list;
    for (const Neighbour& neighbour : neighbours_of(grid))
      list.push_back({neighbour, entries_of(neighbour.owned), entries_of(neighbour.ghosts)});
    return list;
  }

  std::array<AbsorbingLayer<Real>, face_count> layers() const {
    std::array<AbsorbingLayer<Real>, face_count> list{};
    std::ranges::transform(this->absorbers(), list.begin(), &Absorber<D3Q27, Real>::layer);
    return list;
  }

  int layer_count() const { return static_cast<int>(this->absorbers().size()); }

  BorderSums<Real> border_sums() const { return {data_of(marks_), sums_.data()}; }

  Borders<Real> borders_of(int copy) const {
    return {layout_,
            rule_,
            arrays_of(copy),
            this->faces().rules(),
            border_sums(),
            std::ssize(cells_),
            cells_.data(),
            first_links_.data(),
            link_places_.data(),
            this->bodies().links(),
            this->bodies().wall_momentum()};
  }

  MomentView<Real> flow() const override {
    return {{},
            arrays_of(now_),
            borders_of(1 - now_),
            origin_ == Origin::step,
            rule_.fluid,
            this->faces().rules(),
            layers(),
            layer_count(),
            this->units(),
            this->labels(),
            lift_};
  }

  Box owned_;
  Layout layout_;
  std::int64_t stride_;
  Array<Real> copies_;
  int now_ = 0;  // the copy that the next step reads
  Origin origin_ = Origin::equilibrium;
  std::vector<Real> given_populations_;
  MomentRule<Real> rule_;
  Lift<Real> lift_{{{nullptr, false, layout_}, 0, {}}};
  Array<CellMarks> marks_;
  Array<std::array<int, 3>> cells_;
  Array<std::uint32_t> first_links_;
  Array<std::uint32_t> link_places_;
  Array<BorderSum<Real>> sums_;
  Zones zones_;
  Exchange halo_;
};

std::unique_ptr<Solver> make_moment_solver(const Settings& settings, const Obstacles& obstacles) {
  if (settings.precision == Precision::float32)
    return std::make_unique<MomentSolver<float>>(settings, obstacles);
  return std::make_unique<MomentSolver<double>>(settings, obstacles);
}

}  // namespace kernos::lbm
