// Rooted subtrees as simple paths: arrays of node ids, padded with -1.
#pragma once

#include "common/limits.h"
#include "common/sparse.h"

namespace dglpool {

// After this many draws for each sample, a root lists its paths instead.
constexpr Index kTriesPerSample = 64;

inline int checked_max_size(Index max_size) {
  require(max_size >= 1 && max_size <= kMaxSubtreeSize, "max_size must be from 1 to ", kMaxSubtreeSize, ", but got ",
          max_size, ".");
  return int(max_size);
}

// The pattern's rows must be sorted.
HOST_DEVICE bool has_entry(const Pattern& graph, Index row, Index column) {
  const Index* columns = graph.columns + graph.rows.begin(row);
  const Index position = count_up_to(columns, graph.rows.length(row), column);
  return position > 0 && columns[position - 1] == column;
}

HOST_DEVICE bool is_simple_entry(const Pattern& graph, Index row, Index entry) {
  return graph.columns[entry] != row &&
         (entry == graph.rows.begin(row) || graph.columns[entry - 1] < graph.columns[entry]);
}

HOST_DEVICE bool visits(const Index* path, int length, Index node) {
  bool found = false;
  for (int i = 0; i < length; ++i) found |= path[i] == node;
  return found;
}

HOST_DEVICE void write_path(const Index* path, int length, int max_size, Index* out) {
  for (int i = 0; i < max_size; ++i) out[i] = i < length ? path[i] : -1;
}

// Every path from one root, depth first. It starts at the root alone.
class PathCursor {
 public:
  HOST_DEVICE PathCursor(const Pattern& graph, Index root, int max_size) : graph_(graph), max_size_(max_size) {
    push(root);
  }

  HOST_DEVICE void write(Index* out) const { write_path(path_, length_, max_size_, out); }

  HOST_DEVICE bool advance() {
    while (length_ > 0) {
      if (length_ == max_size_ || next_edge_[length_ - 1] == graph_.rows.end(path_[length_ - 1])) {
        --length_;
      } else if (const Index node = graph_.columns[next_edge_[length_ - 1]++]; !visits(path_, length_, node)) {
        push(node);
        return true;
      }
    }
    return false;
  }

 private:
  HOST_DEVICE void push(Index node) {
    path_[length_] = node;
    next_edge_[length_++] = graph_.rows.begin(node);
  }

  Pattern graph_;
  int max_size_, length_ = 0;
  Index path_[kMaxSubtreeSize], next_edge_[kMaxSubtreeSize];
};

}  // namespace dglpool
