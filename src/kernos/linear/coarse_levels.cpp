#include "kernos/linear/coarse_levels.hpp"

#include "kernos/linear/coarsen.hpp"
#include "kernos/linear/dense_inverse.hpp"

namespace kernos::linear {
namespace {

using Level = CoarseLevels::Level;
using Node = GraphView::Node;

constexpr int most_dense_nodes = 300;
// Below this, doing a level's work on every rank costs less than its messages.
constexpr double most_gathered_nodes = on_gpu ? 1 << 17 : 1 << 12;

struct Colours {
  int first_black, end_black;
  KERNOS_INLINE bool is_black(int node) const { return node >= first_black && node < end_black; }
};

Level make_level(Graph graph) {
  Level level;
  const int count = graph.node_count;
  level.graph = std::move(graph);
  for (Array<float>* vector :
       {&level.inverse_diagonal, &level.right_side, &level.solution, &level.spare}) {
    *vector = allocate_zeros<float>("kernos::multigrid::vector", level.graph.stored_count);
  }
  const GraphView view = level.graph.view();
  const Colours colours{level.graph.first_black, level.graph.end_black};
  float* const inverse = level.inverse_diagonal.data();
  for_each_index(
      "kernos::multigrid::diagonal", count, KOKKOS_LAMBDA(std::int64_t index) {
        const Node node{static_cast<int>(index)};
        float diagonal = view.absorption(node);
        // Neighbours of one colour move at once. Counting them twice keeps that stable.
        view.visit_edges(node, [&](int other, float weight) {
          diagonal +=
              colours.is_black(other) == colours.is_black(node.offset) ? 2 * weight : weight;
        });
        inverse[index] = diagonal >= std::numeric_limits<float>::min() ? 1 / diagonal : 0;
      });
  return level;
}

template <class ValueOf>
KERNOS_INLINE float residual_at(const GraphView& graph, const float* right_side, int node,
                                const ValueOf& value_of) {
  const float own = value_of(node);
  float residual = right_side[node] - graph.absorption({node}) * own;
  graph.visit_edges({node}, [&](int other, float weight) {
    residual = multiply_add(weight, value_of(other) - own, residual);
  });
  return residual;
}

// Half a Gauss-Seidel sweep from `old`, or from 0, into `fresh`. The second half sees the first.
void relax(const Level& level, bool is_black, bool is_second, const float* old, float* fresh) {
  static const std::string label = "kernos::multigrid::relax";
  const GraphView graph = level.graph.view();
  const Colours colours{level.graph.first_black, level.graph.end_black};
  const int begin = is_black ? colours.first_black : 0;
  const float* const right_side = level.right_side.data();
  const float* const inverse_diagonal = level.inverse_diagonal.data();
  for_each_index(
      label, (is_black ? level.graph.node_count : colours.first_black) - begin,
      KOKKOS_LAMBDA(std::int64_t k) {
        const int node = begin + static_cast<int>(k);
        const auto value_of = [&](int other) {
          if (is_second && colours.is_black(other) != is_black) return fresh[other];
          return old == nullptr ? 0 : old[other];
        };
        const float residual = old == nullptr && !is_second
                                   ? right_side[node]
                                   : residual_at(graph, right_side, node, value_of);
        fresh[node] = multiply_add(inverse_diagonal[node], residual, value_of(node));
      });
  level.graph.halo.fill_ghosts(fresh);
}

// Of the spare vector. The solution's is free to hold the residual meanwhile.
void restrict_residual(const Level& level, const Level& next) {
  static const std::string label = "kernos::multigrid::residual";
  const GraphView graph = level.graph.view();
  const float* const right_side = level.right_side.data();
  const float* const values = level.spare.data();
  float* const residuals = level.solution.data();
  for_each_index(
      label, level.graph.node_count, KOKKOS_LAMBDA(std::int64_t node) {
        residuals[node] = residual_at(graph, right_side, static_cast<int>(node),
                                      [&](int other) { return values[other]; });
      });
  static const std::string sum_label = "kernos::multigrid::sum_children";
  const Children children = level.transfer.family();
  float* const sums = next.right_side.data();
  for_each_index(
      sum_label, next.graph.node_count, KOKKOS_LAMBDA(std::int64_t parent) {
        float sum = 0;
        children.visit(static_cast<int>(parent),
                       [&](const Node& node) { sum += residuals[node.offset]; });
        sums[parent] = sum;
      });
}

void prolong(const Level& level, const Level& next) {
  static const std::string label = "kernos::multigrid::prolong";
  const int* const parents = level.transfer.parents.data();
  const float* const corrections = next.solution.data();
  float* const values = level.spare.data();
  for_each_index(
      label, level.graph.stored_count, KOKKOS_LAMBDA(std::int64_t node) {
        if (parents[node] != Transfer::none) values[node] += corrections[parents[node]];
      });
}

Array<double> invert(const Graph& graph, bool is_directed) {
  const std::size_t size = graph.node_count;
  const std::vector<std::int64_t> first_edges = to_host(graph.first_edges);
  const std::vector<Edge> edges = to_host(graph.edges);
  const std::vector<float> absorptions = to_host(graph.absorptions);
  DenseNetwork network{std::vector<double>(size * size), {absorptions.begin(), absorptions.end()}};
  for (std::size_t node = 0; node < size; ++node) {
    for (std::int64_t k = first_edges[node]; k < first_edges[node + 1]; ++k) {
      // The two directions were summed in different orders.
      const double half = static_cast<double>(edges[k].weight) / 2;
      network.weights[node * size + edges[k].node] += half;
      network.weights[is_directed ? node * size + edges[k].node : edges[k].node * size + node] +=
          half;
    }
  }
  std::vector<double> inverse = dense_inverse(std::move(network));
  // A GPU's threads read it column by column.
  for (std::size_t row = 0; row < size && on_gpu && is_directed; ++row) {
    for (std::size_t k = 0; k < row; ++k)
      std::swap(inverse[row * size + k], inverse[k * size + row]);
  }
  return to_device("kernos::multigrid::last_inverse", inverse);
}

void solve_directly(const Level& level, const double* inverse) {
  static const std::string label = "kernos::multigrid::solve_directly";
  const std::int64_t size = level.graph.node_count;
  const float* const right_side = level.right_side.data();
  float* const solution = level.solution.data();
  for_each_index(
      label, size, KOKKOS_LAMBDA(std::int64_t node) {
        double sum = 0;
        for (std::int64_t k = 0; k < size; ++k) {
          sum = multiply_add(inverse[on_gpu ? k * size + node : node * size + k],
                             static_cast<double>(right_side[k]), sum);
        }
        solution[node] = static_cast<float>(sum);
      });
}

// target[to(k)] = source[from(k)], where a list that is absent stands for k itself.
void copy_nodes(const float* source, const int* from, float* target, const int* to,
                std::int64_t count) {
  static const std::string label = "kernos::multigrid::copy_nodes";
  for_each_index(
      label, count, KOKKOS_LAMBDA(std::int64_t k) {
        target[to != nullptr ? to[k] : k] = source[from != nullptr ? from[k] : k];
      });
}

bool needs_coarser_level(const Graph& graph, const LevelPlan& plan) {
  if (plan.rank_count() == 1) return graph.node_count > most_dense_nodes;
  const std::int64_t blocks = plan.all_blocks().size();
  return graph.all_nodes > 0 && blocks > plan.rank_count() &&
         std::max(graph.all_nodes, static_cast<double>(blocks) / 8) > most_gathered_nodes;
}

}  // namespace

CoarseLevels::CoarseLevels(Graph first, LevelPlan plan) {
  levels_.push_back(make_level(std::move(first)));
  while (needs_coarser_level(levels_.back().graph, plan)) {
    Level& level = levels_.back();
    const Graph& graph = level.graph;
    levels_.push_back(
        make_level(coarsen(graph.view(), graph.stored_count, graph.halo, plan, level.transfer)));
  }
  const Graph& last = levels_.back().graph;
  if (plan.rank_count() == 1 || last.all_nodes == 0) {
    last_inverse_ = invert(last, plan.is_directed);
    return;
  }
  GatheredLevel whole = gather_level(last, plan);
  plan.gather();
  gathered_places_ = whole.places;
  gathered_sources_ = whole.sources;
  gathered_values_ = allocate<float>("kernos::multigrid::gathered", whole.graph.node_count);
  gathered_ = std::make_unique<CoarseLevels>(std::move(whole.graph), plan);
}

void CoarseLevels::solve_gathered(const Level& level) const {
  std::vector<float> values(level.graph.node_count);
  copy_to_host(level.right_side, std::ssize(values), values.data());
  values = ranks::gathered(std::move(values));
  copy_to_device(values.data(), std::ssize(values), gathered_values_);
  copy_nodes(gathered_values_.data(), nullptr, gathered_->right_side(), gathered_places_.data(),
             std::ssize(values));
  copy_nodes(gathered_->solve(), gathered_sources_.data(), level.solution.data(), nullptr,
             level.graph.stored_count);
}

void CoarseLevels::solve(std::size_t depth) const {
  const Level& level = levels_[depth];
  if (depth + 1 == levels_.size())
    return gathered_ ? solve_gathered(level) : solve_directly(level, last_inverse_.data());
  float* const solution = level.solution.data();
  float* const spare = level.spare.data();
  for (int cycle = 0; cycle < level.graph.cycles; ++cycle) {
    const float* const start = cycle == 0 ? nullptr : solution;
    relax(level, false, false, start, spare);
    relax(level, true, true, start, spare);
    restrict_residual(level, levels_[depth + 1]);
    solve(depth + 1);
    prolong(level, levels_[depth + 1]);
    relax(level, true, false, spare, solution);
    relax(level, false, true, spare, solution);
  }
}

}  // namespace kernos::linear
