// A solver's fields as a program reaches them: by name, and whole.
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/core/host_array.hpp"

namespace kernos::cases {

// Values are float32 or float64, on the host or the device. Bad input changes nothing.
class Fields {
 public:
  virtual ~Fields() = default;

  virtual std::vector<std::string> names() const = 0;
  virtual Shape shape(const std::string& name) const = 0;      // as in the result files
  virtual Element element(const std::string& name) const = 0;  // likewise

  // Throws if the run has diverged.
  virtual void read(const std::string& name, Element element, void* target) const = 0;
  virtual void write(const std::string& name, Element element, const void* source) = 0;

 protected:
  [[noreturn]] void refuse_unknown(const std::string& name) const {
    std::string known;
    for (const std::string& other : names()) known += " " + other;
    throw InputError("there is no field '" + name + "'; this solver has" +
                     (known.empty() ? " none" : known));
  }

  [[noreturn]] static void refuse_writing(const std::string& name) {
    throw InputError("the field '" + name + "' can only be read");
  }
};

}  // namespace kernos::cases
