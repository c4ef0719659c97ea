// The graph behind a Builder, as far as it has got: its values, operators, blocks and names.
#pragma once

#include <deque>
#include <unordered_map>

#include "builder/builder.h"
#include "builder/digest.h"

namespace assay {

class WorkingGraph : public std::enable_shared_from_this<WorkingGraph> {
 public:
  using Id = size_t;  // of an entry
  using Ids = std::vector<Id>;

  // What a Symbol stands for.
  struct Entry {
    TensorDeclaration declaration;
    Tensor value;  // has elements if they are known already
    size_t scope = 0;
    Digest digest{};
    bool is_input = false;
    bool is_output = false;
    bool is_named = false;          // by the user
    std::optional<Id> elements_of;  // the tensor that this is a reshape of
  };

  struct Step {
    Operator op;  // Its operands get their names when the block is written out.
    Ids inputs;
    Ids outputs;
    bool is_kept = false;        // It has effects, so it is neither merged nor dropped.
    std::vector<size_t> scopes;  // that it runs
  };

  // A block.
  struct Scope {
    std::string name;
    Ids entries;
    Ids inputs;
    Ids outputs;
    std::vector<Step> steps;
    std::map<Digest, Ids> results;  // of the steps, for merging
    std::map<Id, Id> borrowed;      // what stands here for an entry of an outer scope
    Ids captured;                   // the outer entries that must come in as inputs
    bool is_open = true;
  };

  WorkingGraph(const Version& version, bool is_checked);

  static WorkingGraph& of(const Builder& builder) { return *builder.work_; }

  Entry& operator[](Id id) { return entries_[id]; }
  const Entry& operator[](Id id) const { return entries_[id]; }
  Symbol symbol(Id id) { return {shared_from_this(), id}; }
  Symbols symbols(const Ids& ids);

  // Throws for a symbol of another builder.
  Id id_of(const Symbol& symbol) const;

  // An entry of the current scope. One from outside is copied or captured.
  Id local(Id id);
  Id local(const Symbol& symbol) { return local(id_of(symbol)); }
  Ids locals(const Symbols& symbols);

  Id declare(const TensorType& type);
  Id add_input(const TensorType& type);
  Id constant(const Tensor& value);
  void add_output(Id id, const std::string& name);

  // A name is free unless the user has given it: one that was made up gives way.
  void require_free(const std::string& name) const;
  void rename(Id id, const std::string& name);

  // Checks the step, and infers its outputs' shapes. Gives those outputs, or else the ones of an
  // identical earlier step.
  Ids add(Step step);

  // Blocks nest: calls go to the one opened last.
  size_t new_scope(const std::string& role);
  void open(size_t index);
  void close();
  Scope& scope() { return scopes_[open_.back()]; }
  const Scope& scope() const { return scopes_[open_.back()]; }
  Scope& scope(size_t index) { return scopes_[index]; }
  bool in_entry_block() const { return open_.size() == 1; }

  // Appends the block, and then those that it runs.
  void write_blocks(size_t index, std::vector<Block>& blocks) const;
  Operator named(const Step& step) const;

  Version version;
  bool is_checked;
  std::string location;
  std::vector<Tensor> samples;
  std::vector<Block> added_blocks;

 private:
  void make_up_name(Id id);
  std::vector<std::string> names_of(const Ids& ids) const;
  Digest digest_of(const Step& step) const;

  std::deque<Entry> entries_;
  std::deque<Scope> scopes_;
  std::vector<size_t> open_;
  std::unordered_map<std::string, Id> names_;
};

}  // namespace assay
