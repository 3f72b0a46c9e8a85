// What a deck's reader makes sure of, for settings that a program fills in itself.
#pragma once

#include "kernos/device/runtime.hpp"
#include "kernos/diffusion/settings.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos {

// Each throws an InputError that names the setting.
void check_settings(const Grid& grid);
void check_settings(const diffusion::Settings& settings);
void check_settings(const lbm::Settings& settings);

}  // namespace kernos
