#include "kernos/diffusion/model/model.hpp"

#include "kernos/diffusion/solver.hpp"

namespace kernos::diffusion {
namespace {

template <class Real>
void take_from_neighbours(const ModelView<Real>& model, Real* field) {
  const NodeView nodes = model.nodes;
  for_each_index(
      "kernos::diffusion::spread_to_pieces", nodes.owned_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const int own = nodes.rows[row].offset;
        int source = nodes.group(nodes.details[row].cell).first_offset;
        if (source == own) return;
        const NodeForm& form = nodes.form(static_cast<int>(row));
        float widest = 0;
        for (int k = 0; k < form.links; ++k) {
          const LinkForm& link = nodes.link_forms[form.first_link + k];
          if (link.piece != 0 || link.label != form.label || link.area <= widest) continue;
          widest = link.area;
          source = nodes.others[nodes.rows[row].first_link + k];
        }
        field[own] = field[source];
      });
}

// Tells of the greatest value at which a law of the first such label gives nonsense.
void check_laws(const ModelView<double>& model, const Box& owned, const double* field) {
  using Kind = BrokenLaw::Kind;
  const auto fault_at = KOKKOS_LAMBDA(const Node& node) {
    const Place own = model.medium.place(node.offset);
    const auto coded = [&](Kind kind) {
      return 256 * (3 - static_cast<int>(kind)) + 255 - own.label;
    };
    if (model.medium.is_held(own)) return -1;
    if (!std::isfinite(field[node.offset])) return coded(Kind::value);
    for (int axis = 0; axis < 3 && model.medium.averages(own, own); ++axis) {
      const double conductivity = model.medium.conductivities[axis][own.offset];
      if (!(conductivity >= 0 && std::isfinite(conductivity))) return coded(Kind::conductivity);
    }
    if (!(model.medium.capacity(own) > 0)) return coded(Kind::capacity);
    return std::isfinite(model.source(own)) ? -1 : coded(Kind::source);
  };
  const double worst = reduce_nodes<Reduction<1>>(
                           "kernos::diffusion::check_laws", model, owned,
                           KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
                             partial.raise(0, fault_at(node));
                           })
                           .maximum[0];
  if (worst < 0) return;
  const auto code = static_cast<int>(worst);
  const double value = reduce_nodes<Reduction<1>>(
                           "kernos::diffusion::find_broken_law", model, owned,
                           KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
                             if (fault_at(node) == code) partial.raise(0, field[node.offset]);
                           })
                           .maximum[0];
  throw BrokenLaw(static_cast<Kind>(3 - code / 256), 255 - code % 256, value);
}

}  // namespace

template <class Real>
Model<Real>::Model(const Settings& settings)
    : grid_(settings.grid),
      layout_(layout_for(settings, sizeof(Real), ghost_depth_for(settings))),
      nodes_(settings.medium.network.get(), layout_),
      halo_(nodes_.extended(routes_across_faces(grid_, layout_)), sizeof(Real)),
      medium_(settings, layout_, nodes_.view()),
      faces_(settings, layout_, medium_.view()),
      borders_(settings, nodes_),
      laws_(settings),
      source_formulas_(settings.medium, [](const Material& own) { return own.source; }),
      held_formulas_(settings.medium, [](const Material& own) { return own.held_value; }),
      has_laws_(settings.has_laws()),
      is_for_solves_(settings.method != Method::explicit_steps) {
  if (!settings.medium.has_constant_sources()) {
    source_field();
  } else if (settings.medium.has_sources()) {
    std::vector<Real> by_label;
    for (const Material& material : settings.medium.materials)
      by_label.push_back(static_cast<Real>(material.source({}, 0)));
    sources_ = to_device("kernos::diffusion::sources", by_label);
  }
  if (settings.medium.has_source_laws())
    sinks_ = allocate_zeros<Real>("kernos::diffusion::sinks", layout_.size);
  borders_.weigh_links(medium_.view());
  weigh_walls(0, nullptr);
}

template <class Real>
Array<Real> Model<Real>::initial_field(const Settings& settings) const {
  Array<Real> field = allocate_zeros<Real>("kernos::diffusion::value", layout_.size);
  initialise(field, settings);
  return field;
}

template <class Real>
void Model<Real>::initialise(const Array<Real>& field, const Settings& settings) const {
  const auto datum = static_cast<double>(datum_);
  if (settings.initial_field) {
    upload(field, grid_, layout_,
           [&](const Index3& cell) { return settings.initial_field->at(cell) - datum; });
    spread_to_pieces(field);
  }
  const RegionFormulas formulas(settings.medium, [&](const Material& own) {
    if (own.held_value) return own.held_value;
    return own.initial_value || settings.initial_field ? own.initial_value : settings.initial_value;
  });
  formulas.fill(field, grid_, layout_, medium_.view(), 0, datum, nodes_.view());
  wait_for_device();
}

template <class Real>
void Model<Real>::spread_to_pieces(const Array<Real>& field) const {
  halo_.fill_ghosts(field.data());
  if (nodes_.view().numbers == nullptr) return;
  take_from_neighbours(view(), field.data());
  halo_.fill_ghosts(field.data());
}

template <class Real>
void Model<Real>::set_datum(Real datum, double time) {
  faces_.set_datum(static_cast<double>(datum_ = datum), time);
  weigh_walls(time, nullptr);
}

template <class Real>
void Model<Real>::set_time(double time, const Array<Real>& field) {
  faces_.set_time(time);
  if (borders_.varies_in_time()) weigh_walls(time, field.data());
  if (source_formulas_.varies_in_time()) {
    source_formulas_.fill_rates(sources_, grid_, layout_, medium_.view(), time, nodes_.view(),
                                has_laws_ ? field.data() : nullptr);
  }
  if (held_formulas_.varies_in_time()) hold(time, field);
}

template <class Real>
void Model<Real>::hold(double time, const Array<Real>& field) const {
  held_formulas_.fill(field, grid_, layout_, medium_.view(), time, static_cast<double>(datum_),
                      nodes_.view());
}

// Runs with laws are all in double precision.
template <class Real>
void Model<Real>::follow([[maybe_unused]] double time, [[maybe_unused]] const Array<Real>& field) {
  if constexpr (std::is_same_v<Real, double>) {
    if (!has_laws_) return;
    laws_.apply({medium_.view(), field.data(), source_formulas_.view(),
                 sinks_.size() > 0 ? sources_.data() : nullptr, sinks_.data()},
                grid_, layout_, nodes_.view(), time);
    check_laws(view(), grid_.owned, field.data());
    borders_.weigh_links(medium_.view());
    weigh_walls(time, field.data());
  }
}

template <class Real>
void Model<Real>::follow_conductivities(double time, const Array<Real>& field) {
  faces_.set_datum(static_cast<double>(datum_), time);
  borders_.weigh_links(medium_.view());
  weigh_walls(time, field.data());
}

template <class Real>
const Array<Real>& Model<Real>::source_field() {
  if (!std::exchange(has_source_field_, true)) {
    sources_ = allocate<Real>("kernos::diffusion::sources", layout_.size);
    source_formulas_.fill_rates<Real>(sources_, grid_, layout_, medium_.view(), 0, nodes_.view(),
                                      nullptr);
  }
  return sources_;
}

template <class Real>
void Model<Real>::drive(const Settings& settings, const Vector3& fall) {
  faces_ = Faces<Real>(settings, layout_, medium_.view());
  fall_ = fall;
  borders_.take_conditions(settings);
  weigh_walls(0, nullptr);
}

template <class Real>
void Model<Real>::weigh_walls(double time, const Real* field) const {
  borders_.weigh_walls(medium_.view(), layout_, laws_.conductivities(), time,
                       static_cast<double>(datum_), field);
}

template class Model<float>;
template class Model<double>;

}  // namespace kernos::diffusion
