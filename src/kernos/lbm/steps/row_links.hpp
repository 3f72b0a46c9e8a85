// Bounce-back for a CPU that takes several steps in a pass, and so is never between two of them
// everywhere. A link keeps what its cell has sent, since the neighbours' next step overwrites that,
// and returns it just before the cell's own next step.
#pragma once

#include <numeric>

#include "kernos/lbm/boundaries/bodies.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class RowLinks {
 public:
  RowLinks(const Layout& layout, const BounceBack<Lattice, Real>& bounce)
      : bounce_(bounce),
        row_length_(layout.axes[1].stride),
        lead_(layout.lead),
        firsts_(layout.size / row_length_ + 2) {
    // A counting sort by row. A link through a slip face only bounces.
    const std::span links(bounce.links, bounce.count);
    for (const Link& link : links) firsts_[row_of(link.fluid)] += link.via_mirror ? 0 : 1;
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    kept_.resize(firsts_.back());
    for (std::uint32_t k = 0; k < links.size(); ++k) {
      if (!links[k].via_mirror) kept_[--firsts_[row_of(links[k].fluid)]].place = k;
    }
  }

  // Before the first of the steps, when the slots hold what returns.
  void forget() {
    for (Kept& link : kept_) link.sent = std::numeric_limits<Real>::quiet_NaN();
  }

  // These two are for the cells between two offsets of one row, before their step and after it.
  template <Width Known>
  void give_back(Offset begin, Offset end, Phase phase) {
    for_each_link<Known>(begin, end, phase,
                         [&](const Kept& kept, const Link& link, auto& towards, auto& away) {
                           if (std::isnan(kept.sent)) return;
                           const Real twice = 2 * static_cast<Real>(link.fraction);
                           towards = packed<Stored<Real, Known>>(interpolated_bounce_back<Real>(
                               twice, kept.sent, twice < 1 ? unpacked(away) : kept.sent_behind,
                               bounce_.wall(kept.place)));
                         });
  }

  template <Width Known>
  void keep(Offset begin, Offset end, Phase phase) {
    for_each_link<Known>(begin, end, phase,
                         [](Kept& kept, const Link& /*link*/, auto& towards, auto& away) {
                           kept.sent = unpacked(towards);
                           kept.sent_behind = unpacked(away);
                         });
  }

 private:
  struct Kept {
    std::uint32_t place;  // in the list of links
    Real sent, sent_behind;
  };

  std::int64_t row_of(Offset cell) const { return (cell - lead_) / row_length_; }

  // Also gives the cell's slots for the link's direction and for the opposite one. A wall that is
  // half-way has no use for the second.
  template <Width Known, class Visit>
  void for_each_link(Offset begin, Offset end, Phase phase, const Visit& visit) {
    const std::int64_t row = row_of(begin);
    for (Kept& kept : std::span(kept_).subspan(firsts_[row], firsts_[row + 1] - firsts_[row])) {
      const Link& link = bounce_.links[kept.place];
      if (link.fluid < begin || link.fluid >= end) continue;
      const auto slot = [&](int direction, Offset neighbour) {
        return phase == Phase::even
                   ? bounce_.slots.template in_array<Known>(opposite(direction), link.fluid)
                   : bounce_.slots.template in_array<Known>(direction, neighbour);
      };
      auto* const towards = slot(link.direction, link.solid);
      visit(kept, link, *towards,
            link.fraction == 0.5F ? *towards : *slot(opposite(link.direction), link.behind));
    }
  }

  BounceBack<Lattice, Real> bounce_;
  std::int64_t row_length_, lead_;
  std::vector<std::uint32_t> firsts_;
  std::vector<Kept> kept_;
};

}  // namespace kernos::lbm
