// A deck with its overrides, checked against a schema. Whatever is wrong with
// it comes as an InputError that names the file, the line and the key.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "kernos/deck/expression.hpp"
#include "kernos/deck/schema.hpp"
#include "kernos/deck/source.hpp"

namespace kernos::deck {

// As a TOML string.
std::string quoted(const std::string& text);

class Deck {
 public:
  Deck(const Schema& schema, const DeckSource& source);
  ~Deck();
  Deck(const Deck&) = delete;
  Deck& operator=(const Deck&) = delete;

  bool is_implied() const;

  // Whether the key has a value so far.
  bool has(const std::string& path) const;

  // The value or its default. Paths come back relative to the working directory.
  template <class Value>
  std::optional<Value> find(const Key<Value>& key);
  std::optional<io::Input> find(const Key<io::Input>& key);
  std::optional<std::vector<io::Input>> find(const Key<std::vector<io::Input>>& key);

  // Of a key whose text may be a path or something else, as it stands in the deck.
  std::string text_of(const std::string& path) const;

  template <class Value>
  Value get(const Key<Value>& key) {
    std::optional<Value> value = find(key);
    if (!value) refuse_missing(key.path);
    return *std::move(value);
  }

  // Formulas may call each [[waveform]] by its name. This gives one its table, before they are
  // read.
  void define(const std::string& name, Waveform waveform);

  std::size_t entry_count(const std::string& list) const;

  // "deck.toml:12: KEY = VALUE", or without the value if there is none.
  std::string quote(const std::string& path) const;

  // `problem` continues the sentence that quote() begins.
  [[noreturn]] void refuse(const std::string& path, std::string_view problem) const;
  [[noreturn]] void refuse_missing(const std::string& path) const;

  // For a key that was read, but that this deck turns out to have no use for.
  [[noreturn]] void refuse_unused(const std::string& path) const;

  // For input that can be used, but may not mean what it is taken to. The case passes these on.
  void warn(std::string doubt) const;
  const std::vector<std::string>& warnings() const;

  // The files that have been asked for, each with its key.
  const std::multimap<std::string, std::filesystem::path>& files() const;

  // Lets the keys of a table, or one key, go unread. Returns whether the deck has any.
  bool pass_over(const std::string& table);

  // A key that nothing asked for would be ignored in silence.
  void refuse_unread_keys() const;

  // As TOML, with the overrides and the defaults that were used.
  std::string resolved() const;

  // Says how the first key that differs from another resolved deck does, of those not ignored.
  std::optional<std::string> difference_from(const std::string& other,
                                             const std::vector<std::string>& ignored) const;

  // Whether any key of that table does.
  bool differs_from(const std::string& other, const std::string& table) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace kernos::deck
