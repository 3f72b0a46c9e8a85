#include "kernos/geometry/meshes/repair.hpp"

#include "kernos/geometry/sorting.hpp"

namespace kernos::geometry {
namespace {

struct Copy {
  std::uint64_t key;  // the same in any order of the corners
  bool is_reversed;
  std::uint32_t triangle;

  auto operator<=>(const Copy&) const = default;  // NOLINT(*-use-nullptr): a false alarm
};

std::vector<Copy> sorted_copies(const std::vector<Triangle>& triangles) {
  std::vector<Copy> copies;
  copies.reserve(triangles.size());
  for (std::uint32_t k = 0; k < triangles.size(); ++k) {
    const std::uint64_t a = hash_of(triangles[k][0]);
    const std::uint64_t b = hash_of(triangles[k][1]);
    const std::uint64_t c = hash_of(triangles[k][2]);
    if (a != b && b != c && c != a)
      copies.push_back({a + b + c, ((a < b) != (b < c)) != (c < a), k});
  }
  sort_hashed(std::span(copies), std::identity{});
  return copies;
}

// Triangles that hang together by edges which no third one shares.
struct Patch {
  std::vector<std::uint32_t> triangles;
  bool is_closed = true;
};

class Orienter {
 public:
  Orienter(TriangleTree& mesh, bool was_closed) : mesh_(mesh), was_closed_(was_closed) {
    visit_edges(mesh.triangles, [&](std::span<const EdgeUse> uses, int balance) {
      for (int k = 0; k < 2 && uses.size() == 2; ++k)
        across_[uses[k].corner] = {uses[1 - k].corner / 3, balance != 0};
    });
    // Two back to back cancel, as between solids that touch, and must go on doing so.
    const std::vector<Copy> copies = sorted_copies(mesh.triangles);
    for (std::size_t k = 1; k < copies.size(); ++k) {
      if (copies[k].key == copies[k - 1].key)
        patch_of_[copies[k].triangle] = patch_of_[copies[k - 1].triangle] = left_alone;
    }
    for (std::uint32_t seed = 0; seed < patch_of_.size(); ++seed) {
      if (patch_of_[seed] == none) grow_patch(seed);
    }
  }

  // For each triangle, whether to turn it over.
  std::vector<std::uint8_t> turns() {
    constexpr std::int64_t shares = 256;
    in_parallel(shares, [&](std::int64_t share) {
      for (std::size_t k = share; k < patches_.size(); k += shares) {
        follow_majority(patches_[k]);
        if (faces_wrong_way(patches_[k])) turn(patches_[k]);
      }
    });
    return turns_;
  }

 private:
  static constexpr std::uint32_t none = ~0U, left_alone = none - 1;

  struct Neighbour {
    std::uint32_t triangle = none;
    bool disagrees = false;
  };

  void grow_patch(std::uint32_t seed) {
    const std::uint32_t number = patch_of_[seed] = static_cast<std::uint32_t>(patches_.size());
    Patch& patch = patches_.emplace_back(Patch{{seed}});
    for (std::size_t next = 0; next < patch.triangles.size(); ++next) {
      const std::uint32_t here = patch.triangles[next];
      for (const auto [other, disagrees] : std::span(across_).subspan(3 * here, 3)) {
        patch.is_closed = patch.is_closed && other != none;
        if (other == none || patch_of_[other] != none) continue;
        patch_of_[other] = number;
        turns_[other] = turns_[here] ^ (disagrees ? 1 : 0);
        patch.triangles.push_back(other);
      }
    }
  }

  void turn(const Patch& patch) {
    for (const std::uint32_t number : patch.triangles) turns_[number] ^= 1U;
  }

  Vector3 normal(std::uint32_t number) const {
    return times(normal_of(mesh_.triangles[number]), turns_[number] != 0 ? -1 : 1);
  }

  void follow_majority(const Patch& patch) {
    double turned = 0;
    for (const std::uint32_t number : patch.triangles)
      turned += (turns_[number] != 0 ? 1 : -1) * norm(normal(number));
    if (turned > 0) turn(patch);
  }

  // What a ray meets on its way out of the mesh: all triangles, and those of other patches.
  std::array<int, 2> obstacles(std::uint32_t number, double side) const {
    const Triangle& corners = mesh_.triangles[number];
    const Vector3 way = times(normal(number), side);
    const int axis = main_axis_of(way);
    // Off the middle, which in a regular mesh lines up with edges.
    Vector3 from = between(corners[0], between(corners[1], corners[2], 0.4817), 0.6529);
    Vector3 to = from;
    from[axis] += std::copysign(2, way[axis]);
    to[axis] =
        way[axis] > 0 ? mesh_.tree.bounds().high[axis] + 4 : mesh_.tree.bounds().low[axis] - 4;
    std::array<int, 2> counts{};
    mesh_.visit_hits(from, to, [&](const Hit& hit) {
      ++counts[0];
      counts[1] += patch_of_[hit.triangle] != patch_of_[number] ? 1 : 0;
    });
    return counts;
  }

  // An open patch faces the side from which more rays escape (Takayama and others, 2014).
  bool faces_wrong_way(const Patch& patch) const {
    double escaping = 0;
    bool is_nested = true;
    for (std::size_t k = 0; k < patch.triangles.size(); k += patch.triangles.size() / 64 + 1) {
      const std::uint32_t number = patch.triangles[k];
      const auto [in_front, others] = obstacles(number, 1);
      const int behind = obstacles(number, -1)[0];
      escaping += ((in_front == 0 ? 1 : 0) - (behind == 0 ? 1 : 0)) * norm(normal(number));
      is_nested = is_nested && others % 2 == 1;
    }
    if (!patch.is_closed) return escaping < 0;
    double volume = 0;
    const Vector3 apex = mesh_.triangles[patch.triangles[0]][0];
    for (const std::uint32_t number : patch.triangles)
      volume += dot(normal(number), minus(mesh_.triangles[number][0], apex));
    return is_nested ? was_closed_ && volume > 0 : volume < 0;
  }

  const TriangleTree& mesh_;
  bool was_closed_;
  std::vector<Neighbour> across_{3 * mesh_.triangles.size()};  // each side of each triangle
  std::vector<std::uint32_t> patch_of_ = std::vector(mesh_.triangles.size(), none);
  std::vector<std::uint8_t> turns_ = std::vector<std::uint8_t>(mesh_.triangles.size());
  std::vector<Patch> patches_;
};

}  // namespace

std::int64_t remove_repeats(std::vector<Triangle>& triangles, std::vector<int>& parts) {
  std::vector<Copy> copies = sorted_copies(triangles);
  const std::int64_t given = std::ssize(copies);
  const auto is_same = [](const Copy& a, const Copy& b) { return a.key == b.key; };
  const auto faces_same_way = [&](const Copy& a, const Copy& b) {
    return is_same(a, b) && a.is_reversed == b.is_reversed;
  };
  copies.erase(std::unique(copies.begin(), copies.end(), faces_same_way), copies.end());
  // Some programs write every face from both sides.
  std::vector<Copy> single = copies;
  single.erase(std::unique(single.begin(), single.end(), is_same), single.end());
  if (10 * single.size() < 6 * copies.size()) copies = single;

  if (copies.size() == triangles.size()) return 0;
  std::ranges::sort(copies, {}, &Copy::triangle);
  for (std::size_t k = 0; k < copies.size(); ++k) {
    triangles[k] = triangles[copies[k].triangle];
    parts[k] = parts[copies[k].triangle];
  }
  triangles.resize(copies.size());
  parts.resize(copies.size());
  return given - std::ssize(copies);
}

std::int64_t orient(TriangleTree& mesh, bool was_closed) {
  const std::vector<std::uint8_t> turns = Orienter(mesh, was_closed).turns();
  for (std::size_t k = 0; k < turns.size(); ++k) {
    if (turns[k] != 0) std::swap(mesh.triangles[k][1], mesh.triangles[k][2]);
  }
  return std::ranges::count(turns, 1);
}

}  // namespace kernos::geometry
