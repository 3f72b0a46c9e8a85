#include "kernos/cases/fields/grid_fields.hpp"

#include "kernos/device/whole_field.hpp"

namespace kernos::cases {
namespace {

// Calls use(pointer of the element's type).
template <class Use>
void with_reals(Element element, const void* values, const Use& use) {
  element == Element::float32 ? use(static_cast<const float*>(values))
                              : use(static_cast<const double*>(values));
}

// Into the four values of each cell that lbm::Solver::set_flow takes.
template <class Value>
void interleave(const Array<Value>& source, int components, const Array<double>& flow) {
  const int first = components == 3 ? 0 : 3;
  for_each_index(
      "kernos::fields::interleave", std::ssize(source), KOKKOS_LAMBDA(std::int64_t k) {
        flow(k / components * 4 + first + k % components) = static_cast<double>(source(k));
      });
  wait_for_device();
}

class GridFields : public Fields {
 public:
  explicit GridFields(const Grid& grid) : domain_(grid.domain()) {}

  std::vector<std::string> names() const final {
    std::vector<std::string> list;
    for (const FieldAccess& field : all()) list.push_back(field.name);
    return list;
  }

  Shape shape(const std::string& name) const final {
    Shape extents(domain_.high.rbegin(), domain_.high.rend());
    if (const int components = access(name).components; components > 1)
      extents.push_back(components);
    return extents;
  }

  Element element(const std::string& name) const final { return access(name).element; }

  void read(const std::string& name, Element element, void* target) const final {
    const FieldAccess field = access(name);
    if (const std::optional<Index3> cell = diverged_cell()) {
      throw std::runtime_error("the run has diverged in cell (" + std::to_string((*cell)[0]) +
                               ", " + std::to_string((*cell)[1]) + ", " +
                               std::to_string((*cell)[2]) + "), counted from 0; shorten the step");
    }
    element == Element::float32
        ? read_whole(field, domain_, offsets(name), static_cast<float*>(target))
        : read_whole(field, domain_, offsets(name), static_cast<double*>(target));
  }

 protected:
  virtual std::vector<FieldAccess> all() const = 0;
  virtual std::optional<Index3> diverged_cell() const = 0;
  // What a program's values have more than the stored ones, by component.
  virtual std::vector<double> offsets(const std::string& /*name*/) const { return {0}; }

  FieldAccess access(const std::string& name) const {
    for (const FieldAccess& field : all()) {
      if (field.name == name) return field;
    }
    refuse_unknown(name);
  }

  Box domain_;
};

class DiffusionFields final : public GridFields {
 public:
  DiffusionFields(diffusion::Solver& solver, const diffusion::Settings& settings)
      : GridFields(settings.grid), solver_(solver) {
    if (settings.medium.labels) labels_.push_back(label_field(settings.medium.labels));
  }

  void write(const std::string& name, Element element, const void* source) override {
    if (access(name).name != "value") refuse_writing(name);
    const std::vector<FieldAccess> state = solver_.state();
    with_reals(element, source, [&](const auto* values) {
      write_whole(state[0], domain_, {0}, checked_copy(name, values, domain_.size()));
    });
    state[0].share();
    // That puts the held bodies back to their values.
    solver_.resume_at(solver_.step());
    if (state.size() == 1 || state[1].name != "previous_value") return;
    // An implicit step also looks at the field before.
    const Array<double> value = allocate<double>("kernos::fields::value", domain_.size());
    read_whole(state[0], domain_, {0}, value.data());
    write_whole(state[1], domain_, {0}, value);
    state[1].share();
  }

 private:
  std::vector<FieldAccess> all() const override {
    std::vector<FieldAccess> list{solver_.flux(), solver_.value()};
    list.insert(list.end(), labels_.begin(), labels_.end());
    return list;
  }

  std::optional<Index3> diverged_cell() const override {
    return solver_.measure(false).diverged_cell;
  }

  diffusion::Solver& solver_;
  std::vector<FieldAccess> labels_;  // none without bodies
};

class FlowFields final : public GridFields {
 public:
  FlowFields(lbm::Solver& solver, const lbm::Settings& settings)
      : GridFields(settings.grid), solver_(solver), lattice_(settings.lattice) {}

  void write(const std::string& name, Element element, const void* source) override {
    const FieldAccess field = access(name);
    const bool is_flow = name == "velocity" || name == "pressure";
    if (!is_flow && !is_stored(name)) refuse_writing(name);
    const double bound = name == "viscosity" ? 0 : -std::numeric_limits<double>::infinity();
    with_reals(element, source, [&](const auto* values) {
      const auto given = checked_copy(name, values, domain_.size() * field.components, bound);
      if (is_flow) return start_again(field, given);
      if (name == "populations") solver_.resume_at(solver_.step());
      write_whole(field, domain_, offsets(name), given);
    });
  }

 private:
  static bool is_stored(const std::string& name) {
    return name == "populations" || name == "acceleration" || name == "viscosity";
  }

  std::vector<FieldAccess> all() const override {
    std::vector<FieldAccess> list = solver_.fields();
    list.push_back(solver_.vorticity());
    for (const FieldAccess& field : solver_.state()) {
      if (is_stored(field.name)) list.push_back(field);
    }
    return list;
  }

  std::optional<Index3> diverged_cell() const override {
    return solver_.measure(false).diverged_cell;
  }

  // Populations are stored less their weights.
  std::vector<double> offsets(const std::string& name) const override {
    if (name != "populations") return {0};
    std::vector<double> weights;
    for (const lbm::Direction& c : lbm::directions_of(lattice_))
      weights.push_back(lbm::weight_of(lattice_, c));
    return weights;
  }

  // From equilibrium, with a new velocity or pressure. The other one stays.
  template <class Value>
  void start_again(const FieldAccess& field, const Array<Value>& given) {
    check_memory(56 * static_cast<double>(domain_.size()));
    const FieldAccess other = access(field.name == "velocity" ? "pressure" : "velocity");
    const auto kept =
        allocate_zeros<double>("kernos::fields::kept", domain_.size() * other.components);
    if (!diverged_cell()) read_whole(other, domain_, {0}, kept.data());
    const auto both = allocate<double>("kernos::fields::flow", 4 * domain_.size());
    interleave(given, field.components, both);
    interleave(kept, other.components, both);
    solver_.set_flow(both.data());
  }

  lbm::Solver& solver_;
  lbm::LatticeKind lattice_;
};

class TwoFluidFields final : public GridFields {
 public:
  TwoFluidFields(two_fluids::Solver& solver, FieldAccess label, const Grid& grid)
      : GridFields(grid), solver_(solver), label_(std::move(label)) {}

  void write(const std::string& name, Element element, const void* source) override {
    const FieldAccess field = access(name);
    if (name == label_.name) refuse_writing(name);
    with_reals(element, source, [&](const auto* values) {
      write_whole(field, domain_, {0},
                  checked_copy(name, values, domain_.size() * field.components));
    });
    field.share();
  }

 private:
  std::vector<FieldAccess> all() const override {
    std::vector<FieldAccess> list = solver_.fields();
    list.push_back(label_);
    return list;
  }

  std::optional<Index3> diverged_cell() const override { return solver_.measure().diverged_cell; }

  two_fluids::Solver& solver_;
  FieldAccess label_;
};

class ListedFields final : public GridFields {
 public:
  ListedFields(std::vector<FieldAccess> list, const Grid& grid)
      : GridFields(grid), list_(std::move(list)) {}

  void write(const std::string& name, Element /*element*/, const void* /*source*/) override {
    refuse_writing(access(name).name);
  }

 private:
  std::vector<FieldAccess> all() const override { return list_; }
  std::optional<Index3> diverged_cell() const override { return {}; }

  std::vector<FieldAccess> list_;
};

}  // namespace

std::unique_ptr<Fields> fields_of(std::vector<FieldAccess> list, const Grid& grid) {
  return std::make_unique<ListedFields>(std::move(list), grid);
}

std::unique_ptr<Fields> fields_of(diffusion::Solver& solver, const diffusion::Settings& settings) {
  return std::make_unique<DiffusionFields>(solver, settings);
}

std::unique_ptr<Fields> fields_of(lbm::Solver& solver, const lbm::Settings& settings) {
  return std::make_unique<FlowFields>(solver, settings);
}

std::unique_ptr<Fields> fields_of(two_fluids::Solver& solver, FieldAccess label, const Grid& grid) {
  return std::make_unique<TwoFluidFields>(solver, std::move(label), grid);
}

FieldAccess byte_field(const std::string& name, std::function<int(const Index3&)> value_of) {
  const auto read = [value_of = std::move(value_of)](const Box& box, void* target) {
    std::vector<std::uint8_t> bytes;
    bytes.reserve(box.size());
    visit_cells(box, [&](const Index3& cell) {
      bytes.push_back(static_cast<std::uint8_t>(value_of(cell)));
    });
    copy_beside_kernels(bytes.data(), box.size(), target);
  };
  return {name, Element::uint8, 1, read, {}};
}

FieldAccess label_field(std::shared_ptr<const geometry::Labels> labels) {
  const auto read = [labels = std::move(labels)](const Box& box, void* target) {
    std::vector<std::uint8_t> bytes(box.size());
    visit_rows(labels->body_count() > 0 ? box : Box{},
               [&](const Index3& first, std::int64_t length) {
                 std::copy_n(&labels->values()[labels->box().offset_of(first)], length,
                             &bytes[box.offset_of(first)]);
               });
    copy_beside_kernels(bytes.data(), box.size(), target);
  };
  return {"label", Element::uint8, 1, read, {}};
}

}  // namespace kernos::cases
