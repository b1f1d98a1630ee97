#include "core/classify/rule_list.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace lode {
namespace {

using Word = std::uint64_t;
constexpr std::size_t kBits = 64;

// For each item that a rule uses, one bit for each row that has it.
class ItemBits {
 public:
  // `row_at(bit)` is the row that a bit stands for, or negative for none.
  template <class RowAt>
  ItemBits(Context& context, const FeatureTable& table, const Conditions& conditions,
           std::size_t bits, RowAt row_at)
      : conditions_(conditions), words_(conditions.tree.item_count()) {
    for (const Index node : conditions.nodes) {
      conditions.tree.items(node, items_);
      for (const Index item : items_) words_[item].resize((bits + kBits - 1) / kBits);
      context.tick(20);
    }
    std::vector<std::size_t> starts{0};
    for (const Feature& feature : table.features) {
      require_intact(feature.nominal);
      starts.push_back(starts.back() + feature.levels);
    }
    require_intact(starts.back() <= words_.size());
    const std::size_t features = table.features.size();
    parallel_for(context, features, 4 * features * bits, [&](std::size_t j, Context& worker) {
      const Feature feature = table.features[j];
      std::vector<Word*> own(feature.levels + 1);
      for (std::size_t v = 0; v < feature.levels; ++v) {
        if (!words_[starts[j] + v].empty()) own[v] = words_[starts[j] + v].data();
      }
      for (std::size_t bit = 0; bit < bits; ++bit) {
        const Index row = row_at(bit);
        Word* words = own[row < 0 ? feature.levels : feature.level(row)];
        if (words != nullptr) words[bit / kBits] |= Word{1} << bit % kBits;
      }
      worker.tick(bits);
    });
  }

  // The bits of each of a rule's conditions.
  std::vector<const Word*> of_rule(std::size_t rule) {
    conditions_.tree.items(conditions_.nodes[rule], items_);
    std::vector<const Word*> sets;
    sets.reserve(items_.size());
    for (const Index item : items_) sets.push_back(words_[item].data());
    return sets;
  }

 private:
  const Conditions& conditions_;
  std::vector<std::vector<Word>> words_;
  std::vector<Index> items_;
};

Word matching(const std::vector<const Word*>& sets, std::size_t word, Word among) {
  for (const Word* set : sets) among &= set[word];
  return among;
}

// The rows grouped by class, each class starting a new word; the gaps hold -1.
struct ClassLayout {
  std::vector<std::size_t> starts{0};  // In words.
  std::vector<Index> rows;
  std::vector<Word> present;

  explicit ClassLayout(const LabelledTable& table) {
    std::vector<std::size_t> next(table.classes.levels);
    for (std::size_t i = 0; i < table.rows; ++i) ++next[table.classes.level(i)];
    for (std::size_t& place : next) {
      const std::size_t start = starts.back();
      starts.push_back(start + (place + kBits - 1) / kBits);
      place = start * kBits;
    }
    rows.assign(starts.back() * kBits, -1);
    present.resize(starts.back());
    for (std::size_t i = 0; i < table.rows; ++i) {
      const std::size_t bit = next[table.classes.level(i)]++;
      rows[bit] = static_cast<Index>(i);
      present[bit / kBits] |= Word{1} << bit % kBits;
    }
  }
};

}  // namespace

Coverage cover_rows(Context& context, const LabelledTable& table, const Conditions& conditions,
                    Span<const Index> classes) {
  require_intact(classes.size() == conditions.nodes.size());
  const ClassLayout layout(table);
  ItemBits bits(context, table, conditions, layout.rows.size(),
                [&](std::size_t bit) { return layout.rows[bit]; });
  std::vector<Word> left = layout.present;
  // Most rules only need a look at the words in which rows of their own class are left.
  std::vector<std::vector<std::size_t>> open(table.classes.levels);
  const auto find_open = [&](std::size_t c) {
    open[c].clear();
    for (std::size_t w = layout.starts[c]; w < layout.starts[c + 1]; ++w) {
      if (left[w] != 0) open[c].push_back(w);
    }
  };
  for (std::size_t c = 0; c < open.size(); ++c) find_open(c);

  Coverage result;
  context.plan(classes.size());
  for (std::size_t rule = 0; rule < classes.size(); ++rule) {
    const std::vector<std::size_t>& own = open[classes[rule]];
    context.advance(1);
    context.tick(4 * own.size() + 20);
    if (own.empty()) continue;
    const std::vector<const Word*> sets = bits.of_rule(rule);
    const auto hits = [&](std::size_t w) { return matching(sets, w, left[w]) != 0; };
    if (std::none_of(own.begin(), own.end(), hits)) continue;

    result.rules.push_back(static_cast<Index>(rule));
    for (std::size_t c = 0; c < open.size(); ++c) {
      Index matched = 0;
      Index covered = 0;
      for (std::size_t w = layout.starts[c]; w < layout.starts[c + 1]; ++w) {
        const Word found = matching(sets, w, layout.present[w]);
        matched += __builtin_popcountll(found);
        covered += __builtin_popcountll(found & left[w]);
        left[w] &= ~found;
      }
      result.matched.push_back(matched);
      result.covered.push_back(covered);
      find_open(c);
    }
    context.tick(10 * left.size());
  }
  return result;
}

Buffer<Index> first_rules(Context& context, const FeatureTable& table,
                          const Conditions& conditions) {
  ItemBits bits(context, table, conditions, table.rows,
                [](std::size_t bit) { return static_cast<Index>(bit); });
  std::vector<std::vector<const Word*>> rules(conditions.nodes.size());
  for (std::size_t rule = 0; rule < rules.size(); ++rule) rules[rule] = bits.of_rule(rule);

  Buffer<Index> result(table.rows, static_cast<Index>(rules.size()));
  const auto match_block = [&](Block block, Context& worker) {
    for (std::size_t first = block.first; first < block.last; first += kBits) {
      Word left = ~Word{0} >> (kBits - std::min(kBits, block.last - first));
      for (std::size_t rule = 0; rule < rules.size() && left != 0; ++rule) {
        Word found = matching(rules[rule], first / kBits, left);
        left &= ~found;
        for (; found != 0; found &= found - 1) {
          result[first + __builtin_ctzll(found)] = static_cast<Index>(rule);
        }
      }
      worker.tick(4 * rules.size() + kBits);
    }
  };
  parallel_for(context, Blocks(table.rows, 256 * kBits), rules.size() / 16 + 2, match_block);
  return result;
}

}  // namespace lode
