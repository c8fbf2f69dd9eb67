// Each graph takes sparse rows or dense products, whichever its own density makes cheaper.
#include "ops/coarsen.h"

#include <atomic>
#include <numeric>
#include <utility>

#include "cpu/checks.h"
#include "cpu/coarse_pattern.h"
#include "cpu/gemm.h"
#include "cpu/parallel.h"
#include "cpu/sampled_product.h"

namespace dglpool::cpu {
namespace {

constexpr Index kBandRows = 96;
// How many multiply-adds of a dense product take the time of one indexed multiply-add.
constexpr double kDenseAdvantage = 28;

struct Plan {
  Coarsened block;
  CoarsePattern pattern;
  Index entries = 0;
  Index panels_at = -1;  // Where A and S^T lie as dense panels, or -1 to stay sparse.
};

struct Band {
  const Plan* plan;
  Index first, last;
};

template <class T> Index adjacency_panels_size(const Coarsened& block) {
  return block.nodes * padded_width<T>(block.nodes);
}
template <class T> Index panels_size(const Coarsened& block) {
  return adjacency_panels_size<T>(block) + block.nodes * padded_width<T>(block.clusters);
}

// Returns the cost, in indexed multiply-adds, of the cheaper way.
template <class T> double choose_method(const Coarsen<T>& job, Plan& plan, Index& panels_total) {
  const Coarsened& block = plan.block;
  if (plan.entries == 0) return 0;
  const double sparse = job.sparse_cost(block, plan.entries);
  const double dense = double(block.clusters) * panels_size<T>(block) / kDenseAdvantage + job.edges(block) +
                       2 * job.assigned(block) + plan.entries;
  if (dense < sparse) plan.panels_at = std::exchange(panels_total, panels_total + panels_size<T>(block));
  return lesser(dense, sparse);
}

template <class T, class Position>
void spread(const Matrix<T>& matrix, Index first_row, Index rows, const Coarsened& block, T* out, Index size,
            const Position& position) {
  std::fill_n(out, size, T(0));
  for (Index row = 0; row < rows; ++row) {
    for (Index entry = matrix.rows.begin(first_row + row), end = matrix.rows.end(first_row + row); entry < end;
         ++entry) {
      out[position(row, matrix.columns[entry] - block.first_node)] += matrix.weights[entry];
    }
  }
}

template <class T> void write_panels(const Coarsen<T>& job, const Coarsened block, T* panels) {
  const Index size = adjacency_panels_size<T>(block);
  spread(job.adjacency, block.first_node, block.nodes, block, panels, size,
         [&](Index row, Index node) { return panel_position<T>(row, node, block.nodes); });
  spread(job.assignment, block.first_cluster, block.clusters, block, panels + size, panels_size<T>(block) - size,
         [&](Index cluster, Index node) { return panel_position<T>(node, cluster, block.nodes); });
}

template <class T>
void multiply_band(const SampledProduct<T>& product, const Band& band, const T* panels, std::vector<T>& space) {
  const Coarsened block = band.plan->block;
  const Index rows = band.last - band.first, first_row = block.first_cluster + band.first;
  const Index stride = padded_width<T>(greater(block.nodes, block.clusters)) + kPanel<T>;
  space.resize(greater<size_t>(space.size(), 2 * rows * stride));
  T *assignment = space.data(), *partial = assignment + rows * stride, *result = assignment;
  spread(product.left, first_row, rows, block, assignment, rows * stride,
         [&](Index row, Index node) { return row * stride + node; });
  multiply<T>({assignment, stride, 1}, panels, rows, block.nodes, padded_width<T>(block.nodes), partial, stride);
  multiply<T>({partial, stride, 1}, panels + adjacency_panels_size<T>(block), rows, block.nodes,
              padded_width<T>(block.clusters), result, stride);
  const Pattern& wanted = product.wanted;
  for (Index row = 0; row < rows; ++row) {
    for (Index entry = wanted.rows.begin(first_row + row), end = wanted.rows.end(first_row + row); entry < end;
         ++entry) {
      product.out[entry] = result[row * stride + wanted.columns[entry] - block.first_cluster];
    }
  }
}

template <class T> std::vector<Plan> find_patterns(Context& ctx, const Coarsen<T>& job) {
  std::vector<Plan> plans(job.graphs.count);
  std::atomic<Index> total{0};
  job.indptr[0] = 0;
  parallel_for(ctx, job.graphs.count, 3 * (job.adjacency.rows.total + job.assignment.rows.total),
               [&](Index first, Index last) {
                 for (Index graph = first; graph < last && total <= kMaxPooledEdges; ++graph) {
                   Plan& plan = plans[graph];
                   plan.block = job.graph(graph);
                   total += plan.entries = plan.pattern.find(job.assignment, job.adjacency, plan.block, kMaxPooledEdges,
                                                             job.indptr + 1 + plan.block.first_cluster);
                 }
               });
  job.allocate(ctx, total);
  std::partial_sum(job.indptr, job.indptr + job.assignment.rows.count + 1, job.indptr);
  return plans;
}

}  // namespace

template <class T> void run(Context& ctx, const Coarsen<T>& job) {
  for (const Segments& segments : {job.graphs, job.pooled_graphs, job.assignment.rows, job.adjacency.rows})
    check(ctx, segments);
  std::vector<Plan> plans = find_patterns(ctx, job);

  std::vector<Band> bands;
  Index panels_total = 0;
  double cost = 0;
  for (Plan& plan : plans) {
    cost += choose_method(job, plan, panels_total);
    for (Index first = 0; first < plan.block.clusters; first += kBandRows)
      bands.push_back({&plan, first, lesser(first + kBandRows, plan.block.clusters)});
  }
  T* panels = panels_total ? ctx.scratch<T>(panels_total) : nullptr;
  parallel_for(ctx, job.graphs.count, panels_total, [&](Index first, Index last) {
    for (Index graph = first; graph < last; ++graph) {
      if (plans[graph].panels_at >= 0) write_panels(job, plans[graph].block, panels + plans[graph].panels_at);
    }
  });

  const SampledProduct<T> product{job.assignment, job.adjacency, job.assignment, job.result(),
                                  job.weights->template data<T>()};
  Index* columns = job.indices->template data<Index>();
  parallel_for(ctx, bands.size(), Index(cost), [&](Index first, Index last) {
    std::vector<T> space, zeros;
    for (Index i = first; i < last; ++i) {
      const Band& band = bands[i];
      const Coarsened& block = band.plan->block;
      band.plan->pattern.write(block, band.first, band.last, columns + job.indptr[block.first_cluster + band.first]);
      if (band.plan->panels_at >= 0) {
        multiply_band(product, band, panels + band.plan->panels_at, space);
        continue;
      }
      zeros.resize(greater<size_t>(zeros.size(), block.nodes));
      for (Index row = band.first; row < band.last; ++row)
        sampled_product_row(product, block.first_cluster + row, zeros.data(), block.first_node, block.nodes);
    }
  });
}

DGLPOOL_INSTANTIATE(Coarsen);

}  // namespace dglpool::cpu
